"""The source of a stage, highlighted."""

import difflib
import html
import inspect
import pkgutil
import textwrap
from contextlib import suppress
from importlib import import_module
from typing import Any

from pygments import highlight, token
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from pygments.style import Style

import mrlab
from mrlab.errors import MRLabError, brief

FOLDERS = "stages", "formats", "runtime", "io"
"""Where a name is looked for, in order."""
_CLASSES: dict[str, Any] = dict(inspect.getmembers(mrlab, inspect.isclass))


class _Colours(Style):  # type: ignore[misc]
    """Each can be read on white and on black."""

    styles = {
        token.Comment: "#5f8787", token.String: "#c75646", token.Keyword: "#2e8b3d", token.Number: "#2e8b3d",
        token.Operator.Word: "#2e8b3d", token.Name.Function: "#3b78d8", token.Name.Class: "#3b78d8",
    }  # fmt: skip


class Source:
    """Python source, which a notebook shows in colour."""

    def __init__(self, what: Any) -> None:
        code = _nearest(what) if isinstance(what, str) else what
        module = code.__name__ if inspect.ismodule(code) else getattr(code, "__module__", "")
        self.file = module.replace(".", "/") + ".py" if module.startswith("mrlab.") else ""
        self.text = _source_of(code)
        name = ".".join(filter(None, [module.rpartition(".")[2], getattr(code, "__qualname__", "")]))
        if isinstance(what, str) and what not in (name, name.partition(".")[2]):
            self.text = f"# There is no {brief(what)}. The nearest is {name!r}:\n{self.text}"

    def _repr_html_(self) -> str:
        code = highlight(self.text, PythonLexer(), HtmlFormatter(style=_Colours, nowrap=True, noclasses=True))
        title = f"<b>{html.escape(self.file)}</b>\n\n" if self.file else ""
        style = "font-size:14px;line-height:1.35;margin:0;white-space:pre-wrap"
        return f'<pre class="mr-source" style="{style}">{title}{code}</pre>'

    def __repr__(self) -> str:
        return self.text


def _nearest(name: str) -> Any:
    """As much of a dotted name as exists. Its file may be misspelt, and a public class is found in any file."""
    first, *steps = name.split(".")
    if public := [step for step in (first, *steps) if step in _CLASSES]:
        code, steps = _CLASSES[public[0]], name.partition(public[0])[2].split(".")[1:]
    else:
        folders = {
            module.name: folder
            for folder in reversed(FOLDERS)
            for module in pkgutil.iter_modules(import_module(f"mrlab.{folder}").__path__)
        }
        file = difflib.get_close_matches(first[:100], folders, cutoff=0)[0]
        code = import_module(f"mrlab.{folders[file]}.{file}")
    for step in steps:
        inner = getattr(code, step, None)
        inner = getattr(inner, "fget", inner)  # A property's source is its getter's.
        if not (inspect.isclass(inner) or inspect.isfunction(inner) or inspect.ismethod(inner)):
            break
        code = inner
    return code


def _source_of(code: Any) -> str:
    with suppress(OSError, TypeError):  # A property's source is its getter's.
        return textwrap.dedent(inspect.getsource(getattr(code, "fget", code)))
    # Python cannot find a class that was written in a notebook's cell, but it can find the methods.
    if inspect.isclass(code) and (methods := list(filter(inspect.isfunction, vars(code).values()))):
        bases = ", ".join(base.__name__ for base in code.__bases__)
        body = textwrap.indent("\n".join(map(_source_of, methods)), "    ")
        return f"class {code.__name__}({bases}):\n{body}"
    raise MRLabError(f"Python has no source for {brief(code)}. Give a stage's name, a function or a class.")
