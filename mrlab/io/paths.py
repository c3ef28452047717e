"""What a user's path means, and the one way in which a file is written to it. Hadoop: Path, LocalFileSystem."""

import errno
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from mrlab.errors import MRLabError, brief
from mrlab.io.staging import staging_folder

_URI = re.compile(r"(?s)([A-Za-z][A-Za-z0-9+.-]+):(?=[/\\])(?://([^/]*))?(.*)")
"""A scheme, a host and a path. One letter is a Windows drive, and `Path` leaves only one slash of two."""
_LITTER = re.compile(
    r"(?is)desktop\.ini|(eh)?thumbs\.db|\$recycle\.bin|~\$.*|\.ds_store|\._.*|__macosx|icon\r"
)
_ESCAPES = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|\Z)|(^|/)\.?(/|\Z)|\0")
"""A root, a drive, or a part that is `..`, `.` or empty. Refused on every system."""
_NOT_ON_WINDOWS = re.compile(r'(?i)[\\:*?"<>|]|[. ](/|\Z)|(^|/)(con|prn|aux|nul|com\d|lpt\d) *(\.|/|\Z)')
"""What Windows would take for another file, a device or a hidden stream."""


def local_path(given: Any, what: str = "A path") -> Path:
    """The file or folder that a user means: `~` is their home, and a `file:` URI is its path.

    >>> local_path("file:///data/week%201").as_posix()
    '/data/week 1'
    """
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(text, str) or not text or "\0" in text:
        raise MRLabError(f"{what} takes the name of a file or folder, not {brief(given)}.")
    if not (uri := _URI.fullmatch(text)):
        return Path(os.path.expanduser(text))
    scheme, host, path = uri.groups("")
    if scheme.lower() != "file":
        raise MRLabError(
            f'No FileSystem for scheme "{scheme}": {text[:200]}\n'
            "mrlab reads and writes only this computer's files. Give a local path, and copy the data there."
        )
    if host.lower() not in ("", "localhost"):
        raise MRLabError(f"Wrong FS: {text} names a computer, {host}. Write file:/// and then a whole path.")
    from urllib.parse import unquote

    return Path(re.sub(r"^[/\\](?=[A-Za-z]:)", "", unquote(path, errors="surrogateescape")))


def is_litter(name: str) -> bool:
    """Whether Windows, macOS or Office makes such a file unasked, in a folder that it merely shows."""
    return bool(_LITTER.fullmatch(name))


def is_hidden(name: str) -> bool:
    """This is why one job's `_SUCCESS` is not the next job's input."""
    return name.startswith(("_", ".")) or is_litter(name)


def is_safe(name: str, windows: bool = os.name == "nt") -> bool:
    r"""Whether this name can only mean a place of its own inside the folder that it is joined to.

    >>> [is_safe(name) for name in ("a/b.txt", "../b.txt", "/b.txt", r"C:\b.txt")]
    [True, False, False, False]
    """
    return not (_ESCAPES.search(name) or (windows and _NOT_ON_WINDOWS.search(name)))


@contextmanager
def writing(
    given: Any, kind: str, mark: bytes, overwrite: bool = True, sources: Iterable[Path] = ()
) -> Iterator[BinaryIO]:
    """Give a file to write, which appears at the user's path only if the block ends without an error.

    It replaces only a file of its own `kind`: one in whose start the pattern `mark` is found. It is
    open to no more people than that file was, or than the `sources` are whose contents it holds.
    """
    check_flag("overwrite", overwrite)
    path = Path(os.path.realpath(local_path(given)))

    def check_free() -> None:
        if not os.path.lexists(path):
            return
        if not (path.is_file() and _holds(path, mark)):
            raise MRLabError(f"{path} already exists, and is not {kind}, so it is kept. Name a new file.")
        if not overwrite:
            raise MRLabError(f"{path} already exists. Name a new file, or replace it with overwrite=True.")
        if not os.access(path, os.W_OK):
            raise MRLabError(f"{path} is read-only, so it is kept. Name a new file.")

    with explained(f"Cannot write {path}"):
        check_free()
        with staging_folder(path.parent) as staging:
            with (new := staging / "new").open("wb") as file:
                yield file
            check_free()  # Something may have been put there meanwhile.
            narrow([new], [path, *sources] if path.exists() else sources)
            new.replace(path)


def _holds(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        start = file.read(2**16)
    return not start or bool(re.search(mark, start))


def narrow(paths: Iterable[Path], models: Iterable[Path]) -> None:
    """Take from the group and from others each permission on these paths that one of the models denies them."""
    kinds = {(model.st_mode, model.st_gid) for model in map(os.stat, models)}
    for path in paths:
        own = path.stat()
        mode = stat.S_IMODE(own.st_mode)
        for model, group_id in kinds:
            group, others = _allowed(model, model >> 3 & 7), _allowed(model, model & 7)
            if group_id != own.st_gid:  # Those in one group are others to the other.
                group = others = group & others
            mode &= ~0o77 | group << 3 | others
        with suppress(OSError):  # A memory stick or a shared drive may keep no permissions.
            path.chmod(mode)


def _allowed(model: int, bits: int) -> int:
    """Nothing can be read in a folder that may not be entered. A file's readers may enter a folder made of it."""
    if stat.S_ISDIR(model):
        return bits if bits & os.X_OK else 0
    return bits | os.X_OK if bits & os.R_OK else bits


def check_flag(name: str, value: Any) -> None:
    """Python takes "no" for true, which must not cost anyone a file."""
    if value not in (True, False, None):
        raise MRLabError(f"{name} takes True or False, not {brief(value)}.")


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turn the system's refusal into an error whose advice fits its cause."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            advice = "Check the free space."
        elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            advice = "Check its permissions and its folder's, and close any program that uses it."
        elif error.errno in (errno.ENOTDIR, errno.EEXIST):
            advice = "Part of that path is a file, where a folder is needed."
        else:
            advice = "Check the path."
        culprit = str(error.filename or "")
        where = "" if culprit in failure or ".mrlab-" in culprit else f" ({culprit})"
        raise MRLabError(f"{failure}: {error.strerror or error}{where}. {advice}") from error
