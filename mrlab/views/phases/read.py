"""Which bytes each reader skips, owns and reads past its end, and the records that result."""

from dataclasses import replace
from pathlib import Path

from mrlab.errors import plural
from mrlab.formats.input_formats import FileInputFormat, NLineInputFormat, SequenceFileInputFormat
from mrlab.io.codecs import codec_of
from mrlab.job.inputs import InlineRecords, split_inputs
from mrlab.stages.split import FileSplit
from mrlab.views.phases.byte_strip import HEIGHT, draw_bytes
from mrlab.views.phases.parts import (
    LEFT,
    RIGHT,
    Chip,
    editable,
    flow,
    left_out,
    lines_control,
    note,
    picture,
    split_control,
)
from mrlab.views.phases.reading import MOST_RECORDS, Reading, read_piece
from mrlab.views.phases.sequence_fields import dissect, written
from mrlab.views.phases.sequence_file import draw_map
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import wrap
from mrlab.views.view import View

EXAMPLE = "ant\nbee\r\n猫 cat\ndog\nemu\n"
MOST_READERS = 12
MOST_HEIGHT = 1600
X = 104
ROOM = RIGHT - X
CELLS = 44
"""Bytes in a row."""
SYNC_INTERVAL = 70
_ZONES = {
    "skips": ("shade", "skipped"), "owns": ("accent-tint", "owned"), "past": ("mark", "read past the end"),
}  # fmt: skip


class _FinelyCut(SequenceFileInputFormat):
    """Without Hadoop's minimum split size, which is larger than any file that fits in a picture."""

    split_size = FileInputFormat.split_size


def read_view(subject: Subject) -> View:
    format = subject.job.input_format
    if isinstance(format, NLineInputFormat):
        return editable(subject, _draw, lines_per_split=lines_control(format.lines_per_split))
    return editable(subject, _draw, split_size=split_control(subject))


def _draw(subject: Subject, split_size: int = 0, lines_per_split: int = 0) -> Svg:
    changes = (
        {"lines_per_split": lines_per_split} if lines_per_split else {"max_split_size": split_size or None}
    )
    format = subject.job.input_format.replace(**changes)
    if isinstance(subject.inputs, InlineRecords):
        format = SequenceFileInputFormat(max_split_size=format.max_split_size)
        subject = replace(subject, inputs=written(subject.inputs.records, sync_interval=SYNC_INTERVAL))
    finely = type(format) is SequenceFileInputFormat and format.split_size() > FileInputFormat.split_size(
        format
    )
    splits = split_inputs(subject.inputs, _FinelyCut(**vars(format)) if finely else format).splits
    pieces = [(number, piece, its) for number, (split, its) in enumerate(splits) for piece in split.pieces]
    svg = picture(f"{plural(len(splits), 'split')}: which bytes does each reader take?")
    _legend(svg)
    path, drawn, records = None, 0, 0
    for number, piece, its_format in pieces[:MOST_READERS]:
        if records >= MOST_RECORDS or svg.height > MOST_HEIGHT:
            break
        if piece.path != path:
            _whole_file(svg, piece, its_format)
        reading = read_piece(subject, its_format, piece)
        _lane(svg, number, reading, its_format)
        path, drawn, records = piece.path, drawn + 1, records + reading.count
    left_out(svg, len(pieces) - drawn, "reader")
    if isinstance(format, SequenceFileInputFormat):
        note(
            svg,
            "A reader starts at the first sync (or header's end) in its split, and stops at the first after it.",
        )
    if finely:
        note(
            svg,
            f"Cut small to show the rule: in a job, the split size is at least {format.split_size():,} bytes.",
        )
    return svg


def _legend(svg: Svg) -> None:
    svg.path(f"M{LEFT} 52v-8h26v8", "ink", thick=2)
    x = LEFT + 56 + svg.text(LEFT + 32, 48, "the split", size=14)
    for zone, (_, name) in _ZONES.items():
        _zone(svg, x, 40, 26, 16, zone)
        x += 56 + svg.text(x + 32, 48, name, size=14)
    svg.chip(x, 37, 90, "key", "value")
    svg.text(x + 96, 48, "a record", size=14)


def _zone(svg: Svg, x: float, y: float, w: float, h: float, zone: str) -> None:
    svg.rect(x, y, w, h, _ZONES[zone][0], radius=0)
    if zone != "skips":
        svg.line(x, y + h + 1, x + w, y + h + 1, "accent", thick=3, dashed=zone == "past")


def _cell(path: Path) -> float | None:
    """The width of a byte if the whole file fits in one row, so that its readers can line up below it."""
    size = path.stat().st_size
    return min(34, ROOM / max(size, 1)) if size <= CELLS and not codec_of(path) else None


def _whole_file(svg: Svg, piece: FileSplit, format: FileInputFormat) -> None:
    y, size = svg.height + 4, piece.path.stat().st_size
    if isinstance(format, SequenceFileInputFormat):
        svg.text(LEFT, y + 14, piece.name, bold=True, room=X - 12)
        draw_map(svg, X, y, ROOM, dissect(piece.path, 300), sync="good-tint")
    elif cell := _cell(piece.path):
        svg.text(LEFT, y + 8, piece.name, bold=True, room=X - 12)
        for at in range(size):
            svg.text(X + (at + 0.5) * cell, y + 8, str(at), "muted", size=13, anchor="middle")
    else:
        unpacked = ", shown decompressed" if codec_of(piece.path) else ""
        svg.text(LEFT, y + 8, f"{piece.name}: {plural(size, 'byte')}{unpacked}", bold=True)


def _lane(svg: Svg, number: int, reading: Reading, format: FileInputFormat) -> None:
    piece, zones, y = reading.piece, reading.zones, svg.height + 8
    svg.text(LEFT, y + 10, f"split {number}", bold=True, room=X - 12)
    for row, line in enumerate(wrap(f"{piece.start} +{piece.length}", X - 12, 14)):
        svg.text(LEFT, y + 30 + 17 * row, line.replace(" ", ""), "muted", size=14)
    if isinstance(format, SequenceFileInputFormat):
        scale = ROOM / max(piece.path.stat().st_size, 1)
        span = range(piece.start, max(piece.end, reading.end))
        _stretch(svg, reading, span, X + piece.start * scale, y, scale, 22)
        y += 30
    else:
        y = _strips(svg, reading, y, getattr(format, "encoding", "utf-8"))
    words = {"skips": "skips {:,}", "owns": "owns {:,}", "past": "reads {:,} past its end"}
    told = ", ".join(words[zone].format(len(span)) for zone, span in zones.items() if span)
    told += "" if reading.count else "; no records" if told else "no records"
    x = X + 12 + svg.text(X, y + 11, told + ":" * bool(reading.count), size=14)
    chips = (Chip(pair) for pair, _ in reading.records)
    flow(svg, x, y, RIGHT, chips, reading.count, rows=2)
    if reading.problem:
        svg.paragraph(X, svg.height + 4, reading.problem[:400], "bad", size=14)


def _strips(svg: Svg, reading: Reading, y: float, encoding: str) -> float:
    """The reader's bytes in rows. Of a long split, only the rows in which something changes."""
    piece, aligned = reading.piece, _cell(reading.piece.path)
    end = max([piece.start if codec_of(piece.path) else piece.end, *(z.stop for z in reading.zones.values())])
    starts = range(piece.start, end, CELLS)
    edges = [piece.start, end - 1, *(zone.start for zone in reading.zones.values() if zone)]
    rows = range(len(starts)) if len(starts) <= 4 else sorted({(at - piece.start) // CELLS for at in edges})
    cell, previous = aligned or ROOM / CELLS, -1
    for row in rows:
        if row > previous + 1:
            svg.text(X, y + 2, f"… {(row - previous - 1) * CELLS:,} bytes not drawn …", "muted", size=14)
            y += 20
        span = range(starts[row], min(starts[row] + CELLS, end))
        x = X + (span.start * cell if aligned else 0)
        _stretch(svg, reading, span, x, y, cell, HEIGHT)
        draw_bytes(svg, x, y, cell, piece.path, span.start, span.stop, encoding)
        y, previous = y + HEIGHT + 14, row
    return y - 6 if starts else y


def _stretch(svg: Svg, reading: Reading, span: range, x: float, y: float, cell: float, h: float) -> None:
    """The zones behind these bytes, and over them the bracket of the split."""

    def part(start: int, stop: int) -> tuple[float, float]:
        start, stop = max(start, span.start), min(stop, span.stop)
        return x + (start - span.start) * cell, (stop - start) * cell

    for zone, owned in reading.zones.items():
        left, w = part(owned.start, owned.stop)
        if w > 0:
            _zone(svg, left, y, w, h, zone)
    piece = reading.piece
    end = reading.end if codec_of(piece.path) else piece.end
    left, w = part(piece.start, end)
    if w > 0:
        before, after = 8 * (span.start <= piece.start), 8 * (end <= span.stop)
        svg.path(f"M{left:.1f} {y - 5 + before}v-{before}h{w:.1f}v{after}", "ink", thick=2)
