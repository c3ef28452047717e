"""A map task so large that cores would idle. A second process does some of its spills and merges.

Hadoop: SpillThread. The mapper stays in one process, and both run the code of `MapTask`.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import Any

from mrlab.io.chunks import CHUNK_RECORDS, Chunk
from mrlab.io.segments import Segment
from mrlab.io.widening import widen
from mrlab.io.writables import Types
from mrlab.runtime.collector import Sized
from mrlab.runtime.map_task import MapTask
from mrlab.runtime.plan import Plan
from mrlab.runtime.report import Spill
from mrlab.runtime.sending import pack
from mrlab.runtime.sort_buffer import SortBuffer, first_few
from mrlab.runtime.sorting import Sorter
from mrlab.runtime.task import Task
from mrlab.runtime.watch import Watch
from mrlab.runtime.worker import Worker, outcome
from mrlab.stages.buffer import BOOKKEEPING, Buffer, fill_buffer

LEAST_BYTES = 4 * 2**20


def with_large_maps_shared(plan: Plan, tasks: Sequence[Task], workers: int, parcel: bytes) -> Sequence[Task]:
    maps = [task for task in tasks if isinstance(task, MapTask)]
    if not (maps and plan.job.reducers and type(plan.watch) is Watch):
        return tasks
    fair_share = max(sum(task.split.length for task in maps) / workers, LEAST_BYTES)
    return [SharedMapTask(task, parcel) if task.split.length > fair_share else task for task in maps]


class SharedMapTask(MapTask):
    stages_at_cursor = ("mapper",)

    def __init__(self, task: MapTask, parcel: bytes) -> None:
        vars(self).update(vars(task))
        self.task, self.parcel = task, parcel

    def spill_all(self, pairs: Iterator[Sized], first: int = 0) -> list[Spill]:
        """A buffer's load goes to the other process, unless that is behind, or this is likely to be the last."""
        self.other: Worker | None = None
        self.waiting = first_few(pairs)
        """Pairs that the mapper has yielded, and no load has taken yet."""
        whole_cost = _cost(self.waiting) / max(self.share_done(), 1e-9)
        results: list[Any] = []
        while self.waiting:
            to_come = _cost(self.waiting) + whole_cost * (1 - self.share_done())
            if to_come < self.job.sort_buffer * self.job.spill_percent:
                results.append(MapTask.spill_all(self, chain(self.waiting, pairs), len(results)))
                break
            load, number = self._load(pairs), len(results)
            if sum(isinstance(result, Future) and not result.done() for result in results) > 1:
                results.append(MapTask.spill_all(self, chain.from_iterable(load), number))
            else:
                results.append(self._hand_over(partial(_spill, self._stored(load, f"load{number}"), number)))
        return [spill for result in results for spill in self._finished(result)]

    def spill(self, number: int, buffer: SortBuffer, used: int) -> Spill:
        """Where a task's only spill is all sorting, the other process takes every second partition."""
        if self.other or buffer.by_key or buffer.set_aside or self.job.reducers == 1 or used < LEAST_BYTES:
            return super().spill(number, buffer, used)
        spill, partitions = Spill(buffer.record_count(), used, [], combined=False), buffer.partitions()
        handed = {}
        for n in range(1, len(partitions), 2):
            rows = [
                partitions[n][at : at + CHUNK_RECORDS] for at in range(0, len(partitions[n]), CHUNK_RECORDS)
            ]
            handed[n] = self._hand_over(partial(_sort, self._stored(rows, f"unsorted{number}"), number, n))
        results = [handed.get(n) or _sort(pairs, number, n, self) for n, pairs in enumerate(partitions)]
        spill.segments = list(map(self._finished, results))
        return spill

    def merge_all(self, spills: list[Spill]) -> list[Segment]:
        partitions = range(self.job.reducers)
        merges = [partial(MapTask.merge, spills=spills, partition=partition) for partition in partitions]
        handed = {n: self._hand_over(merges[n]) for n in partitions if n % 2 and self.other}
        results = [handed.get(n) or merges[n](self) for n in partitions]
        return [self._finished(result) for result in results]

    def _load(self, pairs: Iterator[Sized]) -> Iterator[list[Sized]]:
        """The pairs of one spill. The buffer stage itself says where that ends, given their sizes."""
        used, limit = 0, self.job.sort_buffer * self.job.spill_percent
        while rows := self.waiting:
            taken, cost = len(rows), _cost(rows)
            if used + cost >= limit - 1:
                before = [("before", None, used - BOOKKEEPING)] * (used > 0)
                sizes = [("now", None, size) for _, _, size in rows]
                trial: Buffer = defaultdict(list)
                next(fill_buffer(trial, before + sizes, self.job.sort_buffer, self.job.spill_percent))
                taken = len(trial["now"])
            count = max(1, min(CHUNK_RECORDS, len(rows) * 2**20 // cost))
            self.waiting, used = rows[taken:] or list(islice(pairs, count)), used + cost
            if taken:
                yield rows[:taken]
            if taken < len(rows):
                return

    def _stored(self, chunks: Iterable[list[Any]], name: str) -> Segment:
        columns = ([list(map(itemgetter(at), rows)) for at in range(len(rows[0]))] for rows in chunks)
        return replace(self.segment(name, 0), codec=None).write(
            map(Chunk, columns, repeat(0)), self.sorter.types
        )

    def _other(self) -> Worker:
        if not self.other:
            self.folder = self.plan.scratch / f"{self.id}-{self.context.attempt}-other"
            self.folder.mkdir()
            self.thread = self.context.resources.enter_context(ThreadPoolExecutor(1))
            self.other = Worker([self.folder])
            self.context.resources.callback(self.other.stop)
        return self.other

    def _hand_over(self, step: Callable[[MapTask], Any]) -> "Future[Any]":
        other = self._other()
        work = partial(_do_step, self.task, self.context.attempt, self.sorter.types, self.folder, step)
        printed = self.folder / "printed"
        return self.thread.submit(
            lambda packed: outcome(other.ask(self.parcel, packed, printed), printed), pack(work)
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


def _cost(rows: list[Sized]) -> int:
    return sum(map(itemgetter(2), rows)) + BOOKKEEPING * len(rows)


def _do_step(task: MapTask, attempt: int, types: Types, scratch: Any, step: Any, plan: Plan) -> list[Any]:
    task.prepare(replace(plan, scratch=scratch), attempt)
    task.sorter, task.stages_at_cursor = Sorter(task, types), ()
    with task.guarded():
        result = step(task)
    return [result, task.report]


def _spill(load: Segment, number: int, task: MapTask) -> list[Spill]:
    spills = task.spill_all(load.read(task.sorter.types), number)
    os.remove(load.path)
    return spills


def _sort(pairs: Segment | list[Any], number: int, partition: int, task: MapTask) -> Segment:
    items = list(pairs.read(task.sorter.types)) if isinstance(pairs, Segment) else pairs
    return task.write(task.segment(f"spill{number}", partition), task.sorter.sort(items))
