"""One spill: sort a full buffer, and write each partition through the combiner. Hadoop: sortAndSpill."""

from collections.abc import Iterator
from itertools import chain

from mrlab.io.batch import Batch
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.task import Spill, Task
from mrlab.stages.buffer import BOOKKEEPING, Load
from mrlab.stages.combine import combine, combines_at_spill
from mrlab.stages.group import group
from mrlab.stages.sort import sort_load


def spill(task: Task, number: int, load: Load) -> Spill:
    job, records = task.job, load.count
    task.context.count(MAP_OUTPUT_BYTES=load.used - BOOKKEEPING * records)
    combining = bool(job.combiner) and combines_at_spill(load.used, job.sort_buffer)
    segments = []
    for partition, batches in enumerate(sort_load(load, job.reducers, job.partitioner, job.sort_key)):
        segment = task.segment(f"spill{number}", partition)
        batches = task.watch.moved(batches, load.types, segment)
        segments.append(write_segment(task, segment, batches, load.types, combining))
    return Spill(records, load.used, segments, combining)


def write_segment(
    task: Task, segment: Segment, batches: Iterator[Batch], types: Types, combining: bool
) -> Segment:
    if combining and (first := next(batches, None)):
        emitter = task.emitter("combiner", types)
        groups = group(task.tallied(chain([first], batches), "COMBINE_INPUT_RECORDS"), types[0])
        combined = combine(task.job.combiner, task.watch.inputs(groups, emitter), task.context, emitter)
        batches = task.tallied(task.watch.outputs(combined, emitter), "COMBINE_OUTPUT_RECORDS")
    segment.write(batches, types)
    task.context.count(SPILLED_RECORDS=segment.records)
    return segment
