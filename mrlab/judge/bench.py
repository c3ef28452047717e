"""Run a job on the real engine, on some of its records and under one schedule."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from mrlab import InlineText, Job, MRLabError, Run
from mrlab.job.inputs import lasting, ready_for
from mrlab.judge import process
from mrlab.judge.compare import text
from mrlab.judge.records import Record, pieces_of, read, replaying
from mrlab.judge.schedule import Cluster, Schedule
from mrlab.judge.state import Code
from mrlab.stages import Pair


@dataclass
class Result:
    run: Run | None
    error: MRLabError | None = None

    @property
    def stage(self) -> str:
        """That failed."""
        return getattr(self.error, "stage", "")

    @cached_property
    def parts(self) -> list[list[Pair]]:
        if not self.run:
            return []
        pairs, trace = self.run.iter_records(), self.run.trace
        return [list(islice(pairs, task.yielded)) for task in trace.reduces or trace.maps]

    @cached_property
    def pairs(self) -> list[Pair]:
        return self.run.records() if self.run else []

    def lines(self) -> list[str]:
        if not self.error:
            return list(map(text, self.pairs))
        failure = f"The {self.stage or 'job'} fails: {self.error.args[0].splitlines()[0]}"
        return [failure, str(line)] if (line := getattr(self.error, "line", None)) else [failure]


class Bench:
    """A job and its input. Only copies of the job are run."""

    extra_seconds = 0.0
    """For one run, beyond what `apart` was given."""

    def __init__(self, job: Job, inputs: Any) -> None:
        self.inputs = lasting(inputs)
        self.code = Code(ready_for(job, self.inputs))
        self.job = self.code.job
        self._records: list[Record] = []
        self._results: dict[Schedule, Result] = {}

    @cached_property
    def records(self) -> list[Record]:
        job = self.code.copy()
        return [record for piece in pieces_of(job, self.inputs) for record in read(job, piece)]

    @cached_property
    def _no_input(self) -> InlineText:
        return InlineText("")

    def run(self, **changes: Any) -> Result:
        """The job as it stands, on all its input."""
        return self._run(self.code.copy().replace(**changes), self.inputs, Schedule())

    def under(self, schedule: Schedule, records: list[Record]) -> Result:
        if records is not self._records:  # Many checks start from the same run of the same records.
            self._records, self._results = records, {}
        if schedule not in self._results:
            job = self.code.copy()
            job = job.replace(input_format=replaying(records, schedule.splits), **schedule.settings(job))
            self._results[schedule] = self._run(job, self._no_input, schedule)
        return self._results[schedule]

    def _run(self, job: Job, inputs: Any, schedule: Schedule) -> Result:
        process.restart_clock(self.extra_seconds)
        engine = Cluster(schedule if self.code.is_copied else schedule._replace(shared=True))
        try:
            return Result(job.run(inputs, engine=engine))
        except MRLabError as error:
            return Result(None, error)
        finally:
            self.code.copy()  # It puts back the classes, which the tasks may have changed.
