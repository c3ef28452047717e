"""Records as they stand in files: the bytes of a split, and the lines of a part file."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

from mrlab.errors import plural
from mrlab.formats.input_formats import SequenceFileInputFormat
from mrlab.formats.output_formats import TextOutputFormat
from mrlab.formats.readers import Place
from mrlab.formats.splits import FileSplit
from mrlab.io.codecs import codec_of
from mrlab.stages import Pair
from mrlab.trace.model import Trace
from mrlab.views.job.model import Node
from mrlab.views.text import LONGEST


def bytes_of(
    piece: FileSplit, format: Any, read: list[Node], rows: int, skip_to: int, whole: bool
) -> list[Node]:
    """The piece, cut where the records `read` begin and end. One that crosses a split is in two pieces' nodes.

    `whole` says whether those are all the records, and not just a sample.
    """
    places = [(node, at.start, at.end) for node in read if (at := node.place) and at.piece.path == piece.path]
    if codec_of(piece.path):  # Its offsets count decompressed bytes.
        return [Node("bytes", ("compressed",), [id for node, _, _ in places for id in node.ids])]
    places = [(node, start, end) for node, start, end in places if start < piece.end and end > piece.start]
    is_text = not isinstance(format, SequenceFileInputFormat)
    cuts = {
        at for _, start, end in places for at in (start, end) if max(piece.start, skip_to) <= at < piece.end
    }
    bounds = sorted({piece.start, piece.end} | cuts)
    is_long = len(bounds) > rows + 1
    nodes = []
    for start, end in pairwise([*bounds[:rows], piece.end] if is_long else bounds):
        held = [node for node, first, last in places if first < end and last > start]
        ids, size = [id for node in held for id in node.ids], plural(end - start, "byte")
        if end <= skip_to or end == piece.end and (is_long or not (whole or held)):
            nodes.append(Node("more", (f"+ {size}",), ids))
        else:
            data = _read(piece, start, min(end - start, LONGEST)) if is_text else b""
            text = data.decode(getattr(format, "encoding", "utf-8"), "backslashreplace").replace("\n", "↵")
            text = text or ("header" if not is_text and start == 0 and not held and whole else size)
            nodes.append(Node("bytes", (text,), ids, leads_to=held[0].leads_to if held else ()))
            nodes[-1].is_wrong = whole and len(held) != 1
    return nodes


def is_broken(place: Place) -> bool:
    """Whether a line that was read begins or ends in the middle of one in the file."""
    before, after = (
        _read(place.piece, max(place.start - 1, 0), 1),
        _read(place.piece, max(place.end - 1, 0), 2),
    )
    return place.start > 0 and before not in b"\r\n" or len(after) == 2 and after[0] not in b"\r\n"


def _read(piece: FileSplit, start: int, length: int) -> bytes:
    with suppress(OSError), piece.path.open("rb") as file:  # It may have gone since the run.
        file.seek(start)
        return file.read(length)
    return b""


def where(id: int, trace: Trace) -> str:
    """The place in its file of a record that was read, or of one that the job wrote."""
    record = trace.records[id]
    if at := record.place:
        return f"{at.piece.name} bytes {at.start}–{max(at.start, at.end - 1)}"
    task = (trace.reduces or trace.maps)[int(record.task[2:])]
    name, number = task.file_of(id - task.outputs[0])
    return f"record {number + 1:,} of {name}"


def as_written(pair: Pair, format: Any, trace: Trace) -> tuple[Any, ...]:
    """A text file holds what Java would print, such as 1.5E8 and true, and nothing for None."""
    if not isinstance(format.of_files, TextOutputFormat):
        return pair
    sides = zip(trace.output_types, pair)
    texts = (type.texts([side])[0].replace("\t", " ") for type, side in sides if side is not None)
    return tuple(texts) or ("",)
