"""Sort: put one partition of a spill in order of key. Hadoop: MapOutputBuffer.sortAndSpill.

This is the only sort from scratch in a job, and it happens in the map task. All that follows only
merges. Its purpose is to bring equal keys side by side, so that a reducer can take its groups one
at a time, however much data there is.

Text is ordered by its UTF-8 bytes, numbers by value, and a tuple field by field. A job's own
`sort_key` (Hadoop: the sort comparator) changes the order.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrlab.stages import Pair


def gather(records: Iterable[Pair], values_by_key: defaultdict[Any, list[Any]]) -> None:
    """Where keys repeat, first collect each one's values from its pile. Then a word is sorted only once.

    >>> gather([("to", 1), ("be", 2), ("to", 3)], found := defaultdict(list))
    >>> dict(found)
    {'to': [1, 3], 'be': [2]}
    """
    for key, value in records:
        values_by_key[key].append(value)


def sort(items: Iterable[Any], key: Callable[[Any], Any]) -> list[Any]:
    """Order the items by what `key` gives for each. An item is a pair, or a key with all its values.

    >>> sort([("to", [1, 1]), ("be", [1])], key=lambda item: item[0])
    [('be', [1]), ('to', [1, 1])]
    """
    return sorted(items, key=key)


def records_of(items: Iterable[tuple[Any, list[Any]]]) -> Iterator[Pair]:
    """After the sort, make records of them again, to go to disk.

    Values stay in the order that they were yielded. Hadoop's quicksort scrambles them, so a job
    must not rely on that.

    >>> list(records_of([("be", [1]), ("to", [2, 3])]))
    [('be', 1), ('to', 2), ('to', 3)]
    """
    for key, values in items:
        for value in values:
            yield key, value
