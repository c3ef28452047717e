"""Writing a SequenceFile. Hadoop: SequenceFile.Writer."""

import os
import struct
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.io.batch import Batch
from mrlab.io.codecs import Codec, codec_named
from mrlab.io.java import vint
from mrlab.io.limits import LARGEST_RECORD, MOST_IN_BLOCK, TOO_LARGE
from mrlab.io.sequence_header import SYNC_ESCAPE, Header, fields_metadata
from mrlab.io.writables import Types, VIntWritable

SYNC_INTERVAL = 102_400
BLOCK_SIZE = 1_000_000
Serialised = Iterable[tuple[list[bytes], list[bytes]]]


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
    batches: Iterable[Batch],
    types: Types,
    sync_interval: int = SYNC_INTERVAL,
    block_size: int = BLOCK_SIZE,
) -> Iterator[bytes]:
    """The bytes of a whole file, in chunks."""
    serialised = ((types[0].dump(keys), types[1].dump(values)) for keys, values in batches)
    yield (start := header.to_bytes())
    if header.compression == "block" and header.codec:
        yield from _in_threads(_blocks(serialised, header.sync, header.codec, block_size))
    else:
        yield from _records(serialised, header, len(start), sync_interval)


def _records(serialised: Serialised, header: Header, since_sync: int, sync_interval: int) -> Iterator[bytes]:
    """Each record is its length, its key's length, the key and the value. Only a value is compressed."""
    lengths = struct.Struct(">ii").pack
    for keys, values in serialised:
        if header.codec:
            _check_size(max(map(len, values), default=0))
            values = list(map(header.codec.compress, values))
        parts: list[bytes] = []
        for key, value in zip(keys, values):
            if since_sync >= sync_interval:
                parts.append(SYNC_ESCAPE + header.sync)
                since_sync = 0
            if (length := len(key) + len(value)) > LARGEST_RECORD:
                _check_size(length)
            parts += lengths(length, len(key)), key, value
            since_sync += 8 + length
        yield b"".join(parts)


def _blocks(
    serialised: Serialised, sync: bytes, codec: Codec, block_size: int
) -> Iterator[Callable[[], bytes]]:
    """Each block is a sync, a count, and four compressed columns: key lengths, keys, value lengths, values."""

    def block(keys: list[bytes], values: list[bytes]) -> Callable[[], bytes]:
        _check_size(size)
        columns = [
            b"".join(c) for side in (keys, values) for c in (VIntWritable.dump(list(map(len, side))), side)
        ]
        return partial(_packed_block, SYNC_ESCAPE + sync + vint(len(keys)), columns, codec)

    keys: list[bytes] = []
    values: list[bytes] = []
    size = 0
    for batch in serialised:
        for key, value in zip(*batch):
            keys.append(key)
            values.append(value)
            size += len(key) + len(value)
            if size >= block_size or len(keys) == MOST_IN_BLOCK:
                yield block(keys, values)
                keys, values, size = [], [], 0
    if keys:
        yield block(keys, values)


def _packed_block(start: bytes, columns: list[bytes], codec: Codec) -> bytes:
    packed = list(map(codec.compress, columns))
    _check_size(max(map(len, packed)))
    return start + b"".join(vint(len(column)) + column for column in packed)


def _in_threads(jobs: Iterable[Callable[[], bytes]]) -> Iterator[bytes]:
    """The results in order. Compression lets other threads run, so the next blocks fill meanwhile."""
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
