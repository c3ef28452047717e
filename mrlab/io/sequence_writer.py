"""Writing a SequenceFile. Hadoop: SequenceFile.Writer."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.io.chunks import Chunk
from mrlab.io.codecs import Codec, codec_named
from mrlab.io.java import ONE_BYTE, vint
from mrlab.io.limits import LARGEST_RECORD, MOST_IN_BLOCK, TOO_LARGE
from mrlab.io.sequence_header import Header, fields_metadata
from mrlab.io.writables import Types
from mrlab.stages.write import SYNC_ESCAPE, SYNC_INTERVAL, sequence_records

BLOCK_SIZE = 1_000_000
Serialised = Iterable[tuple[bytes, bytes]]


def new_header(
    types: Types,
    compression: str | None,
    codec: str | None,
    metadata: Mapping[str, str] | None,
    sync: bytes | None,
) -> Header:
    """A codec alone compresses each record; a compression alone uses deflate."""
    compression = str(compression or ("record" if codec else "none")).lower()
    if compression not in ("none", "record", "block"):
        raise MRLabError(f"compression is 'none', 'record' or 'block', not {brief(compression)}.")
    if sync is not None and (not isinstance(sync, bytes) or len(sync) != 16):
        raise MRLabError(f"A sync marker is exactly 16 bytes, not {brief(sync)}.")
    metadata = metadata or {}
    if not isinstance(metadata, Mapping) or not all(
        isinstance(t, str) for t in [*metadata, *metadata.values()]
    ):
        raise MRLabError(f"Metadata maps str to str, unlike {brief(metadata)}.")
    return Header(
        types[0].java_class,
        types[1].java_class,
        compression,
        None if compression == "none" else codec_named(codec or "deflate"),
        {**metadata, **fields_metadata(types)},
        # Random, because a value may itself be a SequenceFile, and must not hold this file's marker.
        sync or os.urandom(16),
    )


def sequence_file(
    header: Header,
    chunks: Iterable[Chunk],
    types: Types,
    sync_interval: int = SYNC_INTERVAL,
    block_size: int = BLOCK_SIZE,
) -> Iterator[bytes]:
    """The bytes of a whole file, a little at a time."""

    def serialise(chunk: Chunk) -> Serialised:
        keys, values = (type.dump(column) for type, column in zip(types, chunk.columns))
        if chunk.size > LARGEST_RECORD:
            _check_size(max(len(key) + len(value) for key, value in zip(keys, values)))
        if header.codec and header.compression == "record":  # Only the value is compressed.
            values = list(map(header.codec.compress, values))
            _check_size(max(len(key) + len(value) for key, value in zip(keys, values)))
        return zip(keys, values)

    start, serialised = header.to_bytes(), chain.from_iterable(map(serialise, chunks))
    if header.codec and header.compression == "block":
        return chain([start], _in_threads(_blocks(serialised, header.sync, header.codec, block_size)))
    return chain([start], sequence_records(serialised, header.sync, len(start), sync_interval))


def _blocks(
    serialised: Serialised, sync: bytes, codec: Codec, block_size: int
) -> Iterator[Callable[[], bytes]]:
    """Each block is a sync, a count, and four compressed columns: key lengths, keys, value lengths, values."""

    def block(keys: list[bytes], values: list[bytes]) -> Callable[[], bytes]:
        _check_size(size)
        columns = [_lengths(keys), b"".join(keys), _lengths(values), b"".join(values)]
        return partial(_packed_block, SYNC_ESCAPE + sync + vint(len(keys)), columns, codec)

    keys: list[bytes] = []
    values: list[bytes] = []
    size = 0
    for key, value in serialised:
        keys.append(key)
        values.append(value)
        size += len(key) + len(value)
        if size >= block_size or len(keys) == MOST_IN_BLOCK:
            yield block(keys, values)
            keys, values, size = [], [], 0
    if keys:
        yield block(keys, values)


def _lengths(strings: list[bytes]) -> bytes:
    lengths = list(map(len, strings))
    return bytes(lengths) if max(lengths) <= ONE_BYTE else b"".join(map(vint, lengths))


def _packed_block(start: bytes, columns: list[bytes], codec: Codec) -> bytes:
    packed = list(map(codec.compress, columns))
    _check_size(max(map(len, packed)))
    return start + b"".join(vint(len(column)) + column for column in packed)


def _in_threads(jobs: Iterable[Callable[[], bytes]]) -> Iterator[bytes]:
    """The results in order. Compression lets other threads run, so the next blocks fill meanwhile."""
    if sys.platform == "emscripten":  # A browser has no threads.
        yield from (job() for job in jobs)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as threads:
        running: deque[Any] = deque()
        for job in jobs:
            running.append(threads.submit(job))
            if len(running) > 2:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _check_size(size: int) -> None:
    if size > LARGEST_RECORD:
        raise MRLabError(f"A record or block of {size} bytes is {TOO_LARGE}. Cut it into several records.")
