"""Which bytes each reader skips, owns and reads past its end, and the records that result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from mrlab import FileInputFormat, FileSplit, InlineRecords, SequenceFileInputFormat
from mrlab.errors import plural
from mrlab.io.codecs import codec_of
from mrlab.views.phases import knobs
from mrlab.views.phases.byte_strip import HEIGHT, glyphs
from mrlab.views.phases.layout import Cell, Chip, Label, Page, Span, Strip, Table, stack
from mrlab.views.phases.reading import MOST_RECORDS, Reading, read_piece
from mrlab.views.phases.sequence_fields import dissect, written
from mrlab.views.phases.sequence_file import file_map
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.view import View

EXAMPLE = "ant\nbee\r\n猫 cat\ndog\nemu\n"
MOST_READERS = 12
MOST_STRIPS = 20
CELLS = 40
"""Bytes in a row."""
SYNC_INTERVAL = 70
_FILLS = {"skips": "shade", "owns": "accent-tint", "past": "mark"}
_TOLD = {"skips": "skips {:,}", "owns": "owns {:,}", "past": "reads {:,} past its end"}


class _FinelyCut(SequenceFileInputFormat):
    """Without Hadoop's minimum split size, which is larger than any file that fits in a picture."""

    split_size = FileInputFormat.split_size


@dataclass
class _Zone(Cell):
    """The ground behind some bytes, or the bracket over a split, with a hook at each end that is here."""

    name: str
    height: float = 16
    hooks: tuple[bool, bool] = (True, True)

    def wants(self) -> float:
        return 26

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        bottom = y + self.height
        if self.name == "split":
            before, after = (8 * hook for hook in self.hooks)
            svg.path(f"M{x:.1f} {y - 4 + before}v-{before}h{w:.1f}v{after}", "ink", thick=2)
        else:
            svg.rect(x, y, w, self.height, _FILLS[self.name], radius=0)
        if self.name in ("owns", "past"):
            svg.line(x, bottom + 1, x + w, bottom + 1, "accent", thick=3, dashed=self.name == "past")
        return bottom + 10


def read_view(subject: Subject) -> View:
    return knobs.editable(subject, _draw, **knobs.cutting(subject))


def _draw(subject: Subject, **options: Any) -> Page:
    if isinstance(subject.inputs, InlineRecords):
        subject = replace(subject, inputs=written(subject.inputs.records, sync_interval=SYNC_INTERVAL))
        subject = subject.changed(input_format=SequenceFileInputFormat())
    subject = subject.changed(**options)
    format = subject.job.input_format
    finely = type(format) is SequenceFileInputFormat and format.split_size() > _FinelyCut.split_size(format)
    if finely:
        keywords = {name: getattr(format, name) for name in format.keywords()}
        subject = subject.changed(input_format=_FinelyCut(**keywords))
    splits = subject.found().splits
    pieces = [(number, piece, its) for number, (split, its) in enumerate(splits) for piece in split.pieces]
    page = Page(f"{plural(len(splits), 'split')}: which bytes does each reader take?")
    legend = {"split": "the split", "skips": "skipped", "owns": "owned", "past": "read past the end"}
    keys = [Table([[_Zone(zone), text]]) for zone, text in legend.items()]
    page.y += 6
    page.add(Table([[*keys, Table([[Chip(("key", "value")), "a record"]])]]))
    rows: list[list[Cell]] = []
    path, drawn, strips, records = None, 0, 0, 0
    for number, piece, its_format in pieces[:MOST_READERS]:
        if records >= MOST_RECORDS or strips >= MOST_STRIPS:
            break
        if piece.path != path:
            rows.append([Label(piece.name, bold=True, most=120), _whole_file(piece, its_format)])
        reading = read_piece(subject.job, its_format, piece)
        told = ", ".join(_TOLD[zone].format(len(span)) for zone, span in reading.zones.items() if span)
        lane = list(_strips(reading, its_format))
        name = stack(Label(f"split {number}", bold=True), Label(f"{piece.start}+{piece.length}", "muted"))
        rows.append(
            [name, stack(*lane, Table([[f"{told}:", reading.records()]]) if told else reading.records())]
        )
        path, drawn, strips, records = piece.path, drawn + 1, strips + len(lane), records + reading.count
    page.add(Table(rows, ruled=True))
    page.left_out(len(pieces) - drawn, "reader")
    if isinstance(format, SequenceFileInputFormat):
        page.note(
            "A reader starts at the first sync (or header's end) in its split, and stops at the first after it."
        )
    if finely:
        page.note(
            f"Cut small to show the rule: in a job, the split size is at least {format.split_size():,} bytes."
        )
    return page


def _whole_file(piece: FileSplit, format: FileInputFormat) -> Cell:
    size = piece.path.stat().st_size
    if isinstance(format, SequenceFileInputFormat):
        return file_map(dissect(piece.path, 300), sync="good-tint")
    if size <= CELLS and not codec_of(piece.path):
        return Strip([(at, 1, Label(str(at), "muted", anchor="middle")) for at in range(size)], max(size, 25))
    return Label(plural(size, "byte") + ", shown decompressed" * bool(codec_of(piece.path)), "muted")


def _strips(reading: Reading, format: FileInputFormat) -> Iterator[Cell]:
    """The reader's bytes in rows. Of a long split, only the rows in which something changes."""
    piece, zones, size = reading.piece, reading.zones, reading.piece.path.stat().st_size
    compressed, stored = codec_of(piece.path), isinstance(format, SequenceFileInputFormat)
    split = range(piece.start, reading.end if compressed else piece.end)
    end = max(split.stop, *(zone.stop for zone in zones.values()))
    # If the whole file is one row, its readers line up below it.
    whole = stored or (size <= CELLS and not compressed)
    starts = range(piece.start, end, size or 1 if whole else CELLS)
    edges = [piece.start, end - 1, *(zone.start for zone in zones.values() if zone)]
    rows = range(len(starts)) if len(starts) <= 4 else sorted({(at - piece.start) // CELLS for at in edges})
    for previous, row in zip([-1, *rows], rows):
        if row > previous + 1:
            yield Label(f"… {(row - previous - 1) * CELLS:,} bytes not drawn …", "muted")
        span = range(starts[row], min(starts[row] + starts.step, end))
        spans: list[Span] = []
        for name, zone in (zones | {"split": split}).items():
            if here := range(max(zone.start, span.start), min(zone.stop, span.stop)):
                hooks = zone.start in span, zone.stop - 1 in span
                spans.append((here.start, len(here), _Zone(name, 22 if stored else HEIGHT, hooks)))
        if not stored:
            spans += glyphs(piece.path, span, getattr(format, "encoding", "utf-8"), in_hex=True)
        origin = 0 if whole else span.start
        yield Strip(
            [(at - origin, length, one) for at, length, one in spans], max(size, 25) if whole else CELLS
        )
