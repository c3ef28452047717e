"""All that a job's code can read besides its input, so that a worker can be given it, and notice a change to it."""

import importlib
import os
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from mrlab.errors import MRLabError
from mrlab.runtime.plan import JobSettings
from mrlab.runtime.sending import CACHED_FUNCTION, cached_results, is_learners_own, pickled_or_none

_Setting = tuple[str, Callable[[Any], Any], Callable[[Any, Any], Any]]
_SETTINGS: dict[str, _Setting] = {
    "decimal's context": ("decimal", lambda m: m.getcontext(), lambda m, value: m.setcontext(value)),
    "the locale": ("locale", lambda m: m.setlocale(m.LC_ALL), lambda m, value: m.setlocale(m.LC_ALL, value)),
    "csv's field limit": ("csv", lambda m: m.field_size_limit(), lambda m, value: m.field_size_limit(value)),
    "the recursion limit": (
        "sys",
        lambda m: m.getrecursionlimit(),
        lambda m, value: m.setrecursionlimit(value),
    ),
    "the digit limit": (
        "sys",
        lambda m: m.get_int_max_str_digits(),
        lambda m, n: m.set_int_max_str_digits(n),
    ),
    "sys.argv": ("sys", lambda m: m.argv, lambda m, value: setattr(m, "argv", value)),
}
"""What the standard library keeps for a whole process: its module, how to read it, and how to set it."""


class NotSafeToSpread(MRLabError):
    """In workers, the job might give another answer than in one process."""

    def __str__(self) -> str:
        return f"The job cannot run in workers, because {self.args[0]}. Try workers=1."


def process_settings() -> dict[str, Any]:
    return {
        name: read(sys.modules[module])
        for name, (module, read, _) in _SETTINGS.items()
        if module in sys.modules
    }


def adopt(settings: dict[str, Any], modules: dict[str, ModuleType]) -> None:
    """Make this worker like the process that sent these."""
    sys.modules.update(modules)
    for name, value in settings.items():
        module, _, write = _SETTINGS[name]
        write(importlib.import_module(module), value)


class Variables:
    """A checksum of each variable that a job's code can reach: globals, closures, attributes and generators."""

    def __init__(self, job: JobSettings) -> None:
        self.checksums: dict[tuple[int, str], int] = {}
        self.unsendable = ""
        self._packages: set[str] = set()
        self.names: set[str] = set()
        """Every global, attribute and import that the code mentions."""
        self.found: dict[int, Any] = {}
        """Every function, class and module that was reached."""
        self._waiting: list[tuple[Any, str, Any]] = [(job, f"the job's {n}", v) for n, v in vars(job).items()]
        self._add_all()
        for module in self.imports().values():
            self._visit(module)
        self._add_all()
        for module in list(self.found.values()):
            self._waiting += _library_objects(module, self.names)
        self._add_all()

    def imports(self) -> dict[str, ModuleType]:
        """The loaded modules that the code may import as it runs."""
        names = self.names | {f"{package}.{name}" for package in self._packages for name in self.names}
        loaded = [name.rstrip(".").split(".") for name in names if sys.modules.get(name.rstrip("."))]
        with_parents = {".".join(parts[: count + 1]) for parts in loaded for count in range(len(parts))}
        return {name: sys.modules[name] for name in sorted(with_parents & sys.modules.keys() - {"__main__"})}

    def _add_all(self) -> None:
        while self._waiting:
            owner, name, value = self._waiting.pop()
            try:
                self.checksums[id(owner), name] = _checksum(value, self._visit)
            except Exception as error:
                self.unsendable = f"{name} cannot be sent to another process ({error})"

    def _visit(self, thing: Any) -> None:
        if id(thing) in self.found:
            return
        self.found[id(thing)] = thing
        if not is_learners_own(thing):
            return
        for name, value in list(vars(thing).items()):
            if not name.startswith("__") or isinstance(value, FunctionType):
                self._waiting.append((thing, f"`{thing.__name__}.{name}`", value))
        if isinstance(thing, type):
            self._waiting.append((thing, f"a base of `{thing.__name__}`", thing.__bases__))
        elif isinstance(thing, FunctionType):
            self.names |= (names := set(_names_in(thing.__code__)))
            scope = thing.__globals__
            package = (scope.get("__package__") or "").split(".")
            self._packages.update(".".join(package[: count + 1]) for count in range(len(package)))
            for name in names & {"globals", "eval", "exec"}:
                self.unsendable = f"`{thing.__name__}` uses `{name}`, and so may read any variable"
            self._waiting += [(scope, f"`{name}`", scope[name]) for name in names if name in scope]
            cells = zip(thing.__code__.co_freevars, thing.__closure__ or ())
            self._waiting += [(cell, f"`{name}`", cell) for name, cell in cells]
            defaults = thing.__defaults__, thing.__kwdefaults__
            self._waiting.append((thing, f"a default argument of `{thing.__name__}`", defaults))


class Guard:
    """Made in a worker before any task runs there."""

    def __init__(self, job: JobSettings) -> None:
        self.job, self.settings = job, process_settings()
        self.numpy_random = importlib.import_module("numpy.random") if "numpy" in sys.modules else None
        self.first = self._look()

    def check(self) -> None:
        """In one process, later tasks would see what this one has changed. In workers, they would not."""
        now = self._look()
        for place in [*now, *self.first]:
            if now.get(place) != self.first.get(place):
                raise NotSafeToSpread(f"its code changes {place[1]}")

    def _look(self) -> dict[tuple[int, str], int]:
        shared = {
            "the state of `random`": random.getstate(),
            "os.environ": dict(os.environ),
            "the folder": os.getcwd(),
        }
        if self.numpy_random:
            shared["the state of `numpy.random`"] = self.numpy_random.get_state()
        if context := self.settings.get("decimal's context"):
            shared["decimal's context"] = context.prec, context.rounding
        for name, result, first in cached_results:
            if pickled_or_none(result) != first:
                raise NotSafeToSpread(f"its code changes what `{name}` returned, which is cached")
        if (variables := Variables(self.job)).unsendable:
            raise NotSafeToSpread(variables.unsendable)
        return variables.checksums | {(0, name): _checksum(value, id) for name, value in shared.items()}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _library_objects(module: Any, names: set[str]) -> list[tuple[Any, str, Any]]:
    """A library's function may really be the method of an object that holds state, as `jieba.cut` is."""
    if not isinstance(module, ModuleType) or module.__name__.partition(".")[0] in sys.stdlib_module_names:
        return []
    owners = {name: getattr(vars(module).get(name), "__self__", None) for name in names}
    return [
        (module, f"`{module.__name__}.{name}`", owner) for name, owner in owners.items() if owner is not None
    ]


def _checksum(value: Any, visit: Callable[[Any], Any]) -> int:
    """Of the value's pickle. A function, class or module in it counts by identity, and is visited."""
    import cloudpickle

    checksum = 0

    class Sink:
        def write(self, data: bytes) -> None:
            nonlocal checksum
            checksum = zlib.crc32(data, checksum)

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, CACHED_FUNCTION):
                thing = thing.__wrapped__
            if thing is not int and isinstance(thing, FunctionType | type | ModuleType):
                visit(thing)
                return int, (id(thing),)
            return super().reducer_override(thing)

    Pickler(Sink()).dump(value)
    return checksum
