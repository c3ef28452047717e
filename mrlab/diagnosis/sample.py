"""The records on which a job is tried: all of a small input, or runs of them from all over a large one."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from mrlab.diagnosis.state import PLAIN
from mrlab.formats.input_formats import CombineFileInputFormat, FileInputFormat
from mrlab.job.inputs import Inputs
from mrlab.runtime.context import Context
from mrlab.stages.read import read_split
from mrlab.stages.split import FileSplit, Split

MOST_PIECES = 200
MOST_BYTES = 2**20
MOST_RECORDS = 30_000
RUNS = 8
"""A long piece is sampled in this many places."""
T = TypeVar("T")


@dataclass(eq=False, slots=True)
class Record:
    key: Any
    value: Any
    format: FileInputFormat
    task: int
    split: Split
    piece: FileSplit
    offset: int
    splitable: bool
    """Whether another split size could make a task start here."""


def unshared(value: Any) -> Any:
    """A copy that code may change."""
    if PLAIN.issuperset(map(type, value if isinstance(value, tuple) else [value])):
        return value
    try:
        return copy.deepcopy(value)
    except TypeError:  # An open file, say.
        return value


def is_built_in(format: FileInputFormat) -> bool:
    return type(format).create_record_reader.__module__ == FileInputFormat.__module__


def splits_by_size(format: FileInputFormat, piece: FileSplit) -> bool:
    """NLineInputFormat, an unsplittable file or a minimum size each promise which records stay together."""
    by_size = type(format).get_splits in (FileInputFormat.get_splits, CombineFileInputFormat.get_splits)
    return by_size and format.is_splitable(piece.path) and format.min_split_size < piece.length


def read_piece(
    format: FileInputFormat, piece: FileSplit, conf: Mapping[str, Any], task: int, split: Split
) -> Iterator[Record]:
    context, splitable = Context(conf, split=split), splits_by_size(format, piece)
    whole = next((own for own in split.pieces if own.path == piece.path and piece.end <= own.end), piece)
    for key, value in read_split(format, piece, context):
        offset = context.cursor.place().start
        yield Record(unshared(key), unshared(value), format, task, split, whole, offset, splitable)


def read_sample(found: Inputs, conf: Mapping[str, Any]) -> tuple[list[Record], bool]:
    """Records in the order of the input, and whether they are all of it."""
    pieces = [(n, piece) for n, (split, _) in enumerate(found.splits) for piece in split.pieces]
    chosen = share(pieces, MOST_PIECES, lambda entry: entry[1].path, spread)
    whole = len(chosen) == len(pieces)
    read: dict[int, list[Record]] = {}
    bytes_left, records_left = MOST_BYTES, MOST_RECORDS
    # The shortest first: what they leave of their share goes to the longer ones.
    for done, at in enumerate(sorted(range(len(chosen)), key=lambda at: chosen[at][1].length)):
        task, piece = chosen[at]
        split, format = found.splits[task]
        room, most = bytes_left // (len(chosen) - done), records_left // (len(chosen) - done)
        windows = [piece]
        if piece.length > room >= RUNS and is_built_in(format) and splits_by_size(format, piece):
            step, whole = piece.length // RUNS, False
            windows = [replace(piece, start=piece.start + n * step, length=room // RUNS) for n in range(RUNS)]
        read[at] = []
        for window in windows:
            used = 0
            for count, record in enumerate(read_piece(format, window, conf, task, split)):
                if count and (used > room or count >= most // len(windows)):
                    whole = False
                    break
                used += len(record.value) if isinstance(record.value, str | bytes) else 1
                read[at].append(record)
            bytes_left -= used
        records_left -= len(read[at])
        if bytes_left < -MOST_BYTES and done >= 2:  # Records are large: whole files, say.
            whole = whole and done == len(chosen) - 1
            break
    return [record for at in sorted(read) for record in read[at]], whole


def thin(records: list[Record], count: int) -> list[Record]:
    """About `count` of them. A small file stays whole, as the small side of a join should."""

    def runs(some: Sequence[Record], count: int) -> Sequence[Record]:
        if count < 2 * RUNS or not some[0].splitable:
            return some[:count]
        starts = ((len(some) - count // RUNS) * n // (RUNS - 1) for n in range(RUNS))
        return [some[at] for start in starts for at in range(start, start + count // RUNS)]

    return share(records, count, lambda record: record.piece.path, runs)


def repeated(records: list[Record]) -> list[Record]:
    """The records as they would be if their files held everything twice."""
    by_offset = all(type(record.key) is int and record.key == record.offset for record in records)
    return [replace(r, key=r.key + r.piece.path.stat().st_size if by_offset else r.key) for r in records]


def spread(items: Sequence[T], count: int) -> Sequence[T]:
    """
    >>> spread("abcdefgh", 4)
    ['a', 'c', 'e', 'g']
    """
    return items if len(items) <= count else [items[n * len(items) // count] for n in range(count)]


def share(
    items: list[T], count: int, file: Callable[[T], Any], pick: Callable[[Sequence[T], int], Sequence[T]]
) -> list[T]:
    """Keep `count` items in all, with an equal share for each file that has so many."""
    files: dict[Any, list[T]] = defaultdict(list)
    for item in items:
        files[file(item)].append(item)
    if len(items) <= count:
        return items
    groups = sorted(spread(list(files.values()), count), key=len)
    kept: set[int] = set()
    for done, group in enumerate(groups):
        allowed = (count - len(kept)) // (len(groups) - done)
        kept.update(map(id, group if len(group) <= allowed else pick(group, allowed)))
    return [item for item in items if id(item) in kept]
