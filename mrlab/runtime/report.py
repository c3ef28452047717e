"""What a task decided, and what it left behind."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.counters import Name
from mrlab.runtime.watch import Sample


@dataclass
class Spill:
    records: int
    used: int
    segments: list[Segment]
    combined: bool


class MergePass(NamedTuple):
    """Some segments were merged to disk, because there were too many to merge at once."""

    inputs: list[Segment]
    output: Segment


class Part(NamedTuple):
    """An output file. It gets its `name` when all tasks have succeeded, and lies at `path` until then."""

    name: str
    path: str
    records: int
    size: int


@dataclass
class Report:
    id: str
    samples: list[Sample]
    label: str
    """The task and its split, for messages."""
    types: Types | None = None
    counters: dict[Name, int] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    spills: list[Spill] = field(default_factory=list)
    passes: list[MergePass] = field(default_factory=list)
    combined_at_merge: bool = False
    output: list[Segment] = field(default_factory=list)
    """A map task's segment for each reducer."""
    parts: list[Part] = field(default_factory=list)
    routes: list[int] = field(default_factory=list)
    """With MultipleOutputs, which of the parts each pair went to. Unless it is watched, only the first few."""
    kept: Segment | None = None
    process: int = 0
    start: float = 0.0
    """By the wall clock, which all processes share."""
    seconds: float = 0.0
    hot_key: Any = None
    hot_key_records: int = 0
    noted: Any = None
    """By the watch."""
