"""Run a job on the real engine under one schedule: one set of the choices that Hadoop is free to make."""

import pickle
import random
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from mrlab import InlineText, Job, MRLabError, Run, TextOutputFormat
from mrlab.job.inputs import lasting, ready_for
from mrlab.judge import process
from mrlab.judge.records import Record, pieces_of, read, replaying, splits_of
from mrlab.judge.state import Code
from mrlab.judge.wrappers import Recombining, Reordering, Retried, Spills, wrapped
from mrlab.runtime.sending import pack, unpack
from mrlab.stages import Pair

LARGE_JOB = 2**18
"""Bytes. A job that holds more, and whose code changes no variable, is not copied for each task."""


class Schedule(NamedTuple):
    """By default: the job's own splits and reducers, no combiner, and a new process for each task."""

    until: str = "reducer"
    """The output is that of the "mapper", the "shuffle" or the "reducer"."""
    splits: str = "own"
    combiner: bool | Spills = False
    order: int = 0
    """Of a key's values; see `reordered`."""
    reducers: int | None = None
    attempt: int = 0
    """Of the tasks that make the output. Each attempt draws other random numbers."""
    process: int = 0
    """Those tasks run in the other process of this number, which is also its hash seed."""
    shared: bool = False
    """All tasks in one process, as in Hadoop's local runner and in an uber job."""
    change: Callable[[Job], Job] | None = None
    """Not a choice of Hadoop's: what if the job were written so?"""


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
        return [pair for part in self.parts for pair in part]


class Bench:
    """A job and its input. Only copies of the job are run."""

    seconds: float | None = None
    """For one run; by default what `apart` was given."""

    def __init__(self, job: Job, inputs: Any) -> None:
        inputs = lasting(inputs)
        job = ready_for(job, inputs)
        self.job, self.inputs, self._packed = job, inputs, b""
        with suppress(MRLabError):
            self._packed = pack(job)
        self.job = self.copy()
        self.code = Code(self.job)
        if self._packed and self.code.changed:
            own = Code(Job() if process.is_apart else job)
            self.code.start_afresh(untouched=own.functions + own.classes)
            self._packed = pack(self.job)
        self.isolates = bool(self._packed) and (process.is_apart or not self.code.classes)
        """Whether tasks are sure to share no variables."""
        if len(self._packed) > LARGE_JOB and not self.code.changed:
            self._packed = b""
        self._nothing = InlineText("")
        self._results: tuple[list[Record], dict[Schedule, Result]] = [], {}

    def copy(self) -> Job:
        return _load(self._packed) if self._packed else self.job

    @cached_property
    def records(self) -> list[Record]:
        job = self.copy()
        return [record for piece in pieces_of(job, self.inputs) for record in read(job, piece)]

    def run(self, **changes: Any) -> Result:
        """The job as it stands, on all its input."""
        return self._run(self.copy().replace(**changes), self.inputs, Schedule())

    def under(self, schedule: Schedule, records: list[Record]) -> Result:
        if self._results[0] is not records:  # Many checks start from the same run.
            self._results = records, {}
        if schedule not in self._results[1]:
            splits = list(splits_of(records, schedule.splits))
            job = self.copy().replace(input_format=replaying(records[0].piece.format, splits))
            job = _scheduled(schedule.change(job) if schedule.change else job, schedule)
            kind = _last_kind(job, schedule)
            tasks = range(job.reducers if kind == "r" else len(splits))
            fail = [f"{kind}_{number:06}" for number in tasks] * bool(schedule.attempt)
            self._results[1][schedule] = self._run(job, self._nothing, schedule, fail)
        return self._results[1][schedule]

    def _run(self, job: Job, inputs: Any, schedule: Schedule, fail: Sequence[str] = ()) -> Result:
        process.allow(self.seconds)
        engine = _Cluster(
            schedule._replace(shared=schedule.shared or not self._packed), _last_kind(job, schedule)
        )
        try:
            return Result(job.run(inputs, engine=engine, fail=fail))
        except MRLabError as error:
            return Result(None, error)
        finally:
            self.copy()  # Copies share their classes, and loading one puts those back as they were.


def _last_kind(job: Job, schedule: Schedule) -> str:
    return "r" if schedule.until == "reducer" and job.reducers else "m"


def _scheduled(job: Job, schedule: Schedule) -> Job:
    # The buffer is large enough for one spill, so that the combiner runs only as the schedule says.
    changes: dict[str, Any] = {"output_format": TextOutputFormat(), "sort_buffer": 2**25, "spill_percent": 1}
    if job.reducers and schedule.reducers:
        changes["reducers"] = schedule.reducers
    if not schedule.combiner:
        changes["combiner"] = None
    elif job.combiner and isinstance(schedule.combiner, Spills):
        changes["combiner"] = wrapped(Recombining, job, "combiner", spills=schedule.combiner)
    if job.reducers and schedule.until != "reducer":
        types = job.map_output_types or job.output_types
        changes.update(reducer=None, group_key=None, map_output_types=types, output_types=None)
        if schedule.until == "mapper":
            changes.update(partitioner=None, sort_key=None, reducers=min(job.reducers, 2))
    elif job.reducer and schedule.order:
        changes["reducer"] = wrapped(Reordering, job, "reducer", order=schedule.order)
    role = "reducer" if _last_kind(job, schedule) == "r" else "mapper"
    if schedule.attempt and changes.get(role, getattr(job, role)):
        changes[role] = wrapped(Retried, job, role)
    return job.replace(**changes)


def _load(packed: bytes) -> Any:
    """In the learner's own process, their classes are left alone."""
    return pickle.loads(packed) if process.is_apart else unpack(packed)


class _Cluster(NamedTuple):
    """An engine on which each task has its own copy of the learner's code, and its own random numbers."""

    schedule: Schedule
    last_kind: str

    def run_tasks(self, plan: Any, tasks: Sequence[Any]) -> list[Any]:
        is_last = bool(tasks) and tasks[0].id.startswith(self.last_kind)
        attempt = self.schedule.attempt if is_last else 0
        elsewhere = is_last and self.schedule.process
        if self.schedule.shared and not elsewhere:
            return [_run_task(plan, task, attempt) for task in tasks]
        packed = [pack((plan, some)) for some in ([tasks] if self.schedule.shared else zip(tasks))]
        if elsewhere:
            reports = process.call_in(process.other_process(elsewhere), _run_copies, packed, attempt)
        else:
            reports = next(_run_copies(packed, attempt))
        if isinstance(reports, MRLabError):
            raise reports
        return reports


def _run_copies(packed: list[bytes], attempt: int) -> Iterator[Any]:
    try:
        reports: Any = [
            _run_task(plan, task, attempt) for plan, tasks in map(_load, packed) for task in tasks
        ]
    except MRLabError as error:
        reports = error
    for one in packed[:1]:
        _load(one)  # The classes again, before the next tasks are packed.
    yield reports


def _run_task(plan: Any, task: Any, attempt: int) -> Any:
    random.seed(seed := zlib.crc32(f"{task.id} {attempt}".encode()))
    if process.is_apart and (numpy := sys.modules.get("numpy.random")):
        numpy.seed(seed)
    return task.run(plan)
