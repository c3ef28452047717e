"""Hadoop's compression codecs. Each turns a stream of chunks into another, so no file must fit in memory."""

import importlib
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.errors import MRLabError, brief
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE

CHUNK = 2**18
Chunks = Iterable[bytes]


class PastLimit(ValueError):
    """Data that may well be sound, but is more than mrlab holds in memory."""


class Codec(NamedTuple):
    """Hadoop: CompressionCodec."""

    name: str
    java_class: str
    suffix: str
    pack: Callable[[Chunks], Iterator[bytes]]
    unpack: Callable[[Chunks], Iterator[bytes]]

    def compress(self, data: bytes) -> bytes:
        return b"".join(self.pack([data]))

    def decompress(self, data: bytes) -> bytes:
        whole = bytearray()
        for chunk in self.unpack([data]):
            whole += chunk
            if len(whole) > LARGEST_RECORD:
                raise PastLimit(f"it decompresses to something {TOO_LARGE}")
        return bytes(whole)


def _library(name: str) -> Any:
    """Load a compression library on first use, which keeps `import mrlab` quick."""
    if name == "cramjam" and sys.platform == "emscripten":
        raise MRLabError("Snappy and LZ4 cannot run in a browser. Use gzip, bzip2 or zstd, or install mrlab.")
    if name == "zstd":
        name = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    return importlib.import_module(name)  # Unlike sys.modules, it waits for a thread that is loading it.


def _pack_stream(new_compressor: Callable[[], Any], chunks: Chunks) -> Iterator[bytes]:
    compressor = new_compressor()
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def _pack_gzip(chunks: Chunks) -> Iterator[bytes]:
    packed = filter(None, _pack_stream(partial(zlib.compressobj, wbits=31), chunks))
    first = next(packed)
    yield first[:9] + b"\0" + first[10:]  # Hadoop leaves the header's operating-system byte at zero.
    yield from packed


def _zstd_compressor() -> Any:
    zstd = _library("zstd")
    return zstd.ZstdCompressor(options={zstd.CompressionParameter.checksum_flag: 1})


def _unpack_stream(
    new_decompressor: Callable[[], Any], chunks: Chunks, padding: bytes = b""
) -> Iterator[bytes]:
    """Several streams may follow one another, as `cat a.gz b.gz` leaves them, with any padding after each."""
    decompressor, ended = None, False
    for data in chunks:
        while data or decompressor:
            if ended and not decompressor and not (data := data.lstrip(padding)):
                break
            decompressor = decompressor or new_decompressor()
            unpacked = decompressor.decompress(data, CHUNK)
            yield unpacked
            if decompressor.eof:
                data, decompressor, ended = decompressor.unused_data, None, True
            elif not (data := getattr(decompressor, "unconsumed_tail", b"")) and len(unpacked) < CHUNK:
                break
    if decompressor:
        raise ValueError("the compressed data ends too soon")


def _pack_blocks(compress: Callable[[bytes], Any], most: int, chunks: Chunks) -> Iterator[bytes]:
    """Hadoop's own framing for Snappy and LZ4: raw length, packed length, packed bytes; and again."""

    def frame(block: bytes) -> bytes:
        packed = bytes(compress(block))
        return len(block).to_bytes(4) + len(packed).to_bytes(4) + packed

    waiting = b""
    for chunk in chunks:
        waiting += chunk
        whole = max(len(waiting) - 1, 0) // most * most
        yield from (frame(waiting[at : at + most]) for at in range(0, whole, most))
        waiting = waiting[whole:]
    yield frame(waiting) if waiting else bytes(4)


def _unpack_blocks(decompress_into: Callable[[bytes, bytearray], int], chunks: Chunks) -> Iterator[bytes]:
    source, waiting = iter(chunks), bytearray()

    def has(count: int) -> bool:
        while len(waiting) < count and (chunk := next(source, None)) is not None:
            waiting.extend(chunk)
        return len(waiting) >= count

    def take(count: int) -> bytes:
        if not has(count):
            raise ValueError("the compressed data ends too soon")
        taken = bytes(waiting[:count])
        del waiting[:count]
        return taken

    def length() -> int:
        if (count := int.from_bytes(take(4))) > LARGEST_RECORD:
            raise ValueError(f"a block of {count} bytes is {TOO_LARGE}")
        return count

    while has(1):
        missing = int.from_bytes(take(4))
        while missing:
            packed = take(length())
            # Neither codec packs tighter than 1 to 256.
            room = bytearray(min(missing, 256 * len(packed), LARGEST_RECORD))
            count = decompress_into(packed, room)
            yield bytes(room[:count])
            missing -= count


def _codec(name: str, java_name: str, suffix: str, pack: Any, unpack: Any) -> Codec:
    return Codec(name, f"org.apache.hadoop.io.compress.{java_name}Codec", suffix, pack, unpack)


CODECS = [
    _codec(
        "deflate",
        "Default",
        ".deflate",
        partial(_pack_stream, zlib.compressobj),
        partial(_unpack_stream, zlib.decompressobj),
    ),
    _codec(
        "gzip",
        "Gzip",
        ".gz",
        _pack_gzip,
        partial(_unpack_stream, partial(zlib.decompressobj, wbits=31), padding=b"\0"),
    ),
    _codec(
        "bzip2",
        "BZip2",
        ".bz2",
        partial(_pack_stream, lambda: _library("bz2").BZ2Compressor()),
        partial(_unpack_stream, lambda: _library("bz2").BZ2Decompressor()),
    ),
    _codec(
        "snappy",
        "Snappy",
        ".snappy",
        partial(_pack_blocks, lambda data: _library("cramjam").snappy.compress_raw(data), 218422),
        partial(_unpack_blocks, lambda *args: _library("cramjam").snappy.decompress_raw_into(*args)),
    ),
    _codec(
        "lz4",
        "Lz4",
        ".lz4",
        partial(
            _pack_blocks, lambda data: _library("cramjam").lz4.compress_block(data, store_size=False), 261100
        ),
        partial(
            _unpack_blocks,
            lambda data, room: _library("cramjam").lz4.decompress_block_into(data, room, len(room)),
        ),
    ),
    _codec(
        "zstd",
        "ZStandard",
        ".zst",
        partial(_pack_stream, _zstd_compressor),
        partial(_unpack_stream, lambda: _library("zstd").ZstdDecompressor()),
    ),
]
CODECS.append(CODECS[0]._replace(java_class="org.apache.hadoop.io.compress.DeflateCodec"))


def codec_named(name: str) -> Codec:
    """The codec with this short name or Java class name."""
    for codec in CODECS:
        if str(name).lower() in (
            codec.name,
            codec.java_class.lower(),
            codec.java_class.split(".")[-1].lower(),
        ):
            return codec
    known = ", ".join(dict.fromkeys(codec.name for codec in CODECS))
    raise MRLabError(f"Compression codec {brief(name)} was not found. mrlab has {known}.")


def codec_of(path: Path) -> Codec | None:
    """The codec that a file's suffix names, in any letter case."""
    return next((codec for codec in CODECS if path.name.lower().endswith(codec.suffix)), None)


def read_chunks(path: Path, start: int = 0, size: int = CHUNK) -> Iterator[bytes]:
    """A file's bytes from `start` on, decompressed if its suffix names a codec."""
    codec = codec_of(path)
    with path.open("rb", buffering=0) as file:
        file.seek(start)
        if codec is None:
            yield from iter(partial(file.read, size), b"")
            return
        try:
            yield from codec.unpack(iter(partial(file.read, 2**16), b""))
        except Exception as error:  # Each library has error classes of its own.
            raise MRLabError(
                f"{path.name} is cut off, damaged or not {codec.name}, at or before offset {file.tell()}: "
                f"{error}. Copy it again, or drop the suffix if it is not compressed."
            ) from error
