"""The cure for a type error, as code to paste."""

from collections.abc import Iterator, Sequence

from mrlab.io.composite import Composite
from mrlab.io.containers import Array
from mrlab.io.times import Time
from mrlab.io.types import annotated_fields
from mrlab.io.union import UNKNOWN, OneOf
from mrlab.io.writables import DEFAULTS, Nested, Writable


def declaration(type: Writable) -> str:
    """The opposite of `writable_for`, as source code.

    >>> from mrlab.io.types import writable_for
    >>> declaration(writable_for(dict[str, list[float] | None]))
    'dict[str, list[float] | None]'
    """
    if isinstance(type, Time):
        return type.full_name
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


def how_to_declare(option: str, old: Sequence[Writable], wanted: Sequence[Writable], inferred: bool) -> str:
    """What to write so that a stream whose types were `old` takes the `wanted` ones; "" if nothing would help."""
    known = set(_fields(old))
    steps = [
        f"in class {kind.__name__} annotate the field as `{name}: {text}`"
        for kind, name, text in dict.fromkeys(_fields(wanted))
        if not (hint := annotated_fields(kind).get(name))
        or (declaration(hint) != text and (kind, name, text) not in known)
    ]
    before, after = (", ".join(map(declaration, types)) for types in (old, wanted))
    if inferred or (before != after and UNKNOWN not in old):
        steps.append(f"declare {option}=({after})")
    return ", and ".join(steps)


def _fields(types: Sequence[Writable]) -> Iterator[tuple[type, str, str]]:
    """Each class's fields at any depth, with their declarations."""
    for type in types:
        if isinstance(type, Composite):
            yield from ((type.kind, name, declaration(field)) for name, field in zip(type.names, type.fields))
        yield from _fields(type.inner)
