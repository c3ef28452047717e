"""The built-in partitioners. They look at the key alone, and so are asked only once for each distinct key."""

import struct
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise, repeat
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.io.key_order import KeyFunction, ranking
from mrlab.io.types import writable_of
from mrlab.io.writables import Writable
from mrlab.stages.partition import hash_partition, range_partition


class KeyPartitioner:
    def partitions(self, keys: list[Any], key_type: Writable, reducers: int) -> list[int]:
        raise NotImplementedError

    def __call__(self, key: Any, value: Any, reducers: int) -> int:
        return self.partitions([key], writable_of(key), reducers)[0]


class HashPartitioner(KeyPartitioner):
    """The default.

    >>> HashPartitioner()("a", 1, reducers=3)  # The hash of Text "a" is 128.
    2
    """

    def partitions(self, keys: list[Any], key_type: Writable, reducers: int) -> list[int]:
        return list(map(hash_partition, key_type.hashes(keys), repeat(reducers)))

    def __repr__(self) -> str:
        return "HashPartitioner()"


class TotalOrderPartitioner(KeyPartitioner):
    """Each reducer gets a range of keys, in the job's sort order.

    >>> by_range = TotalOrderPartitioner(["g", "p"])
    >>> [by_range(word, None, 3) for word in ["ant", "g", "zebra"]]
    [0, 1, 2]
    """

    def __init__(self, cuts: Iterable[Any], sort_key: KeyFunction | None = None) -> None:
        self.cuts, self.sort_key = list(cuts), sort_key

    def partitions(self, keys: list[Any], key_type: Writable, reducers: int) -> list[int]:
        if len(self.cuts) != reducers - 1:
            raise MRLabError(
                f"Wrong number of partitions in keyset: {reducers} reducers need {reducers - 1} cut keys, "
                f"not {len(self.cuts)}. Set reducers={len(self.cuts) + 1}, or sample again."
            )
        cuts = _ranks([key_type.admit(cut) for cut in self.cuts], key_type, self.sort_key)
        if not all(low < high for low, high in pairwise(cuts)):
            raise MRLabError(f"Split points are out of order: {brief(self.cuts)}. Each must follow the last.")
        return [range_partition(rank, cuts) for rank in _ranks(keys, key_type, self.sort_key)]

    def __repr__(self) -> str:
        return f"TotalOrderPartitioner({brief(self.cuts)})"


def _ranks(keys: list[Any], key_type: Writable, sort_key: KeyFunction | None) -> list[Any]:
    rank = ranking(key_type, sort_key)
    return list(map(rank, keys)) if rank else keys


def cut_keys(
    sample: Iterable[Any],
    reducers: int,
    sort_key: KeyFunction | None = None,
    key_type: Writable | None = None,
) -> list[Any]:
    """The keys that cut a sample into equal shares. Hadoop: InputSampler.writePartitionFile.

    >>> cut_keys("abcdefghij", 4)
    ['d', 'f', 'i']
    """
    sample = list(sample)
    ranked = _ranks(sample, key_type or writable_of(sample).inner[0], sort_key)
    in_order = sorted(range(len(sample)), key=ranked.__getitem__)
    firsts = [at for at, n in enumerate(in_order) if at == 0 or ranked[in_order[at - 1]] < ranked[n]]
    if len(firsts) < reducers - 1:
        raise MRLabError(
            f"The sample of {len(sample)} keys has too few different ones for {reducers} reducers. "
            "Sample more of them, or use fewer reducers."
        )
    cuts, chosen = [], -1
    for share in range(1, reducers):
        at = int(_float32(_float32(len(sample) / reducers) * share) + 0.5)
        # A common key would be the cut twice, and Hadoop's job would fail. Leave one for each later cut, too.
        chosen = min(max(bisect_right(firsts, at) - 1, chosen + 1), len(firsts) - (reducers - share))
        cuts.append(sample[in_order[firsts[chosen]]])
    return cuts


def _float32(number: float) -> float:
    return struct.unpack("f", struct.pack("f", number))[0]
