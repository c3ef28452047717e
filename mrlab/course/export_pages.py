"""Web pages that need nothing beside them, and saving them without harm to other files."""

import hashlib
import os
from collections.abc import Mapping
from html import escape
from pathlib import Path

from mrlab.errors import MRLabError
from mrlab.runtime.scratch import staging_folder

_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1b1f24; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
pre, code { font-family: ui-monospace, Consolas, Menlo, monospace; font-size: .9em }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .5em 0 }
table { border-collapse: collapse; margin: .7em 0 }
th, td { border: 1px solid #c9ced6; padding: .2em .6em; text-align: left; vertical-align: top }
td { font-size: .92em; word-break: keep-all }
img { max-width: 100%; height: auto }
@media print { body { font-size: 10.5pt; margin: 0; max-width: none } nav { display: none } }
"""


def page(title: str, body: str, style: str = "") -> str:
    """A whole page. Its policy forbids the browser to run a script or to fetch anything."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}{style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def save_pages(pages: Mapping[str, str], folder: Path) -> list[Path]:
    """Write each page under its file name. Only a page that mrlab wrote, and nobody edited, is replaced."""
    paths = [folder / name for name in pages]
    try:
        if taken := [path.name for path in paths if os.path.lexists(path) and not _is_untouched(path)]:
            raise MRLabError(
                f"{folder} already holds {', '.join(taken)}, which mrlab did not write or which has been "
                "edited since. Nothing was written. Move it away, or name another folder."
            )
        with staging_folder(folder) as staging:
            for name, text in pages.items():
                (staging / name).write_bytes(text.encode() + _seal(text.encode()))
            for path in paths:
                (staging / path.name).replace(path)
    except OSError as error:
        raise MRLabError(
            f"Cannot write in {folder}: {error}. Name a folder that you may write in."
        ) from error
    return paths


def _seal(content: bytes) -> bytes:
    return f"<!-- mrlab {hashlib.sha256(content).hexdigest()} -->\n".encode()


def _is_untouched(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    data = path.read_bytes()
    content = data[: -len(_seal(b""))]
    return data == content + _seal(content)
