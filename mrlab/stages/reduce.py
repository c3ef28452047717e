"""Reduce: call the reducer once for each group. One reduce task makes many such calls, in order of key."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrlab.stages import Pair


def reduce_groups(reducer: Callable[[Any, Any], Iterable[Pair]], groups: Iterable[Pair]) -> Iterator[Pair]:
    """Hadoop: Reducer.run.

    >>> def add(word, counts):
    ...     yield word, sum(counts)
    >>> list(reduce_groups(add, [("be", [1]), ("to", [1, 1])]))
    [('be', 1), ('to', 2)]
    """
    for key, values in groups:
        yield from reducer(key, values)
