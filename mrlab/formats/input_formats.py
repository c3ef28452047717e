"""An input format answers two questions: how are files split, and which reader reads a split?"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError
from mrlab.formats.listing import InputFile, Listing, list_files
from mrlab.io.codecs import codec_of
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE
from mrlab.io.lines import can_start_anywhere, read_lines
from mrlab.io.sequence_reader import read_header
from mrlab.io.sequence_writer import SYNC_INTERVAL
from mrlab.io.types import declared_types
from mrlab.io.writables import BytesWritable, Types
from mrlab.options import Options
from mrlab.stages import Pair, read
from mrlab.stages.split import FileSplit, Split, combine_files, split_by_lines, split_file, split_size

Paths = Iterable[str | os.PathLike[str]]


class FileInputFormat(Options):
    """The base of all input formats. Yours needs `create_record_reader`, and often `is_splitable`."""

    block_size: int = 32 * 2**20
    min_split_size: int = 0
    max_split_size: int | None = None
    recursive: bool = False
    ignore_folders: bool = False

    def list_files(self, paths: Paths) -> Listing:
        return list_files(paths, self.recursive, self.ignore_folders)

    def is_splitable(self, path: Path) -> bool:
        """A compressed file can only be read from its start."""
        return codec_of(path) is None

    def split_size(self) -> int:
        return split_size(self.block_size, self.min_split_size, self.max_split_size)

    def get_splits(self, files: list[InputFile]) -> Iterable[Split]:
        for file in files:
            yield from split_file(file, self.split_size() if self.is_splitable(file.path) else file.size + 1)

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        """Any iterable of (key, value) pairs; a generator will do."""
        raise MRLabError(f"{type(self).__name__} needs a method create_record_reader(self, split, context).")

    def stored_types(self, split: Split) -> Types | None:
        """The types that the file itself names, which a job with no mapper keeps."""
        return None


class TextInputFormat(FileInputFormat):
    """A record is a line, keyed by its byte offset. `delimiter` replaces the usual line ends."""

    delimiter: str | None = None
    encoding: str = "utf-8"

    def is_splitable(self, path: Path) -> bool:
        return super().is_splitable(path) and can_start_anywhere(self.encoding, self.delimiter)

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        return read.LineRecordReader(split, context, delimiter=self.delimiter, encoding=self.encoding)


class KeyValueTextInputFormat(TextInputFormat):
    """A record is a line, cut in two at its first `separator`."""

    separator: str = "\t"

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        return read.KeyValueLineRecordReader(
            split, context, separator=self.separator, delimiter=self.delimiter, encoding=self.encoding
        )


class NLineInputFormat(TextInputFormat):
    """Lines, with `lines_per_split` of them for each map task."""

    lines_per_split: int = 1

    def get_splits(self, files: list[InputFile]) -> Iterable[Split]:
        for file in files:
            if self.is_splitable(file.path):
                stretches = read_lines(file.path, encoding=self.encoding)
                starts = (start for bounds, _ in stretches for start in bounds[:-1])
                yield from split_by_lines(file, starts, self.lines_per_split)
            else:
                yield FileSplit(file.path, 0, file.size, file.name)


class FixedLengthInputFormat(FileInputFormat):
    """A record is `record_length` bytes, keyed by its byte offset."""

    record_length: int | None = None

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        if not self.record_length or self.record_length > LARGEST_RECORD:
            raise MRLabError(
                f"Fixed record length {self.record_length or 0} is invalid: it is missing or {TOO_LARGE}. "
                "Give FixedLengthInputFormat(record_length=...)."
            )
        return read.FixedLengthRecordReader(split, context, record_length=self.record_length)


class CombineFileInputFormat(FileInputFormat):
    """Many small files for one map task. `create_record_reader` is called for each piece of a split."""

    def get_splits(self, files: list[InputFile]) -> Iterable[Split]:
        return combine_files(files, self.max_split_size, self.is_splitable)


class CombineTextInputFormat(CombineFileInputFormat, TextInputFormat):
    """Lines, from splits that each hold about `max_split_size` bytes of several files."""


class SequenceFileInputFormat(FileInputFormat):
    """The records of SequenceFiles. `types` reads them as your own (key type, value type)."""

    types: tuple[Any, Any] | None = None

    def list_files(self, paths: Paths) -> Listing:
        """A MapFile is a folder of two SequenceFiles, `data` and `index`. Only the first is input."""
        return list_files(paths, self.recursive, self.ignore_folders, map_files=True)

    def is_splitable(self, path: Path) -> bool:
        return True

    def split_size(self) -> int:
        return max(super().split_size(), SYNC_INTERVAL)

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        return read.SequenceFileRecordReader(split, context, types=declared_types(self.types))

    def stored_types(self, split: Split) -> Types | None:
        if type(self).create_record_reader is not SequenceFileInputFormat.create_record_reader:
            return None
        header = read_header(path := split.pieces[0].path)
        if len(header.to_bytes()) >= path.stat().st_size:  # An empty file may name any types.
            return None
        key, value = declared_types(self.types) or header.types()
        return key or BytesWritable, value or BytesWritable


class WholeFileInputFormat(FileInputFormat):
    """A record is a whole file: None, and its bytes. Hadoop has no such class; every course writes one."""

    def is_splitable(self, path: Path) -> bool:
        return False

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        if split.length > LARGEST_RECORD:
            raise MRLabError(
                f"{split.name} is {TOO_LARGE} for one record. Read it with a format that splits."
            )
        yield None, split.path.read_bytes()
