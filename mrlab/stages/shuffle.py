"""Shuffle: each reducer fetches its own partition from every map task.

A map task's output has a sorted segment for each reducer. So there are maps x reducers transfers,
empty ones too, and on a cluster this is the step that crosses the network. Here the segments
already lie on one disk, so fetching one is only knowing where it is.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

Segment = TypeVar("Segment")


def fetch(map_outputs: Iterable[Sequence[Segment]], partition: int) -> list[Segment]:
    """One segment from each map task, in task order. Hadoop: Fetcher.

    >>> fetch([["map 0 for 0", "map 0 for 1"], ["map 1 for 0", "map 1 for 1"]], partition=1)
    ['map 0 for 1', 'map 1 for 1']
    """
    return [segments[partition] for segments in map_outputs]
