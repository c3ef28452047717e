"""Files that every task may read, each under a name. Hadoop: the distributed cache."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from mrlab.errors import MRLabError, brief, did_you_mean
from mrlab.formats.listing import matching
from mrlab.io.paths import is_safe, local_path


class UnknownFile(MRLabError, KeyError):
    __str__ = MRLabError.__str__


class SideFiles(dict[str, Path]):
    def __missing__(self, name: str) -> Path:
        known = did_you_mean(str(name), list(self)) or f" It has {brief(list(self))}."
        raise UnknownFile(f"The job has no file called {brief(name)}.{known} Add one with Job(files=[...]).")


def named_files(files: Iterable[str | os.PathLike[str]]) -> SideFiles:
    """Each "path", "path#name" or match of a glob, by the name that tasks know it by."""
    if isinstance(files, Mapping):
        return SideFiles(files)
    named = SideFiles()
    for given in (os.fspath(file) for file in files):
        path, _, new_name = (given, "", "") if os.path.exists(local_path(given)) else given.partition("#")
        if not (os.path.exists(local_path(path)) or re.search(r"[*?[{]", path)):
            raise MRLabError(f"File {path} does not exist. Check its spelling, and the current folder.")
        for source in matching(path):
            if not is_safe(name := new_name or source.name) or named.setdefault(name, source) != source:
                raise MRLabError(f"{source} cannot be called {name!r} in the task's folder. Add #NEW_NAME.")
    return named
