"""A reduce task: fetch, merge, group, reduce, write. Hadoop: ReduceTask."""

from functools import partial

from mrlab.io.segments import Segment
from mrlab.io.writables import NullWritable, Types
from mrlab.runtime.counters import FRAMEWORK
from mrlab.runtime.progress import reporting
from mrlab.runtime.task import Task
from mrlab.stages.group import group
from mrlab.stages.merge import merge
from mrlab.stages.reduce import reduce_groups
from mrlab.stages.shuffle import reduce_merge_factor


class ReduceTask(Task):
    kind = "r"

    def __init__(self, number: int, segments: list[Segment], types: Types | None) -> None:
        super().__init__(number)
        self.segments, self.types = segments, types

    def work(self) -> None:
        job, context, segments = self.job, self.context, self.segments
        types = self.types or (NullWritable, NullWritable)  # No pairs, so any types will do.
        factor = reduce_merge_factor(segments, job.merge_factor)
        new_segment = partial(self.pass_segment, self.number)
        records, self.report.passes = merge(segments, types, factor, new_segment, job.sort_key)
        records = self.watch.moved(records, types, self.segment("input", self.number), segments)
        records = reporting(
            self.tallied(records, "REDUCE_INPUT_RECORDS"), self.plan, self.id, self._share_read
        )
        groups = self.counted(group(records, types[0], job.group_key), "REDUCE_INPUT_GROUPS")
        emitter = self.emitter("reducer", self.plan.output_types or (None if job.reducer else self.types))
        pairs = reduce_groups(job.reducer, self.watch.inputs(groups, emitter), context, emitter)
        self.write_part(self.started(pairs, emitter))
        context.count(
            SHUFFLED_MAPS=len(segments),
            MERGED_MAP_OUTPUTS=len(segments),
            REDUCE_SHUFFLE_BYTES=sum(segment.size for segment in segments),
            REDUCE_OUTPUT_RECORDS=emitter.count,
            # Here Hadoop counts the records that it reads back from disk.
            SPILLED_RECORDS=sum(
                s.records for s in [*segments, *(done.output for done in self.report.passes)]
            ),
        )

    def _share_read(self) -> float:
        total = sum(segment.records for segment in self.segments)
        return self.context.counter(FRAMEWORK, "REDUCE_INPUT_RECORDS").value / total
