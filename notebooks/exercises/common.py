"""Jobs and inputs that the exercises of several lessons share."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrlab import Job, Run
from mrlab.course import Case, data

Pair = tuple[Any, Any]


def words(offset: int, line: str) -> Iterator[tuple[str, int]]:
    for word in line.split():
        yield word, 1


def add(key: Any, counts: Iterable[int]) -> Iterator[tuple[Any, int]]:
    yield key, sum(counts)


WORD_COUNT = Job(mapper=words, reducer=add)


def part_lines(run: Run) -> dict[str, list[str]]:
    """The lines of each part file, by its name."""
    return {part.name: part.read_text("utf-8").splitlines() for part in run.parts}


def word_cases() -> list[Case]:
    texts = [
        data.sample("animals").text,
        data.sample("poems").text,
        "ox  ox\n\n ant\n",
        "camel cow antelope axe\n",
    ]
    return [{"text": text} for text in texts + [data.words(4 * seed, seed) for seed in range(1, 6)]]


def phone_cases() -> list[Case]:
    texts = [data.sample("phones").text, *(data.phone_log(8 * seed, seed) for seed in range(1, 6))]
    return [{"text": text} for text in texts]
