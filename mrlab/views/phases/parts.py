"""What the phase pictures share: headings, rows of records, tables and controls."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import traitlets

from mrlab.errors import plural
from mrlab.trace.model import Ids, TaskTrace, Trace
from mrlab.views.controls import Control, ladder, pace, size_label, slider, textbox
from mrlab.views.phases.frames import combined_segments
from mrlab.views.subject import Subject
from mrlab.views.svg import CHIP, WIDTH, Svg, badge_width
from mrlab.views.text import label, task_name, width
from mrlab.views.view import View

LEFT, RIGHT = 8, WIDTH - 8
ROW = CHIP + 4
MOST_IN_ORDER = 100
NO_REDUCERS = "With 0 reducers there is no {}: each map task writes its own part file."


def picture(headline: str) -> Svg:
    """A picture that opens with the one sentence to take from it."""
    svg = Svg(headline)
    svg.text(LEFT, 18, headline, size=18, bold=True)
    return svg


def note(svg: Svg, text: str, fill: str = "muted") -> None:
    """A paragraph below all that is drawn so far."""
    svg.paragraph(LEFT, svg.height + 8, " ".join(text.splitlines())[:600], fill)


def section(svg: Svg, title: str, remark: str = "") -> float:
    """A heading below all that is drawn so far. Returns the `y` at which to go on."""
    y = svg.height + 16
    svg.text(LEFT + svg.text(LEFT, y, title, bold=True) + 10, y, remark, "muted")
    return y + 16


def left_out(svg: Svg, number: int, noun: str) -> None:
    if number > 0:
        note(svg, f"Not drawn: {plural(number, f'more {noun}')}.")


def not_followed(svg: Svg, task: TaskTrace) -> None:
    """What a run has in place of its records, if it was too large to trace."""
    note(svg, "This run was too large to follow record by record, so its totals are drawn, and a sample.")
    if sample := [f"({one.key}, {one.value})" for one in task.samples if one.stage == "mapper"]:
        note(svg, f"The first records from {task_name(task.id)}: {', '.join(sample)}", "ink")


def hexed(data: bytes, most: int) -> str:
    """
    >>> hexed(b"abc", 3), hexed(b"abcd", 3)
    ('61 62 63', '61 62 …')
    """
    return data.hex(" ") if len(data) <= most else data[: most - 1].hex(" ") + " …"


def table(svg: Svg, y: float, columns: Sequence[tuple[str, float, str]]) -> float:
    """The head of a table, from each column's title, `x` and anchor. Returns the top of its first row."""
    for title, x, anchor in columns:
        svg.text(x, y + 10, title, "muted", size=14, anchor=anchor)
    svg.line(LEFT, y + 22, RIGHT, y + 22)
    return y + 27


class Chip(NamedTuple):
    pair: tuple[Any, ...]
    """A key and a value, or a key alone."""
    partition: int | None = None
    tags: Sequence[str] = ()
    lights: Sequence[str] | None = None

    def width(self, most: float) -> float:
        return min(
            most,
            badge_width(self.partition) + sum(width(label(side), 14, mono=True) + 10 for side in self.pair),
        )

    def draw(self, svg: Svg, x: float, y: float, w: float) -> None:
        with svg.group(self.tags, self.lights, tip=", ".join(map(label, self.pair))):
            svg.chip(x, y, w, *self.pair, partition=self.partition)


def flow(
    svg: Svg, x: float, y: float, right: float, chips: Iterable[Chip], total: int, rows: int = 1,
    rest: str = "more",
) -> float:  # fmt: skip
    """Chips from left to right, then how many of `total` found no room. Returns the `y` below them."""
    at, more = x, width(f"+{total:,} {rest}", 14) + 6
    for drawn, chip in enumerate(chips):
        w = chip.width(min(right - x - more, 180 if total > 8 * rows else 330))
        if rows > 1 and at + w > right:
            at, y, rows = x, y + ROW, rows - 1
        if at + w > right - (more if rows == 1 and drawn + 1 < total else 0):
            break
        chip.draw(svg, at, y, w)
        at += w + 6
    else:
        drawn = drawn + 1 if at > x else 0
    if drawn < total:
        if rows > 1 and at + more > right:
            at, y = x, y + ROW
        svg.text(at + 2, y + CHIP / 2, f"+{total - drawn:,} {rest}", "muted", size=14)
    return y + ROW


class Records:
    """A trace's records as chips. A click lights one wherever it is drawn, and across any combiner."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._made: dict[int, Ids] = defaultdict(list)
        for segment in combined_segments(trace):
            for call in segment.calls:
                self._made.update(dict.fromkeys(call.inputs, call.outputs[:8]))

    def chip(self, id: int) -> Chip:
        record = self.trace.records[id]
        later = [id, *self._made[id], *(last for made in self._made[id] for last in self._made[made])]
        tags = [f"is{id}", *(f"into{other}" for other in later)]
        lights = [f"into{id}", *(f"is{other}" for other in later)]
        return Chip((record.key, record.value), record.partition, tags, lights)

    def flow(self, svg: Svg, x: float, y: float, right: float, ids: Ids, rows: int = 1) -> float:
        return flow(svg, x, y, right, map(self.chip, ids), len(ids), rows)

    def spread(self, svg: Svg, x: float, y: float, ids: Ids, rows: int = 1) -> None:
        """Of many sorted records, some from all along: the first few would often share one key."""
        if len(ids) <= MOST_IN_ORDER:
            self.flow(svg, x, y, RIGHT, ids, rows)
        else:
            some = ids[:: len(ids) // (6 * rows) + 1]
            flow(svg, x, y, RIGHT, map(self.chip, some), len(ids), rows, "among these")


def size_control(
    name: str, value: int | None, most: int, least: int = 1, unset: int | None = None
) -> Control:
    """A slider of sizes in bytes: every one for a small input, and steps for a large.

    With `unset`, there is a stop for "none", whose value is 0, at that index.
    """
    least = max(least, most // 2000)
    steps = [step * 2**power for power in range(3, 48) for step in (2, 3)]
    sizes = {size for size in (range(1, 257) if most <= 256 else steps) if least <= size <= max(most, 8)}
    options = [(size_label(size), size) for size in sorted(sizes | {value} if value else sizes)]
    if unset is not None:
        options.insert(unset, ("none", 0))
    return ladder(name, value or 0, dict(options))


def lines_control(lines: int) -> Control:
    return slider("Lines per split", lines, 1, 10)


def split_control(subject: Subject, least: int = 1) -> Control:
    size = subject.job.input_format.max_split_size
    return size_control("Max split size", size, subject.size(), least, unset=sys.maxsize)


def reducers_control(subject: Subject) -> Control:
    return slider("Reducers", subject.job.reducers, 0, 12)


def one_of(count: Control, name: str, value: int) -> Control:
    """A slider that picks one of as many things as the control `count` says."""
    control = slider(name, max(value, 0), 0, 0)
    traitlets.dlink((count, "value"), (control, "max"), lambda number: max(number - 1, 0))
    return control


def editable(subject: Subject, draw: Callable[..., Svg], **controls: Control) -> View:
    """A view that calls `draw(subject, **values)`, with a box to edit the input if it is literal."""
    if (literal := subject.text) is not None:
        controls["text"] = textbox("Input", literal, rows=min(3, max(2, literal.count("\n") + 1)))
    pace(controls.values(), subject.size())
    return View(lambda text=None, **values: draw(subject.edited(text), **values), **controls)
