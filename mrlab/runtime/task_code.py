"""The classes that a learner's mapper or reducer may extend."""

from collections.abc import Iterable
from typing import Any

from mrlab.runtime.context import Context
from mrlab.runtime.values import Values
from mrlab.stages import Pair


class TaskCode:
    """Each task makes a new instance."""

    context: Context

    def setup(self) -> Iterable[Pair] | None:
        """Runs once, before the first record."""
        return None

    def cleanup(self) -> Iterable[Pair] | None:
        """Runs once, after the last record. It may yield pairs."""
        return None


class Mapper(TaskCode):
    """Subclass this when a function is not enough: for `setup`, `cleanup` or `self.context`.

    To take all of a task's records in one loop, define `run(self, records)` instead of `map`.
    """

    def map(self, key: Any, value: Any) -> Any:
        """As in Hadoop, the default passes each record on."""
        yield key, value


class Reducer(TaskCode):
    """Subclass this when a function is not enough: for `setup`, `cleanup` or `self.context`.

    To take all of a task's (key, values) groups in one loop, define `run(self, groups)` instead of `reduce`.
    """

    def reduce(self, key: Any, values: Values) -> Any:
        """As in Hadoop, the default passes each record on."""
        yield from values.with_keys()
