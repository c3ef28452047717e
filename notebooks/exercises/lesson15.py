"""The capstone: an inverted index, scored on shuffle bytes."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from typing import Any

from mrlab import FileSplit, Job, Mapper, MRLabError, Run, TextInputFormat
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.data import tables
from mrlab.course.exercises.common import WORD_COUNT, Pair, add

MEDALS = {"Gold": 10, "Silver": 15, "Bronze": 40}
"""The most that each medal may shuffle, as a percentage of the plain chain's bytes."""


class _WordInDocument(Mapper):
    def map(self, key: int, value: str) -> Iterator[Pair]:
        for word in value.split():
            yield (word, self.context.split.name), 1


def _by_word(key: tuple[str, str], count: int) -> Iterator[Pair]:
    yield key[0], (key[1], count)


def _list_postings(word: str, postings: Iterable[tuple[str, int]]) -> Iterator[Pair]:
    yield word, " ".join(f"{document}:{count}" for document, count in sorted(postings))


PLAIN = [Job(mapper=_WordInDocument, reducer=add), Job(mapper=_by_word, reducer=_list_postings)]


_THE_LEARNERS = (
    *("mapper", "combiner", "partitioner", "sort_key", "group_key", "reducer"),
    *("map_output_types", "output_types"),
)
"""What the contest takes from a job. Every other setting is the contest's own."""


class _Sealed(TextInputFormat):
    """A task gets the records of its split, and cannot read more: the files on disk hold only question marks."""

    records: Any = None
    """By file name and offset."""

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterator[Pair]:
        for offset, _ in super().create_record_reader(split, context):
            yield self.records[split.name, offset]


def _in_the_contest(
    job: Job, files: dict[str, list[Pair]], split_size: int | None
) -> tuple[Job, dict[str, str]]:
    """The job under the contest's settings, and its input. With a split size, the records are lines of text."""
    records, masks = {}, dict.fromkeys(files, "")
    for name, pairs in files.items():
        for pair in pairs:
            records[name, len(masks[name])] = pair
            masks[name] += "?" * (len(pair[1].encode()) if split_size else 1) + "\n"
    return Job(
        **{keyword: getattr(job, keyword) for keyword in _THE_LEARNERS},
        conf={
            key: value
            for key, value in job.conf.items()
            if not key.startswith(("mapred", "dfs.", "fs.", "io."))
        },
        input_format=_Sealed(records=records, max_split_size=split_size or 2**30),
        reducers=2 * bool(job.reducers),
    ), masks


def _chain(jobs: list[Job], files: dict[str, list[Pair]], split_size: int | None = None) -> list[Run]:
    """A job's output may depend on its splits, as long as that of the last job does not."""
    first, *rest = jobs
    then = (lambda run: sorted(_chain(rest, _by_part(run))[-1].records())) if rest else None
    run = run_on(*_in_the_contest(first, files, split_size), then=then)
    return [run, *(_chain(rest, _by_part(run)) if rest else [])]


def _by_part(run: Run) -> dict[str, list[Pair]]:
    records, phase = run.iter_records(), "REDUCE" if run.trace.reduces else "MAP"
    sizes = [task.counters[f"{phase}_OUTPUT_RECORDS"] for task in run.trace.reduces or run.trace.maps]
    return {part.name: list(islice(records, size)) for part, size in zip(run.parts, sizes)}


def _runs(jobs: list[Job], files: dict[str, str], split_size: int) -> list[Run]:
    lines = {}
    for name, text in files.items():
        offsets = accumulate((len(line.encode()) + 1 for line in text.splitlines()), initial=0)
        lines[name] = list(zip(offsets, text.splitlines()))
    return _chain(jobs, lines, split_size)


def _listed(jobs: Any) -> list[Job]:
    listed = list(jobs) if isinstance(jobs, list | tuple) else [jobs]
    if not (listed and all(isinstance(job, Job) for job in listed)):
        raise MRLabError(f"Give a list of jobs, such as [count_job, index_job], not {jobs!r}.")
    return listed


def _index(jobs: Any, files: dict[str, str], split_size: int) -> list[Pair]:
    return sorted(_runs(_listed(jobs), files, split_size)[-1].records())


def _score(jobs: Any) -> tuple[str, bool]:
    contest = tables.library(8, 100)
    yours, plain = (_runs(chain, contest, 1000) for chain in (_listed(jobs), PLAIN))
    index = sorted(plain[-1].records())
    if sorted(yours[-1].records()) != index:
        raise MRLabError("On the contest's input, your jobs build another index.")
    if word := _unreadable(_listed(jobs), contest, [word for word, _ in index]):
        raise MRLabError(f"The contest allows no compression, but `{word}` cannot be read in your shuffle.")
    size, most = (sum(run.counters["REDUCE_SHUFFLE_BYTES"] for run in runs) for runs in (yours, plain))
    medal = next((name for name, share in MEDALS.items() if 100 * size <= share * most), "No medal yet")
    return (
        f"It shuffles {size:,} bytes, {size / most:.1%} of the plain chain's {most:,}. {medal}.",
        medal == "Gold",
    )


def _unreadable(jobs: list[Job], files: dict[str, str], words: list[str]) -> str | None:
    """A word that the first shuffle does not hold, as text or in UTF-8. A job without its reducer shows them."""
    at = next((at for at, job in enumerate(jobs) if job.reducers), len(jobs) - 1)
    types = jobs[at].map_output_types or jobs[at].output_types
    bare = jobs[at].replace(reducer=None, group_key=None, map_output_types=types, output_types=None)
    shuffled = repr(_runs([*jobs[:at], bare], files, 1000)[-1].records())
    return next(
        (word for word in words if word not in shuffled and repr(word.encode())[2:-1] not in shuffled), None
    )


def _piles() -> list[dict[str, str]]:
    piles = [data.sample("library").files, data.sample("poems").files, tables.library(3, 8, seed=1)]
    return [*piles, {"empty.txt": "", "long name.txt": "ox\n" * 140}]


def _libraries() -> list[Case]:
    return [{"files": files} for files in _piles()]


def _weights(reducer: Any, files: dict[str, str]) -> list[Pair]:
    weigh = Job(mapper=_by_word, reducer=reducer, conf={"documents": len(files)})
    return sorted(run_on(weigh, run_on(PLAIN[0], files)).records())


EXERCISES = [
    Predict(
        name="shuffle-bytes",
        stub="shuffle_bytes = ...  # a number",
        answer=lambda: run_on(WORD_COUNT.replace(combiner=add), "cat cat cat dog\n").counters[
            "REDUCE_SHUFFLE_BYTES"
        ],
        hints=[
            "After the combiner, two records are left. They make one segment.",
            "A record is 2 length bytes, a Text of 1 + 3 and a LongWritable of 8. A segment ends with 6 more.",
        ],
        why="2 × (2 + 4 + 8) + 6. More than half of each record is a count that would fit in one byte.",
    ),
    Repair(
        name="tf-idf",
        stub="""
            from math import log


            class Weigh(Reducer):
                def reduce(self, word, postings):
                    rarity = log(self.context.conf["documents"] / len(list(postings)))
                    for document, count in postings:
                        yield (word, document), count * rarity
        """,
        model="""
            from math import log


            class Weigh(Reducer):
                def reduce(self, word, postings):
                    postings = list(postings)
                    rarity = log(self.context.conf["documents"] / len(postings))
                    for document, count in postings:
                        yield (word, document), count * rarity
        """,
        cases=_libraries,
        run=_weights,
        hints=[
            "How many times does this code go through `postings`?",
            "The values stream past once. Keep them: `postings = list(postings)`.",
        ],
        why="In Hadoop the second loop would find nothing, and the job would succeed with an empty output.",
    ),
    Write(
        name="lean-index",
        stub="jobs = ...  # a list of jobs; [count_job, index_job] is a start",
        model="""
            from collections import Counter


            class Postings(Mapper):
                def map(self, offset, line):
                    for word in line.split():
                        yield word, (self.context.split.name, 1)


            def add_postings(word, postings):
                totals = Counter()
                for document, count in postings:
                    totals[document] += count
                for posting in sorted(totals.items()):
                    yield word, posting


            def entry(word, postings):
                yield word, " ".join(f"{name}:{count}" for _, (name, count) in add_postings(word, postings))


            types = Text, (Text, VIntWritable)
            jobs = [Job(mapper=Postings, combiner=add_postings, reducer=entry, map_output_types=types)]
        """,
        cases=lambda: [{"files": files, "split_size": 60} for files in _piles()],
        run=_index,
        score=_score,
        hints=[
            "Bronze: the first job sends many 1s for the same key. What did lesson 9 do about those?",
            "Silver: one job is enough. Emit `word, (document, 1)`, and add up by document in a combiner and again "
            "in the reducer. A document may be cut into several splits.",
            "Gold: a count takes 8 bytes as a `LongWritable`. Try `map_output_types=(Text, (Text, VIntWritable))`.",
        ],
        why="Fewer records, fewer jobs, smaller records: the same three levers speed up a real cluster.",
    ),
]
