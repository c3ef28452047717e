"""A schedule is one set of the choices that Hadoop is free to make. `Cluster` is an engine that makes them."""

import random
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha1
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from mrlab import FileInputFormat, Job, MRLabError, TextOutputFormat
from mrlab.io.segments import Segment
from mrlab.judge import process
from mrlab.judge.compare import text
from mrlab.judge.state import load_copy
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.plan import Plan
from mrlab.runtime.reduce_task import ReduceTask
from mrlab.runtime.report import Report
from mrlab.runtime.sending import pack
from mrlab.runtime.task import Task
from mrlab.runtime.values import RecordValues, lend
from mrlab.stages import Pair


class Spills(NamedTuple):
    """Each key's values lie in two spills."""

    share: float
    """Of the values, in the first. It has at least one, and but for a share of 1 so has the second."""
    runs: tuple[int, int, int]
    """How often the combiner runs on the first, on the second, and on the merge of both."""


class Schedule(NamedTuple):
    """By default: the job's own splits and reducers, no combiner, and a new process for each task."""

    until: str = "reducer"
    """The output is that of the "mapper", the "shuffle" or the "reducer"."""
    splits: str = "own"
    combiner: bool | Spills = False
    order: int = 0
    """Of a key's values, for the combiner if it runs and else for the reducer; see `reordered`."""
    reducers: int | None = None
    attempt: int = 0
    """Of the tasks that make the output. Each attempt draws other random numbers."""
    process: int = 0
    """Those tasks run in the other process of this number, which is also its hash seed."""
    shared: bool = False
    """All tasks in one process, as in Hadoop's local runner and in an uber job."""

    # These are no choices of Hadoop's. They ask: what if the job had this in place of its own?
    partitioner: Callable[..., int] | None = None
    sort_key: Callable[[Any], Any] | None = None
    group_key: Callable[[Any], Any] | None = None

    def settings(self, job: Job) -> dict[str, Any]:
        """What a job's keywords can do of this schedule. The tasks do the rest."""
        # The buffer is large enough for one spill, so that the combiner runs only as the schedule says.
        changes: dict[str, Any] = dict(output_format=TextOutputFormat(), sort_buffer=2**25, spill_percent=1)
        for keyword in "reducers", "partitioner", "sort_key", "group_key":
            if job.reducers and getattr(self, keyword):
                changes[keyword] = getattr(self, keyword)
        if not self.combiner:
            changes["combiner"] = None
        if job.reducers and self.until != "reducer":
            types = job.map_output_types or job.output_types
            changes.update(reducer=None, group_key=None, map_output_types=types, output_types=None)
        if job.reducers and self.until == "mapper":
            changes.update(partitioner=None, sort_key=None, reducers=min(job.reducers, 2))
        return changes


def reordered(pairs: list[Pair], order: int) -> list[Pair]:
    """0 leaves the order, 1 reverses it, and any other number shuffles it.

    A pair draws the same lot whatever others there are, so that an input can be shrunk.
    """
    if order < 2:
        return pairs[::-1] if order else pairs
    return sorted(pairs, key=lambda pair: sha1(f"{order} {pair!a}".encode()).digest())


class _Scheduled(Task):
    schedule: Schedule

    def attempt(self, plan: Plan, number: int) -> Report:
        number += self.schedule.attempt
        random.seed(seed := zlib.crc32(f"{self.id} {number}".encode()))
        if process.is_apart and (numpy := sys.modules.get("numpy.random")):
            numpy.seed(seed)
        return super().attempt(plan, number)


class _MapTask(_Scheduled, MapTask):
    def combine(self, groups: Iterator[Pair]) -> Iterator[Any]:
        if not isinstance(spills := self.schedule.combiner, Spills):
            return super().combine(groups)
        first, second, places = [], [], dict[str, int]()
        for key, values in groups:
            pairs = reordered(list(values.with_keys()), self.schedule.order)
            cut = max(1, int(spills.share * len(pairs)))
            first += pairs[:cut]
            second += pairs[cut:]
            places[text(key)] = len(places)
        both = self._combined(first, spills.runs[0]) + self._combined(second, spills.runs[1])
        merged = sorted(both, key=lambda pair: places.get(text(pair[0]), 0))
        return iter(self._combined(merged, spills.runs[2]))

    def _combined(self, pairs: list[Pair], times: int) -> list[Pair]:
        for _ in range(times):
            groups = lend(groupby(pairs, itemgetter(0)), RecordValues)
            pairs = [(key, value) for key, value, _ in super().combine(groups)]
        return pairs


class _ReduceTask(_Scheduled, ReduceTask):
    def merge(self, segments: list[Segment]) -> Iterator[Pair]:
        """Hadoop's sort is not stable: pairs with equal keys may come in any order."""
        records = super().merge(segments)
        if self.schedule.combiner or not self.schedule.order:
            return records
        runs = (list(run) for _, run in groupby(records, itemgetter(0)))
        return (pair for run in runs for pair in reordered(run, self.schedule.order))


class Cluster:
    """Each task has its own random numbers and, unless they are `shared`, its own copy of the learner's code."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self._packed = schedule, b""

    def run_tasks(self, plan: Plan, tasks: Sequence[Any]) -> list[Report]:
        schedule = self.schedule
        last_kind = "r" if schedule.until == "reducer" and plan.job.reducers else "m"
        if not tasks or tasks[0].kind != last_kind:
            schedule = schedule._replace(attempt=0, process=0)
        if schedule.shared and not schedule.process:
            return [_scheduled(task, schedule).run(plan) for task in tasks]
        # Once, before any task has run. A record reader goes along, as it may share variables with the mapper.
        self._packed = self._packed or pack((plan, [getattr(task, "input_format", None) for task in tasks]))
        arguments = self._packed, tasks, schedule
        if schedule.process:
            reports = process.call_in(process.other_process(schedule.process), _run_copies, *arguments)
        else:
            [reports] = _run_copies(*arguments)
        if isinstance(reports, MRLabError):
            raise reports
        return reports


def _run_copies(packed: bytes, tasks: Sequence[Any], schedule: Schedule) -> Iterator[Any]:
    """Yield the reports, or the error."""
    reports: list[Report] = []
    try:
        for task in tasks:
            if not (schedule.shared and reports):
                plan, formats = load_copy(packed)
            format = formats[task.number] if task.kind == "m" else None
            reports.append(_scheduled(task, schedule, format).run(plan))
    except MRLabError as error:
        yield error
    else:
        yield reports


def _scheduled(task: Any, schedule: Schedule, format: FileInputFormat | None = None) -> Task:
    scheduled: _Scheduled
    if task.kind == "m":
        scheduled = _MapTask(task.number, task.split, format or task.input_format)
    else:
        scheduled = _ReduceTask(task.number, task.segments, task.types)
    scheduled.schedule = schedule
    return scheduled
