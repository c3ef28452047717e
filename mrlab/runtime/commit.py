"""Output appears whole or not at all: it is built in a hidden folder, and renamed. Hadoop: FileOutputCommitter."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mrlab.errors import MRLabError
from mrlab.io.codecs import CODECS
from mrlab.io.paths import check_flag, explained, is_hidden, is_litter, narrow
from mrlab.io.staging import staging_folder


@contextmanager
def committing(output: Path, overwrite: bool, inputs: Iterable[Path], extension: str = "") -> Iterator[Path]:
    """Give a folder to write parts in. It becomes `output` only if the block ends without an error."""
    check_flag("overwrite", overwrite)
    with explained(f"Cannot write the output {output}"), staging_folder(output.parent) as staging:
        _check_free(output, overwrite, inputs, extension)
        (parts := staging / "new").mkdir()
        yield parts
        # Hadoop's is empty. Ours names any subfolders, so that `overwrite` can tell them from a user's.
        (parts / "_SUCCESS").write_bytes(
            b"".join(_entry(one, parts) for one in sorted(parts.rglob("*")) if one.is_dir())
        )
        _check_free(output, overwrite, (), extension)  # Something may have been put there meanwhile.
        if output.exists():
            narrow(parts.rglob("*"), [path for path in output.rglob("*") if not is_hidden(path.name)])
            narrow([parts], [output])
            (staging / "old").mkdir()
            output.rename(staging / "old" / output.name)
        parts.rename(output)


def _check_free(output: Path, overwrite: bool, inputs: Iterable[Path], extension: str) -> None:
    if not os.path.lexists(output):
        return
    exists = f"Output directory {output} already exists"
    if not overwrite:
        raise MRLabError(f"{exists}. Name a new one, or replace it with overwrite=True.")
    if not output.is_dir():
        raise MRLabError(f"{exists}, and is a file. Name a new folder.")
    places = {place for path in inputs for place in (path, path.parent, *path.resolve().parents)}
    if any(place.samefile(output) for place in places):
        raise MRLabError(f"{exists}, and holds this job's input, so it is not replaced. Name another folder.")
    suffixes = "|".join(re.escape(codec.suffix) for codec in CODECS)
    ours = rf"_SUCCESS|(part|.+-[mr])-\d{{5,}}({re.escape(extension)})?({suffixes})?"
    names = sorted(name for name in os.listdir(output) if not _is_litter(output / name))
    made = set(marker.read_bytes().splitlines(True)) if (marker := output / "_SUCCESS").is_file() else ()
    for path in (waiting := [output / name for name in names]):
        if _entry(path, output) in made and path.is_dir() and not path.is_symlink():
            waiting += [inner for inner in sorted(path.iterdir()) if not _is_litter(inner)]
        elif not _is_disposable(path, ours):
            raise MRLabError(
                f"{exists}, and holds {path.relative_to(output).as_posix()}, which no job wrote. "
                "Move that, or name another folder."
            )
    if names and "_SUCCESS" not in names:
        raise MRLabError(
            f"{exists}, but has no _SUCCESS, so it may not be a job's output. Name another folder."
        )


def _entry(folder: Path, output: Path) -> bytes:
    return os.fsencode(folder.relative_to(output).as_posix()) + b"\n"


def _is_litter(path: Path) -> bool:
    return is_litter(path.name) and path.is_file()


def _is_disposable(path: Path, ours: str) -> bool:
    """What a job writes, and what JupyterLab leaves when it merely shows that."""
    if path.name == ".ipynb_checkpoints" and path.is_dir():
        return all(re.fullmatch(ours, name.replace("-checkpoint", "")) for name in os.listdir(path))
    return path.is_file() and bool(re.fullmatch(rf"{ours}|\.({ours})\.crc", path.name))
