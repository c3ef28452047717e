"""Records are sized, stored and printed a thousand at a time, so that Python's built-ins do the looping."""

import marshal
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter, sub
from typing import Any, NamedTuple

from mrlab.io.java import ONE_BYTE
from mrlab.io.writables import Types, Writable, with_lengths
from mrlab.stages import Pair

CHUNK_BYTES = 2**16
CHUNK_RECORDS = 1024
"""Few enough that the chunks which a task has open fit in the processor's cache."""


class Chunk(NamedTuple):
    columns: list[list[Any]]
    """The keys, the values, and any further column of plain numbers."""
    size: int
    """The bytes that these records take in an IFile."""


def chunks_of(records: Iterable[tuple[Any, ...]], types: Types, columns: int = 2) -> Iterator[Chunk]:
    """Chunks grow while records are small, and shrink when they are large.

    A record that was just checked has its size after its columns, which saves working that out again.
    """
    records, count = iter(records), 16
    while rows := list(islice(records, count)):
        found = [list(map(itemgetter(column), rows)) for column in range(len(rows[0]))]
        if len(found) > columns:
            size = _with_both_lengths(found.pop(), found[0], types[0])
        else:
            size = sum(type.ifile_size(column) for type, column in zip(types, found))
        yield Chunk(found, size)
        count = max(1, min(8 * count, CHUNK_RECORDS, count * CHUNK_BYTES // size))


def _with_both_lengths(sizes: list[int], keys: list[Any], key_type: Writable) -> int:
    if max(sizes) <= ONE_BYTE:
        return sum(sizes) + 2 * len(sizes)
    key_sizes = key_type.sizes(keys)
    return with_lengths(key_sizes) + with_lengths(list(map(sub, sizes, key_sizes)))


def packed(columns: list[list[Any]], types: Types) -> bytes:
    """In Python's `marshal` format, which Python reads many times faster than it could parse Hadoop's."""
    keys, values, *others = columns
    return marshal.dumps([types[0].stored(keys), types[1].stored(values), *others])


def unpacked(data: bytes, types: Types) -> list[list[Any]]:
    keys, values, *others = marshal.loads(data)
    return [types[0].loaded(keys), types[1].loaded(values), *others]


def once_settled(chunks: Iterable[Chunk], types: Types) -> Iterator[Chunk]:
    """The same chunks, when their types can widen no more. Until then they wait on disk."""
    chunks = iter(chunks)
    if not any(type.is_open for type in types):
        return chunks
    import tempfile

    file, waiting = tempfile.TemporaryFile(), []  # noqa: SIM115 (`read_back` closes it)
    while any(type.is_open for type in types) and (chunk := next(chunks, None)):
        waiting.append((file.write(packed(chunk.columns, types)), chunk.size))

    def read_back() -> Iterator[Chunk]:
        with file:
            file.seek(0)
            yield from (Chunk(unpacked(file.read(length), types), size) for length, size in waiting)

    return chain(read_back(), chunks)


def pairs_in(chunks: Iterable[Chunk]) -> Iterator[Pair]:
    return chain.from_iterable(zip(*chunk.columns) for chunk in chunks)
