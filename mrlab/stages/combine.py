"""Combine: reduce a map task's own sorted output, so that less of it is shuffled.

Hadoop runs the combiner on each partition of each spill, and once more when it merges three or more
spills. So it may see a record never, once or twice, and the job's answer must not depend on which.
Its output goes where its input would have gone: it must keep the key, and the type of the value.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrlab.stages import Pair

MIN_SPILLS = 3


def combine(combiner: Callable[[Any, Any], Iterable[Pair]], groups: Iterable[Pair]) -> Iterator[Pair]:
    """A combiner is a reducer that is called early, on some of a key's values. Hadoop: NewCombinerRunner.

    >>> def add(word, counts):
    ...     yield word, sum(counts)
    >>> list(combine(add, [("be", [1]), ("to", [1, 1, 1])]))
    [('be', 1), ('to', 3)]
    """
    for key, values in groups:
        yield from combiner(key, values)


def combines_at_spill(used: int, capacity: int) -> bool:
    """Always, except for a single record too large for the buffer, which goes straight to disk."""
    return used <= capacity


def combines_at_merge(spills: int, min_spills: int = MIN_SPILLS) -> bool:
    """With fewer spills there is too little to gain. Hadoop: mapreduce.map.combine.minspills.

    >>> [combines_at_merge(spills) for spills in (1, 2, 3)]
    [False, False, True]
    """
    return spills >= max(min_spills, 2)  # One spill needs no merge at all.
