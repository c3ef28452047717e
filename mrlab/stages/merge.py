"""Merge: turn several sorted runs into one. Hadoop: Merger.

A map task merges its spills, and a reduce task merges what it fetched from the maps. The next item
is always at the front of some run, so only the fronts need be in memory, however long the runs are.
"""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from heapq import heapify, heappop, heapreplace
from itertools import islice
from typing import Any, TypeVar

Run = TypeVar("Run")


def merge(runs: Iterable[Iterable[Any]], key: Callable[[Any], Any]) -> Iterator[Any]:
    """Keep each run's front item in a heap, which always has the least at its top.

    >>> list(merge([["ant", "cat"], ["bee", "dog"]], key=str))
    ['ant', 'bee', 'cat', 'dog']
    """
    heap = []
    for number, run in enumerate(map(iter, runs)):
        for item in islice(run, 1):  # Its first item, unless it is empty.
            heap.append((key(item), number, item, run))  # Where keys tie, the earlier run goes first.
    heapify(heap)
    while heap:
        least, number, item, run = heap[0]
        yield item
        for item in run:
            if (its_key := key(item)) != least:
                heapreplace(heap, (its_key, number, item, run))  # It sinks to where it belongs.
                break
            yield item  # The same key again, so this run is still the least.
        else:  # This run has ended.
            heappop(heap)


def merge_in_passes(
    runs: list[Run], factor: int, merge_to_disk: Callable[[list[Run]], Run], size: Callable[[Run], int]
) -> list[Run]:
    """Only `factor` runs are merged at once. Merge some into longer ones, until no more than that are left.

    >>> merge_in_passes(["ccc", "a", "bb", "dddd"], 3, merge_to_disk="".join, size=len)
    ['ccc', 'abb', 'dddd']
    """
    take = first_pass_size(len(runs), factor)
    waiting = [run for run in runs if size(run) > 0]
    if len(waiting) > take:
        waiting.sort(key=size)  # A record in an early pass is written again, so the shortest go first.
    while len(waiting) > take:
        shortest, waiting = waiting[:take], waiting[take:]
        insort(waiting, merge_to_disk(shortest), key=size)
        take = factor
    return waiting


def first_pass_size(runs: int, factor: int) -> int:
    """Take just enough at first for every later pass to be full. Hadoop: getPassFactor.

    >>> first_pass_size(12, factor=10)  # Merging 3 into 1 leaves exactly 10.
    3
    """
    if runs <= factor:
        return factor
    # A full pass leaves factor - 1 fewer runs. These would be left over.
    odd_ones = (runs - 1) % (factor - 1)
    return odd_ones + 1 if odd_ones else factor
