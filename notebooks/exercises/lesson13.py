"""Joins."""

from itertools import permutations
from typing import Any

from mrlab import InlineText, Job, KeyValueTextInputFormat
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.data import tables
from mrlab.course.exercises.common import Pair

TABLE_JOB = Job(input_format=KeyValueTextInputFormat())


def _shops() -> list[Case]:
    shops = [data.sample("shop").files, *(tables.shop(5 * seed, seed) for seed in range(1, 5))]
    alike = {"products.txt": "p10\tink\np1\ttea\np12\tcup\n", "sales.txt": "p1\t2\np10\t3\np100\t1\n"}
    return [
        {"products": shop["products.txt"], "sales": shop["sales.txt"] + "p99\t4\n"}
        for shop in [*shops, alike]
    ]


def _arrivals() -> list[Case]:
    sold = {"tea": ["3"], "雨伞": ["12", "5"], "cup": ["2", "2"], "pen": [], "007": ["1"]}
    groups = ([("P", name), *(("S", amount) for amount in amounts)] for name, amounts in sold.items())
    return [{"values": list(values)} for group in groups for values in permutations(group)]


def _reduced(reducer: Any, values: list[tuple[str, str]]) -> list[Pair]:
    return run_on(Job(reducer=reducer), [("p1", value) for value in values]).records()


def _map_side(mapper: Any, products: str, sales: str) -> list[Pair]:
    conf = {"products": str(InlineText(products).folder / "input.txt")}
    return run_on(TABLE_JOB.replace(mapper=mapper, reducers=0, conf=conf), sales).records()


def _shuffled() -> list[int]:
    shop = tables.shop(100)
    reduce_side, map_side = run_on(TABLE_JOB, shop), run_on(TABLE_JOB.replace(reducers=0), shop["sales.txt"])
    return [run.counters["REDUCE_INPUT_RECORDS"] for run in (reduce_side, map_side)]


EXERCISES = [
    Predict(
        name="join-shuffle",
        stub="shuffled = ...  # two numbers: [reduce-side, map-side]",
        answer=_shuffled,
        hints=[
            "In a reduce-side join, which rows must reach a reducer? Does a map-side join have reducers?",
            "Every row of both tables is shuffled in the first. The second has `reducers=0`.",
        ],
        why="A map-side join shuffles nothing. Its price is that every map task holds the whole small table.",
    ),
    Repair(
        name="any-order-join",
        stub="""
            def total_sold(product_id, values):
                tag, name = next(values)
                yield name, sum(int(amount) for tag, amount in values)
        """,
        model="""
            def total_sold(product_id, values):
                name, total = "?", 0
                for tag, text in values:
                    if tag == "P":
                        name = text
                    else:
                        total += int(text)
                yield name, total
        """,
        cases=_arrivals,
        run=_reduced,
        shrink=False,
        hints=[
            'The product may come anywhere among the values. Its tag is `"P"`.',
            "Loop once. Keep the name when you meet it, add up the rest, and yield after the loop.",
        ],
        why="A total needs no list of the sales and no secondary sort: two variables do, in any order.",
    ),
    Write(
        name="map-side-join",
        stub="""
            class Lookup(Mapper):
                def setup(self):
                    with open(self.context.conf["products"], encoding="utf-8") as file:
                        self.lines = file.read().splitlines()

                def map(self, product_id, amount):
                    yield ..., int(amount)
        """,
        model=r"""
            class Lookup(Mapper):
                def setup(self):
                    with open(self.context.conf["products"], encoding="utf-8") as file:
                        self.names = dict(line.split("\t") for line in file.read().splitlines())

                def map(self, product_id, amount):
                    yield self.names.get(product_id, "?"), int(amount)
        """,
        cases=_shops,
        run=_map_side,
        hints=[
            "In `setup`, cut each line at its tab and build a dict from id to name.",
            'In `map`, `self.names.get(product_id, "?")` does not fail on an unknown id.',
        ],
        why="Keeping the rows that match nothing makes it a left outer join.",
    ),
]
