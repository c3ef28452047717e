"""Why is my job slow?"""

from collections.abc import Iterator
from random import Random
from typing import Any

from mrlab import Job
from mrlab.course import Case, Predict, Repair, Write, run_on
from mrlab.course.data.clicks import page_views
from mrlab.course.exercises.common import WORD_COUNT, add


def _busiest() -> int:
    def apart(word: str, one: int, reducers: int) -> int:
        return 0 if word == "hot" else 1 + int(word) % (reducers - 1)

    def load(word: str, ones: Any) -> Iterator[tuple[int, int]]:
        yield apart(word, 1, 10), sum(ones)

    text = "hot " * 600 + " ".join(map(str, range(400)))
    calls = run_on(WORD_COUNT.replace(reducer=load, partitioner=apart, reducers=10), text).records()
    return max(sum(size for at, size in calls if at == reducer) for reducer in range(10))


def _visitors(key: Any, visitors: Any) -> Iterator[tuple[Any, int]]:
    yield key[0], len(set(visitors))


def _size(key: Any, visitors: Any) -> Iterator[tuple[Any, int]]:
    yield key, sum(1 for _ in visitors)


def _salted_count(mapper: Any, text: str) -> dict[str, Any]:
    shares = run_on(Job(mapper=mapper, reducer=_visitors, reducers=4), text)
    sizes = dict(run_on(Job(mapper=mapper, reducer=_size), text).records())
    return {
        "different visitors": sorted(run_on(Job(reducer=add), shares).records()),
        "at most 8 salts": len({key[1:] for key in sizes}) <= 8,
        "no key has half of the records": 2 * max(sizes.values()) < sum(sizes.values()),
    }


def _salted_totals() -> list[Case]:
    def pairs(chance: Random) -> list[Any]:
        keys = [(page, salt) for page in ("/a", "/b") for salt in range(chance.randint(2, 3))]
        return [(key, (chance.randint(1, 90), chance.randint(1, 9))) for key in keys]

    alike = [(("/a", 0), (90, 4)), (("/a", 1), (90, 4)), (("/a", 2), (10, 2))]
    return [*({"pairs": pairs(Random(seed))} for seed in range(4)), {"pairs": alike}]


def _means(job: Job, pairs: list[Any]) -> list[Any]:
    return sorted((page, round(mean, 6)) for page, mean in run_on(job, pairs).records())


EXERCISES = [
    Predict(
        name="busiest-reducer",
        stub="records = ...  # a number",
        answer=_busiest,
        hints=[
            "An even share would be 100. Can the records of one key go to two reducers?",
            "The best that a partitioner can do is to give the hot key a reducer to itself.",
        ],
        why="All of a key's records meet in one call, so no number of reducers gets below the hottest key.",
    ),
    Predict(
        name="hot-key-combined",
        stub="records = ...  # a number",
        answer=lambda: run_on(
            WORD_COUNT.replace(combiner=add), {f"{number}.txt": "hot " * 120 for number in range(5)}
        ).counters["REDUCE_INPUT_RECORDS"],
        hints=[
            "A combiner sees only the records of its own map task.",
            "Each map task's 120 records become one. How many map tasks are there?",
        ],
        why="With a combiner, a key brings one record from each map task, however hot it is.",
    ),
    Repair(
        name="salt-by-visitor",
        stub=r"""
            def salt(offset, line):
                page, visitor = line.split("\t")
                yield (page, offset % 8), visitor
        """,
        model=r"""
            def salt(offset, line):
                page, visitor = line.split("\t")
                yield (page, int(visitor) % 8), visitor
        """,
        cases=lambda: [{"text": page_views(lines, seed=lines)} for lines in (20, 60, 200)],
        run=_salted_count,
        shrink=False,
        hints=[
            "Take a visitor who came to one page twice. How many reduce calls see that visitor?",
            "Both visits must get the same salt, so work the salt out from the visitor.",
        ],
        why="The shares' counts may be added only if no visitor is in two shares.",
    ),
    Write(
        name="unsalt-a-mean",
        stub="""
            def without_salt(key, pair):
                yield ..., ...


            def mean(page, pairs):
                yield page, ...


            second_job = Job(mapper=without_salt, reducer=mean)
        """,
        model="""
            def without_salt(key, pair):
                page, salt = key
                yield page, pair


            def mean(page, pairs):
                totals, counts = zip(*pairs)
                yield page, sum(totals) / sum(counts)


            second_job = Job(mapper=without_salt, reducer=mean)
        """,
        cases=_salted_totals,
        run=_means,
        hints=[
            "The mapper's key is `(page, salt)`. Which part brings a page's shares together?",
            "The shares differ in size, so a mean of their means is wrong. Add totals, add counts, then divide.",
        ],
        why="Salting asks what a combiner does: that partial results can be put together.",
    ),
]
