"""A worker process: how it is started, asked and ended, and what goes on inside it."""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from mrlab.errors import MRLabError, TaskError
from mrlab.runtime.plan import Plan
from mrlab.runtime.progress import repeating
from mrlab.runtime.sending import pack, pack_failure, unpack, unpack_outcome
from mrlab.runtime.variables import Guard, NotSafeToSpread, Variables, adopt, process_settings

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_READY = b"mrlab's worker is ready\n"
FIRST_LOOK, LATER_LOOKS = 0.3, 5.0
"""Seconds until a worker looks whether its task has changed a variable."""


_DIED = (
    "A worker process died: it was killed, ran out of memory, or its code ended the process. "
    "No output was written. Try workers=1 to run the job in this process."
)


def parcel(plan: Plan, guarded: bool) -> bytes:
    """All that a worker needs. If it is to be `guarded`, that must be exactly what this process has."""
    if not guarded:
        return pack((plan, process_settings(), {}, guarded))
    variables = Variables(plan.job)
    try:
        return pack((plan, process_settings(), variables.imports(), guarded), or_by_name=False)
    except MRLabError as error:
        why = variables.unsendable or f"it cannot be sent to another process ({error.__cause__})"
        raise NotSafeToSpread(why) from None


class Worker:
    """A new Python, which ends when its pipe from this process closes, however that comes about."""

    def __init__(self, folders: list[Path]) -> None:
        """It removes these folders if this process is killed, and so cannot."""
        self.folders, self.is_ready = folders, False
        seed = os.environ.get("PYTHONHASHSEED", "")
        hash_seed = seed if seed.isdecimal() else "1"  # All workers hash a str alike, as one process would.
        self.process: Any = subprocess.Popen(
            [sys.executable, *["-O"] * sys.flags.optimize, f"-Xutf8={sys.flags.utf8_mode}", "-c", _START]
            + list(map(str, sys.path)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": hash_seed},
            # In a group of its own, it leaves Ctrl-C to this process.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def ask(self, parcel: bytes, work: bytes, printed: Path) -> bytes:
        """Have it call `work`, a packed function, with the plan. What that prints goes to the file `printed`."""
        try:
            pickle.dump((self.folders, None if self.is_ready else parcel, work, printed), self.process.stdin)
            self.process.stdin.flush()
            # Whatever Python printed as it started is passed over.
            self.is_ready = self.is_ready or any(line.endswith(_READY) for line in self.process.stdout)
            answer = pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise MRLabError(_DIED) from None
        if isinstance(answer, NotSafeToSpread):
            raise answer
        return answer

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in self.process.stdin, self.process.stdout:
            with suppress(OSError):
                pipe.close()


def outcome(answer: bytes, printed: Path) -> Any:
    """What a worker's function gave, or the error that it raised. Either comes after what it printed."""
    with printed.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            print(line, end="")
    return unpack_outcome(answer)


def serve() -> None:
    """The worker's side. The two pipes are moved out of the way of the learner's `input` and `print`."""
    pipe_in, pipe_out = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    pipe_out.write(_READY)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[pipe_in, requests], daemon=True).start()
    _Server(pipe_out).serve(requests)


def _listen(pipe: IO[bytes], requests: "queue.SimpleQueue[Any]") -> None:
    folders = []
    try:
        while True:
            folders, *request = pickle.load(pipe)
            requests.put(request)
    finally:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


class _Server:
    def __init__(self, pipe: IO[bytes]) -> None:
        self.pipe = pipe
        self.guard: Guard | None = None

    def serve(self, requests: "queue.SimpleQueue[Any]") -> None:
        while True:
            parcel, work, printed = requests.get()
            self.parcel: bytes = parcel or self.parcel
            with open(printed, "wb") as file:
                os.dup2(file.fileno(), 1)
            try:
                answer: Any = pack(self._run(work))
            except MRLabError as error:
                answer = error if isinstance(error, NotSafeToSpread) else pack_failure(error)
            sys.stdout.flush()
            self._answer(answer)

    def _run(self, work: bytes) -> Any:
        function = self._load(work)
        if not self.guard:
            return function(self.plan)
        try:
            with repeating(partial(self._look_early, self.guard), FIRST_LOOK, LATER_LOOKS):
                return function(self.plan)
        except TaskError as error:
            raise error.__cause__ if isinstance(error.__cause__, NotSafeToSpread) else error  # noqa: B904
        finally:
            self.guard.check()

    def _load(self, work: bytes) -> Callable[[Plan], Any]:
        """With no guard to vouch that the job is unchanged, each piece of work gets a new copy of it."""
        try:
            if not self.guard:
                load = pickle.loads if hasattr(self, "plan") else unpack
                self.plan, settings, modules, guarded = load(self.parcel)
                adopt(settings, modules)
                self.guard = Guard(self.plan.job) if guarded else None
            return unpack(work)
        except NotSafeToSpread:
            raise
        except Exception as error:
            raise NotSafeToSpread(f"a worker cannot load it ({error!r})") from None

    def _look_early(self, guard: Guard) -> None:
        try:
            guard.check()
        except NotSafeToSpread as error:
            self._answer(error)

    def _answer(self, answer: bytes | NotSafeToSpread) -> None:
        self.pipe.write(pickle.dumps(answer))
        self.pipe.flush()
