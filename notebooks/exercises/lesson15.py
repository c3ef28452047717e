"""The capstone: an inverted index, scored on shuffle bytes."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from mrlab.course.data import tables
from mrlab.course.exercises.common import WORD_COUNT, Pair, add

from mrlab import InlineText, Job, Mapper, MRLabError, Run, TextInputFormat
from mrlab.course import Case, Predict, Repair, Write, data, run_on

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


def _chain(jobs: Job | list[Job], files: dict[str, str], split_size: int, workers: int = 1) -> list[Run]:
    """The same rules for all: the lines of cut files, two reducers or none, and no compression."""
    runs: list[Run] = []
    for job in [jobs] if isinstance(jobs, Job) else jobs:
        format = TextInputFormat() if runs else TextInputFormat(max_split_size=split_size)
        job = job.replace(input_format=format, reducers=2 * bool(job.reducers), map_output_codec=None)
        runs.append(job.run(runs[-1] if runs else InlineText(files), trace=False, workers=workers))
    return runs


def _score(jobs: list[Job]) -> str:
    """In worker processes, where a variable cannot carry data past the shuffle."""
    files = tables.library(8, 100)
    plain_runs = _chain(PLAIN, files, 1000)
    no_score = "But on the contest's input, with tasks that share no memory, it {}. So it has no score yet."
    try:
        runs = _chain(jobs, files, 1000, workers=2)
    except MRLabError as error:
        return no_score.format(f"stops with `{error.args[0].splitlines()[0]}`")
    if sorted(runs[-1].records()) != sorted(plain_runs[-1].records()):
        return no_score.format("builds another index")
    yours, plain = (
        sum(run.counters["REDUCE_SHUFFLE_BYTES"] for run in chain) for chain in (runs, plain_runs)
    )
    medal = next((name for name, most in MEDALS.items() if 100 * yours <= most * plain), "No medal yet")
    return f"It shuffles {yours:,} bytes, {yours / plain:.1%} of the plain chain's {plain:,}. {medal}."


def _libraries() -> list[Case]:
    piles = [data.sample("library").files, data.sample("poems").files, tables.library(3, 8, seed=1)]
    return [{"files": files} for files in [*piles, {"empty.txt": "", "long name.txt": "ox\n" * 140}]]


def _weights(reducer: Any, files: dict[str, str]) -> list[Pair]:
    weigh = Job(mapper=_by_word, reducer=reducer, conf={"documents": len(files)})
    return sorted(weigh.run(run_on(PLAIN[0], files), trace=False).records())


def _close(yours: list[Pair], expected: list[Pair]) -> bool:
    return len(yours) == len(expected) and all(
        one[0] == other[0] and math.isclose(one[1], other[1], abs_tol=1e-9)
        for one, other in zip(yours, expected)
    )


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
        same=_close,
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
        cases=_libraries,
        run=lambda jobs, files: sorted(_chain(jobs, files, 60)[-1].records()),
        score=_score,
        hints=[
            "Bronze: the first job sends many 1s for the same key. What did lesson 9 do about those?",
            "Silver: one job is enough. Emit `word, (document, 1)`, and add up by document in a combiner and again "
            "in the reducer. A document may be cut into several splits.",
            "Gold: a count takes 8 bytes as a LongWritable. Try `map_output_types=(Text, (Text, VIntWritable))`.",
        ],
        why="Fewer records, fewer jobs, smaller records: the same three levers speed up a real cluster.",
    ),
]
