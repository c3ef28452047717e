"""What nbval does not run of lesson 16: its Spark cells and its command line."""

import shlex
import subprocess
import sys
from collections import Counter
from itertools import takewhile

import nbformat
import pytest
from commands import make_tree, mrlab
from lesson_cells import blocks, read_lesson
from quick_spark import use_quick_spark

from mrlab.course import data
from mrlab.course.lessons import lessons_folder


@pytest.fixture
def lesson():
    return read_lesson(16)


def skipped(cell):
    return "nbval-skip" in cell.metadata.get("tags", [])


def printed(cell):
    return "".join(output.text for output in cell.outputs if output.get("name") == "stdout")


def with_library(folder):
    return make_tree(folder, {f"library/{name}": text for name, text in data.sample("library").files.items()})


def as_the_lesson_prints(output):
    return "---\n".join(part.read_text("utf-8") for part in sorted(output.glob("part-*"))) + "\n"


def shown_index(lesson):
    return printed(next(cell for cell in lesson.cells if "here = index.run" in cell.source))


def test_only_the_spark_cells_are_skipped_by_nbval():
    cells = (cell for path in lessons_folder().glob("*.ipynb") for cell in nbformat.read(path, 4).cells)
    assert Counter("spark" in cell.source for cell in cells if skipped(cell)) == {True: 2}


def test_the_spark_cells_print_what_is_saved(lesson, tmp_path, monkeypatch):
    use_quick_spark(monkeypatch, tmp_path)
    saved = "".join(printed(cell) for cell in lesson.cells if skipped(cell))
    code = [cell for cell in lesson.cells if cell.cell_type == "code"]
    needed = [*takewhile(lambda cell: "%%writefile" not in cell.source, code), *filter(skipped, code)]
    program = "\n".join(cell.source for cell in needed)
    output = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program], encoding="utf-8")
    assert output == shown_index(lesson) + saved
    assert saved == "Same parts: True\nSame counters: True\nSame records: True\n"


def test_without_spark_those_cells_say_so(lesson, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    exec("\n".join(cell.source for cell in lesson.cells if skipped(cell)), {})
    assert "not installed" in capsys.readouterr().out


def test_the_command_line_gives_the_same_index(lesson, tmp_path):
    scripts = [cell.source.split("\n", 1) for cell in lesson.cells if cell.source.startswith("%%writefile")]
    make_tree(with_library(tmp_path), {magic.split()[1]: code for magic, code in scripts})
    mrlab(*shlex.split(blocks(lesson, "sh")[0])[1:], cwd=tmp_path)
    assert as_the_lesson_prints(tmp_path / "index") == shown_index(lesson)
