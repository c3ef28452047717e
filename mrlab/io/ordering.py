"""Putting millions of values in the order that `sorted` gives, but sooner.

Comparing Python objects is slow, and numpy sorts numbers fast. So, like Hadoop's raw comparators, this
looks at the first bytes of a string, as a number, and looks further only where those tie.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from operator import itemgetter, lt
from typing import Any

from mrlab.io.strings import Array, Packed, pack

FEW = 256
"""For fewer values than this, Python alone is quicker."""
HEAD = 7
"""How many bytes of a string fit in one number. The eighth says whether the string ends among them."""


class Ordering:
    """`order` lists positions from the least value to the greatest. `new` marks each change of value."""

    def __init__(self, numbers: Array) -> None:
        self.order = numbers.argsort()
        self.new = _changes(numbers[self.order])

    def places(self) -> Array:
        """For each value, how many distinct values are less."""
        places = self.order.copy()
        places[self.order] = self.new.cumsum() - 1
        return places

    def break_ties(self, finer: Callable[[Array], "Ordering"], unfinished: Array = None) -> None:
        """Order each run of equal values by `finer`, which is given their positions."""
        import numpy as np

        tied = ~self.new
        tied[:-1] |= ~self.new[1:]
        if unfinished is not None:
            tied &= unfinished[self.order]
        if len(positions := self.order[tied]):
            in_memory_order = np.sort(positions)  # Memory is read much faster in this order.
            places = np.empty_like(self.order)
            places[in_memory_order] = finer(in_memory_order).places()
            within = Ordering(self.new[tied].cumsum() * len(positions) + places[positions])
            self.order[tied], self.new[tied] = positions[within.order], within.new


def ordering(values: list[Any]) -> Ordering:
    """
    >>> ordering(["ox", "bee", "ox", "ant"]).places().tolist()
    [2, 1, 2, 0]
    """
    import numpy as np

    kind = type(values[0]) if len(values) >= FEW else object
    with suppress(TypeError, OverflowError):  # Mixed types, or ints of more than 64 bits.
        if kind in (str, bytes):
            return by_bytes(pack(values))
        if kind in (int, float) and set(map(type, values)) == {kind}:
            return Ordering(np.fromiter(values, np.int64 if kind is int else np.float64, len(values)))
        if kind.__lt__ is tuple.__lt__ and len(set(map(len, values))) == 1 and values[0]:  # type: ignore[operator]
            return _by_fields(values)
    return _by_comparing(values)


def by_bytes(strings: Packed, heads: int = 3) -> Ordering:
    """Order by so many heads, one after the other, and then by comparing what is left."""
    import numpy as np

    data, starts, lengths = strings
    if heads == 0 or len(starts) < FEW:
        return _by_comparing(list(map(bytes, strings.pieces())))
    eights = np.ndarray(len(data) - 7, ">u8", data, strides=(1,))  # One at every byte.
    masks = np.array([2**64 - 2 ** (64 - 8 * min(size, HEAD)) for size in range(HEAD + 2)], np.uint64)
    numbers = np.empty(len(starts), np.uint64)
    for at in range(0, len(starts), 2**14):
        sizes = lengths[(some := slice(at, at + 2**14))].clip(max=HEAD + 1)
        numbers[some] = eights[starts[some]] & masks[sizes] | sizes.view(np.uint64)
    result = Ordering(numbers)
    result.break_ties(
        lambda tied: by_bytes(Packed(data, starts[tied] + HEAD, lengths[tied] - HEAD), heads - 1),
        lengths > HEAD,
    )
    return result


def _by_fields(rows: list[Any]) -> Ordering:
    first, *others = map(itemgetter, range(len(rows[0])))
    result = ordering(list(map(first, rows)))
    for field in others:
        result.break_ties(lambda tied: ordering(list(map(field, _picked(rows, tied)))))  # noqa: B023
    return result


def _by_comparing(values: list[Any]) -> Ordering:
    """Only distinct values are compared, if a dict can tell which they are."""
    import numpy as np

    seen: dict[Any, int] = defaultdict(count().__next__)
    try:
        numbers, distinct = list(map(seen.__getitem__, values)), list(seen)
    except TypeError:
        numbers, distinct = list(range(len(values))), values
    order = sorted(range(len(distinct)), key=distinct.__getitem__)
    in_order = [distinct[number] for number in order]
    places = np.zeros(len(distinct), np.int64)
    places[order[1:]] = np.fromiter(map(lt, in_order, in_order[1:]), bool).cumsum()
    return Ordering(places[numbers])


def _picked(values: list[Any], positions: Array) -> list[Any]:
    return values if len(positions) == len(values) else [values[at] for at in positions.tolist()]


def _changes(numbers: Array) -> Array:
    """Which numbers differ from the one before."""
    import numpy as np

    return np.concatenate([[True], numbers[1:] != numbers[:-1]])
