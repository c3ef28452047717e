"""A map task: read, map, partition, sort, combine, spill, merge. Hadoop: MapTask."""

import os
from functools import partial

from mrlab.formats.input_formats import FileInputFormat
from mrlab.io.batch import Batch
from mrlab.io.segments import Segment
from mrlab.io.writables import NullWritable, Types
from mrlab.runtime.progress import reporting
from mrlab.runtime.second_process import spill_meanwhile
from mrlab.runtime.spill import spill, write_segment
from mrlab.runtime.task import Task
from mrlab.stages.buffer import fill_buffer
from mrlab.stages.combine import combines_at_merge
from mrlab.stages.map import map_records
from mrlab.stages.merge import merge
from mrlab.stages.partition import KeyPartitioner, partition_each
from mrlab.stages.read import read_split
from mrlab.stages.split import Split


class MapTask(Task):
    kind = "m"
    split: Split

    def __init__(self, number: int, split: Split, input_format: FileInputFormat) -> None:
        super().__init__(number, split)
        self.input_format = input_format

    def work(self) -> None:
        job, context = self.job, self.context
        context.input_format = self.input_format
        stored_types = None if job.mapper else self.input_format.stored_types(self.split)
        emitter = self.emitter("mapper", self.plan.map_output_types or stored_types)
        records = self.counted(read_split(self.input_format, self.split, context), "MAP_INPUT_RECORDS")
        pairs = map_records(job.mapper, self.watch.inputs(records, emitter), context, emitter)
        pairs = reporting(self.started(pairs, emitter), self.plan, self.id, self._share_read)
        if job.reducers == 0:
            self.write_part(pairs)
        else:
            types = emitter.types or (NullWritable, NullWritable)  # No pairs, so any types will do.
            loads = fill_buffer(pairs, types, job.sort_buffer, job.spill_percent, self._partition)
            if self.split.length > self.plan.fair_share:
                self.report.spills = spill_meanwhile(self, loads)
            else:
                self.report.spills = [spill(self, number, load) for number, load in enumerate(loads)]
            self.report.output = self._merge_spills(types)
            context.count(MAP_OUTPUT_MATERIALIZED_BYTES=sum(segment.size for segment in self.report.output))
        context.count(MAP_OUTPUT_RECORDS=emitter.count)

    def _partition(self, batch: Batch) -> list[int]:
        """A partitioner that needs only the key is asked later, once for each distinct key."""
        partitioner, reducers = self.job.partitioner, self.job.reducers
        if reducers == 1 or partitioner is None or isinstance(partitioner, KeyPartitioner):
            return []
        return partition_each(partitioner, batch, reducers)

    def _merge_spills(self, types: Types) -> list[Segment]:
        job, spills, passes = self.job, self.report.spills, self.report.passes
        if len(spills) == 1:
            return spills[0].segments
        combining = bool(job.combiner) and combines_at_merge(len(spills), job.min_spills_for_combine)
        self.report.combined_at_merge = combining
        output = []
        for partition in range(job.reducers):
            segments = [done.segments[partition] for done in spills]
            new_segment = partial(self.pass_segment, partition)
            batches, new_passes = merge(segments, types, job.merge_factor, new_segment, job.sort_key)
            passes += new_passes
            segment = self.segment("output", partition)
            batches = self.watch.moved(batches, types, segment, segments)
            output.append(write_segment(self, segment, batches, types, combining))
        self.context.count(SPILLED_RECORDS=sum(done.output.records for done in passes))
        used = [segment for done in spills for segment in done.segments] + [done.output for done in passes]
        for path in {segment.path for segment in used if segment.records}:
            os.remove(path)
        return output

    def _share_read(self) -> float:
        place = self.context.cursor.place()
        done = sum(piece.length for piece in self.split.pieces[: self.split.pieces.index(place.piece)])
        return min(1, (done + place.start - place.piece.start) / (self.split.length or 1))
