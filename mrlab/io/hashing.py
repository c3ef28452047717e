"""Java's hash of a string of bytes, which decides where a Text key goes. Hadoop: WritableComparator.hashBytes."""

from collections.abc import Iterable
from typing import Any

from mrlab.io.java import int32

MANY_BYTES = 2**16
MANY_STRINGS = 256


def fold(numbers: Iterable[Any], seed: Any = 1) -> Any:
    """Start with h = seed, and for each number make it 31 * h + number. Only the low 32 bits are kept.

    >>> fold(b"a"), fold(b"ab")
    (128, 4066)
    """
    code = seed
    for number in numbers:
        code = (31 * code + number) & 0xFFFFFFFF
    return code


def hash_bytes(strings: list[bytes], seed: int = 1) -> list[int]:
    """The hash of each string. A Java byte is signed: c3 is -61, not 195.

    >>> hash_bytes([b"a", "é".encode(), b""])
    [128, -1017, 1]
    """
    total, width = sum(map(len, strings)), 1 + max(map(len, strings), default=0)
    if len(strings) < MANY_STRINGS or total < MANY_BYTES:
        return [int32(fold(s if s.isascii() else memoryview(s).cast("b"), seed)) for s in strings]
    if width * len(strings) > 16 * total:  # A few are far longer than the rest.
        return hash_bytes(strings[: len(strings) // 2], seed) + hash_bytes(strings[len(strings) // 2 :], seed)
    import numpy

    # The same fold, of all at once: a number is now an array of one byte from each string. Zeros in front
    # leave a hash at 0, so they can make the strings equally long, with the seed as each one's first byte.
    first = bytes([seed])
    table = numpy.frombuffer(b"".join([(first + s).rjust(width, b"\0") for s in strings]), numpy.int8)
    codes = fold(table.reshape(-1, width).T.copy(), numpy.zeros(len(strings), numpy.int64))
    return codes.astype(numpy.int32).tolist()
