"""Starting a process so that neither it nor its children outlive their task, even if this process is killed."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

_PIPES: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)

if sys.platform != "win32":

    def _start(words: Sequence[str], stack: ExitStack, **options: Any) -> Any:
        """The process joins a guard's group. The guard kills that group once our pipe to it has closed."""
        guard = subprocess.Popen(
            "read line; kill -KILL 0", shell=True, stdin=subprocess.PIPE, process_group=0
        )
        stack.enter_context(guard)
        return subprocess.Popen(words, process_group=guard.pid, **options)

else:

    def _start(words: Sequence[str], stack: ExitStack, **options: Any) -> Any:
        """The process joins a job object. Windows kills all its members once our handle to it has closed."""
        import ctypes
        from ctypes.wintypes import DWORD, HANDLE

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
        stack.callback(kernel.CloseHandle, job := HANDLE(kernel.CreateJobObjectW(None, None)))
        extended_limits, kill_on_job_close, set_quota_and_terminate = 9, 0x2000, 0x101
        limits = (DWORD * (36 if sys.maxsize > 2**32 else 28))(0, 0, 0, 0, kill_on_job_close)
        kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        process = subprocess.Popen(words, **options)
        member = HANDLE(kernel.OpenProcess(set_quota_and_terminate, False, process.pid))
        kernel.AssignProcessToJobObject(job, member)
        kernel.CloseHandle(member)
        return process


@contextmanager
def running(words: Sequence[str], **options: Any) -> Iterator[Any]:
    """A process with a pipe for each of its three streams. `options` are those of Popen."""
    with ExitStack() as stack:
        process = _start(words, stack, **_PIPES, **options)
        stack.callback(process.wait)
        stack.callback(process.kill)
        yield process
