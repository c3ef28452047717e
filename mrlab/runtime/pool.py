"""Running a job's tasks in a worker process for each core."""

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from mrlab.runtime.driver import InProcess
from mrlab.runtime.plan import Plan
from mrlab.runtime.report import Report
from mrlab.runtime.sending import pack
from mrlab.runtime.shared_map_task import with_large_maps_shared
from mrlab.runtime.task import Task
from mrlab.runtime.worker import Worker, outcome, parcel


class Pool:
    def __init__(
        self, workers: list[Worker], threads: ThreadPoolExecutor, parcel: bytes, guarded: bool
    ) -> None:
        self.guarded = guarded
        self.threads, self.parcel, self.size = threads, parcel, len(workers)
        self.idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in workers:
            self.idle.put(worker)

    def run_tasks(self, plan: Plan, tasks: Sequence[Task]) -> Iterator[Report]:
        """Reports, prints and errors come in the order of the tasks, as they would in one process."""
        if self.guarded:  # Only then is it sure not to matter in which process a combiner runs.
            tasks = with_large_maps_shared(plan, tasks, self.size, self.parcel)
        step = len(tasks) // (16 * self.size) + 1  # Thousands of tiny tasks travel in bundles.
        bundles = [tasks[at : at + step] for at in range(0, len(tasks), step)]
        printed = [plan.scratch / f"{bundle[0].id}.printed" for bundle in bundles]
        work = [pack(partial(_run_all, bundle)) for bundle in bundles]
        answers = [self.threads.submit(self._ask, *request) for request in zip(work, printed)]
        unfinished = set(answers)
        for answer, path in zip(answers, printed):
            while answer in unfinished:  # Windows could not interrupt a wait that had no end.
                finished, unfinished = wait(unfinished, 0.2, FIRST_COMPLETED)
                for other in finished:
                    other.result()  # A worker that died, or noticed a change, ends them all at once.
            yield from outcome(answer.result(), path)

    def _ask(self, work: bytes, printed: Path) -> bytes:
        worker = self.idle.get()
        try:
            return worker.ask(self.parcel, work, printed)
        finally:
            self.idle.put(worker)


@contextmanager
def worker_pool(plan: Plan, size: int, guarded: bool) -> Iterator[Pool]:
    """New processes for each job, so that none keeps old code."""
    with ThreadPoolExecutor(size) as threads, ExitStack() as running:
        workers = []
        for _ in range(size):
            workers.append(Worker([plan.scratch.parent, plan.parts]))
            running.callback(workers[-1].stop)
        yield Pool(workers, threads, parcel(plan, guarded), guarded)


def _run_all(tasks: Sequence[Task], plan: Plan) -> list[Report]:
    return list(InProcess().run_tasks(plan, tasks))
