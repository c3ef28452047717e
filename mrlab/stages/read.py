"""Read: turn the bytes of one split into (key, value) records.

Splits are cut without looking, so a record may lie across two of them. Every reader follows one
plan: skip the record that was under way at the start, and finish the one under way at the end.
Then each record is read exactly once, and no reader needs to talk to another.

Not shown: the input format, which opens the file, decompresses it and drops any byte order mark.
"""

from collections.abc import Iterator
from math import ceil
from typing import BinaryIO

READ_AHEAD = 16_384


def read_lines(file: BinaryIO, start: int, length: int, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    r"""Yield (byte offset, line) for each line that this split owns. Hadoop: LineRecordReader.

    >>> from io import BytesIO
    >>> file = BytesIO(b"ant\nbee\ncat\n")
    >>> list(read_lines(file, 0, 5)), list(read_lines(file, 5, 7))
    ([(0, 'ant'), (4, 'bee')], [(8, 'cat')])
    """
    file.seek(start)
    lines = lines_of(file)
    offset, end = start, start + length
    if start > 0:
        offset += len(next(lines, b""))  # The previous split reads this one.
    for line in lines:
        if offset > end:  # Not >=, because the next split skips its first line even when it is whole.
            break
        yield offset, line.rstrip(b"\r\n").decode(encoding)
        offset += len(line)


def lines_of(file: BinaryIO) -> Iterator[bytes]:
    r"""Like `for line in file`, but as in Hadoop a lone CR ends a line, as well as LF and CRLF.

    >>> from io import BytesIO
    >>> list(lines_of(BytesIO(b"ant\rbee\r\ncat")))
    [b'ant\r', b'bee\r\n', b'cat']
    """
    unfinished = b""
    while more := file.read(READ_AHEAD + len(unfinished)):  # A long line is read in ever larger steps.
        *lines, unfinished = (unfinished + more).splitlines(keepends=True)
        yield from lines
    if unfinished:
        yield unfinished


def read_fixed(file: BinaryIO, start: int, length: int, record_length: int) -> Iterator[tuple[int, bytes]]:
    """Yield (byte offset, bytes) for each record that starts in this split. Hadoop: FixedLengthRecordReader.

    >>> from io import BytesIO
    >>> list(read_fixed(BytesIO(b"antbeecat"), 4, 5, record_length=3))
    [(6, b'cat')]
    """
    offset = ceil(start / record_length) * record_length  # No search is needed to find where a record starts.
    file.seek(offset)
    while offset < start + length and (record := file.read(record_length)):
        yield offset, record
        offset += record_length
