"""Merging: turn several sorted segments into one sorted stream. Hadoop: Merger.

A map task merges its spills, and a reduce task merges what it fetched from the maps. Neither sorts
from scratch, and neither holds more than a chunk of each segment in memory.
"""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from mrlab.io.batch import Batch
from mrlab.io.segments import Columns, Segment
from mrlab.io.writables import Types
from mrlab.stages.sort import comparing, ranks


class MergePass(NamedTuple):
    """Some segments were merged to disk, because there were too many to merge at once."""

    inputs: list[Segment]
    output: Segment


def first_pass_size(segments: int, factor: int) -> int:
    """Take just enough at first for every later pass to be full. Hadoop: getPassFactor.

    >>> first_pass_size(12, factor=10)  # Merging 3 leaves exactly 10.
    3
    """
    return factor if segments <= factor else (segments - 2) % (factor - 1) + 2


def merge(
    segments: list[Segment],
    types: Types,
    factor: int,
    new_segment: Callable[[], Segment],
    sort_key: Callable[[Any], Any] | None = None,
) -> tuple[Iterator[Batch], list[MergePass]]:
    """All the records in order, and the passes that it took to get down to `factor` segments."""
    waiting = [segment for segment in segments if segment.records]
    take = first_pass_size(len(segments), factor)
    # Equal keys keep the order of `segments`. Passes mix them, so then each record carries its segment's number.
    numbers = {id(segment): number for number, segment in enumerate(segments)}
    carried = len(waiting) > take

    def merged(some: list[Segment]) -> Iterator[Columns]:
        heads = [_Head(segment, numbers.get(id(segment)), carried, types, sort_key) for segment in some]
        return _interleave(heads, sort_key)

    size = attrgetter("size")
    passes = []
    if carried:
        waiting.sort(key=size)  # A record in an early pass is written again, so the shortest go first.
    while len(waiting) > take:
        inputs, waiting, take = waiting[:take], waiting[take:], factor
        passes.append(MergePass(inputs, new_segment().write(merged(inputs), types)))
        insort(waiting, passes[-1].output, key=size)
    if len(waiting) == 1:
        return waiting[0].read(types), passes
    return (Batch(keys, values) for keys, values, *_ in merged(waiting)), passes


class _Head:
    """The chunk of a segment that is in memory. Its columns are ranks, keys, values and any segment numbers."""

    def __init__(
        self, segment: Segment, number: int | None, carried: bool, types: Types, sort_key: Any
    ) -> None:
        self.chunks, self.unread = segment.columns(types), segment.records
        self.number, self.carried, self.key_type, self.sort_key = number, carried, types[0], sort_key
        self.refill()

    def refill(self) -> None:
        keys, values, *numbers = next(self.chunks)
        if self.carried and not numbers:
            numbers = [[self.number] * len(keys)]
        self.columns = [ranks(keys, self.key_type, self.sort_key), keys, values, *numbers]
        self.start, self.end = 0, len(keys)
        self.unread -= len(keys)

    def position(self, at: int) -> tuple[Any, int | None]:
        return self.columns[0][at], self.columns[3][at] if self.carried else self.number

    def take(self, bound: "_Head | None") -> list[list[Any]]:
        """Give up the records that come no later than the last of `bound`."""
        start, self.start = self.start, self.end
        if bound not in (None, self):
            self.start = bisect_right(range(self.end), bound.position(-1), start, key=self.position)
        return [column[start : self.start] for column in self.columns]


def _interleave(heads: list[_Head], sort_key: Any) -> Iterator[Columns]:
    while heads:
        pool: list[list[Any]] = [[] for _ in heads[0].columns]
        with comparing(sort_key):
            # Whatever is still on disk comes after the lowest last record, so all up to it can go now.
            bound = min((head for head in heads if head.unread), key=lambda h: h.position(-1), default=None)
            for head in heads:
                for column, taken in zip(pool, head.take(bound)):
                    column += taken
            # Python's sort finds the sorted runs, and merges them.
            order = list(range(len(pool[0])))
            for column in *pool[3:], pool[0]:
                order.sort(key=column.__getitem__)
        yield tuple([column[at] for at in order] for column in pool[1:])
        for head in heads:
            if head.unread and head.start == head.end:
                head.refill()
        heads = [head for head in heads if head.start < head.end]
