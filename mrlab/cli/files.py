"""The commands for files: `pack`, `unpack`, and `text`, which is like `hadoop fs -text`."""

import sys
import zlib
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mrlab import packing
from mrlab.cli.advice import for_the_command_line
from mrlab.errors import MRLabError
from mrlab.formats.listing import files_to_read
from mrlab.io.codecs import CHUNK, codec_named, read_chunks
from mrlab.io.containers import Map
from mrlab.io.java import read_vint
from mrlab.io.sequence_reader import read_header, read_stretches
from mrlab.io.writables import BytesWritable, Text, Writable


def pack(given: Namespace) -> None:
    count = packing.pack(**vars(given))
    print(f"Packed {count} file{'s' * (count != 1)} into {given.file}")


def unpack(given: Namespace) -> None:
    count = packing.unpack(given.file, given.folder)
    print(f"Unpacked {count} file{'s' * (count != 1)} into {given.folder}")


class _StoredText(Writable):
    """Text in any encoding, which `printed` gives back byte for byte, as it does plain text."""

    def read(self, data: bytes, at: int) -> tuple[str, int]:
        length, at = read_vint(data, at)
        return data[at : at + length].decode(errors="surrogateescape"), at + length


class _PrintedMap(Map):
    """Printed as it is read, while each entry's class is still known: a float may be of 32 bits or 64."""

    read, texts = Map.read_text, Writable.texts


def text(given: Namespace) -> int:
    """Like `cat`, go on to the next file after one that cannot be read."""
    code = 0
    for pattern in given.paths:
        try:
            for path in files_to_read(pattern):
                sys.stdout.buffer.writelines(printed(path))
        except (MRLabError, PermissionError) as error:
            sys.stdout.flush()
            print(f"mrlab: {for_the_command_line(error)}", file=sys.stderr)
            code = 1
    return code


def printed(path: Path) -> Iterator[bytes]:
    """As in Hadoop, the first bytes tell a SequenceFile or gzip, and the suffix tells any other codec."""
    with path.open("rb") as file:
        start = file.read(4)
    if b"SEQ\0" < start < b"SEQ\t":  # Text may begin with SEQ too, but not with a version after it.
        return _records(path)
    return _gunzipped(path) if start[:2] == b"\x1f\x8b" else read_chunks(path)


def _records(path: Path) -> Iterator[bytes]:
    """A line for each pair. A class that mrlab does not know is shown as its bytes."""
    printers = {Text: _StoredText("Text"), Map(): _PrintedMap()}
    types = tuple(type and printers.get(type, type) for type in read_header(path).types())
    key_type, value_type = (type or BytesWritable for type in types)
    for stretch in read_stretches(path, types=types):
        pairs = zip(key_type.texts(stretch.keys), value_type.texts(stretch.values))
        yield "".join([f"{key}\t{value}\n" for key, value in pairs]).encode(errors="surrogateescape")


def _gunzipped(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        try:
            yield from codec_named("gzip").unpack(iter(partial(file.read, CHUNK), b""))
        except (ValueError, zlib.error) as error:
            raise MRLabError(f"{path.name} is cut off or damaged: {error}. Copy it again.") from error
