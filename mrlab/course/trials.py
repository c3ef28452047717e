"""Run a learner's code beside the model solution, and find the smallest input on which they differ."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass
from pprint import pformat
from typing import Any

from mrlab import InlineRecords, InlineText, Job, Run
from mrlab.errors import MRLabError, as_task_error

Case = dict[str, Any]
"""One input, as named values."""

MOST_LINES = 30


def run_on(job: Job, source: Any) -> Run:
    """Run a job on a file's text or bytes, a dict of them by file name, a list of pairs, or an earlier run."""
    if not isinstance(source, Run):
        source = InlineRecords(source) if isinstance(source, list) else InlineText(source)
    return job.run(source, trace=False)


@dataclass
class Failure:
    case: Case
    yours: str
    expected: str
    raised: bool
    printed: str

    def rows(self) -> list[dict[str, str]]:
        given = "\n".join(f"{name} = {_shown(value)}" for name, value in self.case.items())
        rows = [{"Input": given}, {"Yours": self.yours, "Expected": self.expected}]
        return rows + [{"Your code printed": _cut(self.printed)}] * bool(self.printed)


def smallest_failure(
    run: Callable[..., Any],
    answer: Any,
    model: Any,
    cases: list[Case],
    same: Callable[[Any, Any], bool],
    shrink: bool,
) -> Failure | None:
    def attempt(case: Case) -> Failure | None:
        expected = run(model, **deepcopy(case))
        with redirect_stdout(io.StringIO()) as printed:
            try:
                if same(result := run(answer, **deepcopy(case)), expected):
                    return None
                yours, raised = _shown(result), False
            except Exception as error:
                yours, raised = _explained(error), True
        return Failure(case, yours, _shown(expected), raised, printed.getvalue())

    def attempt_smaller(case: Case) -> Failure | None:
        with suppress(Exception):  # Cut down so far that the model solution cannot run on it.
            return attempt(case)
        return None

    failure = next(filter(None, map(attempt, sorted(cases, key=lambda case: len(repr(case))))), None)
    while failure and shrink:
        cut = ({**failure.case, name: less} for name, value in failure.case.items() for less in _less(value))
        if not (smaller := next(filter(None, map(attempt_smaller, cut)), None)):
            break
        failure = smaller
    return failure


def _less(value: Any) -> Iterator[Any]:
    r"""The value without some of its lines, items or files, large cuts first. It is never left empty.

    >>> list(_less("a\nb\nc\n"))
    ['b\nc\n', 'a\nc\n', 'a\nb\n']
    """
    if isinstance(value, str | bytes):
        yield from map(value[:0].join, _less(value.splitlines(keepends=True)))
    elif isinstance(value, dict):
        yield from map(dict, _less(list(value.items())))
        yield from ({**value, name: less} for name in value for less in _less(value[name]))
    elif isinstance(value, list):
        step = len(value)
        while step := step // 2:
            yield from (value[:at] + value[at + step :] for at in range(0, len(value), step))


def _explained(error: Exception) -> str:
    """What went wrong and on which of the learner's lines, without a traceback through the engine."""
    failure = as_task_error(error, "check")
    cause = failure.__cause__
    what = failure.args[0] if isinstance(cause, MRLabError | None) else f"{type(cause).__name__}: {cause}"
    facts = {"Record": failure.record, "Your code": failure.line}
    return "\n".join([what, *(f"{name}: {fact}" for name, fact in facts.items() if fact)])


def _shown(value: Any) -> str:
    return _cut(pformat(value, width=56, sort_dicts=False, compact=True))


def _cut(text: str) -> str:
    lines = text.splitlines()
    more = [f"... and {len(lines) - MOST_LINES} more lines"] * (len(lines) > MOST_LINES)
    return "\n".join(lines[:MOST_LINES] + more)
