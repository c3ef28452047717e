"""What a function's bytecode tells: the names that it uses, and those that it changes."""

import dis
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType

_GROWS = {"add", "append", "appendleft", "extend", "insert", "setdefault", "update"}


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def names_used(code: CodeType) -> list[str]:
    """The names of globals and attributes, also in inner functions.

    >>> names_used(compile("seen.add(word)", "", "exec"))
    ['seen', 'add', 'word']
    """
    return list(dict.fromkeys(name for inner in _nested(code) for name in inner.co_names))


def attributes_used(code: CodeType) -> set[str]:
    steps = (step for inner in _nested(code) for step in dis.get_instructions(inner))
    return {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}


def names_filled(code: CodeType) -> set[str]:
    """The names of containers that the code adds to.

    >>> sorted(names_filled(compile("seen.add(word); ids[word] = table[word]", "", "exec")))
    ['ids', 'seen']
    """
    filled = set()
    for inner in _nested(code):
        steps = [(step, step.positions[::2]) for step in dis.get_instructions(inner) if step.positions]
        named = [(step.argval, start) for step, start in steps if isinstance(step.argval, str)]
        # `a.b[c] = d` and `a.b.add(c)` start in the source where the name of their container does.
        starts = {start for step, start in steps if step.opname == "STORE_SUBSCR"}
        starts |= {start for name, start in named if name in _GROWS}
        filled |= {name for name, start in named if start in starts}
    return filled - _GROWS


def names_assigned(code: CodeType) -> set[str]:
    """The names of globals, closure variables and attributes (but those of `self`) that the code sets."""
    return {
        step.argval
        for inner in _nested(code)
        for before, step in pairwise(dis.get_instructions(inner))
        if step.opname in ("STORE_GLOBAL", "STORE_DEREF")
        or (step.opname == "STORE_ATTR" and before.argval != "self")
    }
