"""Cut an input down for as long as it still shows a fault: delta debugging."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")


def smaller_failures(value: Any, failure: Callable[[Any], T | None], most_tries: int) -> Iterator[T]:
    """What `failure` finds in ever smaller parts of the value.

    >>> list(smaller_failures([1, 2, 3, 4, 5], lambda some: some if {2, 5} <= {*some} else None, 20))
    [[1, 2, 5], [2, 5]]
    """
    candidates = _less(value)
    for _ in range(most_tries):
        if (smaller := next(candidates, None)) is None:
            return
        if (found := failure(smaller)) is not None:
            yield found
            candidates = _less(smaller)


class Named(dict[str, Any]):
    """Values that may each be cut down, but that must all stay."""


def _less(value: Any) -> Iterator[Any]:
    r"""The value without some of its lines, items or files, large cuts first. It is never left empty.

    >>> list(_less("a\nb\nc\n"))
    ['b\nc\n', 'a\nc\n', 'a\nb\n']
    """
    if isinstance(value, str | bytes):
        yield from map(value[:0].join, _less(value.splitlines(keepends=True)))
    elif isinstance(value, Named):
        yield from (Named(value | {name: less}) for name in value for less in _less(value[name]))
    elif isinstance(value, dict):
        yield from map(dict, _less(list(value.items())))
        yield from map(dict, _less(Named(value)))
    elif isinstance(value, list):
        step = len(value)
        while step := step // 2:
            yield from (value[:at] + value[at + step :] for at in range(0, len(value), step))
