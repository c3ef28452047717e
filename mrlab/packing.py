"""A folder tree as one SequenceFile, and back: Hadoop's cure for many small files.

A record is a file: its relative path as Text, and its content as BytesWritable. Empty folders have
no record, so the header's metadata lists them. Permissions and times are not kept,
but what is written is closed to anyone who could not read all that it was made from.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from mrlab.errors import MRLabError, brief
from mrlab.formats.listing import files_to_read
from mrlab.io.limits import LARGEST_RECORD, TOO_LARGE
from mrlab.io.paths import check_flag, explained, is_safe, local_path, narrow
from mrlab.io.sequence_reader import read_header
from mrlab.io.staging import staging_folder
from mrlab.io.writables import BytesWritable, Text
from mrlab.runtime.sequence_files import read_sequence_file, write_sequence_file

FILE_COUNT = "mrlab.pack.files"
EMPTY_FOLDERS = "mrlab.pack.empty.folders"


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
    check_flag("follow_links", follow_links)
    root, target = local_path(folder).resolve(), local_path(file).resolve()
    with explained(f"Cannot list {folder}"):
        if not root.is_dir():
            raise MRLabError(
                f"{folder} is not a folder. Name the folder to pack first, and then the new file."
            )
        names = sorted(name for name in _walk(root, "", follow_links, ()) if root / name != target)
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
        private_as={root / part for name in map(Path, names) for part in (name, *name.parents)} | {root},
    )
    return len(files)


def _walk(folder: Path, prefix: str, follow_links: bool, above: tuple[Path, ...]) -> Iterator[str]:
    """The name of each file, and of each empty folder with `/` at its end."""
    if (real := folder.resolve()) in above:
        raise MRLabError(f"{folder} links back to a folder that holds it. Remove the link.")
    entries = list(os.scandir(folder))
    if prefix and not entries:
        yield prefix
    for entry in entries:
        name = prefix + entry.name
        if re.search("[\ud800-\udfff]", name) or not is_safe(name):
            raise MRLabError(f"The name {brief(name)} is not UTF-8, or could not be unpacked. Rename it.")
        if entry.is_symlink() and not follow_links:
            raise MRLabError(
                f"{name} is a link. Remove it, or pack what it points to with follow_links=True."
            )
        if entry.is_dir():
            yield from _walk(Path(entry), name + "/", follow_links, (*above, real))
        elif not entry.is_file():
            raise MRLabError(f"{name} is a broken link, a pipe or a device, and has no content. Remove it.")
        elif entry.stat().st_size > LARGEST_RECORD:
            raise MRLabError(f"{name} is {TOO_LARGE} for one record. It is no small file: move it out.")
        else:
            yield name


def _content(path: Path) -> bytes:
    with explained(f"Cannot read {path}"):
        return path.read_bytes()


def unpack(file: str | os.PathLike[str], folder: str | os.PathLike[str]) -> int:
    """Write each record as a file under `folder`, which may exist: all of them, or none. Return how many."""
    archives, folder = files_to_read(file), local_path(folder)
    root = folder.resolve()
    if not archives or (os.path.lexists(folder) and not root.is_dir()):
        problem = f"{folder} is not a folder" if archives else f"{file} holds no SequenceFile"
        raise MRLabError(f"{problem}. Name the packed file first, and then a folder.")
    # A new, private folder holds no links, so nothing written in it can land anywhere else.
    with (
        explained(f"Cannot unpack into {folder}"),
        staging_folder(root if root.exists() else root.parent) as staging,
    ):
        (new := staging / "new").mkdir()
        count = sum(_extract(archive, new) for archive in archives)
        narrow([new, *new.rglob("*")], archives)
        _move_all(list(_moves(new, root)))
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
