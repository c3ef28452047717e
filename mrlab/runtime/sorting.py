"""Sort, merge and group as a task calls them: the built-in stages or the learner's own, in the job's key order."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from operator import add, itemgetter
from typing import Any

from mrlab.errors import blame, misuse
from mrlab.io.chunks import chunks_of
from mrlab.io.key_order import KeyFunction, grouping, ranking
from mrlab.io.segments import Segment
from mrlab.io.writables import NullWritable, Types
from mrlab.runtime.own_stages import own_stages
from mrlab.runtime.report import MergePass
from mrlab.runtime.task import Task
from mrlab.stages import Pair
from mrlab.stages.group import group
from mrlab.stages.merge import merge, merge_in_passes
from mrlab.stages.sort import sort

_key_of, _pair_of = itemgetter(0), itemgetter(0, 1)


class Sorter:
    """Every item is a tuple that starts with a key."""

    def __init__(self, task: Task, types: Types | None) -> None:
        types = types or (NullWritable, NullWritable)  # There are no pairs, so any types will do.
        self.task, self.job, self.types = task, task.job, types
        self.own = own_stages(self.job.stages)
        self.rank = _of_key(ranking(types[0], self.job.sort_key))

    def sort(self, items: list[Any]) -> Iterable[Any]:
        """The items move out of the list, and each is let go once it is taken, while it is in the cache."""
        with self._comparing():
            in_order = list(self.own.get("sort", sort)(items, self.rank))
        items.clear()
        in_order.reverse()
        return map(list.pop, repeat(in_order, len(in_order)))

    def merge(self, runs: list[Iterator[Any]], rank: KeyFunction | None = None) -> Iterator[Any]:
        if len(runs) == 1 and "merge" not in self.own:
            return runs[0]
        merged = self.own.get("merge", merge)(runs, rank or self.rank)
        return self._compared(merged) if self.job.sort_key or self.own else merged

    def merge_segments(self, segments: list[Segment], factor: int, partition: int) -> Iterator[Pair]:
        """All their records in order, after any passes that it takes to get down to `factor` segments."""
        numbers = {id(segment): number for number, segment in enumerate(segments)}
        passes, types, rank = self.task.report.passes, self.types, self.rank

        def numbered(some: list[Segment]) -> Iterator[Any]:
            """Equal keys keep the order of `segments`. Passes mix those, so each record carries its number."""
            runs = [
                map(add, one.read(types), repeat((numbers[id(one)],)))
                if id(one) in numbers
                else one.read(types)
                for one in some
            ]
            return self.merge(
                runs, itemgetter(0, 2) if rank is _key_of else lambda item: (rank(item), item[2])
            )

        def merge_to_disk(some: list[Segment]) -> Segment:
            output = self.task.segment(f"pass{len(passes)}", partition)
            passes.append(MergePass(some, output.write(chunks_of(numbered(some), types, columns=3), types)))
            self.task.context.count(SPILLED_RECORDS=output.records)
            return output

        left = merge_in_passes(segments, factor, merge_to_disk, lambda one: one.records and one.size)
        if all(id(segment) in numbers for segment in left):
            return self.merge([segment.read(types) for segment in left])
        return map(_pair_of, numbered(left))

    def group(self, records: Iterator[Pair], group_key: KeyFunction | None = None) -> Iterator[Pair]:
        """Each group as its first key, and its records."""
        mark = _of_key(grouping(self.types[0], group_key, self.task.context.fatal))
        runs = self.own.get("group", group)(records, mark)
        return runs if mark is _key_of and "group" not in self.own else _by_first_key(runs)

    def _compared(self, items: Iterator[Any]) -> Iterator[Any]:
        with self._comparing():
            yield from items

    @contextmanager
    def _comparing(self) -> Iterator[None]:
        with self.task.context.fatal(), blame("sort_key" if self.job.sort_key else ""):
            try:
                yield
            except TypeError as error:
                problem = f"Keys cannot be ordered: {error}. Have sort_key return one kind of value."
                raise misuse(problem, self.job.sort_key) from error


def _of_key(function: KeyFunction | None) -> KeyFunction:
    return (lambda item: function(item[0])) if function else _key_of


def _by_first_key(runs: Iterable[tuple[Any, Iterator[Pair]]]) -> Iterator[Pair]:
    for _, run in runs:
        for first in run:
            yield first[0], chain([first], run)
            break
