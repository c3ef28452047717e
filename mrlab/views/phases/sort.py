"""One map task's buffer filling, its sorted spills, and their merge."""

from typing import Any

from mrlab.errors import plural
from mrlab.stages.buffer import BOOKKEEPING
from mrlab.trace.model import SpillTrace, TaskTrace
from mrlab.views.controls import Control, ladder, slider
from mrlab.views.palette import solid
from mrlab.views.phases import parts
from mrlab.views.phases.merge_tree import draw_merge
from mrlab.views.phases.parts import LEFT, RIGHT, Records, note, picture, section
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.view import View

EXAMPLE = "to be or not to be\nthat is the question\nto ask\n"
MOST_SPILLS = 5
X = 150


def buffer_control(subject: Subject) -> Control:
    most = max(1024, 16 * subject.size())
    return parts.size_control("Sort buffer", subject.job.sort_buffer, most, least=32)


def sort_view(subject: Subject, task: int) -> View:
    job = subject.job
    shares = sorted({job.spill_percent, *(tenths / 10 for tenths in range(1, 11))})
    controls = {
        "sort_buffer": buffer_control(subject),
        "spill_percent": ladder("Spill at", job.spill_percent, {f"{100 * s:g}%": s for s in shares}),
        "merge_factor": slider("Merge factor", job.merge_factor, 2, 10),
        "reducers": (reducers := parts.reducers_control(subject)),
        "partition": parts.one_of(reducers, "Merge of partition", 0),
    }
    if (tasks := len(subject.found().splits)) > 1 or task:
        controls["task"] = slider("Map task", task, 0, tasks - 1)
    return parts.editable(subject, _draw, **controls)


def _draw(subject: Subject, partition: int, task: int = 0, **settings: Any) -> Svg:
    subject = subject.changed(**settings)
    job = subject.job
    if not job.reducers:
        return picture(parts.NO_REDUCERS.format("sort"))
    trace = subject.run().trace
    if not 0 <= task < len(trace.maps):
        return picture(f"There is no map {task}: this job has {plural(len(trace.maps), 'map task')}.")
    mapper, records = trace.maps[task], Records(trace)
    emitted, spills = (
        plural(mapper.counters["MAP_OUTPUT_RECORDS"], "record"),
        plural(len(mapper.spills), "spill"),
    )
    svg = picture(f"Map {task} puts {emitted} through a {job.sort_buffer:,}-byte buffer: {spills}")
    if not mapper.spills:
        return svg
    note(
        svg,
        f"A record takes {BOOKKEEPING} bytes plus its key and value. A spill starts when the next "
        f"one's {BOOKKEEPING} would reach the limit, or it would not fit.",
    )
    limit = int(job.sort_buffer * job.spill_percent)
    scale = (RIGHT - X) / max(job.sort_buffer, *(spill.used for spill in mapper.spills[:MOST_SPILLS]))
    told = f"limit: {100 * job.spill_percent:g}% = {plural(limit, 'byte')}"
    svg.text(
        X + limit * scale, svg.height + 6, told, size=14, anchor="end" if limit * scale > 200 else "start"
    )
    for number, spill in enumerate(mapper.spills[:MOST_SPILLS]):
        y = svg.height
        svg.rect(X, y, job.sort_buffer * scale, 28, "panel", "line")
        svg.line(X + limit * scale, y - 5, X + limit * scale, y + 31, "ink", thick=2.5)
        _spill(svg, y, number, spill, records, scale)
    parts.left_out(svg, len(mapper.spills) - MOST_SPILLS, "spill")
    _merge(svg, mapper, partition, job.merge_factor, records)
    if not trace.complete:
        parts.not_followed(svg, mapper)
    return svg


def _spill(svg: Svg, y: float, number: int, spill: SpillTrace, records: Records, scale: float) -> None:
    svg.text(
        LEFT,
        y + 14,
        f"buffer: {spill.used:,} {'bytes' if spill.used < 10**6 else 'B'}",
        "muted",
        size=14,
        room=X - 12,
    )
    types = records.trace.map_output_types
    if types and spill.records and spill.used * scale / spill.count >= 5:
        x: float = X
        for chip in map(records.chip, spill.records):
            w = scale * (BOOKKEEPING + sum(len(type.to_bytes(side)) for type, side in zip(types, chip.pair)))
            if w > 50:
                chip._replace(pair=chip.pair[: 1 + (w > 90)]).draw(svg, x + 1, y + 3, w - 2)
            else:
                with svg.group(chip.tags, chip.lights):
                    svg.rect(x + 1, y + 3, w - 2, 22, solid(chip.partition), radius=1)
            x += w
    else:
        svg.rect(X, y + 3, max(2, spill.used * scale), 22, "accent", radius=2)
    svg.text(LEFT, y + 44, f"spill {number}, sorted", bold=True, size=14, room=X - 12)
    if ids := [id for segment in spill.segments for id in segment.sorted]:
        records.spread(svg, X, y + 33, ids)
    else:
        svg.text(X, y + 44, f"{plural(spill.count, 'record')}, by partition and then by key", size=14)
    svg.height += 4


def _merge(svg: Svg, mapper: TaskTrace, partition: int, factor: int, records: Records) -> None:
    if len(mapper.spills) == 1:
        note(svg, "One spill needs no merge: it is the task's output.")
        return
    y = section(
        svg, f"Merge of partition {partition}", f"At most {factor} segments at once, the shortest first."
    )
    leaves = {f"spill {number}": spill.segments[partition] for number, spill in enumerate(mapper.spills)}
    passes = [done for done in mapper.passes if done.partition == partition]
    draw_merge(svg, y, leaves, passes, mapper.segments[partition], records)
