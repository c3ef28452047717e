"""Lines that the textbook's reader cannot cut: those with a delimiter of their own, or in a wide encoding."""

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from io import TextIOWrapper
from typing import Any, BinaryIO

from mrlab.stages.read import READ_AHEAD


def read_delimited(
    file: BinaryIO, start: int, length: int, delimiter: str, encoding: str
) -> Iterator[tuple[int, str]]:
    """A record belongs to the split that holds the first byte of the delimiter before it."""
    mark = delimiter.encode(encoding)
    offset = file.seek(_outside_delimiters(file, start, mark))
    for record in _cut(file, mark):
        if offset - len(mark) >= start + length:
            return
        if offset - len(mark) >= start or offset == start == 0:
            yield offset, record.decode(encoding)
        offset += len(record) + len(mark)


def _outside_delimiters(file: BinaryIO, at: int, mark: bytes) -> int:
    r"""In "\n\n\n", which two are the delimiter? Go back to where none is cut, and count from there."""
    while at:
        near = file.seek(max(at - len(mark) + 1, 0))
        if (cut := file.read(at - near + len(mark) - 1).find(mark)) < 0 or near + cut >= at:
            break
        at = near + cut
    return at


def _cut(file: Any, delimiter: Any) -> Iterator[Any]:
    unfinished = delimiter[:0]
    while more := file.read(READ_AHEAD + len(unfinished)):
        *records, unfinished = (unfinished + more).split(delimiter)
        yield from records
    if unfinished:
        yield unfinished


def read_decoded(file: BinaryIO, delimiter: str | None, encoding: str) -> Iterator[tuple[int, str]]:
    """A whole file, for an encoding such as UTF-16, in which a line end's bytes may be half of something else."""
    file.seek(offset := 0)
    text = TextIOWrapper(file, encoding, newline="")
    lines: Iterable[str] = (line + delimiter for line in _cut(text, delimiter)) if delimiter else text
    encode = partial(codecs.encode, encoding=encoding)
    for line in lines:
        yield offset, line.removesuffix(delimiter) if delimiter else line.rstrip("\r\n")
        offset += len(encode(line))
