"""Temporary folders, named for the process that owns them, so that a later run can clear a dead one's."""

import atexit
import os
import platform
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_PREFIX = f".mrlab-{zlib.crc32(os.fsencode(platform.node())):08x}-"


def _owned_folder(parent: Path | None = None) -> Path:
    return Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=parent))


def _abandoned_folders(parent: Path) -> Iterator[Path]:
    """Folders that a process on this machine made and, having been killed, never removed."""
    for name in os.listdir(parent):
        match = re.fullmatch(re.escape(_PREFIX) + r"(\d{1,9})-\w{8}", name)
        if match and int(match[1]) != os.getpid():
            import psutil

            if not psutil.pid_exists(int(match[1])) and not (parent / name).is_symlink():
                yield parent / name


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder beside the place where its contents will go: a rename cannot cross disks."""
    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    parent.mkdir(parents=True, exist_ok=True)
    for abandoned in _abandoned_folders(parent):
        _clear(abandoned)
    folder = _owned_folder(parent)
    try:
        yield folder
    finally:
        _clear(folder)
        with suppress(OSError):  # They are empty only if the work failed.
            for folder in made:
                folder.rmdir()


def temporary_folder() -> Path:
    """A new folder that lasts until this process ends, at the latest."""
    root = _process_folder(os.getpid())
    root.mkdir(mode=0o700, exist_ok=True)  # A system's cleaner may have removed it under a long-lived kernel.
    return Path(tempfile.mkdtemp(prefix="run-", dir=root))


@cache
def _process_folder(process: int) -> Path:
    folder = _owned_folder().resolve()
    atexit.register(lambda: remove(folder) if os.getpid() == process else None)
    for abandoned in _abandoned_folders(folder.parent):
        _clear(abandoned)
    return folder


def _clear(folder: Path) -> None:
    """Remove an owned folder, but first put back any earlier output that was only parked in it."""
    with suppress(OSError):  # It may be another user's.
        for parked in folder.glob("old/*"):
            if not os.path.lexists(folder.parent / parked.name):
                parked.rename(folder.parent / parked.name)
        remove(folder)


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
