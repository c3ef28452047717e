"""Reading: turn the bytes of one split into (key, value) records.

Splits are cut without looking, so a record may lie across two of them. Every reader follows one
plan: skip the record that was under way at the start, and finish the one under way at the end.
Then each record is read exactly once, and no reader needs to talk to another.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import length_hint
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, TaskError, blame, brief, first_line
from mrlab.io.codecs import CHUNK, codec_of, read_chunks
from mrlab.io.lines import next_line_start, read_lines
from mrlab.io.sequence_reader import Stretch, read_stretches
from mrlab.io.writables import Types
from mrlab.stages import Pair
from mrlab.stages.split import FileSplit, Split


class Place(NamedTuple):
    """The bytes from which a record was read."""

    piece: FileSplit
    start: int
    end: int


class Cursor:
    """Knows where the record last read lies, at no cost until someone asks."""

    def start(self, piece: FileSplit) -> None:
        self.follow(piece, Stretch([piece.start], [piece.end], [], []))

    def follow(self, piece: FileSplit, stretch: Stretch) -> Iterator[Pair]:
        self.piece, self._stretch, self._unread = piece, stretch, iter(stretch.keys)
        return zip(self._unread, stretch.values)

    def place(self) -> Place:
        at = -1 - length_hint(self._unread)
        at = max(at, -len(self._stretch.starts))
        return Place(self.piece, self._stretch.starts[at], self._stretch.ends[at])


class RecordReader:
    """Iterate over a reader to get its pairs. Hadoop: nextKeyValue, getCurrentKey and getCurrentValue."""

    def __init__(self, split: FileSplit, context: Any = None) -> None:
        self.split = split
        self.cursor = context.cursor if context else Cursor()

    def stretches(self) -> Iterable[Stretch]:
        """The records, many at a time, with their offsets."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Pair]:
        stretches = (stretch for stretch in self.stretches() if stretch.keys)
        return chain.from_iterable(self.cursor.follow(self.split, stretch) for stretch in stretches)


def read_split(input_format: Any, split: Split, context: Any) -> Iterator[Pair]:
    """The records of a split, from a new reader for each of its pieces."""
    for piece in split.pieces:
        context.cursor.start(piece)
        with blame("record reader"):
            reader = input_format.create_record_reader(piece, context)
            yield from reader if isinstance(reader, RecordReader) else _pairs_only(reader, input_format)


def _pairs_only(records: Any, input_format: Any) -> Iterator[Pair]:
    for record in records if isinstance(records, Iterable) else [records]:
        if not isinstance(record, tuple | list) or len(record) != 2:
            failure = TaskError(
                f"create_record_reader must yield (key, value) pairs, but gave {brief(record)}."
            )
            failure.stage, failure.line = "record reader", first_line(input_format.create_record_reader)
            raise failure
        yield record[0], record[1]


class LineRecordReader(RecordReader):
    """Key: the line's byte offset in the file. Value: the line without its LF, CR or CRLF.

    A line belongs to the split that holds the line end before it, so a split owns the lines
    with start < offset <= end. The file's first line belongs to its first split.
    """

    def __init__(
        self, split: FileSplit, context: Any = None, *, delimiter: str | None = None, encoding: str = "utf-8"
    ) -> None:
        super().__init__(split, context)
        self.delimiter, self.encoding = delimiter, encoding

    def stretches(self) -> Iterator[Stretch]:
        split = self.split
        mark = self.delimiter.encode() if self.delimiter else None
        first: int | None = 0
        if split.start > 0 or split.follows:
            first = next_line_start(split.path, split.start, mark)  # The previous split reads up to here.
        # Offsets in a compressed file count decompressed bytes, and its one split reads them all.
        stop = float("inf") if codec_of(split.path) else split.end + len(mark or b"\n")
        if first is None or first >= stop:
            return
        chunk = min(CHUNK, split.length + 256)
        for bounds, lines in read_lines(split.path, first, self.encoding, self.delimiter, chunk):
            owned = bisect_left(bounds, stop, hi=len(lines))
            yield Stretch(bounds[:owned], bounds[1 : owned + 1], bounds[:owned], lines[:owned])
            if bounds[-1] >= stop:
                return


class KeyValueLineRecordReader(LineRecordReader):
    """Key: the line up to its first separator. Value: the rest, which is empty if there is none."""

    def __init__(
        self, split: FileSplit, context: Any = None, *, separator: str = "\t", **options: Any
    ) -> None:
        super().__init__(split, context, **options)
        if not separator:
            raise MRLabError("The key and value separator is empty. Give one, such as separator=','.")
        self.separator = separator

    def stretches(self) -> Iterator[Stretch]:
        for stretch in super().stretches():
            parts = [line.partition(self.separator) for line in stretch.values]
            yield stretch._replace(keys=[part[0] for part in parts], values=[part[2] for part in parts])


class FixedLengthRecordReader(RecordReader):
    """Key: the record's byte offset. Value: its bytes. A split owns the records that start inside it."""

    def __init__(self, split: FileSplit, context: Any = None, *, record_length: int) -> None:
        super().__init__(split, context)
        self.length = record_length

    def stretches(self) -> Iterator[Stretch]:
        split, length = self.split, self.length
        offset = split.start + -split.start % length  # Arithmetic finds the first record.
        stop = 2**63 if codec_of(split.path) else split.end
        data = b""
        for chunk in read_chunks(split.path, offset, max(length, min(CHUNK, split.length))):
            data += chunk
            starts = list(range(offset, min(stop, offset + len(data) - length + 1), length))
            values = [data[start - offset : start - offset + length] for start in starts]
            yield Stretch(starts, [start + length for start in starts], starts, values)
            data, offset = data[len(starts) * length :], offset + len(starts) * length
            if offset >= stop:
                return
        if data:
            raise MRLabError(
                f"Partial record(length = {len(data)}) found at the end of split: offset {offset} of "
                f"{split.name}. Is record_length={length} right, and does it count any line end?"
            )


class SequenceFileRecordReader(RecordReader):
    """The stored keys and values. A split owns the records after each sync marker that it holds."""

    def __init__(self, split: FileSplit, context: Any = None, *, types: Types | None = None) -> None:
        super().__init__(split, context)
        self.types = types

    def stretches(self) -> Iterator[Stretch]:
        return read_stretches(self.split.path, self.split.start, self.split.end, self.types)
