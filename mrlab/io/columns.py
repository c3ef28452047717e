"""How the sort buffer holds its keys, or its values. Like Hadoop's, it keeps bytes rather than objects.

Millions of live Python objects take several times the memory, and most of the time goes in fetching them.
"""

from collections.abc import Iterator
from typing import Any

from mrlab.io.batch import BATCH_RECORDS
from mrlab.io.composite import Composite
from mrlab.io.ordering import Ordering, by_bytes, ordering
from mrlab.io.strings import PADDING, Array, Packed, pack
from mrlab.io.writables import Text, Writable


class Column:
    """Any values, as they are. A method's `at` is an array of positions."""

    def __init__(self, type: Writable) -> None:
        self.type = type
        self.items: list[Any] = []

    def extend(self, values: list[Any]) -> None:
        self.items += values

    def take(self, at: Array) -> list[Any]:
        return [self.items[position] for position in at.tolist()]

    def batches(self, at: Array) -> Iterator[list[Any]]:
        return (self.take(at[start : start + BATCH_RECORDS]) for start in range(0, len(at), BATCH_RECORDS))

    def ordering(self, at: Array) -> Ordering:
        return ordering(self.type.plain(self.take(at)))


class _Numbers(Column):
    def __init__(self, type: Any) -> None:
        self.type, self.code, self.data = type, type.code, bytearray()

    def extend(self, values: list[Any]) -> None:
        self.data += self.type.stored(values)

    def take(self, at: Array) -> list[Any]:
        return _array(self.data, self.code)[at].tolist()

    def ordering(self, at: Array) -> Ordering:
        return Ordering(_array(self.data, self.code)[at]) if self.type.native is int else super().ordering(at)


class _Texts(Column):
    def __init__(self, type: Writable) -> None:
        self.type, self.data, self.starts = type, bytearray(PADDING), bytearray(8)

    def extend(self, values: list[Any]) -> None:
        data, starts, lengths = pack(values)
        self.starts += (len(self.data) - PADDING + starts + lengths + 1).data
        self.data[-PADDING:] = data.data

    def take(self, at: Array) -> list[Any]:
        return self._packed(at).texts()

    def ordering(self, at: Array) -> Ordering:
        return by_bytes(self._packed(at))

    def _packed(self, at: Array) -> Packed:
        bounds = _array(self.starts, "q")
        starts = bounds[at]
        return Packed(_array(self.data, "b"), starts, bounds[1:][at] - starts - 1)


class _Fields(Column):
    type: Composite

    def __init__(self, type: Composite) -> None:
        self.type, self.fields = type, list(map(column_for, type.fields))

    def extend(self, values: list[Any]) -> None:
        for field, (_, column) in zip(self.fields, self.type.columns(values)):
            field.extend(column)

    def take(self, at: Array) -> list[Any]:
        return self.type.build(zip(*(field.take(at) for field in self.fields)))

    def ordering(self, at: Array) -> Ordering:
        result = self.fields[0].ordering(at)
        for field in self.fields[1:]:
            result.break_ties(lambda tied: field.ordering(at[tied]))  # noqa: B023
        return result


def column_for(type: Writable) -> Column:
    """
    >>> import numpy as np
    >>> (column := column_for(Text)).extend(["ox", "", "蚂蚁"])
    >>> column.take(np.array([2, 0]))
    ['蚂蚁', 'ox']
    """
    if isinstance(type, Composite):
        return _Fields(type)
    return (_Texts if type is Text else _Numbers if hasattr(type, "code") else Column)(type)


def _array(data: bytearray, code: str) -> Array:
    import numpy as np

    return np.frombuffer(data, code)
