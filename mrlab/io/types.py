"""Which Writable stands for a declared type, or for a value whose type nobody declared."""

import typing
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from types import UnionType
from typing import Any

from mrlab.errors import MRLabError, brief, first_line
from mrlab.io import writables as w
from mrlab.io.composite import Composite, field_names
from mrlab.io.containers import Array, Map
from mrlab.io.times import time_for
from mrlab.io.union import UNKNOWN, OneOf
from mrlab.io.widening import OnClash, either, joined, keep, refuse
from mrlab.io.writables import DEFAULTS, Types, Unfit, Writable


def writable_of(value: Any, on_clash: OnClash = refuse) -> Writable:
    """The Writable that a value gets when none is declared. `on_clash` is for a list whose items differ.

    >>> writable_of("ant"), writable_of(("ant", 2.5)), writable_of({"ant": [], "bee": None})
    (Text, (Text, DoubleWritable), dict[Text, list[?] | NullWritable])
    """
    kind: Any = type(value)
    if kind in DEFAULTS:
        return DEFAULTS[kind]
    if kind.__name__ == "bool":  # numpy's
        return w.BooleanWritable
    if time := time_for(kind):
        return time
    if names := field_names(kind):
        hints = annotated_fields(kind)
        return Composite(kind, names, [_field(hints.get(n), getattr(value, n), on_clash) for n in names])
    if isinstance(value, tuple) and value:
        return Composite(tuple, (), [writable_of(part, on_clash) for part in value])
    if isinstance(value, list | tuple):
        return Array(_of_all(value, on_clash, in_dict=False), list if isinstance(value, list) else tuple)
    if isinstance(value, Mapping):
        keys, values = (_of_all(side, on_clash, in_dict=True) for side in (value, value.values()))
        return Map(keys, values, Counter if isinstance(value, Counter) else dict)
    for base, writable in DEFAULTS.items():
        if isinstance(value, base):
            return writable
    raise Unfit(
        f"Could not find a serializer for {brief(value)}, of type {kind.__name__}. A key or value is a str, int, "
        f"float, bool, bytes, None, or a tuple, list, dict, NamedTuple or dataclass of those. {_way_out(value)}"
    )


def _way_out(value: Any) -> str:
    if isinstance(value, Iterable):
        how = "sorted(...) of it" if isinstance(value, set | frozenset) else "list(...) of it"
        return f"Use {'its .tolist()' if hasattr(value, 'tolist') else how}."
    if any(map(first_line, vars(type(value)).values())):
        return f"Put @dataclass above class {type(value).__name__}, and list its fields, as in `total: int`."
    return "Turn it into one, as with str(...) or float(...)."


def _field(hint: Writable | None, value: Any, on_clash: OnClash) -> Writable:
    """A field is what its annotation says. Only what that leaves open comes from the value."""
    if hint is None:
        return writable_of(value, on_clash)
    if on_clash is either:
        return holding_also(hint, value)
    return filled_in(hint, value)


def filled_in(type: Writable, value: Any) -> Writable:
    """The same type, but with what it leaves open taken from this value."""
    return joined(type, writable_of(value, keep), keep) if type.is_open else type


def _of_all(values: Iterable[Any], on_clash: OnClash, in_dict: bool) -> Writable:
    """An ArrayWritable's items are of one class. A MapWritable names the class of each, so they may differ."""
    found: Writable = UNKNOWN
    for type in dict.fromkeys(writable_of(value, on_clash) for value in values):
        found = joined(found, OneOf([type], grows=True) if in_dict else type, on_clash)
    return found


def holding_also(type: Writable, value: Any) -> Writable:
    """The type that one would declare for the values of `type`, and this one too."""
    try:
        type.admit(value)
    except Unfit:
        return joined(type, writable_of(value, either), either)
    return type


def text_of(value: Any, type: Writable | None) -> str:
    """As Hadoop prints it. The type of a file's MapWritables does not say what is in them."""
    return filled_in(type or UNKNOWN, value).to_text(value)


def writable_for(declared: Any) -> Writable:
    """The Writable for a Writable, a Python type, a tuple of these, or an annotated class.

    >>> writable_for(int), writable_for((str, w.IntWritable)), writable_for(list[str] | None)
    (LongWritable, (Text, IntWritable), list[Text] | NullWritable)
    """
    origin, arguments = typing.get_origin(declared) or declared, typing.get_args(declared)
    if isinstance(declared, Writable):
        return declared
    if declared is None:
        return w.NullWritable
    if origin is typing.Annotated:
        return writable_for(next((a for a in arguments if isinstance(a, Writable)), arguments[0]))
    if origin is typing.Literal and len(set(map(type, arguments))) == 1:
        return writable_for(type(arguments[0]))
    if arguments and origin in (typing.Union, UnionType):
        return OneOf(map(writable_for, arguments))
    if origin is list and len(arguments) < 2 or origin is tuple and arguments[1:] == (...,):
        return Array(_contents(arguments[0]) if arguments else UNKNOWN, origin)
    if origin in (dict, Counter):  # A Counter's counts may be ints or floats.
        keys, values, *_ = *map(_contents, arguments), UNKNOWN, UNKNOWN
        return Map(keys, values, origin)
    if parts := (arguments if origin is tuple else declared if isinstance(declared, tuple) else ()):
        return Composite(tuple, (), [writable_for(part) for part in parts])
    if isinstance(declared, type):
        if declared in DEFAULTS:
            return DEFAULTS[declared]
        if time := time_for(declared):
            return time
        if names := field_names(declared):
            hints = annotated_fields(declared)
            if lacking := [name for name in names if name not in hints]:
                raise MRLabError(
                    f"{declared.__name__} is not a type that mrlab can write until its field `{lacking[0]}` is "
                    f"annotated with one, as in `{lacking[0]}: str` or `{lacking[0]}: list[int]`."
                )
            return Composite(declared, names, [hints[name] for name in names])
    raise MRLabError(
        f"{brief(declared)} is not a type that mrlab can write. Give a Writable such as Text; one of str, int, "
        "float, bool, bytes and None; a tuple of these; list[int], dict[str, int] or str | None; "
        "or a NamedTuple or dataclass annotated with them."
    )


def _contents(declared: Any) -> Writable:
    return UNKNOWN if declared in (Any, object) else writable_for(declared)


def declared_types(pair: Any) -> Types | None:
    """The Writables for a `(key type, value type)` option, if it was given."""
    if pair is None:
        return None
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise MRLabError(
            f"Types come as (key type, value type), such as (Text, IntWritable), not {brief(pair)}."
        )
    return writable_for(pair[0]), writable_for(pair[1])


@lru_cache(maxsize=256)
def annotated_fields(kind: type) -> dict[str, Writable]:
    """The fields whose annotation names a type that can be written."""
    try:
        hints = typing.get_type_hints(kind, include_extras=True)
    except NameError:  # A postponed annotation that names something local.
        return {}
    fields = {}
    for name, hint in hints.items():
        if not _mentions(hint, kind, set()):  # A tree's type has no end, so its depth comes from its values.
            with suppress(MRLabError):
                fields[name] = writable_for(hint)
    return fields


def _mentions(hint: Any, kind: type, seen: set[type]) -> bool:
    inside = list(typing.get_args(hint))
    if isinstance(hint, type) and hint not in seen and field_names(hint):
        seen.add(hint)
        with suppress(NameError):
            inside += typing.get_type_hints(hint).values()
    return hint is kind or any(_mentions(one, kind, seen) for one in inside)
