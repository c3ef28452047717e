"""The three kinds of exercise: predict a result, repair some code, write some code."""

import ast
import linecache
import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import dedent
from types import CodeType
from typing import Any

import mrlab
from mrlab.course.cards import Card, Verdict
from mrlab.course.trials import Case, smallest_failure
from mrlab.errors import MRLabError, brief


@dataclass(kw_only=True, repr=False)
class Exercise:
    name: str = ""
    """What `exercise(name)` finds one of the course's own by."""
    question: str = ""
    """Shown with the exercise. The course asks its own in the notebooks."""
    hints: Sequence[str] = ()
    """From a nudge to nearly the answer."""
    why: str = ""
    """The point of the exercise, told once it is solved. Here and in hints, `backticks` mark code."""
    stub: str = ""
    """The code that the learner starts from. The last name it defines is what gets checked."""
    _hints_given: int = field(default=0, init=False)

    def check(self, answer: Any) -> Verdict:
        """Judge an answer. It never raises, so a notebook runs on past an unsolved exercise."""
        calling_cell = "".join(linecache.getlines(sys._getframe(1).f_code.co_filename))
        untried = answer is ... or calling_cell.strip() == self.cell()
        verdict = self._invite(answer) if untried else self._judge(answer)
        if verdict.passed:
            verdict.text += f" {self.why}"
        else:
            verdict.folded = [*map(self._hint, range(len(self.hints))), self.solution()]
        return verdict

    def hint(self, number: int | None = None) -> Card:
        """The next hint, or the one of this number."""
        if number is None:
            number = self._hints_given = min(self._hints_given + 1, len(self.hints))
        if number not in range(1, len(self.hints) + 1):
            raise MRLabError(f"This exercise has hints 1 to {len(self.hints)}, not {brief(number)}.")
        return self._hint(number - 1)

    def solution(self) -> Card:
        return Card("Solution", self.why, [{"": self.solution_code()}])

    def solution_code(self) -> str:
        raise NotImplementedError

    def cell(self, code: str | None = None) -> str:
        """The notebook cell: the stub, or this code in its place, and then the call of `check`."""
        code = dedent(code or self.stub).strip()
        gap = "\n\n\n" if isinstance(ast.parse(code).body[-1], ast.FunctionDef | ast.ClassDef) else "\n\n"
        return f'{code}{gap}exercise("{self.name}").check({self._answer_name()})'

    def _answer_name(self) -> str:
        last: Any = ast.parse(dedent(self.stub)).body[-1]
        return ast.unparse(last.targets[0]) if isinstance(last, ast.Assign) else last.name

    def _hint(self, index: int) -> Card:
        return Card(f"Hint {index + 1} of {len(self.hints)}", self.hints[index])

    def _invite(self, answer: Any) -> Verdict:
        where = "in place of `...`" if "..." in self.stub else "in the cell"
        return Verdict("untried", f"Put your answer {where} and run it again.")

    def _judge(self, answer: Any) -> Verdict:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"# The cell as it was at first:\n{self.cell()}"


@dataclass(kw_only=True, repr=False)
class Predict(Exercise):
    """Say what will happen. A wrong guess is not shown the answer, so that it can be tried again."""

    stub: str = "guess = ..."
    answer: Any
    """The answer, or a function that works it out."""

    def _expected(self) -> Any:
        return self.answer() if callable(self.answer) else self.answer

    def solution_code(self) -> str:
        return f"{self._answer_name()} = {self._expected()!r}"

    def _judge(self, answer: Any) -> Verdict:
        expected = self._expected()
        guess, right = _as_lists(answer), _as_lists(expected)
        if type(guess) is not type(right) and {type(guess), type(right)} != {int, float}:
            kinds = type(expected).__name__, type(answer).__name__
            return Verdict("wrong", "The answer is of type `{}`, and yours is of type `{}`.".format(*kinds))
        if guess == right:
            return Verdict("right", f"It is `{expected!r}`.")
        return Verdict("wrong", f"It is not `{brief(answer)}`. Open a hint and guess again.")


def starting_names() -> dict[str, Any]:
    """What an exercise's code can use without importing it: the public classes and functions of mrlab."""
    return {name: value for name, value in vars(mrlab).items() if name in mrlab.__all__} | {
        "__name__": "__main__"
    }


def _as_lists(value: Any) -> Any:
    """Whether a guess is written with round or square brackets does not matter."""
    return list(map(_as_lists, value)) if isinstance(value, list | tuple) else value


@dataclass(kw_only=True, repr=False)
class Write(Exercise):
    """Write code. It must give what the model solution gives, on every case."""

    model: str
    cases: Iterable[Case] | Callable[[], Iterable[Case]]
    run: Callable[..., Any] = lambda answer, /, **case: answer(*case.values())
    """Called as `run(answer, **case)`; returns what is compared, and shown if it differs."""
    same: Callable[[Any, Any], bool] = operator.eq
    """Called as `same(yours, expected)`."""
    shrink: bool = True
    """Whether a case is still fair when lines, list items or files are taken out of it."""
    score: Callable[[Any], str] | None = None
    """A further sentence about a right answer."""
    banned: Mapping[str, str] = field(default_factory=dict)
    """Names that give the right result for a wrong reason, each with what to tell a learner who uses it."""

    def solution_code(self) -> str:
        return dedent(self.model).strip()

    def _judge(self, answer: Any) -> Verdict:
        names = starting_names()
        exec(self.solution_code(), names)
        cases = list(self.cases() if callable(self.cases) else self.cases)
        model = names[self._answer_name()]
        failure = smallest_failure(self.run, answer, model, cases, self.same, self.shrink)
        if failure is None:
            if used := sorted(_names_used(answer) & self.banned.keys()):
                return Verdict("wrong", f"Do without `{used[0]}`. {self.banned[used[0]]}")
            score = f" {self.score(answer)}" if self.score else ""
            return Verdict("right", f"Your code passed on all {len(cases)} inputs.{score}")
        did = "stopped with an error" if failure.raised else "gave something else"
        return Verdict("wrong", f"Here is the smallest input on which your code {did}.", failure.rows())


def _names_used(code: Any) -> set[str]:
    """The globals and attributes that a function mentions. For a job, those of its partitioner.

    >>> sorted(_names_used(lambda keys: [hash(key) for key in keys.copy()]))
    ['copy', 'hash']
    """
    code = getattr(code, "partitioner", code)
    code = getattr(code, "__code__", code)
    return {*code.co_names}.union(*map(_names_used, code.co_consts)) if isinstance(code, CodeType) else set()


class Repair(Write):
    """The stub has a mistake in it, whose effect is shown from the start."""

    def _invite(self, answer: Any) -> Verdict:
        text = "Here is what goes wrong, on a small input. Change the code and run it again."
        return Verdict("untried", text, self._judge(answer).rows)
