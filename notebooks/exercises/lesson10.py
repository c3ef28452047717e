"""Grouping."""

from collections.abc import Iterator
from typing import Any

from mrlab import HashPartitioner, Job, MRLabError
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.data import tables
from mrlab.course.exercises.common import Pair


def _order_line(offset: int, line: str) -> Iterator[Pair]:
    order, item, price = line.split("\t")
    yield (order, int(price)), item


def _first(key: Any, items: Any) -> Iterator[Pair]:
    yield key, next(items)


def _as_they_come(key: Any, values: Any) -> Iterator[Pair]:
    yield key[0], " ".join(map(str, values))


DEAREST = Job(
    mapper=_order_line,
    reducer=_first,
    partitioner=lambda key, item, reducers: HashPartitioner()(key[0], item, reducers),
    sort_key=lambda key: (key[0], -key[1]),
    group_key=lambda key: key[0],
)


def _orders() -> list[Case]:
    texts = [data.sample("orders").text, *(tables.orders(7 * seed, seed) for seed in range(1, 5))]
    return [{"text": text, "reducers": 2 + number % 2} for number, text in enumerate(texts)]


def _output(job: Job, text: str, reducers: int) -> list[Pair]:
    return sorted(run_on(job.replace(reducers=reducers), text).records())


def _many_groups(rest_of_line: str) -> Case:
    groups = [f"{first}{number}" for first in "ABC北广成" for number in range(5)]
    lines = (f"{groups[number % 30]}\t{rest_of_line}{number}\n" for number in range(40))
    return {"text": "".join(lines), "reducers": 3}


def _shared_out(job: Job, text: str, reducers: int) -> list[Pair]:
    """To leave reducers idle gives the right output too, but for few groups it may be chance."""
    run = run_on(job.replace(reducers=reducers), text)
    groups = {line.split("\t")[0] for line in text.splitlines()}
    busy = sum(part.stat().st_size > 0 for part in run.parts)
    if len(groups) >= 30 and busy < reducers:
        raise MRLabError(
            f"All {len(groups)} groups go to {busy} of the {reducers} reducers. Keep the work spread out."
        )
    return sorted(run.records())


EXERCISES = [
    Predict(
        name="calls-by-price",
        stub="calls = ...  # a number",
        answer=lambda: run_on(
            DEAREST.replace(sort_key=lambda key: key[1]),
            "A\ttea\t1\nA\tcup\t2\nB\tpen\t3\nB\tink\t5\nA\tmap\t4\n",
        ).counters["REDUCE_INPUT_GROUPS"],
        hints=[
            "Write the five keys in order of price. Grouping will not move them.",
            "The orders come as A A B A B. A new call starts wherever a key's order differs from the one before.",
        ],
        why="The calls are A A, B, A, B. Grouping only compares neighbours, so the sort must bring them together.",
    ),
    Repair(
        name="keep-orders-together",
        stub="""
            def choose_reducer(key, item, reducers):
                return HashPartitioner()(key, item, reducers)
        """,
        model="""
            def choose_reducer(key, item, reducers):
                order, price = key
                return HashPartitioner()(order, item, reducers)
        """,
        cases=lambda: [*_orders(), _many_groups("tea\t")],
        run=lambda choose, **case: _shared_out(DEAREST.replace(partitioner=choose), **case),
        hints=[
            "The key is `(order, price)`. Do two items of one order have the same hash?",
            "Hash only the part of the key that you group by: `key[0]`.",
        ],
        why="A group cannot span two reduce tasks. Partition by what you group by, and by nothing more.",
    ),
    Write(
        name="two-dearest",
        stub="""
            def two_dearest(key, items):
                yield ..., ...  # (order, price), item
        """,
        model="""
            def two_dearest(key, items):
                for place, (own_key, item) in enumerate(items.with_keys()):
                    if place < 2:
                        yield own_key, item
        """,
        cases=lambda: [*_orders(), {"text": "A\ttea\t9\nA\tcup\t2\nA\ttea\t9\n", "reducers": 1}],
        run=lambda reducer, text, reducers: _output(DEAREST.replace(reducer=reducer), text, reducers),
        hints=[
            "`key` holds the price of the first item only. The second item has a key of its own.",
            "`items.with_keys()` gives `(key, item)` pairs, dearest first. Yield the first two. There may be only one.",
        ],
        why="The sort has done the work, so the top N of any group, however large, is its first N values.",
    ),
    Write(
        name="coldest-first",
        stub=r"""
            def reading(offset, line):
                city, degrees = line.split("\t")
                yield (city, int(degrees)), int(degrees)


            coldest_first = Job(mapper=reading, partitioner=..., group_key=...)
        """,
        model=r"""
            def reading(offset, line):
                city, degrees = line.split("\t")
                yield (city, int(degrees)), int(degrees)


            coldest_first = Job(
                mapper=reading,
                partitioner=lambda key, value, reducers: HashPartitioner()(key[0], value, reducers),
                group_key=lambda key: key[0],
            )
        """,
        cases=lambda: [
            *({"text": tables.weather(5 * seed, seed), "reducers": seed} for seed in (2, 1, 3, 4)),
            _many_groups("-"),
        ],
        run=lambda job, **case: _shared_out(job.replace(reducer=_as_they_come), **case),
        hints=[
            "Tuples already sort by city and then by rising temperature, so no `sort_key` is needed.",
            "Both the partitioner and the `group_key` must look at `key[0]` alone.",
        ],
        why="That is the whole recipe: put the value in the key, then partition and group as if it were not there.",
    ),
]
