"""Collecting what a learner's mapper, combiner or reducer yields. Hadoop: context.write."""

import inspect
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from mrlab.errors import MRLabError, TaskError, as_task_error, brief, first_line
from mrlab.io.batch import BATCH_RECORDS, Batch, Pair
from mrlab.io.types import writable_of
from mrlab.io.writables import Types, Unfit
from mrlab.stages.calls import Step, may_return, paused_line, returned, yielded_only
from mrlab.stages.values import Values

BATCH_BYTES = 2**20


class UnfitBatch(TaskError):
    """A bad pair was found only after the code had moved on. A careful second run can say which it was."""

    after = 0


class Emitter:
    """Makes the calls, and hands on their pairs in batches, every pair of the same two types.

    A pair of plain immutable values is checked later, with its whole batch. Any other is checked and
    copied at once, as is every pair after the first `careful_after`.
    """

    def __init__(self, stage: str, types: Types | None = None, careful_after: float = float("inf")) -> None:
        self.stage, self.types, self.careful_after = stage, types, careful_after
        self.inferring = types is None
        self.handed_on = 0
        self.keys: list[Any] = []

    @property
    def count(self) -> int:
        """Pairs yielded so far."""
        return self.handed_on + len(self.keys)

    def run(self, steps: Iterable[Step]) -> Iterator[Batch]:
        keys = self.keys
        values: list[Any] = []
        key_class, value_class = self._trusted_classes()
        size = 16
        function: Any = None
        arguments: tuple[Any, ...] = ()
        pairs: Any = None
        try:
            for function, calls in steps:
                call = function if inspect.isgeneratorfunction(function) else partial(returned, function)
                checked = may_return(function)
                for arguments in calls:
                    pairs = call(*arguments)
                    for pair in (_kept_open := yielded_only(pairs)) if checked else pairs:
                        try:
                            key, value = pair
                        except (TypeError, ValueError):
                            key = value = ...
                        if (
                            type(key) is not key_class
                            or type(value) is not value_class
                            or type(pair) is not tuple
                        ):
                            if type(pair) is Batch:  # Many at once, as a Streaming script's output comes.
                                self._admit((key[0], value[0]))
                                keys += key[:-1]
                                values += value[:-1]
                                pair = key[-1], value[-1]
                            key, value = self._admit(pair)
                            key_class, value_class = self._trusted_classes()
                        keys.append(key)
                        values.append(value)
                        if len(keys) >= size:
                            batch = self._hand_on(keys, values)
                            keys, values, size = self.keys, [], self._next_size(batch)
                            key_class, value_class = self._trusted_classes()
                            yield batch
            if keys:
                yield self._hand_on(keys, values)
        except TaskError:
            raise
        except Exception as error:
            failure = as_task_error(error, self.stage)
            if len(arguments) == 2:
                mapping = self.stage == "mapper"
                failure.record = brief(arguments) if mapping else f"the group of key {brief(arguments[0])}"
            failure.line = failure.line or paused_line(pairs) or first_line(function)
            raise failure from error

    def _trusted_classes(self) -> tuple[type | None, type | None]:
        if self.types is None or self.handed_on >= self.careful_after:
            return None, None
        return self.types[0].native, self.types[1].native

    def _admit(self, pair: Any) -> Pair:
        if not isinstance(pair, (tuple, list)) or len(pair) != 2:
            raise MRLabError(
                f"The {self.stage} yielded {brief(pair)}, which is not a (key, value) pair. Write "
                "`yield key, value`; use None for a missing side, and a tuple for a side of several parts."
            )
        if isinstance(pair[1], Values):
            raise MRLabError(
                f"The {self.stage} yielded its `values` themselves, which are an iterator. Yield something made "
                "from them, such as sum(values) or ', '.join(values), or loop over them and yield each."
            )
        self.types = self.types or (writable_of(pair[0]), writable_of(pair[1]))
        return self._held(0, pair[0]), self._held(1, pair[1])

    def _held(self, side: int, value: Any) -> Any:
        assert self.types
        quick = self.types[side].snapshot(value) if self.handed_on < self.careful_after else ...
        return self._fitted(side, value) if quick is ... else quick

    def _fitted(self, side: int, value: Any) -> Any:
        assert self.types
        expected = self.types[side]
        if self.inferring and (received := writable_of(value)) != expected:
            problem = (
                f"received {received} in {brief(value)}. The first pair sets the types. Yield one type "
                "throughout (0.0 is a float, 0 is not), or declare them"
            )
        else:
            try:
                return expected.admit(value)
            except Unfit as unfit:
                problem = f"but got {brief(value)}. {unfit} Convert it, or declare other types"
        name = ("key", "value")[side]
        phrase = f"Type mismatch in {name} from map" if self.stage == "mapper" else f"wrong {name} class"
        option = "output_types" if self.stage == "reducer" else "map_output_types"
        raise MRLabError(f"{phrase}: expected {expected}, {problem} with {option}=(key type, value type).")

    def _hand_on(self, *columns: list[Any]) -> Batch:
        assert self.types
        try:
            keys, values = (
                column if self.types[side].check(column) else [self._fitted(side, value) for value in column]
                for side, column in enumerate(columns)
            )
        except MRLabError as error:
            failure = UnfitBatch(str(error))
            failure.stage, failure.after = self.stage, self.handed_on
            raise failure from None
        self.handed_on += len(keys)
        self.keys = []
        return Batch(keys, values)

    def _next_size(self, batch: Batch) -> int:
        """Grow batches while records are small, judging by a few of them."""
        assert self.types
        stride = len(batch.keys) // 16 + 1
        largest = sum(int(type.sizes(column[::stride]).max()) for type, column in zip(self.types, batch))
        return max(1, min(4 * len(batch.keys), BATCH_RECORDS, BATCH_BYTES // (largest + 1)))
