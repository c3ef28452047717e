"""What a job can be run on: paths, text or records given inline, and earlier runs."""

import os
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, groupby, islice
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from mrlab.errors import MRLabError, blame, brief
from mrlab.formats.input_formats import FileInputFormat, SequenceFileInputFormat
from mrlab.formats.listing import InputFile
from mrlab.formats.side_files import SideFiles, named_files
from mrlab.formats.splits import CombineFileSplit, Split
from mrlab.io.writables import Types
from mrlab.job.frame_rows import rows_of
from mrlab.job.signatures import check_role
from mrlab.runtime import scratch
from mrlab.runtime.plan import Code, JobSettings, MapperByInput
from mrlab.runtime.sequence_files import write_sequence_file
from mrlab.stages import Pair

MOST_SPLITS = 200_000
_SIZES = {"block_size", "min_split_size", "max_split_size"}
AJob = TypeVar("AJob", bound=JobSettings)


class InlineText(os.PathLike[str]):
    """Input written in the notebook: one file's text or bytes, or a dict of them by file name.

    It is saved in a temporary folder, and read like any other folder.
    """

    def __init__(self, files: str | bytes | Mapping[str, str | bytes]) -> None:
        self.files = dict(files) if isinstance(files, Mapping) else {"input.txt": files}
        self.folder = scratch.temporary_folder()
        for name, content in self.files.items():
            path = self.folder / name
            if ".." in PurePosixPath(name).parts or self.folder not in path.resolve().parents:
                raise MRLabError(f"{brief(name)} is not a file name. Use one like 'a.txt' or 'logs/a.txt'.")
            if not isinstance(content, str | bytes):
                raise MRLabError(
                    f"InlineText takes str or bytes, not {brief(content)}. For pairs, use InlineRecords."
                )
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            except (OSError, UnicodeError) as error:
                raise MRLabError(f"Cannot save {name}: {error}. Check it, and the free space.") from error

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"InlineText({brief(self.files)})"


class TypedInput:
    """Pairs that reach the mapper through SequenceFiles, whatever the job's input format."""

    def sequence_files(self) -> tuple[list[Path], Types]:
        raise NotImplementedError

    def _own_folder(self) -> Path:
        """A folder that goes when this object does."""
        weakref.finalize(self, scratch.remove, folder := scratch.temporary_folder())
        return folder


class InlineRecords(TypedInput):
    """Input written in the notebook as (key, value) pairs, which the mapper gets as they are."""

    def __init__(self, records: Iterable[Pair], types: Any = None) -> None:
        self.records, self.declared_types = list(records), types
        self._path = self._own_folder() / "records"
        self._types = write_sequence_file(self._path, self.records, types=types)

    def sequence_files(self) -> tuple[list[Path], Types]:
        return [self._path], self._types

    def __repr__(self) -> str:
        return f"InlineRecords({brief(self.records)})"


class FrameInput(TypedInput):
    """A pandas frame, as it was when it was given."""

    def __init__(self, frame: Any) -> None:
        self._path, self._rows, (pairs, types) = self._own_folder() / "frame", len(frame), rows_of(frame)
        self._types = write_sequence_file(self._path, pairs, types=types)

    def sequence_files(self) -> tuple[list[Path], Types]:
        return [self._path], self._types

    def __repr__(self) -> str:
        return f"<a frame of {self._rows:,} rows>"


class Input:
    """A source, or a list of them, with its own mapper or format. Hadoop: MultipleInputs.addInputPath."""

    def __init__(
        self, source: Any, mapper: Code | None = None, input_format: FileInputFormat | None = None
    ) -> None:
        self.source, self.mapper, self.input_format = lasting(source), mapper, input_format
        check_role("mapper", mapper)
        if not isinstance(input_format, FileInputFormat | None):
            raise MRLabError(
                f"input_format takes an instance such as TextInputFormat(), not {brief(input_format)}."
            )
        for one in _listed(self.source):
            if isinstance(one, Input):
                raise MRLabError(
                    "An Input cannot hold another. Give them side by side: job.run([one, other])."
                )
            if isinstance(one, TypedInput) and input_format:
                raise MRLabError(f"{brief(one)} is pairs already. Drop its input_format, or give a path.")

    def format_in(self, job: JobSettings) -> FileInputFormat:
        """Its own format follows the job's `conf` and stages, and its split sizes where it sets none."""
        if not self.input_format:
            return job.input_format
        format = job.replace(input_format=self.input_format).input_format
        sizes = vars(job.input_format).keys() & _SIZES - vars(format).keys()
        return format.replace(**{name: getattr(job.input_format, name) for name in sizes})

    def __repr__(self) -> str:
        mapper = self.mapper and getattr(self.mapper, "__name__", self.mapper)
        given = {"mapper": mapper, "input_format": self.input_format}
        return f"Input({brief(self.source)}{''.join(f', {k}={v}' for k, v in given.items() if v)})"


@dataclass
class Inputs:
    files: list[InputFile] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    typed: list[TypedInput] = field(default_factory=list)
    splits: list[tuple[Split, FileInputFormat]] = field(default_factory=list)


def lasting(inputs: Any) -> Any:
    """The same input, in a form that stays as it is now: a view runs the job on it again."""
    if isinstance(inputs, list | tuple | Iterator):
        return [lasting(one) for one in inputs]
    return FrameInput(inputs) if hasattr(inputs, "itertuples") else inputs


def _listed(inputs: Any) -> list[Any]:
    return list(inputs) if isinstance(inputs, list | tuple | Iterator) else [inputs]


def listed_files(files: Any) -> Any:
    """A job's `files` as paths, which are looked for when it runs. InlineText gives its files by their names."""
    if isinstance(files, SideFiles):
        return files
    paths: list[str] = []
    for one in _listed(files or []):
        if isinstance(one, InlineText):
            paths += [f"{one.folder / name}#{name}" for name in one.files]
        elif isinstance(one, str | os.PathLike):
            paths.append(os.fspath(one))
        else:
            raise MRLabError(
                f"files takes a list of paths such as ['stop.txt', 'out/part-r-00000#totals'], not {brief(one)}."
            )
    return tuple(paths)


def ready_for(job: AJob, inputs: Any) -> AJob:
    """The job as its tasks get it: with its files found, and with the code that these inputs bring."""
    own = [one for one in _listed(inputs) if isinstance(one, Input)]
    if any(one.mapper or one.input_format for one in own) and not isinstance(job.mapper, MapperByInput):
        mappers = [job.mapper, *(one.mapper or job.mapper for one in own)]
        job = job.replace(mapper=MapperByInput(mappers, [one.input_format for one in own]))
    return job.replace(files=named_files(job.files)) if job.files else job


def split_inputs(inputs: Any, job: JobSettings) -> Inputs:
    """List and split everything that was given, in the order given."""
    found, numbers = Inputs(), count(1)

    def add_all(given: list[Any], format: FileInputFormat, number: int) -> None:
        for one in given or [None]:
            if not isinstance(one, str | os.PathLike | TypedInput | Input):
                raise MRLabError(
                    f"No input paths specified in job: {brief(one)} is not a file, folder, glob, DataFrame or Run. "
                    "Give literal text as InlineText(...), and pairs as InlineRecords([...])."
                )
        for are_paths, some in groupby(given, lambda one: isinstance(one, str | os.PathLike)):
            for one in [list(some)] if are_paths else some:
                if isinstance(one, Input):
                    add_all(_listed(one.source), one.format_in(job), next(numbers))
                elif isinstance(one, TypedInput):
                    found.typed.append(one)
                    paths, types = one.sequence_files()
                    typed = SequenceFileInputFormat(types=types, **{n: getattr(format, n) for n in _SIZES})
                    add(paths, typed.with_stages(format._stages), number)
                else:
                    add(one, format, number)

    def add(paths: Iterable[Any], format: FileInputFormat, number: int) -> None:
        with blame("input format"):
            listing = format.list_files(paths)
            found.files += listing.files
            found.skipped += listing.skipped
            for split in islice(format.get_splits(listing.files), MOST_SPLITS + 1):
                found.splits.append((_tagged(split, number) if number else split, format))
        if len(found.splits) > MOST_SPLITS:
            raise MRLabError(
                f"The input makes more than mrlab's limit of {MOST_SPLITS:,} splits. Sizes are in bytes: "
                "raise the split size, or pack small files with CombineTextInputFormat."
            )

    add_all(_listed(lasting(inputs)), job.input_format, 0)
    return found


def _tagged(split: Split, number: int) -> Split:
    if isinstance(split, CombineFileSplit):
        return replace(split, pieces=tuple(replace(piece, input=number) for piece in split.pieces))
    return replace(split, input=number)
