"""Spilling in a second process while the mapper goes on. Hadoop does this in a thread: SpillThread."""

import marshal
import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mrlab.runtime.spill import spill
from mrlab.runtime.task import Plan, Report, Spill, Task
from mrlab.runtime.workers import Pool
from mrlab.stages.buffer import Load


def spill_meanwhile(task: Task, loads: Iterable[Load]) -> list[Spill]:
    """The map task's spills. It makes the last one itself, and any that finds the other process busy."""
    spills: dict[int, Spill] = {}
    sent: dict[int, Any] = {}
    with ExitStack() as stack:
        pool = None
        for number, load in enumerate(loads):
            if not load.is_full or sum(not future.done() for future in sent.values()) > 1:
                spills[number] = spill(task, number, load)
                continue
            pool = pool or stack.enter_context(Pool(task.plan, 1))
            sent[number] = pool.submit([_SpillTask(task, number, load)])
        for number, future in sent.items():
            (report,) = Pool.reports(future)
            spills[number] = report.spills[0]
            for name, amount in report.counters.items():
                task.context.counter(*name).increment(amount)
    return [spills[number] for number in sorted(spills)]


class _SpillTask(Task):
    """One spill of one attempt at a map task. The load, which is emptied, travels in a file."""

    kind = "m"

    def __init__(self, task: Task, number: int, load: Load) -> None:
        super().__init__(task.number, task.split)
        self.spill_number, self.attempt_number = number, task.context.attempt
        self.load, self.path = load, Path(task.segment(f"load{number}", 0).path)
        columns = load.types[0].stored(load.keys), load.types[1].stored(load.values), load.partitions
        self.path.write_bytes(marshal.dumps(columns))
        load.keys, load.values, load.partitions = [], [], []

    def run(self, plan: Plan) -> Report:
        report = self.attempt(plan, self.attempt_number)
        os.remove(self.path)
        return report

    def work(self) -> None:
        load = self.load
        keys, values, load.partitions = marshal.loads(self.path.read_bytes())
        load.keys, load.values = load.types[0].loaded(keys), load.types[1].loaded(values)
        del keys, values
        self.report.spills = [spill(self, self.spill_number, load)]
