"""What the phase pictures are made of. A picture says what goes beside what, and never where.

Room is shared out by what each cell holds, so that a label is cut only when its row is full.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from math import fsum, inf
from typing import Any

from mrlab.errors import plural
from mrlab.views.palette import solid
from mrlab.views.svg import CHIP, WIDTH, Svg, badge_width
from mrlab.views.text import label, width, wrap

LEFT, ROOM = 8, WIDTH - 16
ROW = CHIP + 4
GAP, FLOW_GAP = 14, 4
SIZE = 14


class Cell:
    def wants(self) -> float:
        """Its width, or infinity for a share of what other cells leave."""
        return inf

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        """Draw it from this top left corner, and return the `y` below it."""
        raise NotImplementedError


Content = Cell | str | int
Row = list[Content]
Span = tuple[float, float, Cell]
"""A start, a length, and what is drawn there."""


@dataclass
class Label(Cell):
    text: str
    fill: str = "ink"
    mono: bool = False
    bold: bool = False
    anchor: str = "start"
    most: float = inf

    def wants(self) -> float:
        return min(width(self.text, SIZE, self.mono, self.bold), self.most)

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        x += w * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        if self.text:
            style: dict[str, Any] = {"anchor": self.anchor, "mono": self.mono, "bold": self.bold}
            svg.text(x, y + CHIP / 2, self.text, self.fill, size=SIZE, room=w, **style)
        return y + ROW


def cell(content: Content) -> Cell:
    """Text stands at the left, and a number at the right."""
    if isinstance(content, int):
        return Label(f"{content:,}", anchor="end")
    return Label(content) if isinstance(content, str) else content


@dataclass
class Note(Cell):
    text: str
    fill: str = "muted"

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        text = " ".join(self.text.splitlines())
        text = text if len(text) < 600 else text[:600] + "…"
        return svg.paragraph(x, y + CHIP / 2, text, self.fill, size=SIZE, room=w) - 6


@dataclass
class Box(Cell):
    """Holds the first of its texts for which it has room. With a `share`, it is a bar: filled only so far."""

    texts: Sequence[str] = ()
    fill: str = "panel"
    stroke: str | None = "line"
    tags: Sequence[Any] = ()
    share: float | None = None
    tip: str = ""
    dashed: bool = False
    width: float = inf
    height: float = CHIP + 1

    def wants(self) -> float:
        return self.width

    def fitted(self) -> "Box":
        """No wider than its text."""
        return replace(self, width=width(self.texts[0], SIZE) + 12)

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        is_bar = self.share is not None
        with svg.group(self.tags, tip=self.tip or next(iter(self.texts), "")):
            fill = "none" if is_bar else self.fill
            if self.share:
                svg.rect(x, y, max(w * self.share, 2), self.height, self.fill, radius=2)
            svg.rect(x, y, w, self.height, fill, self.stroke, radius=2, dashed=self.dashed)
            text = next((text for text in self.texts if width(text, SIZE) + 2 + 6 * is_bar <= w), "")
            Label(text, anchor="start" if is_bar else "middle").draw(svg, x + 6 * is_bar, y, w - 6 * is_bar)
        return y + self.height + 3


def bar(text: str, number: float, most: float, fill: str = "shade") -> Box:
    return Box([text, f"{number:,}"], fill, None, share=max(number, 0) / max(most, 1))


@dataclass
class Chip(Cell):
    """A key and a value, a key alone, or only a partition's number."""

    pair: tuple[Any, ...]
    partition: int | None = None
    tags: Sequence[str] = ()
    lights: Sequence[str] | None = None

    def wants(self) -> float:
        return badge_width(self.partition) + fsum(width(label(side), SIZE, True) + 10 for side in self.pair)

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        with svg.group(self.tags, self.lights, tip=", ".join(map(label, self.pair))):
            if not self.pair:
                svg.badge(x, y, self.partition or 0)
            elif w < min(self.wants() - 1, 50):
                Box([], solid(self.partition), "paper").draw(svg, x, y, w)
            else:
                shown = self.pair if w >= min(self.wants() - 1, 90) else self.pair[:1]
                svg.chip(x, y, w, *shown, partition=self.partition)
        return y + ROW


class Flow(Cell):
    """Cells from left to right on up to `rows` lines, and then how many of `total` found no room."""

    def __init__(self, cells: Iterable[Cell], total: int = 0, rows: int = 1, rest: str = "more") -> None:
        self.cells, self.rows, self.rest = list(islice(cells, 40 * rows)), rows, rest
        self.total = max(total, len(self.cells))

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        for widest in w, w / 2, w / 3, 0:  # Cells are cut only if that makes room for others.
            lines = self._lines(w, max(widest, min(w, 240)))
            if len(lines) <= self.rows and len(self.cells) == self.total:
                break
        else:
            lines, room = lines[: self.rows], more(self.total, self.rest).wants()
            while lines[-1] and fsum(size + FLOW_GAP for _, size in lines[-1]) + room > w:
                lines[-1].pop()
            lines[-1].append((more(self.total - sum(map(len, lines)), self.rest), min(w, room)))
        for line in lines:
            y = _beside(svg, x, y, line, FLOW_GAP)
        return y

    def _lines(self, room: float, widest: float) -> list[list[tuple[Cell, float]]]:
        lines: list[list[tuple[Cell, float]]] = [[]]
        used = 0.0
        for one in self.cells:
            size = min(one.wants(), widest)
            if used + size > room and lines[-1]:
                lines.append([])
                used = 0
            lines[-1].append((one, size))
            used += size + FLOW_GAP
        return lines


@dataclass
class Strip(Cell):
    """Cells to scale, on a line of `size` from `start`."""

    spans: Iterable[Span]
    size: float
    start: float = 0

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        scale = w / max(self.size, 1)
        left = x - self.start * scale
        ends = [one.draw(svg, left + at * scale, y, max(n * scale, 2)) for at, n, one in self.spans]
        return max([y + ROW, *ends])


@dataclass
class Mark(Cell):
    """A line down a strip, behind the cells that come after it."""

    height: float = CHIP

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        svg.line(x, y - 3, x, y + self.height + 4, "ink", thick=2)
        return y


class Table(Cell):
    """Rows of cells, under any `heads`. If room is short, the widest columns give way."""

    def __init__(
        self, rows: Iterable[Iterable[Content]], heads: Sequence[Cell | str] = (), ruled: bool = False
    ):
        self.rows = [[cell(one) for one in row] for row in rows]
        self.rules = len(self.rows) if ruled else bool(heads)
        if heads:
            anchors = [getattr(one, "anchor", "start") for row in self.rows[:1] for one in row]
            pairs = zip(heads, [*anchors, *["start"] * len(heads)])
            self.rows.insert(0, [Label(h, "muted", anchor=a) if isinstance(h, str) else h for h, a in pairs])
        columns = zip_longest(*self.rows, fillvalue=Label(""))
        self.widths = [max(one.wants() for one in column) for column in columns]

    def wants(self) -> float:
        return fsum(self.widths) + GAP * (len(self.widths) - 1)

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        gaps = max(len(self.widths) - 1, 1)
        widths = _shared(self.widths, w - GAP * (len(self.widths) - 1))
        gap = min(3 * GAP, (w - fsum(widths)) / gaps)
        for number, row in enumerate(self.rows):
            y = _beside(svg, x, y, zip(row, widths), gap)
            if number < self.rules:
                svg.line(x, y, x + w, y, "shade" if number else "line")
                y += 8 if number else 5
        return y


def stack(*cells: Content) -> Table:
    return Table([one] for one in cells)


def more(number: int, words: str = "more") -> Label:
    return Label(f"+{number:,} {words}", "muted")


def at_most(count: int, items: Sequence[Any], draw: Callable[[Any], Cell]) -> list[Cell]:
    """So many cells, of which the last counts the rest if there are more items."""
    if len(items) <= count:
        return list(map(draw, items))
    return [*map(draw, items[: count - 1]), more(len(items) - count + 1)]


def _beside(svg: Svg, x: float, y: float, cells: Iterable[tuple[Cell, float]], gap: float) -> float:
    bottom = y
    for one, w in cells:
        bottom = max(bottom, one.draw(svg, x, y, w))
        x += w + gap
    return bottom


def _shared(wants: list[float], room: float) -> list[float]:
    """Cap the widest columns until all fit. Those that stretch share what is left, and ask for 120 each.

    >>> _shared([10, 300, 500], 410), _shared([100, inf, inf], 900)
    ([10, 200.0, 200.0], [100, 400.0, 400.0])
    """
    fixed = sorted(want for want in wants if want < inf)
    stretching = len(wants) - len(fixed)
    short = fsum(min(want, 90) for want in fixed)  # Numbers are short, and must not be cut.
    left = max(room - 120 * stretching, min(short, 0.8 * room))
    most = max([0, *((left - fsum(fixed[:at])) / (len(fixed) - at) for at in range(len(fixed)))])
    rest = room - fsum(min(want, most) for want in fixed)
    return [min(want, most) if want < inf else rest / stretching for want in wants]


class Page(Svg):
    """A picture that opens with the one sentence to take from it, and grows downwards."""

    def __init__(self, headline: str) -> None:
        super().__init__(headline)
        self.y: float = 6
        for line in wrap(headline, ROOM / 1.1, 18):
            self.text(LEFT, self.y + 12, line, size=18, bold=True)
            self.y += 28

    def add(self, *cells: Cell) -> "Page":
        for one in cells:
            self.y = one.draw(self, LEFT, self.y, ROOM) + 4
        return self

    def note(self, text: str, fill: str = "muted") -> "Page":
        return self.add(Note(text, fill))

    def section(self, title: str, remark: str = "") -> None:
        self.add(Table([[Label(title, bold=True), Note(remark)]]))

    def left_out(self, number: int, noun: str) -> "Page":
        return self.note(f"Not drawn: {plural(number, f'more {noun}')}.") if number > 0 else self
