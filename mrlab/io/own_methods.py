"""A class's own `__lt__`, `__str__` and `__hash__`, which are its compareTo, toString and hashCode."""

import dataclasses
from collections.abc import Callable
from operator import index
from types import FunctionType
from typing import Any

from mrlab.errors import MRLabError, as_task_error, brief
from mrlab.io.hashing import fold
from mrlab.io.java import int32
from mrlab.io.writables import DEFAULTS

_SAMPLE: Any = dataclasses.make_dataclass("Sample", [], frozen=True)
_GENERATED_IN = _SAMPLE.__hash__.__code__.co_qualname.removesuffix("__hash__")


def own_method(kind: type, name: str) -> FunctionType | None:
    """The method, if somebody wrote it: not if it is tuple's or object's, or `dataclass` generated it."""
    method = getattr(kind, name)
    if isinstance(method, FunctionType) and method.__code__.co_qualname != _GENERATED_IN + name:
        return method
    return None


def own_hash_codes(method: FunctionType, keys: list[Any]) -> list[int]:
    """Run `__hash__` with `hash` meaning hashCode, as Python's hash of a str differs in every process."""
    names = {**method.__globals__, "hash": _hash_code}
    twin = FunctionType(method.__code__, names, None, method.__defaults__, method.__closure__)
    return [int32(call(lambda key: index(twin(key)), "__hash__", key)) for key in keys]


def _hash_code(value: Any) -> int:
    if type(value) is int:
        return int32(value)
    if type(value) in DEFAULTS:
        return DEFAULTS[type(value)].hash_code(value)
    if not (isinstance(value, tuple | list) or dataclasses.is_dataclass(value)):
        raise MRLabError(f"{brief(value)} has no hashCode. Hash a str, a number or a tuple of them.")
    if method := own_method(type(value), "__hash__"):
        return own_hash_codes(method, [value])[0]
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    return int32(fold(map(_hash_code, value)))


def call(method: Callable[..., Any], stage: str, key: Any, *others: Any) -> Any:
    """Call a learner's method, and if it fails, say on what."""
    try:
        return method(key, *others)
    except Exception as error:
        failure = as_task_error(error, f"{type(key).__name__}.{stage}")
        failure.record = " and ".join(map(brief, (key, *others)))
        raise failure from error


class OwnOrder:
    """Sorts as the key's `__lt__` says. Where that ties the fields decide, so equal keys end up side by side."""

    __slots__ = "key", "fields"

    def __init__(self, key: Any, fields: Any) -> None:
        self.key, self.fields = key, fields

    def __eq__(self, other: Any) -> bool:
        return self.fields == other.fields

    def __lt__(self, other: "OwnOrder") -> bool:
        less = type(self.key).__lt__
        before, after = (call(less, "__lt__", a.key, b.key) for a, b in ((self, other), (other, self)))
        return before if bool(before) != bool(after) else self.fields < other.fields
