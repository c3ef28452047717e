"""Calling a learner's mapper, combiner or reducer, and checking each pair as it is yielded. Hadoop: context.write."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NoReturn

from mrlab.errors import MRLabError, TaskError, as_task_error, brief, first_line
from mrlab.io.writables import Types, Unfit
from mrlab.runtime.context import Context
from mrlab.runtime.plan import Code, mapper_for
from mrlab.runtime.stream_types import StreamTypes
from mrlab.runtime.task_code import Mapper, Reducer
from mrlab.runtime.values import Values
from mrlab.stages import Pair

Sized = tuple[Any, Any, int]
"""A key and a value that are known to fit their types, and the length of their bytes."""
Stage = Callable[[Any, Iterable[Pair]], Iterator[Pair]]


class Collector(StreamTypes):
    """Calls the code, and checks that all it yields is pairs of the stream's types."""

    def __init__(self, role: str, types: Types | None = None) -> None:
        super().__init__(role, types)
        # The call that is under way, which any error is about.
        self.function: Any = None
        self.record: Pair | None = None
        self.pairs: Any = None

    def run(
        self, stage: Stage, code: Code | None, inputs: Iterable[Pair], context: Context
    ) -> Iterator[Sized]:
        """Run the stage with this function, or with a new instance of this class between its setup and cleanup."""
        code = mapper_for(code, context.split)
        self.is_default = code is None
        self.is_shuffled = self.role != "reducer" and context.conf.get("mapreduce.job.reduces") != 0
        if code and not isinstance(code, type):
            return self.checked(stage(self._calling(code), inputs))

        def steps() -> Iterator[Iterable[Pair]]:
            instance = (code or (Mapper if self.role == "mapper" else Reducer))()
            instance.context = context
            yield self._once(instance.setup)
            if hasattr(instance, "run"):
                yield self._once(instance.run, inputs)
            else:
                yield stage(self._calling(instance.map if self.role == "mapper" else instance.reduce), inputs)
            yield self._once(instance.cleanup)

        return self.checked(chain.from_iterable(steps()))

    def _calling(self, function: Any) -> Callable[[Any, Any], Iterator[Pair]]:
        """The same function, but noting each call, and never dropping what it returns."""
        self.function, is_generator = function, inspect.isgeneratorfunction(function)

        def call(key: Any, value: Any) -> Iterator[Pair]:
            self.record = key, value
            self.pairs = pairs = function(key, value) if is_generator else _returned(function, key, value)
            if (result := (yield from pairs)) is not None:
                _refuse_return(result)

        return call

    def _once(self, method: Any, *arguments: Any) -> Iterable[Pair]:
        self.function, self.record = method, None
        self.pairs = _returned(method, *arguments)
        return _yielded_only(self.pairs) if inspect.isgenerator(self.pairs) else self.pairs

    def checked(self, pairs: Iterable[Any]) -> Iterator[Sized]:
        """A pair that is exactly of its types passes as it is, or as a copy if it could still be changed."""
        key_size = value_size = key_copy = value_copy = _unknown
        copying = key_is_safe = False
        last_value, last_size = object(), 0  # Many a mapper yields one and the same value: 1, or None.
        try:
            for pair in pairs:
                try:
                    key, value = pair if type(pair) is tuple else ()
                    if value is not last_value or copying:
                        last_size, last_value = value_size(value), value
                    size = key_size(key) + last_size
                    if copying:
                        key, value = key if key_is_safe else key_copy(key), value_copy(value)
                except (TypeError, ValueError, Unfit):
                    key, value, size = self._admitted(pair)
                    types: Any = self.types
                    (key_size, key_copy), (value_size, value_copy) = ((one.size, one.copy) for one in types)
                    key_is_safe = types[0].held_as_is
                    copying = not (key_is_safe and types[1].held_as_is)
                yield key, value, size
        except TaskError:
            raise
        except Exception as error:
            raise self._failure(error) from error

    def _admitted(self, pair: Any) -> Sized:
        try:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise MRLabError(
                    f"The {self.role} yielded {brief(pair)}, which is not a (key, value) pair. Write "
                    "`yield key, value`; use None for a missing side, and a tuple for a side of several parts."
                )
            if isinstance(pair[1], Values):
                raise MRLabError(
                    f"The {self.role} yielded its `values` themselves, which are an iterator. Yield something "
                    "made from them, such as sum(values) or ', '.join(values), or loop over them and yield each."
                )
            return self.fitted(*pair)
        except MRLabError as error:
            # Raised where the learner's generator waits, the error gains the line of that `yield`.
            with suppress(Exception):
                self.pairs.throw(error)
            raise

    def _failure(self, error: Exception) -> TaskError:
        failure = as_task_error(error, self.role)
        if self.record:
            mapping = self.role == "mapper"
            failure.record = brief(self.record) if mapping else f"the group of key {brief(self.record[0])}"
        failure.line = failure.line or first_line(self.function)
        return failure


def _unknown(value: Any) -> Any:
    raise TypeError


def _returned(function: Callable[..., Any], *arguments: Any) -> Iterable[Any]:
    """Call code that may have no `yield`. It may return a list or iterator of pairs, and a method nothing."""
    result = function(*arguments)
    if result is None and inspect.ismethod(function):
        return ()
    if not isinstance(result, list | Iterator | type({}.items())):
        _refuse_return(result)
    return result


def _yielded_only(pairs: Any) -> Iterator[Pair]:
    if (result := (yield from pairs)) is not None:
        _refuse_return(result)


def _refuse_return(result: Any) -> NoReturn:
    raise MRLabError(f"Your function returned {brief(result)}. Write `yield key, value`, not `return`.")
