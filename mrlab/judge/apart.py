"""Run a learner's code so that the caller lives, whatever it does: in a new process, within limits."""

import copyreg
import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from types import FrameType
from typing import Any

from mrlab.errors import MRLabError, learners_line
from mrlab.judge import process
from mrlab.judge.process import NOT_LOADED, STARTING, Work
from mrlab.runtime import scratch
from mrlab.runtime.child import Child
from mrlab.runtime.sending import unpack

HASH_SEED = 1
LONGEST_PAUSE = 1
"""Seconds. After a longer gap between two looks, a laptop has slept or a browser has fetched a library."""


@dataclass
class Outcome:
    yielded: list[Any] = field(default_factory=list)
    stopped: str = ""
    """Why the work did not reach its end, as in "Your code called exit()"."""
    line: str = ""
    """Where the learner's code was then."""
    printed: str = ""
    """The start of what it had printed."""
    unchecked: str = ""
    """If it had to run in the caller's process: a sentence on why, and on what that leaves open."""


def apart(work: Work, *arguments: Any, seconds: float = 3, megabytes: int = 300) -> Outcome:
    """Collect what the generator `work(*arguments)` yields. It has `seconds` to get to each yield.

    >>> def work():
    ...     yield "so far, so good"
    ...     raise SystemExit
    >>> outcome = apart(work)
    >>> outcome.yielded, outcome.stopped
    (['so far, so good'], 'called exit()')
    """
    if ipython := sys.modules.get("IPython.core.autocall"):  # A notebook's exit() would end its kernel.
        for kind in ipython.ExitAutocall, ipython.ZMQExitAutocall:
            copyreg.pickle(kind, lambda _: (partial, (sys.exit,)))
    try:
        packed = process.request(work, *arguments)
    except MRLabError as error:
        problem = str(error.__cause__)
    else:
        if sys.platform == "emscripten":
            work, arguments, *_ = unpack(packed)  # A copy, so that the learner's variables are left alone.
            return Watch(seconds, megabytes).here(work, arguments, "There is only one process here")
        outcome = Watch(seconds, megabytes).in_new_process(packed)
        if not outcome.stopped.startswith(NOT_LOADED):
            return outcome
        problem = outcome.stopped.removeprefix(NOT_LOADED)
    why = f"Your code cannot go to another process ({problem})"
    return Watch(seconds, megabytes).here(work, arguments, why)


class _Stop(BaseException):
    """Not an Exception, so that neither the engine nor the learner's `except Exception` takes it."""


class Watch:
    def __init__(self, seconds: float, megabytes: int) -> None:
        self.seconds, self.megabytes, self.outcome = seconds, megabytes, Outcome()
        self.allowed, self.spent = float(STARTING), 0.0

    def receive(self, message: tuple[str, Any]) -> None:
        outcome = self.outcome
        match message:
            case "clock", extra_seconds:
                self.allowed, self.spent = self.seconds + extra_seconds, 0
            case "yield", packed:
                self.allowed, self.spent = self.seconds, 0
                outcome.yielded.append(packed)
                outcome.printed = outcome.line = ""
            case "printed", text:
                outcome.printed = text
            case "line", line:
                outcome.line = line or outcome.line
            case "end", why:
                outcome.stopped = outcome.stopped or why

    def is_over(self, seconds: float, memory: float) -> bool:
        self.spent += seconds
        if memory > self.megabytes * 2**20:
            self.outcome.stopped = f"took more than {self.megabytes} MB of memory"
        elif self.spent > self.allowed:
            self.outcome.stopped = f"was still running after {self.allowed:.3g} s"
        return bool(self.outcome.stopped)

    def _finished(self) -> Outcome:
        self.outcome.yielded = [unpack(packed)[0] for packed in self.outcome.yielded]
        return self.outcome

    def in_new_process(self, packed: bytes) -> Outcome:
        def listen() -> None:
            for message in process.messages(child, packed):
                self.receive(message)

        folder = scratch.temporary_folder()  # A killed process cannot clear up after itself.
        child = Child(process.serve, HASH_SEED, [folder], subprocess.DEVNULL, TMPDIR=str(folder))
        listener = threading.Thread(target=listen, daemon=True)
        try:
            listener.start()
            for seconds, memory in _usage(child):
                listener.join(0.02)
                # What was sent is not the learner's doing, and grows about tenfold when it is unpacked.
                if not listener.is_alive() or self.is_over(seconds, memory - 10 * len(packed)):
                    break
        finally:
            child.kill_family()
            child.stop()
            scratch.remove(folder)
        listener.join()
        return self._finished()

    def here(self, work: Work, arguments: tuple[Any, ...], why: str) -> Outcome:
        """Look at the clock every so many of the learner's lines, and take an object for 100 bytes."""
        lines, objects, last = count(), sys.getallocatedblocks(), time.monotonic()
        overtime, tops = count(), dict[FrameType, int]()

        def trace(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal last
            if event == "call":
                return learners_line(frame.f_code, 0) and trace
            if not self.outcome.stopped and next(lines) % 50 == 0:
                before, last = last, time.monotonic()
                self.is_over(min(last - before, LONGEST_PAUSE), 100 * (sys.getallocatedblocks() - objects))
            elif self.outcome.stopped and event == "line":
                # Raising ends the tracing, so wait for the loop's top line, which no bare `except:` in it covers.
                if (late := next(overtime)) < 50:
                    tops[frame] = min(frame.f_lineno, tops.get(frame, frame.f_lineno))
                elif frame.f_lineno <= tops.get(frame, 0) or late > 200:
                    self.outcome.line = process.line_in([(frame, frame.f_lineno)])
                    raise _Stop
            return trace

        tracer, numbers = sys.gettrace(), random.getstate()
        process.listeners.append(self.receive)
        try:
            sys.settrace(trace)
            with suppress(_Stop):
                process.perform(work, arguments)
        finally:
            sys.settrace(tracer)
            process.listeners.pop()
            random.setstate(numbers)
        self.outcome.unchecked = (
            f"{why}, so another hash seed, and state that tasks share, were not fully checked."
        )
        return self._finished()


def _usage(child: Child) -> Iterator[tuple[float, int]]:
    """The seconds spent since the last look, and the most memory that one of the family holds.

    Waiting for a core on a busy machine is not time spent. Only Linux tells that from sleeping.
    """
    import psutil

    worked, last = dict[int, float](), time.monotonic()
    for look in count():
        if look % 5 == 0:
            family = child.family()
        seconds, memory, running = 0.0, 0, False
        for one in family:
            with suppress(psutil.Error), one.oneshot():
                before, worked[one.pid] = worked.get(one.pid, 0), sum(one.cpu_times()[:2])
                seconds, memory = max(seconds, worked[one.pid] - before), max(memory, one.memory_info().rss)
                running |= psutil.LINUX and one.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        before, last = last, time.monotonic()
        yield seconds if running else min(last - before, LONGEST_PAUSE), memory
