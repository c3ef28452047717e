"""Java's hash of a string of bytes, which decides where a Text key goes. Hadoop: WritableComparator.hashBytes."""

import sys
from collections.abc import Iterable
from itertools import accumulate, repeat

from mrlab.io.java import int32

MANY_BYTES = 2**15
"""For fewer, it is not worth loading numpy."""
MANY_STRINGS = 256


def fold(numbers: Iterable[int], seed: int = 1) -> int:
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
    lengths = list(map(len, strings))
    total, width = sum(lengths), max(lengths, default=0)
    if len(strings) < MANY_STRINGS or total < MANY_BYTES and "numpy" not in sys.modules:
        return [int32(fold(s if s.isascii() else memoryview(s).cast("b"), seed)) for s in strings]
    if width * len(strings) > 16 * total:  # A few are far longer than the rest.
        return hash_bytes(strings[: len(strings) // 2], seed) + hash_bytes(strings[len(strings) // 2 :], seed)
    import numpy

    # For all at once: a byte counts for as much as `fold` makes of a 1 with as many bytes after it.
    folded = accumulate(bytes(width), lambda code, zero: fold([zero], code), initial=1)
    weights = numpy.fromiter(folded, numpy.uint32).view(numpy.int32)
    # Zeros in front add nothing, so they can make the strings equally long.
    padded = b"".join(map(bytes.rjust, strings, repeat(width), repeat(b"\0")))
    table = numpy.frombuffer(padded, numpy.int8).reshape(len(strings), width)
    return (seed * weights[lengths] + numpy.einsum("ij,j", table, weights[:width][::-1].copy())).tolist()
