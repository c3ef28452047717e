"""Records as they stand in files: the bytes of a split, and the lines of a part file."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

from mrlab.errors import plural
from mrlab.formats.input_formats import SequenceFileInputFormat, TextInputFormat
from mrlab.formats.output_formats import TextOutputFormat
from mrlab.formats.readers import Place
from mrlab.formats.splits import FileSplit
from mrlab.io.codecs import codec_of
from mrlab.stages import Pair
from mrlab.trace.model import Trace
from mrlab.views.job.model import Node
from mrlab.views.text import LONGEST


def bytes_of(piece: FileSplit, format: Any, drawn: list[Node], trace: Trace) -> list[Node]:
    """The piece, cut where the `drawn` records begin and end. One that crosses a split is in two pieces."""
    tasks = [task for task in trace.maps if any(one.path == piece.path for one in task.pieces)]
    read = (trace.records[id] for task in tasks for id in task.inputs)
    places = [(one.id, at) for one in read if (at := one.place) and at.piece.path == piece.path]
    if codec_of(piece.path):  # Its offsets count decompressed bytes.
        return [Node("bytes", ("compressed",), [id for id, _ in places])]
    shown = [(node, at) for node in drawn if (at := node.place) and at.piece.path == piece.path]
    cuts = {offset for _, at in shown for offset in (at.start, at.end) if piece.start < offset < piece.end}
    nodes = []
    for start, end in pairwise(sorted({piece.start, piece.end} | cuts)):
        ids = [id for id, at in places if at.start < end and at.end > start]
        held = [node for node, at in shown if at.start < end and at.end > start]
        text = plural(end - start, "byte")
        is_blank_line = end - start <= len("\r\n")
        if not (held or is_blank_line) and (ids or not trace.complete):
            nodes.append(Node("more", (f"+ {text}",), ids))
            continue
        if isinstance(format, SequenceFileInputFormat):
            text = "header" if start == 0 and not held else text
        elif data := _read(piece, start, min(end - start, LONGEST)):
            text = data.decode(getattr(format, "encoding", "utf-8"), "backslashreplace").replace("\n", "↵")
        nodes.append(Node("bytes", (text,), ids, leads_to=held[0].leads_to if held else ()))
        if trace.complete and isinstance(format, TextInputFormat):
            nodes[-1].readers = sum(at.start < end <= at.end for _, at in places)
    return nodes


def is_broken(place: Place) -> bool:
    """Whether a line that was read begins or ends in the middle of one in the file."""
    before = _read(place.piece, max(place.start - 1, 0), 1)
    after = _read(place.piece, max(place.end - 1, 0), 2)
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
