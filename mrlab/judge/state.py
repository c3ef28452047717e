"""The variables that a job's code changes, and what they hold in a new process.

A copy of a job that has been run carries what that run left in them. A new process on a cluster would
start from the source, so for the copy, their first values are read from the source too.
"""

import ast
import collections
import itertools
import linecache
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any

from mrlab.runtime.sending import is_learners_own
from mrlab.runtime.variables import Variables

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


class Code:
    """The learner's functions and classes that can be reached from a job."""

    def __init__(self, job: Any) -> None:
        variables = Variables(job)
        self.names = variables.names
        found = list(filter(is_learners_own, variables.found.values()))
        self.functions = functions = [thing for thing in found if isinstance(thing, FunctionType)]
        self.classes = [thing for thing in found if isinstance(thing, type)]
        self.changed: dict[str, ast.expr | None] = {}
        """Each variable that outlives a call and that the code changes, with the source of its first value."""
        self.stale: list[str] = []
        """Those that could not be started afresh."""
        for function in functions:
            scopes = _scopes_around(function)
            own = {*function.__code__.co_varnames, *function.__code__.co_cellvars} - {*_defaults(function)}
            for name in sorted(_changed_in(ast.walk(scopes[0])) - own if scopes else ()):
                if any(self._setters(name)) and not self.changed.get(name):
                    self.changed[name] = _first_value(name, scopes)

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
            elif name not in code.co_varnames + code.co_cellvars and not isinstance(
                names.get(name, ast), ModuleType | type
            ):
                yield function, partial(names.__setitem__, name)

    def start_afresh(self, untouched: list[Any]) -> None:
        """Only ever for a copy. `untouched` is what it shares with the learner's own."""
        for name, source in self.changed.items():
            self.stale.append(name)
            with suppress(Exception):  # It takes more than the makers to work out, so it stays as it is.
                value = eval(ast.unparse(source) if source else "", {"__builtins__": _MAKERS})
                for owner, set_to in self._setters(name):
                    if owner not in untouched:
                        set_to(value)
                self.stale.remove(name)


def _defaults(function: FunctionType) -> dict[str, Any]:
    code, values = function.__code__, function.__defaults__ or ()
    return dict(zip(code.co_varnames[code.co_argcount - len(values) :], values))


def _set_default(function: FunctionType, name: str, value: Any) -> None:
    function.__defaults__ = tuple((_defaults(function) | {name: value}).values())


def notebook_cells() -> dict[str, Any]:
    """The sources that Python knows and that are in no file, oldest first."""
    return {name: entry for name, entry in dict(linecache.cache).items() if entry[1:2] == (None,)}


@cache
def _parsed(source: str) -> ast.AST:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.parse("")


def _scopes_around(function: FunctionType) -> list[ast.AST]:
    """The function's own definition, then each that it lies in, then its file or cell."""

    def search(scope: ast.AST) -> list[ast.AST]:
        for node in _own_nodes(scope):
            if isinstance(node, _SCOPES):
                start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                if start == code.co_firstlineno and getattr(node, "name", "<lambda>") == code.co_name:
                    return [node, scope]
                if start <= code.co_firstlineno <= (node.end_lineno or 0) and (inner := search(node)):
                    return [*inner, scope]
        return []

    code = function.__code__
    return search(_parsed("".join(linecache.getlines(code.co_filename))))


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, _SCOPES):
            yield from _own_nodes(node)


def _changed_in(nodes: Iterator[ast.AST]) -> set[str]:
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


def _first_value(name: str, scopes: list[Any]) -> ast.expr | None:
    """Its default, or the nearest assignment outside the function; none if more code there fills it."""
    arguments = scopes[0].args
    for argument, default in zip(reversed(arguments.args), reversed(arguments.defaults)):
        if argument.arg == name:
            return default
    cells = [_parsed("".join(entry[2])) for entry in notebook_cells().values()]
    in_cell = any(cell is scopes[-1] for cell in cells)
    others = cells[::-1] if in_cell else []
    outside = (node for scope in scopes[1:] + others for node in _own_nodes(scope))
    if name in _changed_in(node for node in outside if not isinstance(node, ast.Global)):
        return None
    for scope in scopes[1:] + others:
        for node in reversed(list(_own_nodes(scope))):
            match node:
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    assigned = dict(zip(map(ast.unparse, targets), values))
                case (
                    ast.Assign(targets=[target], value=value)
                    | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    assigned = {ast.unparse(target): value}
                case _:
                    assigned = {}
            if name in assigned:
                return assigned[name]
    return None
