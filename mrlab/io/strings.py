"""Many strings in one array of bytes, so that numpy can measure, hash and compare them all at once."""

from collections.abc import Iterator
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

from mrlab.io.java import int32

Array = Any
"""A numpy array. numpy is imported on first use, since it takes longer to load than all of mrlab."""
PADDING = 8


class Packed(NamedTuple):
    """String i is data[starts[i] : starts[i] + lengths[i]]. A zero follows each, and more follow the last."""

    data: Array
    starts: Array
    lengths: Array

    def pieces(self) -> Iterator[memoryview]:
        return map(
            self.data.data.__getitem__,
            map(slice, self.starts.tolist(), (self.starts + self.lengths).tolist()),
        )

    def texts(self) -> list[str]:
        import numpy as np

        sizes = self.lengths + 1
        total = sizes.sum()
        if total < 32 * len(sizes):  # Short ones are gathered a byte at a time, with their zeros.
            at = (self.starts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(total)
            if len(texts := str(self.data[at].data, "utf-8").split("\0")) == len(sizes) + 1:
                return texts[:-1]
        return list(map(str, self.pieces(), repeat("utf-8")))


def pack(strings: list[str] | list[bytes]) -> Packed:
    """
    >>> pack(["é", "", "ox"]).lengths.tolist()
    [2, 0, 2]
    """
    import numpy as np

    parts: Any = strings
    if strings and isinstance(strings[0], str):
        data = np.frombuffer("\0".join([*parts, "\0" * PADDING]).encode(errors="surrogatepass"), np.int8)
        ends = (data[:-PADDING] == 0).nonzero()[0]
        if len(ends) > len(strings):  # Some have zeros of their own.
            return pack([part.encode(errors="surrogatepass") for part in parts])
        starts = np.concatenate([[0], ends[:-1] + 1])
        return Packed(data, starts, ends - starts)
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    data = np.frombuffer(b"\0".join([*parts, bytes(PADDING)]), np.int8)
    return Packed(data, (lengths + 1).cumsum() - (lengths + 1), lengths)


def hash_bytes(strings: list[str] | list[bytes], seed: int = 1) -> list[int]:
    """For each string: start with h = seed, then h = 31 * h + byte, in 32 bits, with signed bytes.

    That loop leaves seed * 31**n + sum(byte[i] * 31**(n - 1 - i)). numpy adds up the sums of all
    strings at once: weigh byte i of the joined strings by 31**-i, then scale each string's share.

    >>> hash_bytes(["a", "é", ""])
    [128, -1017, 1]
    """
    if len(strings) == 1 and len(strings[0]) < 200:  # As a learner's partitioner asks: too few for numpy.
        for byte in strings[0].encode() if isinstance(strings[0], str) else strings[0]:
            seed = 31 * seed + (byte if byte < 128 else byte - 256)
        return [int32(seed)]
    import numpy as np

    if sum(map(len, strings)) > 2**20:  # The tables below would take too much memory, so go by halves.
        if half := len(strings) // 2:
            return hash_bytes(strings[:half], seed) + hash_bytes(strings[half:], seed)
        whole: Any = strings[0]
        return hash_bytes([whole[len(whole) // 2 :]], *hash_bytes([whole[: len(whole) // 2]], seed))
    data, starts, lengths = pack(strings)
    rising, falling = _powers_of_31(len(data).bit_length())
    sums = np.add.reduceat(data * falling[: len(data)], starts, dtype=np.int32)
    return (sums * rising[starts + lengths - 1] + seed * rising[lengths]).tolist()


@cache
def _powers_of_31(bits: int) -> list[Array]:
    """31**i and 31**-i in 32 bits, for i below 2**bits."""
    import numpy as np

    tables = [np.full(2**bits, int32(pow(31, sign, 2**32)), np.int32) for sign in (1, -1)]
    for table in tables:
        table[0] = 1
        table.cumprod(out=table)
    return tables
