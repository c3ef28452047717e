"""Records are sized, stored and printed some thousands at a time, so that Python's built-ins do the looping."""

import marshal
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from mrlab.io.writables import Types
from mrlab.stages import Pair

CHUNK_BYTES = 2**18
CHUNK_RECORDS = 4096


class Chunk(NamedTuple):
    columns: list[list[Any]]
    """The keys, the values, and any further column of plain numbers."""
    size: int
    """The bytes that these records take in an IFile."""


def chunks_of(records: Iterable[tuple[Any, ...]], types: Types, columns: int = 2) -> Iterator[Chunk]:
    """Chunks grow while records are small, and shrink when they are large."""
    records, count = iter(records), 16
    while rows := list(islice(records, count)):
        found = [list(map(itemgetter(column), rows)) for column in range(columns)]
        size = sum(type.ifile_size(column) for type, column in zip(types, found))
        yield Chunk(found, size)
        count = max(1, min(8 * count, CHUNK_RECORDS, count * CHUNK_BYTES // size))


def once_settled(chunks: Iterable[Chunk], types: Types) -> Iterator[Chunk]:
    """The same chunks, when their types can widen no more. Until then they wait on disk."""
    chunks = iter(chunks)
    if not any(type.is_open for type in types):
        return chunks
    import tempfile

    file, sizes = tempfile.TemporaryFile(), []  # noqa: SIM115 (`waiting` closes it)
    while any(type.is_open for type in types) and (chunk := next(chunks, None)):
        marshal.dump([type.stored(column) for type, column in zip(types, chunk.columns)], file)
        sizes.append(chunk.size)

    def waiting() -> Iterator[Chunk]:
        with file:
            file.seek(0)
            for size in sizes:
                yield Chunk([type.loaded(column) for type, column in zip(types, marshal.load(file))], size)

    return chain(waiting(), chunks)


def pairs_in(chunks: Iterable[Chunk]) -> Iterator[Pair]:
    return chain.from_iterable(zip(*chunk.columns) for chunk in chunks)
