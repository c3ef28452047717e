"""Split: cut the input into byte ranges, one for each map task.

A split is only a start and a length. Nothing is copied, and no byte is looked at, so a cut may fall
in the middle of a record. The reader deals with that.
"""

from collections.abc import Iterable, Iterator
from typing import Any

SLOP = 1.1
"""The last split may be up to 10% too long, which saves starting a task for a few bytes."""

Range = tuple[int, int]
"""A start and a length."""
Piece = tuple[Any, int, int]
"""A file, and a range of it."""


def split_size(block_size: int, min_size: int = 0, max_size: int | None = None) -> int:
    """One block, unless the minimum or the maximum says otherwise. Hadoop: computeSplitSize.

    A cluster stores a file in blocks on several machines, so a task can run where its block lies.

    >>> split_size(128), split_size(128, max_size=50), split_size(128, min_size=200)
    (128, 50, 200)
    """
    return max(1, min_size, min(max_size or block_size, block_size))


def split_file(file_size: int, split_size: int) -> Iterator[Range]:
    """Cut off `split_size` bytes at a time. Hadoop: FileInputFormat.getSplits.

    >>> list(split_file(210, 100))
    [(0, 100), (100, 110)]
    """
    start = 0
    while (file_size - start) / split_size > SLOP:
        yield start, split_size
        start += split_size
    yield start, file_size - start


def split_by_lines(file_size: int, line_starts: Iterable[int], lines: int) -> Iterator[Range]:
    """A split for every so many lines. Hadoop: NLineInputFormat, which must read the file to find them.

    A reader skips the line in which its split starts. So each cut is made one byte early, on the
    line end before the split's first line.

    >>> list(split_by_lines(15, [0, 3, 6, 9, 12], lines=2))
    [(0, 5), (5, 6), (11, 3)]
    """
    firsts = [offset for number, offset in enumerate(line_starts) if number % lines == 0]
    for first, next_first in zip(firsts, [*firsts[1:], file_size]):
        start, end = max(first - 1, 0), next_first - 1
        yield start, end - start


def cut_into_pieces(file_size: int, max_size: int | None) -> Iterator[Range]:
    """For many small files, one split may hold several. First, cut each file into pieces of at most `max_size`.

    Hadoop: CombineFileInputFormat, which has nothing to do with the combiner.

    >>> list(cut_into_pieces(91, 40))
    [(0, 40), (40, 25), (65, 26)]
    """
    start = 0
    while max_size and (left := file_size - start) > max_size:
        length = left // 2 if left < 2 * max_size else max_size  # Two halves, rather than one and a sliver.
        yield start, length
        start += length
    yield start, file_size - start


def combine_files(pieces: Iterable[Piece], max_size: int | None) -> Iterator[list[Piece]]:
    """Then add pieces to a split until the split holds `max_size` bytes or more.

    >>> list(combine_files([("a", 0, 17), ("b", 0, 25), ("b", 25, 26)], max_size=40))
    [[('a', 0, 17), ('b', 0, 25)], [('b', 25, 26)]]
    """
    waiting: list[Piece] = []
    total = 0
    for file, start, length in pieces:
        waiting.append((file, start, length))
        total += length
        if max_size and total >= max_size:
            yield [(file, start, length) for file, start, length in waiting if length > 0]
            # Empty files wait for the very last split.
            waiting = [(file, start, length) for file, start, length in waiting if length == 0]
            total = 0
    if waiting:
        yield waiting
