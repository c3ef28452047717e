"""Records as they stand in files: the bytes of a split, and the lines of a part file."""

from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any

from mrlab.errors import plural
from mrlab.formats.input_formats import SequenceFileInputFormat
from mrlab.formats.output_formats import TextOutputFormat
from mrlab.formats.splits import FileSplit
from mrlab.io.codecs import codec_of
from mrlab.io.writables import NullWritable
from mrlab.trace.model import Record, Trace
from mrlab.views.job.model import Node
from mrlab.views.text import LONGEST


def bytes_of(piece: FileSplit, format: Any, trace: Trace, rows: int, skip_to: int) -> list[Node]:
    """The piece, cut where records begin and end. A record that crosses a split is in two pieces' nodes."""
    read = (trace.records[id] for task in trace.maps for id in task.inputs)
    places = [
        (r.id, r.place.start, r.place.end) for r in read if r.place and r.place.piece.path == piece.path
    ]
    if codec_of(piece.path):  # Its offsets count decompressed bytes.
        return [Node("bytes", ("compressed",), [id for id, _, _ in places])]
    places = [(id, start, end) for id, start, end in places if start < piece.end and end > piece.start]
    is_text = not isinstance(format, SequenceFileInputFormat)
    cuts = {at for _, start, end in places for at in (start, end)}
    if is_text and not trace.complete:
        lines = _read(piece, piece.start, LONGEST * rows).split(b"\n")[:-1]
        cuts = set(accumulate((len(line) + 1 for line in lines), initial=piece.start))
    bounds = sorted(
        {piece.start, piece.end} | {at for at in cuts if max(piece.start, skip_to) <= at < piece.end}
    )
    is_long = len(bounds) > rows + 1
    nodes = []
    for start, end in pairwise([*bounds[:rows], piece.end] if is_long else bounds):
        ids = [id for id, first, last in places if first < end and last > start]
        if is_long and end == piece.end or end <= skip_to:
            nodes.append(Node("more", (f"+ {plural(end - start, 'byte')}",), ids))
        else:
            data = _read(piece, start, min(end - start, LONGEST)) if is_text else b""
            text = data.decode(getattr(format, "encoding", "utf-8"), "backslashreplace").replace("\n", "↵")
            is_header = not is_text and start == 0 and not ids and trace.complete
            nodes.append(
                Node("bytes", (text or ("header" if is_header else plural(end - start, "byte")),), ids)
            )
    return nodes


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
    return f"record {id - task.outputs[0] + 1:,} of {task.part}"


def as_written(record: Record, format: Any, trace: Trace) -> tuple[Any, ...]:
    """A text file holds what Java would print, such as 1.5E8 and true, and nothing for None."""
    if not isinstance(format, TextOutputFormat):
        return record.key, record.value
    sides = zip(trace.output_types, (record.key, record.value))
    texts = (type.texts([side])[0].replace("\t", " ") for type, side in sides if type is not NullWritable)
    return tuple(texts) or ("",)
