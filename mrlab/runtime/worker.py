"""A worker process: how it is asked to run tasks, and what goes on inside it."""

import os
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError, TaskError
from mrlab.runtime.child import Child
from mrlab.runtime.plan import Plan
from mrlab.runtime.progress import repeating
from mrlab.runtime.sending import pack, pack_failure, unpack, unpack_outcome
from mrlab.runtime.variables import Guard, NotSafeToSpread, Variables, adopt, process_settings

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


class Worker(Child):
    def __init__(self, folders: list[Path]) -> None:
        seed = os.environ.get("PYTHONHASHSEED", "")
        # All workers hash a str alike, as one process would.
        super().__init__(serve, int(seed) if seed.isdecimal() else 1, folders)

    def ask(self, parcel: bytes, work: bytes, printed: Path) -> bytes:
        """Have it call `work`, a packed function, with the plan. What that prints goes to the file `printed`."""
        self.send((None if self.is_ready else parcel, work, printed))
        try:
            answer = self.receive()
        except ChildProcessError:
            raise MRLabError(_DIED) from None
        if isinstance(answer, NotSafeToSpread):
            raise answer
        return answer


def outcome(answer: bytes, printed: Path) -> Any:
    """What a worker's function gave, or the error that it raised. Either comes after what it printed."""
    with printed.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            print(line, end="")
    return unpack_outcome(answer)


def serve(next_request: Callable[[], Any], answer: Callable[[Any], None]) -> None:
    sys.stdout = open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    _Server(answer).serve(next_request)


class _Server:
    def __init__(self, answer: Callable[[bytes | NotSafeToSpread], None]) -> None:
        self._answer = answer
        self.guard: Guard | None = None

    def serve(self, next_request: Callable[[], Any]) -> None:
        while True:
            parcel, work, printed = next_request()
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
