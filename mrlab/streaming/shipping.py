"""Files that travel with a job to each task's own folder. Hadoop: the distributed cache."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from mrlab.errors import MRLabError
from mrlab.io.paths import explained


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
