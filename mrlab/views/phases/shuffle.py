"""What each reducer fetches from each map task, and how one of them merges it."""

from collections.abc import Sequence
from typing import Any

from mrlab.errors import plural
from mrlab.io.ifile import EMPTY_SIZE
from mrlab.trace.model import SegmentTrace, TaskTrace, Trace
from mrlab.views.palette import solid, tint
from mrlab.views.phases import parts
from mrlab.views.phases.merge_tree import draw_merge
from mrlab.views.phases.parts import LEFT, RIGHT, Records, note, picture
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import task_name, width
from mrlab.views.view import View

EXAMPLE = "the dog saw the cats\nthe cat saw a dog go\nso go to the dog\n"
MOST = 8
"""Rows, and columns."""
X, TOTAL = 190, 90


def shuffle_view(subject: Subject, reducer: int) -> View:
    return parts.editable(
        subject,
        _draw,
        reducers=(reducers := parts.reducers_control(subject)),
        split_size=parts.split_control(subject, least=4),
        reducer=parts.one_of(reducers, "Merge of reducer", reducer),
    )


def _draw(subject: Subject, reducer: int, **settings: Any) -> Svg:
    subject = subject.changed(**settings)
    if not subject.job.reducers:
        return picture(parts.NO_REDUCERS.format("shuffle"))
    run = subject.run()
    trace, size = run.trace, plural(run.counters["REDUCE_SHUFFLE_BYTES"], "byte")
    svg = picture(
        f"{plural(len(trace.maps), 'map')} × {plural(len(trace.reduces), 'reducer')} = "
        f"{plural(run.counters['SHUFFLED_MAPS'], 'transfer')}, of {size} in all"
    )
    _matrix(svg, trace, reducer)
    if not subject.job.map_output_codec and any(not s.count for task in trace.maps for s in task.segments):
        note(
            svg,
            f"An empty segment (dashed) is fetched too: its end mark and checksum take {EMPTY_SIZE} bytes.",
        )
    task = trace.reduces[reducer]
    remark = "Each segment is sorted already" + (
        ", and all fit in memory: one pass." if not task.passes else "."
    )
    y = parts.section(svg, f"Reducer {reducer} merges", remark)
    leaves = {task_name(mapper.id): segment for mapper, segment in zip(trace.maps, task.segments)}
    assert task.merged
    draw_merge(svg, y, leaves, task.passes, task.merged, Records(trace), chips=4)
    if trace.maps and not trace.complete:
        parts.not_followed(svg, trace.maps[0])
    return svg


def _bands(tasks: Sequence[TaskTrace], counter: str, chosen: int = 0) -> list[Sequence[int]]:
    """The tasks in each row or column: the chosen one, the busiest, and in the last all the others."""
    numbers = range(len(tasks))
    if len(tasks) <= MOST:
        return [[number] for number in numbers]
    ranked = sorted(numbers, key=lambda number: (number != chosen, -tasks[number].counters[counter]))
    return [*([number] for number in sorted(ranked[: MOST - 1])), ranked[MOST - 1 :]]


def _matrix(svg: Svg, trace: Trace, chosen: int) -> None:
    rows = _bands(trace.maps, "MAP_OUTPUT_MATERIALIZED_BYTES")
    columns = _bands(trace.reduces, "REDUCE_SHUFFLE_BYTES", chosen)
    w, bottom = min(220, (RIGHT - X - TOTAL) / len(columns)), 68 + 34 * len(rows)
    right = X + w * len(columns) + TOTAL
    cells = [[[trace.maps[m].segments[r] for m in row for r in column] for column in columns] for row in rows]
    svg.text(right, 52, "bytes sent", "muted", size=14, anchor="end")
    svg.text(LEFT, bottom + 10, "bytes fetched", "muted", size=14)
    for at, column in enumerate(columns):
        x = X + at * w
        if len(column) == 1:
            svg.badge(x + 4 + svg.text(x, 52, "reducer", size=14, bold=column[0] == chosen), 41, column[0])
        else:
            svg.text(x, 52, f"{len(column):,} others", "muted", size=14, room=w)
        svg.text(
            x + 6, bottom + 10, f"{sum(_size(row[at]) for row in cells):,}", bold=True, size=14, room=w - 8
        )
    most = max([1, *(_size(cell) for row in cells for cell in row if len(cell) == 1)])
    for at, (row, line) in enumerate(zip(rows, cells)):
        y, task = 68 + 34 * at, trace.maps[row[0]]
        name = task_name(task.id) if len(row) == 1 else f"{len(row):,} others"
        x = LEFT + 8 + svg.text(LEFT, y + 15, name, bold=True, size=14)
        if len(row) == 1:
            svg.text(x, y + 15, repr(task.split), "muted", size=13, room=X - x - 6)
        for across, cell in enumerate(line):
            _cell(svg, X + across * w, y, w - 4, cell, most)
        svg.text(right, y + 15, f"{sum(map(_size, line)):,}", bold=True, size=14, anchor="end")


def _size(segments: list[SegmentTrace]) -> int:
    return sum(segment.size for segment in segments)


def _cell(svg: Svg, x: float, y: float, w: float, cell: list[SegmentTrace], most: int) -> None:
    size, count = _size(cell), sum(segment.count for segment in cell)
    partition = cell[0].partition if len(cell) == 1 and count else None
    tags = [f"is{id}" for id in cell[0].records[:60]] if len(cell) == 1 else []
    whole = f"{plural(size, 'byte')}, {plural(count, 'record')}"
    with svg.group(tags if count else ["empty"], tip=whole):
        svg.rect(x, y, w, 30, tint(partition), solid(partition), radius=2, dashed=not count)
        if partition is not None:
            svg.rect(x, y + 25, w * size / most, 5, solid(partition), radius=0)
        text = whole if width(whole, 14) < w - 10 else f"{size:,}"
        svg.text(x + 6, y + 14, text, "ink" if count else "muted", size=14, room=w - 8)
