"""A tuple, NamedTuple or dataclass as a custom Writable."""

import dataclasses
from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any

from mrlab.io.java import int32
from mrlab.io.strings import Array
from mrlab.io.writables import BytesWritable, Writable


class Composite(Writable):
    """Its fields in order, with nothing between them. Hadoop: a class that implements WritableComparable."""

    def __init__(self, kind: type, names: Sequence[str], fields: Sequence[Writable]) -> None:
        self.kind, self.names, self.fields = kind, tuple(names), tuple(fields)
        listed = ", ".join(map(repr, fields))
        self.name = f"({listed})" if kind is tuple else f"{kind.__name__}({listed})"
        self.java_class = "mrlab." + ("Tuple" if kind is tuple else kind.__name__)
        self.is_tuple = issubclass(kind, tuple)
        self._natives = [field.native for field in fields]
        # A dataclass can change after it is yielded, and so can a bytearray inside a tuple.
        if self.is_tuple and all(field.native and field is not BytesWritable for field in fields):
            self.native = kind
        compares_as_tuple = all(getattr(kind, name) is getattr(tuple, name) for name in ("__lt__", "__eq__"))
        self._is_plain = compares_as_tuple and all(type(field).plain is Writable.plain for field in fields)

    def admit(self, value: Any) -> Any:
        if self.is_tuple and isinstance(value, tuple) and len(value) == len(self.fields):
            parts = value
        elif not self.is_tuple and isinstance(value, self.kind):
            parts = tuple(getattr(value, name) for name in self.names)
        else:
            self._refuse(value, f"a {self.kind.__name__} of {len(self.fields)} fields")
        return self.build([[field.admit(part) for field, part in zip(self.fields, parts)]])[0]

    def snapshot(self, value: Any) -> Any:
        if type(value) is not self.kind:
            return ...
        parts: Any = value if self.is_tuple else list(map(getattr, repeat(value), self.names))
        if list(map(type, parts)) != self._natives:
            return ...
        return value if self.is_tuple else self.build([parts])[0]

    def check(self, values: list[Any]) -> bool:
        if None in self._natives:  # Each was admitted.
            return True
        return (not self.is_tuple or set(map(len, values)) == {len(self.fields)}) and all(
            set(map(type, column)) == {field.native} and field.check(column)
            for field, column in self.columns(values)
        )

    def dump(self, values: list[Any]) -> list[bytes]:
        return list(map(b"".join, self._each("dump", values)))

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        parts = []
        for field in self.fields:
            part, at = field.read(data, at)
            parts.append(part)
        return self.build([parts])[0], at

    def sizes(self, values: list[Any]) -> Array:
        return sum(field.sizes(column) for field, column in self.columns(values))

    def hashes(self, values: list[Any]) -> list[int]:
        """Java's Objects.hash of the fields."""
        totals = [1] * len(values)
        for field, column in self.columns(values):
            totals = [31 * total + code for total, code in zip(totals, field.hashes(column))]
        return list(map(int32, totals))

    def texts(self, values: list[Any]) -> list[str]:
        return list(map("\t".join, self._each("texts", values)))

    def plain(self, values: list[Any]) -> list[Any]:
        return values if self._is_plain else list(self._each("plain", values))

    def restore(self, plain: list[Any]) -> list[Any]:
        columns = (field.restore(list(map(itemgetter(i), plain))) for i, field in enumerate(self.fields))
        return self.build(zip(*columns))

    def stored(self, values: list[Any]) -> Any:
        return [field.stored(column) for field, column in self.columns(values)]

    def loaded(self, stored: Any) -> list[Any]:
        return self.build(zip(*(field.loaded(column) for field, column in zip(self.fields, stored))))

    def columns(self, values: list[Any]) -> list[tuple[Writable, list[Any]]]:
        """Each field's type, and that field of every value."""
        getters: Any = (
            map(itemgetter, range(len(self.fields))) if self.is_tuple else map(attrgetter, self.names)
        )
        return [(field, list(map(getter, values))) for field, getter in zip(self.fields, getters)]

    def _each(self, method: str, values: list[Any]) -> Any:
        """Call a method of each field on its column, and give the results row by row."""
        return zip(*(getattr(field, method)(column) for field, column in self.columns(values)))

    def build(self, rows: Any) -> list[Any]:
        """Make values from their fields. As in Hadoop's readFields, no constructor runs."""
        if self.kind is tuple:
            return list(map(tuple, rows))
        if self.is_tuple:
            return list(map(tuple.__new__, repeat(self.kind), rows))
        values: list[Any] = []
        for row in rows:
            value: Any = object.__new__(self.kind)
            values.append(value)
            for name, part in zip(self.names, row):
                object.__setattr__(value, name, part)
        return values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Composite) and (self.name, self.names) == (other.name, other.names)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> Any:
        return Composite, (self.kind, self.names, self.fields)


def field_names(kind: type) -> list[str]:
    """The fields of a NamedTuple or dataclass; none for any other class."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ())) if issubclass(kind, tuple) else []
