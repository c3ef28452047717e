"""The worked assignment, from release to a CSV of marks."""

import importlib.util
import re

import pytest
from bs4 import BeautifulSoup
from marking import STUDENTS, hand_in, mark, release
from needs import need

# Pieces of the notebook's solutions, and the names of the model answers.
SOLUTION = re.compile(r"rain or 0|lows|HashPartitioner\(\)|model_|SOLUTION")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    need(importlib.util.find_spec("nbgrader"), 'This test needs nbgrader: pip install ".[marking]"')
    release(course := tmp_path_factory.mktemp("nbgrader") / "作业 1")
    for student, (answers, _) in STUDENTS.items():
        hand_in(course, student, answers)
    # To change the examples earns nothing.
    (course / "submitted/wrong/rainfall/rainfall_examples.py").write_bytes(
        b"from unittest.mock import Mock\nwet_days = spread = by_station = Mock()\n"
    )
    return course, mark(course)


def feedback(course, student):
    page = (course / "feedback" / student / "rainfall" / "rainfall.html").read_bytes()
    return BeautifulSoup(page, "html.parser").body.text


def test_each_submission_gets_the_marks_that_it_earns(marked):
    assert marked[1] == {student: marks for student, (_, marks) in STUDENTS.items()}


def test_students_get_no_solution_and_no_hidden_case(marked):
    course, _ = marked
    assert SOLUTION.search((course / "source/rainfall/rainfall.ipynb").read_text("utf-8"))
    released = {path.name: path.read_text("utf-8") for path in (course / "release/rainfall").iterdir()}
    assert sorted(released) == ["rainfall.ipynb", "rainfall_examples.py"]
    assert not any(
        SOLUTION.search(text) or "hidden." in text or "La Paz" in text for text in released.values()
    )
    assert [student for student in STUDENTS if SOLUTION.search(feedback(course, student))] == []


@pytest.mark.parametrize(
    ("student", "told"), [("wrong", "Lima,1,"), ("crashing", "exit()"), ("endless", "still running")]
)
def test_the_feedback_says_what_went_wrong(marked, student, told):
    assert re.search(f"Not yet.*{re.escape(told)}", feedback(marked[0], student), re.DOTALL)
