"""A whole job: all map tasks, then the shuffle, then all reduce tasks. Hadoop: LocalJobRunner."""

import os
from collections.abc import Iterable, Sequence
from copy import copy
from functools import partial, reduce
from operator import attrgetter
from typing import Protocol

from mrlab.errors import MRLabError
from mrlab.formats.multiple_outputs import MultipleOutputs
from mrlab.io.declarations import how_to_declare
from mrlab.io.widening import Clash, either, joined
from mrlab.io.writables import LongWritable, Text, Types
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.plan import Plan, task_context
from mrlab.runtime.progress import Progress
from mrlab.runtime.reduce_task import ReduceTask
from mrlab.runtime.report import Part, Report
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
            declaring = how_to_declare(option, agreed, wanted, inferred=True)
            first = next((one for one, its in typed if its == agreed), typed[0][0])
            raise MRLabError(
                f"Type mismatch between tasks: {first.label} yielded {agreed}, but {report.label} yielded {types}. "
                f"Yield the same types everywhere (0.0 is a float, 0 is not), or {declaring}."
            ) from None
    return agreed


def finish_parts(plan: Plan, reports: Sequence[Report]) -> Types:
    """Name the parts, and write those of tasks that had no pairs to infer types from. Return the output's types."""
    types = agreed_types(reports) or plan.output_types or (LongWritable, Text)  # Hadoop's defaults.
    format = plan.job.output_format
    for number, report in enumerate(reports):
        if not (report.parts or isinstance(format, MultipleOutputs)):
            with (empty := plan.parts / report.id).open("wb") as file:
                format.write_chunks(file, (), types, task_context(plan.job, report.id))
            report.parts = [Part(format.part_name(report.id[0], number), str(empty), 0, empty.stat().st_size)]
        for part in report.parts:
            if (place := plan.parts / part.name).exists():
                raise MRLabError(
                    f"Two output files would both be {part.name}. This disk may take names that differ "
                    "only in case for the same: make them differ in more, or make them equal."
                )
            place.parent.mkdir(parents=True, exist_ok=True)
            os.rename(part.path, place)
    return types
