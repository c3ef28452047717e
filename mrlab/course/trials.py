"""Run a learner's code beside the model answer, and find the smallest input on which they differ."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pprint import pformat
from typing import Any, NamedTuple

from mrlab import InlineRecords, InlineText, Job, Run
from mrlab.errors import MRLabError, as_task_error, brief, plural
from mrlab.judge import Bench, Difference, Outcome, apart, differences
from mrlab.judge.cards import AMBER, GREEN, GREY, Card, shortened
from mrlab.judge.process import Printed, restart_clock
from mrlab.judge.shrink import Named, smaller_failures

Case = dict[str, Any]
"""One input, as named values."""

MOST_LINES = 30
MOST_CUTS = {False: 200, True: 12}
"""How many smaller inputs are tried: on one schedule, and on all."""

_LOOKS = {"right": ("✓ Right.", GREEN), "wrong": ("✗ Not yet.", AMBER), "untried": ("○ Not tried yet.", GREY)}
_thorough: ContextVar[bool | None] = ContextVar("thorough", default=None)
"""While a learner's code is judged: whether on every schedule. Otherwise None."""


class Verdict(Card):
    def __init__(self, state: str, text: str, rows: Sequence[dict[str, str]] = ()) -> None:
        title, colour = _LOOKS[state]
        super().__init__(title, text, rows, colour)
        self.passed, self.attempted = state == "right", state != "untried"
        self.finished = self.passed
        """False while the hints can still help, as they can a right answer with a low score."""

    def __bool__(self) -> bool:
        return self.passed


@contextmanager
def _judging(thorough: bool) -> Iterator[None]:
    token = _thorough.set(thorough)
    try:
        yield
    finally:
        _thorough.reset(token)


class _Disagreement(Exception):
    """It carries a `Difference` out of an exercise's `run`."""


def run_on(job: Job, source: Any, then: Callable[[Run], Any] | None = None) -> Run:
    """Run a job on a file's text or bytes, a dict of them by file name, a list of pairs, or an earlier run.

    In a check, the job must also give the same pairs however Hadoop might run it. If they may differ,
    as partial counts do, `then` makes from a run what must not: it might run the next job.
    """
    if not isinstance(job, Job):
        raise MRLabError(f"The answer must be a Job, not {brief(job)}.")
    if isinstance(source, str | bytes | dict | list):
        source = InlineRecords(source) if isinstance(source, list) else InlineText(source)
    if _thorough.get() is None:
        return job.run(source, trace=False)
    bench = Bench(job, source)
    result = bench.run()  # Each task has its own copy of the learner's code.
    if result.error:
        raise result.error
    assert result.run
    for difference in differences(bench) if _thorough.get() else ():
        if not (then and _evens_out(difference, then)):
            raise _Disagreement(difference)
    return result.run


def _evens_out(difference: Difference, then: Callable[[Run], Any]) -> bool:
    one, other = (getattr(side, "run", None) for side in difference.answers.values())
    if difference.kind not in ("split-size", "value-order", "combiner-result") or not (one and other):
        return False
    with _judging(thorough=False):
        return then(one) == then(other)


class _Running(NamedTuple):
    """Sent ahead of each run, in case it never ends."""

    case: Case
    is_model: bool = False


@dataclass
class Trial:
    """The fields are those of `Write`."""

    cases: list[Case]
    model: Any
    expected: Sequence[Any] | None
    run: Callable[..., Any]
    same: Callable[[Any, Any], bool]
    shrink: bool
    score: Callable[[Any], tuple[str, bool]] | None

    def verdict(self, answer: Any) -> Verdict:
        outcome = apart(self._verdicts, answer)
        if not (verdicts := [sent for sent in outcome.yielded if isinstance(sent, Verdict)]):
            return self._stopped(outcome)
        if verdicts[-1] and outcome.unchecked:
            verdicts[-1].text += f" {outcome.unchecked}"
        return verdicts[-1]

    def _verdicts(self, answer: Any) -> Iterator[_Running | Verdict]:
        """Try every case, from the smallest; then the first and the largest again, under every schedule."""
        numbers = sorted(range(len(self.cases)), key=lambda number: len(repr(self.cases[number])))
        for thorough, some in (False, numbers), (True, dict.fromkeys([0, numbers[-1]])):
            for number in some:
                case = self.cases[number]
                yield _Running(case, is_model=True)
                expected = self._model_on(case) if self.expected is None else self.expected[number]
                yield _Running(case)
                if (failure := self._failure(answer, case, expected, thorough)) is not None:
                    yield failure
                    if self.shrink and self.expected is None:
                        again = partial(self._failure_on_less, answer, thorough)
                        yield from smaller_failures(Named(case), again, MOST_CUTS[thorough])
                    return
        yield _Running({})
        yield self._scored(answer)

    def _scored(self, answer: Any) -> Verdict:
        try:
            with _judging(thorough=False):
                score, finished = self.score(answer) if self.score else ("", True)
        except MRLabError as error:
            return Verdict("wrong", self._explained(error))
        verdict = Verdict("right", f"Your code passed on {plural(len(self.cases), 'input')}. {score}".strip())
        verdict.finished = finished
        return verdict

    def _failure_on_less(self, answer: Any, thorough: bool, case: Case) -> Verdict | None:
        restart_clock()
        try:
            expected = self._model_on(case)
        except Exception:  # Cut down so far that it is no fair input.
            return None
        return self._failure(answer, case, expected, thorough)

    def _model_on(self, case: Case) -> Any:
        return self.run(self.model, **deepcopy(case))

    def _failure(self, answer: Any, case: Case, expected: Any, thorough: bool) -> Verdict | None:
        printed = Printed()
        try:
            with _judging(thorough), redirect_stdout(printed):
                result = self.run(answer, **deepcopy(case))
            if self.same(result, expected):
                return None
            text = "Here is the smallest input on which your code gave something else."
            if result is None:
                text += " It gave `None`: is a `return` or a `yield` missing?"
            sides = {"Yours": _shown(result), "Expected": _shown(expected)}
        except _Disagreement as found:
            [difference] = found.args
            text = f"It is right on one run, but not however Hadoop runs it. {difference.title}."
            sides = {label: _cut("\n".join(lines)) for label, lines in difference.shown().items()}
            return Verdict("wrong", f"{text} {difference.detail}".strip(), _rows(case, sides, ""))
        except Exception as error:
            if type(error) is MRLabError and not self._learners(str(as_task_error(error).line or "")):
                # It is in the exercise's own words.
                return Verdict("wrong", str(error), _rows(case, {}, printed.getvalue()))
            text = "Here is the smallest input on which your code stopped with an error."
            sides = {"Yours": self._explained(error), "Expected": _shown(expected)}
        return Verdict("wrong", text, _rows(case, sides, printed.getvalue()))

    def _stopped(self, outcome: Outcome) -> Verdict:
        case, is_model = outcome.yielded[-1] if outcome.yielded else _Running({})
        if is_model and sys.platform == "emscripten" and "raised MRLabError: " in outcome.stopped:
            # It needs what a browser lacks, and says so.
            raise MRLabError(outcome.stopped.partition(": ")[2])
        if is_model:
            text = f"The exercise is at fault, not you: on this input its model answer {outcome.stopped}."
            return Verdict("wrong", text, _rows(case, {}, ""))
        rows = _rows(case, {"It was at": self._learners(outcome.line)}, outcome.printed)
        return Verdict("wrong", f"Your code {outcome.stopped}{', on this input' if case else ''}.", rows)

    def _explained(self, error: Exception) -> str:
        """What went wrong and on which of the learner's lines, without a traceback through the engine."""
        failure = as_task_error(error, "check")
        cause = failure.__cause__
        what = failure.args[0] if isinstance(cause, MRLabError | None) else f"{type(cause).__name__}: {cause}"
        facts = {"Record": failure.record, "Your code": self._learners(str(failure.line or ""))}
        return "\n".join([what, *(f"{name}: {fact}" for name, fact in facts.items() if fact)])

    def _learners(self, line: str) -> str:
        """A line of a teacher's file is not the learner's, and not for them to see."""
        file = Path(getattr(self.run, "__globals__", {}).get("__file__", "?"))
        return "" if f" of {file.name}" in line else line


def _rows(case: Case, sides: dict[str, str], printed: str) -> list[dict[str, str]]:
    given = "\n".join(f"{name} = {_shown(value)}" for name, value in case.items())
    rows = [{"Input": given}, sides, {"Your code printed": _cut(printed)}]
    return [row for row in rows if any(row.values())]


def _shown(value: Any) -> str:
    return _cut(pformat(value, width=56, sort_dicts=False, compact=True))


def _cut(text: str) -> str:
    return "\n".join(shortened(text.splitlines(), MOST_LINES))
