"""A reduce task: shuffle, merge, group, reduce, write. Hadoop: ReduceTask."""

from collections.abc import Iterator
from operator import length_hint
from typing import Any

from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.sorting import Sorter
from mrlab.runtime.task import Tally, Task
from mrlab.runtime.values import RecordValues, lend
from mrlab.stages import Pair
from mrlab.stages.reduce import reduce_groups

MERGE_MEMORY = 16 * 2**20
"""How many bytes of segments a reducer merges at once. As Python objects they take many times that."""


class ReduceTask(Task):
    kind = "r"

    def __init__(self, number: int, segments: list[Segment], types: Types | None) -> None:
        """`segments` are what the shuffle fetched: this partition of every map task's output."""
        super().__init__(number)
        self.segments, self.types = segments, types

    def work(self) -> None:
        """Each step gives an iterator, so a record is merged only when the reducer asks for it."""
        self.sorter = Sorter(self, self.types)
        records = self.merge(self.segments)
        groups = self.group(records)
        pairs = self.reduce(groups)
        self.write_part(pairs)

    def merge(self, segments: list[Segment]) -> Iterator[Pair]:
        """Segments that fit in memory are merged all at once, however many. Hadoop: MergeManagerImpl."""
        self.context.count(
            SHUFFLED_MAPS=len(segments),
            MERGED_MAP_OUTPUTS=len(segments),
            REDUCE_SHUFFLE_BYTES=sum(segment.size for segment in segments),
            SPILLED_RECORDS=sum(segment.records for segment in segments),  # Here, those read back from disk.
        )
        in_memory = max(sum(segment.largest_chunk for segment in segments), MERGE_MEMORY)
        factor = max(self.job.merge_factor, len(segments) * MERGE_MEMORY // in_memory)
        records = self.sorter.merge_segments(segments, factor, self.number)
        return self.watch.merged(records, self.sorter.types, self.segment("input", self.number), segments)

    def group(self, records: Iterator[Pair]) -> Iterator[Pair]:
        tally = self.tally(records, "REDUCE_INPUT_RECORDS")
        groups = self._noting_the_hottest(self.sorter.group(tally.items, self.job.group_key), tally)
        return lend(self.counted(groups, "REDUCE_INPUT_GROUPS"), RecordValues)

    def reduce(self, groups: Iterator[Pair]) -> Iterator[Any]:
        types = self.plan.output_types or (None if self.job.reducer else self.types)
        if self.job.reducer or types != self.types:
            pairs: Iterator[Any] = self.call(reduce_groups, "reducer", groups, types)
        else:  # The default reducer passes on records that were checked already.
            self.report.types = types
            pairs = reduce_groups(lambda key, values: values.unread, self.watch.inputs("reducer", groups))
            pairs = self.watch.outputs("reducer", pairs, self.report)
        return pairs

    def _noting_the_hottest(self, groups: Iterator[Pair], records: Tally) -> Iterator[Pair]:
        """A group's size is known only when the next one starts: it is how many records were taken meanwhile."""
        tickets, most = records.tickets, 0
        last, before = None, 0
        for group in groups:
            left = length_hint(tickets)
            if before - left > most and last:
                self.report.hot_key, most = last[0], before - left
            last, before = group, left
            yield group
        if last and (size := before - length_hint(tickets) + 1) > most:
            self.report.hot_key, most = last[0], size
        self.report.hot_key_records = most

    def share_done(self) -> float:
        return self.counted_so_far("REDUCE_INPUT_RECORDS") / (sum(one.records for one in self.segments) or 1)
