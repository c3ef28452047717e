"""The lessons as web pages that read offline: their text, code, saved outputs and still pictures."""

import base64
import json
import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import mistune
from bs4 import BeautifulSoup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from mrlab.course.export_pages import page, save_pages
from mrlab.course.lessons import lessons_folder
from mrlab.errors import MRLabError

_CODE = HtmlFormatter(cssclass="code")
_DOT = re.compile(r"\.(?=\w[^<>]*</code>)")
_STYLE = (
    _CODE.get_style_defs(".code")
    + """
nav { display: flex; flex-wrap: wrap; gap: 1.5em; margin: 1em 0; padding: .4em 0; border-block: 1px solid #c9ced6 }
.code { border: 1px solid #dde1e6; border-radius: 4px; padding: .2em .8em; margin-top: 1em }
.code pre { line-height: 1.4 }
.output { margin: .4em 0 1em; overflow-x: auto }
.output > pre { padding: 0 .9em }
li { margin: .3em 0 }
"""
)
_NOTE = "<p>The pictures here are stills. To play with them and check your answers, run <code>mrlab lab</code>.</p>"


def export_lessons(folder: str | Path, source: str | Path | None = None) -> list[Path]:
    """Write a page for each notebook in `source` (by default, the course), the glossary and index.html."""
    source = Path(source or lessons_folder())
    if not (notebooks := sorted(source.glob("*.ipynb"))):
        raise MRLabError(f"There are no notebooks in {source}. Name the folder that holds the lessons.")
    bodies = {f"{path.stem}.html": _notebook(path) for path in notebooks}
    glossary = lessons_folder().parent / "docs" / "glossary.md"
    bodies["glossary.html"] = _markdown(glossary.read_text("utf-8"))
    soups = {name: BeautifulSoup(body, "html.parser") for name, body in bodies.items()}
    titles = {name: soup.h1.text if soup.h1 else name for name, soup in soups.items()}

    contents = "".join(f"<li>{_link(name, title)}</li>" for name, title in titles.items())
    pages = {"index.html": page("mrlab", f"<h1>mrlab: the lessons</h1>{_NOTE}<ul>{contents}</ul>", _STYLE)}
    names = list(titles)
    for at, (name, soup) in enumerate(soups.items()):
        _make_offline(soup, names)
        links = [_link("index.html", "Contents"), _link("glossary.html", "Glossary")]
        links += [_link(other, f"← {titles[other]}") for other in names[:at][-1:]]
        links += [_link(other, f"{titles[other]} →") for other in names[at + 1 : at + 2]]
        navigation = f"<nav>{''.join(links)}</nav>"
        pages[name] = page(titles[name], f"{navigation}\n{soup}\n{navigation}{_NOTE}", _STYLE)
    return save_pages(pages, Path(folder))


def _notebook(path: Path) -> str:
    parts = []
    for cell in json.loads(path.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            parts.append(_markdown(source))
        elif cell["cell_type"] == "code":
            parts.append(highlight(source, PythonLexer(), _CODE))
            parts += [
                f'<div class="output">{shown}</div>' for shown in map(_output, cell["outputs"]) if shown
            ]
    return "\n".join(parts)


def _output(output: dict[str, Any]) -> str:
    """The richest form of an output that needs no script. A widget's still picture is an output of its own."""
    data = output.get("data") or {"text/plain": output.get("text") or "\n".join(output.get("traceback", ()))}
    if "application/vnd.jupyter.widget-view+json" in data:
        return ""
    if "text/html" in data:
        return "".join(data["text/html"])
    if "text/markdown" in data:
        return _markdown("".join(data["text/markdown"]))
    text = escape(re.sub(r"\x1b\[[0-9;]*m", "", "".join(data.get("text/plain", ""))))
    if "image/svg+xml" in data:
        encoded = base64.b64encode("".join(data["image/svg+xml"]).encode()).decode()
        return f'<img alt="{text}" src="data:image/svg+xml;base64,{encoded}">'
    if "image/png" in data:
        return f'<img alt="{text}" src="data:image/png;base64,{escape("".join(data["image/png"]))}">'
    return f"<pre>{text}</pre>"


def _make_offline(soup: BeautifulSoup, names: list[str]) -> None:
    """Point links at the other pages. A link to a file that is not exported becomes plain text."""
    for script in soup.select("script"):
        script.decompose()
    for heading in soup.select("h1, h2, h3"):
        heading["id"] = heading.text.replace(" ", "-")  # As JupyterLab names them.
    for link in soup.select("a[href]"):
        address = urlsplit(str(link["href"]))
        if address.scheme or not address.path:
            continue
        if (name := f"{Path(address.path).stem}.html") in names:
            link["href"] = address._replace(path=name).geturl()
        else:
            link.unwrap()


def _markdown(text: str) -> str:
    """In a table, a setting's long name may break after a dot."""
    return re.sub(r"<td\b.*</td>", lambda cell: _DOT.sub(".<wbr>", cell[0]), str(mistune.html(text)))


def _link(name: str, text: str) -> str:
    return f'<a href="{escape(name)}">{escape(text)}</a>'
