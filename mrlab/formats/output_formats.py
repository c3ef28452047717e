"""Output: each reduce task (or map task, if there are no reducers) writes one part file."""

import codecs
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, BinaryIO

from mrlab.errors import MRLabError, blame, brief
from mrlab.io.chunks import Chunk, once_settled, pairs_in
from mrlab.io.codecs import codec_named
from mrlab.io.sequence_writer import BLOCK_SIZE, new_header, sequence_file
from mrlab.io.text_files import encoding_named
from mrlab.io.union import members_of
from mrlab.io.writables import NullWritable, Types, Writable
from mrlab.options import Flag, Options, Words, at_least
from mrlab.stages import Pair
from mrlab.stages.write import SYNC_INTERVAL, text_lines


class FileOutputFormat(Options, sealed=True):
    """The base of all output formats. Yours needs `write`, and may set an `extension`."""

    extension: Words = ""
    old_names: Flag = False

    @property
    def of_files(self) -> "FileOutputFormat":
        """The format that writes each file."""
        return self

    def with_files_as(self, format: "FileOutputFormat") -> "FileOutputFormat":
        return format

    def part_name(self, kind: str, number: int) -> str:
        """`kind` is "r" for a reduce task and "m" for a map task. Hadoop's older API leaves it out.

        >>> FileOutputFormat().part_name("r", 2)
        'part-r-00002'
        """
        return ("part-" if self.old_names else f"part-{kind}-") + f"{number:05}{self.extension}"

    def write(self, file: BinaryIO, records: Iterator[Pair], context: Any) -> None:
        """Write all of one task's pairs to its open part file. Hadoop: RecordWriter."""
        raise MRLabError(f"{type(self).__name__} needs a method write(self, file, records, context).")

    def write_chunks(self, file: BinaryIO, chunks: Iterable[Chunk], types: Types, context: Any) -> None:
        with blame("output format"):
            self.write(file, pairs_in(chunks), context)


class TextOutputFormat(FileOutputFormat, sealed=True):
    """A line for each pair: key, `separator`, value. A side that is None is left out, separator and all."""

    separator: Words = "\t"
    encoding: Words = "utf-8"
    codec: str | None = None

    def part_name(self, kind: str, number: int) -> str:
        return super().part_name(kind, number) + (codec_named(self.codec).suffix if self.codec else "")

    def write_chunks(self, file: BinaryIO, chunks: Iterable[Chunk], types: Types, context: Any) -> None:
        encoding_named(self.encoding)
        encoded = codecs.iterencode((self._text(chunk, types) for chunk in chunks), self.encoding)
        try:
            file.writelines(codec_named(self.codec).pack(encoded) if self.codec else encoded)
        except UnicodeEncodeError as error:
            lacking = brief(error.object[error.start : error.end])
            raise MRLabError(
                f"{self.encoding} cannot hold {lacking}. Write with TextOutputFormat(encoding='utf-8')."
            ) from error

    def _text(self, chunk: Chunk, types: Types) -> str:
        return "".join(text_lines(zip(*map(_texts_or_none, types, chunk.columns)), self.separator))


def _texts_or_none(type: Writable, values: list[Any]) -> list[Any]:
    if NullWritable not in members_of(type):
        return type.texts(values)
    return [None if value is None else text for value, text in zip(values, type.texts(values))]


class SequenceFileOutputFormat(FileOutputFormat, sealed=True):
    """Typed binary pairs. `compression` is "none", "record" or "block"; `sync` fixes the 16-byte marker."""

    compression: str | None = None
    codec: str | None = None
    metadata: Mapping[str, str] | None = None
    sync: bytes | None = None
    sync_interval: Annotated[int, at_least(0)] = SYNC_INTERVAL
    block_size: Annotated[int, at_least(1)] = BLOCK_SIZE

    def write_chunks(self, file: BinaryIO, chunks: Iterable[Chunk], types: Types, context: Any) -> None:
        chunks = once_settled(chunks, types)  # The header must name them.
        header = new_header(types, self.compression, self.codec, self.metadata, self.sync)
        file.writelines(sequence_file(header, chunks, types, self.sync_interval, self.block_size))
