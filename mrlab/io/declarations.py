"""The cure for a type error, as code to paste."""

from collections.abc import Iterator
from typing import Any

from mrlab.io.composite import Composite
from mrlab.io.containers import Array
from mrlab.io.types import annotated_fields
from mrlab.io.union import OneOf
from mrlab.io.widening import joined, keep
from mrlab.io.writables import DEFAULTS, Nested, Writable


def declaration(type: Writable) -> str:
    """The opposite of `writable_for`, as source code.

    >>> from mrlab.io.types import writable_for
    >>> declaration(writable_for(dict[str, list[float] | None]))
    'dict[str, list[float] | None]'
    """
    if not isinstance(type, Nested):
        return "None" if type.width == 0 else type.kind.__name__ if DEFAULTS[type.kind] is type else type.name
    inner = list(map(declaration, type.inner))
    if isinstance(type, OneOf):
        return " | ".join(inner)
    name = type.kind.__name__
    if isinstance(type, Composite) and type.names or type.kind is not tuple and not any(inner):
        return name
    ending = ", ..." if isinstance(type, Array) and type.kind is tuple else ""
    return f"{name}[{', '.join(one or 'object' for one in inner)}{ending}]"


def how_to_declare(option: str, old: Any, wanted: Any) -> str:
    """What to write so that a stream whose types were `old` takes the `wanted` ones; "" if nothing would help."""
    fields = dict.fromkeys(field for type in wanted for field in _fields_to_annotate(type))
    steps = [f"in class {kind} annotate the field as `{field}`" for kind, field in fields]
    before, after = (", ".join(map(declaration, types)) for types in (old, wanted))
    return ", and ".join(steps + [f"declare {option}=({after})"] * (before != after))


def _fields_to_annotate(type: Writable) -> Iterator[tuple[str, str]]:
    if isinstance(type, Composite):
        hints = annotated_fields(type.kind)
        for name, field in zip(type.names, type.fields):
            if name not in hints or declaration(joined(hints[name], field, keep)) != declaration(field):
                yield type.kind.__name__, f"{name}: {declaration(field)}"
    for inner in type.inner:
        yield from _fields_to_annotate(inner)
