"""Listing: which files are the input? Hadoop: FileInputFormat.listStatus."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mrlab.errors import MRLabError

_NOT_THERE = "Check the spelling and the current folder. To give the text itself, use InlineText(...)."


class InputFile(NamedTuple):
    path: Path
    size: int
    name: str
    """The path from the folder that was given as input, with `/` between its parts."""


@dataclass
class Listing:
    files: list[InputFile] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """The names that were passed over as hidden."""


def is_hidden(path: Path) -> bool:
    """This is why one job's `_SUCCESS` is not the next job's input."""
    return path.name.startswith(("_", "."))


def list_files(
    paths: Iterable[str | os.PathLike[str]],
    recursive: bool = False,
    ignore_folders: bool = False,
    map_files: bool = False,
) -> Listing:
    """The files that these paths name, in the order given; a folder's files come by name.

    With `map_files`, a folder that holds `data` and `index` stands for its `data`.
    """
    listing = Listing()

    def is_map_file(folder: Path) -> bool:
        return map_files and (folder / "data").is_file() and (folder / "index").is_file()

    def add(path: Path, name: str, above: tuple[Path, ...]) -> None:
        if is_hidden(path):
            listing.skipped.append(name)
        elif path.is_file():
            listing.files.append(InputFile(path, path.stat().st_size, name))
        elif not path.is_dir():
            raise MRLabError(
                f"Not a file: {path}. It is a broken link, a pipe or a device; give a real file."
            )
        elif recursive or is_map_file(path):
            add_folder(path, name + "/", above)
        elif not ignore_folders:
            raise MRLabError(
                f"Not a file: {name} is a folder inside the input. "
                "Give the input format recursive=True to read it, or ignore_folders=True to pass over it."
            )

    def add_folder(folder: Path, prefix: str, above: tuple[Path, ...]) -> None:
        if (real := folder.resolve()) in above:
            raise MRLabError(f"{folder} links back to a folder that holds it. Remove the link.")
        for name in ["data"] if is_map_file(folder) else sorted(os.listdir(folder)):
            add(folder / name, prefix + name, (*above, real))

    for given in paths:
        for path, name in _matches(os.fspath(given)):
            try:
                if path.is_dir() and not is_hidden(path):
                    add_folder(path, name + "/" if name else "", ())
                else:
                    add(path, name or path.name, ())
            except OSError as error:
                raise MRLabError(f"Cannot list the input: {error}. Check its permissions.") from error
    return listing


def _matches(given: str) -> list[tuple[Path, str]]:
    """The path itself if it exists, brackets and all; otherwise what it matches as a glob."""
    path = Path(os.path.abspath(os.path.expanduser(given)))
    if given and os.path.exists(path):
        if is_hidden(path):
            raise MRLabError(
                f"Input path does not exist: {given}. It is there, but Hadoop hides names that start "
                "with _ or a dot. Rename it."
            )
        return [(path, "")]
    if "\n" in given or not re.search(r"[*?\[{]", given):
        raise MRLabError(f"Input path does not exist: {given[:200]}\n{_NOT_THERE}")
    root = next(parent for parent in path.parents if os.path.isdir(parent))
    patterns = _expand_braces(path.relative_to(root).as_posix().replace("[^", "[!"))
    names = {name for pattern in patterns for name in glob.glob(pattern, root_dir=root, include_hidden=True)}
    if all(is_hidden(Path(name)) for name in names):
        raise MRLabError(f"Input Pattern {given} matches 0 files.\n{_NOT_THERE}")
    return [(root / name, name) for name in sorted(Path(name).as_posix() for name in names)]


def _expand_braces(pattern: str) -> Iterator[str]:
    """
    >>> list(_expand_braces("{a,b}.txt"))
    ['a.txt', 'b.txt']
    """
    if not (braces := re.search(r"\{([^{}]*)\}", pattern)):
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _expand_braces(pattern[: braces.start()] + choice + pattern[braces.end() :])
