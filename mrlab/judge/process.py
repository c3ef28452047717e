"""A new Python process with a hash seed of its own, and the messages that it sends while it works.

The work is a generator function. A message is (kind, value), and `apart.Watch` says what each means.
"""

import builtins
import faulthandler
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from types import FrameType
from typing import Any

from mrlab.errors import learners_line
from mrlab.runtime.sending import pack, unpack
from mrlab.runtime.variables import adopt, process_settings

Work = Callable[..., Iterable[Any]]
MOST_PRINTED = 4000
STARTING = 60
"""Seconds for Python to start and import what the work needs."""

is_apart = False
"""Whether this process is one of ours, in which a learner's classes are only copies."""
listeners: list[Callable[[str, Any], None]] = []


def tell(kind: str, value: Any = None) -> None:
    for listener in listeners:
        listener(kind, value)


def allow(seconds: float | None = None) -> None:
    """Start the clock again, with this many seconds on it or as many as `apart` was given."""
    tell("allow", seconds)


def perform(work: Work, arguments: tuple[Any, ...]) -> None:
    with redirect_stdout(printed := _Printed()), redirect_stderr(printed):
        try:
            allow()
            for value in work(*arguments):
                printed.room = MOST_PRINTED
                tell("yield", pack([value]))
        except (Exception, SystemExit) as error:
            tell("line", line_in(traceback.walk_tb(error.__traceback__)))
            left = isinstance(error, SystemExit)
            tell("end", "called exit()" if left else f"raised {type(error).__name__}: {error}")
        else:
            tell("end", "")


def line_in(frames: Iterable[tuple[FrameType, int]]) -> str:
    """The last of these lines that is the learner's."""
    lines = [line for frame, number in frames if (line := learners_line(frame.f_code, number or 0))]
    return str(lines[-1]) if lines else ""


class _Printed(io.TextIOBase):
    room = MOST_PRINTED

    def write(self, text: str) -> int:
        if self.room > 0:
            tell("print", text[: self.room])
            self.room -= len(text)
        return len(text)


def request(work: Work, *arguments: Any) -> bytes:
    return pack((work, arguments, process_settings()))


class Process(subprocess.Popen[bytes]):
    def __init__(self, hash_seed: int, **environment: str) -> None:
        path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        environment |= {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
        super().__init__(
            [sys.executable, "-P", "-m", "mrlab.judge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | environment,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def ask(self, packed: bytes) -> Iterator[tuple[str, Any]]:
        """Send a `request`. The last message is of the kind "end"."""
        assert self.stdin and self.stdout
        kind = ""
        try:
            pickle.dump(packed, self.stdin)
            self.stdin.flush()
            while kind != "end":
                kind, value = pickle.load(self.stdout)
                yield kind, value
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            yield "end", "ended its process"


@cache
def other_process(hash_seed: int) -> Process:
    """A further process, for the first one's use. `apart` ends them together."""
    return Process(hash_seed)


def call_in(process: Process, work: Work, *arguments: Any) -> Any:
    """The one value that the work yields."""
    for kind, value in process.ask(request(work, *arguments)):
        if kind == "yield":
            [result] = unpack(value)
        elif kind == "allow":
            allow(value)
        elif kind == "end" and value:
            raise ChildProcessError(f"A task in another process {value}.")
    return result


def serve() -> None:
    """Do what is asked until the asker has gone."""
    global is_apart
    is_apart = True
    requests, replies, lock = open(os.dup(0), "rb"), open(os.dup(1), "wb"), threading.RLock()  # noqa: SIM115
    for stream in 0, 1:  # The learner's code must not reach the pipes.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # An interrupt is for the asker.
    vars(builtins)["display"] = print  # A notebook has it built in.

    def send(kind: str, value: Any) -> None:
        with lock:
            replies.write(pickle.dumps((kind, value)))
            replies.flush()

    listeners.append(send)
    threading.Thread(target=_report_line, args=[threading.get_ident()], daemon=True).start()
    while True:
        packed = pickle.load(requests)
        allow(STARTING)
        try:
            work, arguments, settings = pickle.loads(packed)
            adopt(settings, {})
        except Exception as error:
            tell("unsent", repr(error))
            tell("end", f"could not be loaded: {error!r}")
        else:
            perform(work, arguments)


def _report_line(thread: int) -> None:
    """Keep saying where the learner's code is, and end the process once nobody listens."""
    with suppress(OSError):
        while True:
            # A loop inside a built-in, such as sum(count()), lets no thread run. This timer needs none.
            faulthandler.dump_traceback_later(5 * STARTING, exit=True, file=2)
            time.sleep(0.2)
            tell("line", line_in(reversed(list(traceback.walk_stack(sys._current_frames()[thread])))))
    os._exit(1)
