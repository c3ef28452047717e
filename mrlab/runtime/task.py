"""What map and reduce tasks share: attempts, counting, calling the learner's code, and the part file."""

import gc
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, compress, islice, repeat
from operator import length_hint
from pathlib import Path
from typing import Any

from mrlab.errors import TaskError, as_task_error
from mrlab.formats.multiple_outputs import MultipleOutputs
from mrlab.formats.splits import Split
from mrlab.io.chunks import Chunk, chunks_of
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.collector import Collector, Sized, Stage
from mrlab.runtime.plan import Plan, task_context
from mrlab.runtime.progress import reporting
from mrlab.runtime.report import Part, Report
from mrlab.runtime.watch import Watch
from mrlab.stages import Pair

MACHINE_LOST = "Its machine was lost just before the task could commit."


@contextmanager
def few_collections() -> Iterator[None]:
    """Or Python's garbage collector would walk a full buffer, or a trace, again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(2_000_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Tally:
    """Counts the items that are taken from it, with no Python step for each."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        self.tickets = repeat(True, sys.maxsize)
        self.items = compress(items, self.tickets)

    def taken(self) -> int:
        return sys.maxsize - length_hint(self.tickets)


class Task:
    kind = ""
    stages_at_cursor: tuple[str, ...] = ()
    """The stages that deal with a record while the reader is still at it."""

    def __init__(self, number: int, split: Split | None = None) -> None:
        self.number, self.split, self.id = number, split, f"{self.kind}_{number:06}"

    def work(self) -> None:
        """One attempt at the task."""
        raise NotImplementedError

    def share_done(self) -> float:
        """How much of its input the attempt has taken, from 0 to 1."""
        raise NotImplementedError

    def run(self, plan: Plan) -> Report:
        """Try until an attempt succeeds. A failed attempt leaves nothing: no output, and no counts."""
        failures: list[str] = []
        doomed = plan.fail.count(self.id)  # So many attempts are to fail, though nothing is wrong.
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
                self.discard()
                failures.append(MACHINE_LOST)

    def prepare(self, plan: Plan, attempt: int) -> None:
        self.plan, self.job, self.watch = plan, plan.job, plan.watch
        self.context = task_context(plan.job, self.id, attempt, self.split)
        label = f"{self.id} (split {self.split})" if self.split else self.id
        self.report = Report(self.id, self.watch.begin(self.context), label, process=os.getpid())
        self._files: set[str] = set()
        self._tallies: dict[str, list[Tally]] = {}

    def attempt(self, plan: Plan, number: int) -> Report:
        self.prepare(plan, number)
        self.report.start, began = time.time(), time.perf_counter()
        is_brief = self.split and self.split.length < 2**17
        with self.guarded(), nullcontext() if is_brief else reporting(plan, self.id, self.share_done):
            self.work()
        self.report.seconds = time.perf_counter() - began
        self.report.noted = self.watch.noted
        return self.report

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Add up the counters if all goes well. If not, clear away, and say where it went wrong."""
        try:
            with few_collections(), self.context.resources:
                yield
                if self.context.failure:
                    raise self.context.failure
        except (Exception, SystemExit) as error:
            self.discard()
            failure = as_task_error(error)
            failure.task, failure.source = self.id, failure.source or self._source_of(failure)
            raise failure  # noqa: B904 (its cause is set)
        self.context.count(**{name: self.counted_so_far(name) for name in self._tallies})
        self.report.counters = self.context.counts()

    def counted(self, items: Iterable[Any], counter: str) -> Iterator[Any]:
        """The items, added to one of Hadoop's counters as they are taken."""
        return self.tally(items, counter).items

    def tally(self, items: Iterable[Any], counter: str) -> Tally:
        self._tallies.setdefault(counter, []).append(tally := Tally(items))
        return tally

    def counted_so_far(self, counter: str) -> int:
        return sum(tally.taken() for tally in self._tallies.get(counter, []))

    def call(self, stage: Stage, role: str, inputs: Iterator[Pair], types: Types | None) -> Iterator[Sized]:
        """Run the job's "mapper", "combiner" or "reducer" in its stage, and check all that it yields.

        The first pair is taken at once, as it settles any types that were not declared.
        """
        collector = Collector(role, types)
        pairs = collector.run(stage, getattr(self.job, role), self.watch.inputs(role, inputs), self.context)
        pairs = self.watch.outputs(role, pairs, collector)
        first = list(islice(pairs, 1))
        self.report.types = collector.types
        return chain(first, pairs)

    def segment(self, name: str, partition: int, folder: Path | None = None) -> Segment:
        """A new, empty segment at the end of this attempt's file of that name."""
        path = os.path.join(folder or self.plan.scratch, f"{self.id}-{self.context.attempt}-{name}")
        self._files.add(path)
        return Segment(f"{self.id}/{name}", partition, path, None if folder else self.job.map_output_codec)

    def write_part(self, pairs: Iterator[Sized]) -> None:
        """With no pairs and no declared types, the part waits until other tasks have shown the types."""
        format, tally = self.job.output_format, Tally(pairs)
        counter = "REDUCE_OUTPUT_RECORDS" if self.kind == "r" else "MAP_OUTPUT_RECORDS"
        if not (types := self.report.types):
            return
        chunks = chunks_of(tally.items, types)
        if self.plan.kept:
            self.report.kept = self.segment("records", self.number, self.plan.kept)
            chunks = self.report.kept.copy(chunks, types)
        if isinstance(format, MultipleOutputs):
            self.context.count(**{counter: self._write_named(format, chunks, types)})
        else:
            self._write_file(format.part_name(self.kind, self.number), chunks, types, tally)
            self.context.count(**{counter: tally.taken()})

    def _write_named(self, format: MultipleOutputs, chunks: Iterator[Chunk], types: Types) -> int:
        """Return how many pairs went to the usual part. Hadoop counts no others."""
        numbers: dict[str, int] = {}

        def note(bases: list[str]) -> None:
            if not self.report.routes or type(self.watch) is not Watch:
                self.report.routes += [numbers.setdefault(base, len(numbers)) for base in bases]

        waiting = format.sorted_out(chunks, types, lambda: self.segment("named", 0, self.plan.scratch), note)
        for base, segment in waiting.items():
            name, tally = format.file_name(base, self.kind, self.number), Tally(segment.read(types))
            self._write_file(name, chunks_of(tally.items, types), types, tally)
        return waiting["part"].records if "part" in waiting else 0

    def _write_file(self, name: str, chunks: Iterator[Chunk], types: Types, pairs: Tally) -> None:
        self._files.add(path := os.path.join(self.plan.parts, f"{self.id}.{len(self.report.parts)}"))
        with open(path, "wb") as file:
            self.job.output_format.of_files.write_chunks(file, chunks, types, self.context)
        for _ in chunks:  # A learner's format may stop early; the task still runs to its end.
            pass
        self.report.parts.append(Part(name, path, pairs.taken(), os.path.getsize(path)))

    def discard(self) -> None:
        for path in self._files:
            with suppress(OSError):
                os.remove(path)

    def _source_of(self, failure: TaskError) -> str:
        if self.split and failure.stage in self.stages_at_cursor and failure.record:
            return f"{self.context.cursor.piece.name}, offset {self.context.cursor.start}"
        return self.watch.locate(failure) or (f"split {self.split}" if self.split else "")
