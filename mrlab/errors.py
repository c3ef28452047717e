"""The errors that mrlab raises, and how a failure in a learner's code becomes one."""

import errno
import linecache
import os
import reprlib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

_NOT_THE_LEARNERS = ("<frozen", *(os.path.dirname(file) + os.sep for file in (__file__, os.__file__)))
# A wheel holds these inside the package, and a checkout beside it.
_NOT_THE_LEARNERS += tuple(
    f"{Path(__file__).parents[1] / 'notebooks' / name}{os.sep}" for name in ("data", "exercises")
)
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80
brief = _SHORT.repr
"""Like `repr`, but cut to fit in a message."""


class MRLabError(Exception):
    """The base of every error that mrlab raises. Its text says what is wrong and what to do."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows: the message, without the engine's frames."""
        return f"{type(self).__name__}: {self}".splitlines()


class CodeLine(NamedTuple):
    """A line of the learner's code. Its text is looked up late: a worker process lacks a cell's source."""

    file: str
    number: int
    function: str

    def __str__(self) -> str:
        in_cell = "ipykernel" in self.file or self.file.startswith("<")
        where = f"{self.function}, line {self.number}" + ("" if in_cell else f" of {Path(self.file).name}")
        source = linecache.getline(self.file, self.number).strip()
        return f"{where}: {source}" if source else where


class TaskError(MRLabError):
    """A task failed. Each layer that the error passes through fills in what it knows."""

    stage = ""
    task = ""
    record = ""
    source = ""
    line: CodeLine | None = None
    crashed = False
    """Whether the learner's code raised it, so that its text holds no advice of ours."""

    def __str__(self) -> str:
        facts = {
            "Stage": self.stage,
            "Task": self.task,
            "Record": self.record,
            "From": self.source,
            "Your code": self.line,
        }
        lines = [self.args[0], *(f"  {name}: {fact}" for name, fact in facts.items() if fact)]
        if self.crashed:
            skip = ", or have it skip such records" if self.record else ""
            lines.append(f"Mend that code{skip}.")
        return "\n".join(lines)


def as_task_error(error: BaseException, stage: str = "") -> TaskError:
    """Wrap any failure inside a task, keeping the original as the cause."""
    if isinstance(error, TaskError):
        return error
    if isinstance(error, SystemExit):  # It would end the whole program, with no output and no word why.
        failure = TaskError("SystemExit: your code called exit(). To skip a record, `return` instead.")
    elif isinstance(error, MRLabError):
        failure = TaskError(str(error))
    elif isinstance(error, OSError) and (
        not stage or error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
    ):
        failure = TaskError(
            f"{error}\nCheck the free space and permissions of the output and temporary folders."
        )
    else:
        failure = TaskError(f"{type(error).__name__}: {error}")
        failure.crashed = True
    failure.stage, failure.__cause__ = stage, error
    for frame, number in traceback.walk_tb(error.__traceback__):
        failure.line = learners_line(frame.f_code, number) or failure.line
    return failure


@contextmanager
def blame(stage: str) -> Iterator[None]:
    """Report whatever fails inside as a failure of this stage."""
    try:
        yield
    except TaskError as error:
        error.stage = error.stage or stage
        raise
    except Exception as error:
        raise as_task_error(error, stage) from error


def each_a_pair(
    items: Any, giver: Any, wanted: str, kinds: tuple[Any, Any] = (object, object)
) -> Iterator[Any]:
    """What a learner's code gives, where that should be pairs of these kinds."""
    for item in items if isinstance(items, Iterable) else [items]:
        if not (isinstance(item, tuple | list) and len(item) == 2 and all(map(isinstance, item, kinds))):
            raise misuse(f"{wanted}, but gave {brief(item)}.", giver)
        yield item[0], item[1]


def misuse(message: str, function: Any, stage: str = "") -> TaskError:
    """A learner's function raised nothing, but gave what it must not."""
    failure = TaskError(message)
    failure.stage, failure.line = stage, first_line(function)
    return failure


def first_line(function: Any) -> CodeLine | None:
    """Where a learner's function begins, for a mistake that no single line of it makes."""
    code = getattr(function, "__code__", None)
    return code and learners_line(code, code.co_firstlineno)


def learners_line(code: CodeType, number: int) -> CodeLine | None:
    """This line, unless it is in mrlab or a library."""
    return CodeLine(code.co_filename, number, code.co_name) if is_learners(code.co_filename) else None


def is_learners(file: str) -> bool:
    return not (file.startswith(_NOT_THE_LEARNERS) or "site-packages" in file or "dist-packages" in file)


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that suggests the nearest known word, or nothing."""
    import difflib

    matches = difflib.get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return f" Did you mean {matches[0]}?" if matches else ""


def plural(number: int, noun: str) -> str:
    """
    >>> plural(1, "spill"), plural(1200, "byte")
    ('1 spill', '1,200 bytes')
    """
    return f"{number:,} {noun}" + "s" * (number != 1)
