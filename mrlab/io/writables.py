"""How a Python value is serialised, hashed, ordered and printed.

Hadoop: the classes of org.apache.hadoop.io. There a Writable holds a value; here it only describes
one, and user code sees plain `str`, `int` and so on. A method with a plural name takes a list of values.
"""

import math
import struct
from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, NoReturn, Union

from mrlab.errors import MRLabError, brief
from mrlab.io.hashing import hash_bytes
from mrlab.io.java import ONE_BYTE, float_text, int32, read_vint, vint

_SMALL_VINTS = [vint(number) for number in range(128)]
_DOUBLE, _LONG = struct.Struct("d"), struct.Struct("q")


def with_lengths(sizes: list[int]) -> int:
    """The bytes of things of these sizes, if each comes after its length as a vint."""
    longer = [len(vint(size)) - 1 for size in sizes if size > ONE_BYTE] if max(sizes) > ONE_BYTE else ()
    return sum(sizes) + len(sizes) + sum(longer)


class Unfit(MRLabError):
    """A value that its Writable cannot hold."""


class Writable:
    """
    >>> Text.to_bytes("é").hex(" "), Text.hash_code("é"), IntWritable.to_bytes(258).hex(" ")
    ('02 c3 a9', -1017, '00 00 01 02')
    """

    kind: Any = None
    """The Python class of its values."""
    inner: Sequence["Writable"] = ()
    """The types of its fields, items or members."""
    is_open = False
    """Whether it may still widen, as the type of an empty list does."""
    held_as_is = True
    """Whether any value that `size` accepts can be held with no `copy`: it cannot change, and needs no rounding."""
    is_plain = True
    """Whether Python's own ==, hash and < of values agree with Hadoop's compareTo, so that they need no `freeze`."""
    width: int | None = None
    """The size in bytes, if every value has the same."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.java_class = f"org.apache.hadoop.io.{name}"

    def to_bytes(self, value: Any) -> bytes:
        return self.dump([self.admit(value)])[0]

    def hash_code(self, value: Any) -> int:
        return self.hashes([self.admit(value)])[0]

    def to_text(self, value: Any) -> str:
        return self.texts([self.admit(value)])[0]

    def admit(self, value: Any) -> Any:
        """A private copy of the value as this type holds it, or `Unfit`."""
        raise NotImplementedError

    def size(self, value: Any) -> int:
        """The length of a value's bytes. It raises for whatever is not exactly as `admit` would give it."""
        raise NotImplementedError

    def copy(self, value: Any) -> Any:
        """A quicker `admit`, for a value that `size` has accepted."""
        return value

    def dump(self, values: list[Any]) -> list[bytes]:
        """Hadoop: write."""
        raise NotImplementedError

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        """The value that starts here, and the position after it. Hadoop: readFields."""
        raise NotImplementedError

    def read_many(self, data: bytes, at: int, count: int) -> tuple[Sequence[Any], int]:
        """The same, for so many values end to end."""
        values = []
        for _ in range(count):
            value, at = self.read(data, at)
            values.append(value)
        return values, at

    def read_text(self, data: bytes, at: int) -> tuple[str, int]:
        """The same, as its text."""
        value, at = self.read(data, at)
        return self.texts([value])[0], at

    def load(self, strings: list[bytes]) -> list[Any]:
        """The opposite of `dump`."""
        found = [self.read(string, 0) for string in strings]
        if [end for _, end in found] != list(map(len, strings)):
            raise ValueError(f"a {self} does not fill its record")
        return [value for value, _ in found]

    def sizes(self, values: list[Any]) -> list[int]:
        return list(map(self.size, values)) if self.width is None else [self.width] * len(values)

    def ifile_size(self, values: list[Any]) -> int:
        """The room that these take as the keys or values of an IFile, each after its length."""
        if self.width is not None:
            return (1 + self.width) * len(values)
        return with_lengths(self.sizes(values))

    def hashes(self, values: list[Any]) -> list[int]:
        """Hadoop: hashCode."""
        raise NotImplementedError

    def texts(self, values: list[Any]) -> list[str]:
        """Hadoop: toString."""
        return list(map(str, values))

    def freeze(self, value: Any) -> Any:
        """A built-in stand-in that cannot change, and on which Python's ==, hash and < agree with Hadoop."""
        return value

    def thaw(self, frozen: Any) -> Any:
        """The opposite of `freeze`."""
        return frozen

    def rank(self, value: Any) -> Any:
        """What a sort compares. It differs from `freeze` only where a class has its own `__lt__`."""
        return self.freeze(value)

    def stored(self, values: list[Any]) -> Any:
        """The values in a form that `marshal` can write."""
        return values

    def loaded(self, stored: Any) -> list[Any]:
        """The opposite of `stored`."""
        return stored

    def _refuse(self, value: Any, wanted: str) -> NoReturn:
        raise Unfit(f"{self} holds {wanted}, but {brief(value)} is of type {type(value).__name__}.")

    def __call__(self, *value: Any) -> NoReturn:
        raise MRLabError(f"Yield the plain value, not {self}(...). Name {self} in the job's output_types.")

    def __or__(self, other: Any) -> Any:
        return Union[self, other]  # noqa: UP007 (this is what makes `Text | None` work)

    def __ror__(self, other: Any) -> Any:
        return Union[other, self]  # noqa: UP007

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> Any:
        return self.name  # A worker process uses its own copy of this module's constant.


class Nested(Writable):
    """A type that is made of `inner` ones. Two are equal if they are written alike."""

    held_as_is = is_plain = False

    def __init__(self, name: str, java_class: str) -> None:
        self.name, self.java_class = name, java_class
        self.is_open = any(type.is_open for type in self.inner)

    def holding(self, inner: Sequence[Writable]) -> "Nested":
        """The same type, with others inside it."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Nested) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class _Text(Writable):
    """A vint length, then UTF-8. Python orders strings by code point, which is the order of their UTF-8."""

    kind = str

    def admit(self, value: Any) -> str:
        if not isinstance(value, str):
            self._refuse(value, "a str")
        try:
            value.encode()
        except UnicodeError:
            raise Unfit(
                f"Text holds UTF-8, but {brief(value)} has a lone surrogate. Yield bytes instead."
            ) from None
        return str.__str__(value)

    def size(self, value: str) -> int:
        if type(value) is not str:
            raise TypeError
        length = len(value) if value.isascii() else len(value.encode())
        return length + 1 if length <= ONE_BYTE else length + len(vint(length))

    def dump(self, values: list[str]) -> list[bytes]:
        return [(_SMALL_VINTS[n] if (n := len(s)) < 128 else vint(n)) + s for s in map(str.encode, values)]

    def read(self, data: bytes, at: int) -> tuple[str, int]:
        length, at = read_vint(data, at)
        return data[at : at + length].decode(), at + length

    def load(self, strings: list[bytes]) -> list[str]:
        whole = super().load
        return [s[1:].decode() if 128 > s[0] == len(s) - 1 else whole([s])[0] for s in strings]

    def ifile_size(self, values: list[str]) -> int:
        joined = "".join(values)
        if (
            max(map(len, values)) * (1 if joined.isascii() else 4) < ONE_BYTE
        ):  # Each has two one-byte lengths.
            return len(joined.encode()) + 2 * len(values)
        return super().ifile_size(values)

    def hashes(self, values: list[str]) -> list[int]:
        return hash_bytes(list(map(str.encode, values)))

    def texts(self, values: list[str]) -> list[str]:
        return values

    def stored(self, values: list[str]) -> str | list[str]:
        joined = "\0".join(values)
        return joined if joined.count("\0") == len(values) - 1 else values

    def loaded(self, stored: str | list[str]) -> list[str]:
        return stored.split("\0") if isinstance(stored, str) else stored


class _Bytes(Writable):
    """A four-byte length, then the bytes."""

    kind = bytes

    def admit(self, value: Any) -> bytes:
        if not isinstance(value, bytes | bytearray | memoryview):
            self._refuse(value, "bytes")
        return bytes(value)

    def dump(self, values: list[bytes]) -> list[bytes]:
        return [len(value).to_bytes(4) + value for value in values]

    def read(self, data: bytes, at: int) -> tuple[bytes, int]:
        end = at + 4 + int.from_bytes(data[at : at + 4])
        return data[at + 4 : end], end

    def size(self, value: bytes) -> int:
        if type(value) is not bytes:
            raise TypeError
        return 4 + len(value)

    def hashes(self, values: list[bytes]) -> list[int]:
        return hash_bytes(values)

    def texts(self, values: list[bytes]) -> list[str]:
        return [value.hex(" ") for value in values]


class _Fixed(Writable):
    """A big-endian number of fixed width, in the layout that `struct` calls `code`."""

    def __init__(self, name: str, code: str) -> None:
        super().__init__(name)
        self.code, self.layout = code, struct.Struct(">" + code)
        self.width = self.layout.size

    def size(self, value: Any) -> int:
        if type(value) is not self.kind:
            raise TypeError
        return self.layout.size

    def dump(self, values: list[Any]) -> list[bytes]:
        return list(map(self.layout.pack, values))

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        return self.layout.unpack_from(data, at)[0], at + self.layout.size

    def read_many(self, data: bytes, at: int, count: int) -> tuple[Sequence[Any], int]:
        return struct.unpack_from(f">{count}{self.code}", data, at), at + count * self.layout.size

    def load(self, strings: list[bytes]) -> list[Any]:
        return [value for (value,) in map(self.layout.unpack, strings)]

    def stored(self, values: list[Any]) -> bytes:
        return struct.Struct(f"{len(values)}{self.code}").pack(*values)

    def loaded(self, stored: Any) -> list[Any]:
        return memoryview(stored).cast(self.code).tolist()  # type: ignore[call-overload]


class _Integer(_Fixed):
    kind = int

    def __init__(self, name: str, code: str) -> None:
        super().__init__(name, code)
        self._size = self.layout.size
        self.most = 2 ** (8 * self._size - 1) - 1
        self.least = -self.most - 1

    def admit(self, value: Any) -> int:
        if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
            self._refuse(value, "an int")
        if not self.least <= int(value) <= self.most:
            wider = "LongWritable" if self.code == "i" else "a float or a str"
            raise Unfit(
                f"{brief(value)} overflows {self}, which holds {self.least} to {self.most}. Use {wider}."
            )
        return int(value)

    def size(self, value: int) -> int:
        if type(value) is int and self.least <= value <= self.most:
            return self._size
        raise TypeError

    def hashes(self, values: list[int]) -> list[int]:
        return [value if -(2**31) <= value < 2**31 else int32(value) for value in values]


class _VariableInteger(_Integer):
    def __init__(self, name: str, code: str) -> None:
        super().__init__(name, code)
        self.width = None

    def size(self, value: int) -> int:
        super().size(value)
        return len(vint(value))

    def dump(self, values: list[int]) -> list[bytes]:
        return list(map(vint, values))

    def read(self, data: bytes, at: int) -> tuple[int, int]:
        return read_vint(data, at)

    load, read_many = Writable.load, Writable.read_many


class _Double(_Fixed):
    kind = float
    is_plain = False

    def admit(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real):
            self._refuse(value, "a float")
        try:
            return self.layout.unpack(self.layout.pack(float(value)))[0]
        except OverflowError:
            raise Unfit(f"{brief(value)} overflows {self}. Use a wider type, or a str.") from None

    def dump(self, values: list[float]) -> list[bytes]:
        return [
            self.layout.pack(math.nan if math.isnan(value) else value) for value in values
        ]  # Java has one NaN.

    def hashes(self, values: list[float]) -> list[int]:
        return [int.from_bytes(string[-4:], signed=True) for string in self.dump(values)]

    def texts(self, values: list[float]) -> list[str]:
        return list(map(float_text, values))

    # Hadoop puts -0.0 before 0.0 and NaN last; Python calls the first two equal and cannot order NaN.
    # The bits of a double, read as an integer, are in Hadoop's order once the negative ones are flipped.
    def freeze(self, value: float) -> int:
        return _flip(_LONG.unpack(_DOUBLE.pack(math.nan if math.isnan(value) else value))[0])

    def thaw(self, frozen: int) -> float:
        return _DOUBLE.unpack(_LONG.pack(_flip(frozen)))[0]


def _flip(bits: int) -> int:
    return bits if bits >= 0 else bits ^ (2**63 - 1)


class _Float(_Double):
    held_as_is = False
    copy = _Double.admit

    def texts(self, values: list[float]) -> list[str]:
        return [float_text(self._shortest(value)) for value in values]

    def _shortest(self, value: float) -> float:
        """The fewest digits, but at least Java's two, that give the same 32 bits back."""
        for digits in range(2, 10):
            with suppress(Unfit):
                if self.admit(short := float(f"{value:.{digits}g}")) == value:
                    return short
        return value


class _Boolean(_Fixed):
    kind = bool

    def admit(self, value: Any) -> bool:
        if type(value).__name__ != "bool":  # Python's or numpy's, which have no base in common.
            self._refuse(value, "True or False")
        return bool(value)

    def hashes(self, values: list[bool]) -> list[int]:
        return [0 if value else 1 for value in values]

    def texts(self, values: list[bool]) -> list[str]:
        return ["true" if value else "false" for value in values]


class _Null(Writable):
    """No bytes at all."""

    kind = type(None)
    is_plain = False
    width = 0

    def admit(self, value: Any) -> None:
        if value is not None:
            self._refuse(value, "only None")

    def size(self, value: None) -> int:
        if value is not None:
            raise TypeError
        return 0

    def dump(self, values: list[None]) -> list[bytes]:
        return [b""] * len(values)

    def read(self, data: bytes, at: int) -> tuple[None, int]:
        return None, at

    def hashes(self, values: list[None]) -> list[int]:
        return [0] * len(values)

    def texts(self, values: list[None]) -> list[str]:
        return ["(null)"] * len(values)

    def freeze(self, value: None) -> int:
        return 0

    def thaw(self, frozen: int) -> None:
        return None


Text = _Text("Text")
BytesWritable = _Bytes("BytesWritable")
IntWritable = _Integer("IntWritable", "i")
LongWritable = _Integer("LongWritable", "q")
VIntWritable = _VariableInteger("VIntWritable", "i")
VLongWritable = _VariableInteger("VLongWritable", "q")
FloatWritable = _Float("FloatWritable", "f")
DoubleWritable = _Double("DoubleWritable", "d")
BooleanWritable = _Boolean("BooleanWritable", "?")
NullWritable = _Null("NullWritable")

BUILT_IN = {value.java_class: value for value in list(globals().values()) if isinstance(value, Writable)}

DEFAULTS: dict[Any, Writable] = {
    str: Text, bool: BooleanWritable, int: LongWritable, float: DoubleWritable, bytes: BytesWritable,
    type(None): NullWritable, bytearray: BytesWritable, memoryview: BytesWritable,
    Integral: LongWritable, Real: DoubleWritable,
}  # fmt: skip
"""What a value of each class is stored as, unless another type is declared."""

Types = tuple[Writable, Writable]
"""The type of a stream's keys, and of its values."""
