"""Two runs side by side, and what changed between them."""

import filecmp
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from mrlab import Job, Run
from mrlab.errors import MRLabError, plural
from mrlab.options import Options
from mrlab.runtime.counters import FRAMEWORK
from mrlab.stages import Pair
from mrlab.views.controls import toggle
from mrlab.views.palette import tint
from mrlab.views.phases.layout import Cell, Chip, Flow, Label, Page, Table, at_most, bar, stack
from mrlab.views.text import listed
from mrlab.views.view import View

MOST_RECORDS = 200_000
MOST_ROWS = 40
MOST_PARTS = 8


class Row(NamedTuple):
    name: str
    values: Sequence[Any]
    change: str
    """Empty if there was none."""


def compare_view(runs: Sequence[Run], names: Sequence[str]) -> View:
    rows, (verdict, only) = [_input(runs), *_settings(runs), *_numbers(runs)], _outputs(runs)
    changes = sum(bool(row.change) for row in rows)

    def draw(unchanged: bool) -> Page:
        changed = plural(changes, "thing") if changes else "No setting or counter"
        page = Page(f"{changed} changed; the output is {verdict}")
        shown = [row for row in rows if row.change or unchanged]
        table = [*map(_cells, shown[:MOST_ROWS]), [Label("records that each task wrote"), *_parts(runs)]]
        if any(only):
            lacking = (Flow(map(Chip, pairs), len(pairs), rows=4) for pairs in only)
            table.append([Label("output that the other lacks", "bad", bold=True), *lacking])
        page.add(Table(table, ["", *(Label(str(name), bold=True) for name in names), "change"]))
        page.left_out(len(shown) - MOST_ROWS, "row")
        if not unchanged:
            page.note(f"Unchanged, and not drawn: {len(rows) - len(shown)} settings and counters.")
        return page

    return View(draw, unchanged=toggle("Also show what did not change", False))


def _input(runs: Sequence[Run]) -> Row:
    before, after = ([f"{file.name} ({file.size:,})" for file in run.trace.files] for run in runs)
    change = "other files" * (before != after)
    with suppress(OSError):  # A file may have gone since.
        for one, other in zip(*(run.trace.files for run in runs)):
            if not change and one.path == other.path and one.modified != other.modified:
                change = "written again"
            if not change and not filecmp.cmp(one.path, other.path, shallow=False):
                change = "other bytes"
    return Row("input", [listed(before, 3), listed(after, 3)], change)


def _settings(runs: Sequence[Run]) -> Iterator[Row]:
    def flat(job: Job) -> Iterator[tuple[str, Any]]:
        for name in Job.keywords():
            value = getattr(job, name)
            if isinstance(value, Options):
                yield name, type(value)
                yield from (
                    (f"{name}.{key}", vars(value)[key]) for key in value.keywords() if key in vars(value)
                )
            else:
                yield from value.items() if name == "conf" else [(name, value)]

    both = [dict(flat(run.job)) for run in runs]
    for name in both[0] | both[1]:
        before, after = (settings.get(name) for settings in both)
        if before is not None or after is not None:
            texts = [_described(settings[name]) if name in settings else "not given" for settings in both]
            other_code = hasattr(before, "__name__") and before != after
            yield Row(name, texts, "setting" if texts[0] != texts[1] else "other code" * other_code)


def _described(value: Any) -> str:
    """Without the addresses that a `repr` may hold."""
    text = getattr(value, "__name__", None) or repr(value)
    return type(value).__name__ if " at 0x" in text else text


def _numbers(runs: Sequence[Run]) -> Iterator[Row]:
    numbers = {
        "map tasks": [len(run.trace.maps) for run in runs],
        "spills": [sum(len(task.spills) for task in run.trace.maps) for run in runs],
        "part files": [len(run.parts) for run in runs],
    }
    for group, name in dict.fromkeys([*runs[0].counters, *runs[1].counters]):
        numbers[name if group == FRAMEWORK else f"{group}: {name}"] = [
            run.counters[group, name] for run in runs
        ]
    for name, (before, after) in numbers.items():
        change = f"{'▲' if after > before else '▼'} {abs(after - before):,}"
        yield Row(name, [before, after], change * (before != after))


def _outputs(runs: Sequence[Run]) -> tuple[str, list[list[Pair]]]:
    """The verdict, and for each run the records that the other lacks."""
    try:
        both = [list(islice(run.iter_records(), MOST_RECORDS + 1)) for run in runs]
    except MRLabError:
        return "not compared, as a run kept no copy of its records", []
    before, after = (list(map(repr, records)) for records in both)
    if max(map(len, both)) > MOST_RECORDS:
        same = before[:MOST_RECORDS] == after[:MOST_RECORDS]
        return f"{'the same' if same else 'not the same'} in its first {MOST_RECORDS:,} records", []
    one, other = Counter(before), Counter(after)
    if one == other:
        return "the same" if before == after else "the same records, in another order", []
    pairs = dict(zip(before + after, both[0] + both[1]))
    return "different", [[pairs[text] for text in only.elements()] for only in (one - other, other - one)]


def _cells(row: Row) -> list[Cell]:
    ink = "ink" if row.change else "muted"
    values = [
        Label(value, ink, mono=True) if isinstance(value, str) else bar(f"{value:,}", value, max(row.values))
        for value in row.values
    ]
    return [Label(row.name, ink, mono=True), *values, Label(row.change, "accent", bold=True, anchor="end")]


def _parts(runs: Sequence[Run]) -> Iterator[Cell]:
    written = [[task.yielded for task in run.trace.reduces or run.trace.maps] for run in runs]
    most = max([0, *written[0], *written[1]])

    def part(entry: tuple[int, int]) -> Cell:
        return Table([[Chip((), entry[0]), bar(f"{entry[1]:,}", entry[1], most, tint(entry[0]))]])

    return (stack(*at_most(MOST_PARTS, list(enumerate(counts)), part)) for counts in written)
