"""IFile, the layout in which Hadoop stores and shuffles map output. The byte counters measure it."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from mrlab.io.codecs import Codec
from mrlab.io.java import vint
from mrlab.io.writables import Types

END = b"\xff\xff"
EMPTY_SIZE = len(END) + 4


def ifile(chunks: Iterable[list[list[Any]]], types: Types, codec: Codec | None = None) -> Iterator[bytes]:
    """Each record as key length, value length, key, value; then an end mark and a CRC-32.

    >>> from mrlab import Text
    >>> b"".join(ifile([[["a"], ["1"]]], (Text, Text))).hex(" ")
    '02 02 01 61 01 31 ff ff fc a5 be 58'
    """

    def body() -> Iterator[bytes]:
        for keys, values, *_ in chunks:
            records = zip(types[0].dump(keys), types[1].dump(values))
            yield b"".join([vint(len(key)) + vint(len(value)) + key + value for key, value in records])
        yield END

    checksum = 0
    for data in codec.pack(body()) if codec else body():
        checksum = zlib.crc32(data, checksum)
        yield data
    yield checksum.to_bytes(4)
