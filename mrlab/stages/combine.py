"""Combining: reduce a map task's own sorted output, so that less of it is shuffled.

Hadoop runs the combiner on each partition of each spill, and once more when it merges three or more
spills. So it may see a record never, once or twice, and the job's answer must not depend on which.
Its output goes where its input would have gone: it must keep the key, and both types.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from mrlab.io.batch import Batch, Pair
from mrlab.stages.emit import Emitter
from mrlab.stages.reduce import reduce_groups

MIN_SPILLS = 3


def combine(
    combiner: Any, groups: Iterable[Pair], context: Any = None, emitter: Emitter | None = None
) -> Iterator[Batch]:
    """A combiner is a reducer that is called early. Hadoop: NewCombinerRunner.

    >>> def add(word, counts):
    ...     yield word, sum(counts)
    >>> list(combine(add, [("to", [1, 1, 1])]))
    [Batch(keys=['to'], values=[3])]
    """
    return reduce_groups(combiner, groups, context, emitter or Emitter("combiner"))


def combines_at_spill(used: int, buffer_size: int) -> bool:
    """Always, except for a single record too large for the buffer, which goes straight to disk."""
    return used <= buffer_size


def combines_at_merge(spills: int, min_spills: int = MIN_SPILLS) -> bool:
    """With fewer spills there is too little to gain. Hadoop: mapreduce.map.combine.minspills."""
    return spills >= max(min_spills, 2)  # One spill needs no merge at all.
