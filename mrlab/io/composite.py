"""A tuple, NamedTuple or dataclass as a custom Writable."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import repeat
from operator import add, attrgetter, itemgetter
from typing import Any

from mrlab.io.hashing import fold
from mrlab.io.java import int32
from mrlab.io.own_methods import OwnOrder, call, own_hash_codes, own_method
from mrlab.io.writables import Nested, Writable


class Composite(Nested):
    """Its fields in order, with nothing between them. Hadoop: a class that implements WritableComparable."""

    def __init__(self, kind: type, names: Sequence[str], fields: Sequence[Writable]) -> None:
        self.kind, self.names = kind, tuple(names)
        self.fields = self.inner = tuple(fields)
        listed = ", ".join(map(repr, fields))
        if kind is tuple:
            super().__init__(f"({listed})", "mrlab.Tuple")
        else:
            super().__init__(f"{kind.__name__}({listed})", f"mrlab.{kind.__name__}")
        self.is_tuple = issubclass(kind, tuple)
        self.held_as_is = self.is_tuple and all(field.held_as_is for field in fields)
        compares_as_tuple = all(
            getattr(kind, name) is getattr(tuple, name) for name in ("__lt__", "__eq__", "__hash__")
        )
        self.is_plain = compares_as_tuple and all(field.is_plain for field in fields)
        self.own_order, self.own_text, self.own_hash = (
            own_method(kind, name) for name in ("__lt__", "__str__", "__hash__")
        )
        self._sizers = [(at, field.size) for at, field in enumerate(fields)]
        self._copiers = [(at, field.copy) for at, field in enumerate(fields) if not field.held_as_is]

    def holding(self, inner: Sequence[Writable]) -> "Composite":
        return Composite(self.kind, self.names, inner)

    def parts(self, value: Any) -> Sequence[Any]:
        """A value's fields."""
        return value if self.is_tuple else [getattr(value, name) for name in self.names]

    def admit(self, value: Any) -> Any:
        fits = isinstance(value, tuple) and len(value) == len(self.fields)
        if not (fits if self.is_tuple else isinstance(value, self.kind)):
            self._refuse(value, f"a {self.kind.__name__} of {len(self.fields)} fields")
        return self.build([field.admit(part) for field, part in zip(self.fields, self.parts(value))])

    def size(self, value: Any) -> int:
        if type(value) is not self.kind:
            raise TypeError
        parts = value if self.is_tuple else self.parts(value)
        if len(parts) != len(self.fields):
            raise TypeError
        total = 0
        for at, size in self._sizers:
            total += size(parts[at])
        return total

    def copy(self, value: Any) -> Any:
        parts = list(self.parts(value))
        for at, copy in self._copiers:
            parts[at] = copy(parts[at])
        return self.build(parts)

    def dump(self, values: list[Any]) -> list[bytes]:
        return list(map(b"".join, self._each("dump", values)))

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        parts = []
        for field in self.fields:
            part, at = field.read(data, at)
            parts.append(part)
        return self.build(parts), at

    def sizes(self, values: list[Any]) -> list[int]:
        by_field: Iterable[Any] = (field.sizes(column) for field, column in self.columns(values))
        return list(reduce(partial(map, add), by_field))

    def hashes(self, values: list[Any]) -> list[int]:
        """Java's Objects.hash of the fields, unless the class has its own."""
        if self.own_hash:
            return own_hash_codes(self.own_hash, values)
        return [int32(fold(codes)) for codes in self._each("hashes", values)]

    def texts(self, values: list[Any]) -> list[str]:
        if self.own_text:
            return [call(str, "__str__", value) for value in values]
        return list(map("\t".join, self._each("texts", values)))

    def freeze(self, value: Any) -> Any:
        if self.is_plain:
            return value
        return tuple([field.freeze(part) for field, part in zip(self.fields, self.parts(value))])

    def thaw(self, frozen: Any) -> Any:
        if self.is_plain:
            return frozen
        return self.build([field.thaw(part) for field, part in zip(self.fields, frozen)])

    def rank(self, value: Any) -> Any:
        if self.is_plain:
            return value
        fields = tuple([field.rank(part) for field, part in zip(self.fields, self.parts(value))])
        return OwnOrder(value, fields) if self.own_order else fields

    def stored(self, values: list[Any]) -> Any:
        return [field.stored(column) for field, column in self.columns(values)]

    def loaded(self, stored: Any) -> list[Any]:
        rows = zip(*(field.loaded(column) for field, column in zip(self.fields, stored)))
        if self.kind is tuple:
            return list(rows)
        return list(map(tuple.__new__, repeat(self.kind), rows) if self.is_tuple else map(self.build, rows))

    def columns(self, values: list[Any]) -> list[tuple[Writable, list[Any]]]:
        """Each field's type, and that field of every value."""
        getters: Any = (
            map(itemgetter, range(len(self.fields))) if self.is_tuple else map(attrgetter, self.names)
        )
        return [(field, list(map(getter, values))) for field, getter in zip(self.fields, getters)]

    def _each(self, method: str, values: list[Any]) -> Any:
        """Call a method of each field on its column, and give the results row by row."""
        return zip(*(getattr(field, method)(column) for field, column in self.columns(values)))

    def build(self, parts: Iterable[Any]) -> Any:
        """Make a value from its fields. As in Hadoop's readFields, no constructor runs."""
        if self.is_tuple:
            return tuple.__new__(self.kind, parts)
        value: Any = object.__new__(self.kind)
        for name, part in zip(self.names, parts):
            object.__setattr__(value, name, part)
        return value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Composite) and (self.name, self.names) == (other.name, other.names)

    __hash__ = Nested.__hash__

    def __reduce__(self) -> Any:
        return Composite, (self.kind, self.names, self.fields)


def field_names(kind: type) -> list[str]:
    """The fields of a NamedTuple or dataclass; none for any other class."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ())) if issubclass(kind, tuple) else []
