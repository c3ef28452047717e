"""Every exercise, run as the notebook cell that a learner would run."""

import json
import linecache

import pytest

from mrlab import MRLabError
from mrlab.course import data, exercise
from mrlab.course.exercises import exercises_by_lesson
from mrlab.course.kinds import Write, starting_names
from mrlab.course.lessons import lessons_folder

ALL = [one for some in exercises_by_lesson().values() for one in some]
each_exercise = pytest.mark.parametrize("one", ALL, ids=lambda one: one.name)


def run_cell(source):
    """The value of the cell's last line. As in Jupyter, its source is in linecache."""
    *code, last = source.splitlines()
    linecache.cache["<cell>"] = (len(source), None, source.splitlines(keepends=True), "<cell>")
    names = starting_names() | {"data": data, "exercise": exercise}
    exec(compile("\n".join(code), "<cell>", "exec"), names)
    return eval(compile(last, "<cell>", "eval"), names)


def answer(name, code):
    return run_cell(exercise(name).cell(code))


@each_exercise
def test_the_solution_passes(one):
    verdict = answer(one.name, one.solution_code())
    assert verdict.passed, verdict


@each_exercise
def test_the_untouched_stub_is_not_tried_yet(one):
    verdict = run_cell(one.cell())
    assert not verdict.attempted and not verdict.passed


@each_exercise
def test_the_stub_fails_when_it_is_judged(one):
    assert not run_cell("# touched\n" + one.cell()).passed


@each_exercise
def test_a_typical_wrong_answer_fails(one):
    verdict = answer(one.name, one.wrong)
    assert verdict.attempted and not verdict.passed
    assert "NameError" not in repr(verdict)


@each_exercise
def test_hints_are_graded_and_code_meets_several_inputs(one):
    assert len(one.hints) >= 2
    assert not isinstance(one, Write) or len(list(one.cases())) >= 3


@pytest.mark.parametrize("lesson", exercises_by_lesson())
def test_the_notebook_holds_the_tested_stubs(lesson):
    [path] = lessons_folder().glob(lesson.removeprefix("lesson") + "-*.ipynb")
    cells = json.loads(path.read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    checks = [source for source in code if 'exercise("' in source and ").check(" in source]
    assert sorted(checks) == sorted(one.cell() for one in exercises_by_lesson()[lesson])


def test_names_are_unique():
    assert len({one.name for one in ALL}) == len(ALL)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(MRLabError, match="Did you mean word-lengths"):
        exercise("word-length")
