"""The input as records in memory, so that a job can be run on some of them, cut into tasks at will."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from mrlab import CombineFileInputFormat, CombineFileSplit, FileInputFormat, FileSplit, Job
from mrlab.formats.readers import read_split
from mrlab.job.inputs import split_inputs
from mrlab.runtime.plan import task_context
from mrlab.runtime.sending import pack, unpack

T = TypeVar("T")


class Piece(NamedTuple):
    """Bytes of one file that one map task reads."""

    split: FileSplit
    task: int
    format: FileInputFormat
    combined: bool
    splitable: bool
    """Whether Hadoop might cut it. NLineInputFormat or a minimum size promises which records stay together."""


class Record(NamedTuple):
    key: Any
    value: Any
    piece: Piece
    offset: int


def pieces_of(job: Job, inputs: Any) -> list[Piece]:
    pieces = []
    for task, (split, format) in enumerate(split_inputs(inputs, job).splits):
        by_size = type(format).get_splits in (FileInputFormat.get_splits, CombineFileInputFormat.get_splits)
        for one in split.pieces:
            splitable = by_size and format.is_splitable(one.path) and format.min_split_size < one.length
            pieces.append(Piece(one, task, format, isinstance(split, CombineFileSplit), splitable))
    return pieces


def read(job: Job, piece: Piece, part: FileSplit | None = None) -> Iterator[Record]:
    split = part or piece.split
    context = task_context(job, split=split)
    with context.resources:
        for key, value in read_split(piece.format, split, context):
            # A reader may fill one object again and again.
            yield Record(copy.copy(key), copy.copy(value), piece, context.cursor.start)


def spread(items: Sequence[T], count: int) -> Sequence[T]:
    """
    >>> spread("abcdefgh", 4)
    ['a', 'c', 'e', 'g']
    """
    return items if len(items) <= count else [items[n * len(items) // count] for n in range(count)]


def tasks_of(records: list[Record], splits: str) -> list[list[Record]]:
    """The records of each map task. `splits` is "own", "larger", "smaller" or "smallest"."""
    numbers = range(len(records))
    cuts = {"smaller": [len(records) // 3 + 1], "smallest": [1, *spread(numbers, 8)]}.get(splits, [])
    tasks = [records[:1]]
    for number, before, record in zip(numbers[1:], records, records[1:]):
        piece, last = record.piece, before.piece
        if piece.task == last.task:
            starts = number in cuts and (piece.splitable or piece is not last)
        else:
            same_file = (piece.split.path, piece.split.input) == (
                last.split.path,
                last.split.input,
            ) and piece.split.start > last.split.start
            starts = not (splits == "larger" and piece.splitable and same_file and not piece.combined)
        if starts:
            tasks.append([])
        tasks[-1].append(record)
    return tasks


@dataclass(frozen=True, repr=False)
class _Replayed(FileSplit):
    records: bytes = field(default=b"", compare=False)
    types: Any = field(default=None, compare=False)


def splits_of(records: list[Record], splits: str) -> Iterator[Any]:
    """A split for each task, which carries its records. "moved" gives the same tasks longer splits."""
    begun = set()
    for task in tasks_of(records, splits):
        parts = []
        for _, of_file in groupby(task, lambda record: record.piece.split.path):
            some = list(of_file)
            split = some[0].piece.split
            start = max(split.start + 1, some[0].offset - 1) if id(split) in begun else split.start
            begun.add(id(split))
            packed = pack([[record.key, record.value] for record in some])
            length = some[-1].piece.split.end - start + (splits == "moved")
            types = some[0].piece.format.stored_types(split)
            parts.append(
                _Replayed(
                    split.path, start, length, split.name, records=packed, types=types, input=split.input
                )
            )
        yield CombineFileSplit(tuple(parts)) if task[0].piece.combined else parts[0]


def replaying(format: FileInputFormat, splits: list[Any]) -> FileInputFormat:
    """The same format, but that it gives these splits whatever the input."""
    format = copy.copy(format)
    vars(format).update(
        get_splits=_Given(splits), create_record_reader=_read_again, stored_types=_stored_types
    )
    return format


class _Given(list[Any]):
    def __call__(self, files: Any) -> list[Any]:
        return self

    def __reduce__(self) -> Any:
        return _Given, ()  # A task needs only its own split.


def _stored_types(split: Any) -> Any:
    return split.pieces[0].types


def _read_again(split: _Replayed, context: Any) -> Any:
    return unpack(split.records)
