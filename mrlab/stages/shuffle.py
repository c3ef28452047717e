"""Shuffling: each reducer fetches its own partition from every map task.

On a cluster this is the step that crosses the network: maps x reducers transfers, empty ones too.
Here the segments already lie on one disk, so fetching one is only knowing where it is.
"""

from collections.abc import Iterable, Sequence

from mrlab.io.segments import Segment

MEMORY = 16 * 2**20
"""How many bytes of segments a reducer merges at once. As Python objects they take many times that."""


def fetch(map_outputs: Iterable[Sequence[Segment]], partition: int) -> list[Segment]:
    """One segment from each map task, in task order. Hadoop: Fetcher."""
    return [segments[partition] for segments in map_outputs]


def reduce_merge_factor(segments: list[Segment], factor: int) -> int:
    """Segments that fit in memory are merged all at once, however many. Hadoop: MergeManagerImpl."""
    in_memory = sum(segment.largest_chunk for segment in segments)
    return max(factor, len(segments) * MEMORY // max(in_memory, MEMORY))
