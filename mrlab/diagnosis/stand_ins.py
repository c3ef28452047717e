"""What differs from process to process, made to differ within one: `hash`, sets, the clock, the pid."""

import builtins
import dataclasses
import functools
import hashlib
import itertools
import os
import sys
import time
from collections.abc import Callable, Iterator
from numbers import Number
from types import ModuleType
from typing import Any

CLOCK_LEAD = 61
"""Seconds by which the clock of each process is ahead of the one before."""
_CACHE = type(functools.cache(len))
_MAKE_SETS = [
    *("copy", "union", "intersection", "difference", "symmetric_difference"),
    *(f"__{side}{operator}__" for operator in ("or", "and", "sub", "xor") for side in ("", "r")),
]


class StandIns:
    def __init__(self, number: Callable[[], int]) -> None:
        self.number = number
        self.hashed = False
        """Whether a salted hash was asked for."""
        replaced: dict[ModuleType, dict[str, Any]] = {
            builtins: {"hash": self._hash, "set": _set_of(number)},
            os: {"getpid": lambda: os.getpid() + number()},
            time: {
                "time": lambda: time.time() + CLOCK_LEAD * number(),
                "time_ns": lambda: time.time_ns() + CLOCK_LEAD * 10**9 * number(),
            },
        }
        self._by_id: dict[int, Any] = {}
        for module, names in replaced.items():
            self._by_id[id(module)] = copy = ModuleType(module.__name__)
            vars(copy).update(vars(module), **names)
            self._by_id |= {id(getattr(module, name)): stand_in for name, stand_in in names.items()}

    def of(self, value: Any) -> Any:
        """The value as a new process would have it. A count or a cache cannot be put back, so it is copied."""
        if type(value) is itertools.count and (start := repr(value)[6:-1]).isdigit():
            return itertools.count(int(start))
        if isinstance(value, _CACHE):
            return functools.lru_cache(**value.cache_parameters())(value.__wrapped__)
        return self._by_id.get(id(value), value)

    def _hash(self, thing: Any) -> int:
        """Python salts the hash of text with a number that it draws when it starts."""
        caller = sys._getframe(1)
        # A class's `__hash__` is salted if the learner asked for it, but not if a dict did.
        asker = caller.f_back if caller.f_code.co_name == "__hash__" else None
        for_a_dict = asker and asker.f_code is not StandIns._hash.__code__
        if for_a_dict or not _is_salted(thing) or dataclasses.is_dataclass(thing):
            return hash(thing)
        self.hashed = True
        return int.from_bytes(
            hashlib.sha256(ascii((self.number(), thing)).encode()).digest()[:8], signed=True
        )


def _is_salted(thing: Any) -> bool:
    if isinstance(thing, tuple | frozenset):
        return any(map(_is_salted, thing))
    return not isinstance(thing, Number)


def _set_of(number: Callable[[], int]) -> type:
    class AnySet(type):
        def __instancecheck__(cls, thing: Any) -> bool:
            return isinstance(thing, set)

    class Set(set[Any], metaclass=AnySet):
        """A set of text lists its members in an order that differs from process to process."""

        def __iter__(self) -> Iterator[Any]:
            members = list(super().__iter__())
            if any(map(_is_salted, members)):
                members.sort(key=repr, reverse=number() % 2 == 1)
            return iter(members)

        def pop(self) -> Any:
            if not 0 < len(self) <= 100:  # Sorting a large set for each member would take too long.
                return super().pop()
            self.remove(first := next(iter(self)))
            return first

        def __repr__(self) -> str:
            return "{" + repr(list(self))[1:-1] + "}" if self else "set()"

        def __reduce__(self) -> Any:
            return set, (list(self),)

    def giving_a_set(method: Any) -> Any:
        return lambda *sets: Set(result) if type(result := method(*sets)) is set else result

    for name in _MAKE_SETS:
        setattr(Set, name, giving_a_set(getattr(set, name)))
    return Set
