"""Web pages that need nothing beside them, and saving them without harm to other files."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from html import escape, unescape
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from mrlab.errors import MRLabError
from mrlab.io.paths import local_path, writing

_STYLE = """
:root { color-scheme: only light }
body { font: 16px/1.55 system-ui, sans-serif; color: #1b1f24; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
pre, code { font-family: ui-monospace, Consolas, Menlo, monospace; font-size: .9em }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .5em 0 }
table { border-collapse: collapse; margin: .7em 0 }
th, td { border: 1px solid #c9ced6; padding: .2em .6em; text-align: left; vertical-align: top }
td { font-size: .92em; word-break: keep-all }
img { max-width: 100%; height: auto }
"""
_ON_PAPER = "@media print { body { font-size: 10.5pt; margin: 0; max-width: none } nav { display: none } }"


class Prose(IPythonRenderer):
    """Markdown as Jupyter reads it. Formulas become MathML, which a browser sets without a script."""

    def __init__(self, **options: Any) -> None:
        super().__init__(escape=False, **options)

    def html(self, text: str) -> str:
        return MarkdownWithMath(renderer=self).render(text)

    def heading(self, text: str, level: int, **attributes: Any) -> str:
        name = re.sub(r"<[^>]*>", "", text).replace(" ", "-")  # As JupyterLab names them.
        return f'<h{level} id="{name}">{text}</h{level}>\n'

    def codespan(self, text: str) -> str:
        """A setting's long name may break after a dot."""
        return re.sub(r"\.(?=[a-z])", ".<wbr>", super().codespan(text))

    def inline_math(self, body: str) -> str:
        return _formula(body, "inline")

    def block_math(self, body: str) -> str:
        return _formula(body, "block")


def _formula(latex: str, display: str) -> str:
    try:
        formula = convert_to_element(latex, display=display)
    except Exception:  # It has a class for each way in which LaTeX can be wrong.
        return escape(f"${latex}$")
    for part in formula.iter():  # Symbols come as character references, and are to be escaped only once.
        part.text = unescape(part.text or "")
    return tostring(formula, encoding="unicode")


def page(title: str, body: str, style: str = "") -> str:
    """A whole page. Its policy forbids the browser to run a script or to fetch anything."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}{style}{_ON_PAPER}</style>\n</head>\n"
        f"<body>\n{body}\n</body>\n</html>\n"
    )


def save_pages(pages: Mapping[str, str], folder: str | Path) -> list[Path]:
    """Write each page under its file name. Only a page that mrlab wrote, and nobody edited, is replaced."""
    folder = local_path(folder)
    check_free(folder, pages, _is_untouched)
    for name, text in pages.items():
        with writing(folder / name, "a page that mrlab wrote", b"^<!DOCTYPE html>") as file:
            file.write(text.encode() + _seal(text.encode()))
    return [folder / name for name in pages]


def check_free(folder: Path, names: Iterable[str], is_ours: Callable[[Path], bool]) -> None:
    """Look at every name before any is written, so that a refusal leaves the folder as it was."""
    paths = {name: folder / name for name in names if os.path.lexists(folder / name)}
    if taken := [name for name, path in paths.items() if path.is_symlink() or not is_ours(path)]:
        raise MRLabError(
            f"{folder} already holds {', '.join(taken[:5])}, which this command did not write or which has been "
            "edited since. Nothing was written. Move it away, or name another folder."
        )


def _seal(content: bytes) -> bytes:
    return f"<!-- mrlab {hashlib.sha256(content).hexdigest()} -->\n".encode()


def _is_untouched(path: Path) -> bool:
    data = path.read_bytes() if path.is_file() else b""
    content = data[: -len(_seal(b""))]
    return data == content + _seal(content)
