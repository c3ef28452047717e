"""An input format answers two questions: how are files split, and which reader reads a split?"""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from mrlab.errors import MRLabError
from mrlab.formats import readers
from mrlab.formats.listing import InputFile, Listing, list_files
from mrlab.formats.splits import CombineFileSplit, FileSplit, Split
from mrlab.io.codecs import codec_of
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE
from mrlab.io.sequence_reader import read_header
from mrlab.io.text_files import can_start_anywhere, text_encoding
from mrlab.io.types import declared_types
from mrlab.io.writables import BytesWritable, Types
from mrlab.options import Flag, Options, Words, at_least, of_type
from mrlab.stages import Pair
from mrlab.stages.split import combine_files, cut_into_pieces, split_by_lines, split_file, split_size
from mrlab.stages.write import SYNC_INTERVAL

Paths = Iterable[str | os.PathLike[str]]


class FileInputFormat(Options, sealed=True):
    """The base of all input formats. Yours needs `create_record_reader`, and often `is_splitable`."""

    block_size: Annotated[int, at_least(1)] = 32 * 2**20
    min_split_size: Annotated[int, at_least(0)] = 0
    max_split_size: Annotated[int | None, at_least(1)] = None
    maps: Annotated[int, at_least(1)] = 1
    recursive: Flag = False
    ignore_folders: Flag = False
    _stages: Mapping[str, Callable[..., Any]] = {}

    def with_stages(self, stages: Mapping[str, Callable[..., Any]]) -> "FileInputFormat":
        """This format, with a learner's own split and read in place of the built-in ones."""
        if not (stages or self._stages):
            return self
        vars(changed := self.replace())["_stages"] = stages
        return changed

    def list_files(self, paths: Paths) -> Listing:
        return list_files(paths, self.recursive, self.ignore_folders)

    def is_splitable(self, path: Path) -> bool:
        """A compressed file can only be read from its start."""
        return codec_of(path) is None

    def split_size(self) -> int:
        return split_size(self.block_size, self.min_split_size, self.max_split_size)

    def get_splits(self, files: list[InputFile]) -> Iterable[Split]:
        split, size = self._stages.get("split", split_file), self.split_size()
        if self.maps > 1:  # The hint of Hadoop's older API: no split is longer than an even share.
            share = sum(file.size for file in files) // self.maps or 1
            size = self.replace(max_split_size=min(share, self.max_split_size or share)).split_size()
        for file in files:
            ranges = split(file.size, size) if self.is_splitable(file.path) else [(0, file.size)]
            yield from (FileSplit(file.path, start, length, file.name) for start, length in ranges)

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        """Any iterable of (key, value) pairs; a generator will do."""
        raise MRLabError(f"{type(self).__name__} needs a method create_record_reader(self, split, context).")

    def stored_types(self, split: Split) -> Types | None:
        """The types that the file itself names, which a job with no mapper keeps."""
        return None


class TextInputFormat(FileInputFormat, sealed=True):
    """A record is a line, keyed by its byte offset. `delimiter` replaces the usual line ends."""

    delimiter: Annotated[str | None, of_type(str)] = None
    encoding: Words = "utf-8"

    def is_splitable(self, path: Path) -> bool:
        return super().is_splitable(path) and can_start_anywhere(
            text_encoding(path, self.encoding), self.delimiter
        )

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        return readers.LineRecordReader(split, context, **self._line_options())

    def _line_options(self) -> dict[str, Any]:
        return {"delimiter": self.delimiter, "encoding": self.encoding, "read": self._stages.get("read")}


class KeyValueTextInputFormat(TextInputFormat, sealed=True):
    """A record is a line, cut in two at its first `separator`."""

    separator: Words = "\t"

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        return readers.KeyValueLineRecordReader(
            split, context, separator=self.separator, **self._line_options()
        )


class NLineInputFormat(TextInputFormat, sealed=True):
    """Lines, with `lines_per_split` of them for each map task."""

    lines_per_split: Annotated[int, at_least(1)] = 1

    def get_splits(self, files: list[InputFile]) -> Iterable[Split]:
        for file in files:
            whole = FileSplit(file.path, 0, file.size, file.name)
            if not self.is_splitable(file.path):
                yield whole
                continue
            starts = (offset for offset, _ in readers.LineRecordReader(whole, encoding=self.encoding))
            for number, (start, length) in enumerate(split_by_lines(file.size, starts, self.lines_per_split)):
                yield FileSplit(file.path, start, length, file.name, follows=number > 0 and start == 0)


class FixedLengthInputFormat(FileInputFormat, sealed=True):
    """A record is `record_length` bytes, keyed by its byte offset."""

    record_length: Annotated[int | None, at_least(1)] = None

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        if not self.record_length or self.record_length > LARGEST_RECORD:
            raise MRLabError(
                f"Fixed record length {self.record_length or 0} is invalid: it is missing or {TOO_LARGE}. "
                "Give FixedLengthInputFormat(record_length=...)."
            )
        return readers.FixedLengthRecordReader(split, context, record_length=self.record_length)


class CombineFileInputFormat(FileInputFormat, sealed=True):
    """Many small files for one map task. `create_record_reader` is called for each piece of a split."""

    def get_splits(self, files: list[InputFile]) -> Iterable[Split]:
        pieces = (
            (file, start, length)
            for file in files
            for start, length in cut_into_pieces(
                file.size, self.max_split_size if self.is_splitable(file.path) else None
            )
        )
        for packed in combine_files(pieces, self.max_split_size):
            yield CombineFileSplit(
                tuple(FileSplit(file.path, start, length, file.name) for file, start, length in packed)
            )


class CombineTextInputFormat(CombineFileInputFormat, TextInputFormat, sealed=True):
    """Lines, from splits that each hold about `max_split_size` bytes of several files."""


class SequenceFileInputFormat(FileInputFormat, sealed=True):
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
        return readers.SequenceFileRecordReader(split, context, types=declared_types(self.types))

    def stored_types(self, split: Split) -> Types | None:
        if type(self).create_record_reader is not SequenceFileInputFormat.create_record_reader:
            return None
        header = read_header(path := split.pieces[0].path)
        if len(header.to_bytes()) >= path.stat().st_size:  # An empty file may name any types.
            return None
        key, value = declared_types(self.types) or header.types()
        return key or BytesWritable, value or BytesWritable


class WholeFileInputFormat(FileInputFormat, sealed=True):
    """A record is a whole file: None, and its bytes. Hadoop has no such class; every course writes one."""

    def is_splitable(self, path: Path) -> bool:
        return False

    def create_record_reader(self, split: FileSplit, context: Any) -> Iterable[Pair]:
        if split.length > LARGEST_RECORD:
            raise MRLabError(
                f"{split.name} is {TOO_LARGE} for one record. Read it with a format that splits."
            )
        yield None, split.path.read_bytes()
