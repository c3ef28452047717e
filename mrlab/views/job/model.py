"""What the job view shows: a lane for each task, a column for each phase, and a node for each record."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from mrlab.formats.readers import Place
from mrlab.trace.model import Ids, TaskTrace
from mrlab.views.text import task_name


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
    is_wrong: bool = False
    """Whether a stage lost, repeated or broke these bytes, or parted this record from others of its key."""
    call: int | None = None
    """For a reducer's input: the number of the call that it went to."""
    step: int | None = None
    """The step at which it appears."""
    x: float = 0
    y: float = 0
    w: float = 0
    h: float = 0
    rows: list[list[str]] = field(default_factory=list)
    """The lines of each thing that it shows, if it is folded."""


@dataclass(eq=False)
class Block:
    """Nodes under one caption: a piece of a file, a spill, a part file."""

    caption: str
    nodes: list[Node]
    note: str = ""
    subject: Any = None
    """The FileSplit, or the number of the spill."""
    step: int | None = None
    y: float = 0


@dataclass(eq=False)
class Lane:
    task: TaskTrace
    columns: dict[str, list[Block]] = field(default_factory=dict)
    step: int = 0
    y: float = 0
    h: float = 0

    @property
    def number(self) -> int:
        return int(self.task.id[2:])

    @property
    def name(self) -> str:
        return task_name(self.task.id)

    def nodes(self, column: str) -> list[Node]:
        return [node for block in self.columns.get(column, []) for node in block.nodes]


@dataclass
class Diagram:
    maps: list[Lane]
    reduces: list[Lane]
    phases: list[str]
    other_maps: list[Node]
    """One node for all the map tasks that have no lane, if there are any."""
    other_reduces: list[Node]

    def blocks(self, column: str) -> list[Block]:
        return [block for lane in self.maps + self.reduces for block in lane.columns.get(column, [])]

    def nodes(self) -> Iterator[Node]:
        for column in self.phases:
            for block in self.blocks(column):
                yield from block.nodes
        yield from self.other_maps + self.other_reduces
