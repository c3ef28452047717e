"""Where each field of a SequenceFile lies, and what it means.

The engine's reader decides what the file holds and where its records start; this only names the bytes.
"""

import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.errors import MRLabError
from mrlab.io.sequence_header import MAGIC, Header, Source, open_source
from mrlab.io.sequence_reader import Stretch, read_stretches
from mrlab.job.inputs import InlineText
from mrlab.runtime import scratch
from mrlab.runtime.sequence_files import write_sequence_file
from mrlab.stages import Pair
from mrlab.stages.write import SYNC_ESCAPE
from mrlab.views.text import label

FIXED_SYNC = b"<<sync--marker>>"
NAME = "pairs.seq"
SHOWN_BYTES = 96
"""How much of one field is kept."""


class Field(NamedTuple):
    start: int
    length: int
    data: bytes
    kind: str
    """"header", "sync", "marker", "length", "key", "value" or "damaged"."""
    name: str
    meaning: str
    measures: tuple[int, ...] = ()
    """For a length: where the fields that it measures start."""


@dataclass
class Part:
    """The header, a sync, a record or a block."""

    kind: str
    title: str
    fields: list[Field] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.fields[0].start

    @property
    def end(self) -> int:
        return self.fields[-1].start + self.fields[-1].length


@dataclass
class Anatomy:
    size: int = 0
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


def dissect(path: Path, most_parts: int) -> Anatomy:
    """The first parts of a file. A damaged one gives all that could be read, then the bytes that could not."""
    with open_source(path) as source:
        anatomy = Anatomy(source.size)
    try:
        with open_source(path) as source:
            anatomy.header = header = Header.read(source, path.name)
            anatomy.parts.append(_header(_Cutter(source, 0), header))
            for part in _body(source, path, header):
                if len(anatomy.parts) >= most_parts:
                    break
                anatomy.parts.append(part)
    except MRLabError as error:
        anatomy.problem = str(error)
        with open_source(path) as source:
            start = anatomy.parts[-1].end if anatomy.parts else 0
            rest = _Cutter(source, start).cut(source.size - start, "damaged", "the rest", "not read")
            anatomy.parts.append(Part("damaged", "Damaged", [rest]))
    return anatomy


class _Cutter:
    """Cuts one field after another."""

    def __init__(self, source: Source, at: int) -> None:
        self.source, self.at = source, at

    def cut(self, length: int, kind: str, name: str, meaning: str) -> Field:
        start = self.source.file.seek(self.at)
        self.at += length
        return Field(start, length, self.source.file.read(min(length, SHOWN_BYTES)), kind, name, meaning)

    def number(self, name: str, meaning: str, vint: bool = False) -> tuple[int, Field]:
        self.source.file.seek(self.at)
        number = self.source.vint() if vint else int.from_bytes(self.source.take(4))
        return number, self.cut(self.source.file.tell() - self.at, "length", name, meaning.format(number))

    def text(self, name: str) -> Field:
        self.source.file.seek(self.at)
        text = self.source.text()
        return self.cut(self.source.file.tell() - self.at, "header", name, text[:200])

    def sync(self) -> list[Field]:
        return [
            self.cut(len(SYNC_ESCAPE), "sync", "sync escape", "-1, never a length"),
            self.cut(16, "marker", "sync marker", "a reader may start here"),
        ]


def _header(cutter: _Cutter, header: Header) -> Part:
    answers = {True: "yes", False: "no"}
    fields = [
        cutter.cut(len(MAGIC) - 1, "header", "magic", "SEQ"),
        cutter.cut(1, "header", "version", str(MAGIC[-1])),
        cutter.text("key class"),
        cutter.text("value class"),
        cutter.cut(1, "header", "compressed", answers[header.compression != "none"]),
        cutter.cut(1, "header", "in blocks", answers[header.compression == "block"]),
        *([cutter.text("codec class")] if header.codec else []),
    ]
    entries, count = cutter.number("metadata entries", "{}")
    fields += [count, *(cutter.text(f"metadata {side}") for _ in range(entries) for side in ("key", "value"))]
    fields.append(cutter.cut(16, "marker", "sync marker", "chosen for this file; every sync repeats it"))
    return Part("header", "Header", fields)


def _body(source: Source, path: Path, header: Header) -> Iterator[Part]:
    cutter, records, blocks = _Cutter(source, source.file.tell()), 0, 0
    for stretch in read_stretches(path):
        if header.compression == "block":
            blocks += 1
            yield Part("block", f"Block {blocks}", _block(cutter, stretch))
            continue
        for start, key, value in zip(stretch.starts, stretch.keys, stretch.values):
            while cutter.at < start:
                yield Part("sync", "Sync", cutter.sync())
            records += 1
            length, whole = cutter.number("record length", "{}")
            key_length, first = cutter.number("key length", "{}")
            name = "compressed value" if header.codec else "value"
            key_field = cutter.cut(key_length, "key", "key", _short(key))
            value_field = cutter.cut(length - key_length, "value", name, _short(value))
            whole = whole._replace(measures=(key_field.start, value_field.start))
            first = first._replace(measures=(key_field.start,))
            yield Part("record", f"Record {records}", [whole, first, key_field, value_field])
    while cutter.at < source.size:
        yield Part("sync", "Sync", cutter.sync())


def _block(cutter: _Cutter, stretch: Stretch) -> list[Field]:
    fields = [*cutter.sync(), cutter.number("record count", "{}", vint=True)[1]]
    for kind, column in ("key", stretch.keys), ("value", stretch.values):
        told = ", ".join(map(_short, column[:40])) + ", …" * (len(column) > 40)
        for name, meaning in (f"{kind} lengths", f"a vint for each {kind}"), (f"{kind}s", told):
            size, before = cutter.number("size", "{}", vint=True)
            fields += before._replace(measures=(cutter.at,)), cutter.cut(size, kind, name, meaning)
    return fields


def _short(value: object) -> str:
    return repr(value[:200]) if isinstance(value, str | bytes) else label(value)
