"""Output: each reduce task (or map task, if there are no reducers) writes one part file."""

import codecs
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

from mrlab.errors import MRLabError, blame, brief
from mrlab.io.batch import Batch, Pair, pairs_in
from mrlab.io.codecs import codec_named
from mrlab.io.lines import encoding_named
from mrlab.io.sequence_writer import BLOCK_SIZE, SYNC_INTERVAL, new_header, sequence_file
from mrlab.io.writables import NullWritable, Types
from mrlab.options import Options


class FileOutputFormat(Options):
    """The base of all output formats. Yours needs `write`, and may set an `extension`."""

    extension: str = ""

    def part_name(self, kind: str, number: int) -> str:
        """`kind` is "r" for a reduce task and "m" for a map task.

        >>> FileOutputFormat().part_name("r", 2)
        'part-r-00002'
        """
        return f"part-{kind}-{number:05}{self.extension}"

    def write(self, file: BinaryIO, records: Iterator[Pair], context: Any) -> None:
        """Write all of one task's pairs to its open part file. Hadoop: RecordWriter."""
        raise MRLabError(f"{type(self).__name__} needs a method write(self, file, records, context).")

    def write_batches(self, file: BinaryIO, batches: Iterable[Batch], types: Types, context: Any) -> None:
        with blame("output format"):
            self.write(file, pairs_in(batches), context)


class TextOutputFormat(FileOutputFormat):
    """A line for each pair: key, `separator`, value. A side that is None is left out, separator and all."""

    separator: str = "\t"
    encoding: str = "utf-8"
    codec: str | None = None

    def part_name(self, kind: str, number: int) -> str:
        return super().part_name(kind, number) + (codec_named(self.codec).suffix if self.codec else "")

    def write_batches(self, file: BinaryIO, batches: Iterable[Batch], types: Types, context: Any) -> None:
        encoding_named(self.encoding)
        chunks = codecs.iterencode((self.lines(batch, types) for batch in batches), self.encoding)
        try:
            file.writelines(codec_named(self.codec).pack(chunks) if self.codec else chunks)
        except UnicodeEncodeError as error:
            lacking = brief(error.object[error.start : error.end])
            raise MRLabError(
                f"{self.encoding} cannot hold {lacking}. Write with encoding='utf-8'."
            ) from error

    def lines(self, batch: Batch, types: Types) -> str:
        """
        >>> from mrlab import DoubleWritable, Text
        >>> TextOutputFormat().lines(Batch(["sun"], [1.5e8]), (Text, DoubleWritable))
        'sun\\t1.5E8\\n'
        """
        sides = [type.texts(column) for type, column in zip(types, batch) if type is not NullWritable]
        if not sides:
            return ""
        return "\n".join(sides[0] if len(sides) == 1 else map(self.separator.join, zip(*sides))) + "\n"


class SequenceFileOutputFormat(FileOutputFormat):
    """Typed binary pairs. `compression` is "none", "record" or "block"; `sync` fixes the 16-byte marker."""

    compression: str | None = None
    codec: str | None = None
    metadata: Mapping[str, str] | None = None
    sync: bytes | None = None
    sync_interval: int = SYNC_INTERVAL
    block_size: int = BLOCK_SIZE

    def write_batches(self, file: BinaryIO, batches: Iterable[Batch], types: Types, context: Any) -> None:
        header = new_header(types, self.compression, self.codec, self.metadata, self.sync)
        file.writelines(sequence_file(header, batches, types, self.sync_interval, self.block_size))
