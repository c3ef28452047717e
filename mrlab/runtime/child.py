"""A new Python process, and the two pipes on which it and its parent send each other pickles."""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

Serve = Callable[[Callable[[], Any], Callable[[Any], None]], None]
"""What a child runs. It is given two functions: one to wait for a request, and one to send an answer."""

_READY = b"mrlab's process is ready\n"


class Child:
    """It ends when its pipe from this process closes, however that comes about.

    `folders` are those that it is to remove then, as a parent that is killed cannot.
    """

    def __init__(
        self,
        serve: Serve,
        hash_seed: int,
        folders: Sequence[Path] = (),
        stderr: int | None = None,
        **env: str,
    ) -> None:
        self.folders, self.is_ready = folders, False
        code = (
            f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import run; "
            f"from {serve.__module__} import {serve.__name__} as serve; run(serve)"
        )
        flags = ["-O"] * sys.flags.optimize + [f"-Xutf8={sys.flags.utf8_mode}"]
        windows_flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        if stderr == subprocess.DEVNULL:  # It has no use for a console, and none is to pop up.
            windows_flags |= getattr(subprocess, "CREATE_NO_WINDOW", 0)
        self.process: Any = subprocess.Popen(
            [sys.executable, *flags, "-c", code, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **env, "PYTHONHASHSEED": str(hash_seed)},
            # In a group of its own, it leaves Ctrl-C to this process.
            process_group=0,
            creationflags=windows_flags,
        )

    def send(self, request: Any) -> None:
        with suppress(OSError, ValueError):  # It has ended, which `receive` will say.
            pickle.dump((self.folders, request), self.process.stdin)
            self.process.stdin.flush()

    def receive(self) -> Any:
        try:
            # Whatever Python printed as it started is passed over.
            self.is_ready = self.is_ready or any(line.endswith(_READY) for line in self.process.stdout)
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise ChildProcessError("The process has ended.") from None

    def family(self) -> list[Any]:
        """It and all that it has started. On Windows, a virtual environment's Python only starts the real one."""
        import psutil

        with suppress(psutil.Error):
            first = psutil.Process(self.process.pid)
            return [first, *first.children(recursive=True)]
        return []

    def kill_family(self) -> None:
        import psutil

        for one in (family := self.family()):
            with suppress(psutil.Error):
                one.kill()
        if psutil.WINDOWS:
            psutil.wait_procs(family, timeout=10)

    def stop(self) -> None:
        if os.name == "nt":  # No file can be removed there until all that have it open are gone.
            self.kill_family()
        self.process.kill()
        self.process.wait()
        for pipe in self.process.stdin, self.process.stdout:
            with suppress(OSError):
                pipe.close()


def run(serve: Serve) -> None:
    """The child's side. The two pipes are moved out of the way of the learner's `input` and `print`."""
    pipe_in, pipe_out = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in 0, 1:
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        folders = []
        try:
            while True:
                folders, request = pickle.load(pipe_in)
                requests.put(request)
        finally:
            for folder in folders:
                shutil.rmtree(folder, ignore_errors=True)
            os._exit(1)

    def answer(value: Any) -> None:
        pipe_out.write(pickle.dumps(value))  # In one piece, as several threads may answer.
        pipe_out.flush()

    pipe_out.write(_READY)
    threading.Thread(target=listen, daemon=True).start()
    serve(requests.get, answer)
