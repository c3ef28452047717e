"""Any key or value as text that can be seen, measured and cut to fit."""

import ast
import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from math import fsum
from os.path import commonprefix
from typing import Any

LONGEST = 400
"""No picture has room for more characters than this, so longer values are cut before any work is done."""

_ARIAL = {
    0.22: "'ijl‘’", 0.28: " !,./:;I[\\]ft|", 0.34: '"()-`r{}*·“”', 0.5: "^Jcksvxyz", 0.6: "+<=>~FTZ×",
    0.67: "&ABEKPSVXY", 0.72: "CDHNRUw", 0.78: "GOQ", 0.85: "Mm%", 1: "@W…→←—",
}  # fmt: skip
_EMS = {character: ems for ems, characters in _ARIAL.items() for character in characters}
_JOINERS = "\u200c\u200d"
_SHAPE = re.compile(r".(?:[\U0001f3fb-\U0001f3ff]|\u200d[\u2600-\U0001faff])*", re.DOTALL)
"""A character with any skin tone, and any emoji joined to it: a font draws them as one."""
_UNCUT = re.compile(rf"\\[tnr]|{_SHAPE.pattern}", re.DOTALL)


def visible(text: str) -> str:
    r"""Spell out what has no shape, or may not stand in XML: control characters, lone surrogates.

    >>> print(visible("a\tb\x00\ud800 中"))
    a\tb\x00\ud800 中
    """
    if text.isprintable():
        return text
    return "".join(c if _has_shape(c) else c.encode("unicode_escape").decode() for c in text)


def _has_shape(character: str) -> bool:
    return character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs"


def label(value: Any) -> str:
    r"""A key or value as a picture shows it: text bare, and anything else as Python writes it.

    >>> print(label("ant"), label(""), label(" a"), label("      a"), label(b"\xff1"), label((1950, "x")))
    ant '' ␣a ␣×6 a b'\xff1' (1950, 'x')
    """
    if isinstance(value, str) and (indent := re.match(r"([ \t\u3000])\1*", value)):
        sign, count = "\\t" if indent[1] == "\t" else "␣", indent.end()
        value = (sign * count if count < 3 else f"{sign}×{count} ") + value[count:]
    if isinstance(value, str | bytes) and len(value) > LONGEST:
        return label(value[:LONGEST]) + "…"
    if not isinstance(value, bytes) and any("__str__" in vars(kind) for kind in type(value).__mro__[:-1]):
        value = str(value)  # A class's own toString.
    elif isinstance(value, tuple):
        value = tuple(value)  # A NamedTuple's field names would take all the room.
    elif hasattr(value, "__dataclass_fields__"):
        value = tuple(getattr(value, name) for name in value.__dataclass_fields__)
    text = value if isinstance(value, str) and value.strip() else repr(value)
    return visible(text if len(text) <= LONGEST else text[:LONGEST] + "…")


@lru_cache(4096)
def _ems(character: str, mono: bool) -> float:
    kind, wide = unicodedata.category(character), unicodedata.east_asian_width(character) in "WF"
    if character == "\ufe0f":  # It turns the symbol before it into an emoji.
        return 0.65
    if kind in ("Mn", "Me", "Cf"):
        return 0
    if kind in ("So", "Sk") and (wide or character > "\uffff"):
        return 1.25
    return 1 if wide else 0.602 if mono else _EMS.get(character, 0.556 if character < "\u2190" else 0.8)


@lru_cache(4096)
def width(text: str, size: float = 15, mono: bool = False, bold: bool = False) -> float:
    """The pixels that the text takes in Arial or Menlo. `Svg.text` holds any other font to the same.

    >>> width("中文", 10), round(width("ab", 10, mono=True))
    (20.0, 12)
    """
    shapes = text if text.isascii() else (shape[0] for shape in _SHAPE.findall(text))
    return fsum(_ems(character, mono) for character in shapes) * size * (1.06 if bold and not mono else 1)


def clip(text: str, room: float, size: float = 15, mono: bool = False, bold: bool = False) -> str:
    """The text, or as much as fits in `room` pixels and an ellipsis.

    >>> clip("床前明月光", 40, 10, mono=True)
    '床前明…'
    """
    if width(text[: 2 * LONGEST], size, mono, bold) <= room + 0.01:
        return text
    room -= width("…", size, mono, bold) - 0.01
    for shape in _UNCUT.finditer(text):
        if (room := room - width(shape[0], size, mono, bold)) < 0:
            return text[: shape.start()].rstrip(_JOINERS) + "…"
    return text


def clip_among(text: str, others: Iterable[str], room: float, *font: Any) -> str:
    """Like `clip`, but keeps the places where the text differs from others that begin as it does.

    >>> clip_among("13726230503", ["13726230888", "159"], 50, 10, True)
    '137…0503'
    """
    start, shapes = clip(text, room, *font), _UNCUT.findall(text[:LONGEST])
    alike = (other for other in others if other != text and other.startswith(start[:-1]))
    if not (forks := {len(_UNCUT.findall(commonprefix([text, other]))) for other in alike}):
        return start
    places = range(len(shapes))
    nearest = sorted(places, key=lambda at: min(at + 0.5, *(max(at - f, 2 * (f - at)) for f in forks)))

    def keeping(count: int) -> str:
        runs = groupby(places, set(nearest[:count]).__contains__)
        return "".join("".join(shapes[at] for at in run) if is_kept else "…" for is_kept, run in runs)

    return keeping(max(0, bisect(places, room + 0.01, key=lambda count: width(keeping(count), *font)) - 1))


def wrap(text: str, room: float, size: float = 15, mono: bool = False, most: int = 100) -> list[str]:
    """Lines that fit in `room` pixels, broken at a space if there is one. The last of `most` has all that is left.

    >>> wrap("to be or not", 60, 12, mono=True), wrap("床前明月光", 25, 12, most=2)
    (['to be or', 'not'], ['床前', '明月光'])
    """
    lines: list[str] = []
    while len(lines) < most - 1 and width(text, size, mono) > room + 0.01:
        fitting = len(clip(text + "…", room + width("…", size, mono), size, mono)) - 1
        end = text.rfind(" ", 1, fitting + 1) + 1 or max(fitting, 1)
        lines, text = [*lines, text[:end].rstrip()], text[end:]
    return [*lines, text]


def spoken(*sides: Any) -> str:
    """A key, or a pair in brackets, short enough for a sentence."""
    texts = [
        ("“{}”" if isinstance(one, str) and one.strip() else "{}").format(clip(label(one), 200))
        for one in sides
    ]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def listed(items: Sequence[Any], most: int = 8, say: Callable[[Any], str] = str) -> str:
    """
    >>> listed("ab"), listed("abcde", 2, str.upper)
    ('a, b', 'A, B and 3 more')
    """
    return ", ".join(map(say, items[:most])) + f" and {len(items) - most:,} more" * (len(items) > most)


def evaluated(text: str) -> Any:
    """The value of a Python literal. Any other text stays as it is."""
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return ast.literal_eval(text)
    return text


def task_name(id: str) -> str:
    """
    >>> task_name("m_000002"), task_name("r_000000")
    ('map 2', 'reducer 0')
    """
    return f"{'map' if id[0] == 'm' else 'reducer'} {int(id[2:])}"


def name_of(code: Any) -> str:
    return getattr(code, "__name__", type(code).__name__)
