"""Copies of a job, each as a new process would have it.

A job that has been run holds what that run left in its variables. A new process on a cluster would start
from the source. So the source is read: for the variables that the code changes, and for their first values.
"""

import ast
import collections
import itertools
import linecache
import pickle
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any

from mrlab import Job, MRLabError
from mrlab.judge import process
from mrlab.runtime.sending import is_learners_own, pack, unpack
from mrlab.runtime.variables import Variables

LARGE_JOB = 2**18
"""Bytes. A job that holds more, and whose code changes no variable, is not copied for each task."""
_CHANGES = {
    "add", "append", "appendleft", "extend", "insert", "setdefault", "update", "pop", "remove", "discard",
    "next", "heappush", "heappushpop", "random", "randint", "randrange", "choice", "shuffle",
}  # fmt: skip
_MAKERS = {"collections": collections, "itertools": itertools, "random": random} | {
    maker.__name__: maker
    for maker in (int, float, list, set, dict, itertools.count, itertools.cycle, random.Random, range)
    + (collections.Counter, collections.defaultdict, collections.deque)
}
"""All that a first value may call, so that working it out does nothing else."""
_SCOPES = ast.FunctionDef | ast.Lambda | ast.ClassDef


def load_copy(packed: bytes) -> Any:
    """Copies share their classes, and loading one puts those back as they were; but never the learner's own."""
    return pickle.loads(packed) if process.is_apart else unpack(packed)


class Code:
    """A job, with the learner's functions and classes that can be reached from it."""

    def __init__(self, job: Job) -> None:
        self.job, self._packed, self.is_copied = job, b"", False
        with suppress(MRLabError):
            self._packed, self.is_copied = pack(job), True
        self.job = self.copy()
        variables = Variables(self.job)
        self.names = variables.names
        found = list(filter(is_learners_own, variables.found.values()))
        self.functions = [thing for thing in found if isinstance(thing, FunctionType)]
        self.classes = [thing for thing in found if isinstance(thing, type)]
        self.isolates = self.is_copied and (process.is_apart or not self.classes)
        """Whether tasks are sure to share no variables."""
        self.changed: dict[str, str] = {}
        """Each variable that outlives a call and that the code changes, with the statement that first sets it."""
        for name, statement in itertools.chain(*map(_changed_by, self.functions)):
            if any(self._setters(name)) and not self.changed.get(name):
                self.changed[name] = statement
        self.stale: list[str] = []
        """Those that could not be started afresh."""
        if self.is_copied and self.changed:
            self._start_afresh(learners_own={} if process.is_apart else Variables(job).found)
        elif len(self._packed) > LARGE_JOB:
            self.is_copied = False

    def copy(self) -> Job:
        return load_copy(self._packed) if self.is_copied else self.job

    def _start_afresh(self, learners_own: dict[int, Any]) -> None:
        for name, statement in self.changed.items():
            try:
                exec(statement, first := {"__builtins__": _MAKERS})
                value = first[name]
            except Exception:  # It takes more than the makers to work out, so it stays as it is.
                self.stale.append(name)
                continue
            for owner, set_to in self._setters(name):
                if id(owner) not in learners_own:
                    set_to(value)
        self._packed = pack(self.job)

    def _setters(self, name: str) -> Iterator[tuple[Any, Callable[[Any], None]]]:
        """Each class or function that sees a variable of this name, with a way to set it."""
        yield from ((kind, partial(setattr, kind, name)) for kind in self.classes if name in vars(kind))
        for function in self.functions:
            code, names = function.__code__, function.__globals__
            if name in code.co_freevars:
                cell = (function.__closure__ or ())[code.co_freevars.index(name)]
                yield function, partial(setattr, cell, "cell_contents")
            elif name in _defaults(function):
                yield function, partial(_set_default, function, name)
            elif name in names.keys() - _locals(function) and not isinstance(names[name], ModuleType | type):
                yield function, partial(names.__setitem__, name)


def _defaults(function: FunctionType) -> dict[str, Any]:
    code, values = function.__code__, function.__defaults__ or ()
    return dict(zip(code.co_varnames[code.co_argcount - len(values) :], values))


def _set_default(function: FunctionType, name: str, value: Any) -> None:
    function.__defaults__ = tuple((_defaults(function) | {name: value}).values())


def _locals(function: FunctionType) -> set[str]:
    """The variables that end with a call. An argument's default does not."""
    return {*function.__code__.co_varnames, *function.__code__.co_cellvars} - _defaults(function).keys()


def _changed_by(function: FunctionType) -> Iterator[tuple[str, str]]:
    """Each name that the function changes, with the statement that first sets it, if that is known."""
    code = function.__code__
    # One line may hold several lambdas, which nothing tells apart.
    for scopes in _definitions("".join(linecache.getlines(code.co_filename)))[
        code.co_firstlineno, code.co_name
    ]:
        for name in sorted(_changed_in(ast.walk(scopes[0])) - _locals(function)):
            yield name, _first_statement(name, scopes)


@cache
def _parsed(source: str) -> ast.AST:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.parse("")


@cache
def _definitions(source: str) -> dict[tuple[int, str], list[list[ast.AST]]]:
    """By first line and name: a definition, then each that it lies in, then its file or cell."""
    found, waiting = collections.defaultdict(list), [[_parsed(source)]]
    for scopes in waiting:
        for node in _own_nodes(scopes[0]):
            if isinstance(node, _SCOPES):
                start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                waiting.append([node, *scopes])
                found[start, getattr(node, "name", "<lambda>")].append([node, *scopes])
    return found


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, _SCOPES):
            yield from _own_nodes(node)


def _changed_in(nodes: Iterable[ast.AST]) -> set[str]:
    """
    >>> sorted(_changed_in(ast.walk(ast.parse("seen.add(w); ids[w] = table[w]; self.n = next(turn)"))))
    ['ids', 'seen', 'turn']
    """
    names: set[str] = set()
    for node in nodes:
        target: Any = None
        match node:
            case ast.Global(declared) | ast.Nonlocal(declared):
                names.update(declared)
            case ast.Attribute(ast.Name("self"), _, ast.Store()):
                pass
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                target = node
            case ast.Call(ast.Name(call) | ast.Attribute(ast.Name("heapq"), call), [first, *_]) if (
                call in _CHANGES
            ):
                target = first
            case ast.Call(ast.Attribute(owner, call)) if call in _CHANGES:
                target = owner
        while isinstance(target, ast.Subscript | ast.Attribute):
            names.add(getattr(target, "attr", ""))
            target = target.value
        names.add(getattr(target, "id", ""))
    return names - {"", "self"}


def _first_statement(name: str, scopes: list[Any]) -> str:
    """Its default, or the nearest assignment outside the function; none if more code there fills it."""
    function, *around = scopes
    for argument, default in zip(reversed(function.args.args), reversed(function.args.defaults)):
        if argument.arg == name:
            return f"{name} = {ast.unparse(default)}"
    cells = [_parsed("".join(entry[2])) for entry in process.notebook_cells().values()]
    if around[-1] in cells:
        around += reversed(cells)
    outside = [node for scope in around for node in reversed(list(_own_nodes(scope)))]
    if name in _changed_in(node for node in outside if not isinstance(node, ast.Global)):
        return ""
    for node in outside:
        match node:
            case ast.AnnAssign(ast.Name(target), value=ast.expr() as value) if target == name:
                return f"{name} = {ast.unparse(value)}"
            case ast.Assign(targets) if any(
                ast.unparse(part) == name for one in targets for part in getattr(one, "elts", [one])
            ):
                return ast.unparse(node)
    return ""
