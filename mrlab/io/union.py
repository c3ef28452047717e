"""A value of one of several types, such as `Node | float`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

from mrlab.io.writables import Nested, Unfit, Writable, with_lengths


class OneOf(Nested):
    """A byte that says which member it is, then that member's bytes. Hadoop: GenericWritable.

    >>> from mrlab import NullWritable, Text
    >>> OneOf([Text, NullWritable]).to_bytes("a").hex(" "), OneOf([Text, NullWritable]).to_bytes(None).hex()
    ('00 01 61', '01')

    One that `grows` takes on members as values show them, as the entries of an undeclared dict do.
    """

    def __init__(self, members: Iterable[Writable], grows: bool = False) -> None:
        self.inner = tuple(dict.fromkeys(one for member in members for one in members_of(member)))
        super().__init__(" | ".join(map(repr, self.inner)) or "?", "mrlab.OneOf")
        self.grows, self.is_open = grows, grows or self.is_open
        self.held_as_is = not grows and all(member.held_as_is for member in self.inner)
        kinds = [member.kind for member in self.inner]
        self._tag_by_kind = {kind: tag for tag, kind in enumerate(kinds) if kinds.count(kind) == 1}
        self._size_by_kind = {
            member.kind: 1 + (member.width or 0)
            for member in map(self.inner.__getitem__, self._tag_by_kind.values())
            if member.kind in (float, bool, type(None)) and member.held_as_is
        }
        """For members that hold every value of their class as it is, and all in as many bytes."""
        # Tasks may meet the members in different orders, so what outlives a task names them by class.
        self._labels: Sequence[Any] = [m.java_class for m in self.inner] if grows else range(len(kinds))

    def holding(self, inner: Sequence[Writable]) -> "OneOf":
        return OneOf(inner, self.grows)

    def tag(self, value: Any) -> int:
        """The position of the member that holds this value as it is."""
        if (tag := self._tag_by_kind.get(type(value))) is not None:
            return tag
        for tag, member in enumerate(self.inner):
            with suppress(TypeError, ValueError):
                member.size(value)
                return tag
        raise TypeError

    def tags(self, values: list[Any]) -> list[int]:
        try:
            return list(map(self._tag_by_kind.__getitem__, map(type, values)))
        except KeyError:
            return list(map(self.tag, values))

    def admit(self, value: Any) -> Any:
        with suppress(TypeError, Unfit):
            return self.inner[self.tag(value)].admit(value)
        for member in self.inner:  # It needs converting, as an int does for `float | None`.
            try:
                return member.admit(value)
            except Unfit:
                if len(self.inner) == 1 or type(value) is member.kind and member.kind in self._tag_by_kind:
                    raise
        self._refuse(value, "one of those types")

    def size(self, value: Any) -> int:
        return self._size_by_kind.get(type(value)) or 1 + self.inner[self.tag(value)].size(value)

    def copy(self, value: Any) -> Any:
        return value if type(value) in self._size_by_kind else self.inner[self.tag(value)].copy(value)

    def dump(self, values: list[Any]) -> list[bytes]:
        return [bytes([tag]) + data for tag, data in zip(self.tags(values), self.each("dump", values))]

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        return self.inner[data[at]].read(data, at + 1)

    def sizes(self, values: list[Any]) -> list[int]:
        return [1 + size for size in self.each("sizes", values)]

    def ifile_size(self, values: list[Any]) -> int:
        columns = [(self.inner[tag], some) for tag, some in self._columns(values)[1].items()]
        return sum(
            member.ifile_size(some) + len(some)
            if member.width is not None
            else with_lengths([1 + size for size in member.sizes(some)])
            for member, some in columns
        )

    def hashes(self, values: list[Any]) -> list[int]:
        return self.each("hashes", values)

    def texts(self, values: list[Any]) -> list[str]:
        return self.each("texts", values)

    def freeze(self, value: Any) -> Any:
        return self._labels[tag := self.tag(value)], self.inner[tag].freeze(value)

    def thaw(self, frozen: Any) -> Any:
        return self._labelled(frozen[0]).thaw(frozen[1])

    def rank(self, value: Any) -> Any:
        return (tag := self.tag(value)), self.inner[tag].rank(value)

    def stored(self, values: list[Any]) -> Any:
        tags, columns = self._columns(values)
        return tags, {tag: (self._labels[tag], self.inner[tag].stored(some)) for tag, some in columns.items()}

    def loaded(self, stored: Any) -> list[Any]:
        tags, columns = stored
        return _dealt(tags, {tag: self._labelled(of).loaded(some) for tag, (of, some) in columns.items()})

    def each(self, method: str, values: list[Any]) -> list[Any]:
        """Call a method of each member on its own values, and give the results in the values' order."""
        tags, columns = self._columns(values)
        return _dealt(tags, {tag: getattr(self.inner[tag], method)(some) for tag, some in columns.items()})

    def _columns(self, values: list[Any]) -> tuple[bytes, dict[int, list[Any]]]:
        """The tags, if they can differ, and the values that have each."""
        if len(self.inner) == 1 and values:
            return b"", {0: values}
        tags = bytes(self.tags(values))
        return tags, {tag: list(compress(values, tags.translate(_only(tag)))) for tag in set(tags)}

    def _labelled(self, label: Any) -> Writable:
        return self.inner[self._labels.index(label)]

    def __reduce__(self) -> Any:
        return OneOf, (self.inner, self.grows)


def members_of(type: Writable) -> Sequence[Writable]:
    return type.inner if isinstance(type, OneOf) else [type]


def _only(tag: int) -> bytes:
    """A table that turns this tag into 1, and all others into 0."""
    return (bytes(tag) + b"\1").ljust(256, b"\0")


def _dealt(tags: bytes, columns: dict[int, list[Any]]) -> list[Any]:
    if len(columns) == 1:
        return columns.popitem()[1]
    piles: dict[int, Iterator[Any]] = {tag: iter(column) for tag, column in columns.items()}
    return list(map(next, map(piles.__getitem__, tags)))


UNKNOWN = OneOf((), grows=True)
"""The type of what is in an empty list or dict. It holds nothing, until a fuller one shows what it should."""
