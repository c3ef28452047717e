"""What each reducer fetches from each map task, and how one of them merges it."""

from collections.abc import Sequence

from mrlab.errors import plural
from mrlab.io.ifile import EMPTY_SIZE
from mrlab.trace.model import SegmentTrace, TaskTrace, Trace
from mrlab.views.palette import solid, tint
from mrlab.views.phases.knobs import Pick
from mrlab.views.phases.layout import Box, Label, Page, Row, Table
from mrlab.views.phases.merge_tree import merge_tree
from mrlab.views.phases.records import Records, not_followed
from mrlab.views.subject import Subject
from mrlab.views.text import task_name

EXAMPLE = "the dog saw the cats\nthe cat saw a dog go\nso go to the dog\n"
MOST = 8
"""Rows, and columns."""


def draw(subject: Subject, reducer: Pick) -> Page:
    run, chosen = subject.run(), reducer.among(subject.job.reducers)
    trace, size = run.trace, plural(run.counters["REDUCE_SHUFFLE_BYTES"], "byte")
    page = Page(
        f"{plural(len(trace.maps), 'map')} × {plural(len(trace.reduces), 'reducer')} = "
        f"{plural(run.counters['SHUFFLED_MAPS'], 'transfer')}, of {size} in all"
    )
    page.add(_matrix(trace, chosen))
    if not (subject.job.map_output_codec or all(one.count for task in trace.maps for one in task.segments)):
        page.note(f"An empty segment is fetched too: its end mark and checksum take {EMPTY_SIZE} bytes.")
    task = trace.reduces[chosen]
    one_pass = ", and all fit in memory: one pass" * (not task.passes)
    page.section(f"Reducer {chosen} merges", f"Each segment is sorted already{one_pass}.")
    leaves = {task_name(mapper.id): segment for mapper, segment in zip(trace.maps, task.segments)}
    assert task.merged
    page.add(merge_tree(leaves, task.passes, task.merged, Records(trace), chips=4))
    return not_followed(page, trace)


def _bands(tasks: Sequence[TaskTrace], counter: str, chosen: int = 0) -> list[Sequence[int]]:
    """The tasks in each row or column: the chosen one, the busiest, and in the last all the others."""
    numbers = range(len(tasks))
    if len(tasks) <= MOST:
        return [[number] for number in numbers]
    ranked = sorted(numbers, key=lambda number: (number != chosen, -tasks[number].counters[counter]))
    return [*([number] for number in sorted(ranked[: MOST - 1])), ranked[MOST - 1 :]]


def _matrix(trace: Trace, chosen: int) -> Table:
    maps = _bands(trace.maps, "MAP_OUTPUT_MATERIALIZED_BYTES")
    reducers = _bands(trace.reduces, "REDUCE_SHUFFLE_BYTES", chosen)
    most = max([1, *(segment.size for task in trace.maps for segment in task.segments)])
    rows: list[Row] = []
    for band in maps:
        tasks = [trace.maps[number] for number in band]
        name = f"{len(band):,} others" if band[1:] else task_name(tasks[0].id)
        cells = (_cell([task.segments[r] for task in tasks for r in column], most) for column in reducers)
        split = Label("" if band[1:] else repr(tasks[0].split), "muted", most=130)
        rows.append([Label(name, bold=True), split, *cells])
    fetched = (sum(trace.reduces[r].counters["REDUCE_SHUFFLE_BYTES"] for r in band) for band in reducers)
    rows.append(["", Label("bytes fetched", "muted"), *(Label(f"{size:,}", bold=True) for size in fetched)])
    heads = [
        f"{len(band):,} others"
        if band[1:]
        else Box([f"reducer {band[0]}", str(band[0])], tint(band[0]), None)
        for band in reducers
    ]
    return Table(rows, ["", "", *heads])


def _cell(cell: list[SegmentTrace], most: int) -> Box:
    size, count = sum(segment.size for segment in cell), sum(segment.count for segment in cell)
    texts = [f"{plural(size, 'byte')}, {plural(count, 'record')}", f"{size:,}"]
    if len(cell) > 1 or not count:
        return Box(texts, share=0, dashed=not count)
    partition, tags = cell[0].partition, [f"is{id}" for id in cell[0].records[:60]]
    return Box(texts, tint(partition), solid(partition), tags, share=size / most)
