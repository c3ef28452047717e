"""Hadoop's choices that no setting makes, as wrappers around a learner's mapper, combiner or reducer."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from hashlib import sha1
from itertools import groupby
from typing import Any, NamedTuple

from mrlab import Mapper, Reducer
from mrlab.judge.compare import text
from mrlab.stages import Pair


def wrapped(wrapper: type, code: Any, **settings: Any) -> type:
    return type(
        wrapper.__name__, (wrapper,), {k: staticmethod(v) for k, v in dict(settings, code=code).items()}
    )


def _called(code: Any, inputs: Iterable[Pair], context: Any) -> Iterator[Pair]:
    if isinstance(code, type):
        task = code()
        task.context = context
        yield from task.setup() or ()
        if hasattr(task, "run"):
            yield from task.run(iter(inputs)) or ()
        else:
            yield from _called(task.map if isinstance(task, Mapper) else task.reduce, inputs, context)
        yield from task.cleanup() or ()
    else:
        for key, value in inputs:
            yield from code(key, value) or ()


class _Values:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._pairs = iter(pairs)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._pairs)[1]

    def with_keys(self) -> Iterator[Pair]:
        return self._pairs


class Retried(Mapper, Reducer):
    """The first attempt is lost before it calls the code, which so meets the second with a clean memory."""

    code: Any

    def run(self, inputs: Iterable[Pair]) -> Iterable[Pair]:
        return _called(self.code, inputs, self.context) if self.context.attempt else []


def reordered(pairs: list[Pair], order: int) -> list[Pair]:
    """0 leaves the order, 1 reverses it, and any other number shuffles it.

    A pair draws the same lot whatever others there are, so that an input can be shrunk.
    """
    if order < 2:
        return pairs[::-1] if order else pairs
    return sorted(pairs, key=lambda pair: sha1(f"{order} {pair!a}".encode()).digest())


class Reordering(Reducer):
    """Hadoop's sort is not stable: pairs whose keys tie may come in any order."""

    code: Any
    order: int
    sort_key: Callable[[Any], Any] | None

    def run(self, groups: Iterable[Pair]) -> Iterator[Pair]:
        return _called(self.code, (self._group(values.with_keys()) for _, values in groups), self.context)

    def _group(self, pairs: Iterable[Pair]) -> Pair:
        ties = groupby(pairs, lambda pair: self.sort_key(pair[0]) if self.sort_key else pair[0])
        moved = [pair for _, tied in ties for pair in reordered(list(tied), self.order)]
        return moved[0][0], _Values(moved)


class Spills(NamedTuple):
    """Each key's values lie in two spills."""

    share: float
    """Of the values, in the first. It has at least one, and but for a share of 1 so has the second."""
    runs: tuple[int, int, int]
    """How often the combiner runs on the first, on the second, and on the merge of both."""
    order: int = 0


class Recombining(Reducer):
    code: Any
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
            groups = [list(group) for _, group in groupby(pairs, lambda pair: pair[0])]
            made = _called(self.code, ((group[0][0], _Values(group)) for group in groups), self.context)
            pairs = [deepcopy(pair) for pair in made]  # As if written to a spill, and read back.
        return pairs
