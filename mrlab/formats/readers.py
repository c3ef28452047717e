"""Record readers: each opens its split's file, runs a read stage on it, and keeps note of where it is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from mrlab.errors import MRLabError, blame, each_a_pair
from mrlab.formats.splits import FileSplit, Split
from mrlab.io.codecs import CHUNK, codec_of
from mrlab.io.lines import read_decoded, read_delimited
from mrlab.io.sequence_reader import read_stretches
from mrlab.io.text_files import (
    BOM,
    badly_encoded,
    can_start_anywhere,
    input_size,
    open_input,
    open_text,
    text_encoding,
)
from mrlab.io.writables import Types
from mrlab.stages import Pair
from mrlab.stages.read import read_fixed, read_lines

ReadStage = Callable[[BinaryIO, int, int], Iterable[tuple[int, str]]]
ALL_OF_IT = 2**62
"""The length to read of a compressed file. Its one split has it all, and offsets count decompressed bytes."""


class Place(NamedTuple):
    """The bytes from which a record was read."""

    piece: FileSplit
    start: int
    end: int


class Cursor:
    """Where the record last read lies. Its end is worked out only if someone asks."""

    def begin(self, piece: FileSplit) -> None:
        self.piece, self.start = piece, piece.start
        self.end: Callable[[], int] = lambda: piece.end

    def place(self) -> Place:
        return Place(self.piece, self.start, self.end())


class RecordReader:
    """Iterate over a reader to get its pairs. Hadoop: nextKeyValue, getCurrentKey and getCurrentValue."""

    def __init__(self, split: FileSplit, context: Any = None) -> None:
        self.split = split
        self.cursor = context.cursor if context else Cursor()

    def __iter__(self) -> Iterator[Pair]:
        raise NotImplementedError


def read_split(input_format: Any, split: Split, context: Any) -> Iterator[Pair]:
    """The records of a split, from a new reader for each of its pieces."""
    for piece in split.pieces:
        context.cursor.begin(piece)
        with context.fatal(), blame("record reader"):
            reader = input_format.create_record_reader(piece, context)
            if not isinstance(reader, RecordReader):
                wanted = "create_record_reader must yield (key, value) pairs"
                reader = each_a_pair(reader, input_format.create_record_reader, wanted)
            yield from reader


class LineRecordReader(RecordReader):
    """Key: the line's byte offset in the file. Value: the line without its end."""

    def __init__(
        self,
        split: FileSplit,
        context: Any = None,
        *,
        delimiter: str | None = None,
        encoding: str = "utf-8",
        read: ReadStage | None = None,
    ) -> None:
        super().__init__(split, context)
        self.delimiter, self.encoding, self.read = delimiter, encoding, read

    def __iter__(self) -> Iterator[Pair]:
        path, cursor = self.split.path, self.cursor
        encoding = text_encoding(path, self.encoding)
        with open_text(path, encoding, self.delimiter) as file, open_input(path) as second_look:

            def end() -> int:
                with open_input(path) if second_look.closed else nullcontext(second_look) as file:
                    return self._line_end(file, cursor.start, line, encoding)

            try:
                for cursor.start, line in self._without_bom(self._lines(file, encoding), encoding):
                    cursor.end = end
                    yield cursor.start, line
            except UnicodeDecodeError as error:
                raise badly_encoded(path, encoding) from error

    def _lines(self, file: BinaryIO, encoding: str) -> Iterable[tuple[int, str]]:
        split = self.split
        if not can_start_anywhere(encoding, self.delimiter):
            return read_decoded(file, self.delimiter, encoding)
        if self.read and not self.delimiter:
            return self.read(
                file, split.start, input_size(split.path) if codec_of(split.path) else split.length
            )
        if split.start > 0 and not self._holds_a_line_end(file):
            return ()  # Finding where this line ends would only repeat the work of the split in which it began.
        length = ALL_OF_IT if codec_of(split.path) else split.length
        if self.delimiter:
            return read_delimited(file, split.start, length, self.delimiter, encoding)
        return read_lines(file, split.start, length, encoding)

    def _holds_a_line_end(self, file: BinaryIO) -> bool:
        ends = [self.delimiter.encode()] if self.delimiter else [b"\n", b"\r"]
        for at in range(self.split.start, self.split.end, CHUNK):
            file.seek(at)
            data = file.read(min(CHUNK, self.split.end - at) + len(ends[0]))
            if any(end in data for end in ends):
                return True
        return False

    def _without_bom(self, lines: Iterable[tuple[int, str]], encoding: str) -> Iterator[tuple[int, str]]:
        lines = iter(lines)
        for offset, line in lines:
            if offset > 0:
                return chain([(offset, line)], lines)
            only_a_bom = line == BOM and input_size(self.split.path) == len(BOM.encode(encoding))
            if not (only_a_bom or self.split.follows):
                return chain([(offset, line.removeprefix(BOM))], lines)
        return lines

    def _line_end(self, file: BinaryIO, start: int, line: str, encoding: str) -> int:
        """Where the line that was read from here ends, with whatever ends it."""
        bom = BOM.encode(encoding, "ignore")
        if start == 0 and file.seek(0) == 0 and file.read(len(bom)) == bom:
            start = len(bom)
        stop = file.seek(start + len(line.encode(encoding, "replace")))
        ends = [
            end.encode(encoding) for end in ([self.delimiter] if self.delimiter else ["\r\n", "\n", "\r"])
        ]
        after = file.read(len(ends[0]))
        return stop + next((len(end) for end in ends if after.startswith(end)), 0)


class KeyValueLineRecordReader(LineRecordReader):
    """Key: the line up to its first separator. Value: the rest, which is empty if there is none."""

    def __init__(
        self, split: FileSplit, context: Any = None, *, separator: str = "\t", **options: Any
    ) -> None:
        super().__init__(split, context, **options)
        if not separator:
            raise MRLabError("The key and value separator is empty. Give one, such as separator=','.")
        self.separator = separator

    def __iter__(self) -> Iterator[Pair]:
        for _, line in super().__iter__():
            key, _, value = line.partition(self.separator)
            yield key, value


class FixedLengthRecordReader(RecordReader):
    """Key: the record's byte offset. Value: its bytes."""

    def __init__(self, split: FileSplit, context: Any = None, *, record_length: int) -> None:
        super().__init__(split, context)
        self.length = record_length

    def __iter__(self) -> Iterator[Pair]:
        split, cursor, size = self.split, self.cursor, self.length
        cursor.end = lambda: cursor.start + size
        with open_input(split.path) as file:
            length = ALL_OF_IT if codec_of(split.path) else split.length
            for cursor.start, record in read_fixed(file, split.start, length, size):
                if len(record) < size:
                    raise MRLabError(
                        f"Partial record(length = {len(record)}) found at the end of split: offset {cursor.start} "
                        f"of {split.name}. Is record_length={size} right, and does it count any line end?"
                    )
                yield cursor.start, record


class SequenceFileRecordReader(RecordReader):
    """The stored keys and values. A split owns the records after each sync marker that it holds."""

    def __init__(self, split: FileSplit, context: Any = None, *, types: Types | None = None) -> None:
        super().__init__(split, context)
        self.types = types

    def __iter__(self) -> Iterator[Pair]:
        split, cursor, end = self.split, self.cursor, self.split.end
        cursor.end = lambda: end
        for stretch in read_stretches(split.path, split.start, split.end, self.types):
            for cursor.start, end, key, value in zip(*stretch):  # noqa: B007 (the cursor reads it)
                yield key, value
