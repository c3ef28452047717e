"""One map task's buffer filling, its sorted spills, and their merge."""

from itertools import accumulate

from mrlab.errors import plural
from mrlab.stages.buffer import BOOKKEEPING
from mrlab.trace.model import SpillTrace
from mrlab.views.phases.knobs import Pick
from mrlab.views.phases.layout import Box, Label, Mark, Page, Row, Span, Strip, Table
from mrlab.views.phases.merge_tree import merge_tree
from mrlab.views.phases.records import Records, not_followed
from mrlab.views.subject import Subject

EXAMPLE = "to be or not to be\nthat is the question\nto ask\n"
MOST_SPILLS = 6
MOST_IN_BUFFER = 80


def draw(subject: Subject, partition: Pick, task: Pick) -> Page:
    job, trace = subject.job, subject.run().trace
    if not trace.maps:
        return Page("There is no input, so there is no map task.")
    chosen, merged = task.among(len(trace.maps)), partition.among(job.reducers)
    mapper, records = trace.maps[chosen], Records(trace)
    emitted, spills = plural(mapper.counters["MAP_OUTPUT_RECORDS"], "record"), mapper.spills
    page = Page(
        f"Map {chosen} puts {emitted} through a {job.sort_buffer:,}-byte buffer: {plural(len(spills), 'spill')}"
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
        page.section(f"Merge of partition {merged}", rule)
        leaves = {f"spill {number}": spill.segments[merged] for number, spill in enumerate(spills)}
        passes = [done for done in mapper.passes if done.partition == merged]
        page.add(merge_tree(leaves, passes, mapper.segments[merged], records))
    page.note(
        f"A record takes {BOOKKEEPING} bytes plus its key and value. A spill starts when the next "
        f"one's {BOOKKEEPING} would reach the limit, or it would not fit."
    )
    return not_followed(page, trace, chosen)


def _filled(spill: SpillTrace, records: Records) -> list[Span]:
    types = records.trace.map_output_types
    if not (types and 0 < len(spill.records) <= MOST_IN_BUFFER):
        return [(0, spill.used, Box([plural(spill.count, "record")], "accent-tint", "accent"))]
    chips = list(map(records.chip, spill.records))
    sizes = [BOOKKEEPING + sum(len(type.to_bytes(side)) for type, side in zip(types, c.pair)) for c in chips]
    return list(zip(accumulate(sizes, initial=0), sizes, chips))
