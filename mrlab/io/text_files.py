"""Opening an input file: its codec, its encoding, and whether it is text at all."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from mrlab.errors import MRLabError
from mrlab.io.codecs import CHUNK, codec_of, read_chunks
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE

BOM = "\ufeff"
_BOMS = {BOM.encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")}
_UNPACK = "archive, not text. Unpack it, and give the folder of its files."
_NOT_TEXT = {
    rb"SEQ[\x01-\x06]": "a SequenceFile, not text. Read it with SequenceFileInputFormat().",
    rb"(?s).{257}ustar(\x0000|  \0)": f"a tar {_UNPACK}",
    rb"PK\x03\x04": f"a zip {_UNPACK} From Word or Excel, whose files are zips too, save as text or CSV.",
    rb"7z\xbc\xaf": f"a 7z {_UNPACK}",
    rb"Rar!\x1a": f"a rar {_UNPACK}",
    rb"\xfd7zXZ": "compressed with xz, for which Hadoop has no codec. Decompress it first.",
    rb"\x1f\x8b": "compressed with gzip. Unpack it if it is an archive (.tgz), or else end its name with .gz.",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2. End its name with .bz2.",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd. End its name with .zst.",
    rb"%PDF-\d|\xd0\xcf\x11\xe0": "a PDF, Word or Excel document, not text. Save it as plain text or CSV.",
}
_WIDE_TEXT = re.compile(rb"(?:[\t-~]\0){4}|\r\0\n\0|\0\r\0\n|\A\0?(?:[ -~]\0){3}|(?:[\t-~]\0\0\0){2}")
"""How UTF-16 and UTF-32 look to a reader of single bytes."""


def encoding_named(encoding: str) -> str:
    """Python's own name for an encoding."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise MRLabError(
            f"Unknown encoding {encoding!r}. Try 'utf-8', 'gbk', 'cp1252' or 'utf-16'."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def text_encoding(path: Path, stated: str) -> str:
    """The encoding that a file's BOM names, or else the stated one. What is no text is refused."""
    stated = encoding_named(stated)
    with open_input(path) as file:
        head = file.read(512)
    for bom, encoding in _BOMS.items():
        if head.startswith(bom):
            return encoding
    for signature, what in _NOT_TEXT.items():
        if re.match(signature, head):
            raise MRLabError(f"{path.name} is {what}")
    if head and "".encode(stated):
        raise MRLabError(f"{path.name} has no BOM to give its byte order. Name it: encoding='{stated}-le'.")
    return stated


def can_start_anywhere(encoding: str, delimiter: str | None) -> bool:
    """Whether the bytes of a line end are sure to be one, without reading all that comes before."""
    shifts = encoding.startswith(("iso2022", "hz", "utf-7"))
    return encoding == "utf-8" or (not delimiter and not shifts and "\r\n".encode(encoding) == b"\r\n")


def badly_encoded(path: Path, encoding: str) -> MRLabError:
    """The error for a file that could not be decoded, with the offset of the first byte at fault."""
    decoder, offset = codecs.getincrementaldecoder(encoding)(), 0
    try:
        for chunk in read_chunks(path):
            offset += len(chunk)
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        offset += error.start - len(error.object)
    return MRLabError(
        f"{path.name} is not valid {encoding.upper()} at offset {offset}. Name its encoding on the input format: "
        "encoding='gbk' (Chinese Windows), 'cp1252' (Western Windows) or 'utf-16-le' (UTF-16 with no BOM), say."
    )


def open_input(path: Path) -> BinaryIO:
    """A file's bytes, decompressed if its suffix names a codec. The file is opened at the first read."""
    return io.BufferedReader(_Bytes(path))


def open_text(path: Path, encoding: str, delimiter: str | None) -> BinaryIO:
    """The same, but whoever reads it is stopped at a line past the limit, or at UTF-16 that has no BOM."""
    return io.BufferedReader(_Text(path, encoding, delimiter))


class _Bytes(io.RawIOBase):
    """A compressed file can be read only from its start, so going back in one means starting again."""

    def __init__(self, path: Path) -> None:
        self.path, self.name, self.position = path, str(path), 0
        self.chunks: Any = self.chunks_from(0)
        self.waiting = memoryview(b"")

    def chunks_from(self, start: int) -> Iterator[bytes]:
        if not codec_of(self.path):
            yield from read_chunks(self.path, start, 2**15)
            return
        for chunk in read_chunks(self.path):
            if start < len(chunk):
                yield chunk[start:]
            start = max(0, start - len(chunk))

    def readinto(self, room: Any) -> int:
        self.waiting = self.waiting or memoryview(next(self.chunks, b""))
        count = min(len(room), len(self.waiting))
        room[:count], self.waiting = self.waiting[:count], self.waiting[count:]
        self.position += count
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        offset += input_size(self.path) if whence == io.SEEK_END else self.position * whence
        if offset < self.position or (offset > self.position and not codec_of(self.path)):
            self.chunks.close()
            self.chunks, self.waiting, self.position = self.chunks_from(offset), memoryview(b""), offset
        while self.position < offset and self.read(min(offset - self.position, CHUNK)):
            pass
        return offset

    def close(self) -> None:
        self.chunks.close()
        super().close()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class _Text(_Bytes):
    def __init__(self, path: Path, encoding: str, delimiter: str | None) -> None:
        self.ends = [end.encode(encoding) for end in ([delimiter] if delimiter else "\n\r")]
        super().__init__(path)

    def chunks_from(self, start: int) -> Iterator[bytes]:
        line_start, has_zeros = start, b"\0" in self.ends[0]
        for chunk in super().chunks_from(start):
            zero = -1 if has_zeros else chunk.find(0)
            if zero >= 0 and (wide := _WIDE_TEXT.search(chunk, max(zero - 1, 0), zero + 1024)):
                raise MRLabError(
                    f"{self.path.name} holds UTF-16 with no BOM, near offset {start + wide.start()}. If all of it is, "
                    "give the input format encoding='utf-16-le'. If only some is, as after PowerShell's >>, or if it "
                    "is no text at all, save it again as UTF-8 text."
                )
            start += len(chunk)
            if any(end in chunk for end in self.ends):
                line_start = start
            elif start - line_start >= LARGEST_RECORD:
                raise MRLabError(
                    f"A line of {self.path.name} near offset {line_start} is {TOO_LARGE}. Is it really text?"
                )
            yield chunk


def input_size(path: Path) -> int:
    """How many bytes `open_input` gives."""
    return sum(map(len, read_chunks(path))) if codec_of(path) else path.stat().st_size
