"""Join what the tasks reported with the records that the recorder followed."""

from collections.abc import Sequence

from mrlab.io import ifile
from mrlab.io.segments import Segment
from mrlab.runtime.counters import Counters
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.report import Report
from mrlab.trace.link import Links
from mrlab.trace.model import SegmentTrace, SpillTrace, TaskTrace


def task_traces(
    tasks: Sequence[MapTask], maps: list[Report], reduces: list[Report], links: Links
) -> tuple[list[TaskTrace], list[TaskTrace]]:
    map_traces = [_map_trace(task, report, links) for task, report in zip(tasks, maps)]
    reduce_traces = [
        _reduce_trace(number, report, map_traces, links) for number, report in enumerate(reduces)
    ]
    by_start = sorted(maps + reduces, key=lambda report: report.start)
    workers = list(dict.fromkeys(report.process for report in by_start))
    for trace, report in zip(map_traces + reduce_traces, maps + reduces):
        trace.worker, trace.start = workers.index(report.process), report.start - by_start[0].start
    return map_traces, reduce_traces


def _map_trace(task: MapTask, report: Report, links: Links) -> TaskTrace:
    trace = _task(report, links)
    trace.split, trace.input_format = task.split, task.input_format
    emitted = 0
    for spill in report.spills:
        segments = [_segment(segment, links, spill.combined) for segment in spill.segments]
        trace.spills.append(
            SpillTrace(spill.records, spill.used, segments, trace.outputs[emitted:][: spill.records])
        )
        emitted += spill.records
    if len(trace.spills) == 1:
        trace.segments = trace.spills[0].segments
    else:
        for partition, segment in enumerate(report.output):
            trace.segments.append(merged := _segment(segment, links, report.combined_at_merge))
            trace.passes += _passes(merged, [spill.segments[partition] for spill in trace.spills], report)
    return trace


def _reduce_trace(partition: int, report: Report, maps: Sequence[TaskTrace], links: Links) -> TaskTrace:
    trace = _task(report, links)
    trace.segments = fetched = [task.segments[partition] for task in maps]
    count = sum(segment.count for segment in fetched)
    size = ifile.EMPTY_SIZE + sum(segment.size - ifile.EMPTY_SIZE for segment in fetched)
    trace.merged = _segment(Segment(f"{report.id}/input", partition, "", records=count, size=size), links)
    trace.passes = _passes(trace.merged, fetched, report)
    return trace


def _task(report: Report, links: Links) -> TaskTrace:
    return TaskTrace(
        report.id,
        Counters([report.counters]),
        report.failures,
        report.samples,
        inputs=links.inputs[report.id],
        calls=links.calls[report.id],
        outputs=links.outputs[report.id],
        parts={part.name: part.records for part in report.parts},
        routes=report.routes,
        part_size=sum(part.size for part in report.parts),
        seconds=report.seconds,
        noted=report.noted,
        hot_key=report.hot_key,
        hot_key_records=report.hot_key_records,
    )


def _segment(segment: Segment, links: Links, combined: bool = False) -> SegmentTrace:
    where = segment.name, segment.partition
    return SegmentTrace(
        *where,
        segment.records,
        segment.size,
        combined=combined,
        sorted=links.sorted[where],
        calls=links.calls[where],
        records=links.stored[where],
    )


def _passes(final: SegmentTrace, sources: list[SegmentTrace], report: Report) -> list[SegmentTrace]:
    """The merge tree below `final`. A pass holds its inputs' records, in the order of the final merge."""
    position = {id: at for at, id in enumerate(final.sorted)}
    waiting = {source.name: source for source in sources}
    passes = []
    for inputs, output in report.passes:
        if output.partition == final.partition:
            names = [segment.name for segment in inputs]
            ids = sorted(
                (id for name in names for id in waiting.pop(name).records), key=lambda id: position.get(id, 0)
            )
            done = SegmentTrace(
                output.name, output.partition, output.records, output.size, names, False, ids, [], ids
            )
            passes.append(waiting.setdefault(output.name, done))
    final.sources = list(waiting)
    return passes
