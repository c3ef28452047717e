"""Spill files: runs of records on disk, which are read back a chunk at a time.

A segment reports the size of Hadoop's IFile for its records. On disk it is kept in Python's
`marshal` format, which Python reads many times faster than it could parse an IFile.
"""

import marshal
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mrlab.io import ifile
from mrlab.io.batch import Batch
from mrlab.io.codecs import codec_named
from mrlab.io.writables import Types

CHUNK_BYTES = 2**18
Columns = tuple[list[Any], ...]
"""Keys, values, and any further columns of plain numbers."""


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

    def columns(self, types: Types) -> Iterator[Columns]:
        for offset, length in self.chunks:
            # Opened anew for each chunk, so that a merge of thousands of segments holds no file open.
            with open(self.path, "rb", buffering=0) as file:
                file.seek(offset)
                data = file.read(length)
            if self.codec:
                data = b"".join(codec_named(self.codec).unpack([data]))
            keys, values, *others = marshal.loads(data)
            yield types[0].loaded(keys), types[1].loaded(values), *others

    def read(self, types: Types) -> Iterator[Batch]:
        return (Batch(keys, values) for keys, values, *_ in self.columns(types))

    def write(self, batches: Iterable[Columns], types: Types) -> "Segment":
        """Add these records at the end of the file."""
        for _ in self.copy(batches, types):
            pass
        return self

    def copy(self, batches: Iterable[Any], types: Types) -> Iterator[Any]:
        """Write the batches as they pass."""
        waiting: list[list[Any]] = []
        size = 0
        for batch in batches:
            waiting = [old.__iadd__(new) for old, new in zip(waiting or [[] for _ in batch], batch)]
            size += sum(ifile.stored_size(type.sizes(column)) for type, column in zip(types, batch))
            if size >= CHUNK_BYTES:
                self._store(waiting, size, types)
                waiting, size = [], 0
            yield batch
        if size:
            self._store(waiting, size, types)
        if self.codec:
            self.size = sum(map(len, ifile.ifile(self.read(types), types, codec_named(self.codec))))

    def _store(self, columns: list[list[Any]], size: int, types: Types) -> None:
        count = len(columns[0])
        step = -(-count // max(1, size // CHUNK_BYTES))
        with open(self.path, "ab") as file:
            for at in range(0, count, step):
                keys, values, *others = (column[at : at + step] for column in columns)
                data = marshal.dumps([types[0].stored(keys), types[1].stored(values), *others])
                self.largest_chunk = max(self.largest_chunk, len(data))
                if self.codec:
                    data = codec_named(self.codec).compress(data)
                self.chunks.append((file.tell(), file.write(data)))
        self.records += count
        self.size += size
