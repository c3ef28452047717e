"""The places where a job's code can keep something from one task to the next, and what they held at first.

They are found by following the job's functions to their globals, closures and default arguments,
and those to classes, objects, containers and further functions. Libraries are not entered.
"""

import inspect
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import is_
from types import BuiltinMethodType, FunctionType, MethodType, MethodWrapperType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from mrlab.diagnosis.source import attributes_used, names_assigned, names_filled, names_used
from mrlab.errors import learners_line

MISSING: Any = object()
MOST_PLACES, MOST_OBJECTS = 100_000, 2_000
PLAIN = {str, int, float, bool, bytes, type(None)}


class Place:
    """Something that holds values: a variable, a container, or a generator of random numbers."""

    def __init__(self, name: str, read: Callable[[], list[Any]], write: Callable[[list[Any]], Any]) -> None:
        self.name, self.read, self.write = name, read, write
        self.original = read()

    def holds(self, values: list[Any]) -> bool:
        now = self.read()
        return len(now) == len(values) and all(map(is_, now, values))

    def put(self, values: list[Any]) -> None:
        if not self.holds(values):
            self.write(values)


class Variable(Place):
    """One value under a name, or MISSING."""

    def __init__(
        self, name: str, get: Callable[[], Any], set: Callable[[Any], Any], delete: Callable[[], Any]
    ) -> None:
        super().__init__(name, lambda: [get()], lambda new: delete() if new[0] is MISSING else set(new[0]))


class Container(Place):
    def __init__(self, name: str, container: Any) -> None:
        self.container = container
        super().__init__(name, self._read, self._write)

    def holds(self, values: list[Any]) -> bool:
        if isinstance(self.container, set):  # Filled again, a set may list its members in another order.
            return len(self.container) == len(values) and self.container.issuperset(values)
        return super().holds(values)

    def _read(self) -> list[Any]:
        container = self.container
        return [*container, *container.values()] if isinstance(container, dict) else list(container)

    def _write(self, values: list[Any]) -> None:
        self.container.clear()
        if isinstance(self.container, dict):
            for key, value in zip(values, values[len(values) // 2 :]):
                self.container[key] = value
        else:
            (self.container.update if isinstance(self.container, set) else self.container.extend)(values)


class Opaque(Place):
    """State that is read as a copy, and so is compared by value."""

    def __init__(self, name: str, get: Callable[[], Any], set: Callable[[Any], Any]) -> None:
        super().__init__(name, lambda: [get()], lambda values: set(values[0]))

    def holds(self, values: list[Any]) -> bool:
        now, then = self.read()[0], values[0]
        return now.tobytes() == then.tobytes() if isinstance(now, np.ndarray) else bool(now == then)


def _entry(namespace: dict[str, Any], name: str) -> Variable:
    get, delete = partial(namespace.get, name, MISSING), partial(namespace.pop, name)
    return Variable(name, get, partial(namespace.__setitem__, name), delete)


def _attribute(owner: Any, name: str, label: str = "") -> Variable:
    def get() -> Any:
        with suppress(AttributeError, ValueError, KeyError):  # An empty cell raises ValueError.
            return vars(owner)[name] if isinstance(owner, type) else getattr(owner, name)
        return MISSING

    return Variable(label or name, get, partial(setattr, owner, name), partial(delattr, owner, name))


def _default(function: Any, at: int, name: str) -> Variable:
    def set(value: Any) -> None:
        function.__defaults__ = (*function.__defaults__[:at], value, *function.__defaults__[at + 1 :])

    return Variable(name, lambda: function.__defaults__[at], set, lambda: None)


class State:
    """All the places that can be reached from `roots`, the nearest first."""

    def __init__(self, roots: dict[str, Any]) -> None:
        self.places: list[Place] = []
        self.globals: set[Place] = set()
        self.used: set[str] = set()
        self.attributes: set[str] = set()
        self.filled: set[str] = set()
        self.assigned: set[str] = set()
        self._seen: dict[tuple[int, str], Any] = {}
        self._modules = {getattr(root, "__module__", None) for root in roots.values()}
        self._owners: list[Any] = []
        waiting: deque[tuple[str, Any]] = deque()
        found: list[Place] = [_entry(roots, name) for name in roots]
        while found or waiting:
            for place in found:
                self.places.append(place)
                inner = (value for value in place.original if type(value) not in PLAIN)
                waiting += ((place.name, value) for value in islice(inner, MOST_PLACES // 5))
            found = list(self._inside(*waiting.popleft())) if waiting else []
            if not (found or waiting):
                found = list(self._attributes())
            if len(self._seen) > MOST_PLACES:
                break

    def _is_new(self, thing: Any, name: str = "") -> bool:
        new = (id(thing), name) not in self._seen
        self._seen[id(thing), name] = thing
        return new

    def _is_learners(self, function: Any) -> bool:
        """A job that comes from an installed package is the learner's too."""
        if not isinstance(function, FunctionType):
            return False
        module = function.__module__ or ""
        given = module in self._modules and not module.startswith(("mrlab.stages", "mrlab.job", "functools"))
        return given or bool(learners_line(function.__code__, 0))

    def _is_learners_class(self, kind: type) -> bool:
        package = kind.__module__.partition(".")[0]
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        library = package in {*sys.stdlib_module_names, "mrlab"} or "site-packages" in file
        return not library or any(map(self._is_learners, vars(kind).values()))

    def _inside(self, name: str, thing: Any) -> Iterator[Place]:
        if not self._is_new(thing):
            return
        if isinstance(thing, dict | list | set | deque | bytearray):
            yield Container(name, thing)
        elif isinstance(thing, tuple):
            if not PLAIN.issuperset(map(type, thing)):
                yield _fixed(name, *thing)
        elif isinstance(thing, random.Random) and not isinstance(thing, random.SystemRandom):
            yield Opaque(name, thing.getstate, thing.setstate)
        elif isinstance(thing, np.random.Generator):
            bits = thing.bit_generator
            yield Opaque(name, lambda: bits.state, partial(setattr, bits, "state"))
        elif isinstance(thing, np.ndarray) and thing.flags.writeable and thing.size <= MOST_PLACES:
            yield Opaque(name, thing.copy, partial(np.copyto, thing))
        elif isinstance(thing, MethodType | BuiltinMethodType | MethodWrapperType):
            if thing.__self__ is not getattr(random.random, "__self__"):  # noqa: B009 (each task seeds it)
                yield _fixed(name, thing.__self__, getattr(thing, "__func__", None))
        elif isinstance(thing, partial):
            yield _fixed(name, thing.func, thing.args, thing.keywords)
        elif isinstance(thing, property):
            yield _fixed(name, thing.fget)
        elif isinstance(thing, ModuleType):
            self._owners.append(thing)
        elif isinstance(thing, type):
            if self._is_learners_class(thing):
                self._owners.append(thing)
                yield _fixed(name, *thing.__bases__)
                yield from (_attribute(thing, own) for own in vars(thing) if self._is_new(thing, own))
        elif self._is_learners(thing):
            yield from self._inside_function(thing)
        elif isinstance(thing, SimpleNamespace) or self._is_learners_class(type(thing)):
            if len(self._owners) < MOST_OBJECTS:
                self._owners.append(thing)
                yield _fixed(name, type(thing))
        elif wrapped := inspect.getattr_static(thing, "__wrapped__", None):
            yield _fixed(
                name, thing.__wrapped__ if isinstance(thing, staticmethod | classmethod) else wrapped
            )

    def _inside_function(self, function: FunctionType) -> Iterator[Place]:
        code = function.__code__
        self.used.update(names := names_used(code))
        self.attributes |= attributes_used(code)
        self.filled |= names_filled(code)
        self.assigned |= names_assigned(code)
        self._owners.append(function)
        for name in names:
            if self._is_new(function.__globals__, name):
                self.globals.add(entry := _entry(function.__globals__, name))
                yield entry
            if name in sys.modules:  # It may be imported inside the function.
                yield _fixed(name, sys.modules[name])
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            if self._is_new(cell):
                yield _attribute(cell, "cell_contents", name)
        count = len(function.__defaults__ or ())
        for at, name in enumerate(code.co_varnames[code.co_argcount - count : code.co_argcount]):
            yield _default(function, at, name)
        keywords = function.__kwdefaults__ or {}
        yield from (_entry(keywords, name) for name in keywords)

    def _attributes(self) -> Iterator[Place]:
        """Of modules, classes, functions and objects: the attributes that the code names."""
        for owner in self._owners:
            if isinstance(owner, ModuleType):
                file = getattr(owner, "__file__", None) or ""
                if owner.__name__.partition(".")[0] in sys.stdlib_module_names or "site-packages" in file:
                    continue
            own = getattr(owner, "__dict__", None)
            for name in sorted(self.used.intersection(own or dir(owner)) | self.assigned):
                if self._is_new(owner if not isinstance(owner, ModuleType) else own, name):
                    yield _entry(own, name) if isinstance(own, dict) else _attribute(owner, name)


def _fixed(name: str, *values: Any) -> Place:
    """Values that cannot be replaced, though they may be changed inside."""
    return Place(name, lambda: list(values), lambda new: None)
