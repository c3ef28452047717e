"""Merging: turn several sorted segments into one sorted stream. Hadoop: Merger.

A map task merges its spills, and a reduce task merges what it fetched from the maps. Neither sorts
from scratch, and neither holds more than a chunk of each segment in memory.
"""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterator
from functools import partial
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
    # Equal keys keep the order of `segments`, so each record carries its segment's number.
    numbers = {id(segment): number for number, segment in enumerate(segments)}

    def merged(some: list[Segment]) -> Iterator[Columns]:
        rank = partial(ranks, key_type=types[0], sort_key=sort_key)
        return _interleave([_Head(segment, numbers.get(id(segment)), types, rank) for segment in some])

    size = attrgetter("size")
    waiting = [segment for segment in segments if segment.records]
    take = first_pass_size(len(segments), factor)
    passes = []
    if len(waiting) > take:
        waiting.sort(key=size)  # A record in an early pass is written again, so the shortest go first.
    while len(waiting) > take:
        inputs, waiting, take = waiting[:take], waiting[take:], factor
        passes.append(MergePass(inputs, new_segment().write(merged(inputs), types)))
        insort(waiting, passes[-1].output, key=size)
    if len(waiting) == 1:
        return waiting[0].read(types), passes
    return (Batch(keys, values) for keys, values, _ in merged(waiting)), passes


class _Head:
    """The part of a segment that is in memory: its keys, values, segment numbers and ranks."""

    def __init__(self, segment: Segment, number: int | None, types: Types, rank: Callable[..., Any]) -> None:
        self.chunks, self.unread, self.number, self.rank = (
            segment.columns(types),
            segment.records,
            number,
            rank,
        )
        self.refill()

    def refill(self) -> None:
        keys, values, *numbers = next(self.chunks)
        self.columns: list[list[Any]] = [
            keys,
            values,
            numbers[0] if numbers else [self.number] * len(keys),
            self.rank(keys),
        ]
        self.unread -= len(keys)

    def position(self, at: int) -> tuple[Any, int]:
        return self.columns[3][at], self.columns[2][at]

    def take(self, bound: "_Head | None", position: Any) -> list[list[Any]]:
        """Give up the records that come no later than this position."""
        end = len(self.columns[0])
        if bound not in (None, self):
            end = bisect_right(range(end), position, key=self.position)
        taken = [column[:end] for column in self.columns]
        self.columns = [column[end:] for column in self.columns]
        return taken


def _interleave(heads: list[_Head]) -> Iterator[Columns]:
    while heads:
        pool: list[list[Any]] = [[], [], [], []]
        with comparing():
            # Whatever is still on disk comes after the lowest last record, so all up to it can go now.
            bound = min((head for head in heads if head.unread), key=lambda h: h.position(-1), default=None)
            position = bound and bound.position(-1)
            for head in heads:
                for column, taken in zip(pool, head.take(bound, position)):
                    column += taken
            # Python's sort finds the sorted runs, and merges them.
            order = sorted(range(len(pool[0])), key=pool[2].__getitem__)
            order.sort(key=pool[3].__getitem__)
        yield tuple([column[at] for at in order] for column in pool[:3])
        for head in heads:
            if head.unread and not head.columns[0]:
                head.refill()
        heads = [head for head in heads if head.columns[0]]
