"""Exercises as a teacher sets them."""

import importlib

import pytest

from mrlab import Job, MRLabError
from mrlab.course import Predict, Write

WEEK = """
from mrlab import Job
from mrlab.course import Write, run_on


def largest(key, values):
    yield key, max(values)


def both(code, pairs):
    return run_on(Job(combiner=code, reducer=code), pairs).records()


highest = Write(
    question="Yield each key's <b>highest</b> value.",
    model=largest,
    cases=({"pairs": [("a", n), ("a", 2), ("乙", -1), ("a", 1)]} for n in range(3)),
    run=both,
)
"""


@pytest.fixture
def highest(tmp_path, monkeypatch):
    (tmp_path / "第一周.py").write_text(WEEK, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.import_module("第一周").highest


def test_a_file_beside_the_notebook_sets_an_exercise(highest):
    assert "&lt;b&gt;highest" in highest._repr_html_() and "max(" not in highest._repr_html_()
    assert highest.check(lambda key, values: [(key, sorted(values)[-1])])
    verdict = highest.check(lambda key, values: [(key, max(0, *values))])
    assert not verdict and verdict.rows[0] == {"Input": "pairs = [('乙', -1)]"}
    assert "yield key, max(values)" in verdict._repr_html_()


def test_a_line_of_the_teachers_file_is_never_shown(highest):
    with pytest.raises(MRLabError, match="Not yet") as caught:
        highest.require(lambda: None)
    assert "第一周" not in str(caught.value) and "max(" not in str(caught.value)


def test_results_can_stand_in_for_the_model(capsys):
    double = Write(cases=[{"x": 1}, {"x": 0.1}], expected=[2, 0.2])
    double.require(lambda x: 3 * x - x)
    assert capsys.readouterr().out == "✓ Right. Your code passed on 2 inputs.\n"
    verdict = double.check(lambda x: x + 1)
    assert verdict.rows[1] == {"Yours": "1.1", "Expected": "0.2"} and "<details" not in verdict._repr_html_()


def test_a_model_that_fails_is_not_blamed_on_the_learner():
    verdict = Write(model="def half(x):\n    return 1 / x", cases=[{"x": 0}]).check(lambda x: 0)
    assert "exercise is at fault" in verdict.text and "ZeroDivisionError" in verdict.text


def test_a_guess_needs_only_its_answer():
    assert Predict(answer=3).check(3.0) and not Predict(answer=3).check(4)
    with pytest.raises(MRLabError, match="no hints"):
        Predict(answer=3).hint()


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"cases": [{"x": 1}]}, "either model="),
        ({"cases": ["a b"], "model": len}, "dicts of named inputs"),
        ({"cases": [], "model": Job()}, "dicts of named inputs"),
        ({"cases": [{"x": 1}], "expected": [1, 2]}, "one result for each case"),
        ({"cases": [{"x": 1}], "model": "def f(x): return x\nlen([])"}, "end by naming the answer"),
    ],
)
def test_a_mistake_in_setting_one_is_explained(fields, told):
    with pytest.raises(MRLabError, match=told):
        Write(**fields).check(len)
