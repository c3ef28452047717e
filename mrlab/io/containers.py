"""Lists and dicts. The contents of many are worked on as one flat list, and then cut up again."""

import struct
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice, repeat
from math import ceil
from operator import add
from typing import Any

from mrlab.errors import brief
from mrlab.io import writables as w
from mrlab.io.hashing import fold
from mrlab.io.java import int32
from mrlab.io.limits import MOST_IN_BLOCK
from mrlab.io.times import TIMES
from mrlab.io.union import UNKNOWN, OneOf, members_of
from mrlab.io.writables import Nested, Unfit, Writable

ARRAY_CLASS, MAP_CLASS = "org.apache.hadoop.io.ArrayWritable", "org.apache.hadoop.io.MapWritable"
CLASS_IDS = {
    ARRAY_CLASS: -127, w.BooleanWritable.java_class: -126, w.BytesWritable.java_class: -125,
    w.FloatWritable.java_class: -124, w.IntWritable.java_class: -123, w.LongWritable.java_class: -122,
    MAP_CLASS: -121, w.NullWritable.java_class: -119, w.Text.java_class: -116,
    w.VIntWritable.java_class: -114, w.VLongWritable.java_class: -113,
}  # fmt: skip
"""The classes that every MapWritable knows. DoubleWritable is not among them."""
_CLASS_OF_ID = {id & 0xFF: name for name, id in CLASS_IDS.items()}
_COUNT = struct.Struct(">i")


class Array(Nested):
    """A four-byte count, then the items, which are all of one type. Hadoop: ArrayWritable.

    >>> Array(w.Text).to_bytes(["a", "b"]).hex(" "), Array(w.Text).to_text(["a", "b"])
    ('00 00 00 02 01 61 01 62', '[a, b]')
    """

    def __init__(self, item: Writable, kind: type = list) -> None:
        self.item, self.inner, self.kind = item, (item,), kind
        super().__init__(f"list[{item}]" if kind is list else f"tuple[{item}, ...]", ARRAY_CLASS)

    def holding(self, inner: Sequence[Writable]) -> "Array":
        return Array(inner[0], self.kind)

    def admit(self, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            self._refuse(value, f"a {self.kind.__name__}")
        return self.kind(map(self.item.admit, value))

    def size(self, value: Any) -> int:
        if type(value) is not self.kind:
            raise TypeError
        total, size = 4, self.item.size
        for item in value:
            total += size(item)
        return total

    def copy(self, value: Any) -> Any:
        return value[:] if self.item.held_as_is else self.kind(map(self.item.copy, value))

    def dump(self, values: list[Any]) -> list[bytes]:
        return list(map(add, map(_COUNT.pack, map(len, values)), map(b"".join, self._each("dump", values))))

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        items, at = self.item.read_many(data, at + 4, _count(data, at))
        return self.kind(items), at

    def sizes(self, values: list[Any]) -> list[int]:
        if (width := self.item.width) is not None:
            return [4 + width * count for count in map(len, values)]
        return [4 + size for size in map(sum, self._each("sizes", values))]

    def hashes(self, values: list[Any]) -> list[int]:
        """Java's Arrays.hashCode."""
        return [int32(fold(codes)) for codes in self._each("hashes", values)]

    def texts(self, values: list[Any]) -> list[str]:
        """A list as by Java's Arrays.toString; a tuple as any other tuple."""
        rows = self._each("texts", values)
        return [f"[{', '.join(row)}]" if self.kind is list else "\t".join(row) for row in rows]

    def freeze(self, value: Any) -> Any:
        return tuple(value if self.item.is_plain else map(self.item.freeze, value))

    def thaw(self, frozen: Any) -> Any:
        return self.kind(map(self.item.thaw, frozen))

    def rank(self, value: Any) -> Any:
        return tuple(value if self.item.is_plain else map(self.item.rank, value))

    def stored(self, values: list[Any]) -> Any:
        items = _flat(values)
        return list(map(len, values)), self.item.stored(items) if items else None

    def loaded(self, stored: Any) -> list[Any]:
        counts, items = stored
        return list(map(self.kind, _cut(self.item.loaded(items) if any(counts) else (), counts)))

    def _each(self, method: str, values: list[Any]) -> Iterator[Iterator[Any]]:
        items = _flat(values)
        return _cut(getattr(self.item, method)(items) if items else (), map(len, values))

    def __reduce__(self) -> Any:
        return Array, (self.item, self.kind)


class Map(Nested):
    """A table of classes, a count, then each key and value after the id of its class. Hadoop: MapWritable.

    >>> Map(w.Text, w.IntWritable).to_bytes({"a": 7}).hex(" "), Map(w.Text, w.IntWritable).to_text({"a": 7})
    ('00 00 00 00 01 8c 01 61 85 00 00 00 07', '{a=7}')
    """

    def __init__(self, keys: Writable = UNKNOWN, values: Writable = UNKNOWN, kind: type = dict) -> None:
        self.keys, self.values = (
            side if isinstance(side, OneOf) else OneOf([side]) for side in (keys, values)
        )
        self.inner, self.kind = (self.keys, self.values), kind
        super().__init__(f"dict[{keys}, {values}]", MAP_CLASS)
        members = dict.fromkeys([*self.keys.inner, *self.values.inner])
        self._is_shallow = all(member.held_as_is for member in members)
        # A side of one member is asked directly, which is twice as quick, but leaves out the byte of its class.
        self._sizers = [side.inner[0].size if len(side.inner) == 1 else side.size for side in self.inner]
        self._tags_left_out = sum(len(side.inner) == 1 for side in self.inner)
        self._class_of: dict[Writable, str] = {}
        for member in members:
            taken = member.java_class in self._class_of.values()  # As by two shapes of tuple.
            self._class_of[member] = member.java_class + (str(len(self._class_of)) if taken else "")
        self._member_of = {name: member for member, name in self._class_of.items()}
        self._needs_table = not self._member_of.keys() <= CLASS_IDS.keys()

    def holding(self, inner: Sequence[Writable]) -> "Map":
        return Map(inner[0], inner[1], self.kind)

    def admit(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            self._refuse(value, "a dict")
        return self._build(zip(map(self.keys.admit, value), map(self.values.admit, value.values())))

    def size(self, value: Any) -> int:
        if not isinstance(value, dict):
            raise TypeError
        table = len(_table(self._new_classes(value))) if self._needs_table else 1
        total, (key_size, item_size), tags = table + 4, self._sizers, self._tags_left_out
        for key, item in value.items():
            total += key_size(key) + item_size(item)
        return total + tags * len(value)

    def copy(self, value: Any) -> Any:
        if self._is_shallow:
            return self._build(value)
        return self._build(zip(map(self.keys.copy, value), map(self.values.copy, value.values())))

    def dump(self, values: list[Any]) -> list[bytes]:
        strings = []
        for value, entries in zip(values, self._in_java_order(self._entries("dump", values), values)):
            new = self._new_classes(value)
            ids = {**CLASS_IDS, **dict(zip(new, range(1, 128)))}
            # The byte with which a OneOf begins gives way to the id of that member's class.
            keys, items = (
                [ids.get(self._class_of[member], 0).to_bytes(signed=True) for member in side.inner]
                for side in (self.keys, self.values)
            )
            body = [keys[key[0]] + key[1:] + items[item[0]] + item[1:] for key, item in entries]
            strings.append(b"".join([_table(new), _COUNT.pack(len(value)), *body]))
        return strings

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        entries, at = self._read_entries("read", data, at)
        return self._build(entries), at

    def read_text(self, data: bytes, at: int) -> tuple[str, int]:
        entries, at = self._read_entries("read_text", data, at)
        return _braced(map("=".join, entries)), at

    def _read_entries(self, method: str, data: bytes, at: int) -> tuple[Iterable[tuple[Any, Any]], int]:
        names, new, at = dict(_CLASS_OF_ID), data[at], at + 1
        for _ in range(new):
            end = at + 3 + int.from_bytes(data[at + 1 : at + 3])
            names[data[at]], at = data[at + 3 : end].decode(), end
        sides, count, at = [], _count(data, at), at + 4
        for _ in range(2 * count):
            name = names.get(data[at], f"class number {data[at]}")
            if not (member := self._member_of.get(name) or SELF_DESCRIBING.get(name)):
                raise Unfit(
                    f"A MapWritable holds {brief(name)}, whose layout the file does not give. Name the types, as in "
                    "types=(str, dict[str, list[int]]), or have its bytes from read_sequence_file(raw=True)."
                )
            side, at = getattr(member, method)(data, at + 1)
            sides.append(side)
        return zip(sides[::2], sides[1::2]), at

    def hashes(self, values: list[Any]) -> list[int]:
        """Java's Map.hashCode, to which MapWritable adds 1."""
        rows = _cut(self._entries("hashes", values), map(len, values))
        return [int32(1 + sum(key ^ item for key, item in row)) for row in rows]

    def texts(self, values: list[Any]) -> list[str]:
        return list(map(_braced, self._in_java_order(map("=".join, self._entries("texts", values)), values)))

    def freeze(self, value: Any) -> Any:
        return tuple(zip(map(self.keys.freeze, value), map(self.values.freeze, value.values())))

    def thaw(self, frozen: Any) -> Any:
        return self._build((self.keys.thaw(key), self.values.thaw(item)) for key, item in frozen)

    def stored(self, values: list[Any]) -> Any:
        keys, items = _flat(values), _flat(map(dict.values, values))
        return list(map(len, values)), self.keys.stored(keys), self.values.stored(items)

    def loaded(self, stored: Any) -> list[Any]:
        counts, keys, items = stored
        made = list(map(dict.__new__, repeat(self.kind, len(counts))))
        entries = zip(self.keys.loaded(keys), self.values.loaded(items))
        deque(map(dict.update, made, _cut(entries, counts)), maxlen=0)
        return made

    def _build(self, entries: Any) -> Any:
        made: Any = dict.__new__(self.kind)  # Counter's own constructor would count the entries.
        dict.update(made, entries)
        return made

    def _entries(self, method: str, values: list[Any]) -> Iterator[tuple[Any, Any]]:
        keys, items = _flat(values), _flat(map(dict.values, values))
        return zip(getattr(self.keys, method)(keys), getattr(self.values, method)(items))

    def _in_java_order(self, entries: Iterable[Any], values: list[Any]) -> Iterator[Iterator[Any]]:
        """A HashMap gives its entries bucket by bucket. It has 16 buckets, and doubles them when 3/4 full."""
        counts = list(map(len, values))
        sizes = [max(16, 1 << (ceil(count / 0.75) - 1).bit_length()) for count in counts]
        # All the dicts are sorted at once, with their buckets end to end.
        tables = chain.from_iterable(map(repeat, zip(accumulate(sizes), sizes), counts))
        buckets = [
            end - size + (code ^ code >> 16 & 0xFFFF) % size
            for code, (end, size) in zip(self.keys.hashes(_flat(values)), tables)
        ]
        order = sorted(range(len(buckets)), key=buckets.__getitem__)
        return _cut(map(list(entries).__getitem__, order), counts)

    def _new_classes(self, value: Any) -> list[str]:
        """The classes in this dict that have no id yet, in the order in which `put` meets them."""
        if not self._needs_table:
            return []
        tags = dict.fromkeys(zip(self.keys.tags(list(value)), self.values.tags(list(value.values()))))
        members = _flat((self.keys.inner[key], self.values.inner[item]) for key, item in tags)
        return [
            name for name in dict.fromkeys(map(self._class_of.__getitem__, members)) if name not in CLASS_IDS
        ]

    def __reduce__(self) -> Any:
        return Map, (self.keys, self.values, self.kind)


SELF_DESCRIBING = {**w.BUILT_IN, MAP_CLASS: Map(), **{time.java_class: time for time in TIMES.values()}}
"""The classes that can be read knowing only their name. An ArrayWritable does not say what its items are."""


def is_comparable(type: Writable) -> bool:
    """Whether it can be sorted as a key: it may have a list among its fields, but is not one, and has no dict."""

    def has_dict(type: Writable) -> bool:
        return isinstance(type, Map) or any(map(has_dict, type.inner))

    return not (has_dict(type) or any(member.kind is list for member in members_of(type)))


def _table(names: list[str]) -> bytes:
    rows = [bytes([id]) + len(name).to_bytes(2) + name for id, name in enumerate(map(str.encode, names), 1)]
    return bytes([len(rows)]) + b"".join(rows)


def _braced(entries: Iterable[str]) -> str:
    return "{" + ", ".join(entries) + "}"


def _count(data: bytes, at: int) -> int:
    (count,) = _COUNT.unpack_from(data, at)
    if not 0 <= count <= max(len(data), MOST_IN_BLOCK):  # Items that are None take no bytes.
        raise ValueError(f"a list or dict claims {count} items")
    return count


def _flat(values: Iterable[Iterable[Any]]) -> list[Any]:
    return list(chain.from_iterable(values))


def _cut(items: Iterable[Any], counts: Iterable[int]) -> Iterator[Iterator[Any]]:
    """The opposite of `_flat`. Each piece must be used up before the next."""
    return map(islice, repeat(iter(items)), counts)
