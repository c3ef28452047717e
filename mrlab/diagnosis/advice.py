"""What is not wrong, but would be slow, wasteful or surprising on a cluster; and Hadoop's limits."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mrlab import Job, Run, SequenceFileOutputFormat
from mrlab.diagnosis.report import Advice
from mrlab.errors import brief
from mrlab.judge import Difference
from mrlab.judge.records import Piece
from mrlab.judge.rules import partition_by
from mrlab.runtime.counters import FRAMEWORK
from mrlab.stages import Pair

MANY_FILES, SMALL_FILE = 10, 2**20
SKEW, FEWEST_FOR_SKEW = 3, 20
"""The busiest reducer has this many times the mean of the others, and at least so many pairs."""
HOT_KEY = 1000
"""A key with this many pairs, and over half of all, is named however many reducers there are."""
_NUMBER = re.compile(r"\s*[-+]?\d+(\.\d+)?\s*")

SINGLE_REDUCER = Advice(
    "single-reducer",
    "What the reducer yields depends on its earlier calls, for other keys, so more reducers would give another "
    "result. If you mean that, as in a top ten or a ranking, keep `reducers=1`. If you do not, start what "
    "belongs to one key inside `reduce`.",
)
FIRST_FIELD = Advice(
    "single-reducer",
    "Keys with the same first field need each other, so more reducers would give another result. To allow "
    f"them, partition on `key[0]`: {partition_by('key[0]')}",
)
PER_REDUCER = Advice(
    "per-task",
    "The result depends on which keys share a reducer. That is sound while the partitioner keeps the "
    "reducer count that it was made for.",
)
PER_SPLIT = Advice(
    "per-task",
    "The mapper's output depends on its task or split, so another split size gives another result.",
)


def about_run(job: Job, run: Run, pieces: list[Piece]) -> list[Advice]:
    return [*_about_counter_names(run), *_about_load(run), *_about_files(job, run, pieces)]


def _about_files(job: Job, run: Run, pieces: list[Piece]) -> Iterator[Advice]:
    files = {piece.split.path for piece in pieces}
    small = sum(path.stat().st_size < SMALL_FILE for path in files)
    a_record_each = run.counters["MAP_INPUT_RECORDS"] <= len(files)
    packs_them = a_record_each and isinstance(job.output_format.of_files, SequenceFileOutputFormat)
    if small >= MANY_FILES and len({piece.task for piece in pieces}) >= len(files) and not packs_them:
        yield Advice(
            "small-files",
            f"The input has many small files: {small:,}, each with a map task of its own, which takes longer to "
            "start than to run. Use `CombineTextInputFormat`, or pack them into a SequenceFile.",
        )


def _own_counters(run: Run) -> list[tuple[str, str]]:
    return [
        (group, name)
        for group, names in run.counters.groups().items()
        for name in names
        if group != FRAMEWORK
    ]


def too_many_counters(run: Run) -> Iterator[Difference]:
    own, most = _own_counters(run), 112 if run.job.reducers else 118
    for count, allowed, what in (len(own), most, "counters"), (len(dict(own)), 47, "counter groups"):
        if count > allowed:
            answers = {"The job makes": [f"{count:,} {what}"], "Hadoop allows it": [f"{allowed} {what}"]}
            yield Difference("counters", "", answers)
            return


def _about_counter_names(run: Run) -> Iterator[Advice]:
    if any(len(group) > 128 or len(name) > 64 for group, name in _own_counters(run)):
        yield Advice(
            "counters",
            "Hadoop cuts a counter's name past 64 characters and a group's past 128, and merges those that "
            "then look alike. Shorten them.",
        )


def _about_load(run: Run) -> Iterator[Advice]:
    tasks = run.trace.reduces
    loads = [task.counters["REDUCE_INPUT_RECORDS"] for task in tasks]
    if not (total := sum(loads)):
        return
    busiest, idle = max(loads), loads.count(0)
    if idle:
        yield Advice(
            "idle-reducers",
            f"{idle} of the {len(loads)} reducers would be idle: no key goes there, and an empty part file "
            "comes out. Use fewer reducers, or a partitioner that uses them all.",
        )
    task = tasks[loads.index(busiest)]
    key, pairs = task.hot_key, task.hot_key_records
    others = (total - busiest) / max(1, len(loads) - idle - 1)
    uneven = len(loads) > 1 and busiest >= max(FEWEST_FOR_SKEW, SKEW * others)
    if uneven or pairs >= max(HOT_KEY, total / 2):
        reducer = f"reducer {loads.index(busiest)} gets {busiest / total:.0%} of the pairs, and the job waits for it"
        cure = "Choose another partitioner."
        if pairs > busiest / 3:
            cure = "Add a combiner, or spread that key over several reducers and add up in a second job."
        yield Advice(
            "skew",
            f"The load has skew: {reducer if uneven else 'more reducers would not share it evenly'}. "
            f"The hottest key, {brief(key)}, has {pairs:,} of all {total:,} pairs. {cure}",
        )


def about_numbers(job: Job, pairs: list[Pair]) -> Iterator[Advice]:
    """Look for neighbours in the sort order that first differ in text that reads as falling numbers."""
    rows = [key if isinstance(key, tuple) else (key,) for key, _ in pairs]
    for at, column in enumerate(zip(*rows) if job.reducers and not job.sort_key else ()):
        if all(isinstance(field, str) and _NUMBER.fullmatch(field) for field in column):
            alike = sorted({(repr(row[:at]), row[at]) for row in rows})
            for (before, one), (same, other) in pairwise(alike):
                if before == same and float(one) > float(other):
                    yield Advice(
                        "numbers-as-text",
                        f"The keys hold numbers sorted as text: {brief(one)} comes before {brief(other)}. "
                        "For the order of numbers, yield them as `int` or `float`.",
                    )
                    return
