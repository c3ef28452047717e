"""The commands that hand out the course."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from mrlab.course.handout import course_files
from mrlab.io.paths import local_path, writing

FIRST_LESSON = "00-start.ipynb"


def lab(given: Namespace) -> None:
    # Run again from inside the lessons, it opens them rather than make another copy there.
    target = local_path(given.folder or ("." if Path(FIRST_LESSON).exists() else "mrlab-lessons")).resolve()
    files = course_files()
    missing = [name for name in files if not os.path.lexists(target / name)]
    for name in missing:
        with writing(target / name, "a lesson", b"", overwrite=False) as file:
            file.write(files[name].read_bytes())
    kept = len(files) - len(missing)
    print(
        f"Lessons in {target}: {len(missing)} files copied, {kept} already there and left alone.", flush=True
    )
    if given.copy_only:
        return
    from jupyterlab.labapp import LabApp

    # In this process, so that JupyterLab's own kernel is this Python, and Ctrl-C goes straight to it.
    os.chdir(target)
    sys.argv[1:] = [FIRST_LESSON, *given.jupyter_options]
    LabApp.launch_instance()


def quiz(given: Namespace) -> None:
    from mrlab.course.quiz import write_quiz

    write_quiz(given.seed, given.folder)
    print(f"Wrote quiz {given.seed} and its answers in {given.folder}")


def export(given: Namespace) -> None:
    from mrlab.course.export import export_lessons
    from mrlab.course.export_live import export_live

    if given.live or given.pyodide:
        export_live(given.folder, given.lessons, given.pyodide)
        print(f"Wrote the live lessons in {given.folder}. They need a web server. To try them, run")
        print(f'  python -m http.server --bind 127.0.0.1 --directory "{local_path(given.folder)}"')
    else:
        export_lessons(given.folder, given.lessons)
        print(f"Wrote the lessons as web pages in {given.folder}")
