"""Mapping: call the mapper once for each record. It yields any number of new pairs."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrlab.io.batch import Batch, Pair
from mrlab.stages.calls import TaskCode, steps
from mrlab.stages.emit import Emitter


class Mapper(TaskCode):
    """Subclass this when a function is not enough: for `setup`, `cleanup` or `self.context`.

    To take all of a task's records in one loop, define `run(self, records)` instead of `map`.
    """

    def map(self, key: Any, value: Any) -> Any:
        """As in Hadoop, the default passes each record on."""
        yield key, value


def map_records(
    mapper: Any, records: Iterable[Pair], context: Any = None, emitter: Emitter | None = None
) -> Iterator[Batch]:
    """Hadoop: Mapper.run.

    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> list(map_records(words, [(0, "to be"), (6, "to")]))
    [Batch(keys=['to', 'be', 'to'], values=[1, 1, 1])]
    """
    emitter = emitter or Emitter("mapper")
    return emitter.run(steps(mapper or Mapper, "map", records, context))
