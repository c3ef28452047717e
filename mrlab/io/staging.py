"""Work folders, named for the process that owns them, so that a later run can clear a dead one's."""

import os
import platform
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = f".mrlab-{zlib.crc32(os.fsencode(platform.node())):08x}-"


def owned_folder(parent: Path) -> Path:
    """A new, private folder. Any beside it that a killed process on this machine left are cleared."""
    # A hand-in folder may not be listed, and a browser has neither psutil nor other processes.
    with suppress(OSError, ImportError):
        for name in os.listdir(parent):
            match = re.fullmatch(re.escape(_PREFIX) + r"(\d{1,9})-\w{8}", name)
            if match and int(match[1]) != os.getpid():
                import psutil

                if not psutil.pid_exists(int(match[1])) and not (parent / name).is_symlink():
                    _clear(parent / name)
    return Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=parent))


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder beside the place where its contents will go: a rename cannot cross disks."""
    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    parent.mkdir(parents=True, exist_ok=True)
    folder = owned_folder(parent)
    try:
        yield folder
    finally:
        _clear(folder)
        with suppress(OSError):  # They are empty only if the work failed.
            for folder in made:
                folder.rmdir()


def _clear(folder: Path) -> None:
    """Remove an owned folder, but first put back any earlier output that was only parked in it."""
    with suppress(OSError):  # It may be another user's.
        for parked in folder.glob("old/*"):
            if not os.path.lexists(folder.parent / parked.name):
                parked.rename(folder.parent / parked.name)
        shutil.rmtree(folder, ignore_errors=True)
