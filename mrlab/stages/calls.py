"""Calling a learner's code, and noticing when it does not keep to the form."""

import dis
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any

from mrlab.errors import CodeLine, MRLabError, as_task_error, brief, learners_line
from mrlab.stages import Pair

Step = tuple[Callable[..., Any], Iterable[tuple[Any, ...]]]
"""A function, and the arguments of each call to it."""


class TaskCode:
    """What `Mapper` and `Reducer` share. Each task makes a new instance."""

    context: Any

    def setup(self) -> Iterable[Pair] | None:
        """Runs once, before the first record."""
        return None

    def cleanup(self) -> Iterable[Pair] | None:
        """Runs once, after the last record. It may yield pairs."""
        return None


def steps(code: Any, method: str, inputs: Iterable[Pair], context: Any) -> Iterator[Step]:
    """A function is called for each input. A class gets `setup` before that and `cleanup` after."""
    if not isinstance(code, type):
        yield code, inputs
        return
    instance = code()
    instance.context = context
    yield instance.setup, [()]
    yield (instance.run, [(inputs,)]) if hasattr(instance, "run") else (getattr(instance, method), inputs)
    yield instance.cleanup, [()]


def apply_to_keys(function: Callable[[Any], Any], keys: list[Any], stage: str) -> list[Any]:
    """The result of a `sort_key` or `group_key` for each key."""
    results: list[Any] = []
    try:
        for key in keys:  # Not map(), which would take a learner's StopIteration for the end of the keys.
            results.append(function(key))
    except Exception as error:
        failure = as_task_error(error, stage)
        failure.record = f"key {brief(key)}"
        raise failure from error
    return results


def returned(function: Callable[..., Any], *arguments: Any) -> Iterable[Any]:
    """Call code that has no `yield`. It may return a list or iterator of pairs, and a method nothing."""
    result = function(*arguments)
    if result is None and inspect.ismethod(function):
        return ()
    if not isinstance(result, list | Iterator | type({}.items())):
        raise _return_for_yield(result)
    return result


def may_return(function: Any) -> bool:
    """Whether it might `return` a pair, which a `for` loop would silently drop."""
    return not inspect.isgeneratorfunction(function) or _returns_value(getattr(function, "__code__", None))


@lru_cache(maxsize=256)
def _returns_value(code: CodeType | None) -> bool:
    return code is None or any(
        (step.opname == "RETURN_CONST" and step.argval is not None)
        or (step.opname == "RETURN_VALUE" and (before.opname, before.argval) != ("LOAD_CONST", None))
        for before, step in pairwise(dis.get_instructions(code))
    )


def yielded_only(pairs: Iterable[Any]) -> Iterator[Any]:
    if (result := (yield from pairs)) is not None:  # type: ignore[func-returns-value]
        raise _return_for_yield(result)


def _return_for_yield(result: Any) -> MRLabError:
    return MRLabError(f"Your function returned {brief(result)}. Write `yield key, value`, not `return`.")


def paused_line(pairs: Any) -> CodeLine | None:
    """The `yield` at which a learner's generator waits."""
    frame = getattr(pairs, "gi_frame", None)
    return frame and learners_line(frame.f_code, frame.f_lineno)
