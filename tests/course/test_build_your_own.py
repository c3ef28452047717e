"""Lesson 17, once it is solved."""

import re
import tomllib
from pathlib import Path

import pytest
from lesson_cells import code_cells, read_lesson, run_cell

from mrlab.course import exercise

ANSWERS = tomllib.loads((Path(__file__).with_name("answers") / "lesson17.toml").read_text("utf-8"))
SOLUTIONS = [exercise(name).solution_code() for name in ANSWERS]
OTHER_RIGHT_ANSWERS = [code for kinds in ANSWERS.values() for code in kinds["right"].values()]


@pytest.mark.parametrize("answers", [SOLUTIONS, OTHER_RIGHT_ANSWERS], ids=["solutions", "others"])
def test_right_parts_give_hadoops_bytes_alone_and_in_the_engine(answers):
    by_name = {re.match(r"def \w+", code)[0]: code for code in answers}
    names = {"__name__": "__main__"}
    cells = (by_name.get(source.partition("(")[0], source) for source in code_cells(read_lesson(17)))
    shown = "".join(run_cell(source, names) for source in cells)
    assert "The same bytes as Hadoop: True" in shown
    swapped = re.findall(r"(\w+) +yours +Hadoop's bytes: True +same counters: True", shown)
    assert swapped == ["split", "read", "sort", "merge", "group"]


def test_the_solutions_are_as_short_as_the_lesson_says():
    assert len("\n".join(SOLUTIONS).splitlines()) <= 50
