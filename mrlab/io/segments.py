"""Spill files: runs of records on disk, which are read back a chunk at a time.

A segment reports the size of Hadoop's IFile for its records. On disk its chunks are `packed`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, starmap
from typing import Any

from mrlab.io import ifile
from mrlab.io.chunks import Chunk, packed, unpacked
from mrlab.io.codecs import codec_named
from mrlab.io.writables import Types


@dataclass(slots=True)
class Segment:
    """One partition's records within a spill file."""

    name: str
    partition: int
    path: str
    codec: str | None = None
    records: int = 0
    size: int = ifile.EMPTY_SIZE
    chunks: list[tuple[int, int]] = field(default_factory=list)
    """The offset and length of each chunk in the file."""
    largest_chunk: int = 0

    def read(self, types: Types) -> Iterator[Any]:
        """The records, one at a time."""
        return chain.from_iterable(starmap(zip, self._columns(types)))

    def _columns(self, types: Types) -> Iterator[list[list[Any]]]:
        for data in self.stored_chunks():
            yield unpacked(b"".join(codec_named(self.codec).unpack([data])) if self.codec else data, types)

    def stored_chunks(self) -> Iterator[bytes]:
        for offset, length in self.chunks:
            # Opened anew for each chunk, so that a merge of thousands of segments holds no file open.
            with open(self.path, "rb", buffering=0) as file:
                file.seek(offset)
                data = file.read(length)
            yield data

    def extend(self, other: "Segment", types: Types) -> None:
        """Add another segment's records after these."""
        with open(self.path, "ab") as file:
            self.chunks += [(file.tell(), file.write(data)) for data in other.stored_chunks()]
        self.records += other.records
        self.size += other.size - ifile.EMPTY_SIZE
        self.largest_chunk = max(self.largest_chunk, other.largest_chunk)
        self._measure_compressed(types)

    def write(self, chunks: Iterable[Chunk], types: Types) -> "Segment":
        """Add these records at the end of the file."""
        for _ in self.copy(chunks, types):
            pass
        return self

    def copy(self, chunks: Iterable[Chunk], types: Types) -> Iterator[Chunk]:
        """Write the chunks as they pass."""
        for chunk in chunks:
            data = packed(chunk.columns, types)
            self.largest_chunk = max(self.largest_chunk, len(data))
            if self.codec:
                data = codec_named(self.codec).compress(data)
            with open(self.path, "ab") as file:
                self.chunks.append((file.tell(), file.write(data)))
            self.records += len(chunk.columns[0])
            self.size += chunk.size
            yield chunk
        self._measure_compressed(types)

    def _measure_compressed(self, types: Types) -> None:
        if self.codec:
            self.size = sum(map(len, ifile.ifile(self._columns(types), types, codec_named(self.codec))))
