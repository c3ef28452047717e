"""Buffer: hold a map task's output in memory until it is time to spill it to disk.

A mapper may yield far more than fits in memory. So each time that the buffer is nearly full, its
records are sorted and written to a file, a spill, and the buffer starts empty again.

Hadoop keeps records as bytes. We keep Python objects, and count the bytes that Hadoop would have
used. As with exam papers, the sort is quicker if they first go in piles, say by first letter.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

BOOKKEEPING = 16
"""Bytes that Hadoop keeps beside each record: its partition, and where its key and value lie."""

Piles = defaultdict[Any, list[Any]]
"""Each pile is a key, its value, the next key and so on, in the order that they came."""
PileOf = Callable[[Any, Any], Any]
"""Names the pile for a key and value."""
SizedRecords = Iterable[tuple[Any, Any, int]]
"""Records, each as its key, its value and the number of their bytes."""


def fill_buffer(
    piles: Piles, records: SizedRecords, pile_of: PileOf, capacity: int, spill_percent: float = 0.8
) -> Iterator[int]:
    """Put each (key, value, size) on its pile. Whenever the buffer must spill, yield the bytes used.

    Hadoop: MapOutputBuffer.collect. Each record here costs 6 + 16 bytes, and the limit is 80 of the 100:

    >>> piles = defaultdict(list)
    >>> records = [("ax", 1, 6), ("be", 2, 6), ("an", 3, 6), ("cy", 4, 6)]
    >>> for used in fill_buffer(piles, records, lambda key, value: key[0], capacity=100):
    ...     print(used, dict(piles))
    66 {'a': ['ax', 1, 'an', 3], 'b': ['be', 2]}
    22 {'c': ['cy', 4]}
    """
    limit = int(capacity * spill_percent) - BOOKKEEPING  # Room is kept for one more record's bookkeeping.
    used = 0
    for key, value, size in records:
        cost = size + BOOKKEEPING
        if (used >= limit or used + cost > capacity) and used > 0:  # Nearly full, or this one cannot fit.
            yield used  # The task now sorts what is in `piles`, and writes it to disk.
            piles.clear()
            used = 0
        pile = piles[pile_of(key, value)]
        pile.append(key)
        pile.append(value)
        used += cost
    if used > 0:
        yield used  # The mapper has finished, so the rest spills too.
