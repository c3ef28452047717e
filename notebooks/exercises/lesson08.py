"""Spill and merge."""

from collections.abc import Callable
from itertools import islice
from random import Random
from typing import Any

from mrlab.course.exercises.common import WORD_COUNT

from mrlab.course import Case, Predict, Repair, Write, data, run_on


def _spilled(words: list[int], merge_factor: int = 10) -> int:
    """A map task for each number of words, with a buffer that spills at four."""
    job = WORD_COUNT.replace(sort_buffer=140, merge_factor=merge_factor)
    files = {f"{number}.txt": "owl " * count for number, count in enumerate(words)}
    return run_on(job, files).counters["SPILLED_RECORDS"]


def _spills() -> list[Case]:
    numbers = [sorted(Random(seed).choices(range(20), k=seed)) for seed in range(9)]
    pairs = [*zip(numbers, numbers[1:]), *zip(numbers[1:], numbers), (["ant", "owl"], ["bee", "owl", "猫"])]
    return [{"left": left, "right": right} for left, right in pairs]


def _merged(merge: Callable[..., Any], left: list[Any], right: list[Any]) -> list[Any]:
    """A merge that forgets to take keys off would never end, so stop soon after it should have."""
    most = len(left) + len(right) + 3
    return list(islice(merge(left, right), most))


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
        cases=lambda: [{"keys": data.words(seed, seed).split()} for seed in range(8)],
        run=lambda quicksort, keys: quicksort(keys),
        banned=dict.fromkeys(
            ["sorted", "sort"], "It gives the right order, but it is the quicksort that needs mending."
        ),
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
        banned=dict.fromkeys(
            ["sorted", "sort"], "It needs every key in memory at once, and real spills do not fit."
        ),
        hints=[
            "Both lists are sorted, so the lowest key of all is `left[0]` or `right[0]`.",
            "When the loop ends, one list may still hold keys. Yield them too.",
        ],
        why="A merge looks only at the front of each spill. So it can order far more than memory holds.",
    ),
]
