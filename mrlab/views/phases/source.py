"""The source of a stage, highlighted."""

import html
import importlib
import inspect
import pkgutil
import textwrap
from contextlib import suppress
from itertools import groupby
from typing import Any

from pygments import lex, token
from pygments.lexers import PythonLexer

from mrlab import io, runtime, stages
from mrlab.errors import MRLabError, brief, did_you_mean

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
        found = _named(what) if isinstance(what, str) else what
        self.text = _source_of(found)
        module = found.__name__ if inspect.ismodule(found) else getattr(found, "__module__", "")
        self.file = module.replace(".", "/") + ".py" if module.startswith("mrlab.") else ""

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


def _named(name: str) -> Any:
    modules = {
        module.name: f"{package.__name__}.{module.name}"
        for package in (io, runtime, stages)
        for module in pkgutil.iter_modules(package.__path__)
    }
    first, *inner = name.split(".")
    if first not in modules:
        known = ", ".join(short for short, whole in modules.items() if whole.startswith(stages.__name__))
        raise MRLabError(
            f"No stage is called {brief(first)}.{did_you_mean(first, modules)} The stages: {known}."
        )
    found = importlib.import_module(modules[first])
    for part in inner:
        if not hasattr(found, part):
            raise MRLabError(f"There is no {brief(part)} in {first}.{did_you_mean(part, dir(found))}")
        found = getattr(found, part)
    return found


def _source_of(code: Any) -> str:
    with suppress(OSError, TypeError):
        return textwrap.dedent(
            inspect.getsource(getattr(code, "fget", code))
        )  # A property's is its getter's.
    # Python cannot find a class that was written in a notebook's cell, but it can find the methods.
    if inspect.isclass(code) and (methods := list(filter(inspect.isfunction, vars(code).values()))):
        bases = ", ".join(base.__name__ for base in code.__bases__)
        body = textwrap.indent("\n".join(map(_source_of, methods)), "    ")
        return f"class {code.__name__}({bases}):\n{body}"
    raise MRLabError(f"Python has no source for {brief(code)}. Give a stage's name, a function or a class.")
