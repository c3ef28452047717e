"""The three kinds of exercise: predict a result, repair some code, write some code."""

import ast
import inspect
import linecache
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real
from textwrap import dedent
from typing import Any

import mrlab
from mrlab.course.trials import Case, Trial, Verdict
from mrlab.errors import MRLabError, brief
from mrlab.judge.cards import Card


@dataclass(kw_only=True, repr=False)
class Exercise:
    name: str = ""
    """What `exercise(name)` finds one of the course's own by."""
    question: str = ""
    """Shown when the exercise is a cell's last value. The course asks its own in the notebooks."""
    hints: Sequence[str] = ()
    """From a nudge to nearly the answer."""
    why: str = ""
    """The point of the exercise, told once it is solved. In all three texts, `backticks` mark code."""
    stub: str = ""
    """The code that the learner starts from. The last name it defines is what gets checked."""
    _hints_given: int = field(default=0, init=False)

    def check(self, answer: Any) -> Verdict:
        """Judge an answer. No answer makes it raise, so a notebook runs on past an unsolved exercise."""
        cell = "".join(linecache.getlines(sys._getframe(1).f_code.co_filename))
        untried = answer is ... or self._is_untouched(cell)
        try:
            verdict = self._invite(answer) if untried else self._judge(answer)
        except KeyboardInterrupt:
            raise KeyboardInterrupt from None  # The first one's traceback may quote the solution.
        if verdict.passed:
            verdict.text = f"{verdict.text} {self.why}".strip()
        if not verdict.finished:
            verdict.folded = [*map(self._hint, range(len(self.hints)))]
            verdict.folded += [self.solution()] if self.solution_code() else []
        return verdict

    def require(self, answer: Any) -> None:
        """For marking: raise unless the answer is right. The error holds no hint and no solution."""
        if not (verdict := self._judge(answer)):
            raise MRLabError(repr(verdict))
        print(verdict.title, verdict.text)

    def hint(self, number: int | None = None) -> Card:
        """The next hint, or the one of this number."""
        if not self.hints:
            raise MRLabError("This exercise has no hints.")
        if number is None:
            number = self._hints_given = min(self._hints_given + 1, len(self.hints))
        if number not in range(1, len(self.hints) + 1):
            raise MRLabError(f"This exercise has hints 1 to {len(self.hints)}, not {brief(number)}.")
        return self._hint(number - 1)

    def solution(self) -> Card:
        return Card("Solution", self.why, [{"": self.solution_code() or "# There is none to show."}])

    def solution_code(self) -> str:
        raise NotImplementedError

    def cell(self, code: str | None = None) -> str:
        """A lesson's cell: the stub, or this code in its place, and then the call of `check`."""
        code = dedent(code or self.stub).strip()
        gap = "\n\n\n" if isinstance(ast.parse(code).body[-1], ast.FunctionDef | ast.ClassDef) else "\n\n"
        return f'{code}{gap}exercise("{self.name}").check({_last_name(self.stub)})'

    def _is_untouched(self, cell: str) -> bool:
        code, _, check = cell.strip().rpartition("\n")
        stub = dedent(self.stub).strip()
        return bool(stub) and code.strip() == stub and check.endswith(f".check({_last_name(stub)})")

    def _hint(self, index: int) -> Card:
        return Card(f"Hint {index + 1} of {len(self.hints)}", self.hints[index])

    def _invite(self, answer: Any) -> Verdict:
        where = "in place of `...`" if "..." in self.stub else "in the cell"
        return Verdict("untried", f"Put your answer {where} and run it again.")

    def _judge(self, answer: Any) -> Verdict:
        raise NotImplementedError

    def _card(self) -> Card:
        start = self.cell() if self.name and self.stub else dedent(self.stub).strip()
        return Card("Exercise.", self.question, [{"The code to start from": start}] if start else [])

    def _repr_html_(self) -> str:
        return self._card()._repr_html_()

    def __repr__(self) -> str:
        return repr(self._card())


@dataclass(kw_only=True, repr=False)
class Predict(Exercise):
    """Say what will happen. A wrong guess is not shown the answer, so that it can be tried again."""

    stub: str = "guess = ..."
    answer: Any
    """The answer, or a function that works it out."""
    slips: Sequence[tuple[Any, str]] = ()
    """Guesses that are nearly right, each with what to tell a learner who makes it."""

    def solution_code(self) -> str:
        return f"{_last_name(self.stub)} = {self._expected()!r}"

    def _expected(self) -> Any:
        return self.answer() if callable(self.answer) else self.answer

    def _judge(self, answer: Any) -> Verdict:
        expected = self._expected()
        if _kind(answer) is not _kind(expected):
            kinds = type(expected).__name__, type(answer).__name__
            return Verdict("wrong", "The answer is of type `{}`, and yours is of type `{}`.".format(*kinds))
        if equal(answer, expected):
            return Verdict("right", f"It is `{expected!r}`.")
        advice = next((advice for slip, advice in self.slips if equal(answer, slip)), None)
        again = "Open a hint and guess again." if self.hints else "Guess again."
        return Verdict("wrong", f"It is not `{brief(answer)}`. {advice or again}")


def _kind(value: Any) -> type:
    return list if isinstance(value, list | tuple) else Real if isinstance(value, Real) else type(value)


def equal(yours: Any, expected: Any) -> bool:
    """Like `==`, but round or square brackets do not matter, nor does a float's rounding.

    >>> equal([(0.1 + 0.2, "a")], [[0.3, "a"]]), equal([1, 2], [2, 1])
    (True, False)
    """
    if _kind(yours) is _kind(expected) is list:
        return len(yours) == len(expected) and all(map(equal, yours, expected))
    if isinstance(yours, dict) and isinstance(expected, dict):
        return yours.keys() == expected.keys() and all(equal(yours[key], expected[key]) for key in expected)
    if isinstance(yours, Real) and isinstance(expected, float):
        return math.isclose(yours, expected, abs_tol=1e-12)
    return not hasattr(same := yours == expected, "__len__") and bool(same)  # An array compares item by item.


def call(answer: Any, /, **case: Any) -> Any:
    """Call the answer with the values of the case, in order. If it yields, gather what it yields."""
    result = answer(*case.values())
    return list(result) if isinstance(result, Iterator) else result


@dataclass(kw_only=True, repr=False)
class Write(Exercise):
    """Write code. It must give what the model answer gives, on every case and under every schedule."""

    cases: Iterable[Case] | Callable[[], Iterable[Case]]
    model: Any = None
    """The model answer, or its code as text, in which the last name defined is the answer."""
    expected: Sequence[Any] | None = None
    """In place of a model that learners must not see: the result for each case."""
    run: Callable[..., Any] = call
    """Called as `run(answer, **case)`; returns what is compared. It runs any job with `run_on`."""
    same: Callable[[Any, Any], bool] = equal
    """Called as `same(yours, expected)`."""
    shrink: bool = True
    """Whether a case is still fair when lines, list items or files are taken out of it."""
    score: Callable[[Any], tuple[str, bool]] | None = None
    """For a right answer: a further sentence, and whether the hints have no more to offer."""

    def __post_init__(self) -> None:
        if (self.model is None) == (self.expected is None):
            raise MRLabError(
                "An exercise takes either model=, a right answer, or expected=, a list of results."
            )
        if not callable(self.cases):
            self.cases = list(self.cases)  # A generator would be spent by the first check.

    def solution_code(self) -> str:
        if isinstance(self.model, str):
            return dedent(self.model).strip()
        try:
            return dedent(inspect.getsource(self.model)).strip()
        except (TypeError, OSError):  # No model, or one without a source of its own, such as a Job.
            return ""

    def _judge(self, answer: Any) -> Verdict:
        cases = list(self.cases() if callable(self.cases) else self.cases)
        if not cases or not all(isinstance(case, dict) for case in cases):
            raise MRLabError(
                f"cases= takes dicts of named inputs, such as [{{'text': 'a b'}}], not {brief(cases)}."
            )
        if self.expected is not None and len(self.expected) != len(cases):
            raise MRLabError(f"expected= must hold one result for each case: {len(cases)} of them.")
        model = self.model
        if isinstance(model, str):
            exec(dedent(model), names := starting_names())
            model = names[_last_name(model)]
        trial = Trial(cases, model, self.expected, self.run, self.same, self.shrink, self.score)
        return trial.verdict(answer)


class Repair(Write):
    """The stub has a mistake in it, whose effect is shown from the start."""

    def _invite(self, answer: Any) -> Verdict:
        text = "Here is what goes wrong, on a small input. Change the code and run it again."
        return Verdict("untried", text, self._judge(answer).rows)


def starting_names() -> dict[str, Any]:
    """What a model's code can use without importing it: the public classes and functions of mrlab."""
    public = {name: value for name, value in vars(mrlab).items() if name in mrlab.__all__}
    return public | {"__name__": "__main__"}


def _last_name(code: str) -> str:
    last: Any = ast.parse(dedent(code)).body[-1]
    if not isinstance(last, ast.Assign | ast.FunctionDef | ast.ClassDef):
        raise MRLabError(
            f"An exercise's code must end by naming the answer, not with {brief(ast.unparse(last))}."
        )
    return ast.unparse(last.targets[0]) if isinstance(last, ast.Assign) else last.name
