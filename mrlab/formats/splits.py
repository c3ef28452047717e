"""A split as a task holds it: a note of a file, a start and a length. Hadoop: InputSplit."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class FileSplit:
    path: Path
    start: int
    length: int
    name: str = field(default="", compare=False)
    """The file's path from the input folder."""
    follows: bool = field(default=False, compare=False)
    """Set on a split that starts at 0 and yet is not its file's first."""
    input: int = field(default=0, compare=False, kw_only=True)
    """Which `Input` it is from, counting from 1. Hadoop: TaggedInputSplit."""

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
