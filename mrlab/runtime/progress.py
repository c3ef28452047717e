"""`map 40% reduce 0%` for long runs. Tasks leave notes in the scratch folder, from whichever process."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from mrlab.io.batch import Batch

QUIET_SECONDS = 3.0
INTERVAL = 0.5


def reporting(
    batches: Iterator[Batch], plan: Any, task_id: str, share: Callable[[], float]
) -> Iterator[Batch]:
    """Pass the batches on, and now and then note the share of the task's input that has been read."""
    due = time.monotonic() + INTERVAL
    for batch in batches:
        if plan.shows_progress and time.monotonic() > due:
            (plan.scratch / f"{task_id}.progress").write_bytes(b"%f" % share())
            due = time.monotonic() + INTERVAL
        yield batch


class Progress:
    def __init__(self, plan: Any, maps: int, reducers: int) -> None:
        self.folder, self.wanted = plan.scratch, plan.shows_progress
        self.totals = {"m": maps, "r": reducers}
        self.done: set[str] = set()
        self.shares: dict[str, float] = {}
        self.last = ""

    @contextmanager
    def shown(self) -> Iterator[None]:
        if not self.wanted or sys.stderr is None:
            yield
            return
        stop = threading.Event()
        thread = threading.Thread(target=self._follow, args=[stop], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            if self.last:
                self._show(final=True)

    def _follow(self, stop: threading.Event) -> None:
        stop.wait(QUIET_SECONDS)
        while not stop.is_set():
            self._show()
            stop.wait(INTERVAL)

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
