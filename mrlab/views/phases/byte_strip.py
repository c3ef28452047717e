"""A file's bytes as a row of cells, with line ends and multi-byte characters made visible."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mrlab.io.codecs import codec_of, read_chunks
from mrlab.io.lines import encoding_named
from mrlab.views.svg import Svg

_GLYPHS = {"\n": "\\n", "\r": "\\r", "\t": "\\t", " ": "␣", "\ufeff": "BOM", "": "BOM"}
HEIGHT = 40


class Character(NamedTuple):
    start: int
    data: bytes
    glyph: str

    @property
    def end(self) -> int:
        return self.start + len(self.data)


def characters(path: Path, start: int, end: int, encoding: str = "utf-8") -> Iterator[Character]:
    """The characters that have a byte in [start, end). A byte that is none stands alone, as a dot."""
    at = max(0, start - 64) // 4 * 4  # Decoding finds its step well before `start`.
    data = _bytes(path, at, end + 4)
    decoder = codecs.getincrementaldecoder(encoding_named(encoding))()
    begin, after = 0, 0
    while after < len(data) and at + begin < end:
        after += 1
        try:
            text = decoder.decode(data[after - 1 : after], final=after == len(data))
            if not text and decoder.getstate()[0]:
                continue
        except UnicodeError:
            decoder.reset()
            text, after = "\0", begin + 1
        if at + after > start:
            glyph = _GLYPHS.get(text) or (text if text.isprintable() else "·")
            yield Character(at + begin, data[begin:after], glyph)
        begin = after


def _bytes(path: Path, start: int, end: int) -> bytes:
    """Offsets in a compressed file count its decompressed bytes."""
    at, data = 0 if codec_of(path) else start, b""
    for chunk in read_chunks(path, at, end - start):
        data += chunk[max(0, start - at) : end - at]
        if (at := at + len(chunk)) >= end:
            break
    return data


def draw_glyph(svg: Svg, x: float, y: float, w: float, character: Character) -> None:
    special = character.glyph in _GLYPHS.values()
    glyph = "↵" if character.glyph == "\\n" and w < 15 else character.glyph
    size = min(14 if special else 16, w / 0.61 / len(glyph))
    fill = "muted" if character.glyph in "␣·" else "accent" if special else "ink"
    bold = special and character.glyph != "␣"
    svg.text(x + w / 2, y, glyph, fill, size=size, anchor="middle", mono=True, bold=bold)


def draw_bytes(
    svg: Svg, x: float, y: float, cell: float, path: Path, start: int, end: int, encoding: str
) -> None:
    """Bytes [start, end) from `x` on: a box for each character, with its bytes in hex below it."""
    for character in characters(path, start, end, encoding):
        first, last = max(character.start, start), min(character.end, end)
        left, w = x + (first - start) * cell, (last - first) * cell
        svg.rect(left, y, w, HEIGHT, "none", "line", radius=0)
        draw_glyph(svg, left, y + 14, w, character)
        for at, byte in enumerate(character.data[first - character.start : last - character.start]):
            svg.text(
                left + (at + 0.5) * cell, y + 32, f"{byte:02x}", "muted", size=12, anchor="middle", mono=True
            )
