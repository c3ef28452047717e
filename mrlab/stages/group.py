"""Grouping: cut sorted records into runs, one for each reduce call.

Grouping moves nothing. It compares each key with the one before, and starts a new group where they
differ. So records that belong together must already be side by side, in the same partition.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, count, pairwise, repeat
from operator import itemgetter, ne
from typing import Any

from mrlab.errors import MRLabError, blame
from mrlab.io.batch import Batch, Pair
from mrlab.io.writables import Writable


class Values:
    """The values of one group. They stream from disk, so they can be read only once."""

    __slots__ = ("_key", "_rest", "_pairs", "_spent")

    def __init__(self, key: Any, values: Iterator[Any], pairs: Iterator[Pair] | None = None) -> None:
        self._key = key
        self._rest = values
        self._pairs = pairs
        self._spent = False

    def __iter__(self) -> Iterator[Any]:
        if self._spent:
            raise _one_pass("were all read already, and Hadoop would silently give none the second time")
        yield from self._rest
        self._spent = True

    def __next__(self) -> Any:
        return next(self._rest)

    def with_keys(self) -> Iterator[Pair]:
        """Each value with its own key. Under a `group_key`, the keys of one group can differ."""
        if self._spent:
            next(iter(self))
        yield from self._pairs or zip(repeat(self._key), self._rest)
        self._spent = True

    def __getitem__(self, index: Any) -> Any:
        raise _one_pass("cannot be indexed")

    def __len__(self) -> int:
        raise _NoLength(*_one_pass("have no len()").args)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<the values of {self._key!r}: loop over them, once>"


class _NoLength(MRLabError, TypeError):
    """`list(values)` asks for a length first, and goes on if it meets a TypeError."""


def _one_pass(problem: str) -> MRLabError:
    return MRLabError(
        f"The values {problem}: they are a one-pass iterator. Start with `values = list(values)`."
    )


def group(
    batches: Iterable[Batch], key_type: Writable, group_key: Callable[[Any], Any] | None = None
) -> Iterator[tuple[Any, Values]]:
    """Yield (first key, values) for each run. Hadoop: ReduceContextImpl, with the grouping comparator.

    >>> from mrlab import Text
    >>> records = [Batch(["ant", "ape", "bee"], [1, 2, 3])]
    >>> [(key, list(values)) for key, values in group(records, Text, group_key=lambda word: word[0])]
    [('ant', [1, 2]), ('bee', [3])]
    """
    if group_key is None:
        for key, values in _runs((key_type.plain(keys), keys, values) for keys, values in batches):
            yield key, Values(key, values)
        return

    def marked(batch: Batch) -> tuple[list[Any], ...]:
        with blame("group_key"):
            return list(map(group_key, batch.keys)), batch.keys, list(zip(*batch))

    for key, pairs in _runs(map(marked, batches)):
        yield key, Values(key, map(itemgetter(1), pairs), pairs)


def _runs(batches: Iterator[tuple[list[Any], ...]]) -> Iterator[tuple[Any, Iterator[Any]]]:
    """From batches of (marks, keys, items), the first key and the items of each run of equal marks."""

    batch = next(batches, None)

    def changes(marks: list[Any]) -> Iterator[int]:
        return compress(count(1), map(ne, marks, marks[1:]))

    def last_run(mark: Any, items: list[Any]) -> Iterator[list[Any]]:
        """A batch's last run may go on in later batches, and is never held in memory whole."""
        nonlocal batch
        yield items
        while (batch := next(batches, None)) and batch[0][0] == mark:
            end = next(changes(batch[0]), None)
            yield batch[2][:end]
            if end:
                batch = tuple(column[end:] for column in batch)
                return

    while batch:
        marks, keys, items = batch
        starts = [0, *changes(marks)]
        for start, end in pairwise(starts):
            yield keys[start], iter(items[start:end])
        parts = last_run(marks[-1], items[starts[-1] :])
        yield keys[starts[-1]], chain.from_iterable(parts)
        for _ in parts:  # Pass over what the reducer left unread.
            pass
