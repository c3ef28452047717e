"""A folder tree as one SequenceFile, and back: Hadoop's cure for many small files.

A record is a file: its relative path as Text, and its content as BytesWritable. Empty folders have
no record, so the header's metadata lists them. Permissions and times are not kept.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mrlab.errors import MRLabError, brief
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE
from mrlab.io.sequence_reader import read_header
from mrlab.io.writables import BytesWritable, Text
from mrlab.runtime import scratch
from mrlab.runtime.sequence_files import read_sequence_file, write_sequence_file

FILE_COUNT = "mrlab.pack.files"
EMPTY_FOLDERS = "mrlab.pack.empty.folders"

_ESCAPES = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|\Z)|(^|/)\.?(/|\Z)|\0")
"""A root, a drive, or a part that is `..`, `.` or empty. Refused on every system."""
_NOT_ON_WINDOWS = re.compile(r'(?i)[\\:*?"<>|]|[. ](/|\Z)|(^|/)(con|prn|aux|nul|com\d|lpt\d) *(\.|/|\Z)')
"""What Windows would take for another file, a device or a hidden stream."""


def pack(
    folder: str | os.PathLike[str],
    file: str | os.PathLike[str],
    *,
    compression: str | None = None,
    codec: str | None = None,
    follow_links: bool = False,
    overwrite: bool = False,
) -> int:
    """Write every file under `folder`, hidden ones too, in order of name. Return how many there were."""
    folder, file = Path(folder).expanduser(), Path(file).expanduser()
    root, target = folder.resolve(), file.resolve()
    if not root.is_dir():
        raise MRLabError(f"{folder} is not a folder. Name the folder to pack first, and then the new file.")
    if os.path.lexists(file) and not (overwrite and _is_sequence_file(target)):
        raise MRLabError(
            f"{file} already exists. Name a new file; --overwrite replaces a SequenceFile, and nothing else."
        )
    try:
        names = sorted(name for name in _walk(root, "", follow_links, ()) if root / name != target)
    except OSError as error:
        raise MRLabError(f"Cannot list {folder}: {error}. Check its permissions.") from error
    files = [name for name in names if not name.endswith("/")]
    empty = [name[:-1] for name in names if name.endswith("/")]
    write_sequence_file(
        target,
        ((name, _content(root / name)) for name in files),
        types=(Text, BytesWritable),
        compression=compression,
        codec=codec,
        metadata={FILE_COUNT: str(len(files)), EMPTY_FOLDERS: json.dumps(empty)},
        overwrite=overwrite,
    )
    return len(files)


def _is_sequence_file(path: Path) -> bool:
    with suppress(MRLabError):
        return path.is_file() and bool(read_header(path))
    return False


def _walk(folder: Path, prefix: str, follow_links: bool, above: tuple[Path, ...]) -> Iterator[str]:
    """The name of each file, and of each empty folder with `/` at its end."""
    if (real := folder.resolve()) in above:
        raise MRLabError(f"{folder} links back to a folder that holds it. Remove the link.")
    entries = list(os.scandir(folder))
    if prefix and not entries:
        yield prefix
    for entry in entries:
        name = prefix + entry.name
        if not (Text.check([name]) and is_safe(name)):
            raise MRLabError(f"The name {brief(name)} is not UTF-8, or could not be unpacked. Rename it.")
        if entry.is_symlink() and not follow_links:
            raise MRLabError(f"{name} is a link. Remove it, or pack what it points to with --follow-links.")
        if entry.is_dir():
            yield from _walk(Path(entry), name + "/", follow_links, (*above, real))
        elif not entry.is_file():
            raise MRLabError(f"{name} is a broken link, a pipe or a device, and has no content. Remove it.")
        elif entry.stat().st_size > LARGEST_RECORD:
            raise MRLabError(f"{name} is {TOO_LARGE} for one record. It is no small file: move it out.")
        else:
            yield name


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise MRLabError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error


def is_safe(name: str, windows: bool = os.name == "nt") -> bool:
    r"""Whether this name can only mean a place of its own inside the folder that it is joined to.

    >>> [is_safe(name) for name in ("a/b.txt", "../b.txt", "/b.txt", r"C:\b.txt")]
    [True, False, False, False]
    """
    return not (_ESCAPES.search(name) or (windows and _NOT_ON_WINDOWS.search(name)))


def unpack(file: str | os.PathLike[str], folder: str | os.PathLike[str]) -> int:
    """Write each record as a file under `folder`, which may exist: all of them, or none. Return how many."""
    file, folder = Path(file).expanduser(), Path(folder).expanduser()
    root = folder.resolve()
    if os.path.lexists(folder) and not root.is_dir():
        raise MRLabError(f"{folder} is not a folder. Name the packed file first, and then a folder.")
    try:
        # A new, private folder holds no links, so nothing written in it can land anywhere else.
        with scratch.staging_folder(root if root.exists() else root.parent) as staging:
            count = _extract(file, staging / "new")
            _move_all(list(_moves(staging / "new", root)))
    except OSError as error:
        raise MRLabError(
            f"Cannot unpack into {folder}: {error.strerror}. Check its permissions and free space."
        ) from error
    return count


def _extract(file: Path, root: Path) -> int:
    header = read_header(file)
    if header.types() != (Text, BytesWritable):
        raise MRLabError(
            f"{file.name} does not hold Text names with BytesWritable contents. Look at it with `mrlab text`."
        )

    def place(name: str) -> Path:
        if not is_safe(name):
            raise MRLabError(
                f"{file.name} holds the name {brief(name)}, which is not a plain relative path here. "
                "Nothing was unpacked. read_sequence_file gives its records, to save as you choose."
            )
        return root / name

    root.mkdir()
    count, name = 0, ""
    try:
        for name in _empty_folders(header.metadata.get(EMPTY_FOLDERS, "[]"), file):
            place(name).mkdir(parents=True, exist_ok=True)
        for name, content in read_sequence_file(file):
            (path := place(name)).parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as new:
                new.write(content)
            count += 1
    except (FileExistsError, NotADirectoryError) as error:
        raise MRLabError(
            f"{brief(name)} clashes with an earlier name in {file.name}, so one would replace the other. "
            "Nothing was unpacked. Pack the files again, keyed by their whole relative paths."
        ) from error
    if (expected := header.metadata.get(FILE_COUNT, str(count))) != str(count):
        raise MRLabError(f"{file.name} is cut off: it has {count} of its {expected} files. Copy it again.")
    return count


def _empty_folders(listed: str, file: Path) -> list[str]:
    try:
        return [name + "" for name in json.loads(listed)]
    except (ValueError, TypeError, RecursionError) as error:
        raise MRLabError(f"The list of empty folders in {file.name} is damaged. Pack it again.") from error


def _moves(new: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    """The renames that merge a new tree into the target. They never pass through a link."""
    if not os.path.lexists(target):
        yield new, target
    elif new.is_dir() and target.is_dir() and target.resolve() == target:
        for name in sorted(os.listdir(new)):
            yield from _moves(new / name, target / name)
    else:
        raise MRLabError(f"{target} already exists. Nothing was unpacked. Move it, or name a new folder.")


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    try:
        for new, target in moves:
            new.rename(target)
    except BaseException:
        for new, target in moves:
            if not new.exists():
                target.rename(new)
        raise
