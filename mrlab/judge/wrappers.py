"""Hadoop's choices that no setting makes, as wrappers around a learner's mapper, combiner or reducer."""

from collections.abc import Iterable, Iterator
from hashlib import sha1
from itertools import groupby
from typing import Any, NamedTuple

from mrlab import Job, Mapper, Reducer
from mrlab.judge.compare import text
from mrlab.runtime.collector import Collector
from mrlab.runtime.plan import task_types
from mrlab.runtime.values import RecordValues, lend
from mrlab.stages import Pair
from mrlab.stages.map import map_records
from mrlab.stages.reduce import reduce_groups


class Wrapper(Mapper, Reducer):
    job: Job
    role: str

    def call(self, inputs: Iterable[Pair]) -> Iterator[Pair]:
        """The learner's code, as the engine would call it."""
        collector = Collector(self.role, task_types(self.job)[self.role == "reducer"])
        stage: Any = map_records if self.role == "mapper" else reduce_groups
        return (
            sized[:2] for sized in collector.run(stage, getattr(self.job, self.role), inputs, self.context)
        )

    def call_on(self, groups: Iterable[list[Pair]]) -> Iterator[Pair]:
        return self.call(lend(((group[0][0], group) for group in groups), RecordValues))


def wrapped(wrapper: type[Wrapper], job: Job, role: str, **settings: Any) -> type:
    return type(wrapper.__name__, (wrapper,), dict(settings, job=job, role=role))


class Retried(Wrapper):
    """The first attempt is lost before it calls the code, which so meets the second with a clean memory."""

    def run(self, inputs: Iterable[Pair]) -> Iterable[Pair]:
        return self.call(inputs) if self.context.attempt else []


def reordered(pairs: list[Pair], order: int) -> list[Pair]:
    """0 leaves the order, 1 reverses it, and any other number shuffles it.

    A pair draws the same lot whatever others there are, so that an input can be shrunk.
    """
    if order < 2:
        return pairs[::-1] if order else pairs
    return sorted(pairs, key=lambda pair: sha1(f"{order} {pair!a}".encode()).digest())


class Reordering(Wrapper):
    """Hadoop's sort is not stable: pairs with equal keys may come in any order."""

    order: int

    def run(self, groups: Iterable[Pair]) -> Iterator[Pair]:
        runs = (_by_key(values.with_keys()) for _, values in groups)
        return self.call_on([pair for run in group for pair in reordered(run, self.order)] for group in runs)


def _by_key(pairs: Iterable[Pair]) -> list[list[Pair]]:
    return [list(run) for _, run in groupby(pairs, lambda pair: pair[0])]


class Spills(NamedTuple):
    """Each key's values lie in two spills."""

    share: float
    """Of the values, in the first. It has at least one, and but for a share of 1 so has the second."""
    runs: tuple[int, int, int]
    """How often the combiner runs on the first, on the second, and on the merge of both."""
    order: int = 0


class Recombining(Wrapper):
    spills: Spills

    def run(self, groups: Iterable[Pair]) -> Iterator[Pair]:
        share, runs, order = self.spills
        first, second, places = [], [], dict[str, int]()
        for key, values in groups:
            pairs = reordered(list(values.with_keys()), order)
            cut = max(1, int(share * len(pairs)))
            first += pairs[:cut]
            second += pairs[cut:]
            places[text(key)] = len(places)
        both = self._combined(first, runs[0]) + self._combined(second, runs[1])
        yield from self._combined(sorted(both, key=lambda pair: places.get(text(pair[0]), 0)), runs[2])

    def _combined(self, pairs: list[Pair], times: int) -> list[Pair]:
        for _ in range(times if pairs else 0):
            pairs = list(self.call_on(_by_key(pairs)))
        return pairs
