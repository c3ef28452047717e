"""Cutting a file into lines, each with the byte offset at which it starts. Hadoop: LineReader."""

import codecs
import re
import sys
from collections.abc import Iterator
from itertools import accumulate, chain, repeat
from operator import add
from pathlib import Path

from mrlab.errors import MRLabError
from mrlab.io.codecs import CHUNK, read_chunks
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE

BOM = "\ufeff"
_ENCODINGS = (
    "Name its encoding on the input format: encoding='gbk' (Chinese Windows), 'cp1252' (Western Windows), "
    "'utf-16' (with a BOM) or 'utf-16-le', say."
)
_NOT_TEXT = {
    b"SEQ\x06": "It is a SequenceFile: read it with SequenceFileInputFormat().",
    b"\x1f\x8b": "It is compressed with gzip: end its name with .gz.",
}


def encoding_named(encoding: str) -> str:
    """Python's own name for an encoding."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise MRLabError(
            f"Unknown encoding {encoding!r}. Try 'utf-8', 'gbk', 'cp1252' or 'utf-16'."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def can_start_anywhere(encoding: str, delimiter: str | None) -> bool:
    """Whether the bytes of a line end are sure to be one, without reading all that comes before."""
    name = encoding_named(encoding)
    shifts = name.startswith(("iso2022", "hz", "utf-7"))
    return name == "utf-8" or (not delimiter and not shifts and "\r\n".encode(name) == b"\r\n")


def next_line_start(path: Path, start: int, delimiter: bytes | None) -> int | None:
    """Where a line starts after the first line end that lies at or after `start`."""
    width = len(delimiter or b"\r\n")
    with path.open("rb") as file:
        # In "\n\n\n", which two are the delimiter? Go back to where none is cut, and count from there.
        at = start
        while delimiter and at:
            near = file.seek(max(at - width + 1, 0))
            if (cut := file.read(at - near + width - 1).find(delimiter)) < 0 or near + cut >= at:
                break
            at = near + cut
        pattern = re.compile(re.escape(delimiter) if delimiter else rb"\r\n?|\n")
        while data := (file.seek(at), file.read(4096 + width))[1]:
            step = 4096
            for match in pattern.finditer(data):
                if match.start() < 4096:
                    if at + match.start() >= start:
                        return at + match.end()
                    step = max(step, match.end())
            at += step
    return None


def read_lines(
    path: Path, offset: int = 0, encoding: str = "utf-8", delimiter: str | None = None, chunk: int = CHUNK
) -> Iterator[tuple[list[int], list[str]]]:
    """From `offset` on, yield (bounds, lines): line i runs from bounds[i] to bounds[i + 1], with its end."""
    encoding = encoding_named(encoding)
    signature = len("".encode(encoding))  # The BOM that Python's UTF-16 hides in reading and adds in writing.
    hidden = signature
    waiting: list[str] = []
    waiting_size, tail = 0, ""
    for text, last in _decoded(path, offset, encoding, chunk):
        waiting.append(text)
        tail = tail[-len(delimiter or "\r") :] + text
        if not last and not (delimiter in tail if delimiter else "\n" in tail or "\r" in tail):
            if (waiting_size := waiting_size + sys.getsizeof(text)) > LARGEST_RECORD:
                raise MRLabError(
                    f"A line of {path.name} near offset {offset} is {TOO_LARGE}. Is it really text?"
                )
            continue
        text = "".join(waiting)
        held = "\r" if text.endswith("\r") and not delimiter and not last else ""  # An LF may follow.
        lines, ends = _cut(text[: len(text) - len(held)], delimiter)
        rest = lines.pop() + held
        waiting, waiting_size = [rest], 0
        if last and rest and (offset or lines or rest != BOM):
            lines.append(rest)
            ends.append("")
        if not lines:
            continue
        if encoding == "utf-8" and text.isascii():
            sizes = list(map(add, map(len, lines), map(len, ends)))
        else:
            encoded = map(str.encode, map(add, lines, ends), repeat(encoding))
            sizes = [len(line) - signature for line in encoded]
        sizes[0] += hidden
        if offset == 0:
            lines[0] = lines[0].removeprefix(BOM)
        bounds = list(accumulate(sizes, initial=offset))
        offset, hidden = bounds[-1], 0
        yield bounds, lines


def _cut(text: str, delimiter: str | None) -> tuple[list[str], list[str]]:
    """The pieces of the text, and what ended each but the last."""
    if not delimiter:
        if "\r" not in text:
            delimiter = "\n"
        elif text.count("\r") == text.count("\n") == text.count("\r\n"):
            delimiter = "\r\n"
        else:
            parts = re.split(r"(\r\n?|\n)", text)
            return parts[::2], parts[1::2]
    lines = text.split(delimiter)
    return lines, [delimiter] * (len(lines) - 1)


def _decoded(path: Path, offset: int, encoding: str, size: int) -> Iterator[tuple[str, bool]]:
    """The text of each chunk, and whether the file ends there."""
    decoder = codecs.getincrementaldecoder(encoding)()
    for chunk in chain(filter(None, read_chunks(path, offset, size)), [b""]):
        offset += len(chunk)
        try:
            yield decoder.decode(chunk, final=not chunk), not chunk
        except UnicodeError as error:
            at = offset - len(error.object) + error.start if isinstance(error, UnicodeDecodeError) else 0
            head = next(read_chunks(path, size=4), b"")
            advice = next(
                (advice for start, advice in _NOT_TEXT.items() if head.startswith(start)), _ENCODINGS
            )
            raise MRLabError(
                f"{path.name} is not valid {encoding.upper()} at offset {at}. {advice}"
            ) from error
