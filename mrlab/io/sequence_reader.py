"""Reading a SequenceFile, whole or one split of it. Hadoop: SequenceFile.Reader."""

import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, brief
from mrlab.io.codecs import CHUNK, Codec, PastLimit
from mrlab.io.java import read_vint
from mrlab.io.limits import MOST_IN_BLOCK
from mrlab.io.sequence_header import Header, Source, open_source
from mrlab.io.writables import Writable
from mrlab.stages.write import SYNC_ESCAPE, TWO_INTS

_UNREADABLE = (ValueError, IndexError, struct.error)


class Stretch(NamedTuple):
    """Some records, with the offsets at which each starts and ends. Records of a block share the block's."""

    starts: list[int]
    ends: list[int]
    keys: list[Any]
    values: list[Any]


def read_header(path: Path) -> Header:
    with open_source(path) as source:
        return Header.read(source, path.name)


def read_stretches(
    path: Path, start: int = 0, end: float = float("inf"), types: tuple[Writable | None, ...] | None = None
) -> Iterator[Stretch]:
    """The records that follow each anchor in [start, end). Anchors are the header's end and every sync.

    `types` overrides the header's; where a type is None, the serialised bytes are given.
    """
    with open_source(path) as source:
        header = Header.read(source, path.name)
        key_type, value_type = types or header.types()
        sync = SYNC_ESCAPE + header.sync
        if start > source.file.tell():
            source.file.seek(_find(source, sync, start))
        if source.file.tell() >= end:
            return
        while (at := source.file.tell()) < source.size:
            source.mark = at
            if source.take(4) == SYNC_ESCAPE:
                if source.take(16) != header.sync:
                    raise ValueError("the sync marker is not the header's")
                if at >= end:
                    return
                if header.compression != "block" or not header.codec:
                    continue
                stretch = _block(source, header.codec)
            elif header.compression == "block":
                raise ValueError("a block does not start with a sync")
            else:
                stretch = _records(source, header.codec)
            try:
                stretch = stretch._replace(
                    keys=key_type.load(stretch.keys) if key_type else stretch.keys,
                    values=value_type.load(stretch.values) if value_type else stretch.values,
                )
            except _UNREADABLE:
                _blame_record(stretch, (key_type, value_type), header, source)
                raise
            yield stretch


def _find(source: Source, sync: bytes, start: int) -> int:
    """The offset of the first sync at or after `start`, or else the file's end."""
    for at in range(start, source.size, CHUNK):
        source.file.seek(at)
        if (found := source.file.read(CHUNK + len(sync)).find(sync)) >= 0:
            return at + found
    return source.size


def _records(source: Source, codec: Codec | None) -> Stretch:
    """The record at the mark, and as many more as lie in the same chunk before the next sync."""
    base = source.file.seek(source.mark)
    length, key_length = TWO_INTS.unpack(data := source.take(8))
    if not 0 <= key_length <= length:
        raise ValueError(f"a record of {length} bytes cannot have a key of {key_length}")
    data += source.take(length) + source.file.read(CHUNK // 2)
    bounds, keys, values = [base], [], []
    at, size, lengths_at, unpacked = 0, len(data), TWO_INTS.unpack_from, 0
    while at + 8 <= size and unpacked < 16 * CHUNK:
        length, key_length = lengths_at(data, at)
        middle, after = at + 8 + key_length, at + 8 + length
        if not 0 <= key_length <= length or after > size:
            break  # A sync, the end of the chunk, or damage: the next call tells which.
        keys.append(data[at + 8 : middle])
        if codec:
            source.mark = base + at
            values.append(value := codec.decompress(data[middle:after]))
            unpacked += len(value)
        else:
            values.append(data[middle:after])
        bounds.append(base + (at := after))
    source.file.seek(bounds[-1])
    return Stretch(bounds[:-1], bounds[1:], keys, values)


def _block(source: Source, codec: Codec) -> Stretch:
    count = source.vint()
    columns = []
    for _ in "keys", "values":
        lengths = _vints(codec.decompress(source.take(source.vint())), count)
        data = codec.decompress(source.take(source.vint()))
        if min(lengths, default=0) < 0 or sum(lengths) != len(data):
            raise ValueError("a block's lengths do not add up to its data")
        columns.append([data[a:b] for a, b in pairwise(accumulate(lengths, initial=0))])
    return Stretch([source.mark] * count, [source.file.tell()] * count, *columns)


def _vints(data: bytes, count: int) -> list[int]:
    if not 0 <= count <= len(data):
        raise ValueError(f"a block claims {count} records, which is more than its data")
    if count > MOST_IN_BLOCK:
        raise PastLimit(f"a block of {count} records is past mrlab's limit of {MOST_IN_BLOCK}")
    if len(data) == count and data.isascii():  # Each is a single byte.
        return list(data)
    numbers, at = [], 0
    for _ in range(count):
        number, at = read_vint(data, at)
        numbers.append(number)
    if at != len(data):
        raise ValueError(f"a block holds more than the {count} records that it claims")
    return numbers


def _blame_record(
    stretch: Stretch, types: tuple[Writable | None, ...], header: Header, source: Source
) -> None:
    """Fail again, with the mark on the record. It is damage only if the file's own type cannot read it either."""
    name, classes = Path(source.file.name).name, (header.key_class, header.value_class)
    for source.mark, *strings in zip(stretch.starts, stretch.keys, stretch.values):
        for string, asked, own, java_class in zip(strings, types, header.types(), classes):
            error = _failure(asked, string)
            if error and not _failure(own, string):
                raise MRLabError(
                    f"{name} holds {own or java_class} at offset {source.mark}, which cannot be read as {asked}. "
                    "Name the types that it was written with, or none."
                ) from error
            if isinstance(error, UnicodeDecodeError):
                raise MRLabError(
                    f"{name} holds Text that is not valid UTF-8 at offset {source.mark}: {brief(error.object)}. "
                    "`mrlab text` prints it as it is stored, and read_sequence_file(raw=True) gives its bytes."
                ) from error
            if error:
                raise error


def _failure(type: Writable | None, string: bytes) -> Exception | None:
    try:
        if type:
            type.load([string])
    except _UNREADABLE as error:
        return error
    return None
