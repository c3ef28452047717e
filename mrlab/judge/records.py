"""The input as records in memory, so that a job can be run on some of them, cut into tasks at will."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple, TypeVar

from mrlab import CombineFileInputFormat, CombineFileSplit, FileInputFormat, FileSplit, Job
from mrlab.formats.readers import read_split
from mrlab.formats.splits import Split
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

    @property
    def has_own_reader(self) -> bool:
        return not type(self.format).create_record_reader.__module__.startswith("mrlab.")

    def could_join(self, earlier: "Piece") -> bool:
        """Whether a larger split size would make one piece of the two."""
        ours, theirs = self.split, earlier.split
        follows = (ours.path, ours.input) == (theirs.path, theirs.input) and ours.start > theirs.start
        return follows and self.splitable and not self.combined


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
    cuts = {"smaller": [len(records) // 3 + 1], "smallest": [1, *spread(range(len(records)), 8)]}
    tasks = [records[:1]]
    for number, (before, record) in enumerate(pairwise(records), 1):
        piece, last = record.piece, before.piece
        if piece.task == last.task:
            starts = number in cuts.get(splits, []) and (piece.splitable or piece is not last)
        else:
            starts = not (splits == "larger" and piece.could_join(last))
        if starts:
            tasks.append([])
        tasks[-1].append(record)
    return tasks


def replaying(records: list[Record], splits: str) -> FileInputFormat:
    """The records' own format, but that it gives just these whatever the input, in the tasks of `tasks_of`."""
    format = copy.copy(records[0].piece.format)
    given = _Given(_splits_of(records, splits))
    vars(format).update(get_splits=given, create_record_reader=_read_again, stored_types=_stored_types)
    return format


@dataclass(frozen=True, repr=False)
class _Replayed(FileSplit):
    """A split that carries its records."""

    records: bytes = field(default=b"", compare=False)
    types: Any = field(default=None, compare=False)


def _splits_of(records: list[Record], splits: str) -> Iterator[Split]:
    """Here `splits` may also be "moved": the job's own tasks, whose splits say that they are a byte longer."""
    begun = set()
    for task in tasks_of(records, splits):
        parts = []
        for path, of_file in groupby(task, lambda record: record.piece.split.path):
            some = list(of_file)
            split, format = some[0].piece.split, some[0].piece.format
            # The later part of a split that was cut starts just before its first record.
            start = max(split.start + 1, some[0].offset - 1) if id(split) in begun else split.start
            begun.add(id(split))
            length = some[-1].piece.split.end - start + (splits == "moved")
            packed, types = pack([[record.key, record.value] for record in some]), format.stored_types(split)
            parts.append(_Replayed(path, start, length, split.name, False, packed, types, input=split.input))
        yield CombineFileSplit(tuple(parts)) if task[0].piece.combined else parts[0]


class _Given(list[Split]):
    """Stands in for `get_splits`. A copy is empty, as a task needs only its own split."""

    def __call__(self, files: Any) -> list[Split]:
        return self

    def __reduce__(self) -> Any:
        return _Given, ()


def _stored_types(split: Any) -> Any:
    return split.pieces[0].types


def _read_again(split: _Replayed, context: Any) -> Any:
    return unpack(split.records)
