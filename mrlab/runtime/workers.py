"""Where tasks run: in this process, or in a worker process for each core."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from mrlab.errors import MRLabError, TaskError
from mrlab.runtime.sending import pack, pack_failure, unpack_outcome
from mrlab.runtime.task import Plan, Report, Task

WORKER_DIED = (
    "A worker process died: it was killed, ran out of memory, or its code ended the process. "
    "No output was written. Try workers=1 to run the job in this process."
)


class Runner(Protocol):
    def __call__(self, tasks: Sequence[Task]) -> Iterator[Report]:
        """Run the tasks, and yield each one's report, in any order."""


@contextmanager
def in_process(plan: Plan) -> Iterator[Runner]:
    yield lambda tasks: (task.run(plan) for task in tasks)


@contextmanager
def in_workers(plan: Plan, workers: int) -> Iterator[Runner]:
    """New processes for each job, so that none keeps an old copy of a learner's module or its state."""
    from concurrent.futures import as_completed

    import loky

    packed_plan = pack(plan)
    pool = loky.ProcessPoolExecutor(workers, env={"OPENBLAS_NUM_THREADS": "1"}, initializer=exit_with_parent)

    def run(tasks: Sequence[Task]) -> Iterator[Report]:
        step = len(tasks) // (16 * workers) + 1  # Thousands of tiny tasks travel in bundles.
        bundles = (pack(tasks[at : at + step]) for at in range(0, len(tasks), step))
        try:
            for future in as_completed([pool.submit(run_bundle, packed_plan, bundle) for bundle in bundles]):
                yield from unpack_outcome(future.result())
        except loky.BrokenProcessPool as error:
            raise MRLabError(WORKER_DIED) from error

    try:
        yield run
    finally:
        pool.shutdown(kill_workers=True)


def core_count() -> int:
    import loky

    return loky.cpu_count()


def run_bundle(packed_plan: bytes, packed_tasks: bytes) -> bytes:
    try:
        plan, tasks = pickle.loads(packed_plan), pickle.loads(packed_tasks)
    except Exception as error:
        return pack_failure(TaskError(f"A worker cannot load the job: {error!r}. Try workers=1."))
    try:
        return pack([task.run(plan) for task in tasks])
    except TaskError as error:
        return pack_failure(error)
    finally:
        print(end="", flush=True)  # Workers are ended abruptly, and what the learner printed would be lost.


def exit_with_parent() -> None:
    """Leave an interrupt to the parent, and do not outlive one that was killed."""
    import os
    import signal
    import threading
    import time

    import psutil

    def watch(parent: psutil.Process | None) -> None:
        while parent and parent.is_running() and psutil.Process().ppid() == parent.pid:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=[psutil.Process().parent()], daemon=True).start()
