"""What the job view shows: a lane for each task, a column for each phase, and a node for each record."""

from dataclasses import dataclass, field
from typing import Any

from mrlab.formats.readers import Place
from mrlab.trace.model import Ids, TaskTrace

FILES = "Split", "Reduce", "Write"
"""The columns whose blocks are files."""


@dataclass(eq=False)
class Node:
    kind: str
    """"bytes" of a file, a "record", a "line" of a part file, or "more": all that was left out."""
    shown: tuple[Any, ...]
    """A key and a value, or one piece of text."""
    ids: Ids = field(default_factory=list)
    partition: int | None = None
    leads_to: tuple[Any, ...] = ()
    """The key that can be followed from it, if any."""
    place: Place | None = None
    call: int | None = None
    """For a reducer's input: the number of the call that it went to."""
    readers: int = 1
    """For bytes of text: how many records hold them."""
    number: int = 0
    x: float = 0
    y: float = 0
    w: float = 0
    h: float = 0
    rows: list[tuple[str, bool]] = field(default_factory=list)
    """If it is folded: each line, and whether that is of the key."""


@dataclass(eq=False)
class Block:
    """Records under one caption: a piece of a file, a spill, a part file. Its nodes stand for them."""

    caption: str
    ids: Ids
    count: int
    """How many records it holds. A run that was not traced has this, but no ids."""
    subject: Any = None
    """The FileSplit, or the number of the spill."""
    note: str = ""
    nodes: list[Node] = field(default_factory=list)
    y: float = 0


@dataclass(eq=False)
class Lane:
    task: TaskTrace
    columns: dict[str, list[Block]]
    y: float = 0
    h: float = 0

    def nodes(self, phase: str) -> list[Node]:
        return [node for block in self.columns.get(phase, []) for node in block.nodes]


@dataclass
class Diagram:
    maps: list[Lane]
    reduces: list[Lane]
    phases: list[str]
    other_maps: list[Node]
    """One node for all the map tasks that have no lane, if there are any."""
    other_reduces: list[Node]

    def blocks(self, phase: str) -> list[Block]:
        return [block for lane in self.maps + self.reduces for block in lane.columns.get(phase, [])]

    def column(self, phase: str) -> list[Node]:
        return [node for block in self.blocks(phase) for node in block.nodes]

    def nodes(self) -> list[Node]:
        in_lanes = [node for phase in self.phases for node in self.column(phase)]
        return in_lanes + self.other_maps + self.other_reduces
