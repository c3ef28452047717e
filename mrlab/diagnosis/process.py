"""On a cluster each task attempt has a process of its own. This makes one process pass for many.

Before a task, the learner's state is put back as it was, the random generators get another seed,
and `hash` and `set` are replaced by ones that behave as in another process.
"""

import dataclasses
import functools
import hashlib
import io
import itertools
import logging
import random
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from numbers import Number
from typing import Any

import numpy as np

from mrlab.diagnosis.state import MISSING, Container, Place, State, Variable

WATCHED_VALUES = 5_000
"""How many values are put back before each task. Large tables are put back only at the end."""
_CACHE = type(functools.cache(len))


class Process:
    def __init__(self, code: dict[str, Any]) -> None:
        self.state = State(code)
        self.number = 0
        """Which process this pretends to be."""
        self.shared = self.blank = self.hashed = False
        self._set = _set_of(self)
        self._watched: list[Place] = []
        room = WATCHED_VALUES
        for place in self.state.places:
            if isinstance(place, Variable) or len(place.original) < room:
                self._watched.append(place)
                room -= 1 if isinstance(place, Variable) else len(place.original) + 1
            if room <= 0:
                break

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Silence the learner's code, and undo what it does."""
        with ExitStack() as undo:
            for place in self.state.places:
                undo.callback(place.put, place.original)
            undo.callback(random.setstate, random.getstate())
            undo.callback(np.random.set_state, np.random.get_state())
            undo.callback(logging.disable, logging.root.manager.disable)
            logging.disable()
            undo.enter_context(warnings.catch_warnings(action="ignore"))
            undo.enter_context(redirect_stdout(nowhere := io.TextIOWrapper(_Nowhere(), "utf-8", "replace")))
            undo.enter_context(redirect_stderr(nowhere))
            self.start()
            yield

    def start(self) -> None:
        """A task begins: in a new process, unless tasks share this one."""
        if self.shared:
            return
        for place in self._watched:
            place.put(self._at_start(place))
        random.seed(self.number)
        if "random" in self.state.used:
            np.random.seed(self.number)

    @contextmanager
    def acting(self, **modes: Any) -> Iterator[None]:
        """For a while, be process `number`, be `shared` by tasks, or start from `blank` state."""
        before = {name: getattr(self, name) for name in modes}
        self.start()
        vars(self).update(modes)
        try:
            yield
        finally:
            vars(self).update(before)

    def changed(self) -> list[str]:
        """The names under which the last task left something."""
        kept = self.state.filled | self.state.assigned
        return sorted({p.name for p in self._watched if p.name in kept and not p.holds(self._at_start(p))})

    @property
    def may_be_used(self) -> bool:
        """Whether an earlier run may have filled the state, which would hide that it leaks."""
        return any(self._blank(place) is not None for place in self._watched)

    @property
    def reads_clock(self) -> bool:
        values = (place.original[0] for place in self._watched if isinstance(place, Variable))
        timed = any(value is time or value is time.time or value is time.strftime for value in values)
        names = {"time", "strftime", "ctime", "asctime", "localtime", "gmtime"} if timed else set()
        return bool(self.state.used & {"now", "utcnow", *names})

    def _blank(self, place: Place) -> list[Any] | None:
        """A guess at what the place held before any run."""
        if isinstance(place, Container) and place.name in self.state.filled and place.original:
            return []
        if isinstance(place, Variable) and place.name in self.state.assigned:
            if type(value := place.original[0]) is bool:
                return [not value]
            if type(value) in (int, float, str) and value:
                return [type(value)()]
        return None

    def _at_start(self, place: Place) -> list[Any]:
        if self.blank and (blank := self._blank(place)) is not None:
            return blank
        if not isinstance(place, Variable):
            return place.original
        value = place.original[0]
        if value is MISSING and place.name in ("hash", "set") and place in self.state.globals:
            value = hash if place.name == "hash" else set
        if value is hash:
            return [self._hash]
        if value is set:
            return [self._set]
        if type(value) is itertools.count and repr(value)[6:-1].isdigit():
            return [itertools.count(int(repr(value)[6:-1]))]
        if isinstance(value, _CACHE):
            return [functools.lru_cache(**value.cache_parameters())(value.__wrapped__)]
        return [value]

    def _hash(self, thing: Any) -> int:
        """Python salts the hash of text with a number that it draws when it starts."""
        caller = sys._getframe(1)
        # A class's `__hash__` is salted if the learner asked for it, but not if a dict did.
        asker = caller.f_back if caller.f_code.co_name == "__hash__" else None
        for_a_dict = asker and asker.f_code is not Process._hash.__code__
        if for_a_dict or not _is_salted(thing) or dataclasses.is_dataclass(thing):
            return hash(thing)
        self.hashed = True
        return int.from_bytes(hashlib.sha256(ascii((self.number, thing)).encode()).digest()[:8], signed=True)


def _is_salted(thing: Any) -> bool:
    if isinstance(thing, tuple | frozenset):
        return any(map(_is_salted, thing))
    return not isinstance(thing, Number)


def _set_of(process: Process) -> type:
    class AnySet(type):
        def __instancecheck__(cls, thing: Any) -> bool:
            return isinstance(thing, set)

    class Set(set[Any], metaclass=AnySet):
        """A set of text lists its members in an order that differs from process to process."""

        def __iter__(self) -> Iterator[Any]:
            members = list(super().__iter__())
            if any(map(_is_salted, members)):
                members.sort(key=repr, reverse=process.number % 2 == 1)
            return iter(members)

        def __repr__(self) -> str:
            return "{" + repr(list(self))[1:-1] + "}" if self else "set()"

    return Set


class _Nowhere(io.BytesIO):
    def write(self, data: Any) -> int:
        return len(data)
