"""Where each field of a SequenceFile lies, and what it means.

The engine's reader decides what the file holds and where its records start; this only names the bytes.
"""

import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from mrlab import InlineText, MRLabError, write_sequence_file
from mrlab.io.sequence_header import Header, Source, open_source
from mrlab.io.sequence_reader import Stretch, read_header, read_stretches
from mrlab.runtime import scratch
from mrlab.stages import Pair
from mrlab.views.text import label

FIXED_SYNC = b"<<sync--marker>>"
NAME = "pairs.seq"
SHOWN_BYTES = 96
"""How much of one field is kept."""


class Field(NamedTuple):
    span: range
    data: bytes
    kind: str
    """"header", "sync", "length", "key", "value" or "damaged"."""
    name: str
    meaning: Any
    measures: tuple[int, ...] = ()
    """For a length: how many fields further on are those that it measures."""


Names = Iterator[tuple[Any, ...]]
"""Reads one field after another, and after each yields its kind, name, meaning and any measures."""


class Part(NamedTuple):
    """The header, a sync, a record or a block."""

    title: str
    fields: list[Field]

    @property
    def span(self) -> range:
        return range(self.fields[0].span.start, self.fields[-1].span.stop)


@dataclass
class Anatomy:
    size: int
    header: Header | None = None
    parts: list[Part] = field(default_factory=list)
    problem: str = ""
    """The reader's complaint, if it met damage."""


def written(pairs: Iterable[Pair], **options: Any) -> InlineText:
    """A folder that holds these pairs as the SequenceFile `NAME`, the same each time."""
    inline = InlineText({})
    weakref.finalize(inline, scratch.remove, inline.folder)
    write_sequence_file(inline.folder / NAME, pairs, sync=FIXED_SYNC, **options)
    return inline


def dissect(path: Path, most_parts: int = 300) -> Anatomy:
    """The first parts of a file. A damaged one gives all that could be read, then the bytes that could not."""
    with open_source(path) as source:
        anatomy = Anatomy(source.size)
        try:
            anatomy.header = read_header(path)
            for part in islice(_parts(source, path, anatomy.header), most_parts):
                anatomy.parts.append(part)
        except MRLabError as error:
            rest, data = range(source.file.tell(), source.size), source.file.read(SHOWN_BYTES)
            anatomy.parts.append(Part("Damaged", [Field(rest, data, "damaged", "the rest", "not read")]))
            anatomy.problem = str(error)
    return anatomy


def _parts(source: Source, path: Path, header: Header) -> Iterator[Part]:
    def part(title: str, names: Names) -> Part:
        fields, end = [], source.file.tell()
        for named in names:
            start, end = end, source.file.tell()
            source.file.seek(start)
            fields.append(Field(range(start, end), source.file.read(min(end - start, SHOWN_BYTES)), *named))
            source.file.seek(end)
        return Part(title, fields)

    yield part("Header", _header(source, header))
    numbers = count(1)
    for stretch in read_stretches(path):
        if header.compression == "block":
            yield part("Sync", _sync(source))
            yield part(f"Block {next(numbers)}", _block(source, stretch))
            continue
        for start, key, value in zip(stretch.starts, stretch.keys, stretch.values):
            while source.file.tell() < start:
                yield part("Sync", _sync(source))
            yield part(f"Record {next(numbers)}", _record(source, header, key, value))
    while source.file.tell() < source.size:
        yield part("Sync", _sync(source))


def _header(source: Source, header: Header) -> Names:
    yield "header", "magic", source.take(3).decode()
    yield "header", "version", source.take(1)[0]
    yield "header", "key class", source.text()
    yield "header", "value class", source.text()
    for flag in "compressed", "in blocks":
        yield "header", flag, "yes" if source.take(1)[0] else "no"
    if header.codec:
        yield "header", "codec class", source.text()
    yield "length", "metadata entries", (entries := int.from_bytes(source.take(4)))
    for side in ["key", "value"] * entries:
        yield "header", f"metadata {side}", source.text("replace")[:200]
    source.take(16)
    yield "sync", "sync marker", "chosen for this file; every sync repeats it"


def _sync(source: Source) -> Names:
    yield "sync", "sync escape", f"{int.from_bytes(source.take(4), signed=True)}, never a length"
    source.take(16)
    yield "sync", "sync marker", "a reader may start here"


def _record(source: Source, header: Header, key: Any, value: Any) -> Names:
    yield "length", "record length", (length := int.from_bytes(source.take(4))), (2, 3)
    yield "length", "key length", (key_length := int.from_bytes(source.take(4))), (1,)
    source.take(key_length)
    yield "key", "key", _short(key)
    source.take(length - key_length)
    yield "value", "compressed value" if header.codec else "value", _short(value)


def _block(source: Source, stretch: Stretch) -> Names:
    yield "length", "record count", source.vint()
    for kind, column in ("key", stretch.keys), ("value", stretch.values):
        told = ", ".join(map(_short, column[:40])) + ", …" * (len(column) > 40)
        for name, meaning in (f"{kind} lengths", f"a vint for each {kind}"), (f"{kind}s", told):
            yield "length", "size", (size := source.vint()), (1,)
            source.take(size)
            yield kind, f"compressed {name}", meaning


def _short(value: object) -> str:
    return repr(value[:200]) if isinstance(value, str | bytes) else label(value)
