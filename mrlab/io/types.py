"""Which Writable stands for a declared type, or for a value whose type nobody declared."""

import typing
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.io import writables as w
from mrlab.io.composite import Composite, field_names
from mrlab.io.writables import Types, Unfit, Writable

_DEFAULTS: dict[Any, Writable] = {
    str: w.Text, bool: w.BooleanWritable, int: w.LongWritable, float: w.DoubleWritable,
    bytes: w.BytesWritable, type(None): w.NullWritable, bytearray: w.BytesWritable,
    memoryview: w.BytesWritable, Integral: w.LongWritable, Real: w.DoubleWritable,
}  # fmt: skip


def writable_of(value: Any) -> Writable:
    """The Writable that a value gets when none is declared.

    >>> writable_of("ant"), writable_of(("ant", 2.5))
    (Text, (Text, DoubleWritable))
    """
    kind: Any = type(value)
    if kind in _DEFAULTS:
        return _DEFAULTS[kind]
    if kind.__name__ == "bool":  # numpy's
        return w.BooleanWritable
    if names := field_names(kind):
        hinted = _annotated_fields(kind)
        return Composite(
            kind, names, [hinted.get(name) or writable_of(getattr(value, name)) for name in names]
        )
    if isinstance(value, tuple) and value:
        return Composite(tuple, (), [writable_of(part) for part in value])
    for base, writable in _DEFAULTS.items():
        if isinstance(value, base):
            return writable
    fix = "Use a tuple if its length is fixed, or join it into a str." if kind in (list, set, dict) else ""
    raise Unfit(
        f"Could not find a serializer for {brief(value)}, of type {kind.__name__}. A key or value is a str, "
        f"int, float, bool, bytes, None, or a tuple, NamedTuple or dataclass of those. {fix}".strip()
    )


def writable_for(declared: Any) -> Writable:
    """The Writable for a Writable, a Python type, a tuple of these, or an annotated class.

    >>> writable_for(int), writable_for((str, w.IntWritable))
    (LongWritable, (Text, IntWritable))
    """
    origin, arguments = typing.get_origin(declared), typing.get_args(declared)
    if isinstance(declared, Writable):
        return declared
    if declared is None:
        return w.NullWritable
    if origin is typing.Annotated:
        return writable_for(next((a for a in arguments if isinstance(a, Writable)), arguments[0]))
    if parts := (arguments if origin is tuple else declared if isinstance(declared, tuple) else ()):
        return Composite(tuple, (), [writable_for(part) for part in parts])
    if isinstance(declared, type):
        if declared in _DEFAULTS:
            return _DEFAULTS[declared]
        if (names := field_names(declared)) and set(names) <= (hinted := _annotated_fields(declared)).keys():
            return Composite(declared, names, [hinted[name] for name in names])
    raise MRLabError(
        f"{brief(declared)} is not a type that mrlab can write. Give a Writable such as Text, one of str, int, "
        "float, bool, bytes and None, a tuple of these, or a NamedTuple or dataclass annotated with them."
    )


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
def _annotated_fields(kind: type) -> dict[str, Writable]:
    """The fields whose annotation names a type that can be written."""
    try:
        hints = typing.get_type_hints(kind, include_extras=True)
    except NameError:  # A postponed annotation that names something local.
        return {}
    fields = {}
    for name, hint in hints.items():
        try:
            fields[name] = writable_for(hint)
        except MRLabError:
            continue
    return fields
