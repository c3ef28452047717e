"""A SequenceFile as annotated hex, and the three layouts to one scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Any

from mrlab.errors import plural
from mrlab.io.codecs import CODECS, codec_named
from mrlab.views.controls import choice, toggle
from mrlab.views.phases.knobs import Pick, Sizes
from mrlab.views.phases.layout import Box, Cell, Flow, Label, Page, Span, Strip, Table, stack
from mrlab.views.phases.sequence_fields import NAME, Anatomy, Part, dissect, written
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import width, wrap
from mrlab.views.view import View

EXAMPLE = [("ant", 6), ("bee", 6), ("猫", 4), ("emu", 2)]
REPETITIVE = [(f"day {day}", "rain, rain, rain, rain, rain and more rain") for day in range(1, 7)]
LAYOUTS = {"none": "not compressed", "record": "each value compressed", "block": "blocks compressed"}
MOST_PAIRS = 10_000
MOST_PARTS = 2000
PAGE = 12
_FILLS = {
    "header": "panel", "sync": "mark", "length": "shade", "key": "accent-tint", "value": "good-tint",
    "damaged": "bad-tint",
}  # fmt: skip


def files_view(paths: Sequence[Path]) -> View:
    """One file, or a run's part files."""
    anatomy_of = lru_cache(1)(lambda path: dissect(path, MOST_PARTS))
    parts, pages = Pick("Part"), Pick("Page", first=1)

    def draw(part: int, page: int, marker: bool = True) -> Page:
        path = paths[parts.among(len(paths))]
        name = path.name + f" (of {len(paths):,} part files)" * (len(paths) > 1)
        return _annotated(name, anatomy_of(path), pages, marker)

    controls = {"part": parts.slider, "page": pages.slider}
    # A random marker starts masked, or the still picture would differ each time that the file is written.
    if (header := anatomy_of(paths[0]).header) and not header.sync.isascii():
        controls["marker"] = toggle("Show the random sync marker", False)
    return View(draw, **controls)


def writer_controls(codec: str | None, sync_interval: int, block_size: int) -> dict[str, Any]:
    return {
        "codec": choice("Codec", codec_named(codec or "deflate").name, [one.name for one in CODECS]),
        "sync_interval": Sizes("Sync interval", sync_interval, floor=256),
        "block_size": Sizes("Block size", block_size, floor=256),
    }


def draw(subject: Subject, page: Pick, **options: Any) -> Page:
    return _annotated(NAME, _anatomy(subject, MOST_PARTS, **options), page)


def _anatomy(subject: Subject, most_parts: int, **options: Any) -> Anatomy:
    file = written(subject.inputs.records, types=subject.types, **options)
    return dissect(file.folder / NAME, most_parts)


def file_map(anatomy: Anatomy, first: int = 0, sync: str = "mark") -> Strip:
    """The whole file to scale, with a box for each of some parts."""
    spans: list[Span] = [(0, anatomy.size, Box(fill="paper", dashed=True))]
    for part in anatomy.parts[first : first + 300]:
        texts, span = [part.title.lower(), part.title.split()[-1], "S" * (part.title == "Sync")], part.span
        tip = f"{part.title}: bytes {span.start} to {span.stop - 1}"
        fill = {"Header": "panel", "Sync": sync, "Damaged": "bad-tint"}.get(part.title, "accent-tint")
        spans.append((span.start, len(span), Box(texts, fill, tags=[span.start], tip=tip)))
    return Strip(spans, anatomy.size)


@dataclass
class _Hex(Cell):
    """One field of a part: its bytes over their meaning. A click on a length lights what it measures."""

    part: Part
    number: int
    marker: bool

    def _texts(self) -> tuple[str, str]:
        field = self.part.fields[self.number]
        digits = field.data.hex(" ") if self.marker or field.name != "sync marker" else " ".join(["??"] * 16)
        if rest := len(field.span) - len(field.data):
            digits += f" and {rest:,} more"
        return digits or "no bytes", f"{field.name}: {field.meaning}"

    def wants(self) -> float:
        digits, told = self._texts()
        return 13 + max(width(digits, 13, mono=True), width(told, 13))

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        (digits, told), field, start = self._texts(), self.part.fields[self.number], self.part.span.start
        lines = wrap(digits, w - 12, 13, mono=True)
        lights, h = [f"{start}.{self.number + on}" for on in (0, *field.measures)], 24 + 17 * len(lines)
        tip = f"{plural(len(field.span), 'byte')} at {field.span.start}. {told}"
        with svg.group([start, lights[0]], lights, tip):
            svg.rect(x, y, w, h, _FILLS[field.kind], "line")
            for row, line in enumerate(lines):
                svg.text(x + 6, y + 12 + 17 * row, line, size=13, mono=True)
            svg.text(x + 6, y + h - 11, told, size=13, room=w - 12)
        return y + h + 4


def _row(part: Part, marker: bool = True) -> list[Cell]:
    fields = Flow((_Hex(part, n, marker) for n in range(len(part.fields))), len(part.fields), rows=12)
    return [stack(Label(part.title, bold=True), Label(f"at {part.span.start:,}", "muted")), fields]


def _annotated(name: str, anatomy: Anatomy, pages: Pick, marker: bool = True) -> Page:
    first = pages.among(ceil(len(anatomy.parts) / PAGE)) * PAGE
    parts, end = anatomy.parts[first : first + PAGE], anatomy.parts[-1].span.stop
    layout = LAYOUTS[anatomy.header.compression] if anatomy.header else "no header that can be read"
    page = Page(f"{name}: {plural(anatomy.size, 'byte')}, {layout}")
    rows = [[Label("To scale", "muted"), file_map(anatomy, max(0, first - 150))]]
    page.add(Table(rows + [_row(part, marker) for part in parts]))
    if len(parts) < len(anatomy.parts):
        reach = f" The pages end at byte {end:,}." * (end < anatomy.size)
        page.note(f"This page has bytes {parts[0].span.start:,} to {parts[-1].span.stop - 1:,}.{reach}")
    return page.note(anatomy.problem, "bad") if anatomy.problem else page


def draw_layouts(subject: Subject, **options: Any) -> Page:
    files = [_anatomy(subject, 300, compression=name, **options) for name in LAYOUTS]
    sizes, count = [anatomy.size for anatomy in files], len(subject.inputs.records)
    records = "The first " * (count == MOST_PAIRS) + plural(count, "record")
    page = Page(f"{records} in three layouts: {sizes[0]:,}, {sizes[1]:,} and {sizes[2]:,} bytes")
    rows: list[list[Cell]] = []
    for (name, told), anatomy in zip(LAYOUTS.items(), files):
        rows.append([Label(name, bold=True), Label(f"{plural(anatomy.size, 'byte')}, {told}", bold=True)])
        rows.append([Label("To scale", "muted"), Strip(file_map(anatomy).spans, max(sizes))])
        for part in (part for part in anatomy.parts if part.title in ("Record 1", "Block 1")):
            starts = [field._replace(data=field.data[:4]) for field in part.fields]  # So that all three fit.
            rows.append(_row(Part(part.title, starts)))
    return page.add(Table(rows))
