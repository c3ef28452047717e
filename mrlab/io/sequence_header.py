"""The header of a SequenceFile, and the careful reading that the rest of the file needs too."""

import json
import os
from collections import Counter, namedtuple
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from mrlab.errors import MRLabError, brief
from mrlab.io.codecs import Codec, PastLimit, codec_named
from mrlab.io.composite import Composite
from mrlab.io.containers import ARRAY_CLASS, MAP_CLASS, SELF_DESCRIBING, Array, Map
from mrlab.io.java import read_vint
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE
from mrlab.io.paths import explained
from mrlab.io.union import OneOf
from mrlab.io.writables import Nested, Text, Types, Writable

MAGIC = b"SEQ\x06"
FIELDS_ENTRIES = ("mrlab.key.fields", "mrlab.value.fields")
_CONTAINERS: dict[str, Any] = {
    "list": Array,
    "tuple": partial(Array, kind=tuple),
    "dict": Map,
    "Counter": partial(Map, kind=Counter),
}


class Source:
    """A file in which no length is trusted before it has been checked."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.size = file, os.fstat(file.fileno()).st_size
        self.mark = 0
        """Where the part now being read began."""

    def take(self, count: int) -> bytes:
        if not 0 <= count <= self.size - self.file.tell():
            raise ValueError(f"{count} bytes should follow, but the file ends at {self.size}")
        if count > LARGEST_RECORD:
            raise PastLimit(f"a record or block of {count} bytes is {TOO_LARGE}")
        return self.file.read(count)

    def vint(self) -> int:
        first = self.take(1)
        return read_vint(first + self.take(read_vint(first, 0)[1] - 1), 0)[0]

    def text(self, errors: str = "strict") -> str:
        return self.take(self.vint()).decode(errors=errors)


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """Open a SequenceFile. Whatever goes wrong in reading it is reported with the offset."""
    with explained(f"Cannot read {path}"), path.open("rb") as file:
        source = Source(file)
        try:
            yield source
        except MRLabError:
            raise
        except (PastLimit, ImportError, MemoryError) as error:
            raise MRLabError(
                f"{path.name} cannot be read here at offset {source.mark}: {str(error) or 'out of memory'}. "
                "The file may well be sound. Write it with smaller records or blocks, or another codec."
            ) from error
        except Exception as error:  # Each codec's library has error classes of its own.
            if getattr(error, "errno", None):  # The disk's fault, not the file's.
                raise
            problem = f"{path.name} is cut off or damaged at offset {source.mark}"
            raise MRLabError(f"{problem}: {error}. Copy or write it again.") from error


@dataclass(frozen=True)
class Header:
    key_class: str
    value_class: str
    compression: str
    """"none", "record" or "block"."""
    codec: Codec | None
    metadata: dict[str, str]
    sync: bytes

    def to_bytes(self) -> bytes:
        entries = [text for entry in sorted(self.metadata.items()) for text in entry]
        return b"".join([
            MAGIC,
            *Text.dump([self.key_class, self.value_class]),
            bytes([self.compression != "none", self.compression == "block"]),
            *Text.dump([self.codec.java_class] if self.codec else []),
            len(self.metadata).to_bytes(4),
            *Text.dump(entries),
            self.sync,
        ])  # fmt: skip

    @classmethod
    def read(cls, source: Source, name: str) -> "Header":
        magic = source.file.read(len(MAGIC))
        if len(magic) < len(MAGIC) or magic[:3] != MAGIC[:3]:
            raise MRLabError(
                f"{name} not a SequenceFile: offset 0 holds {magic!r}, not SEQ and a version. "
                "Read plain text with TextInputFormat."
            )
        if magic != MAGIC:
            raise MRLabError(
                f"{name} is a SequenceFile of version {magic[3]}, and mrlab reads only version 6. "
                "Have a current Hadoop write it again."
            )
        key_class, value_class = source.text(), source.text()
        compressed, in_blocks = source.take(2)
        if not in_blocks <= compressed <= 1:
            raise ValueError("the compression flags make no sense")
        at, codec_name = source.file.tell(), source.text() if compressed else ""
        try:
            codec = codec_named(codec_name) if compressed else None
        except MRLabError as error:
            raise MRLabError(f"{error} It is named at offset {at} of {name}.") from None
        if (entries := int.from_bytes(source.take(4))) > min(source.size, 2**20):
            raise ValueError(f"the header claims {entries} metadata entries")
        metadata = {source.text("replace"): source.text("replace") for _ in range(entries)}
        compression = ("none", "record", "block")[compressed + in_blocks]
        return cls(key_class, value_class, compression, codec, metadata, source.take(16))

    def types(self) -> tuple[Writable | None, Writable | None]:
        """The key's and value's Writables; None for an unknown class, which is never imported."""
        key, value = (
            _rebuilt(json.loads(self.metadata[entry]))
            if name.startswith(("mrlab.", ARRAY_CLASS, MAP_CLASS)) and entry in self.metadata
            else SELF_DESCRIBING.get(name)
            for name, entry in zip((self.key_class, self.value_class), FIELDS_ENTRIES)
        )
        return key, value


def fields_metadata(types: Types) -> dict[str, str]:
    """Metadata that lets a key or value be read back with no class or declaration at hand."""
    return {
        entry: json.dumps(_described(type), ensure_ascii=False)
        for entry, type in zip(FIELDS_ENTRIES, types)
        if isinstance(type, Nested)
    }


def _described(type: Writable) -> Any:
    inner = list(map(_described, type.inner))
    if isinstance(type, Composite):
        return {"class": type.kind.__name__, "names": type.names, "types": inner}
    if isinstance(type, OneOf):
        return {"one of": inner, "grows": type.grows}
    return {"container": type.kind.__name__, "types": inner} if inner else type.java_class


def _rebuilt(described: Any) -> Writable:
    if isinstance(described, str):
        return SELF_DESCRIBING[described]
    if "one of" in described:
        return OneOf(map(_rebuilt, described["one of"]), described["grows"])
    if "container" in described:
        container = _CONTAINERS[described["container"]]
        return container(*map(_rebuilt, described["types"]))
    names, fields = described["names"], list(map(_rebuilt, described["types"]))
    if not 0 < len(fields) <= 4096 or len(names) not in (0, len(fields)):
        raise ValueError(f"the metadata lists impossible fields, {brief(names)}")
    kind = namedtuple(described["class"], names, rename=True) if names else tuple
    return Composite(kind, names, fields)
