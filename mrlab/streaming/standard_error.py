"""A script's standard error: counts, messages, and the reason why it failed. Hadoop: MRErrorThread."""

import re
from collections import Counter, deque
from functools import partial
from io import TextIOWrapper
from typing import IO

from mrlab.errors import brief

FIRST_LINES = 1000
LAST_LINES = 30
_PYTHON_2 = re.compile(
    r"Missing parentheses in call to|multiple exception types must be parenthesized"
    r"|name '(xrange|raw_input|unicode|basestring|long|reload|cmp)' is not defined"
    r"|has no attribute '(has_key|iteritems|iterkeys|itervalues|setdefaultencoding|maxint)'"
)
_NOT_FOUND = re.compile(r"(?i)No such file|No module named|not ?found|not exist|can(not|'t) (open|find)")


class StandardError:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.counts: Counter[tuple[str, str]] = Counter()
        self.first: list[str] = []
        self.last: deque[str] = deque(maxlen=LAST_LINES)
        self.lines = 0

    def read(self, pipe: IO[bytes]) -> None:
        counter, status = self.prefix + "counter:", self.prefix + "status:"
        count = re.compile(re.escape(counter) + r"\s*([^,]*),([^,]*),([-+]?\d{1,19})\s*")
        with TextIOWrapper(pipe, "utf-8", "replace") as stream:
            for line in iter(partial(stream.readline, 4096), ""):
                if match := count.fullmatch(line):
                    self.counts[match[1], match[2]] += int(match[3])
                elif line.startswith(counter):
                    self._keep(
                        f"Cannot parse counter line: {line.rstrip()}. Give a group, a name and a whole number, "
                        f"with no other comma: {counter}GROUP,NAME,1\n"
                    )
                elif not line.startswith(status):
                    self._keep(line)

    def _keep(self, line: str) -> None:
        self.lines += 1
        (self.first if self.lines <= FIRST_LINES else self.last).append(line)

    def messages(self) -> str:
        """All of them, but for the middle of very many."""
        lost = self.lines - len(self.first) - len(self.last)
        text = "".join([*self.first, f"[{lost} lines left out]\n" if lost else "", *self.last])
        return text.rstrip("\n")

    def reason(self, shipped: list[str]) -> str:
        """Why the script failed: its last lines, with advice where they show a known cause."""
        last = "".join(f"\n    {line}" for line in self.messages().splitlines()[-LAST_LINES:])
        if not last:
            return "It wrote nothing on standard error."
        if _PYTHON_2.search(last):
            last += "\nThis looks like Python 2, and `python` here is Python 3. Port it, or use python2."
        elif shipped and _NOT_FOUND.search(last):
            last += (
                f"\nOnly {brief(shipped)} was shipped to the task's own folder. "
                "If the script missed a file of yours, add it to -files (in Python, files)."
            )
        return f"Its standard error ends:{last}"
