"""The input as records in memory, so that a job can be run on some of them, cut into tasks at will."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from mrlab import CombineFileInputFormat, CombineFileSplit, FileInputFormat, FileSplit, Job
from mrlab.errors import blame
from mrlab.job.inputs import split_inputs
from mrlab.runtime.context import Context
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


def pieces_of(job: Job, inputs: Any) -> list[Piece]:
    pieces = []
    for task, (split, format) in enumerate(split_inputs(inputs, job.input_format).splits):
        by_size = type(format).get_splits in (FileInputFormat.get_splits, CombineFileInputFormat.get_splits)
        for one in split.pieces:
            splitable = by_size and format.is_splitable(one.path) and format.min_split_size < one.length
            pieces.append(Piece(one, task, format, isinstance(split, CombineFileSplit), splitable))
    return pieces


def read(job: Job, piece: Piece, part: FileSplit | None = None) -> Iterator[Record]:
    split = part or piece.split
    with blame("record reader"):
        for key, value in piece.format.create_record_reader(split, Context(job.conf, split=split)):
            yield Record(
                copy.copy(key), copy.copy(value), piece
            )  # A reader may fill one object again and again.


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
            same_file = piece.split.path == last.split.path and piece.split.start > last.split.start
            starts = not (splits == "larger" and piece.splitable and same_file and not piece.combined)
        if starts:
            tasks.append([])
        tasks[-1].append(record)
    return tasks


@dataclass(frozen=True, repr=False)
class _Replayed(FileSplit):
    records: bytes = field(default=b"", compare=False)


def splits_of(records: list[Record], splits: str) -> Iterator[Any]:
    """A split for each task, which carries its records. "moved" gives the same tasks longer splits."""
    begun = set()
    for task in tasks_of(records, splits):
        parts = []
        for _, of_file in groupby(task, lambda record: record.piece.split.path):
            some = list(of_file)
            split, key = some[0].piece.split, some[0].key
            start = split.start
            if id(split) in begun:  # Cut here. If the key is no offset, any byte but the first will do.
                start = key - 1 if type(key) is int and start + 1 < key <= split.end else start + 1
            begun.add(id(split))
            packed = pack([[record.key, record.value] for record in some])
            length = some[-1].piece.split.end - start + (splits == "moved")
            parts.append(_Replayed(split.path, start, length, split.name, records=packed))
        yield CombineFileSplit(tuple(parts)) if task[0].piece.combined else parts[0]


def replaying(format: FileInputFormat, splits: list[Any]) -> FileInputFormat:
    """The same format, but that it gives these splits whatever the input."""
    format = copy.copy(format)
    vars(format).update(get_splits=_Given(splits), create_record_reader=_read_again)
    return format


class _Given(list[Any]):
    def __call__(self, files: Any) -> list[Any]:
        return self

    def __reduce__(self) -> Any:
        return _Given, ()  # A task needs only its own split.


def _read_again(split: _Replayed, context: Any) -> Any:
    return unpack(split.records)
