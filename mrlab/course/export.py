"""The lessons as web pages that read offline: their text, code, saved outputs and still pictures."""

import json
import re
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from nbconvert.filters import strip_ansi, text_base64
from pygments.formatters import HtmlFormatter

from mrlab.course.export_pages import Prose, page, save_pages
from mrlab.course.handout import MANUAL, course_files, notebooks_among
from mrlab.errors import MRLabError

_STYLE = (
    HtmlFormatter().get_style_defs(".highlight")
    + """
nav { display: flex; flex-wrap: wrap; gap: 1.5em; margin: 1em 0; padding: .4em 0; border-block: 1px solid #c9ced6 }
.highlight { border: 1px solid #dde1e6; border-radius: 4px; padding: .2em .8em; margin-top: 1em }
.output { margin: .4em 0 1em; overflow-x: auto }
.output > pre { padding: 0 .9em }
.mr-wake { display: none }
li { margin: .3em 0 }
"""
)
_NOTE = "<p>The pictures here are stills. To play with them and check your answers, run <code>mrlab lab</code>.</p>"


def export_lessons(folder: str | Path, source: str | Path | None = None) -> list[Path]:
    """Write index.html, and a page for each notebook in `source` (by default, the course) and of the `MANUAL`."""
    files = course_files(source)
    paths: dict[str, Path] = {}
    for name in *notebooks_among(files), *MANUAL:  # A teacher's rules.ipynb beats the manual's rules.md.
        paths.setdefault(f"{Path(name).stem}.html", files[name])
    names = list(paths)
    bodies = {name: _relinked(_body(path), names) for name, path in paths.items()}
    titles = {name: _title(body) or name for name, body in bodies.items()}

    contents = "".join(f"<li>{_link(name, title)}</li>" for name, title in titles.items())
    pages = {"index.html": page("mrlab", f"<h1>mrlab: the lessons</h1>{_NOTE}<ul>{contents}</ul>", _STYLE)}
    for at, name in enumerate(names):
        links = [_link("index.html", "Contents"), _link("glossary.html", "Glossary")]
        links += [_link(other, f"← {titles[other]}") for other in names[:at][-1:]]
        links += [_link(other, f"{titles[other]} →") for other in names[at + 1 : at + 2]]
        navigation = f"<nav>{''.join(links)}</nav>"
        pages[name] = page(titles[name], f"{navigation}\n{bodies[name]}\n{navigation}{_NOTE}", _STYLE)
    return save_pages(pages, folder)


def _body(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
        cells = (
            json.loads(text)["cells"]
            if path.suffix == ".ipynb"
            else [{"cell_type": "markdown", "source": text}]
        )
        return "\n".join(_cell(cell, path.parent) for cell in cells)
    except (ValueError, KeyError, TypeError) as error:
        raise MRLabError(f"Cannot read {path}: {error}. Open it in JupyterLab, and save it again.") from error


def _cell(cell: dict[str, Any], folder: Path) -> str:
    prose = Prose(attachments=cell.get("attachments"), embed_images=True, path=str(folder))
    source = "".join(cell["source"])
    if cell["cell_type"] != "code":
        return prose.html(source) if cell["cell_type"] == "markdown" else ""
    outputs = (_output(output, prose) for output in cell["outputs"])
    return prose.block_code(source, "python") + "".join(
        f'<div class="output">{o}</div>' for o in outputs if o
    )


def _output(output: dict[str, Any], prose: Prose) -> str:
    """The richest form of an output that needs no script. A widget's still picture is an output of its own."""
    data = output.get("data") or {"text/plain": output.get("text") or "\n".join(output.get("traceback", ()))}
    if "application/vnd.jupyter.widget-view+json" in data:
        return ""
    if "text/html" in data:  # The page's policy would not run a script anyway.
        return re.sub(r"(?is)<script\b.*?</script>", "", "".join(data["text/html"]))
    if "text/markdown" in data:
        return prose.html("".join(data["text/markdown"]))
    text = escape(strip_ansi("".join(data.get("text/plain", ""))))
    for kind in "image/svg+xml", "image/png", "image/jpeg":
        if image := "".join(data.get(kind, "")):
            encoded = text_base64(image) if kind == "image/svg+xml" else escape(image)
            return f'<img alt="{text}" src="data:{kind};base64,{encoded}">'
    return f"<pre>{text}</pre>"


def _relinked(body: str, names: list[str]) -> str:
    """Point links at the other pages. A link to a file that is not exported becomes plain text."""

    def relink(link: re.Match[str]) -> str:
        address = urlsplit(unescape(link[1]))
        if address.scheme or address.netloc or not address.path:
            return link[0]
        name = f"{Path(unquote(address.path)).stem}.html"
        part = f"#{escape(address.fragment)}" if address.fragment else ""
        return f'<a href="{quote(name)}{part}">{link[2]}</a>' if name in names else link[2]

    return re.sub(r'(?s)<a href="([^"]*)"[^>]*>(.*?)</a>', relink, body)


def _title(body: str) -> str:
    heading = re.search(r"(?s)<h1.*?</h1>", body)
    return unescape(re.sub(r"<[^>]*>", "", heading[0])) if heading else ""


def _link(name: str, text: str) -> str:
    return f'<a href="{quote(name)}">{escape(text)}</a>'
