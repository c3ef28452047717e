r"""Input as text in a box, and back.

A browser's text box turns CRLF into LF, takes no tab, and cannot hold bytes that are not UTF-8. So
those are spelled \r, \t and \xff, and each of several files comes under a line `==> name <==`.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from mrlab.errors import MRLabError, brief
from mrlab.stages import Pair
from mrlab.views.text import evaluated

MOST_EDITED = 20_000
"""A longer input gets no box."""
_ESCAPES = {b"\\": b"\\", b"t": b"\t", b"r": b"\r", b"n": b"\n"}
_SPELLED = {byte: "\\" + letter.decode() for letter, byte in _ESCAPES.items()}
_HEADING = re.compile(r"(?:^|\n)==> (.+) <==(?:\n|$)")


def files_as_text(files: Mapping[str, str | bytes]) -> str:
    r"""
    >>> print(files_as_text({"a": b"x\t\xff\r\n", "b": "y"}))
    ==> a <==
    x\t\xff\r
    <BLANKLINE>
    ==> b <==
    y
    """
    if list(files) == ["input.txt"]:
        return _escaped(files["input.txt"])
    return "\n".join(f"==> {name} <==\n{_escaped(content)}" for name, content in files.items())


def files_from_text(text: str) -> dict[str, bytes]:
    before, *rest = _HEADING.split(text)
    files = {"input.txt": before} if before or not rest else {}
    for name, content in zip(rest[::2], rest[1::2]):
        if name in files:
            raise MRLabError(f"Two files are called {brief(name)}. Rename one.")
        files[name] = content
    return {name: _unescaped(content) for name, content in files.items()}


def pairs_as_text(pairs: list[Pair]) -> str | None:
    """A line of Python for each pair, or None if that would not give the same pairs back."""
    text = "\n".join(f"{key!r}, {value!r}" for key, value in pairs[:MOST_EDITED])
    with suppress(MRLabError):
        if len(text) <= MOST_EDITED and pairs_from_text(text) == list(map(tuple, pairs)):
            return text
    return None


def pairs_from_text(text: str) -> list[Pair]:
    pairs = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        if not isinstance(pair := evaluated(line), tuple) or len(pair) != 2:
            raise MRLabError(f"{brief(line)} is not a pair. Write a key and a value on each line: 'ant', 1")
        pairs.append(pair)
    return pairs


def _escaped(content: str | bytes) -> str:
    def spelled(match: re.Match[str]) -> str:
        raw = match[0].encode(errors="surrogateescape")
        return _SPELLED.get(raw) or "".join(f"\\x{byte:02x}" for byte in raw)

    text = content if isinstance(content, str) else content.decode(errors="surrogateescape")
    return re.sub(r"(?m)[\\\x00-\x09\x0b-\x1f\x7f\ufeff\udc80-\udcff]|^=(?==> )", spelled, text)


def _unescaped(text: str) -> bytes:
    def meant(match: re.Match[bytes]) -> bytes:
        return _ESCAPES.get(match[1]) or bytes.fromhex(match[1][1:].decode())

    return re.sub(rb"\\([\\trn]|x[0-9a-fA-F]{2})", meant, text.encode(errors="replace"))
