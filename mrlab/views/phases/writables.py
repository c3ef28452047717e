"""Values as Hadoop stores them: their bytes, their hash and their order."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mrlab.errors import MRLabError, brief, plural
from mrlab.io.composite import Composite
from mrlab.io.types import writable_for, writable_of
from mrlab.io.writables import BUILT_IN, BytesWritable, Text, Writable
from mrlab.views.controls import textbox
from mrlab.views.phases import parts
from mrlab.views.phases.parts import LEFT, RIGHT, Chip, picture
from mrlab.views.svg import Svg
from mrlab.views.text import label
from mrlab.views.view import View

EXAMPLE = "ant", "Zoo", "猫", 1, -1, 2.5, (1949, "x")
MOST_VALUES = 20
MOST_BYTES = 17
X = 370
_BY_NAME = {type.name: type for type in BUILT_IN.values()}
Typed = list[tuple[Writable, Any]]


def writables_view(values: Sequence[Any], type: Any) -> View:
    def typed(value: Any) -> tuple[Writable, Any]:
        if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], Writable):
            return value[0], value[0].admit(value[1])
        writable = writable_of(value) if type is None else writable_for(type)
        return writable, writable.admit(value)

    given = list(map(typed, values))
    start = "\n".join(f"{w.name}: {v!r}" if w.name in _BY_NAME else repr(v) for w, v in given)
    # No literal spells some values, such as nan or a class of the user's.
    known = dict(zip(start.split("\n"), given))

    def draw(text: str) -> Svg:
        lines = filter(str.strip, text.split("\n"))
        return _draw([known.get(line) or typed(_parsed(line)) for line in lines])

    return View(draw, text=textbox("Values", start, rows=4))


def _parsed(line: str) -> Any:
    """A Python literal, which may follow a type's name and a colon."""
    name, _, rest = line.strip().partition(":")
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return (
            (_BY_NAME[name], ast.literal_eval(rest.strip()))
            if name in _BY_NAME
            else ast.literal_eval(line.strip())
        )
    raise MRLabError(
        f"{brief(line)} is not a value. Write one on each line, such as 'ant' or IntWritable: 300"
    )


def _draw(values: Typed) -> Svg:
    svg = picture(f"{plural(len(values), 'value')}, as Hadoop stores them")
    columns = [("value", LEFT, "start"), ("type", 180, "start"), ("bytes (a length is grey)", X, "start")]
    y = parts.table(svg, 36, [*columns, ("size", 836, "end"), ("hashCode", RIGHT, "end")])
    by_type = defaultdict(list)
    for number, (type, value) in enumerate(values[:MOST_VALUES]):
        by_type[type].append((type.plain([value])[0], number, value))
        data = type.to_bytes(value)
        with svg.group([f"value{number}"], tip=f"{type}: {data[:200].hex(' ')}"):
            svg.rect(LEFT, y - 2, RIGHT - LEFT, 28, "paper")
            svg.text(LEFT + 2, y + 12, label(value), mono=True, room=164)
            svg.text(180, y + 12, type.name, size=14, room=X - 186)
            for at, (byte, is_length) in enumerate(zip(data[:MOST_BYTES], _lengths(type, value))):
                svg.rect(X + 24 * at, y, 23, 24, "shade" if is_length else "accent-tint", radius=2)
                middle = X + 24 * at + 11.5
                svg.text(
                    middle, y + 12, f"{byte:02x}", size=14, anchor="middle", mono=True, bold=not is_length
                )
            if len(data) > MOST_BYTES:
                svg.text(X + 24 * MOST_BYTES, y + 12, "…")
            svg.text(836, y + 12, f"{len(data):,}", anchor="end", size=14)
            svg.text(RIGHT, y + 12, str(type.hash_code(value)), anchor="end", mono=True, size=14)
        y += 30
    parts.left_out(svg, len(values) - MOST_VALUES, "value")
    if comparable := {type: some for type, some in by_type.items() if len(some) > 1}:
        y = parts.section(svg, "As keys", "they sort in this order:")
        for type, some in comparable.items():
            svg.text(LEFT, y + 11, type.name, size=14, room=164)
            chips = (Chip((value,), tags=[f"value{number}"]) for _, number, value in sorted(some))
            y = parts.flow(svg, 180, y, RIGHT, chips, len(some), rows=2) + 2
    return svg


def _lengths(type: Writable, value: Any) -> list[bool]:
    """For each of the first bytes, whether it only says how many follow."""
    if isinstance(type, Composite):
        fields = value if type.is_tuple else [getattr(value, name) for name in type.names]
        return [flag for field, part in zip(type.fields, fields) for flag in _lengths(field, part)]
    size = len(type.to_bytes(value))
    body = len(value.encode()) if type is Text else len(value) if type is BytesWritable else size
    return [True] * (size - body) + [False] * min(body, MOST_BYTES)
