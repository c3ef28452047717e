"""Spilling in a second process while the mapper goes on. Hadoop does this in a thread: SpillThread."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError
from mrlab.runtime.sending import pack, unpack_outcome
from mrlab.runtime.spill import spill
from mrlab.runtime.task import Plan, Report, Spill, Task
from mrlab.runtime.workers import WORKER_DIED, exit_with_parent, run_bundle
from mrlab.stages.buffer import Load


def spill_meanwhile(task: Task, loads: Iterable[Load]) -> list[Spill]:
    """The map task's spills. It makes the last one itself, and any that finds the other process busy."""
    spills: dict[int, Spill] = {}
    waiting: deque[int] = deque()

    def receive() -> None:
        (report,) = unpack_outcome(pipe.recv_bytes())
        spills[waiting.popleft()] = report.spills[0]
        for name, amount in report.counters.items():
            task.context.counter(*name).increment(amount)

    with _second_process(task.plan) as pipe:
        for number, load in enumerate(loads):
            while waiting and pipe.poll():
                receive()
            if not load.is_full or len(waiting) > 1:
                spills[number] = spill(task, number, load)
                continue
            # The work goes by file, and only its name by pipe, so that sending never waits.
            path = Path(task.segment(f"load{number}", 0).path)
            path.write_bytes(pack([_SpillTask(task, number, load)]))
            pipe.send(path)
            waiting.append(number)
        while waiting:
            receive()
    return [spills[number] for number in sorted(spills)]


@contextmanager
def _second_process(plan: Plan) -> Iterator[Any]:
    from loky.backend import get_context

    context = get_context("loky")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=[theirs, pack(plan)])
    process.start()
    theirs.close()
    try:
        yield ours
    except (EOFError, ConnectionError) as error:
        raise MRLabError(WORKER_DIED) from error
    finally:
        process.terminate()
        process.join()
        ours.close()


def _serve(pipe: Any, packed_plan: bytes) -> None:
    import numpy  # noqa: F401 (It loads while the first buffer fills.)

    exit_with_parent()
    with suppress(EOFError, ConnectionError):  # The map task has gone.
        while path := pipe.recv():
            pipe.send_bytes(run_bundle(packed_plan, path.read_bytes()))
            path.unlink()


class _SpillTask(Task):
    """One spill of one attempt at a map task."""

    kind = "m"

    def __init__(self, task: Task, number: int, load: Load) -> None:
        super().__init__(task.number, task.split)
        self.spill_number, self.attempt_number, self.load = number, task.context.attempt, load

    def run(self, plan: Plan) -> Report:
        return self.attempt(plan, self.attempt_number)

    def work(self) -> None:
        self.report.spills = [spill(self, self.spill_number, self.load)]
