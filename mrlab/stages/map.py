"""Map: call the mapper once for each record. It yields any number of new pairs, or none."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrlab.stages import Pair


def map_records(mapper: Callable[[Any, Any], Iterable[Pair]], records: Iterable[Pair]) -> Iterator[Pair]:
    """Hadoop: Mapper.run.

    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> list(map_records(words, [(0, "to be"), (6, "to")]))
    [('to', 1), ('be', 1), ('to', 1)]
    """
    for key, value in records:
        yield from mapper(key, value)
