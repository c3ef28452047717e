"""A watch that notes only what concerns some keys: every count, and the first few records at each step."""

from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from inspect import ismethod
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.formats.readers import Place
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.context import Context
from mrlab.runtime.plan import JobSettings
from mrlab.runtime.task import Tally
from mrlab.runtime.values import RecordValues, lend
from mrlab.runtime.watch import Sample, Watch
from mrlab.stages import Pair

FEW, LONGEST = 8, 300
Wanted = dict[Any, set[str] | None]
"""Output records: for each key's `token`, the `repr`s of its values, or None for any value."""
EVERY_GROUP = Ellipsis
"""Stands in a set of groups for all of them."""
_ENDED = object()


def token(key: Any) -> Any:
    """What stands for a key in a set."""
    try:
        hash(key)
    except TypeError:
        return repr(key)
    return key


def is_wanted(wanted: Wanted, key: Any, value: Any) -> bool:
    values = wanted.get(token(key), ())
    return values is None or bool(values) and repr(value) in values


@dataclass
class Pairs:
    count: int = 0
    first: list[Pair] = field(default_factory=list)

    def add(self, record: Any) -> Any:
        self.count += 1
        if self.count <= FEW:
            key, value = (side[:LONGEST] if isinstance(side, str | bytes) else side for side in record[:2])
            self.first.append((key, value))
        return record


class Line(NamedTuple):
    """An input record, of which a long text keeps the part around the key, and the pairs that it gave."""

    place: Place
    key: Any
    value: Any
    made: Pairs


@dataclass
class Step:
    """A spill, a merge or a reducer's input, and the calls that were made on it."""

    partition: int
    buffered: int = 0
    calls: int = 0
    given: Pairs = field(default_factory=Pairs)
    made: Pairs = field(default_factory=Pairs)


@dataclass
class Noted:
    """One task's share of the path."""

    offsets: dict[Path, "array[int]"] = field(default_factory=lambda: defaultdict(lambda: array("q")))
    lines: list[Line] = field(default_factory=list)
    mapped: int = 0
    steps: dict[str, Step] = field(default_factory=dict)
    written: Pairs = field(default_factory=Pairs)
    first_written: int = 0
    followed: set[Any] = field(default_factory=set)
    writers: set[Any] = field(default_factory=set)
    """The groups that were followed into the reducer, and those from which it made a wanted record."""
    in_cleanup: bool = False
    """Whether a pair came after the last input, and so may owe something to every one."""

    @property
    def read(self) -> int:
        return sum(map(len, self.offsets.values()))


class Follower(Watch):
    """Follows the pairs of some `groups` from the mapper on, and notes which groups wrote the `wanted` records."""

    noted: Noted
    drops_the_rest = False
    """Whether other keys go no further than the sort, by when they have had their effect on the spills."""

    def __init__(self, job: JobSettings, wanted: Wanted, groups: set[Any], text: str) -> None:
        self.job, self.wanted, self.groups, self.text = job, wanted, groups, text.lower()

    def begin(self, context: Context) -> list[Sample]:
        self.noted, self.passed = Noted(), Noted()
        # The mapper's call that is under way, and the combiner's or reducer's.
        self.record: Any = None
        self.group: Any = None
        self.step: Step | None = None
        return super().begin(context)

    def group_of(self, key: Any) -> Any:
        return token(self.job.group_key(key) if self.job.group_key else key)

    def _test(self, types: Types) -> Callable[[Any], bool]:
        """Whether a map output key is on the path. This is asked of every pair, so it has a quick form."""
        if EVERY_GROUP in self.groups:
            return lambda key: True
        if types[0].is_plain and not self.job.group_key:
            return self.groups.__contains__
        return lambda key: self.group_of(key) in self.groups

    def inputs(self, role: str, inputs: Iterator[Pair]) -> Iterator[Pair]:
        inputs = super().inputs(role, inputs)
        return self._records(inputs) if role == "mapper" else self._groups(role, inputs)

    def _records(self, records: Iterator[Pair]) -> Iterator[Pair]:
        # Only a class can yield after its last input, so only for a class are all inputs noted as they pass.
        has_cleanup = ismethod(self.collector.function) and not self.collector.is_default
        for self.record in records:
            self.is_noted = False
            if has_cleanup:
                self._note_line(self.passed, self.text in str(self.record[1])[:10_000].lower())
            yield self.record
        self.record = _ENDED

    def _groups(self, role: str, groups: Iterator[Pair]) -> Iterator[Pair]:
        is_followed, has_cleanup = (
            self._test(self.types),
            role == "reducer" and isinstance(self.job.reducer, type),
        )
        for self.group in groups:
            key, values = self.group
            if has_cleanup:
                self.passed.writers.add(self.group_of(key) if self.job.reducers > 1 else EVERY_GROUP)
            if is_followed(key):
                self.step = step = self._step()
                step.calls += 1
                if role == "reducer":
                    self.noted.followed.add(EVERY_GROUP if EVERY_GROUP in self.groups else self.group_of(key))
                tally = Tally(values.with_keys())
                first = list(map(step.given.add, islice(tally.items, FEW - len(step.given.first))))
                yield from lend([(key, chain(first, tally.items))], RecordValues)
                deque(tally.items, 0)  # Those that the call left unread were given to it too.
                step.given.count += tally.taken() - len(first)
                self.step = None
            else:
                yield key, values
        self.group = _ENDED

    def outputs(self, role: str, records: Iterator[Any], collector: Any) -> Iterator[Any]:
        self.collector, records = collector, super().outputs(role, records, collector)
        if role == "mapper" and self.job.reducers:
            return self._mapped(records, collector)
        return self._made(role, records)

    def _mapped(self, records: Iterator[Any], collector: Any) -> Iterator[Any]:
        if first := list(islice(records, 1)):  # It settles the types.
            is_followed = self._test(collector.types)
            for record in chain(first, records):
                if is_followed(record[0]):
                    self._note_pair(record)
                yield record

    def _made(self, role: str, records: Iterator[Any]) -> Iterator[Any]:
        noted = self.noted
        for number, record in enumerate(records, 1):
            if self.step:
                self.step.made.add(record)
            if role != "combiner" and is_wanted(self.wanted, record[0], record[1]):
                noted.written.add(record)
                noted.first_written = noted.first_written or number
                if role == "mapper":
                    self._note_pair(record)
                elif self.group is _ENDED:
                    noted.in_cleanup = True
                    noted.writers = self.passed.writers
                elif self.group:
                    noted.writers.add(self.group_of(self.group[0]))
            yield record

    def _step(self) -> Step:
        name = self.segment.name.partition("/")[2]
        if name not in self.noted.steps:
            self.noted.steps[name] = Step(self.segment.partition)
        return self.noted.steps[name]

    def _note_pair(self, record: Any) -> None:
        noted = self.noted
        noted.mapped += 1
        if self.record is _ENDED:
            noted.in_cleanup, noted.offsets, noted.lines = True, self.passed.offsets, self.passed.lines
        elif self.record:
            if not self.is_noted:
                self.is_noted, self.line = True, self._note_line(noted)
            if self.line:
                self.line.made.add(record)

    def _note_line(self, noted: Noted, is_telling: bool = True) -> Line | None:
        cursor, (key, value) = self.context.cursor, self.record
        noted.offsets[cursor.piece.path].append(cursor.start)
        if len(noted.lines) == FEW or not is_telling:
            return None
        if isinstance(value, str | bytes) and len(value) > LONGEST:
            start = value.lower().find(self.text) - LONGEST // 2 if isinstance(value, str) else 0
            value = f"…{value[start : start + LONGEST]!s}" if start > 0 else value[:LONGEST]
        noted.lines.append(Line(cursor.place(), key, value, Pairs()))
        return noted.lines[-1]

    def sorted(self, items: Iterable[tuple[Any, list[Any]]], types: Types, to: Segment) -> Iterable[Any]:
        self.segment, self.types = to, types
        return self._spilled(items, len)

    def merged(
        self, records: Iterator[Pair], types: Types, to: Segment, sources: list[Segment] | None
    ) -> Iterator[Pair]:
        self.segment, self.types = to, types
        return self._spilled(records, lambda value: 1) if sources is None else records

    def _spilled(self, items: Iterable[Any], count: Callable[[Any], int]) -> Iterator[Any]:
        is_followed, keeps_the_rest = self._test(self.types), not self.drops_the_rest
        for item in items:
            if is_followed(item[0]):
                self._step().buffered += count(item[1])
                yield item
            elif keeps_the_rest:
                yield item
