"""How a Python value is serialised, hashed, ordered and printed.

Hadoop: the classes of org.apache.hadoop.io. There a Writable holds a value; here it only describes
one, and user code sees plain `str`, `int` and so on. Methods take a whole column of values at once.
"""

import math
import struct
from numbers import Integral, Real
from typing import Any, NoReturn

from mrlab.errors import MRLabError, brief
from mrlab.io.java import float_text, int32, read_vint, vint, vint_sizes
from mrlab.io.strings import Array, hash_bytes, pack

_SMALL_VINTS = [vint(number) for number in range(128)]


class Unfit(MRLabError):
    """A value that its Writable cannot hold."""


class Writable:
    """
    >>> Text.to_bytes("é").hex(" "), Text.hash_code("é"), IntWritable.to_bytes(258).hex(" ")
    ('02 c3 a9', -1017, '00 00 01 02')
    """

    native: type | None = None
    """The Python type whose values cannot change later, so need no `admit`, only a `check`."""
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

    def snapshot(self, value: Any) -> Any:
        """A quick stand-in for `admit` that leaves the rest to `check`; `...` if only `admit` will do."""
        return value if type(value) is self.native else ...

    def check(self, values: list[Any]) -> bool:
        """Whether all these values of the native type are fit as they are."""
        return True

    def dump(self, values: list[Any]) -> list[bytes]:
        """Hadoop: write."""
        raise NotImplementedError

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        """The value that starts here, and the position after it. Hadoop: readFields."""
        raise NotImplementedError

    def load(self, strings: list[bytes]) -> list[Any]:
        """The opposite of `dump`."""
        found = [self.read(string, 0) for string in strings]
        if [end for _, end in found] != list(map(len, strings)):
            raise ValueError(f"a {self} does not fill its record")
        return [value for value, _ in found]

    def sizes(self, values: list[Any]) -> Array:
        """The length of each value's bytes."""
        import numpy as np

        return pack(self.dump(values)).lengths if self.width is None else np.full(len(values), self.width)

    def hashes(self, values: list[Any]) -> list[int]:
        """Hadoop: hashCode."""
        raise NotImplementedError

    def texts(self, values: list[Any]) -> list[str]:
        """Hadoop: toString."""
        return list(map(str, values))

    def plain(self, values: list[Any]) -> list[Any]:
        """Built-in stand-ins on which Python's == and < agree with Hadoop's compareTo."""
        return values

    def restore(self, plain: list[Any]) -> list[Any]:
        """The opposite of `plain`."""
        return plain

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

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> Any:
        return self.name  # A worker process uses its own copy of this module's constant.


class _Text(Writable):
    """A vint length, then UTF-8. Python orders strings by code point, which is the order of their UTF-8."""

    native = str

    def admit(self, value: Any) -> str:
        if not isinstance(value, str):
            self._refuse(value, "a str")
        if not (value.isascii() or self.check([value])):
            raise Unfit(f"Text holds UTF-8, but {brief(value)} has a lone surrogate. Yield bytes instead.")
        return str.__str__(value)

    def check(self, values: list[str]) -> bool:
        try:
            "".join(values).encode()
        except UnicodeError:
            return False
        return True

    def dump(self, values: list[str]) -> list[bytes]:
        return [(_SMALL_VINTS[n] if (n := len(s)) < 128 else vint(n)) + s for s in map(str.encode, values)]

    def read(self, data: bytes, at: int) -> tuple[str, int]:
        length, at = read_vint(data, at)
        return data[at : at + length].decode(), at + length

    def load(self, strings: list[bytes]) -> list[str]:
        whole = super().load
        return [s[1:].decode() if 128 > s[0] == len(s) - 1 else whole([s])[0] for s in strings]

    def sizes(self, values: list[str]) -> Array:
        lengths = pack(values).lengths
        return vint_sizes(lengths) + lengths

    def hashes(self, values: list[str]) -> list[int]:
        return hash_bytes(values)

    def texts(self, values: list[str]) -> list[str]:
        return values

    def stored(self, values: list[str]) -> str | list[str]:
        joined = "\0".join(values)
        return joined if joined.count("\0") == len(values) - 1 else values

    def loaded(self, stored: str | list[str]) -> list[str]:
        return stored.split("\0") if isinstance(stored, str) else stored


class _Bytes(Writable):
    """A four-byte length, then the bytes."""

    native = bytes

    def admit(self, value: Any) -> bytes:
        if not isinstance(value, bytes | bytearray | memoryview):
            self._refuse(value, "bytes")
        return bytes(value)

    def dump(self, values: list[bytes]) -> list[bytes]:
        return [len(value).to_bytes(4) + value for value in values]

    def read(self, data: bytes, at: int) -> tuple[bytes, int]:
        end = at + 4 + int.from_bytes(data[at : at + 4])
        return data[at + 4 : end], end

    def sizes(self, values: list[bytes]) -> Array:
        import numpy as np

        return 4 + np.fromiter(map(len, values), np.int64, len(values))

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

    def dump(self, values: list[Any]) -> list[bytes]:
        return list(map(self.layout.pack, values))

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        return self.layout.unpack_from(data, at)[0], at + self.layout.size

    def load(self, strings: list[bytes]) -> list[Any]:
        return [value for (value,) in map(self.layout.unpack, strings)]

    def stored(self, values: list[Any]) -> bytes:
        return struct.Struct(f"{len(values)}{self.code}").pack(*values)

    def loaded(self, stored: Any) -> list[Any]:
        return memoryview(stored).cast(self.code).tolist()  # type: ignore[call-overload]


class _Integer(_Fixed):
    native = int

    def admit(self, value: Any) -> int:
        if type(value) is int and -(2**31) <= value < 2**31:
            return value
        if isinstance(value, bool) or not isinstance(value, Integral):
            self._refuse(value, "an int")
        if not self.check([int(value)]):
            most = 2 ** (8 * self.layout.size - 1)
            wider = "LongWritable" if self.code == "i" else "a float or a str"
            raise Unfit(f"{brief(value)} overflows {self}, which holds {-most} to {most - 1}. Use {wider}.")
        return int(value)

    def check(self, values: list[int]) -> bool:
        try:
            self.stored(values)
        except struct.error:
            return False
        return True

    def hashes(self, values: list[int]) -> list[int]:
        return [value if -(2**31) <= value < 2**31 else int32(value) for value in values]


class _VariableInteger(_Integer):
    def __init__(self, name: str, code: str) -> None:
        super().__init__(name, code)
        self.width = None

    def dump(self, values: list[int]) -> list[bytes]:
        return list(map(vint, values))

    def read(self, data: bytes, at: int) -> tuple[int, int]:
        return read_vint(data, at)

    load = Writable.load


class _Double(_Fixed):
    native = float

    def admit(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real):
            self._refuse(value, "a float")
        try:
            number = self.layout.unpack(self.layout.pack(float(value)))[0]
        except OverflowError:
            raise Unfit(f"{brief(value)} overflows {self}. Use a wider type, or a str.") from None
        return math.nan if math.isnan(number) else number  # Java has one NaN; Python has many.

    def check(self, values: list[float]) -> bool:
        return self.code == "d" and not math.isnan(sum(values))

    def hashes(self, values: list[float]) -> list[int]:
        return [int.from_bytes(string[-4:], signed=True) for string in self.dump(values)]

    def texts(self, values: list[float]) -> list[str]:
        if self.code == "f":  # Print only the digits that 32 bits hold.
            import numpy as np

            values = [float(np.format_float_scientific(value)) for value in np.array(values, np.float32)]
        return list(map(float_text, values))

    # Hadoop puts -0.0 before 0.0 and NaN last; Python calls the first two equal and cannot order NaN.
    # The bits of a double, read as an integer, are in Hadoop's order once the negative ones are flipped.
    def plain(self, values: list[float]) -> list[int]:
        return _flip(struct.unpack(f"{len(values)}q", struct.pack(f"{len(values)}d", *values)))

    def restore(self, plain: list[int]) -> list[float]:
        return list(struct.unpack(f"{len(plain)}d", struct.pack(f"{len(plain)}q", *_flip(plain))))


def _flip(bits: Any) -> list[int]:
    return [number if number >= 0 else number ^ (2**63 - 1) for number in bits]


class _Boolean(_Fixed):
    native = bool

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

    native = type(None)
    width = 0

    def admit(self, value: Any) -> None:
        if value is not None:
            self._refuse(value, "only None")

    def dump(self, values: list[None]) -> list[bytes]:
        return [b""] * len(values)

    def read(self, data: bytes, at: int) -> tuple[None, int]:
        return None, at

    def hashes(self, values: list[None]) -> list[int]:
        return [0] * len(values)

    def texts(self, values: list[None]) -> list[str]:
        return ["(null)"] * len(values)

    def plain(self, values: list[None]) -> list[int]:
        return [0] * len(values)

    def restore(self, plain: list[int]) -> list[None]:
        return [None] * len(plain)


Text = _Text("Text")
BytesWritable = _Bytes("BytesWritable")
IntWritable = _Integer("IntWritable", "i")
LongWritable = _Integer("LongWritable", "q")
VIntWritable = _VariableInteger("VIntWritable", "i")
VLongWritable = _VariableInteger("VLongWritable", "q")
FloatWritable = _Double("FloatWritable", "f")
DoubleWritable = _Double("DoubleWritable", "d")
BooleanWritable = _Boolean("BooleanWritable", "?")
NullWritable = _Null("NullWritable")

BUILT_IN = {value.java_class: value for value in list(globals().values()) if isinstance(value, Writable)}

Types = tuple[Writable, Writable]
"""The type of a stream's keys, and of its values."""
