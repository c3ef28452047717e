"""The trace of a run. Records are numbered, and everything else refers to them by number.

Sorting, spilling, merging and shuffling only move a record, so it keeps its number throughout. A
mapper, combiner or reducer makes new records, whose `parents` are the inputs of that call.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError
from mrlab.formats.listing import InputFile
from mrlab.formats.readers import Place
from mrlab.formats.splits import FileSplit, Split
from mrlab.io.writables import Types
from mrlab.runtime.counters import Counters
from mrlab.runtime.watch import Sample

Ids = list[int]


@dataclass(slots=True)
class Record:
    id: int
    stage: str
    """What made it: "read", "mapper", "combiner" or "reducer"."""
    task: str
    key: Any
    value: Any
    parents: Ids = field(default_factory=list)
    partition: int | None = None
    place: Place | None = None
    """For a record that was read: its bytes in the input."""


@dataclass(slots=True)
class Call:
    """One call of a learner's code. What `cleanup` yields may owe something to every input."""

    method: str
    """"setup", "map", "reduce" or "cleanup"."""
    inputs: Ids
    outputs: Ids


@dataclass(slots=True)
class SegmentTrace:
    """One partition of a spill, a merge pass or a map's output, or all that a reducer merged."""

    name: str
    """Such as m_000000/spill0, m_000000/pass0, m_000000/output or r_000000/input."""
    partition: int
    count: int
    size: int
    """Bytes, as Hadoop's IFile."""
    sources: list[str] = field(default_factory=list)
    """The names of the segments, of the same partition, that were merged into this one."""
    combined: bool = False
    sorted: Ids = field(default_factory=list)
    """The records in order, before any combiner."""
    calls: list[Call] = field(default_factory=list)
    """The combiner's calls."""
    records: Ids = field(default_factory=list)
    """What was stored."""


@dataclass(slots=True)
class SpillTrace:
    count: int
    used: int
    """Bytes of the sort buffer."""
    segments: list[SegmentTrace]
    records: Ids = field(default_factory=list)
    """In the order they were emitted."""


@dataclass
class TaskTrace:
    id: str
    counters: Counters
    failures: list[str]
    """Why each earlier attempt failed."""
    samples: list[Sample]
    """The first few records, as text; present even when the trace is not complete."""
    split: Split | None = None
    input_format: Any = None
    mapper: Any = None
    """The job's, or that of the split's Input."""
    inputs: Ids = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    outputs: Ids = field(default_factory=list)
    spills: list[SpillTrace] = field(default_factory=list)
    passes: list[SegmentTrace] = field(default_factory=list)
    """Merges to disk that came before the final one."""
    segments: list[SegmentTrace] = field(default_factory=list)
    """A map's output for each reducer (its spill's segments, if it had one), or what a reducer fetched."""
    merged: SegmentTrace | None = None
    """A reducer's input."""
    parts: dict[str, int] = field(default_factory=dict)
    """The output files that it wrote, and how many records each has."""
    routes: list[int] = field(default_factory=list)
    part_size: int = 0
    noted: Any = None
    """In a run that followed a key, this task's share of its path."""
    worker: int = 0
    """The process in which it ran, numbered from 0 in the order that they began."""
    start: float = 0.0
    """Seconds from the start of the first task to the start of this one's last attempt."""
    seconds: float = 0.0
    hot_key: Any = None
    """For a reducer, the key of its largest group."""
    hot_key_records: int = 0

    @property
    def part(self) -> str | None:
        """Its output file, or with MultipleOutputs the first and how many more."""
        more = f" and {len(self.parts) - 1:,} more" * (len(self.parts) > 1)
        return next((name + more for name in self.parts), None)

    def file_of(self, number: int) -> tuple[str, int]:
        """The file that has its output record of this number, and the number there. Both count from 0."""
        if number >= len(self.routes):
            return str(self.part), number
        return list(self.parts)[route := self.routes[number]], self.routes[:number].count(route)

    def is_counted(self, number: int) -> bool:
        """Hadoop's counter of output records leaves out those in named files."""
        return not self.routes or bool(re.match(r"part-[mr]-\d", list(self.parts)[self.routes[number]]))

    @property
    def pieces(self) -> Sequence[FileSplit]:
        """What a map task reads, of one file or of several."""
        return self.split.pieces if self.split else ()

    @property
    def given(self) -> int:
        """How many records went into its mapper or reducer."""
        return self.counters["MAP_INPUT_RECORDS" if self.split else "REDUCE_INPUT_RECORDS"]

    @property
    def number(self) -> int:
        return int(self.id[2:])

    @property
    def yielded(self) -> int:
        """How many pairs its mapper or reducer yielded."""
        return sum(self.parts.values()) or self.counters["MAP_OUTPUT_RECORDS"]


@dataclass(repr=False)
class Trace:
    complete: bool
    """Whether records were followed. If not, every list of ids is empty, and all else is still here."""
    files: list[InputFile]
    skipped: list[str]
    maps: list[TaskTrace]
    reduces: list[TaskTrace]
    map_output_types: Types | None
    output_types: Types
    records: list[Record]

    @property
    def outputs(self) -> Ids:
        """The job's output records, part by part."""
        return [id for task in self.reduces or self.maps for id in task.outputs]

    @property
    def maps_in_file_order(self) -> list[TaskTrace]:
        """Hadoop numbers map tasks longest split first."""
        order = {file.path: number for number, file in enumerate(self.files)}
        return sorted(self.maps, key=lambda task: [(order.get(p.path, 0), p.start) for p in task.pieces[:1]])

    def sources(self, key: Any) -> list[tuple[Path, int]]:
        """The path and offset of each input record behind an output key."""
        if not self.complete:
            raise MRLabError(
                "This run was too large to trace. Use run.follow(key).sources, or run it with trace=True."
            )
        outputs = [id for id in self.outputs if self.records[id].key == key]
        places = (self.records[id].place for id in self.ancestors(outputs))
        return sorted((place.piece.path, place.start) for place in places if place)

    def ancestors(self, ids: Iterable[int]) -> set[int]:
        """These records and all that they were made from."""
        return _reach(ids, lambda id: [self.records[id].parents])

    def descendants(self, ids: Iterable[int]) -> set[int]:
        """These records and all that were made from them."""
        return _reach(ids, self._children.__getitem__)

    def lineage(self, id: int) -> set[int]:
        return self.ancestors([id]) | self.descendants([id])

    @cached_property
    def _children(self) -> list[list[Ids]]:
        """For each record, the outputs of each call that it went into. Those share one list of parents."""
        children: list[list[Ids]] = [[] for _ in self.records]
        for _, made in groupby(self.records, lambda record: id(record.parents)):
            ids = [record.id for record in made]
            for parent in self.records[ids[0]].parents:
                children[parent].append(ids)
        return children

    def __repr__(self) -> str:
        records = f"{len(self.records)} records" if self.complete else "totals and samples only"
        return f"<Trace of {len(self.maps)} map and {len(self.reduces)} reduce tasks: {records}>"


def _reach(ids: Iterable[int], lists_beside: Callable[[int], list[Ids]]) -> set[int]:
    found = edge = set(ids)
    while edge:
        lists = {id(some): some for one in edge for some in lists_beside(one)}  # Each shared list once.
        edge = set().union(*lists.values()) - found
        found = found | edge
    return found
