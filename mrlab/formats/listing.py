"""Listing: which files are the input? Hadoop: FileInputFormat.listStatus."""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mrlab.errors import MRLabError
from mrlab.io.paths import explained, is_hidden, is_litter, local_path

_NOT_THERE = "Check the spelling and the current folder. To give the text itself, use InlineText(...)."


class InputFile(NamedTuple):
    path: Path
    size: int
    name: str
    """The path from the folder that was given as input, with `/` between its parts."""
    modified: int = 0


@dataclass
class Listing:
    files: list[InputFile] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """The names that were passed over as hidden."""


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
        if is_hidden(path.name):
            listing.skipped.append(name)
        elif path.is_file():
            if not os.access(path, os.R_OK):
                raise MRLabError(f"Cannot read {path}: Permission denied. Check its permissions.")
            listing.files.append(InputFile(path, (facts := path.stat()).st_size, name, facts.st_mtime_ns))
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
        above = _entered(folder, above)
        for name in ["data"] if is_map_file(folder) else sorted(os.listdir(folder)):
            add(folder / name, prefix + name, above)

    named = [(given, _absolute(given)) for given in (os.fspath(path) for path in paths)]
    all_named = {path for _, path in named}
    for given, whole in named:
        with explained(f"Cannot list the input {given[:200]}"):
            for path, name in _matches(given, whole, all_named):
                if path.is_dir() and not is_hidden(path.name):
                    add_folder(path, name + "/" if name else "", ())
                else:
                    add(path, name or path.name, ())
    return listing


def files_to_read(given: str | os.PathLike[str]) -> list[Path]:
    """What a path stands for outside a job, where a file that is named is read even if it is hidden."""
    path = local_path(given)
    if os.path.isfile(path):
        return [path]
    return [file.path for file in list_files([given], recursive=True, map_files=True).files]


def matching(given: str | os.PathLike[str]) -> list[Path]:
    """The file or folder that a path names, hidden or not, or else the visible ones that it matches as a glob."""
    if os.path.exists(path := _absolute(os.fspath(given))):
        return [path]
    return [match for match, _ in _matches(os.fspath(given), path, set()) if not is_hidden(match.name)]


def _absolute(given: str) -> Path:
    if not given or "\0" in given or ("\n" in given and not os.path.exists(given)):
        raise MRLabError(f"Input path does not exist: {given[:200]}\n{_NOT_THERE}")
    return Path(os.path.abspath(local_path(given)))


def _entered(folder: Path, above: tuple[Path, ...]) -> tuple[Path, ...]:
    if (real := folder.resolve()) in above:
        raise MRLabError(f"{folder} links back to a folder that holds it. Remove the link.")
    return (*above, real)


def _matches(given: str, path: Path, all_named: set[Path]) -> list[tuple[Path, str]]:
    """The path itself if it exists, brackets and all; otherwise what it matches as a glob."""
    if os.path.exists(path):
        if is_hidden(path.name) and not _came_with_a_star(path, all_named):
            raise MRLabError(
                f"Input path does not exist: {given}. It is there, but Hadoop hides names that start "
                "with _ or a dot, and mrlab the system's own files. Rename it, or quote the pattern that gave it."
            )
        return [(path, "")]
    root = next((parent for parent in path.parents if os.path.isdir(parent)), Path(path.anchor))
    pattern = path.relative_to(root).as_posix().replace("[^", "[!")
    if os.path.isdir(root) and not os.access(root, os.X_OK):
        raise MRLabError(f"Cannot list the input {root}: Permission denied. Check its permissions.")
    if not re.search(r"[*?\[{]", pattern):
        raise MRLabError(f"Input path does not exist: {given[:200]}\n{_NOT_THERE}")
    found = {match for one in _expand_braces(pattern) for match in _glob(root, Path(one).parts, ())}
    if "**" in pattern:  # It may match both a folder and what is in it, which must be read only once.
        found -= {parent for match in found for parent in match.parents}
    if all(is_hidden(match.name) for match in found):
        raise MRLabError(f"Input Pattern {given[:200]} matches 0 files.\n{_NOT_THERE}")
    names = (match.relative_to(root) if root in match.parents else match for match in found)
    return [(root / name, name) for name in sorted(name.as_posix() for name in names)]


def _came_with_a_star(hidden: Path, all_named: set[Path]) -> bool:
    """A shell turns `out/*` into every name there, hidden from Hadoop or not. That must mean what the glob does."""
    if all(is_hidden(path.name) for path in all_named):
        return False
    if hidden.name == "_SUCCESS" or is_litter(hidden.name):
        return True
    return all(path in all_named for path in hidden.parent.iterdir() if not path.name.startswith("."))


def _glob(folder: Path, parts: tuple[str, ...], above: tuple[Path, ...]) -> Iterator[Path]:
    """Hadoop: Globber, with `**` added for any depth of visible folders."""
    if not parts:
        yield folder
    if not (parts and os.path.isdir(folder)):
        return
    part, rest = parts[0], parts[1:]
    if part == "**":
        yield from _glob(folder, rest or ("*",), above)
        above = _entered(folder, above)
        for name in os.listdir(folder):
            if not is_hidden(name):
                yield from _glob(folder / name, parts, above)
    elif re.search(r"[*?\[]", part):
        for name in fnmatch.filter(os.listdir(folder), part):
            if not (rest and (name.startswith(".") or is_litter(name))):  # Such as .ipynb_checkpoints.
                yield from _glob(folder / name, rest, above)
    elif os.path.lexists(folder / part):
        yield from _glob(folder / part, rest, above)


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
