"""Partition, sort and group as brackets over the same sorted records, and each reduce call."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from mrlab.errors import plural
from mrlab.job.job import Job
from mrlab.stages import Pair
from mrlab.stages.partition import HashPartitioner
from mrlab.trace.model import Call, Trace
from mrlab.views.controls import toggle
from mrlab.views.palette import solid
from mrlab.views.phases import parts
from mrlab.views.phases.parts import LEFT, RIGHT, ROW, Chip, note, picture
from mrlab.views.subject import SAMPLED_RECORDS, Subject
from mrlab.views.svg import CHIP, Svg
from mrlab.views.text import label
from mrlab.views.view import View

EXAMPLE = "1949 11\n1950 22\n1951 8\n1949 31\n1950 -3\n1951 19\n1949 7\n1950 22\n"
MOST_ROWS = 24
MOST_VALUES = 6
RECORD, SORT, GROUP, CALL = 110, 296, 430, 546
"""Where each column begins."""


def readings(offset: int, line: str) -> Iterator[Pair]:
    if line.strip():
        year, degrees = map(int, line.split())
        yield (year, degrees), degrees


def by_year(key: tuple[int, int], value: int, reducers: int) -> int:
    return HashPartitioner()(key[0], value, reducers)


def hottest_first(key: tuple[int, int]) -> tuple[int, int]:
    return key[0], -key[1]


def year(key: tuple[int, int]) -> int:
    return key[0]


def first(key: tuple[int, int], degrees: Iterator[int]) -> Iterator[Pair]:
    yield key[0], next(degrees)


SECONDARY_SORT = Job(
    mapper=readings, partitioner=by_year, sort_key=hottest_first, group_key=year, reducer=first, reducers=2
)


def group_view(subject: Subject) -> View:
    rules = [rule for rule in ("partitioner", "sort_key", "group_key") if getattr(subject.job, rule)]
    switches = {rule: toggle(f"Use the {rule}", True) for rule in rules}
    return parts.editable(subject, _draw, reducers=parts.reducers_control(subject), **switches)


def _draw(subject: Subject, reducers: int, **switches: bool) -> Svg:
    if not reducers:
        return picture(parts.NO_REDUCERS.format("grouping"))
    subject = subject.changed(reducers=reducers, **{rule: None for rule, on in switches.items() if not on})
    run, job = subject.run(), subject.job
    calls = run.counters["REDUCE_INPUT_GROUPS"]
    svg = picture(
        f"{plural(run.counters['REDUCE_INPUT_RECORDS'], 'record')} in {plural(reducers, 'partition')}: "
        f"{plural(calls, 'group')}, so {plural(calls, 'reduce call')}"
    )
    trace = run.trace if run.trace.complete else subject.sample(run.trace).run().trace
    heads = [
        (LEFT, "Partition", _name(job.partitioner, "hash"), RECORD), (RECORD, "Sorted records", "key, value", SORT),
        (SORT, "Sort", _name(job.sort_key), GROUP), (GROUP, "Group", _name(job.group_key), CALL),
        (CALL, "Reduce call", "key, [values], and what it yields", RIGHT),
    ]  # fmt: skip
    for left, title, rule, right in heads:
        svg.text(left, 50, title, bold=True)
        svg.text(left, 69, rule, "muted", size=14, room=right - left - 6)
    svg.line(LEFT, 82, RIGHT, 82)
    y: float = 90
    drawn, idle = 0, 0
    # If not all fit, the partitions share the rows, so that more than the first is seen.
    fits = (
        sum(min(len(call.inputs), MOST_VALUES) for task in trace.reduces for call in task.calls) <= MOST_ROWS
    )
    share = ROW * max(0, MOST_ROWS // max(1, sum(bool(task.inputs) for task in trace.reduces)) - 2)
    for partition, task in enumerate(trace.reduces):
        top = y
        idle += not task.inputs
        for call in task.calls:
            if call.method == "reduce" and (fits or y <= top + share and y < 90 + MOST_ROWS * ROW):
                y, drawn = _call(svg, y, trace, job, call), drawn + 1
        if y > top:
            x = LEFT + 4 + svg.text(LEFT, (top + y - 8) / 2, "reducer", size=14)
            svg.badge(x, (top + y - 8 - CHIP) / 2, partition)
            _bracket(svg, RECORD - 6, top, y - 8, -8, solid(partition))
            y += 6
    parts.left_out(svg, calls - drawn, "reduce call")
    if not run.trace.complete:
        note(
            svg,
            f"A large run: the headline counts it all. "
            f"The calls and results drawn are those of its first {SAMPLED_RECORDS:,} pairs alone.",
        )
    elif idle:
        note(svg, f"Given no records: {idle:,} of {plural(reducers, 'reducer')}.")
    return svg


def _name(rule: Any, default: str = "the whole key") -> str:
    return getattr(rule, "__name__", type(rule).__name__) if rule else default


def _bracket(svg: Svg, x: float, top: float, bottom: float, depth: float, stroke: str) -> None:
    svg.path(f"M{x} {top + 1}h{depth}V{bottom - 1}h{-depth}", stroke, thick=2.5)


def _call(svg: Svg, top: float, trace: Trace, job: Job, call: Call) -> float:
    """One group: its records, the ties in their sort order, its bracket, and the call that it makes."""
    records = [trace.records[id] for id in call.inputs]
    shown = records if len(records) <= MOST_VALUES else records[: MOST_VALUES - 1]
    key, tags, y = records[0].key, [f"call{call.inputs[0]}"], top
    for rank, tied in groupby(shown, lambda one: label(job.sort_key(one.key) if job.sort_key else one.key)):
        start = y
        for record in tied:
            Chip((record.key, record.value), record.partition, tags).draw(svg, RECORD, y, SORT - RECORD - 12)
            y += ROW
        _bracket(svg, SORT, start, y - 4, 6, "line")
        svg.text(SORT + 14, (start + y - 4) / 2, rank, size=14, mono=True, room=GROUP - SORT - 20)
    if len(shown) < len(records):
        svg.text(RECORD + 4, y + 11, f"+{len(records) - len(shown):,} more", "muted", size=14)
        y += ROW
    middle = (top + y - 4) / 2
    room: float = RIGHT - CALL - 30
    if call.outputs:
        made = trace.records[call.outputs[0]]
        output, more = Chip((made.key, made.value), None, tags), len(call.outputs) - 1
        used = svg.text(RIGHT, middle, f"+{more:,}" * bool(more), "muted", size=14, anchor="end")
        w = output.width(room - used - 120)
        output.draw(svg, RIGHT - used - 3 - w, middle - CHIP / 2, w)
        room -= used + 3 + w
    else:
        room -= svg.text(RIGHT, middle, "nothing", "muted", size=14, anchor="end")
    with svg.group(tags):
        _bracket(svg, GROUP, top, y - 4, 8, "accent")
        mark = label(job.group_key(key) if job.group_key else key)
        svg.text(GROUP + 16, middle, mark, "accent", size=14, mono=True, bold=True, room=CALL - GROUP - 22)
        values = ", ".join(label(record.value) for record in records[:20])
        used = svg.text(CALL, middle, f"{label(key)}, [{values}]", size=14, mono=True, room=room)
        svg.line(CALL + used + 6, middle, CALL + room + 25, middle, "line", arrow=True)
    return y + 4
