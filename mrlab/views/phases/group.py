"""Partition, sort and group as brackets over the same sorted records, and each reduce call."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Any

from mrlab import HashPartitioner, Job
from mrlab.errors import plural
from mrlab.stages import Pair
from mrlab.trace.model import Call, Trace
from mrlab.views.palette import solid
from mrlab.views.phases.layout import ROW, Cell, Chip, Flow, Label, Page, Table, at_most, stack
from mrlab.views.subject import SAMPLED_RECORDS, Subject
from mrlab.views.svg import Svg
from mrlab.views.text import label, listed, name_of

EXAMPLE = "1949 11\n1950 22\n1951 8\n1949 31\n1950 -3\n1951 19\n1949 7\n1950 22\n"
MOST_ROWS = 24
MOST_VALUES = 6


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


@dataclass
class _Bracket(Cell):
    """A bracket down so many rows, with a name halfway. One that `hangs` opens to the right, past its own row."""

    name: Cell
    rows: int
    stroke: str
    hangs: bool = False

    def wants(self) -> float:
        return self.name.wants() + 14

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        tip, arm, left = (x + w, -7, x) if self.hangs else (x, 7, x + 14)
        svg.path(f"M{tip:.1f} {y + 1}h{arm}v{self.rows * ROW - 6}h{-arm}", self.stroke, thick=2.5)
        self.name.draw(svg, left, y + (self.rows - 1) * ROW / 2, w - 14)
        return y if self.hangs else y + self.rows * ROW


def draw(subject: Subject, **switches: bool) -> Page:
    subject = subject.changed(**{rule: None for rule, on in switches.items() if not on})
    run, job, reducers = subject.run(), subject.job, subject.job.reducers
    groups = run.counters["REDUCE_INPUT_GROUPS"]
    page = Page(
        f"{plural(run.counters['REDUCE_INPUT_RECORDS'], 'record')} in {plural(reducers, 'partition')}: "
        f"{plural(groups, 'group')}, so {plural(groups, 'reduce call')}"
    )
    trace = run.trace
    if not trace.complete:
        trace = subject.sample(trace).run().trace
        page.note(
            "A large run: the headline counts it all. "
            f"The calls and results drawn are those of its first {SAMPLED_RECORDS:,} pairs alone."
        )
    rows: list[list[Cell]] = []
    for partition, calls in _chosen(trace):
        some = [_call(trace, job, call) for call in calls]
        some[0][0] = _Bracket(Chip((), partition), sum(map(_rows, calls)), solid(partition), hangs=True)
        rows += some
    heads = {
        "Partition": name_of(job.partitioner) if job.partitioner else "hash",
        "Sorted records": "key, value",
        "Sort": name_of(job.sort_key) if job.sort_key else "the whole key",
        "Group": name_of(job.group_key) if job.group_key else "the whole key",
        "Reduce call": "key, [values]",
        "It yields": "",
    }
    page.add(Table(rows, [stack(Label(head, bold=True), Label(by, "muted")) for head, by in heads.items()]))
    page.left_out(groups - len(rows), "reduce call")
    if idle := sum(not task.counters["REDUCE_INPUT_RECORDS"] for task in run.trace.reduces):
        page.note(f"Given no records: {idle:,} of {plural(reducers, 'reducer')}.")
    return page


def _rows(call: Call) -> int:
    return min(max(len(call.inputs), min(len(call.outputs), 2)), MOST_VALUES)


def _chosen(trace: Trace) -> Iterator[tuple[int, list[Call]]]:
    """Each partition's calls that are drawn. They share the rows, so that more than the first is seen."""
    busy = [(partition, task) for partition, task in enumerate(trace.reduces) if task.inputs][:MOST_ROWS]
    share = MOST_ROWS if sum(len(task.inputs) for _, task in busy) <= MOST_ROWS else MOST_ROWS / len(busy)
    for partition, task in busy:
        if calls := [call for call in task.calls[: MOST_ROWS + 1] if call.method == "reduce"]:
            tops = accumulate(map(_rows, calls), initial=0)
            yield partition, [call for call, top in zip(calls, tops) if top < share]


def _call(trace: Trace, job: Job, call: Call) -> list[Cell]:
    """One group: its records, the ties in their sort order, its bracket, and the call that it makes."""
    records, rows = [trace.records[id] for id in call.inputs], _rows(call)
    key, tags = records[0].key, [f"call{call.inputs[0]}"]

    def chip(id: int) -> Chip:
        record = trace.records[id]
        return Chip((record.key, record.value), record.partition if id in call.inputs else None, tags)

    shown = records[: MOST_VALUES - (len(records) > MOST_VALUES)]
    ties = groupby(_seen(job.sort_key, record.key) for record in shown)
    values = listed([record.value for record in records], MOST_VALUES, label)
    # A long key would crowd out the values. Unless a group_key hides it, it stands in the column before.
    named = label(key) if job.group_key or len(label(key)) <= 8 else "…"
    return [
        Label(""),  # The place for the partition's bracket.
        stack(*at_most(rows, call.inputs, chip)),
        stack(*(_Bracket(Label(rank, mono=True), len(list(tied)), "line") for rank, tied in ties)),
        _Bracket(Label(_seen(job.group_key, key), "accent", mono=True, bold=True), rows, "accent"),
        Flow([Label(f"{named}, [{values}]", mono=True)]),  # It gets the room that the records leave.
        stack(*at_most(rows, call.outputs, chip) or [Label("nothing", "muted")]),
    ]


def _seen(rule: Any, key: Any) -> str:
    return label(rule(key) if rule else key)
