"""A file's bytes as a row of cells, with line ends and multi-byte characters made visible."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mrlab.errors import MRLabError
from mrlab.io.text_files import open_input, text_encoding
from mrlab.views.phases.layout import ROW, Cell, Span
from mrlab.views.svg import Svg
from mrlab.views.text import width

_GLYPHS = {"\n": "\\n", "\r": "\\r", "\t": "\\t", " ": "␣", "\ufeff": "BOM", "": "BOM"}
HEIGHT = 40


@dataclass
class _Glyph(Cell):
    """A character, over any bytes in hex. Of characters too small to read, only line ends are marked."""

    glyph: str
    data: bytes

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        special, faint = self.glyph in _GLYPHS.values(), self.glyph in "␣·"
        glyph = "↵" if self.glyph == "\\n" and w < 15 else self.glyph
        size = min(14 if special else 16, w / max(width(glyph, 1, mono=True), 0.6))
        if size >= 11 or special and w >= 7:
            fill = "muted" if faint else "accent" if special else "ink"
            svg.text(x + w / 2, y + 12, glyph, fill, size=size, anchor="middle", mono=True, bold=special)
        elif self.glyph == "\\n":
            svg.rect(x, y + 7, w, 10, "muted", radius=0)
        if not self.data:
            return y + ROW
        svg.rect(x, y, w, HEIGHT, "none", "line", radius=0)
        for at, byte in enumerate(self.data):
            middle = x + (at + 0.5) * w / len(self.data)
            svg.text(middle, y + 31, f"{byte:02x}", "muted", size=12, anchor="middle", mono=True)
        return y + HEIGHT + 6


def _characters(path: Path, start: int, end: int, encoding: str) -> Iterator[tuple[int, bytes, str]]:
    """The characters that have a byte in [start, end). A byte that is none stands alone, as a dot."""
    at = max(0, start - 64) // 4 * 4  # Decoding finds its step well before `start`.
    with open_input(path) as file:
        file.seek(at)
        data = file.read(end + 4 - at)
    with suppress(MRLabError):  # What is no text still has bytes.
        encoding = text_encoding(path, encoding)
    decoder = codecs.getincrementaldecoder(encoding)()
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
            yield at + begin, data[begin:after], glyph
        begin = after


def glyphs(path: Path, span: range, encoding: str, in_hex: bool = False) -> Iterator[Span]:
    """For a `Strip`: a cell for each character, or for the part of it that lies in this span of bytes."""
    for start, data, glyph in _characters(path, span.start, span.stop, encoding):
        first, last = max(start, span.start), min(start + len(data), span.stop)
        yield first, last - first, _Glyph(glyph, data[first - start : last - start] if in_hex else b"")
