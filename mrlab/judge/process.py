"""The process in which a learner's code is run apart, and the messages that it sends while it works.

The work is a generator function. A message is (kind, value), and `apart.Watch` says what each means.
"""

import builtins
import faulthandler
import io
import linecache
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from types import FrameType
from typing import Any

from mrlab.errors import learners_line
from mrlab.runtime.child import Child
from mrlab.runtime.sending import pack, unpack
from mrlab.runtime.variables import adopt, process_settings

Work = Callable[..., Iterable[Any]]
MOST_PRINTED = 4000
STARTING = 60
"""Seconds for Python to start and import what the work needs."""
NOT_LOADED = "could not be loaded: "

is_apart = False
"""Whether this process is one of ours, in which a learner's classes are only copies."""
listeners: list[Callable[[tuple[str, Any]], None]] = []


def tell(kind: str, value: Any) -> None:
    for listener in listeners:
        listener((kind, value))


def restart_clock(extra_seconds: float = 0) -> None:
    tell("clock", extra_seconds)


class Printed(io.StringIO):
    """Keeps the start of what is printed, and tells it at once, in case the code never ends."""

    def write(self, text: str) -> int:
        if (room := MOST_PRINTED - self.tell()) > 0:
            super().write(text[:room])
            tell("printed", self.getvalue())
        return len(text)


def perform(work: Work, arguments: tuple[Any, ...]) -> None:
    with redirect_stdout(printed := Printed()), redirect_stderr(printed):
        try:
            restart_clock()
            for value in work(*arguments):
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


def notebook_cells() -> dict[str, Any]:
    """The sources that Python knows and that are in no file, oldest first."""
    return {name: entry for name, entry in dict(linecache.cache).items() if entry[1:2] == (None,)}


def request(work: Work, *arguments: Any) -> bytes:
    return pack((work, arguments, process_settings(), notebook_cells()))


def messages(child: Child, packed: bytes) -> Iterator[tuple[str, Any]]:
    """Send a `request`. The last message is of the kind "end"."""
    child.send(packed)
    kind = ""
    while kind != "end":
        try:
            kind, value = child.receive()
        except ChildProcessError:
            kind, value = "end", "ended its process"
        yield kind, value


@cache
def other_process(hash_seed: int) -> Child:
    """A further process, for the first one's use. `apart` ends them together."""
    return Child(serve, hash_seed, stderr=subprocess.DEVNULL)


def call_in(child: Child, work: Work, *arguments: Any) -> Any:
    """The last value that the work yields."""
    for kind, value in messages(child, request(work, *arguments)):
        if kind == "yield":
            [result] = unpack(value)
        elif kind == "clock":
            restart_clock(value)
        elif kind == "end" and value:
            raise ChildProcessError(f"A task in another process {value}.")
    return result


def serve(next_request: Callable[[], bytes], answer: Callable[[Any], None]) -> None:
    global is_apart
    is_apart = True
    vars(builtins)["display"] = print  # A notebook has it built in.
    listeners.append(answer)
    threading.Thread(target=_keep_telling_the_line, args=[threading.get_ident()], daemon=True).start()
    while True:
        packed = next_request()
        restart_clock(STARTING)
        try:
            work, arguments, settings, cells = pickle.loads(packed)
            adopt(settings, {})
        except Exception as error:
            tell("end", NOT_LOADED + repr(error))
        else:
            linecache.cache.update(cells)
            perform(work, arguments)


def _keep_telling_the_line(thread: int) -> None:
    while True:
        # A loop inside a built-in, such as sum(count()), lets no thread notice that the parent has gone.
        # This timer needs none, and ends the process unless it is set again in time.
        faulthandler.dump_traceback_later(5 * STARTING, exit=True, file=2)
        time.sleep(0.2)
        tell("line", line_in(reversed(list(traceback.walk_stack(sys._current_frames()[thread])))))
