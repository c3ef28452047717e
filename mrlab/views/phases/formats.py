"""One input under several formats."""

from collections.abc import Iterator, Sequence
from functools import partial

from mrlab.errors import MRLabError, plural
from mrlab.formats import input_formats
from mrlab.formats.input_formats import FileInputFormat
from mrlab.views.controls import slider
from mrlab.views.phases import knobs
from mrlab.views.phases.layout import Cell, Label, Note, Page, Table, stack
from mrlab.views.phases.reading import read_piece
from mrlab.views.subject import Subject
from mrlab.views.view import View

EXAMPLE = "ant\t6 legs\nbee\t6 legs\ncat\t4 legs\nemu\t2 legs\n"
MOST_SPLITS = 4


def formats_view(subject: Subject, formats: Sequence[FileInputFormat] | None) -> View:
    if formats is not None:
        return knobs.editable(subject, partial(_draw, formats=formats), split_size=knobs.split_size(subject))
    sizes = [file.size for file in subject.found().files]
    length = next(n for n in [*range(8, 33), *range(7, 0, -1)] if not any(size % n for size in sizes))
    return knobs.editable(
        subject,
        _draw_usual,
        split_size=knobs.split_size(subject),
        lines_per_split=knobs.lines_per_split(2),
        record_length=slider("Record length", length, 1, 32),
    )


def _draw_usual(subject: Subject, split_size: int, lines_per_split: int, record_length: int) -> Page:
    formats = [
        input_formats.TextInputFormat(),
        input_formats.KeyValueTextInputFormat(),
        input_formats.NLineInputFormat(lines_per_split=lines_per_split),
        input_formats.FixedLengthInputFormat(record_length=record_length),
        input_formats.WholeFileInputFormat(),
    ]
    return _draw(subject, split_size, formats)


def _draw(subject: Subject, split_size: int, formats: Sequence[FileInputFormat]) -> Page:
    page = Page(f"The same {plural(subject.size(), 'byte')} under {plural(len(formats), 'input format')}")
    rows = []
    for format in formats:
        name, _, options = repr(format)[:-1].partition("(")
        settings = (Label(option, "muted", mono=True) for option in options.split(", ") if option)
        splits = _splits(subject.changed(input_format=format).started({}, split_size=split_size or None))
        rows.append([stack(Label(name, bold=True), *settings), stack(*splits)])
    return page.add(Table(rows, ["format", "each box is a record: its key, then its value"], ruled=True))


def _splits(subject: Subject) -> Iterator[Cell]:
    try:
        splits = subject.found().splits
    except MRLabError as error:
        yield Note(str(error).splitlines()[0], "bad")
        return
    for number, (split, format) in enumerate(splits[:MOST_SPLITS]):
        cells = [read_piece(subject.job, format, piece).records() for piece in split.pieces[:MOST_SPLITS]]
        if (more := len(split.pieces) - len(cells)) > 0:
            cells.append(Note(f"and {more:,} more of its pieces"))
        yield Table([[Label(f"split {number}", "muted"), stack(*cells)]])
    if (more := len(splits) - MOST_SPLITS) > 0 or not splits:
        yield Note(f"and {more:,} more of {len(splits):,}" if splits else "no splits")
