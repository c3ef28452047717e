"""One input under several formats."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mrlab.errors import MRLabError, plural
from mrlab.formats import input_formats
from mrlab.formats.input_formats import FileInputFormat
from mrlab.views.controls import slider
from mrlab.views.phases.parts import LEFT, RIGHT, Chip, editable, flow, lines_control, picture, split_control
from mrlab.views.phases.reading import read_piece
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import wrap
from mrlab.views.view import View

EXAMPLE = "ant\t6 legs\nbee\t6 legs\ncat\t4 legs\nemu\t2 legs\n"
MOST_SPLITS = 4
X = 270


def formats_view(subject: Subject, formats: Sequence[FileInputFormat] | None) -> View:
    if formats is not None:
        return editable(subject, partial(_draw, formats=formats), split_size=split_control(subject))
    sizes = [file.size for file in subject.found().files]
    length = next(n for n in [*range(8, 33), *range(7, 0, -1)] if not any(size % n for size in sizes))
    return editable(
        subject,
        _draw_usual,
        split_size=split_control(subject),
        lines_per_split=lines_control(2),
        record_length=slider("Record length", length, 1, 32),
    )


def _draw_usual(subject: Subject, split_size: int, lines_per_split: int, record_length: int) -> Svg:
    formats = [
        input_formats.TextInputFormat(),
        input_formats.KeyValueTextInputFormat(),
        input_formats.NLineInputFormat(lines_per_split=lines_per_split),
        input_formats.FixedLengthInputFormat(record_length=record_length),
        input_formats.WholeFileInputFormat(),
    ]
    return _draw(subject, split_size, formats)


def _draw(subject: Subject, split_size: int, formats: Sequence[FileInputFormat]) -> Svg:
    svg = picture(f"The same {plural(subject.size(), 'byte')} under {plural(len(formats), 'input format')}")
    svg.text(X + 62, 46, "Each box is a record: its key, then its value.", "muted", size=14)
    for format in formats:
        y = svg.height + 4
        svg.line(LEFT, y - 4, RIGHT, y - 4, "shade")
        name, _, options = repr(format).partition("(")
        svg.text(LEFT, y + 13, name, bold=True, room=X - 16)
        for row, line in enumerate(wrap(options[:-1], X - 16, 13, mono=True)[:3]):
            svg.text(LEFT, y + 33 + 17 * row, line, "muted", size=13, mono=True)
        sized = format.replace(max_split_size=split_size) if split_size else format
        _records(svg, y + 2, replace(subject, job=subject.job.replace(input_format=sized)))
    return svg


def _records(svg: Svg, y: float, subject: Subject) -> None:
    try:
        splits = subject.found().splits
    except MRLabError as error:
        svg.paragraph(X, y + 11, str(error).splitlines()[0], "bad", size=14)
        return
    for number, (split, format) in enumerate(splits[:MOST_SPLITS]):
        svg.text(X, y + 11, f"split {number}", "muted", size=14)
        for piece in split.pieces[:MOST_SPLITS]:
            reading = read_piece(subject, format, piece)
            if reading.count:
                chips = (Chip(pair) for pair, _ in reading.records)
                y = flow(svg, X + 62, y, RIGHT, chips, reading.count, rows=2)
            if reading.problem or not reading.count:
                fill = "bad" if reading.problem else "muted"
                y = svg.paragraph(X + 62, y + 11, reading.problem[:400] or "no records", fill, size=14) - 5
        if (more := len(split.pieces) - MOST_SPLITS) > 0:
            y = svg.paragraph(X + 62, y + 11, f"and {more:,} more of its pieces", "muted", size=14) - 5
    if (more := len(splits) - MOST_SPLITS) > 0 or not splits:
        svg.text(
            X, y + 11, f"and {more:,} more of {len(splits):,}" if splits else "no splits", "muted", size=14
        )
