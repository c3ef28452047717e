"""One map task's buffer filling, its sorted spills, and their merge."""

from functools import partial
from typing import Any

from mrlab.errors import plural
from mrlab.stages.buffer import BOOKKEEPING
from mrlab.trace.model import SpillTrace
from mrlab.views.controls import Control, ladder, slider
from mrlab.views.phases import knobs
from mrlab.views.phases.layout import Box, Label, Mark, Page, Row, Span, Strip, Table, end_to_end
from mrlab.views.phases.merge_tree import merge_tree
from mrlab.views.phases.records import Records, no_reducers, not_followed
from mrlab.views.subject import Subject
from mrlab.views.view import View

EXAMPLE = "to be or not to be\nthat is the question\nto ask\n"
MOST_SPILLS = 6
MOST_IN_BUFFER = 80


def sort_view(subject: Subject, task: int) -> View:
    job = subject.job
    shares = sorted({job.spill_percent, *(tenths / 10 for tenths in range(1, 11))})
    controls = {
        "sort_buffer": knobs.sort_buffer(subject),
        "spill_percent": ladder("Spill at", job.spill_percent, {f"{100 * s:g}%": s for s in shares}),
        "merge_factor": slider("Merge factor", job.merge_factor, 2, 10),
        "reducers": (reducers := knobs.reducers(subject)),
        "partition": knobs.one_of(reducers, "Merge of partition", 0),
    }
    if len(subject.found().splits) > 1 or task:
        controls["task"] = slider("Map task", task, 0, 0)
    return knobs.editable(subject, partial(_draw, controls.get("task")), **controls)


def _draw(tasks: Control, subject: Subject, partition: int, task: int = 0, **settings: Any) -> Page:
    subject = subject.changed(**settings)
    job = subject.job
    if not job.reducers:
        return no_reducers("sort")
    trace = subject.run().trace
    if tasks:
        tasks.max = max(len(trace.maps) - 1, task)
    if not 0 <= task < len(trace.maps):
        return Page(f"There is no map {task}: this job has {plural(len(trace.maps), 'map task')}.")
    mapper, records = trace.maps[task], Records(trace)
    emitted, spills = plural(mapper.counters["MAP_OUTPUT_RECORDS"], "record"), mapper.spills
    page = Page(
        f"Map {task} puts {emitted} through a {job.sort_buffer:,}-byte buffer: {plural(len(spills), 'spill')}"
    )
    if not spills:
        return page
    limit, shown = int(job.sort_buffer * job.spill_percent), spills[:MOST_SPILLS]
    size = max(job.sort_buffer, *(spill.used for spill in shown))
    rows: list[Row] = []
    for number, spill in enumerate(shown):
        buffer = Strip([(0, job.sort_buffer, Box()), (limit, 0, Mark()), *_filled(spill, records)], size)
        ids = [id for segment in spill.segments for id in segment.sorted]
        in_order = records.flow(ids) if ids else Label(plural(spill.count, "record"))
        rows.append([Label(f"spill {number}", bold=True), spill.used, buffer, in_order])
    filled = f"the buffer; its limit is {100 * job.spill_percent:g}% = {plural(limit, 'byte')}"
    page.add(Table(rows, ["", "bytes", filled, "sorted by partition, then by key"]))
    page.left_out(len(spills) - len(shown), "spill")
    if len(spills) == 1:
        page.note("One spill needs no merge: it is the task's output.")
    else:
        rule = f"At most {job.merge_factor} segments at once, the shortest first."
        page.section(f"Merge of partition {partition}", rule)
        leaves = {f"spill {number}": spill.segments[partition] for number, spill in enumerate(spills)}
        passes = [done for done in mapper.passes if done.partition == partition]
        page.add(merge_tree(leaves, passes, mapper.segments[partition], records))
    page.note(
        f"A record takes {BOOKKEEPING} bytes plus its key and value. A spill starts when the next "
        f"one's {BOOKKEEPING} would reach the limit, or it would not fit."
    )
    return not_followed(page, trace, task)


def _filled(spill: SpillTrace, records: Records) -> list[Span]:
    types = records.trace.map_output_types
    if not (types and 0 < len(spill.records) <= MOST_IN_BUFFER):
        return [(0, spill.used, Box([plural(spill.count, "record")], "accent-tint", "accent"))]
    chips = list(map(records.chip, spill.records))
    sizes = [BOOKKEEPING + sum(len(type.to_bytes(side)) for type, side in zip(types, c.pair)) for c in chips]
    return end_to_end(list(zip(sizes, chips)))
