"""Files that travel with a job to each task's own folder. Hadoop: the distributed cache."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from mrlab.errors import MRLabError
from mrlab.formats.listing import matching
from mrlab.io.paths import explained, local_path
from mrlab.packing import is_safe


def named_files(files: Iterable[str | os.PathLike[str]]) -> dict[str, Path]:
    """Each "path", "path#name" or match of a glob, by the name that it is to have in a task's folder."""
    named: dict[str, Path] = {}
    for given in (os.fspath(file) for file in files):
        path, _, new_name = (given, "", "") if os.path.exists(local_path(given)) else given.partition("#")
        if not (os.path.exists(local_path(path)) or re.search(r"[*?[{]", path)):
            raise MRLabError(f"File {path} does not exist. Check its spelling, and the current folder.")
        for source in matching(path):
            if not is_safe(name := new_name or source.name) or named.setdefault(name, source) != source:
                raise MRLabError(f"{source} cannot be called {name!r} in the task's folder. Add #NEW_NAME.")
    return named


def ship(files: Mapping[str, Path], archives: Mapping[str, Path], folder: Path) -> None:
    """Copies, so that no script can change the originals. An archive becomes a folder of its name."""
    for name, source in {**archives, **files}.items():
        with explained(f"Cannot ship {source}"):
            (place := folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name in archives:
                _unpack(source, place)
            elif source.is_dir():
                shutil.copytree(source, place, dirs_exist_ok=True)
            else:
                shutil.copy(source, place)


def _unpack(archive: Path, folder: Path) -> None:
    """Neither way writes outside the folder."""
    import tarfile
    import zipfile

    try:
        if archive.suffix.lower() in (".zip", ".jar"):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(folder)
        else:
            with tarfile.open(archive) as tarred:
                tarred.extractall(folder, filter="data")
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise MRLabError(
            f"Cannot unpack {archive}: {str(error).splitlines()[0].rstrip(':')}. An archive is a whole .zip, "
            ".jar, .tar, .tgz or .tar.gz, with nothing that points outside itself."
        ) from error
