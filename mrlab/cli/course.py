"""The commands that hand out the course."""

import os
import shutil
import sys
from pathlib import Path

from mrlab.errors import MRLabError

FIRST_LESSON = "00-start.ipynb"


def lab(folder: str | None, copy_only: bool, jupyter_options: list[str]) -> None:
    from mrlab.course.lessons import lessons_folder

    # Run again from inside the lessons, it opens them rather than make another copy there.
    target = Path(folder or ("." if Path(FIRST_LESSON).exists() else "mrlab-lessons")).expanduser().resolve()
    try:
        copied, kept = copy_missing(lessons_folder(), target)
    except OSError as error:
        raise MRLabError(
            f"Cannot copy the lessons to {target}: {error.strerror}. Name a folder that you may write in."
        ) from error
    print(f"Lessons in {target}: {copied} files copied, {kept} already there and left alone.", flush=True)
    if copy_only:
        return
    from jupyterlab.labapp import LabApp

    # In this process, so that JupyterLab's own kernel is this Python, and Ctrl-C goes straight to it.
    os.chdir(target)
    sys.argv[1:] = [FIRST_LESSON, *jupyter_options]
    LabApp.launch_instance()


def copy_missing(source: Path, target: Path) -> tuple[int, int]:
    """Copy each file that `target` lacks. Return how many were copied, and how many were there."""
    names = [path.relative_to(source) for path in source.rglob("*") if path.is_file()]
    names = [name for name in names if not any(part.startswith((".", "__")) for part in name.parts)]
    # Exercises and sample data are packages, which a lesson imports from mrlab: a copy would not be used.
    names = [name for name in names if not (source / name.parts[0] / "__init__.py").exists()]
    missing = [name for name in names if not os.path.lexists(target / name)]
    for name in missing:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        # A copy that was cut short must not pass for a student's edit.
        Path(shutil.copyfile(source / name, (target / name).with_name(".mrlab-copy"))).rename(target / name)
    return len(missing), len(names) - len(missing)


def quiz(seed: int, folder: str) -> None:
    from mrlab.course.quiz import write_quiz

    write_quiz(seed, Path(folder))
    print(f"Wrote quiz {seed} and its answers in {folder}")


def export(folder: str) -> None:
    from mrlab.course.export import export_lessons

    export_lessons(Path(folder))
    print(f"Wrote the lessons as web pages in {folder}")
