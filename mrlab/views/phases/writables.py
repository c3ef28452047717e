"""Values as Hadoop stores them: their bytes, their hash and their order."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from itertools import cycle
from typing import Any

from mrlab import BytesWritable, InlineRecords, Job, Text
from mrlab.errors import MRLabError, brief, plural
from mrlab.io.containers import is_comparable
from mrlab.io.types import filled_in, writable_for, writable_of
from mrlab.io.union import OneOf
from mrlab.io.writables import BUILT_IN, Nested, Writable
from mrlab.views.controls import textbox
from mrlab.views.phases.layout import Box, Cell, Chip, Flow, Label, Page, Row, Table
from mrlab.views.view import View

MOST_VALUES = 20
_BY_NAME = {type.name: type for type in BUILT_IN.values()}
Typed = tuple[Writable, Any]


def writables_view(values: Sequence[Any], declared: Any) -> View:
    def typed(value: Any) -> Typed:
        if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], Writable):
            return value[0], value[0].admit(value[1])
        writable = writable_of(value) if declared is None else filled_in(writable_for(declared), value)
        return writable, writable.admit(value)

    given = list(map(typed, values))
    lines = [f"{w.name}: {value!r}" if w.name in _BY_NAME else repr(value) for w, value in given]
    known = dict(zip(lines, given))  # A class may write itself in a way that cannot be read back.
    classes = {kind.__name__: kind for kind in _classes([value for _, value in given])}

    def draw(text: str) -> Page:
        lines = filter(str.strip, text.split("\n"))
        return _draw([known.get(line) or typed(_parsed(line, classes)) for line in lines])

    return View(draw, text=textbox("Values", "\n".join(lines), rows=4))


def _parts(value: Any) -> list[Any]:
    """What a value holds: fields, items, or keys and values in turn."""
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, dict):
        return [side for entry in value.items() for side in entry]
    return list(value) if isinstance(value, tuple | list) else []


def _classes(value: Any) -> Iterator[type]:
    yield type(value)
    for part in _parts(value):
        yield from _classes(part)


def _parsed(line: str, classes: dict[str, type]) -> Any:
    """A Python literal, which may call these classes, and may follow a type's name and a colon."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), parts, named) if name in classes:
                return classes[name](*map(value, parts), **{str(one.arg): value(one.value) for one in named})
            case ast.Tuple(parts) | ast.List(parts):
                return (tuple if isinstance(node, ast.Tuple) else list)(map(value, parts))
            case ast.Dict(keys, parts):
                return {value(key): value(part) for key, part in zip(keys, parts) if key}
            case ast.Name("nan" | "inf") | ast.UnaryOp(ast.USub(), ast.Name("inf")):
                return float(ast.unparse(node))
        return ast.literal_eval(node)

    name, _, rest = line.strip().partition(":")
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        found = value(ast.parse((rest if name in _BY_NAME else line).strip(), mode="eval").body)
        return (_BY_NAME[name], found) if name in _BY_NAME else found
    raise MRLabError(
        f"{brief(line)} is not a value. Write one on each line, such as 'ant' or IntWritable: 300"
    )


def _draw(values: list[Typed]) -> Page:
    page = Page(f"{plural(len(values), 'value')}, as Hadoop stores them")
    rows: list[Row] = []
    by_type = defaultdict(list)
    for number, (type, value) in enumerate(values[:MOST_VALUES]):
        by_type[type].append((value, number))
        data, chip = type.to_bytes(value), Chip((value,), tags=[f"value{number}"])
        fills = ("shade" if frames else "accent-tint" for frames in _framing(type, data))
        boxes = (Box([f"{byte:02x}"], fill, None, width=21) for byte, fill in zip(data, fills))
        code = Label(str(type.hash_code(value)), mono=True, anchor="end")
        rows.append([chip, type.name, Flow(boxes, len(data), rows=3), len(data), code])
    page.add(Table(rows, ["value", "type", "bytes (a length or a type's tag is grey)", "size", "hashCode"]))
    page.left_out(len(values) - MOST_VALUES, "value")
    comparable = {type: pairs for type, pairs in by_type.items() if len(pairs) > 1 and is_comparable(type)}
    if comparable:
        page.section("As keys", "they sort in this order:")
        page.add(Table([type.name, _in_order(type, pairs)] for type, pairs in comparable.items()))
    return page


def _in_order(type: Writable, pairs: list[tuple[Any, int]]) -> Cell:
    """A real job sorts them."""
    records = Job().run(InlineRecords(pairs, (type, int))).records()
    return Flow((Chip((value,), tags=[f"value{number}"]) for value, number in records), rows=2)


def _framing(type: Writable, data: bytes) -> list[bool]:
    """For each byte, whether it only says how much follows, or of what type."""
    value, end = type.read(data, 0)
    if not isinstance(type, Nested):
        body = len(value.encode()) if type is Text else len(value) if type is BytesWritable else end
        return [at < end - body for at in range(end)]
    flags, parts = [True] * end, [value] if isinstance(type, OneOf) else _parts(value)
    for inner, part in reversed(list(zip(cycle([type] if isinstance(type, OneOf) else type.inner), parts))):
        member = inner.inner[inner.tag(part)] if isinstance(inner, OneOf) else inner
        end = data.rindex(own := member.to_bytes(part), 0, end)
        flags[end : end + len(own)] = _framing(member, own)
    return flags
