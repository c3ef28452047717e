"""Build your own."""

import heapq
import io
from collections.abc import Callable, Iterator
from itertools import groupby
from random import Random
from typing import Any

from mrlab.course import Case, Write, data
from mrlab.course.exercises.common import Pair, add, words

_WORDS = ["猫", "ox", "ant", "bee", "yak", "duck", "frog", "camel", "tiger"]


def _items(count: int, seed: int) -> list[str]:
    """The key is a word's length, so there are ties, and comparing the words themselves shows."""
    return Random(seed).choices(_WORDS, k=count)


def _item_cases() -> list[Case]:
    """At the end: a key that is false, and keys that are equal without being one object."""
    lists = [*(_items(count, count) for count in (0, 1, 2, 5, 9, 30)), ["", "ox"], ["o" * 257, "x" * 257]]
    return [{"items": items} for items in lists]


def _run_cases() -> list[Case]:
    shapes = [(), (3,), (2, 2), (0, 4, 1), (5, 0, 6, 4), (12, 9, 14)]
    merges = [[sorted(_items(n, seed), key=len) for seed, n in enumerate(shape)] for shape in shapes]
    return [{"runs": runs} for runs in [*merges, [["", "ox"], ["ant"]]]]


def _segment_cases() -> list[Case]:
    return [
        {"segments": [[(word, 9 - at) for at, word in enumerate(sorted(run))] for run in case["runs"]]}
        for case in _run_cases()
    ]


def _read(read: Any, text: str, split_size: int) -> dict[str, list[Pair]]:
    content = text.encode()
    splits = [(at, min(split_size, len(content) - at)) for at in range(0, len(content) or 1, split_size)]
    return {f"split {at}+{length}": list(read(io.BytesIO(content), at, length)) for at, length in splits}


def _merged(merge: Any, runs: list[list[str]]) -> dict[str, Any]:
    taken, merged, most_held = [], [], 0

    def from_disk(run: list[str]) -> Iterator[str]:
        for item in run:
            taken.append(item)
            yield item

    for item in merge([from_disk(run) for run in runs], len):
        merged.append(item)
        most_held = max(most_held, len(taken) - len(merged))
    return {"merged": merged, "holds only the fronts": most_held <= len(runs)}


def _sort(items: Any, key: Callable[[Any], Any]) -> list[Any]:
    return sorted(items, key=key)


def _merge(runs: Any, key: Callable[[Any], Any]) -> Iterator[Any]:
    return heapq.merge(*runs, key=key)


def _group(items: Any, key: Callable[[Any], Any]) -> Iterator[tuple[Any, list[Any]]]:
    return ((mark, list(some)) for mark, some in groupby(items, key))


def _placed_words(offset: int, line: str) -> Iterator[Pair]:
    for place, (word, _) in enumerate(words(offset, line)):
        yield word, offset + 9 - place


def _segments(task: Any, text: str, reducers: int) -> list[list[Pair]]:
    return list(map(list, task(enumerate(text.splitlines()), _placed_words, reducers, _sort)))


def _add_unless_ant(key: str, values: Any) -> Iterator[Pair]:
    """A reducer need not yield one pair for each key."""
    if key != "ant":
        yield from add(key, values)


EXERCISES = [
    Write(
        name="own-split",
        stub="""
            def my_split(file_size, split_size):
                yield ..., ...
        """,
        model="""
            def my_split(file_size, split_size):
                start = 0
                while (file_size - start) / split_size > 1.1:
                    yield start, split_size
                    start += split_size
                yield start, file_size - start
        """,
        cases=[{"file_size": size, "split_size": 100} for size in (0, 7, 100, 110, 111, 200, 210, 315)]
        + [{"file_size": 23, "split_size": 5}],
        run=lambda split, file_size, split_size: list(map(tuple, split(file_size, split_size))),
        hints=[
            "Keep `start`, the first byte that is in no split yet. What is left is `file_size - start`.",
            "Loop while `(file_size - start) / split_size > 1.1`, and move `start` on. After the loop, yield the rest.",
        ],
        why="Splitting is arithmetic on a file's size. No byte is read.",
    ),
    Write(
        name="own-read",
        stub="""
            def my_read(file, start, length):
                file.seek(start)
                yield ..., ...
        """,
        model=r"""
            def my_read(file, start, length):
                file.seek(start)
                if start > 0:
                    file.readline()
                while (offset := file.tell()) <= start + length and (line := file.readline()):
                    yield offset, line.decode().removesuffix("\n")
        """,
        cases=[
            {"text": text, "split_size": size}
            for text in ("", "ant\nbee\ncat\n", "山 上\n\n ox \nlast")
            for size in (2, 4, 5, 99)
        ],
        run=_read,
        hints=[
            "Unless `start` is 0, throw away one `file.readline()`. Then `file.tell()` is the next line's offset.",
            'Go on while that offset is at most `start + length`, and stop when `readline` gives `b""`. '
            "Decode each line only after you have read all of it.",
        ],
        why="Each reader skips what the one before it finishes, so the readers never need to talk.",
    ),
    Write(
        name="own-sort",
        stub="""
            def my_sort(items, key):
                items = list(items)
                return ...
        """,
        model="""
            def my_sort(items, key):
                items = list(items)
                if len(items) <= 1:
                    return items
                pivot = key(items[len(items) // 2])
                lower = my_sort([item for item in items if key(item) < pivot], key)
                higher = my_sort([item for item in items if key(item) > pivot], key)
                return lower + [item for item in items if key(item) == pivot] + higher
        """,
        cases=_item_cases,
        run=lambda sort, items: list(sort(iter(items), len)),
        hints=[
            "Exercise 8.3 is a start. Compare `key(item)`, never the item.",
            "Make three lists: the items with keys below a pivot's, equal to it, and above it. Sort two of them.",
        ],
        why="The sort knows nothing of words or counts, so one sort serves every job.",
    ),
    Write(
        name="own-merge",
        stub="""
            def my_merge(runs, key):
                runs = [iter(run) for run in runs]
                fronts = [next(run, None) for run in runs]
                yield from fronts  # Change this.
        """,
        model="""
            def my_merge(runs, key):
                runs = [iter(run) for run in runs]
                fronts = [next(run, None) for run in runs]
                while alive := [at for at in range(len(runs)) if fronts[at] is not None]:
                    lowest = min(alive, key=lambda at: key(fronts[at]))
                    yield fronts[lowest]
                    fronts[lowest] = next(runs[lowest], None)
        """,
        cases=_run_cases,
        run=_merged,
        hints=[
            "Find the place in `fronts` whose item has the lowest key. Pass over those that are `None`.",
            "Yield that item, and fill its place from the same run. Go on until every front is `None`.",
        ],
        why="A merge holds one item of each run, so it can put more in order than fits in memory.",
    ),
    Write(
        name="own-group",
        stub="""
            def my_group(items, key):
                for item in items:
                    yield key(item), [item]  # Change this.
        """,
        model="""
            def my_group(items, key):
                group = []
                for item in items:
                    if group and key(item) != key(group[0]):
                        yield key(group[0]), group
                        group = []
                    group.append(item)
                if group:
                    yield key(group[0]), group
        """,
        cases=_item_cases,
        run=lambda group, items: [(key, list(some)) for key, some in group(iter(items), len)],
        hints=[
            "Keep the present group in a list. When an item's key differs, yield the list and start another.",
            "No item comes after the last group to end it, so yield that one after the loop, if there is one.",
        ],
        why="Grouping needs no dict, because the sort has put equal keys side by side.",
    ),
    Write(
        name="own-map-task",
        stub="""
            def my_map_task(records, mapper, reducers, sort):
                segments = [[] for _ in range(reducers)]
                # Your code here.
                return segments
        """,
        model="""
            def my_map_task(records, mapper, reducers, sort):
                segments = [[] for _ in range(reducers)]
                for offset, line in records:
                    for key, value in mapper(offset, line):
                        segments[HashPartitioner()(key, value, reducers)].append((key, value))
                return [sort(segment, lambda pair: pair[0]) for segment in segments]
        """,
        cases=lambda: [{"text": data.words(2 * n, n), "reducers": 1 + n % 3} for n in range(5)],
        run=_segments,
        hints=[
            "Two loops: over the records, and over the pairs that `mapper(offset, line)` yields.",
            "Append `(key, value)` to its partition's list. Then call `sort(segment, lambda pair: pair[0])` on each.",
        ],
        why="A map task needs only its own split, so any number of them can run side by side.",
    ),
    Write(
        name="own-reduce-task",
        stub="""
            def my_reduce_task(segments, reducer, merge, group):
                yield ...
        """,
        model="""
            def my_reduce_task(segments, reducer, merge, group):
                merged = merge(segments, lambda pair: pair[0])
                for key, pairs in group(merged, lambda pair: pair[0]):
                    yield from reducer(key, [value for _, value in pairs])
        """,
        cases=_segment_cases,
        run=lambda task, segments: list(task(segments, _add_unless_ant, _merge, _group)),
        hints=[
            "`merge` and `group` each need a key function, and a pair's key is `pair[0]`.",
            "A group is a list of *pairs*, and the reducer wants only their values. It may yield any number of times.",
        ],
        why="A reduce task never sorts. Its segments come sorted, so a merge is enough.",
    ),
]
