"""Partitioning and sorting by some fields of a key, chosen with the options of Unix `sort`: `-k2,2nr`.

Hadoop: KeyFieldHelper, KeyFieldBasedPartitioner and KeyFieldBasedComparator. Positions count bytes.
"""

import re
import struct
from decimal import Decimal
from functools import reduce
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, brief
from mrlab.formats.partitioners import KeyPartitioner
from mrlab.io.hashing import hash_bytes
from mrlab.io.writables import Writable

_OPTION = re.compile(r"-k([1-9]\d*)(?:\.([1-9]\d*))?[nr]*(?:,(\d+)(?:\.(\d+))?[nr]*)?|-n|-r|-nr")
_NUMBER = re.compile(rb"-?(\d+\.?\d*|\.\d+)")
_INVERTED = bytes(range(255, -1, -1))


class Span(NamedTuple):
    """From a byte of one field to a byte of another, counting from 1. An end of 0 is the very end."""

    first_field: int
    first_byte: int
    last_field: int
    last_byte: int
    flags: str

    def cut(self, key: bytes, separator: bytes) -> bytes | None:
        """These bytes of the key, or None if it ends before them."""
        fields = key.split(separator)

        def offset(field: int) -> int:
            return sum(map(len, fields[: field - 1])) + len(separator) * (field - 1)

        start, end = offset(self.first_field) + self.first_byte - 1, len(key)
        if 0 < self.last_field <= len(fields):
            end = offset(self.last_field) + (self.last_byte or len(fields[self.last_field - 1]))
        return key[start:end] if start < len(key) else None


def parse_spans(options: str) -> list[Span]:
    """A lone -n or -r holds for each -k that has no letter of its own, or else for the whole key."""
    spans, shared = [], ""
    for word in re.sub(r"-k\s+", "-k", options).split():
        if not (match := _OPTION.fullmatch(word)):
            raise MRLabError(
                f"Invalid -k argument {brief(word)} in {brief(options)}. "
                "Write -kFIELD[.BYTE][,FIELD[.BYTE]], with n for numbers and r for reverse: -k2,2nr."
            )
        flags = re.sub("[^nr]", "", word)
        if match[1]:
            start, end = (int(match[1]), int(match[2] or 1)), (int(match[3] or 0), int(match[4] or 0))
            spans.append(Span(*start, *end, flags))
        else:
            shared += flags
    if shared and not spans:
        return [Span(1, 1, 0, 0, shared)]
    return [span._replace(flags=span.flags or shared) for span in spans]


class _ByFields:
    def __init__(self, options: str = "", separator: str = "\t") -> None:
        if not separator:
            raise MRLabError("The key field separator is empty. Give one, such as a comma.")
        self.options, self.separator, self.spans = options, separator.encode(), parse_spans(options)

    def pieces(self, key: str) -> list[bytes | None]:
        data = key.encode()
        return [span.cut(data, self.separator) for span in self.spans]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.options!r})"


class KeyFieldBasedPartitioner(_ByFields, KeyPartitioner):
    """Keys that agree in the chosen fields go to one reducer.

    >>> by_year = KeyFieldBasedPartitioner("-k1,1", separator=".")
    >>> by_year("1949.78", "", reducers=4), by_year("1949.111", "", reducers=4)
    (1, 1)
    """

    def partitions(self, keys: list[Any], key_type: Writable, reducers: int) -> list[int]:
        texts = key_type.texts(keys)
        if self.spans:
            hashes = hash_bytes([b"".join(filter(None, self.pieces(text))) for text in texts], seed=0)
        else:
            hashes = list(map(_string_hash, texts))
        return [(code & 0x7FFFFFFF) % reducers for code in hashes]


def _string_hash(text: str) -> int:
    """The low 32 bits of Java's String.hashCode, which goes by UTF-16 units."""
    units = struct.iter_unpack(">H", text.encode("utf-16-be"))
    return reduce(lambda code, unit: (31 * code + unit[0]) % 2**32, units, 0)


class KeyFieldBasedComparator(_ByFields):
    """A `sort_key` that orders keys by the chosen fields.

    >>> sorted(["a.9", "b.10", "c.2"], key=KeyFieldBasedComparator("-k2,2nr", separator="."))
    ['b.10', 'a.9', 'c.2']
    """

    def __call__(self, key: Any) -> tuple[Any, ...]:
        return tuple(_rank(piece, span.flags) for piece, span in zip(self.pieces(str(key)), self.spans))


def _rank(piece: bytes | None, flags: str) -> tuple[Any, ...]:
    """A missing field comes before all others, or after them in reverse. What is no number counts as 0."""
    if piece is None:
        return (1 if "r" in flags else -1,)
    if "n" in flags:
        number = Decimal(match[0].decode() if (match := _NUMBER.match(piece)) else 0)
        return 0, number.copy_negate() if "r" in flags else number
    # In reverse, "ab" comes before "a": so each ends in something higher than any byte.
    return 0, piece.translate(_INVERTED).decode("latin-1") + "\u0100" if "r" in flags else piece
