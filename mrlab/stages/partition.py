"""Partition: choose a reducer for each pair.

Each map task chooses alone, and yet all pairs of one key must meet at one reducer. So the choice
is worked out from the key, by a rule that gives the same answer on every machine.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any


def hash_partition(hash_code: int, reducers: int) -> int:
    """The default: drop the sign bit of the key's hash, and take the remainder. Hadoop: HashPartitioner.

    The hash is a 32-bit Java int, and may be negative. Those of Text "a" and "é" are 128 and -1017.

    >>> hash_partition(128, reducers=3), hash_partition(-1017, reducers=3)
    (2, 2)
    """
    return (hash_code & 0x7FFFFFFF) % reducers


def range_partition(key: Any, cuts: Sequence[Any]) -> int:
    """Count the cut keys at or below this key. Hadoop: TotalOrderPartitioner.

    Each reducer then has a range of keys, and the part files, end to end, are sorted.

    >>> [range_partition(word, cuts=["g", "p"]) for word in ["ant", "g", "zebra"]]
    [0, 1, 2]
    """
    return bisect_right(cuts, key)


def interval_sample(keys: Iterable[Any], frequency: float) -> list[Any]:
    """Cuts are chosen from a sample. Keep a key whenever less than this share has been kept.

    Hadoop: InputSampler.IntervalSampler.

    >>> interval_sample("abcdefgh", 0.25)
    ['a', 'e']
    """
    sample: list[Any] = []
    for seen, key in enumerate(keys, 1):
        if len(sample) / seen < frequency:
            sample.append(key)
    return sample


def deal(items: Iterable[Any], choices: Iterable[int], reducers: int) -> list[list[Any]]:
    """Put each item in the partition that was chosen for it. There is one for each reducer, even if empty.

    >>> deal(["ant", "bee", "cat"], [2, 0, 2], reducers=3)
    [['bee'], [], ['ant', 'cat']]
    """
    partitions: list[list[Any]] = [[] for _ in range(reducers)]
    for item, choice in zip(items, choices):
        partitions[choice].append(item)
    return partitions
