"""A map task: read, map, partition, buffer, sort, combine, spill, merge. Hadoop: MapTask."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from mrlab.formats.input_formats import FileInputFormat
from mrlab.formats.readers import read_split
from mrlab.formats.splits import Split
from mrlab.io.chunks import chunks_of
from mrlab.io.segments import Segment
from mrlab.runtime.collector import Sized
from mrlab.runtime.filling import full_buffers
from mrlab.runtime.plan import mapper_for
from mrlab.runtime.report import Spill
from mrlab.runtime.sort_buffer import SortBuffer
from mrlab.runtime.sorting import Sorter
from mrlab.runtime.task import Task
from mrlab.runtime.values import RecordValues, Values, lend
from mrlab.stages import Pair
from mrlab.stages.buffer import BOOKKEEPING
from mrlab.stages.combine import combine, combines_at_merge, combines_at_spill
from mrlab.stages.map import map_records


class MapTask(Task):
    kind = "m"
    stages_at_cursor: tuple[str, ...] = "mapper", "partitioner"
    split: Split

    def __init__(self, number: int, split: Split, input_format: FileInputFormat) -> None:
        super().__init__(number, split)
        self.input_format = input_format

    def work(self) -> None:
        """Each step gives an iterator, so a record is read only when the buffer asks for more."""
        records = self.read()
        pairs = self.map(records)
        if self.job.reducers == 0:
            self.write_part(pairs)
            return
        self.sorter = Sorter(self, self.report.types)
        buffers = full_buffers(pairs, self.job, self.sorter.types)
        spills = self.spill_all(buffers)
        output = spills[0].segments if len(spills) == 1 else self.merge_all(spills)
        self.finish(spills, output)

    def spill_all(self, buffers: Iterator[SortBuffer]) -> list[Spill]:
        return [self.spill(number, buffer) for number, buffer in enumerate(buffers)]

    def spill(self, number: int, buffer: SortBuffer) -> Spill:
        """Partition the buffer, and sort, combine and write each partition. Hadoop: sortAndSpill."""
        combining = bool(self.job.combiner) and combines_at_spill(buffer.used, self.job.sort_buffer)
        spill = Spill(buffer.records, buffer.used, [], combining)
        for partition, items in enumerate(buffer.sorted_partitions(self.sorter)):
            segment = self.segment(f"spill{number}", partition)
            if combining:
                records = self.combine(lend(self.watch.sorted(items, self.sorter.types, segment), Values))
            else:
                records = self.watch.merged(buffer.pairs(items), self.sorter.types, segment, None)
            spill.segments.append(self.write(segment, records))
        return spill

    def merge_all(self, spills: list[Spill]) -> list[Segment]:
        return [self.merge(spills, partition) for partition in range(self.job.reducers)]

    def merge(self, spills: list[Spill], partition: int) -> Segment:
        """Merge one partition of all spills, perhaps combining again. Hadoop: mergeParts."""
        sources = [spill.segments[partition] for spill in spills]
        segment = self.segment("output", partition)
        records = self.sorter.merge_segments(sources, self.job.merge_factor, partition)
        records = self.watch.merged(records, self.sorter.types, segment, sources)
        if self.combines_again(spills):
            groups = self.sorter.group(self.counted(records, "COMBINE_INPUT_RECORDS"))
            records = self.combine(lend(groups, RecordValues))
        return self.write(segment, records)

    def combines_again(self, spills: list[Spill]) -> bool:
        return bool(self.job.combiner) and combines_at_merge(len(spills), self.job.min_spills_for_combine)

    def read(self) -> Iterator[Pair]:
        self.context.input_format = self.input_format
        return self.counted(read_split(self.input_format, self.split, self.context), "MAP_INPUT_RECORDS")

    def map(self, records: Iterator[Pair]) -> Iterator[Sized]:
        has_mapper = mapper_for(self.job.mapper, self.split)
        stored_types = None if has_mapper else self.input_format.stored_types(self.split)
        return self.call(map_records, "mapper", records, self.plan.map_output_types or stored_types)

    def combine(self, groups: Iterator[Pair]) -> Iterator[Any]:
        for first in groups:  # Hadoop makes no combiner for an empty partition.
            pairs = self.call(combine, "combiner", chain([first], groups), self.sorter.types)
            return self.counted(pairs, "COMBINE_OUTPUT_RECORDS")
        return groups

    def write(self, segment: Segment, records: Iterable[Any]) -> Segment:
        segment.write(chunks_of(records, self.sorter.types), self.sorter.types)
        self.context.count(SPILLED_RECORDS=segment.records)
        return segment

    def finish(self, spills: list[Spill], output: list[Segment]) -> None:
        """Count, and remove the files that were merged into the output."""
        self.report.spills, self.report.output = spills, output
        self.report.combined_at_merge = self.combines_again(spills)
        self.context.count(
            MAP_OUTPUT_RECORDS=sum(spill.records for spill in spills),
            MAP_OUTPUT_BYTES=sum(spill.used - BOOKKEEPING * spill.records for spill in spills),
            MAP_OUTPUT_MATERIALIZED_BYTES=sum(segment.size for segment in output),
            COMBINE_INPUT_RECORDS=sum(spill.records for spill in spills if spill.combined),
        )
        written = [one for spill in spills for one in spill.segments] + [one for _, one in self.report.passes]
        for path in {one.path for one in written if one.records} - {one.path for one in output}:
            os.remove(path)

    def share_done(self) -> float:
        cursor, pieces = self.context.cursor, self.split.pieces
        before = sum(piece.length for piece in pieces[: pieces.index(cursor.piece)])
        return (before + cursor.start - cursor.piece.start) / (self.split.length or 1)
