"""What map and reduce tasks share: their plan, their attempts, their part file and their report."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, compress, count
from pathlib import Path
from typing import Any

from mrlab.errors import TaskError, as_task_error
from mrlab.io.batch import Batch, Pair
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.context import Context
from mrlab.runtime.counters import Name
from mrlab.runtime.watch import Sample, Watch
from mrlab.stages.emit import Emitter, UnfitBatch
from mrlab.stages.merge import MergePass
from mrlab.stages.split import Split


@dataclass
class Plan:
    """All that a task needs to know of its run."""

    job: Any
    conf: Mapping[str, Any]
    map_output_types: Types | None
    output_types: Types | None
    scratch: Path
    """For spill files."""
    parts: Path
    """For part files, until the job is committed."""
    kept: Path | None = None
    """For a typed copy of the output, which `Run.records` reads."""
    fail: tuple[str, ...] = ()
    """A task's id for each of its attempts that is to fail."""
    watch: Watch = field(default_factory=Watch)
    shows_progress: bool = True
    fair_share: float = float("inf")
    """A map task with more bytes than this would leave cores idle, so it takes a second process."""


@dataclass
class Spill:
    records: int
    used: int
    segments: list[Segment]
    combined: bool


@dataclass
class Report:
    """What a task decided and left behind."""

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
    part: str | None = None
    part_size: int = 0
    kept: Segment | None = None


class Task:
    kind = ""

    def __init__(self, number: int, split: Split | None = None) -> None:
        self.number, self.split, self.id = number, split, f"{self.kind}_{number:06}"

    def work(self) -> None:
        """One attempt at the task."""
        raise NotImplementedError

    def run(self, plan: Plan) -> Report:
        """Try until an attempt succeeds. A failed attempt leaves nothing: no output, and no counts."""
        failures: list[str] = []
        doomed = plan.fail.count(self.id)
        while True:
            try:
                report = self.attempt(plan, len(failures))
            except TaskError as error:
                failures.append(error.args[0].splitlines()[0])
                if len(failures) >= doomed + plan.job.max_attempts:
                    raise
            else:
                if len(failures) >= doomed:
                    report.failures = failures
                    return report
                self._discard()
                failures.append("Its machine was lost just before the task could commit.")

    def attempt(self, plan: Plan, number: int, careful_after: Mapping[str, int] | None = None) -> Report:
        self.plan, self.job, self.watch = plan, plan.job, plan.watch
        self.context = Context(plan.conf, self.id, number, self.split)
        label = f"{self.id} (split {self.split})" if self.split else self.id
        self.report = Report(self.id, self.watch.begin(self.context), label)
        self._careful_after = careful_after or {}
        self._files: set[str] = set()
        self._pass_numbers = count()
        try:
            with _seldom_collecting(), _no_exit():
                self.work()
        except Exception as error:
            self._discard()
            if isinstance(error, UnfitBatch) and not careful_after:
                return self.attempt(plan, number, {error.stage: error.after})
            failure = as_task_error(error)
            failure.task, failure.source = self.id, self._source_of(failure)
            raise failure  # noqa: B904 (its cause is set)
        self.report.counters = self.context.counts()
        return self.report

    def emitter(self, stage: str, types: Types | None) -> Emitter:
        return Emitter(
            stage, types, 0 if self.watch.careful else self._careful_after.get(stage, float("inf"))
        )

    def segment(self, name: str, partition: int, folder: Path | None = None) -> Segment:
        """A new, empty segment at the end of this attempt's file of that name."""
        path = os.path.join(folder or self.plan.scratch, f"{self.id}-{self.context.attempt}-{name}")
        self._files.add(path)
        return Segment(f"{self.id}/{name}", partition, path, None if folder else self.job.map_output_codec)

    def counted(self, items: Iterable[Pair], counter: str) -> Iterator[Pair]:
        """The items, counted as they are taken."""
        taken = count(1)

        def add_up() -> Iterator[Pair]:
            self.context.count(**{counter: next(taken) - 1})
            yield from ()

        return chain(compress(items, taken), add_up())

    def tallied(self, batches: Iterable[Batch], counter: str) -> Iterator[Batch]:
        """The batches, with their records counted."""
        for batch in batches:
            self.context.count(**{counter: len(batch.keys)})
            yield batch

    def pass_segment(self, partition: int) -> Segment:
        """Where a merge that cannot be done at once puts its next pass."""
        return self.segment(f"pass{next(self._pass_numbers)}", partition)

    def started(self, batches: Iterator[Batch], emitter: Emitter) -> Iterator[Batch]:
        """Run the learner's code up to its first batch, which settles any types that were not declared."""
        batches = self.watch.outputs(batches, emitter)
        first = next(batches, None)
        self.report.types = emitter.types
        return chain([first] if first else [], batches)

    def write_part(self, batches: Iterator[Batch]) -> None:
        """With no pairs and no declared types, the part waits until other tasks have shown the types."""
        if not (types := self.report.types):
            return
        if self.plan.kept:
            self.report.kept = self.segment("records", self.number, self.plan.kept)
            batches = self.report.kept.copy(batches, types)
        self.report.part = self.job.output_format.part_name(self.kind, self.number)
        self._files.add(path := os.path.join(self.plan.parts, self.report.part))
        with open(path, "wb") as file:
            self.job.output_format.write_batches(file, batches, types, self.context)
        for _ in batches:  # A learner's format may stop early; the task still runs to its end.
            pass

    def _source_of(self, failure: TaskError) -> str:
        if self.split and failure.stage == "mapper" and failure.record:
            place = self.context.cursor.place()
            return f"{place.piece.name}, offset {place.start}"
        return self.watch.locate(failure) or (f"split {self.split}" if self.split else "")

    def _discard(self) -> None:
        for path in self._files:
            with suppress(OSError):
                os.remove(path)


@contextmanager
def _no_exit() -> Iterator[None]:
    """A learner's exit() would end the whole program, with no output and no word why."""
    try:
        yield
    except SystemExit as error:
        failure = as_task_error(error)
        failure.args = ("SystemExit: your code called exit(). To skip a record, `return` instead.",)
        raise failure from error


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Python's cycle collector would walk a full sort buffer again and again, and find nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
