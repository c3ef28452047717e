"""Which bytes each reader skips, owns and reads past its end, and the records that result."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from mrlab import FileInputFormat, FileSplit, InlineRecords, SequenceFileInputFormat
from mrlab.errors import plural
from mrlab.io.codecs import codec_of
from mrlab.views.phases.byte_strip import HEIGHT, glyphs, overlap
from mrlab.views.phases.layout import Box, Cell, Label, Mark, Page, Span, Strip, Table, stack
from mrlab.views.phases.reading import Reading, readings
from mrlab.views.phases.sequence_fields import dissect, written
from mrlab.views.phases.sequence_file import file_map
from mrlab.views.subject import Subject

EXAMPLE = "ant\nbee\r\n猫 cat\ndog\nemu\n"
MOST_READERS = 12
"""Half as many, if they need more than a row each."""
CELLS = 40
"""Bytes in a row."""
SYNC_INTERVAL = 70
_ZONES = {"skips {:,}": "shade", "owns {:,}": "accent-tint", "reads {:,} past its end": "mark"}


class _FinelyCut(SequenceFileInputFormat):
    """Without Hadoop's minimum split size, which is larger than any file that fits in a picture."""

    split_size = FileInputFormat.split_size


def draw(subject: Subject) -> Page:
    if isinstance(subject.inputs, InlineRecords):
        stored = SequenceFileInputFormat(max_split_size=subject.job.input_format.max_split_size)
        file = written(subject.inputs.records, sync_interval=SYNC_INTERVAL)
        subject = replace(subject, inputs=file).changed(input_format=stored)
    format = subject.job.input_format
    rule = "Heavy lines are where a split starts and ends. A white box is a record: its key, then its value."
    if isinstance(format, SequenceFileInputFormat):
        rule += " A reader goes from the first sync (or header's end) in its split to the first after it."
    if type(format) is SequenceFileInputFormat and format.split_size() > _FinelyCut.split_size(format):
        rule += f" Cut small to show the rule: in a job, the split size is at least {format.split_size():,} bytes."
        keywords = {name: getattr(format, name) for name in format.keywords()}
        subject = subject.changed(input_format=_FinelyCut(**keywords))
    page = Page(f"{plural(len(subject.found().splits), 'split')}: which bytes does each reader take?")
    most = MOST_READERS if subject.size() <= MOST_READERS * CELLS else MOST_READERS // 2
    (done, others), rows = readings(subject, most), []
    for _, (first, *later) in groupby(done, lambda reading: reading.piece.path):
        rows.append([Label(first.piece.name, bold=True, most=120), _whole_file(first.piece, first.format)])
        for one in first, *later:
            place = Label(f"{one.piece.start}+{one.piece.length}", "muted")
            rows.append([stack(Label(f"split {one.number}", bold=True), place), stack(*_lane(one))])
    return page.note(rule).add(Table(rows, ruled=True)).left_out(others, "reader")


def _whole_file(piece: FileSplit, format: FileInputFormat) -> Cell:
    size = piece.path.stat().st_size
    if isinstance(format, SequenceFileInputFormat):
        return file_map(dissect(piece.path), sync="good-tint")
    if size <= CELLS and not codec_of(piece.path):
        return Strip([(at, 1, Label(str(at), "muted", anchor="middle")) for at in range(size)], max(size, 25))
    return Label(plural(size, "byte") + ", shown decompressed" * bool(codec_of(piece.path)), "muted")


def _lane(reading: Reading) -> Iterator[Cell]:
    """The reader's bytes in rows, then its records. Of a long split, only the rows in which something changes."""
    piece, format, read = reading.piece, reading.format, reading.span
    size, stored = piece.path.stat().st_size, isinstance(format, SequenceFileInputFormat)
    split = range(piece.start, read.stop if codec_of(piece.path) else piece.end)
    # A reader with no records has skipped its whole split, unless it failed.
    skipped = range(split.start, read.start if reading.count or reading.problem else split.stop)
    zones = [skipped, overlap(read, split), range(max(read.start, split.stop), read.stop)]
    visited = range(split.start, max(split.stop, read.stop))
    # If the whole file is one row, its readers line up below it.
    is_whole = stored or (size <= CELLS and not codec_of(piece.path))
    origin, cells = (0, max(size, 25)) if is_whole else (split.start, CELLS)
    edges = [at for span in (split, *zones) if span for at in (span[0], span[-1])]
    height, row = 22 if stored else HEIGHT, range(origin, origin)
    for start in sorted({at - (at - origin) % cells for at in edges}):
        if start > row.stop:
            yield Label(f"… {start - row.stop:,} bytes not drawn …", "muted")
        row = range(start, start + cells)
        grounds = zip((overlap(zone, row) for zone in zones), _ZONES.values())
        spans: list[Span] = [(at.start, len(at), Box([], fill, height=height)) for at, fill in grounds if at]
        if not stored:
            spans += glyphs(piece.path, overlap(visited, row), format, in_hex=True)
        spans += [(at, 0, Mark(height)) for at in (split.start, split.stop) if start <= at <= row.stop]
        yield Strip(spans, cells, start)
    told = (Box([text.format(len(zone))], _ZONES[text]).fitted() for zone, text in zip(zones, _ZONES) if zone)
    yield Table([[*told, reading.records()]])
