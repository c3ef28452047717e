"""What is not wrong, but would be slow, wasteful or surprising on a cluster."""

import re
from collections.abc import Iterator
from typing import Any

from mrlab.diagnosis.lab import Lab, Pairs
from mrlab.diagnosis.report import Advice
from mrlab.errors import brief
from mrlab.io.composite import Composite
from mrlab.io.writables import Text
from mrlab.job.inputs import Inputs
from mrlab.runtime.counters import FRAMEWORK

MANY_FILES, SMALL_FILE = 10, 2**20
SKEW, FEWEST_FOR_SKEW = 3, 20
"""The busiest reducer has this many times the mean of the others, and at least so many pairs."""
_NUMBER = re.compile(r"\s*[-+]?\d+(\.\d+)?\s*")

SINGLE_REDUCER = Advice(
    "single-reducer",
    "The result is global, like a top ten, and needs its single reducer: with more, each would see only its "
    "own keys. Keep `reducers=1`, and spare that reducer work with a combiner or a top ten in each mapper.",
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


def about_files(found: Inputs) -> Iterator[Advice]:
    small = sum(file.size < SMALL_FILE for file in found.files)
    if small >= MANY_FILES and len(found.splits) >= len(found.files):
        yield Advice(
            "small-files",
            f"The input has many small files: {small:,}, each with a map task of its own, which takes longer to "
            "start than to run. Use `CombineTextInputFormat`, or pack them into a SequenceFile.",
        )


def about_counters(lab: Lab) -> Iterator[Advice]:
    own = [(group, name) for group, name in lab.counters if group != FRAMEWORK]
    most = 112 if lab.job.reducers else 118
    problems = {
        f"Too many counters: the job makes at least {len(own)}, and Hadoop's limit of 120 leaves it {most}": (
            len(own) > most
        ),
        "Too many counter groups: Hadoop's limit of 50 leaves a job 47": len(dict(own)) > 47,
    }
    for problem in filter(problems.get, problems):
        yield Advice("counters", f"{problem}. Hadoop would fail. To count by data, yield pairs instead.")
    if any(len(group) > 128 or len(name) > 64 for group, name in own):
        yield Advice(
            "counters",
            "Hadoop cuts a counter's name past 64 characters and a group's past 128, and merges those that "
            "then look alike. Shorten them.",
        )


def about_load(lab: Lab, parts: list[Pairs]) -> Iterator[Advice]:
    """`parts` is what each reducer would receive."""
    loads = [len(part.keys) for part in parts]
    total, busiest, idle = sum(loads), max(loads), loads.count(0)
    if len(parts) == 1 or not total:
        return
    if idle:
        yield Advice(
            "idle-reducers",
            f"{idle} of the {len(parts)} reducers would be idle: no key goes there, and an empty part file "
            "comes out. Use fewer reducers, or a partitioner that uses them all.",
        )
    others = (total - busiest) / max(1, len(parts) - idle - 1)
    if busiest >= FEWEST_FOR_SKEW and busiest >= SKEW * others:
        yield Advice(
            "skew",
            f"The load has skew: reducer {loads.index(busiest)} gets {busiest / total:.0%} of the pairs, and the "
            "job waits for it. Add a combiner, choose another partitioner, or split the most common key over "
            "several reducers and add up in a second job.",
        )


def about_numbers(lab: Lab, pairs: Pairs) -> Iterator[Advice]:
    """Look for neighbours in the sort order that first differ in text that reads as falling numbers."""
    type = pairs.types[0]
    fields = type.fields if isinstance(type, Composite) else (type,)
    if Text not in fields or lab.job.sort_key:
        return
    rows: list[Any] = sorted(set(type.plain(pairs.keys)))
    rows = rows if isinstance(type, Composite) else [(row,) for row in rows]
    for at, field in enumerate(fields):
        if field is Text and all(_NUMBER.fullmatch(row[at]) for row in rows):
            for row, after in zip(rows, rows[1:]):
                if row[:at] == after[:at] and float(row[at]) > float(after[at]):
                    yield Advice(
                        "numbers-as-text",
                        f"The keys hold numbers sorted as text: {brief(row[at])} comes before {brief(after[at])}. "
                        "For the order of numbers, yield them as `int` or `float`.",
                    )
                    return
