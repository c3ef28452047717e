"""Output appears whole or not at all: it is built in a hidden folder, and renamed. Hadoop: FileOutputCommitter."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mrlab.errors import MRLabError
from mrlab.io.codecs import CODECS
from mrlab.runtime import scratch


@contextmanager
def committing(output: Path, overwrite: bool, inputs: Iterable[Path], extension: str = "") -> Iterator[Path]:
    """Give a folder to write parts in. It becomes `output` only if the block ends without an error."""
    try:
        with scratch.staging_folder(output.parent) as staging:
            _check_free(output, overwrite, inputs, extension)
            (parts := staging / "new").mkdir()
            yield parts
            (parts / "_SUCCESS").touch()
            _check_free(output, overwrite, (), extension)  # Something may have been put there meanwhile.
            if output.exists():
                (staging / "old").mkdir()
                output.rename(staging / "old" / output.name)
            parts.rename(output)
    except OSError as error:
        raise MRLabError(
            f"Cannot write the output {output}: {error}. Check the free space, and close any program that uses it."
        ) from error


def _check_free(output: Path, overwrite: bool, inputs: Iterable[Path], extension: str) -> None:
    if not os.path.lexists(output):
        return
    exists = f"Output directory {output} already exists"
    if not overwrite:
        raise MRLabError(f"{exists}. Name a new one, or replace it with overwrite=True (--overwrite).")
    if not output.is_dir():
        raise MRLabError(f"{exists}, and is a file. Name a new folder.")
    if any(path.resolve().parent.samefile(output) or path.parent.samefile(output) for path in inputs):
        raise MRLabError(f"{exists}, and holds this job's input, so it is not replaced. Name another folder.")
    suffixes = "|".join(re.escape(codec.suffix) for codec in CODECS)
    ours = rf"_SUCCESS|part-([mr]-)?\d{{5,}}({re.escape(extension)})?({suffixes})?"
    names = sorted(os.listdir(output))
    for name in names:
        if not _is_disposable(output / name, ours):
            raise MRLabError(
                f"{exists}, and holds {name}, which no job wrote. Move that, or name another folder."
            )
    if names and "_SUCCESS" not in names:
        raise MRLabError(
            f"{exists}, but has no _SUCCESS, so it may not be a job's output. Name another folder."
        )


def _is_disposable(path: Path, ours: str) -> bool:
    """What a job writes, and what JupyterLab or a file browser leaves when it merely shows that."""
    if path.name == ".ipynb_checkpoints" and path.is_dir():
        return all(re.fullmatch(ours, name.replace("-checkpoint", "")) for name in os.listdir(path))
    return path.is_file() and bool(re.fullmatch(rf"{ours}|\.({ours})\.crc|\.DS_Store|Thumbs\.db", path.name))
