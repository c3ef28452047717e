"""A finished job: its output, counters and trace."""

import os
import shutil
import weakref
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrlab.errors import MRLabError
from mrlab.formats.multiple_outputs import MultipleOutputs
from mrlab.formats.output_formats import SequenceFileOutputFormat
from mrlab.io.chunks import chunks_of
from mrlab.io.writables import Types
from mrlab.job.inputs import TypedInput
from mrlab.job.submit import Result
from mrlab.runtime import scratch
from mrlab.runtime.counters import MAP_ONLY_COUNTERS, TASK_COUNTERS, Counters
from mrlab.runtime.driver import agreed_types
from mrlab.runtime.plan import mapper_for
from mrlab.runtime.report import Report
from mrlab.stages import Pair
from mrlab.trace.build import task_traces
from mrlab.trace.link import Links, Log
from mrlab.trace.model import Trace

if TYPE_CHECKING:
    import pandas

    from mrlab.job.job import Job
    from mrlab.views import JobView

MOST_DRAWN = 250_000
_serials = count()


class Run(TypedInput):
    """What `Job.run` returns. As a cell's last value it draws the whole job; it can be another job's input."""

    def __init__(self, job: "Job", inputs: Any, result: Result) -> None:
        self.job, self.inputs, self.output = job, inputs, result.output
        self.types = result.types
        """The types of the output's keys and values."""
        self.skipped = result.found.skipped
        """The input files that were passed over as hidden."""
        self._result, self._maps, self._reduces = result, result.maps, result.reduces
        self.serial = next(_serials)
        """Higher for a later run."""
        self._stamps: dict[Path, Any] = {}
        """Of parts that a next job can read as they are, unless they have changed by then."""
        if result.kept:
            weakref.finalize(self, scratch.remove, result.kept)
            if type(job.output_format) is SequenceFileOutputFormat and not vars(job.output_format):
                self._stamps = {part: _stamp(part) for part in self.parts}

    @cached_property
    def counters(self) -> Counters:
        reports = self._maps + self._reduces
        return Counters(
            (r.counters for r in reports), TASK_COUNTERS if self.job.reducers else MAP_ONLY_COUNTERS
        )

    @property
    def parts(self) -> list[Path]:
        """The part files, in order."""
        parts = [self.output / part.name for report in self._reduces or self._maps for part in report.parts]
        return sorted(parts) if isinstance(self.job.output_format, MultipleOutputs) else parts

    @property
    def ignored(self) -> list[str]:
        """The Hadoop keys in `conf` that mean nothing to the job, nor to any Input's format."""
        formats = filter(None, getattr(self._result.mapper, "formats", []))
        jobs = [self.job.replace(input_format=format) for format in formats]
        return [key for key in self.job.ignored if all(key in job.ignored for job in jobs)]

    def records(self) -> list[Pair]:
        """The very pairs that were emitted, part by part, whatever the output format."""
        return list(self.iter_records())

    def iter_records(self) -> Iterator[Pair]:
        """The same, one at a time, for output that is too large to hold."""
        for report in self._reduces or self._maps:
            yield from self._records_of(report)

    def to_frame(self) -> "pandas.DataFrame":
        """The output as a table with the columns `key` and `value`."""
        from mrlab.frame import Frame

        return Frame(self.records(), columns=["key", "value"])

    def tasks(self) -> "pandas.DataFrame":
        """A row for each task: where and how long it ran, its records, and for a reducer its hottest key."""
        from mrlab.frame import Frame

        rows = [
            (
                one.id,
                one.worker,
                one.start,
                one.seconds,
                one.given,
                one.yielded,
                one.hot_key,
                one.hot_key_records,
            )
            for one in self.trace.maps + self.trace.reduces
        ]
        columns = "task worker start seconds records_in records_out hot_key hot_key_records".split()  # noqa: SIM905
        kinds = dict.fromkeys(columns, "int64") | {
            "task": str,
            "start": float,
            "seconds": float,
            "hot_key": object,
        }
        return Frame(rows, columns=columns, dtype=object).astype(kinds)

    @cached_property
    def trace(self) -> Trace:
        return self._trace(self._result.logs)

    @cached_property
    def drawn_trace(self) -> Trace:
        """The trace, but only its totals and samples if it has too many records to link for one picture."""
        mapped = (
            sum(part.records for one in self._maps for part in one.parts)
            or self.counters["MAP_OUTPUT_RECORDS"]
        )
        return self.trace if mapped <= MOST_DRAWN else self._trace(None)

    def _trace(self, logs: dict[str, Log] | None) -> Trace:
        result, links = self._result, Links(logs or {})
        tasks = task_traces(result.tasks, self._maps, self._reduces, links)
        for task in tasks[0]:
            task.mapper = mapper_for(result.mapper, task.split)
        types = agreed_types(self._maps), self.types
        return Trace(logs is not None, result.found.files, self.skipped, *tasks, *types, links.records)

    def follow(self, key: Any) -> "JobView":
        """A view of one output key's path, back to the first input. The job runs again, noting only that key."""
        from mrlab.views import JobView

        return JobView(self, key)

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write one page that steps through this run and follows its records, offline."""
        from mrlab.views import save_html

        save_html(self, path)

    def _ipython_display_(self) -> None:
        from mrlab.views import display_run

        display_run(self)

    def sequence_files(self) -> tuple[list[Path], Types]:
        return self._sequence_files, self.types

    @cached_property
    def _sequence_files(self) -> list[Path]:
        folder, format = self._own_folder(), SequenceFileOutputFormat()
        paths = []
        for number, report in enumerate(self._reduces or self._maps):
            paths.append(path := folder / format.part_name(report.id[0], number))
            part = self.output / path.name
            if report.types == self.types and part.is_file() and self._stamps.get(part) == _stamp(part):
                shutil.copyfile(part, path)
                continue
            with path.open("wb") as file:
                format.write_chunks(file, chunks_of(self._records_of(report), self.types), self.types, None)
        return paths

    def _records_of(self, report: Report) -> Iterator[Pair]:
        if report.types and not report.kept:
            raise MRLabError("This run kept no copy of its records. Read its part files, or run it again.")
        return report.kept.read(self.types) if report.kept else iter(())

    def __repr__(self) -> str:
        written = sum(part.records for report in self._reduces or self._maps for part in report.parts)
        notes = {"skipped as hidden": self.skipped, "ignored settings": self.ignored}
        return (
            f"<Run: {len(self._maps)} map and {len(self._reduces)} reduce tasks, "
            f"{self.counters['MAP_INPUT_RECORDS']} records in, {written} out"
            + "".join(f"; {note}: {', '.join(names[:10])}" for note, names in notes.items() if names)
            + ">"
        )


def _stamp(path: Path) -> tuple[int, ...]:
    facts = path.stat()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns
