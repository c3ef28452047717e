"""What each reducer fetches from each map task, and how one of them merges it."""

from collections.abc import Sequence
from typing import Any

from mrlab.errors import plural
from mrlab.io.ifile import EMPTY_SIZE
from mrlab.trace.model import SegmentTrace, TaskTrace, Trace
from mrlab.views.palette import solid, tint
from mrlab.views.phases import knobs
from mrlab.views.phases.layout import Box, Label, Page, Row, Table
from mrlab.views.phases.merge_tree import merge_tree
from mrlab.views.phases.records import Records, no_reducers, not_followed
from mrlab.views.subject import Subject
from mrlab.views.text import task_name
from mrlab.views.view import View

EXAMPLE = "the dog saw the cats\nthe cat saw a dog go\nso go to the dog\n"
MOST = 8
"""Rows, and columns."""


def shuffle_view(subject: Subject, reducer: int) -> View:
    return knobs.editable(
        subject,
        _draw,
        reducers=(reducers := knobs.reducers(subject)),
        split_size=knobs.split_size(subject, least=4),
        reducer=knobs.one_of(reducers, "Merge of reducer", reducer),
    )


def _draw(subject: Subject, reducer: int, **settings: Any) -> Page:
    subject = subject.changed(**settings)
    if not subject.job.reducers:
        return no_reducers("shuffle")
    run = subject.run()
    trace, size = run.trace, plural(run.counters["REDUCE_SHUFFLE_BYTES"], "byte")
    page = Page(
        f"{plural(len(trace.maps), 'map')} × {plural(len(trace.reduces), 'reducer')} = "
        f"{plural(run.counters['SHUFFLED_MAPS'], 'transfer')}, of {size} in all"
    )
    page.add(matrix := _matrix(trace, reducer))
    if not subject.job.map_output_codec and any(
        isinstance(c, Box) and c.dashed for row in matrix.rows for c in row
    ):
        page.note(
            f"An empty segment (dashed) is fetched too: its end mark and checksum take {EMPTY_SIZE} bytes."
        )
    task = trace.reduces[reducer]
    one_pass = ", and all fit in memory: one pass" * (not task.passes)
    page.section(f"Reducer {reducer} merges", f"Each segment is sorted already{one_pass}.")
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
    lines = [
        [[trace.maps[m].segments[r] for m in row for r in column] for column in reducers] for row in maps
    ]
    most = max([1, *(_size(cell) for line in lines for cell in line if len(cell) == 1)])
    rows: list[Row] = []
    for (first, *others), line in zip(maps, lines):
        task = trace.maps[first]
        name, split = (
            (f"{len(others) + 1:,} others", "") if others else (task_name(task.id), repr(task.split))
        )
        cells = (_cell(cell, most) for cell in line)
        rows.append([Label(name, bold=True), Label(split, "muted"), *cells, sum(map(_size, line))])
    fetched = (sum(_size(line[at]) for line in lines) for at in range(len(reducers)))
    rows.append([Label("fetched", "muted"), "", *(Label(f"{size:,}", bold=True) for size in fetched)])
    heads = [
        f"{len(others) + 1:,} others" if others else Box([f"reducer {r}", str(r)], tint(r), None)
        for r, *others in reducers
    ]
    return Table(rows, ["", "", *heads, "bytes sent"])


def _size(segments: list[SegmentTrace]) -> int:
    return sum(segment.size for segment in segments)


def _cell(cell: list[SegmentTrace], most: int) -> Box:
    size, count = _size(cell), sum(segment.count for segment in cell)
    texts = [f"{plural(size, 'byte')}, {plural(count, 'record')}", f"{size:,}"]
    if len(cell) > 1 or not count:
        return Box(texts, share=0, dashed=not count)
    partition, tags = cell[0].partition, [f"is{id}" for id in cell[0].records[:60]]
    return Box(texts, tint(partition), solid(partition), tags, share=size / most)
