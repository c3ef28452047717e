"""A finished job: its output, counters and trace."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrlab.errors import MRLabError
from mrlab.formats.output_formats import SequenceFileOutputFormat
from mrlab.io.batch import Pair, pairs_in
from mrlab.io.writables import Types
from mrlab.job.inputs import Inputs, TypedInput
from mrlab.runtime.counters import MAP_ONLY_COUNTERS, TASK_COUNTERS, Counters
from mrlab.runtime.driver import agreed_types
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.task import Report
from mrlab.trace.recorder import Recorder

if TYPE_CHECKING:
    import pandas

    from mrlab.job.job import Job
    from mrlab.trace.model import Trace


class Run(TypedInput):
    """What `Job.run` returns. As a cell's last value it draws the whole job; it can be another job's input."""

    output: Path
    types: Types
    """The types of the output's keys and values."""
    _maps: list[Report]
    _reduces: list[Report]

    def __init__(
        self, job: "Job", inputs: Any, found: Inputs, tasks: list[MapTask], recorder: Recorder | None
    ) -> None:
        self.job, self.inputs = job, inputs
        self.skipped = found.skipped
        """The input files that were passed over as hidden."""
        self._files, self._tasks, self._recorder = found.files, tasks, recorder

    @cached_property
    def counters(self) -> Counters:
        reports = self._maps + self._reduces
        return Counters(
            (r.counters for r in reports), TASK_COUNTERS if self.job.reducers else MAP_ONLY_COUNTERS
        )

    @property
    def parts(self) -> list[Path]:
        """The part files, in order."""
        return [self.output / str(report.part) for report in self._reduces or self._maps]

    def records(self) -> list[Pair]:
        """The very pairs that were emitted, part by part, whatever the output format."""
        return list(self.iter_records())

    def iter_records(self) -> Iterator[Pair]:
        """The same, one at a time, for output that is too large to hold."""
        for report in self._reduces or self._maps:
            yield from pairs_in(self._batches(report))

    def to_frame(self) -> "pandas.DataFrame":
        """The output as a table with the columns `key` and `value`."""
        from mrlab.frame import Frame

        return Frame(self.records(), columns=["key", "value"])

    @cached_property
    def trace(self) -> "Trace":
        from mrlab.trace.build import map_trace, reduce_trace
        from mrlab.trace.link import Links
        from mrlab.trace.model import Trace

        logs = self._recorder.logs if self._recorder and self._recorder.careful else None
        links = Links(logs or {})
        maps = [map_trace(task, report, links) for task, report in zip(self._tasks, self._maps)]
        reduces = [reduce_trace(number, report, maps, links) for number, report in enumerate(self._reduces)]
        types = agreed_types(self._maps), self.types
        return Trace(logs is not None, self._files, self.skipped, maps, reduces, *types, links.records)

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
            paths.append(folder / format.part_name(report.id[0], number))
            with paths[-1].open("wb") as file:
                format.write_batches(file, self._batches(report), self.types, None)
        return paths

    def _batches(self, report: Report) -> Any:
        if report.types and not report.kept:
            raise MRLabError("This run kept no copy of its records. Read its part files, or run it again.")
        return report.kept.read(self.types) if report.kept else ()

    def __repr__(self) -> str:
        written = self.counters["REDUCE_OUTPUT_RECORDS" if self.job.reducers else "MAP_OUTPUT_RECORDS"]
        notes = {"skipped as hidden": self.skipped, "ignored settings": self.job.ignored}
        return (
            f"<Run: {len(self._maps)} map and {len(self._reduces)} reduce tasks, "
            f"{self.counters['MAP_INPUT_RECORDS']} records in, {written} out"
            + "".join(f"; {note}: {', '.join(names[:10])}" for note, names in notes.items() if names)
            + ">"
        )
