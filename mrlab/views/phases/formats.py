"""One input under several formats."""

from collections.abc import Sequence

from mrlab import FileInputFormat, MRLabError
from mrlab.errors import plural
from mrlab.formats import input_formats
from mrlab.views.phases.layout import Cell, Label, Note, Page, Table, more, stack
from mrlab.views.phases.reading import readings
from mrlab.views.subject import Subject

EXAMPLE = "ant\t6 legs\nbee\t6 legs\ncat\t4 legs\nemu\t2 legs\n"
MOST_READERS = 4


def _usual(subject: Subject) -> list[FileInputFormat]:
    """The record length is one that leaves no file with a partial record."""
    sizes = [file.size for file in subject.found().files]
    length = next(n for n in [*range(8, 33), *range(7, 0, -1)] if not any(size % n for size in sizes))
    return [
        input_formats.TextInputFormat(),
        input_formats.KeyValueTextInputFormat(),
        input_formats.NLineInputFormat(lines_per_split=2),
        input_formats.FixedLengthInputFormat(record_length=length),
        input_formats.WholeFileInputFormat(),
    ]


def draw(subject: Subject, formats: Sequence[FileInputFormat] | None) -> Page:
    formats = _usual(subject) if formats is None else formats
    page = Page(f"The same {plural(subject.size(), 'byte')} under {plural(len(formats), 'input format')}")
    rows, split_size = [], subject.job.input_format.max_split_size
    for format in formats:
        name, _, options = repr(format)[:-1].partition("(")
        settings = (Label(option, "muted", mono=True) for option in options.split(", ") if option)
        readers = _readers(subject.changed(input_format=format).started({}, split_size=split_size))
        rows.append([stack(Label(name, bold=True), *settings), readers])
    return page.add(Table(rows, ["format", "each box is a record: its key, then its value"], ruled=True))


def _readers(subject: Subject) -> Cell:
    try:
        done, others = readings(subject, MOST_READERS)
    except MRLabError as error:
        return Note(str(error).splitlines()[0], "bad")
    table = Table([Label(f"split {one.number}", "muted"), one.records()] for one in done)
    return stack(table, more(others, "more readers")) if others else table
