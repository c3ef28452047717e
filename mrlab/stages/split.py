"""Splitting: cut the input into byte ranges, one for each map task.

A split is only a note of a file, a start and a length. Nothing is copied, and but for
`split_by_lines` nothing is even read, so a cut may fall in the middle of a record.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mrlab.formats.listing import InputFile

SLOP = 1.1
"""The last split may be up to 10% too long, which saves starting a task for a few bytes."""


@dataclass(frozen=True)
class FileSplit:
    path: Path
    start: int
    length: int
    name: str = field(default="", compare=False)
    """The file's path from the input folder."""
    follows: bool = field(default=False, compare=False)
    """Set on a split that starts at 0 and yet is not its file's first."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.path.name)

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def pieces(self) -> tuple["FileSplit", ...]:
        return (self,)

    def __repr__(self) -> str:
        return f"{self.name}:{self.start}+{self.length}"


@dataclass(frozen=True)
class CombineFileSplit:
    """Pieces of several files, all for one map task."""

    pieces: tuple[FileSplit, ...]

    @property
    def length(self) -> int:
        return sum(piece.length for piece in self.pieces)

    def __repr__(self) -> str:
        return repr(list(self.pieces))


Split = FileSplit | CombineFileSplit


def split_size(block_size: int, min_size: int = 0, max_size: int | None = None) -> int:
    """One block, unless the minimum or the maximum says otherwise. Hadoop: computeSplitSize.

    >>> split_size(128), split_size(128, max_size=50), split_size(128, min_size=200)
    (128, 50, 200)
    """
    return max(1, min_size, min(max_size or block_size, block_size))


def split_file(file: InputFile, size: int) -> Iterator[FileSplit]:
    """Cut off `size` bytes at a time. Hadoop: FileInputFormat.getSplits.

    >>> list(split_file(InputFile(Path("a"), 210, "a"), 100))
    [a:0+100, a:100+110]
    """
    start = 0
    while (file.size - start) / size > SLOP:
        yield FileSplit(file.path, start, size, file.name)
        start += size
    yield FileSplit(file.path, start, file.size - start, file.name)


def split_by_lines(file: InputFile, line_starts: Iterable[int], lines: int) -> Iterator[FileSplit]:
    """A split for every so many lines. Hadoop: NLineInputFormat.getSplitsForFile.

    A reader skips the line in which its split starts, so each split starts one byte early.

    >>> list(split_by_lines(InputFile(Path("a"), 15, "a"), [0, 3, 6, 9, 12], 2))
    [a:0+5, a:5+6, a:11+3]
    """
    firsts = [start for number, start in enumerate(line_starts) if number % lines == 0]
    for first, after in zip(firsts, [*firsts[1:], file.size]):
        start = max(first - 1, 0)
        yield FileSplit(file.path, start, after - 1 - start, file.name, follows=first == 1)


def combine_files(
    files: Iterable[InputFile], max_size: int | None, is_splitable: Callable[[Path], bool]
) -> Iterator[CombineFileSplit]:
    """Pack pieces of files into a split until it holds `max_size`. Hadoop: CombineFileInputFormat.

    >>> files = [InputFile(Path(name), size, name) for name, size in [("a", 17), ("b", 51), ("c", 34)]]
    >>> list(combine_files(files, 40, lambda path: True))
    [[a:0+17, b:0+25], [b:25+26, c:0+34]]
    """
    waiting: list[FileSplit] = []
    total = 0
    for file in files:
        for piece in _pieces(file, max_size if is_splitable(file.path) else None):
            waiting.append(piece)
            total += piece.length
            if max_size and total >= max_size:
                yield CombineFileSplit(tuple(piece for piece in waiting if piece.length))
                waiting, total = [piece for piece in waiting if not piece.length], 0  # Empty files go last.
    if waiting:
        yield CombineFileSplit(tuple(waiting))


def _pieces(file: InputFile, max_size: int | None) -> Iterator[FileSplit]:
    start = 0
    while max_size and (left := file.size - start) > max_size:
        length = left // 2 if left < 2 * max_size else max_size  # Two halves, rather than one and a sliver.
        yield FileSplit(file.path, start, length, file.name)
        start += length
    yield FileSplit(file.path, start, file.size - start, file.name)
