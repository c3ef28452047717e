"""The commands that hand out the course."""

import os
import sys
from pathlib import Path

from mrlab.io.paths import local_path, writing

FIRST_LESSON = "00-start.ipynb"


def lab(folder: str | None, copy_only: bool, jupyter_options: list[str]) -> None:
    from mrlab.course.handout import course_files

    # Run again from inside the lessons, it opens them rather than make another copy there.
    target = local_path(folder or ("." if Path(FIRST_LESSON).exists() else "mrlab-lessons")).resolve()
    copied, kept = copy_missing(course_files(), target)
    print(f"Lessons in {target}: {copied} files copied, {kept} already there and left alone.", flush=True)
    if copy_only:
        return
    from jupyterlab.labapp import LabApp

    # In this process, so that JupyterLab's own kernel is this Python, and Ctrl-C goes straight to it.
    os.chdir(target)
    sys.argv[1:] = [FIRST_LESSON, *jupyter_options]
    LabApp.launch_instance()


def copy_missing(files: dict[str, Path], target: Path) -> tuple[int, int]:
    """Copy each file that `target` lacks. Return how many were copied, and how many were there."""
    missing = [name for name in files if not os.path.lexists(target / name)]
    for name in missing:
        with writing(target / name, "a lesson", b"", overwrite=False) as file:
            file.write(files[name].read_bytes())
    return len(missing), len(files) - len(missing)


def quiz(seed: int, folder: str) -> None:
    from mrlab.course.quiz import write_quiz

    write_quiz(seed, folder)
    print(f"Wrote quiz {seed} and its answers in {folder}")


def export(folder: str, live: bool, lessons: str | None, pyodide: str | None) -> None:
    from mrlab.course.export import export_lessons
    from mrlab.course.export_live import export_live

    if live or pyodide:
        export_live(folder, lessons, pyodide)
        print(f"Wrote the live lessons in {folder}. They need a web server. To try them, run")
        print(f'  python -m http.server --bind 127.0.0.1 --directory "{local_path(folder)}"')
    else:
        export_lessons(folder, lessons)
        print(f"Wrote the lessons as web pages in {folder}")
