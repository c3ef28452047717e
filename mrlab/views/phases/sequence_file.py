"""A SequenceFile as annotated hex, and the three layouts side by side."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mrlab.errors import plural
from mrlab.io.codecs import CODECS, codec_named
from mrlab.io.sequence_writer import BLOCK_SIZE, SYNC_INTERVAL, new_header
from mrlab.views.controls import Control, choice, slider, toggle
from mrlab.views.phases.parts import LEFT, RIGHT, editable, hexed, note, picture, size_control
from mrlab.views.phases.sequence_fields import NAME, Anatomy, Field, Part, dissect, written
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import width
from mrlab.views.view import View

EXAMPLE = [("ant", 6), ("bee", 6), ("猫", 4), ("emu", 2)]
REPETITIVE = [(f"day {day}", "rain, rain, rain, rain, rain and more rain") for day in range(1, 7)]
LAYOUTS = {"none": "Not compressed", "record": "Each value compressed", "block": "Blocks compressed"}
HADOOPS_SIZES = {"sync_interval": SYNC_INTERVAL, "block_size": BLOCK_SIZE}
MOST_PAIRS = 10_000
MOST_PARTS = 2000
PAGE = 12
X = 104
_FILLS = {
    "header": "panel", "sync": "mark", "marker": "mark", "length": "shade", "key": "accent-tint",
    "value": "good-tint", "damaged": "bad-tint", "record": "accent-tint", "block": "accent-tint",
}  # fmt: skip


def file_view(path: Path) -> View:
    anatomy = dissect(path, MOST_PARTS)
    controls = {}
    if (pages := -(-len(anatomy.parts) // PAGE)) > 1:
        controls["page"] = slider("Page", 1, 1, pages)
    # A random marker starts masked, or the still picture would differ each time that the file is written.
    if anatomy.header and not anatomy.header.sync.isascii():
        controls["marker"] = toggle("Show the random sync marker", False)
    return View(partial(_annotated, path.name, anatomy), **controls)


def pairs_view(subject: Subject, compression: str, **options: Any) -> View:
    def draw(subject: Subject, page: int, **options: Any) -> Svg:
        return _annotated(NAME, _anatomy(subject, **options), page)

    checked = new_header(subject.types, compression, None, None, None).compression
    layout = choice("Compression", checked, list(LAYOUTS))
    page = slider("Page", 1, 1, max(2, min(2 * len(subject.inputs.records), MOST_PARTS) // PAGE + 1))
    return _writer_view(subject, draw, options, compression=layout, page=page)


def layouts_view(subject: Subject, **options: Any) -> View:
    return _writer_view(subject, _layouts, options)


def _writer_view(
    subject: Subject, draw: Callable[..., Svg], options: dict[str, Any], **more: Control
) -> View:
    most = max(subject.size(), 256)
    return editable(
        subject,
        draw,
        **more,
        codec=choice(
            "Codec", codec_named(options["codec"]).name, list(dict.fromkeys(c.name for c in CODECS))
        ),
        sync_interval=size_control("Sync interval", options["sync_interval"], most),
        block_size=size_control("Block size", options["block_size"], most),
    )


def _anatomy(subject: Subject, most_parts: int = MOST_PARTS, **options: Any) -> Anatomy:
    file = written(subject.inputs.records, types=subject.types, **options)
    return dissect(file.folder / NAME, most_parts)


def draw_map(svg: Svg, x: float, y: float, w: float, anatomy: Anatomy, sync: str = "mark") -> None:
    """The whole file to scale, with a box for each part."""
    scale = w / max(anatomy.size, 1)
    svg.rect(x, y, w, 28, "paper", "line", radius=0, dashed=True)
    for part in anatomy.parts[:300]:
        left, room = x + part.start * scale, (part.end - part.start) * scale
        with svg.group([f"part{part.start}"], tip=f"{part.title}: bytes {part.start} to {part.end - 1}"):
            fill = sync if part.kind == "sync" else _FILLS[part.kind]
            svg.rect(left, y, room, 28, fill, "line" if room > 3 else None, radius=0)
            if part.kind == "block":
                svg.rect(left, y, 20 * scale, 28, sync, "line" if room > 3 else None, radius=0)
            texts = part.title.lower(), part.title.split()[-1], "S" * (part.kind == "sync")
            svg.fitted(left, y + 14, room, *texts, size=13)


def _annotated(name: str, anatomy: Anatomy, page: int = 1, marker: bool = True) -> Svg:
    layout = LAYOUTS[anatomy.header.compression].lower() if anatomy.header else "no header that can be read"
    svg = picture(f"{name}: {plural(anatomy.size, 'byte')}, {layout}")
    svg.text(LEFT, 54, "To scale", "muted", size=14)
    draw_map(svg, X, 40, RIGHT - X, anatomy)
    first = min(page - 1, (len(anatomy.parts) - 1) // PAGE) * PAGE
    parts = anatomy.parts[first : first + PAGE]
    for part in parts:
        x: float = X
        y = svg.height + 2
        svg.text(LEFT, y + 12, part.title, bold=True, room=X - 12)
        svg.text(LEFT, y + 31, f"at {part.start:,}", "muted", size=13, room=X - 12)
        for field in part.fields[:40]:
            digits = hexed(field.data, 34 if field.kind == "header" else 16)
            if field.kind == "marker" and not marker:
                digits = " ".join(["??"] * 16)
            told = f"{field.name}: {field.meaning}"
            size = 13 if len(digits) > 96 else 14
            w = 12 + max(width(digits, size, mono=True), min(width(told, 13), 400))
            if x + w > RIGHT or (field.name == "size" and x > X + 300):
                x, y = X, y + 46
            tip = f"{plural(field.length, 'byte')} at {field.start}. {told}"
            with svg.group([f"part{part.start}", f"field{field.start}"], _lights(field), tip):
                svg.rect(x, y, w, 42, _FILLS[field.kind], "line")
                svg.text(x + 6, y + 13, digits or "no bytes", size=size, mono=True)
                svg.text(x + 6, y + 31, told, size=13, room=w - 11)
            x += w + 4
        if len(part.fields) > 40:
            note(svg, f"Not drawn: the last {len(part.fields) - 40:,} of the header's fields.")
    if len(parts) < len(anatomy.parts) or parts[-1].end < anatomy.size:
        reach = f" The pages end at byte {anatomy.parts[-1].end:,}." * (anatomy.parts[-1].end < anatomy.size)
        note(
            svg,
            f"This page has bytes {parts[0].start:,} to {parts[-1].end - 1:,} of {anatomy.size:,}.{reach}",
        )
    if anatomy.problem:
        note(svg, anatomy.problem, "bad")
    return svg


def _lights(field: Field) -> list[str]:
    return [f"field{field.start}", *(f"field{start}" for start in field.measures)]


def _layouts(subject: Subject, **options: Any) -> Svg:
    files = {name: _anatomy(subject, 11, compression=name, **options) for name in LAYOUTS}
    sizes = [anatomy.size for anatomy in files.values()]
    count = len(subject.inputs.records)
    records = "The first " * (count == MOST_PAIRS) + plural(count, "record")
    svg = picture(f"{records} in three layouts: {sizes[0]:,}, {sizes[1]:,} and {sizes[2]:,} bytes")
    w = (RIGHT - LEFT - 48) / 3
    for column, (name, anatomy) in enumerate(files.items()):
        x = LEFT + column * (w + 24)
        svg.text(x + 8 + svg.text(x, 52, name, bold=True, mono=True), 52, LAYOUTS[name], "muted", size=14)
        svg.rect(x, 66, (w - 110) * anatomy.size / max(sizes), 16, "accent", radius=2)
        svg.text(x + 6 + (w - 110) * anatomy.size / max(sizes), 74, plural(anatomy.size, "byte"), size=14)
        y: float = 94
        for part in anatomy.parts:
            if y > 400:
                break
            y, end = _boxes(svg, x, y, w, part), part.end
        if end < anatomy.size:
            svg.text(x, y + 10, f"and {plural(anatomy.size - end, 'byte')} more", "muted", size=14)
    note(svg, "Numbers are sizes in bytes. A thick frame marks what is compressed.")
    return svg


def _boxes(svg: Svg, x: float, y: float, w: float, part: Part) -> float:
    """A part as rows of boxes, each with its name and size. Returns the `y` below."""
    fields = part.fields
    if part.kind == "record":
        rows = [[("lengths", fields[:2]), ("key", fields[2:3]), ("value", fields[3:])]]
    elif part.kind == "block":
        columns = [(fields[at + 1].name, fields[at : at + 2]) for at in range(3, 11, 2)]
        rows = [[("sync", fields[:2]), ("count", fields[2:3])], columns[:2], columns[2:]]
    else:
        rows = [[(part.kind, fields)]]
    for row in rows:
        for at, (name, some) in enumerate(row):
            kind = some[0].kind if part.kind == "header" else some[-1].kind
            packed = some[-1].name == "compressed value" or (
                part.kind == "block" and kind in ("key", "value")
            )
            left, room = x + at * w / len(row), w / len(row) - 3
            with svg.group([kind], tip=f"{some[-1].name}: {some[-1].meaning}"):
                svg.rect(left, y, room, 24, _FILLS[kind], "ink" if packed else "line", thick=1 + packed)
                size = sum(field.length for field in some)
                svg.text(left + room / 2, y + 12, f"{name} {size:,}", size=14, anchor="middle", room=room - 4)
        y += 28
    return y + 4 * (part.kind == "block")
