"""A map task so large that cores would idle. A second process does some of its spills and merges.

Hadoop: SpillThread. The mapper stays in one process, and both run the code of `MapTask`.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from mrlab.io.segments import Segment
from mrlab.io.widening import widen
from mrlab.io.writables import Types
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.plan import Plan
from mrlab.runtime.report import Spill
from mrlab.runtime.sending import pack
from mrlab.runtime.sort_buffer import SortBuffer
from mrlab.runtime.sorting import Sorter
from mrlab.runtime.task import Task
from mrlab.runtime.watch import Watch
from mrlab.runtime.worker import Worker, outcome

LEAST_BYTES = 4 * 2**20


def with_large_maps_shared(plan: Plan, tasks: Sequence[Task], workers: int, parcel: bytes) -> Sequence[Task]:
    maps = [task for task in tasks if isinstance(task, MapTask)]
    if not (maps and plan.job.reducers and type(plan.watch) is Watch):
        return tasks
    fair_share = max(sum(task.split.length for task in maps) / workers, LEAST_BYTES)
    return [SharedMapTask(task, parcel) if task.split.length > fair_share else task for task in maps]


class SharedMapTask(MapTask):
    def __init__(self, task: MapTask, parcel: bytes) -> None:
        vars(self).update(vars(task))
        self.task, self.parcel = task, parcel

    def work(self) -> None:
        self.folder = self.plan.scratch / f"{self.id}-{self.context.attempt}-other"
        self.folder.mkdir()
        self.thread = self.context.resources.enter_context(ThreadPoolExecutor(1))
        self.other = Worker([self.folder])
        self.context.resources.callback(self.other.stop)
        super().work()

    def spill_all(self, buffers: Iterator[SortBuffer]) -> list[Spill]:
        """While the mapper has more to do, a full buffer goes to the other process, unless that is behind."""
        results: list[Any] = []
        for number, buffer in enumerate(buffers):
            waiting = sum(isinstance(result, Future) and not result.done() for result in results)
            if buffer.is_last and not waiting and self._can_halve(buffer):
                results.append(self._spill_in_halves(number, buffer))
            elif buffer.is_last or waiting > 1:
                results.append(self.spill(number, buffer))
            else:
                results.append(self._spill_there(number, buffer))
        return list(map(self._finished, results))

    def _can_halve(self, buffer: SortBuffer) -> bool:
        """Piles are partitions, or else ranges of keys. A combiner's instance must see a whole partition."""
        in_order = not (self.job.sort_key or isinstance(self.job.combiner, type))
        return len(buffer.piles) > 1 and buffer.used >= LEAST_BYTES and (buffer.is_partitioned or in_order)

    def _spill_in_halves(self, number: int, buffer: SortBuffer) -> Spill:
        later = {name: buffer.piles.pop(name) for name in sorted(buffer.piles)[len(buffer.piles) // 2 :]}
        theirs = self._spill_there(number, replace(buffer, piles=later))
        spill = self.spill(number, buffer)
        for segment, rest in zip(spill.segments, self._finished(theirs).segments):
            segment.extend(rest, self.sorter.types)
        return spill

    def _spill_there(self, number: int, buffer: SortBuffer) -> "Future[Any]":
        buffer.pack(self.sorter.types)
        spill = self._hand_over(partial(MapTask.spill, number=number, buffer=buffer))
        buffer.piles.clear()
        return spill

    def merge_all(self, spills: list[Spill]) -> list[Segment]:
        partitions = range(self.job.reducers)
        merges = [partial(MapTask.merge, spills=spills, partition=partition) for partition in partitions]
        handed = {n: self._hand_over(merges[n]) for n in partitions[1::2]}
        results = [handed.get(n) or merges[n](self) for n in partitions]
        return [self._finished(result) for result in results]

    def _hand_over(self, step: Callable[[MapTask], Any]) -> "Future[Any]":
        work = partial(_do_step, self.task, self.context.attempt, self.sorter.types, self.folder, step)
        printed = self.folder / "printed"
        return self.thread.submit(
            lambda packed: outcome(self.other.ask(self.parcel, packed, printed), printed), pack(work)
        )

    def _finished(self, result: Any) -> Any:
        if not isinstance(result, Future):
            return result
        result, report = result.result()
        self.report.passes += report.passes
        for ours, theirs in zip(self.sorter.types, report.types or ()):  # A combiner may have widened them.
            widen(ours, theirs)
        for name, amount in report.counters.items():
            self.context.counter(*name).increment(amount)
        return result


def _do_step(task: MapTask, attempt: int, types: Types, scratch: Any, step: Any, plan: Plan) -> list[Any]:
    task.prepare(replace(plan, scratch=scratch), attempt)
    task.sorter, task.stages_at_cursor = Sorter(task, types), ()
    with task.guarded():
        result = step(task)
    return [result, task.report]
