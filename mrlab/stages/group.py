"""Grouping: cut sorted records into runs, one for each reduce call.

Grouping moves nothing. It compares each key with the one before, and starts a new group where they
differ. So records that belong together must already be side by side, in the same partition.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, compress, count, pairwise
from operator import ne
from typing import Any

from mrlab.io.batch import Batch
from mrlab.io.writables import Writable
from mrlab.stages.calls import apply_to_keys
from mrlab.stages.values import EXPIRED, KeyedValues, Values, expired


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
        return _runs(((key_type.plain(keys), keys, values) for keys, values in batches), Values)
    marked = ((apply_to_keys(group_key, b.keys, "group_key"), b.keys, list(zip(*b))) for b in batches)
    return _runs(marked, KeyedValues)


def _runs(batches: Iterator[tuple[list[Any], ...]], kind: type[Values]) -> Iterator[tuple[Any, Values]]:
    """From batches of (marks, keys, items), the first key and the items of each run of equal marks."""

    batch = next(batches, None)

    def changes(marks: list[Any]) -> Iterator[int]:
        return compress(count(1), map(ne, marks, marks[1:]))

    def last_run(mark: Any, items: list[Any]) -> Iterator[list[Any]]:
        """A batch's last run may go on in later batches, and is never held in memory whole."""
        nonlocal batch
        yield items
        while (batch := next(batches, None)) and batch[0][0] == mark:
            end = None if batch[0].count(mark) == len(batch[0]) else next(changes(batch[0]), None)
            yield batch[2][:end]
            if end:
                batch = tuple(column[end:] for column in batch)
                return

    while batch:
        marks, keys, items = batch
        starts = [0, *changes(marks)]
        for start, end in pairwise(starts):
            values = kind()
            values._key = key = keys[start]
            values._items = iter(items[start:end])
            yield key, values
            values._items = EXPIRED
        values, parts = kind(), last_run(marks[-1], items[starts[-1] :])
        values._key, values._parts = keys[starts[-1]], _unless_expired(parts, values)
        values._items = chain.from_iterable(values._parts)
        yield values._key, values
        values._items, values._parts = EXPIRED, None
        for _ in parts:  # Pass over what the reducer left unread.
            pass


def _unless_expired(parts: Iterator[list[Any]], values: Values) -> Generator[list[Any], None, None]:
    for part in parts:  # noqa: UP028 (Closing this must not close `parts`.)
        yield part
    if values._items is EXPIRED:
        expired()
