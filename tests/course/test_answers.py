"""Every answer in answers/ gets the verdict that it is filed under, and so do the solutions and the stubs."""

import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cells import EXERCISES, run_cells

from mrlab.course import Predict, exercise

ANSWERS = [
    (name, kind, about, code)
    for path in sorted(Path(__file__).with_name("answers").glob("*.toml"))
    for name, kinds in tomllib.loads(path.read_text("utf-8")).items()
    for kind, answers in kinds.items()
    for about, code in answers.items()
]
# A Predict's solution is the check's own answer, so it would prove nothing.
OURS = [
    answer
    for one in EXERCISES
    if not isinstance(one, Predict)
    for answer in [
        (one.name, "right", "the solution", one.solution_code()),
        (one.name, "untried", "the stub", one.stub),
    ]
]


@pytest.fixture(scope="module")
def verdicts(request):
    """For the tests that were chosen, by their cell."""
    chosen = [item for item in request.session.items if getattr(item, "function", None) is test_verdict]
    cells = [item.callspec.params["cell"] for item in chosen]
    halves = cells[::2], cells[1::2]
    with ThreadPoolExecutor() as pool:
        return {
            cell: one for half in pool.map(lambda h: [*zip(h, run_cells(h))], halves) for cell, one in half
        }


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        pytest.param(kind, exercise(name).cell(code), id=f"{name}, {kind}: {about}")
        for name, kind, about, code in [*ANSWERS, *OURS]
    ],
)
def test_verdict(verdicts, kind, cell):
    verdict = verdicts[cell]
    assert ("right" if verdict else "wrong" if verdict.attempted else "untried") == kind, verdict
    assert "NameError" not in repr(verdict) and "exercise is at fault" not in repr(verdict)
    if kind == "untried" and "what goes wrong" in verdict.text:
        assert verdict.rows


def test_every_exercise_has_three_wrong_answers_and_a_right_one():
    counts = Counter((name, kind) for name, kind, _, _ in ANSWERS)
    assert [
        one.name for one in EXERCISES if counts[one.name, "wrong"] < 3 or not counts[one.name, "right"]
    ] == []
