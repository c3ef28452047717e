"""What a learner is told. Whether each answer passes is in test_answers.py."""

import ast
import dataclasses
import json
import random
import re

import pytest
from cells import EXERCISES, answer, run_cell, run_cells

from mrlab import (
    FileSplit,
    FixedLengthRecordReader,
    InlineText,
    Job,
    LineRecordReader,
    MRLabError,
    TextInputFormat,
)
from mrlab.course import Predict, Write, exercise
from mrlab.course.kinds import starting_names
from mrlab.course.lessons import lessons_folder, listed_in


def test_hints_are_graded_and_code_meets_several_inputs():
    for one in EXERCISES:
        assert len(one.hints) >= 2, one.name
        if isinstance(one, Write):
            assert len(list(one.cases() if callable(one.cases) else one.cases)) >= 3, one.name


def code_cells(lesson):
    [path] = lessons_folder().glob(lesson.removeprefix("lesson") + "-*.ipynb")
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


@pytest.mark.parametrize("lesson", listed_in("exercises"))
def test_the_notebook_holds_the_tested_stubs(lesson):
    checks = [source for source in code_cells(lesson) if 'exercise("' in source and ").check(" in source]
    assert sorted(checks) == sorted(one.cell() for one in listed_in("exercises")[lesson])


@pytest.mark.parametrize("lesson", listed_in("exercises"))
def test_the_first_cell_imports_what_a_stub_a_hint_or_a_solution_names(lesson):
    first = ast.parse(code_cells(lesson)[0])
    imported = {node.name for node in ast.walk(first) if isinstance(node, ast.alias)}
    for one in listed_in("exercises")[lesson]:
        text = "" if isinstance(one, Predict) else " ".join([one.stub, one.solution_code(), *one.hints])
        used = set(re.findall(r"(?<![\w`])\w+|(?<=`)\w+(?=\()", text))
        assert used & starting_names().keys() <= imported, one.name


def test_names_are_unique():
    assert len({one.name for one in EXERCISES}) == len(EXERCISES)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(MRLabError, match="Did you mean word-lengths"):
        exercise("word-length")


def test_a_verdict_is_true_only_if_it_passed():
    assert exercise("join-shuffle").check([108, 0])
    assert not exercise("join-shuffle").check([0, 0])
    assert not exercise("join-shuffle").check(...)


def test_an_answer_given_straight_to_the_check_is_judged_though_the_stub_is_untouched():
    assert run_cell(exercise("first-try").cell().replace("check(lines)", "check(5)"))


def test_a_check_leaves_the_learners_random_numbers_alone():
    state = random.getstate()
    assert exercise("reduce-calls").check(4) and random.getstate() == state


def test_a_failure_shows_both_results_on_one_line_of_input():
    verdict = answer("word-lengths", "def lengths(offset, line):\n    yield 1, 1")
    given, results = verdict.rows
    assert given == {"Input": r"text = ' ant\n'"}
    assert results == {"Yours": "[(1, 1)]", "Expected": "[(3, 1)]"}


@pytest.mark.parametrize(
    ("name", "first_line"),
    [("word-lengths", "def lengths(offset, line):"), ("cut-a-file", "def cut(file_size, split_size):")],
)
def test_an_exception_names_the_learners_line_and_nothing_of_the_engine(name, first_line):
    verdict = answer(name, f"{first_line}\n    print('here')\n    yield 1 / 0, 1")
    yours = verdict.rows[1]["Yours"]
    assert yours.startswith("ZeroDivisionError: division by zero")
    assert yours.endswith("line 3: yield 1 / 0, 1")
    assert "mrlab" not in yours
    assert verdict.rows[2] == {"Your code printed": "here"}


TOLD = [
    ("who-reads", r'lines = ["yak\n", "eel\n"]', "takes the line ends off"),
    ("who-reads", 'lines = [b"yak", b"eel"]', "as strings"),
    ("cut-a-file", "def cut(file_size, split_size):\n    splits = [(0, file_size)]", "is a `return`"),
    ("write-fields", "def write(city, up, down):\n    return city", "must return bytes"),
    ("write-fields", "def write(city, up, down):\n    return 17", "must return bytes"),
    ("quicksort", "def quicksort(keys): return sorted(keys)", "as a pivot is"),
    ("merge-two", "def merge(a, b):\n    a += b\n    a.sort()\n    return a", "in the same spill"),
    ("even-and-right", "def spread(phone, amount, n): return hash(phone) % n", "Python's hash"),
    (
        "keep-orders-together",
        "def choose_reducer(key, item, reducers): return 0",
        "go to 1 of the 3 reducers",
    ),
    ("longest-word", "longest_words = print", "must be a Job"),
    ("split-lengths", "lengths = 4", "of type `list`"),
]


def test_help_points_at_the_mistake():
    verdicts = run_cells([exercise(name).cell(code) for name, code, _ in TOLD])
    for verdict, (_, _, told) in zip(verdicts, TOLD, strict=True):
        assert not verdict and told in verdict.text, verdict


def test_an_answer_of_the_wrong_kind_gets_a_verdict_that_shows_none_of_the_checks_code():
    kinds = ["-7", "'text'", "[[]]", "print", "Job()"]
    cells = [f'exercise("{one.name}").check({kind})' for one in EXERCISES for kind in kinds]
    for cell, verdict in zip(cells, run_cells(cells), strict=True):
        assert not verdict and "Hint 1" in verdict._repr_html_(), cell
        assert ".py" not in repr(verdict) and "at fault" not in verdict.text, cell


def test_a_guess_may_use_either_brackets_and_a_wrong_one_is_not_told_the_answer():
    assert exercise("split-lengths").check((100, 100, 100, 15))
    assert "15" not in repr(exercise("split-lengths").check([100]))


def test_a_learners_text_stays_text():
    page = exercise("one-total").check(lambda word, counts: [("<script>", 1)])._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_hints_come_one_at_a_time_and_the_last_one_stays():
    one = dataclasses.replace(exercise("one-total"))
    assert [one.hint().text for _ in range(3)] == [*one.hints, one.hints[-1]]
    with pytest.raises(MRLabError, match="hints 1 to 2"):
        one.hint(3)


def model_of(name, function):
    return run_cell(f"{exercise(name).solution_code()}\n{function}")


def test_the_model_splitter_is_the_engines():
    for case in exercise("cut-a-file").cases():
        job = Job(input_format=TextInputFormat(block_size=case["split_size"]))
        splits = job.splits(InlineText(bytes(case["file_size"])))
        assert model_of("cut-a-file", "cut")(**case) == [(split.start, split.length) for split in splits]


@pytest.mark.parametrize(
    ("name", "function", "reader"),
    [
        (
            "line-reader",
            "read_lines",
            lambda split: [(at, line.encode()) for at, line in LineRecordReader(split)],
        ),
        ("fixed-reader", "read_fixed", lambda split: list(FixedLengthRecordReader(split, record_length=4))),
    ],
)
def test_the_model_readers_are_the_engines(name, function, reader, tmp_path):
    one, path = exercise(name), tmp_path / "input"
    for case in one.cases():
        path.write_bytes(case["content"])
        for split, records in one.run(model_of(name, function), **case).items():
            start, length = map(int, split.removeprefix("split ").split("+"))
            assert records == reader(FileSplit(path, start, length))
