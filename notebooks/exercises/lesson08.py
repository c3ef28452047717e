"""Spill and merge."""

from collections.abc import Callable
from itertools import islice
from random import Random
from typing import Any

from mrlab import MRLabError
from mrlab.course import Case, Predict, Repair, Write, data, run_on
from mrlab.course.exercises.common import WORD_COUNT

Compared = dict[tuple[int, int], tuple[str, str]]
"""Pairs of keys, by their identities."""


def _spilled(words: list[int], merge_factor: int = 10) -> int:
    """A map task for each number of words, with a buffer that spills at four."""
    job = WORD_COUNT.replace(sort_buffer=140, merge_factor=merge_factor)
    files = {f"{number}.txt": "owl " * count for number, count in enumerate(words)}
    return run_on(job, files).counters["SPILLED_RECORDS"]


def _spills() -> list[Case]:
    spills = [sorted(Random(seed).choices("abcdefghijklmnopqrst", k=seed)) for seed in range(9)]
    pairs = [*zip(spills, spills[1:]), *zip(spills[1:], spills), (["ant", "owl"], ["bee", "owl", "猫"])]
    return [{"left": left, "right": right} for left, right in pairs]


def _watched(keys: list[str], compared: Compared) -> list[Any]:
    """The same keys, but they note it each time that two of them are put in order."""

    def noting(compare: Callable[[str, str], bool]) -> Callable[[str, str], bool]:
        return lambda one, other: compare(*compared.setdefault((id(one), id(other)), (one, other)))

    class Key(str):
        __lt__, __le__, __gt__, __ge__ = map(noting, [str.__lt__, str.__le__, str.__gt__, str.__ge__])

    return list(map(Key, keys))


def _quicksorted(quicksort: Callable[..., Any], keys: list[str]) -> Any:
    """A quicksort starts by comparing one key with all the others, which no other sort does."""
    compared: Compared = {}
    result = quicksort(_watched(keys, compared))
    met = {frozenset(pair) for pair in compared.values()}
    pivots = [key for key in keys if all({key, other} in met for other in keys if other != key)]
    if result == sorted(keys) and keys and not pivots:
        raise MRLabError(
            "The order is right, but no key was compared with all the others, as a pivot is. "
            "Mend the quicksort itself, without `sorted` or `sort`."
        )
    return result


def _merged(merge: Callable[..., Any], left: list[str], right: list[str]) -> Any:
    """A merge compares the fronts of two spills, and so never two keys of the same spill."""
    compared: Compared = {}
    keys = _watched(left + right, compared)
    merged = merge(keys[: len(left)], keys[len(left) :])
    # One that forgets to take keys off would never end, so stop soon after it should have.
    result = merged and list(islice(merged, len(keys) + 3))
    on_the_left = {id(key) for key in keys[: len(left)]}
    for one, other in compared.values():
        if (
            result == sorted(left + right)
            and one != other
            and (id(one) in on_the_left) == (id(other) in on_the_left)
        ):
            raise MRLabError(
                f"The order is right, but {one!r} and {other!r} were compared, which are in the same spill. "
                "Sorting needs every key in memory, and real spills do not fit. Compare only the two fronts."
            )
    return result


EXERCISES = [
    Predict(
        name="spilled-records",
        stub="spilled = ...  # a number",
        answer=lambda: _spilled([3, 10]),
        hints=[
            "Count three things: records spilled, records written by a map task's merge, records read by the reducer.",
            "The task with 3 records spills once, so it has nothing to merge. The other spills 4, 4 and 2.",
        ],
        why="Spills write 13, the one merge writes 10, and the reducer reads 13.",
    ),
    Predict(
        name="merge-passes",
        stub="spilled = ...  # a number",
        answer=lambda: _spilled([16], merge_factor=3),
        hints=[
            "There are 4 spills, and only 3 can be merged at once. So there is an extra pass.",
            "The first pass takes just enough spills to leave 3 files: two spills, of 4 records each.",
        ],
        why="Spills write 16, the extra pass 8 and the last merge 16, and the reducer reads 16.",
    ),
    Repair(
        name="quicksort",
        stub="""
            def quicksort(keys):
                if len(keys) <= 1:
                    return keys
                pivot = keys[len(keys) // 2]
                lower = [key for key in keys if key < pivot]
                higher = [key for key in keys if key > pivot]
                return quicksort(lower) + [pivot] + quicksort(higher)
        """,
        model="""
            def quicksort(keys):
                if len(keys) <= 1:
                    return keys
                pivot = keys[len(keys) // 2]
                lower = [key for key in keys if key < pivot]
                equal = [key for key in keys if key == pivot]
                higher = [key for key in keys if key > pivot]
                return quicksort(lower) + equal + quicksort(higher)
        """,
        cases=lambda: [{"keys": data.words(seed, seed).split()} for seed in [*range(8), 16]],
        run=_quicksorted,
        hints=[
            "Try it on `['owl', 'owl']`. Which list does the second `owl` go into?",
            "Make a third list, of all the keys that equal the pivot, and put it in the middle.",
        ],
        why="Hadoop's quicksort also cuts three ways, since a mapper's output is full of equal keys.",
    ),
    Write(
        name="merge-two",
        stub="""
            def merge(left, right):
                while left and right:
                    yield ...  # left.pop(0) takes the first key off the left spill
        """,
        model="""
            def merge(left, right):
                while left and right:
                    yield left.pop(0) if left[0] <= right[0] else right.pop(0)
                yield from left + right
        """,
        cases=_spills,
        run=_merged,
        hints=[
            "Both lists are sorted, so the lowest key of all is `left[0]` or `right[0]`.",
            "When the loop ends, one list may still hold keys. Yield them too.",
        ],
        why="A merge looks only at the front of each spill. So it can order far more than memory holds.",
    ),
]
