"""A SequenceFile as annotated hex, and the three layouts side by side."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Any

from mrlab.errors import plural
from mrlab.io.codecs import CODECS, codec_named
from mrlab.io.sequence_writer import BLOCK_SIZE, new_header
from mrlab.stages.write import SYNC_INTERVAL
from mrlab.views.controls import Control, choice, slider, toggle
from mrlab.views.phases import knobs
from mrlab.views.phases.layout import Box, Cell, Flow, Label, Note, Page, Span, Strip, Table, bar, stack
from mrlab.views.phases.sequence_fields import NAME, Anatomy, Field, Part, dissect, written
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import width, wrap
from mrlab.views.view import View

EXAMPLE = [("ant", 6), ("bee", 6), ("猫", 4), ("emu", 2)]
REPETITIVE = [(f"day {day}", "rain, rain, rain, rain, rain and more rain") for day in range(1, 7)]
LAYOUTS = {"none": "Not compressed", "record": "Each value compressed", "block": "Blocks compressed"}
HADOOPS_SIZES = {"sync_interval": SYNC_INTERVAL, "block_size": BLOCK_SIZE}
MOST_PAIRS = 10_000
MOST_PARTS = 2000
PAGE = 12
_FILLS = {
    "header": "panel", "sync": "mark", "marker": "mark", "length": "shade", "key": "accent-tint",
    "value": "good-tint", "damaged": "bad-tint", "record": "accent-tint", "block": "accent-tint",
}  # fmt: skip


def files_view(paths: Sequence[Path]) -> View:
    """One file, or a run's part files."""
    anatomy_of = lru_cache(1)(lambda path: dissect(path, MOST_PARTS))

    def draw(part: int = 0, page: int = 1, marker: bool = True) -> Page:
        name = paths[part].name + f" (of {len(paths):,} part files)" * (len(paths) > 1)
        return _annotated(name, anatomy_of(paths[part]), controls.get("page"), page, marker)

    first, controls = anatomy_of(paths[0]), {}
    if len(paths) > 1:
        controls["part"] = slider("Part", 0, 0, len(paths) - 1)
    if len(paths) > 1 or len(first.parts) > PAGE:
        controls["page"] = slider("Page", 1, 1, 1)
    # A random marker starts masked, or the still picture would differ each time that the file is written.
    if first.header and not first.header.sync.isascii():
        controls["marker"] = toggle("Show the random sync marker", False)
    return View(draw, **controls)


def pairs_view(subject: Subject, compression: str, **options: Any) -> View:
    def draw(subject: Subject, page: int, **options: Any) -> Page:
        return _annotated(NAME, _anatomy(subject, MOST_PARTS, **options), pages, page)

    layout = choice(
        "Compression", new_header(subject.types, compression, None, None, None).compression, list(LAYOUTS)
    )
    return _writer_view(subject, draw, options, compression=layout, page=(pages := slider("Page", 1, 1, 1)))


def layouts_view(subject: Subject, **options: Any) -> View:
    return _writer_view(subject, _layouts, options)


def _writer_view(
    subject: Subject, draw: Callable[..., Svg], options: dict[str, Any], **more: Control
) -> View:
    return knobs.editable(
        subject,
        draw,
        **more,
        codec=choice("Codec", codec_named(options["codec"]).name, {c.name: c.name for c in CODECS}),
        sync_interval=knobs.Sizes("Sync interval", options["sync_interval"], floor=256),
        block_size=knobs.Sizes("Block size", options["block_size"], floor=256),
    )


def _anatomy(subject: Subject, most_parts: int, **options: Any) -> Anatomy:
    file = written(subject.inputs.records, types=subject.types, **options)
    return dissect(file.folder / NAME, most_parts)


def file_map(anatomy: Anatomy, sync: str = "mark", first: int = 0) -> Strip:
    """The whole file to scale, with a box for each of some parts."""
    spans: list[Span] = [(0, anatomy.size, Box(fill="paper", dashed=True))]
    for part in anatomy.parts[first : first + 300]:
        texts = [part.title.lower(), part.title.split()[-1], "S" * (part.kind == "sync")]
        fill = sync if part.kind == "sync" else _FILLS[part.kind]
        tip = f"{part.title}: bytes {part.start} to {part.end - 1}"
        spans.append(
            (part.start, part.end - part.start, Box(texts, fill, tags=[f"part{part.start}"], tip=tip))
        )
        if part.kind == "block":
            spans.append((part.start, 20, Box(fill=sync)))
    return Strip(spans, anatomy.size)


@dataclass
class _Hex(Cell):
    """A field's bytes over their meaning. A click on a length lights what it measures."""

    field: Field
    part: Part
    marker: bool

    def _texts(self) -> tuple[str, str]:
        field = self.field
        digits = field.data.hex(" ") if self.marker or field.kind != "marker" else " ".join(["??"] * 16)
        if rest := field.length - len(field.data):
            digits += f" and {rest:,} more"
        return digits or "no bytes", f"{field.name}: {field.meaning}"

    def wants(self) -> float:
        digits, told = self._texts()
        return 13 + max(width(digits, 13, mono=True), width(told, 13))

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        (digits, told), field = self._texts(), self.field
        lines = wrap(digits, w - 12, 13, mono=True)
        tags, h = [f"part{self.part.start}", f"field{field.start}"], 24 + 17 * len(lines)
        lights = [f"field{start}" for start in (field.start, *field.measures)]
        with svg.group(tags, lights, f"{plural(field.length, 'byte')} at {field.start}. {told}"):
            svg.rect(x, y, w, h, _FILLS[field.kind], "line")
            for row, line in enumerate(lines):
                svg.text(x + 6, y + 12 + 17 * row, line, size=13, mono=True)
            svg.text(x + 6, y + h - 11, told, size=13, room=w - 12)
        return y + h + 4


def _annotated(name: str, anatomy: Anatomy, pages: Control, number: int, marker: bool = True) -> Page:
    last = ceil(len(anatomy.parts) / PAGE)
    if pages:
        pages.max = last
    first = (min(number, last) - 1) * PAGE
    parts, end = anatomy.parts[first : first + PAGE], anatomy.parts[-1].end
    layout = LAYOUTS[anatomy.header.compression].lower() if anatomy.header else "no header that can be read"
    page = Page(f"{name}: {plural(anatomy.size, 'byte')}, {layout}")
    rows = [[Label("To scale", "muted"), file_map(anatomy, first=max(0, first - 150))]]
    for part in parts:
        fields = Flow(
            (_Hex(field, part, marker) for field in part.fields), len(part.fields), 12, "more fields"
        )
        rows.append([stack(Label(part.title, bold=True), Label(f"at {part.start:,}", "muted")), fields])
    page.add(Table(rows))
    if len(parts) < len(anatomy.parts) or end < anatomy.size:
        reach = f" The pages end at byte {end:,}." * (end < anatomy.size)
        page.note(
            f"This page has bytes {parts[0].start:,} to {parts[-1].end - 1:,} of {anatomy.size:,}.{reach}"
        )
    return page.note(anatomy.problem, "bad") if anatomy.problem else page


def _layouts(subject: Subject, **options: Any) -> Page:
    files = {name: _anatomy(subject, 11, compression=name, **options) for name in LAYOUTS}
    sizes, count = [anatomy.size for anatomy in files.values()], len(subject.inputs.records)
    records = "The first " * (count == MOST_PAIRS) + plural(count, "record")
    page = Page(f"{records} in three layouts: {sizes[0]:,}, {sizes[1]:,} and {sizes[2]:,} bytes")
    columns = []
    for name, anatomy in files.items():
        parts = anatomy.parts[: 4 if name == "block" else None]
        cells: list[Cell] = [bar(plural(anatomy.size, "byte"), anatomy.size, max(sizes))]
        cells += (Table([[_box(part, *some) for some in row]]) for part in parts for row in _grouped(part))
        if rest := anatomy.size - parts[-1].end:
            cells.append(Note(f"and {plural(rest, 'byte')} more"))
        columns.append(stack(*cells))
    page.add(
        Table([columns], [Label(f"{name}: {told.lower()}", bold=True) for name, told in LAYOUTS.items()])
    )
    return page.note("Numbers are sizes in bytes. A thick frame marks what is compressed.")


def _grouped(part: Part) -> Iterator[list[tuple[str, list[Field]]]]:
    """A part's fields under fewer names, row by row."""
    fields = part.fields
    if part.kind == "record":
        yield [("lengths", fields[:2]), ("key", fields[2:3]), ("value", fields[3:])]
    elif part.kind == "block":
        yield [("sync", fields[:2]), ("count", fields[2:3])]
        for row in 3, 7:
            yield [(fields[at + 1].name, fields[at : at + 2]) for at in (row, row + 2)]
    else:
        yield [(part.kind, fields)]


def _box(part: Part, name: str, fields: list[Field]) -> Box:
    last, size = fields[-1], sum(field.length for field in fields)
    kind = "header" if part.kind == "header" else last.kind
    packed = last.name == "compressed value" or (part.kind == "block" and kind in ("key", "value"))
    texts, tip = [f"{name} {size:,}", f"{size:,}"], f"{last.name}: {last.meaning}"
    return Box(texts, _FILLS[kind], "ink" if packed else "line", [kind], tip=tip, thick=1 + packed)
