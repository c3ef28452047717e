"""A whole job: all map tasks, then the shuffle, then all reduce tasks. Hadoop: LocalJobRunner."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import partial, reduce
from operator import attrgetter
from typing import Protocol

from mrlab.errors import MRLabError
from mrlab.io.declarations import how_to_declare
from mrlab.io.widening import Clash, either, joined
from mrlab.io.writables import LongWritable, Text, Types
from mrlab.runtime.context import Context
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.plan import Plan, task_conf
from mrlab.runtime.progress import Progress
from mrlab.runtime.reduce_task import ReduceTask
from mrlab.runtime.report import Report
from mrlab.runtime.task import Task
from mrlab.stages.shuffle import fetch


class Engine(Protocol):
    """Where tasks run."""

    def run_tasks(self, plan: Plan, tasks: Sequence[Task]) -> Iterable[Report]:
        """Each task's report, in any order."""


class InProcess:
    def run_tasks(self, plan: Plan, tasks: Sequence[Task]) -> Iterable[Report]:
        return (copy(task).run(plan) for task in tasks)  # An attempt's buffers go with the copy.


def run_job(plan: Plan, tasks: list[MapTask], engine: Engine) -> tuple[list[Report], list[Report]]:
    """The reports of the map tasks, and of the reduce tasks."""
    progress = Progress(plan, len(tasks), plan.job.reducers)

    def finish(tasks: Sequence[Task]) -> list[Report]:
        reports = []
        for report in engine.run_tasks(plan, tasks):
            progress.done.add(report.id)
            reports.append(report)
        return sorted(reports, key=attrgetter("id"))

    with progress.shown():
        maps = finish(tasks)
        types = agreed_types(maps) or plan.map_output_types
        outputs = [report.output for report in maps]
        reduces = finish([ReduceTask(n, fetch(outputs, n), types) for n in range(plan.job.reducers)])
    return maps, reduces


def agreed_types(reports: Sequence[Report]) -> Types | None:
    """Each task infers types from its own first pair, so they must be joined afterwards."""
    typed = [(report, report.types) for report in reports if report.types]
    if not typed:
        return None
    agreed = typed[0][1]
    for report, types in typed:
        try:
            agreed = joined(agreed[0], types[0]), joined(agreed[1], types[1])
        except Clash:
            option = "map_output_types" if report.id.startswith("m") else "output_types"
            wanted = [
                reduce(partial(joined, on_clash=either), side) for side in zip(*(its for _, its in typed))
            ]
            first = next((one for one, its in typed if its == agreed), typed[0][0])
            raise MRLabError(
                f"Type mismatch between tasks: {first.label} yielded {agreed}, but {report.label} yielded {types}. "
                f"Yield the same types everywhere (0.0 is a float, 0 is not), or {how_to_declare(option, (), wanted)}."
            ) from None
    return agreed


def finish_parts(plan: Plan, reports: Sequence[Report]) -> Types:
    """Write the parts of tasks that had no pairs to infer types from. Return the output's types."""
    types = agreed_types(reports) or plan.output_types or (LongWritable, Text)  # Hadoop's defaults.
    for number, report in enumerate(reports):
        if report.part is None:
            report.part = plan.job.output_format.part_name(report.id[0], number)
            with (plan.parts / report.part).open("wb") as file:
                plan.job.output_format.write_chunks(file, (), types, Context(task_conf(plan.job), report.id))
        report.part_size = (plan.parts / report.part).stat().st_size
    return types
