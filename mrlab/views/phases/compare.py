"""Two runs side by side, and what changed between them."""

import filecmp
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from mrlab import Job, Run
from mrlab.errors import MRLabError, plural
from mrlab.runtime.counters import FRAMEWORK
from mrlab.stages import Pair
from mrlab.views.phases.layout import Cell, Chip, Flow, Label, Note, Page, Row, Table, bar
from mrlab.views.text import listed

MOST_RECORDS = 200_000
MOST_ROWS = 40


def compare_picture(runs: Sequence[Run], names: Sequence[str]) -> Page:
    changes, (verdict, only) = [*_input(runs), *_settings(runs), *_counters(runs)], _outputs(runs)
    changed = plural(len(changes), "thing") if changes else "No setting or counter"
    page, rows = Page(f"{changed} changed; the output is {verdict}"), changes[:MOST_ROWS]
    if only:
        lacking = (Flow(map(Chip, pairs), len(pairs), rows=4) for pairs in only)
        rows.append([Label("output that the other lacks", "bad", bold=True), *lacking])
    page.add(Table(rows, ["", *(Label(str(name), bold=True) for name in names), "change"]))
    return page.left_out(len(changes) - MOST_ROWS, "change")


def _row(name: str, sides: Sequence[Cell], change: str) -> Row:
    return [Label(name, mono=True), *sides, Label(change, "accent", bold=True, anchor="end")]


def _input(runs: Sequence[Run]) -> Iterator[Row]:
    before, after = ([f"{file.name} ({file.size:,})" for file in run.trace.files] for run in runs)
    change = "other files" * (before != after)
    with suppress(OSError):  # A file may have gone since.
        for one, other in zip(*(run.trace.files for run in runs)):
            if not change and one.path == other.path and one.modified != other.modified:
                change = "written again"
            if not change and not filecmp.cmp(one.path, other.path, shallow=False):
                change = "other bytes"
    if change:
        yield _row("input", [Note(listed(files, 3), "ink") for files in (before, after)], change)


def _settings(runs: Sequence[Run]) -> Iterator[Row]:
    for name in Job.keywords():
        before, after = (getattr(run.job, name) for run in runs)
        texts = _described(before), _described(after)
        change = "setting" if texts[0] != texts[1] else "other code"
        if texts[0] != texts[1] or (hasattr(before, "__name__") and before != after):
            yield _row(name, [Note(text, "ink") for text in texts], change)


def _described(value: Any) -> str:
    """Without the addresses that a `repr` may hold."""
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", repr(value))


def _counters(runs: Sequence[Run]) -> Iterator[Row]:
    for group, name in dict.fromkeys([*runs[0].counters, *runs[1].counters]):
        before, after = (run.counters[group, name] for run in runs)
        if before != after:
            bars = [bar(f"{number:,}", number, max(before, after)) for number in (before, after)]
            change = f"{'▲' if after > before else '▼'} {abs(after - before):,}"
            yield _row(name if group == FRAMEWORK else f"{group}: {name}", bars, change)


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
