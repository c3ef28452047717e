"""What a function's bytecode tells: the names that it uses, and those that it changes."""

import dis
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType
from typing import Any

_GROWS = {"add", "append", "appendleft", "extend", "insert", "setdefault", "update"}
_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names(step: dis.Instruction) -> list[str]:
    """From Python 3.13, one step may name two locals. It has the position of the first alone."""
    if "FAST" in step.opname and isinstance(step.argval, tuple):
        return list(step.argval)
    return [step.argval] if isinstance(step.argval, str) else []


def names_used(code: CodeType) -> list[str]:
    """The names of globals and attributes, also in inner functions.

    >>> names_used(compile("seen.add(word)", "", "exec"))
    ['seen', 'add', 'word']
    """
    return list(dict.fromkeys(name for inner in _nested(code) for name in inner.co_names))


def attributes_used(code: CodeType) -> set[str]:
    steps = (step for inner in _nested(code) for step in dis.get_instructions(inner))
    return {step.argval for step in steps if step.opname in _ATTRIBUTE}


def names_filled(code: CodeType) -> set[str]:
    """The names of containers that the code adds to.

    >>> sorted(names_filled(compile("seen.add(word); ids[word] = table[word]", "", "exec")))
    ['ids', 'seen']
    """
    filled: set[str] = set()
    for inner in _nested(code):
        # `a.b[c] = d` and `a.b.add(c)` start in the source where the name of their container does.
        starting: dict[Any, set[str]] = defaultdict(set)
        unplaced: list[str] = []
        for step in dis.get_instructions(inner):
            start, names = step.positions and step.positions[::2], _names(step)
            if step.opname == "STORE_SUBSCR" or (step.opname in _ATTRIBUTE and step.argval in _GROWS):
                filled.update(starting[start] or unplaced)
            else:
                starting[start].update(names[:1])
                unplaced = names[1:] or unplaced
    return filled


def names_assigned(code: CodeType) -> set[str]:
    """The names of globals, closure variables and attributes (but those of `self`) that the code sets."""
    return {
        step.argval
        for inner in _nested(code)
        for before, step in pairwise(dis.get_instructions(inner))
        if step.opname in ("STORE_GLOBAL", "STORE_DEREF")
        or (step.opname == "STORE_ATTR" and _names(before)[-1:] != ["self"])
    }
