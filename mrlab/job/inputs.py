"""What a job can be run on: paths, text or records given inline, and earlier runs."""

import os
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path, PurePosixPath
from typing import Any

from mrlab.errors import MRLabError, blame, brief
from mrlab.formats.input_formats import FileInputFormat, SequenceFileInputFormat
from mrlab.formats.listing import InputFile
from mrlab.formats.splits import Split
from mrlab.io.writables import Types
from mrlab.runtime import scratch
from mrlab.runtime.sequence_files import write_sequence_file
from mrlab.stages import Pair

MOST_SPLITS = 200_000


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
        self.records = list(records)
        self._path = self._own_folder() / "records"
        self._types = write_sequence_file(self._path, self.records, types=types)

    def sequence_files(self) -> tuple[list[Path], Types]:
        return [self._path], self._types

    def __repr__(self) -> str:
        return f"InlineRecords({brief(self.records)})"


@dataclass
class Inputs:
    files: list[InputFile] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    earlier_parts: list[Path] = field(default_factory=list)
    """The part files of the runs that are input."""
    splits: list[tuple[Split, FileInputFormat]] = field(default_factory=list)


def split_inputs(inputs: Any, input_format: FileInputFormat) -> Inputs:
    """List and split everything that was given, in the order given."""
    given = list(inputs) if isinstance(inputs, list | tuple | Iterator) else [inputs]
    for one in given or [None]:
        if not isinstance(one, str | os.PathLike | TypedInput):
            raise MRLabError(
                f"No input paths specified in job: {brief(one)} is not a file, folder, glob or Run. "
                "Give literal text as InlineText(...), and pairs as InlineRecords([...])."
            )
    found = Inputs()

    def add(paths: Iterable[Any], format: FileInputFormat) -> None:
        with blame("input format"):
            listing = format.list_files(paths)
            found.files += listing.files
            found.skipped += listing.skipped
            found.splits += [
                (split, format) for split in islice(format.get_splits(listing.files), MOST_SPLITS + 1)
            ]
        if len(found.splits) > MOST_SPLITS:
            raise MRLabError(
                f"The input makes more than mrlab's limit of {MOST_SPLITS:,} splits. Sizes are in bytes: "
                "raise the split size, or pack small files with CombineTextInputFormat."
            )

    sizes = {name: getattr(input_format, name) for name in ("block_size", "min_split_size", "max_split_size")}
    for typed, some in groupby(given, lambda one: isinstance(one, TypedInput)):
        if typed:
            for one in some:
                found.earlier_parts += getattr(one, "parts", [])
                paths, types = one.sequence_files()
                add(paths, SequenceFileInputFormat(types=types, **sizes).with_stages(input_format._stages))
        else:
            add(some, input_format)
    return found
