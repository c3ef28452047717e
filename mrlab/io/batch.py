"""Records travel between stages a few thousand at a time, so that Python's built-ins do the looping."""

from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import Any, NamedTuple

BATCH_RECORDS = 4096
Pair = tuple[Any, Any]


class Batch(NamedTuple):
    """Some records, as two columns of equal length."""

    keys: list[Any]
    values: list[Any]

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> "Batch":
        """
        >>> Batch.of([("ant", 1), ("bee", 2)])
        Batch(keys=['ant', 'bee'], values=[1, 2])
        """
        pairs = list(pairs)
        return cls([key for key, _ in pairs], [value for _, value in pairs])


def pairs_in(batches: Iterable[Batch]) -> Iterator[Pair]:
    """The records of these batches, one at a time."""
    return chain.from_iterable(starmap(zip, batches))
