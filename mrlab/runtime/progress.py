"""`map 40% reduce 0%` for long runs. Tasks leave notes in the scratch folder, from whichever process."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from mrlab.runtime.plan import Plan

QUIET_SECONDS = 3.0
INTERVAL = 0.5


@contextmanager
def repeating(
    action: Callable[[], object], first: float = INTERVAL, then: float = INTERVAL
) -> Iterator[None]:
    """While the block runs, a thread does this again and again."""

    def repeat() -> None:
        wait = first
        while not stop.wait(wait):
            action()
            wait = then

    stop, thread = threading.Event(), threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def reporting(plan: Plan, task_id: str, share: Callable[[], float]) -> AbstractContextManager[None]:
    """Now and then note the share of the task's input that has been read."""

    def note() -> None:
        with suppress(OSError, ValueError):
            (plan.scratch / f"{task_id}.progress").write_bytes(b"%f" % min(1, share()))

    return repeating(note) if plan.shows_progress else nullcontext()


class Progress:
    def __init__(self, plan: Plan, maps: int, reducers: int) -> None:
        self.folder, self.wanted = plan.scratch, plan.shows_progress
        self.totals = {"m": maps, "r": reducers}
        self.done: set[str] = set()
        self.shares: dict[str, float] = {}
        self.last = ""

    @contextmanager
    def shown(self) -> Iterator[None]:
        try:
            with repeating(self._show, QUIET_SECONDS) if self.wanted and sys.stderr else nullcontext():
                yield
        finally:
            if self.last:
                self._show(final=True)

    def _show(self, final: bool = False) -> None:
        for note in self.folder.glob("*.progress"):
            with suppress(OSError, ValueError):  # It may be half written.
                self.shares[note.stem] = 0.9 * float(note.read_bytes())  # The rest is sorting or writing.
        shares = self.shares | dict.fromkeys(self.done.copy(), 1.0)
        line = " ".join(
            f"{name} {sum(share for id, share in shares.items() if id[0] == name[0]) / total:.0%}"
            for name in ("map", "reduce")
            if (total := self.totals[name[0]])
        )
        in_place = sys.stderr.isatty() or "ipykernel" in sys.modules
        if line != self.last:
            print(f"\r{line}" if in_place else f"{line}\n", end="", file=sys.stderr, flush=True)
        if final and in_place:
            print(file=sys.stderr)
        self.last = line
