"""Take the worked assignment from release to marks. `python tests/course/marking.py 120` times a class."""

import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import nbformat

RIGHT = {
    "wet-days": """
def wet_days(offset, line):
    if line.rsplit(",", 1)[1] not in ("", "0"):
        yield line.split(",")[0], 1
""",
    "spread": """
def both_ends(station, ends):
    ends = [end for pair in ends for end in pair]
    yield station, (max(ends), min(ends))

def read(offset, line):
    if not line.endswith(","):
        yield line.split(",")[0], (int(line.split(",")[2]),) * 2

spread = Job(mapper=read, combiner=both_ends, reducer=lambda s, e: [(s, a - b) for _, (a, b) in both_ends(s, e)])
""",
    "by-station": "def by_station(key, value, reducers):\n    return sum(key[0].encode()) % reducers",
}

# Each student's answers, and the marks that they earn. The questions are worth 1 + 2, 1 + 4 and 1 + 3.
STUDENTS = {
    "right": (RIGHT, 12),
    "wrong": (
        {
            # It passes the example, which has no broken gauge.
            "wet-days": RIGHT["wet-days"].replace('("", "0")', '("0",)'),
            # The reducer takes the first pair, which is right only if the combiner ran once on everything.
            "spread": RIGHT["spread"].replace("both_ends(s, e)]", "[(s, next(e))]]"),
            "by-station": "def by_station(key, value, reducers):\n    return hash(key[0]) % reducers",
        },
        1,
    ),
    "crashing": (
        {
            **RIGHT,
            "wet-days": "def wet_days(offset, line):\n    exit()",
            "spread": "spread = Job(mapper=1 / 0)",
        },
        4,
    ),
    # It passes the example, and then waits for ever for a broken gauge's reading.
    "endless": (
        {
            **RIGHT,
            "wet-days": RIGHT["wet-days"].replace("    if ", '    while line.endswith(","): pass\n    if '),
        },
        10,
    ),
}


def nbgrader(course, *words):
    # The kernel that nbgrader starts is the first `python` on the path.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, "PATH": path}
    if sys.dont_write_bytecode:  # Or each command and each kernel would spend seconds compiling Jupyter.
        env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(course.parent / "bytecode")}
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *words],
        cwd=course,
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, done.stderr


def release(course):
    shutil.copytree(Path(__file__).parents[2] / "assignment", course)
    nbgrader(course, "generate_assignment", "rainfall")


def hand_in(course, student, answers):
    folder = shutil.copytree(course / "release" / "rainfall", course / "submitted" / student / "rainfall")
    notebook = nbformat.read(folder / "rainfall.ipynb", 4)
    for cell in notebook.cells:
        if cell.metadata.nbgrader.solution:
            cell.source = answers[cell.metadata.nbgrader.grade_id.removesuffix("-answer")]
    nbformat.write(notebook, folder / "rainfall.ipynb")


def mark(course):
    nbgrader(course, "autograde", "rainfall")
    nbgrader(course, "generate_feedback", "rainfall")
    nbgrader(course, "export")
    with open(course / "grades.csv", encoding="utf-8", newline="") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        release(course := Path(folder) / "course")
        kinds = cycle(["right"] * 5 + ["wrong"] * 3 + ["crashing", "endless"])
        for number, kind in zip(range(int(sys.argv[1])), kinds):
            hand_in(course, f"{kind}{number}", STUDENTS[kind][0])
        start = time.perf_counter()
        marks = mark(course)
        wrongly = [name for name, score in marks.items() if score != STUDENTS[re.sub(r"\d", "", name)][1]]
        print(f"{len(marks)} submissions in {time.perf_counter() - start:.0f} s. Wrongly marked: {wrongly}")
