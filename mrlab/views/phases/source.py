"""The source of a stage, highlighted."""

import ast
import difflib
import html
import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from pygments import lex, token
from pygments.lexers import PythonLexer

from mrlab.errors import MRLabError, brief

FOLDERS = "stages", "formats", "runtime", "io"
"""Where a name is looked for, in order."""

# Each colour is JupyterLab's, which follows the theme, or else one that can be read on white and on black.
_COLOURS = [
    (token.Comment, "comment", "#5f8787"), (token.String, "string", "#c75646"),
    (token.Keyword, "keyword", "#2e8b3d"), (token.Operator.Word, "keyword", "#2e8b3d"),
    (token.Number, "number", "#2e8b3d"), (token.Name.Function, "def", "#3b78d8"),
    (token.Name.Class, "def", "#3b78d8"), (token.Name.Decorator, "meta", "#a35bd6"),
]  # fmt: skip


class Source:
    """Python source, which a notebook shows in colour."""

    def __init__(self, what: Any) -> None:
        if isinstance(what, str):
            name = _nearest(what)
            self.file, self.text = _named_sources()[name]
            if what not in (name, name.partition(".")[2]):
                self.text = f"# There is no {brief(what)}. The nearest is {name!r}:\n{self.text}"
        else:
            module = what.__name__ if inspect.ismodule(what) else getattr(what, "__module__", "")
            self.file = module.replace(".", "/") + ".py" if module.startswith("mrlab.") else ""
            self.text = _source_of(what)

    def _repr_html_(self) -> str:
        runs = groupby(lex(self.text, PythonLexer()), lambda found: _style(found[0]))
        texts = ((style, html.escape("".join(text for _, text in run), quote=False)) for style, run in runs)
        code = "".join(f'<span style="{style}">{text}</span>' if style else text for style, text in texts)
        title = f"<b>{html.escape(self.file)}</b>\n\n" if self.file else ""
        style = "font-size:14px;line-height:1.35;margin:0;white-space:pre-wrap"
        return f'<pre class="mr-source" style="{style}">{title}{code}</pre>'

    def __repr__(self) -> str:
        return self.text


def _style(kind: Any) -> str:
    for parent, name, colour in _COLOURS:
        if kind in parent:
            return f"color:{colour};color:var(--jp-mirror-editor-{name}-color,{colour})"
    return ""


def _nearest(name: str) -> str:
    """The name itself, or the same in another file, or what it was part of, or the one most like it."""
    known = list(_named_sources())
    steps = name.split(".")
    moved = [other for other in known if other.partition(".")[2] in (name, name.partition(".")[2] or name)]
    around = [".".join(steps[:count]) for count in range(len(steps) - 1, 0, -1)]
    is_private = steps[-1].startswith("_")  # Then a namesake elsewhere is something else.
    found = [other for other in [name, *moved * (not is_private), *around] if other in known]
    return (found or difflib.get_close_matches(name[:100], known, cutoff=0))[0]


@cache
def _named_sources() -> dict[str, tuple[str, str]]:
    """The file and text of each module, class and function. They are read, as not all can be imported everywhere."""
    found: dict[str, tuple[str, str]] = {}
    for folder in FOLDERS:
        for file in sorted(files("mrlab").joinpath(folder).iterdir(), key=str):
            if file.name.endswith(".py") and not file.name.startswith("_"):
                text = file.read_text(encoding="utf-8")
                for name, code in _definitions(file.name[:-3], ast.parse(text), text.splitlines(True)):
                    found.setdefault(name, (f"mrlab/{folder}/{file.name}", code))
    return found


def _definitions(name: str, node: Any, lines: list[str]) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Module):
        yield name, "".join(lines)
    else:
        first = min(part.lineno for part in [node, *node.decorator_list])
        yield name, textwrap.dedent("".join(lines[first - 1 : node.end_lineno]))
    for inner in node.body:
        if isinstance(inner, ast.ClassDef | ast.FunctionDef):
            yield from _definitions(f"{name}.{inner.name}", inner, lines)


def _source_of(code: Any) -> str:
    with suppress(OSError, TypeError):  # A property's source is its getter's.
        return textwrap.dedent(inspect.getsource(getattr(code, "fget", code)))
    # Python cannot find a class that was written in a notebook's cell, but it can find the methods.
    if inspect.isclass(code) and (methods := list(filter(inspect.isfunction, vars(code).values()))):
        bases = ", ".join(base.__name__ for base in code.__bases__)
        body = textwrap.indent("\n".join(map(_source_of, methods)), "    ")
        return f"class {code.__name__}({bases}):\n{body}"
    raise MRLabError(f"Python has no source for {brief(code)}. Give a stage's name, a function or a class.")
