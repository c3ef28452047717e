"""Pairs and stripes."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from mrlab import Job
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.data import patterns
from mrlab.course.exercises.common import Pair, word_cases


def pairs(offset: int, line: str) -> Iterator[Pair]:
    for pair in permutations(line.split(), 2):
        yield pair, 1


def stripes(offset: int, line: str) -> Iterator[Pair]:
    items = line.split()
    for at, item in enumerate(items):
        yield item, Counter(items[:at] + items[at + 1 :])


def _pairs_and_totals(offset: int, line: str) -> Iterator[Pair]:
    for (item, other), count in pairs(offset, line):
        yield (item, other), count
        yield (item, "*"), count


def _add_stripes(item: str, rows: Any) -> Iterator[Pair]:
    yield item, sum(map(Counter, rows), Counter())


def _table(job: Job, text: str) -> list[Pair]:
    """A row with nothing in it says no more than no row."""
    return sorted((item, sorted(row.items())) for item, row in run_on(job, text).records() if row)


def _baskets() -> list[Case]:
    texts = [data.sample("baskets").text, "tea jam\n" * 3, "ox\ntea ox\n", patterns.baskets(12, 5)]
    return [{"text": text} for text in texts]


def _friends() -> list[Case]:
    texts = ["ann bo cy\nbo ann\ncy ann\n", "ann cy bo\nbo ann cy\ncy bo ann\ndi\n"]
    return [{"text": text} for text in texts + [patterns.friends(4 + 3 * n, n) for n in range(4)]]


EXERCISES = [
    Predict(
        name="pair-records",
        stub="records = ...  # [pairs, stripes, pairs_and_totals]",
        answer=lambda: [
            run_on(Job(mapper=mapper), "a b c d e\na b c\n").counters["MAP_OUTPUT_RECORDS"]
            for mapper in (pairs, stripes, _pairs_and_totals)
        ],
        hints=[
            "Each item of a basket is paired with each other one, so `(a, b)` and `(b, a)` are two records.",
            "A stripe is one record for each item of each basket. `pairs_and_totals` yields twice for every pair.",
        ],
        why="Pairs grow as the square of a basket, 5 × 4 + 3 × 2, and stripes only as its length, 5 + 3.",
    ),
    Repair(
        name="add-stripes",
        stub="""
            def join_rows(item, rows):
                total = {}
                for row in rows:
                    total.update(row)
                yield item, total
        """,
        model="""
            def join_rows(item, rows):
                total = {}
                for row in rows:
                    for other, count in row.items():
                        total[other] = total.get(other, 0) + count
                yield item, total
        """,
        cases=_baskets,
        run=lambda reducer, text: _table(Job(mapper=stripes, combiner=reducer, reducer=reducer), text),
        hints=[
            "A plain dict's `update` *replaces* the count that was there. Only a `Counter`'s adds to it.",
            "Add each count to `total.get(other, 0)`. After a combiner, a count may be more than 1.",
        ],
        why="Stripes are added cell by cell. That can be done in any order and any number of times, so it can combine.",
    ),
    Write(
        name="next-word",
        stub="""
            def followers(offset, line):
                for word in line.split():
                    yield word, ...
        """,
        model="""
            def followers(offset, line):
                words = line.split()
                for word, after in zip(words, words[1:]):
                    yield word, {after: 1}
        """,
        cases=lambda: [{"text": "a b a b a c\n"}, *word_cases()],
        run=lambda mapper, text: _table(Job(mapper=mapper, reducer=_add_stripes), text),
        hints=[
            "`zip(words, words[1:])` gives each word with the one after it. The last word has none.",
            "A stripe may be as small as `{after: 1}`. The reducer adds them up.",
        ],
        why="Only the mapper says what counts as together. The reducer is the same for baskets and for sentences.",
    ),
    Write(
        name="suggest-friends",
        stub="""
            def introduce(offset, line):
                person, *friends = line.split()
                yield ..., ...


            def strangers(pair, values):
                yield ..., ...


            suggest = Job(mapper=introduce, reducer=strangers)
        """,
        model="""
            def introduce(offset, line):
                person, *friends = line.split()
                for one in friends:
                    if person < one:
                        yield (person, one), 0  # They are friends already.
                    for other in friends:
                        if one < other:
                            yield (one, other), 1


            def strangers(pair, values):
                values = list(values)
                if 0 not in values:
                    yield pair, sum(values)


            suggest = Job(mapper=introduce, reducer=strangers)
        """,
        cases=_friends,
        run=lambda job, text: sorted(run_on(job.replace(reducers=2), text).records()),
        shrink=False,  # With a line taken out, friendship would go only one way.
        hints=[
            "Any two friends of one person share that person. Yield them as a key, in alphabetical order, with a 1.",
            "A mapper cannot see whether those two are friends, but their own lines can say so. Yield a 0 for each "
            "person and friend, and let the reducer drop a pair that has one.",
        ],
        why="Two facts from different lines can be put together only by giving them the same key.",
    ),
]
