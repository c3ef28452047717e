"""A file's bytes as a row of cells, with line ends and multi-byte characters made visible."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mrlab import FileInputFormat, MRLabError
from mrlab.io.text_files import open_input, text_encoding
from mrlab.views.phases.layout import ROW, Cell, Span
from mrlab.views.svg import Svg
from mrlab.views.text import width

_GLYPHS = {"\n": "\\n", "\r": "\\r", "\t": "\\t", " ": "␣", "\ufeff": "BOM", "": "BOM"}
HEIGHT = 40


@dataclass
class _Glyph(Cell):
    """A character, over any bytes in hex."""

    glyph: str
    data: bytes

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        special, faint = self.glyph in _GLYPHS.values(), self.glyph in "␣·"
        glyph = "↵" if self.glyph == "\\n" and w < 15 else self.glyph
        size = min(14 if special else 16, w / max(width(glyph, 1, mono=True), 0.6))
        fill = "muted" if faint else "accent" if special else "ink"
        svg.text(x + w / 2, y + 12, glyph, fill, size=size, anchor="middle", mono=True, bold=special)
        if not self.data:
            return y + ROW
        svg.rect(x, y, w, HEIGHT, "none", "line", radius=0)
        for at, byte in enumerate(self.data):
            middle = x + (at + 0.5) * w / len(self.data)
            svg.text(middle, y + 31, f"{byte:02x}", "muted", size=12, anchor="middle", mono=True)
        return y + HEIGHT + 6


def glyphs(path: Path, span: range, format: FileInputFormat, in_hex: bool = False) -> Iterator[Span]:
    """For a `Strip`: a cell for each character, or for the part of it that lies in this span of bytes."""
    encoding = getattr(format, "encoding", "utf-8")
    with suppress(MRLabError):  # What is no text still has bytes.
        encoding = text_encoding(path, encoding)
    at = origin = max(0, span.start - 64) // 4 * 4  # Decoding finds its step well before the span.
    with open_input(path) as file:
        file.seek(origin)
        data = file.read(span.stop + 4 - origin)
    while at < min(span.stop, origin + len(data)):
        glyph, length = _first_character(data[at - origin : at - origin + 4], encoding)
        if here := overlap(range(at, at + length), span):
            digits = data[here.start - origin : here.stop - origin] if in_hex else b""
            yield here.start, len(here), _Glyph(glyph, digits)
        at += length


def _first_character(data: bytes, encoding: str) -> tuple[str, int]:
    """Its glyph and its length. A byte that begins no character stands alone, as a dot."""
    for length in range(1, len(data) + 1):
        with suppress(UnicodeError):
            text = data[:length].decode(encoding)
            return _GLYPHS.get(text) or (text if text.isprintable() else "·"), length
    return "·", 1


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
