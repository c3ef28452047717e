"""Temporary folders, for spills and for input and output that have no path of their own."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from mrlab.io.staging import owned_folder


def temporary_folder() -> Path:
    """A new folder that lasts until this process ends, at the latest."""
    root = _process_folder(os.getpid())
    root.mkdir(mode=0o700, exist_ok=True)  # A system's cleaner may have removed it under a long-lived kernel.
    return Path(tempfile.mkdtemp(prefix="run-", dir=root))


@cache
def _process_folder(process: int) -> Path:
    folder = owned_folder(Path(tempfile.gettempdir()).resolve())
    atexit.register(lambda: remove(folder) if os.getpid() == process else None)
    return folder


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
