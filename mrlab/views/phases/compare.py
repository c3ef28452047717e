"""Two runs side by side, and what changed between them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, plural
from mrlab.job.job import Job
from mrlab.job.run import Run
from mrlab.options import Options
from mrlab.runtime.counters import FRAMEWORK
from mrlab.stages import Pair
from mrlab.views.controls import toggle
from mrlab.views.palette import solid
from mrlab.views.phases import parts
from mrlab.views.phases.parts import LEFT, RIGHT, ROW, Chip, note, picture
from mrlab.views.svg import Svg
from mrlab.views.text import label
from mrlab.views.view import View

MOST_RECORDS = 200_000
MOST_ROWS = 40
MOST_PARTS = 8
SIDES = 320, 580
ROOM = 244


class Row(NamedTuple):
    name: str
    values: Sequence[Any]
    changed: bool


class Outputs(NamedTuple):
    verdict: str
    only: Sequence[Sequence[Pair]] = ((), ())
    """For each run, the records that the other lacks."""


def compare_view(runs: Sequence[Run], names: Sequence[str]) -> View:
    rows = [*_settings(runs), *_numbers(runs)]
    draw = partial(_draw, runs, [str(name) for name in names], rows, _outputs(runs))
    return View(draw, unchanged=toggle("Also show what did not change", False))


def _described(value: Any) -> str:
    """Without the addresses that a `repr` may hold."""
    text = getattr(value, "__name__", None) or repr(value)
    return type(value).__name__ if " at 0x" in text else text


def _settings(runs: Sequence[Run]) -> Iterator[Row]:
    def flat(run: Run) -> dict[str, Any]:
        found: dict[str, Any] = {"input": [f"{file.name} ({file.size:,})" for file in run.trace.files]}
        for name in Job.keywords():
            value = getattr(run.job, name)
            if isinstance(value, Options):
                found[name] = type(value)
                found |= {
                    f"{name}.{key}": getattr(value, key) for key in value.keywords() if key in vars(value)
                }
            else:
                found |= value if name == "conf" else {name: value}
        return found

    both = [flat(run) for run in runs]
    for name in both[0] | both[1]:
        values = [settings.get(name) for settings in both]
        if any(value is not None for value in values):
            texts = [", ".join(value) if name == "input" else _described(value) for value in values]  # type: ignore[arg-type]
            texts = [text if name in settings else "not given" for text, settings in zip(texts, both)]
            yield Row(
                name,
                texts,
                values[0] != values[1] if hasattr(values[0], "__name__") else texts[0] != texts[1],
            )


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
    return (Row(name, values, values[0] != values[1]) for name, values in numbers.items())


def _outputs(runs: Sequence[Run]) -> Outputs:
    try:
        both = [list(islice(run.iter_records(), MOST_RECORDS + 1)) for run in runs]
    except MRLabError:
        return Outputs("not compared, as a run kept no copy of its records")
    texts = [list(map(repr, records)) for records in both]
    if max(map(len, both)) > MOST_RECORDS:
        return Outputs(
            f"{'the same' if texts[0] == texts[1] else 'not the same'} in its first {MOST_RECORDS:,} records"
        )
    counts = [Counter(some) for some in texts]
    if counts[0] == counts[1]:
        return Outputs("the same" if texts[0] == texts[1] else "the same records, in another order")
    pairs = dict(zip(texts[0] + texts[1], both[0] + both[1]))
    return Outputs(
        "different", [[pairs[text] for text in (counts[a] - counts[1 - a]).elements()] for a in (0, 1)]
    )


def _draw(
    runs: Sequence[Run], names: Sequence[str], rows: list[Row], outputs: Outputs, unchanged: bool
) -> Svg:
    svg = picture(
        f"{plural(sum(row.changed for row in rows), 'thing')} changed; the output is {outputs.verdict}"
    )
    y = parts.table(svg, 36, [("change", RIGHT, "end")])
    for x, name in zip(SIDES, names):
        svg.text(x, 46, name, bold=True, room=ROOM)
    shown = [row for row in rows if row.changed or unchanged]
    for row in shown[:MOST_ROWS]:
        _row(svg, y, row)
        y += ROW
    svg.line(LEFT, y + 2, RIGHT, y + 2, "shade")
    svg.text(LEFT, y + 21, "records in each part file", size=14)
    for x, run in zip(SIDES, runs):
        _parts(svg, x, y + 10, run, max([1, *_written(runs[0]), *_written(runs[1])]))
    if any(outputs.only):
        y = svg.height + 4
        svg.text(LEFT, y + 11, "output that the other lacks", "bad", size=14, bold=True)
        for x, pairs in zip(SIDES, outputs.only):
            parts.flow(svg, x, y, x + ROOM, map(Chip, pairs), len(pairs), rows=4)
    parts.left_out(svg, len(shown) - MOST_ROWS, "row")
    if not unchanged:
        note(svg, f"Unchanged, and not drawn: {len(rows) - len(shown)} settings and counters.")
    return svg


def _row(svg: Svg, y: float, row: Row) -> None:
    ink, (before, after) = "ink" if row.changed else "muted", row.values
    if isinstance(before, str) and row.changed:
        svg.rect(LEFT - 4, y - 1, RIGHT - LEFT + 8, ROW - 2, "accent-tint")
    svg.text(LEFT, y + 11, row.name, ink, size=14, mono=True, room=SIDES[0] - 20)
    for x, value in zip(SIDES, row.values):
        if isinstance(value, int):
            svg.rect(x, y, ROOM * max(value, 0) / max(before, after, 1), 22, "shade", radius=2)
        text = f"{value:,}" if isinstance(value, int) else label(value)
        svg.text(x + 4, y + 11, text, ink, size=14, mono=True, room=ROOM - 4)
    if row.changed:
        change = (
            "setting"
            if isinstance(before, str)
            else f"{'▲' if after > before else '▼'} {abs(after - before):,}"
        )
        svg.text(RIGHT, y + 11, change, "accent", size=14, anchor="end", bold=True, room=120)


def _written(run: Run) -> list[int]:
    counter = "REDUCE_OUTPUT_RECORDS" if run.job.reducers else "MAP_OUTPUT_RECORDS"
    return [task.counters[counter] for task in run.trace.reduces or run.trace.maps]


def _parts(svg: Svg, x: float, y: float, run: Run, most: int) -> None:
    counts = _written(run)
    for number, count in enumerate(counts[:MOST_PARTS]):
        partition = number if run.job.reducers else None
        if partition is not None:
            svg.badge(x, y, partition)
        w = (ROOM - 100) * count / most
        svg.rect(x + 18, y + 3, w, 16, solid(partition), radius=2)
        svg.text(x + 24 + w, y + 11, f"{count:,}", size=14)
        y += ROW
    if len(counts) > MOST_PARTS:
        svg.text(x, y + 11, f"and {len(counts) - MOST_PARTS:,} more", "muted", size=14)
