"""Every answer in answers/ gets the verdict that it is filed under."""

import tomllib
from pathlib import Path

import pytest
from cells import answer

ANSWERS = [
    (name, kind, about, code)
    for path in sorted(Path(__file__).with_name("answers").glob("*.toml"))
    for name, kinds in tomllib.loads(path.read_text("utf-8")).items()
    for kind, answers in kinds.items()
    for about, code in answers.items()
]


@pytest.mark.parametrize(
    ("name", "kind", "code"),
    [pytest.param(name, kind, code, id=f"{name}, {kind}: {about}") for name, kind, about, code in ANSWERS],
)
def test_verdict(name, kind, code):
    verdict = answer(name, code)
    assert verdict.attempted and verdict.passed == {"right": True, "wrong": False}[kind], verdict
    assert "NameError" not in repr(verdict)
