"""A class's own `__lt__`, `__str__` and `__hash__`, which are its compareTo, toString and hashCode."""

import dataclasses
from collections.abc import Callable
from types import FunctionType
from typing import Any

from mrlab.errors import as_task_error, brief

_SAMPLE: Any = dataclasses.make_dataclass("Sample", [], frozen=True)
_GENERATED_IN = _SAMPLE.__hash__.__code__.co_qualname.removesuffix("__hash__")


def own_method(kind: type, name: str) -> FunctionType | None:
    """The method, if somebody wrote it: not if it is tuple's or object's, or `dataclass` generated it."""
    method = getattr(kind, name)
    if isinstance(method, FunctionType) and method.__code__.co_qualname != _GENERATED_IN + name:
        return method
    return None


def with_java_hash(method: FunctionType) -> FunctionType:
    """The same code, in which `hash(x)` is x's hashCode. Python's hash of a str differs in every process."""
    names = {**method.__globals__, "hash": _java_hash}
    return FunctionType(method.__code__, names, None, method.__defaults__, method.__closure__)


def _java_hash(value: Any) -> int:
    from mrlab.io.types import writable_of

    return value if type(value) is int else writable_of(value).hash_code(value)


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
