"""Reducing: call the reducer once for each group. One reduce task makes many such calls."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrlab.io.batch import Batch, Pair
from mrlab.stages.calls import TaskCode, steps
from mrlab.stages.emit import Emitter
from mrlab.stages.values import Values


class Reducer(TaskCode):
    """Subclass this when a function is not enough: for `setup`, `cleanup` or `self.context`.

    To take all of a task's (key, values) groups in one loop, define `run(self, groups)` instead of `reduce`.
    """

    def reduce(self, key: Any, values: Values) -> Any:
        """As in Hadoop, the default passes each record on."""
        if type(values) is Values:  # All have one key, and this loop is quicker than pairing them up.
            for value in values:
                yield key, value
        else:
            yield from values.with_keys()


def reduce_groups(
    reducer: Any, groups: Iterable[Pair], context: Any = None, emitter: Emitter | None = None
) -> Iterator[Batch]:
    """Hadoop: Reducer.run.

    >>> def add(word, counts):
    ...     yield word, sum(counts)
    >>> list(reduce_groups(add, [("be", [1]), ("to", [1, 1])]))
    [Batch(keys=['be', 'to'], values=[1, 2])]
    """
    emitter = emitter or Emitter("reducer")
    return emitter.run(steps(reducer or Reducer, "reduce", groups, context))
