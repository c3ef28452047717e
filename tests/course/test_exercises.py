"""Every exercise, run as the notebook cell that a learner would run."""

import ast
import dataclasses
import json

import pytest
from cells import answer, run_cell
from IPython.core.inputtransformer2 import TransformerManager

from mrlab import (
    FileSplit,
    FixedLengthRecordReader,
    InlineText,
    Job,
    LineRecordReader,
    MRLabError,
    TextInputFormat,
)
from mrlab.course import exercise
from mrlab.course.kinds import Write, starting_names
from mrlab.course.lessons import lessons_folder, listed_in
from mrlab.io.types import writable_of

ALL = [one for some in listed_in("exercises").values() for one in some]
each_exercise = pytest.mark.parametrize("one", ALL, ids=lambda one: one.name)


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
def test_hints_are_graded_and_code_meets_several_inputs(one):
    assert len(one.hints) >= 2
    assert not isinstance(one, Write) or len(list(one.cases())) >= 3


@pytest.mark.parametrize("lesson", listed_in("exercises"))
def test_the_notebook_holds_the_tested_stubs_and_imports_what_their_solutions_use(lesson):
    [path] = lessons_folder().glob(lesson.removeprefix("lesson") + "-*.ipynb")
    cells = json.loads(path.read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    checks = [source for source in code if 'exercise("' in source and ").check(" in source]
    assert sorted(checks) == sorted(one.cell() for one in listed_in("exercises")[lesson])

    for one in listed_in("exercises")[lesson]:
        sources = [*code[: code.index(one.cell())], one.solution_code()]
        above = ast.parse("".join(map(TransformerManager().transform_cell, sources)))
        imported = {node.name for node in ast.walk(above) if isinstance(node, ast.alias)}
        used = {node.id for node in ast.walk(above) if isinstance(node, ast.Name)}
        assert used & starting_names().keys() <= imported, f"The solution of {one.name} lacks an import."


def test_names_are_unique():
    assert len({one.name for one in ALL}) == len(ALL)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(MRLabError, match="Did you mean word-lengths"):
        exercise("word-length")


def test_a_failure_shows_both_results_on_one_line_of_input():
    verdict = answer("word-lengths", "def lengths(offset, line):\n    yield 1, 1")
    given, results = verdict.rows
    assert given == {"Input": r"text = ' ant\n'"}
    assert results == {"Yours": "[(1, 1)]", "Expected": "[(3, 1)]"}


def test_code_that_knows_only_the_example_fails():
    code = "def cut(file_size, split_size):\n    return [(0, 100), (100, 100), (200, 50)]"
    assert not answer("cut-a-file", code).passed


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (
            "even-and-right",
            "def spread(phone, amount, reducers): return HashPartitioner()(phone, amount, reducers)",
        ),
        (
            "write-fields",
            "def write(c, u, d): return bytes([len(c.encode())]) + c.encode() + (u << 64 | d).to_bytes(16)",
        ),
        ("keep-orders-together", "def choose_reducer(key, item, count): return ord(key[0][0]) % count"),
        ("merge-two", "def merge(a, b): return [min(filter(None, (a, b))).pop(0) for _ in a + b]"),
    ],
)
def test_a_right_answer_need_not_be_the_model_solution(name, code):
    assert answer(name, code).passed


@pytest.mark.parametrize(
    ("name", "code", "told"),
    [
        ("quicksort", "def quicksort(keys): return sorted(keys)", "Do without `sorted`"),
        ("merge-two", "def merge(a, b):\n    a += b\n    a.sort()\n    return a", "Do without `sort`"),
        ("even-and-right", "def spread(phone, amount, n): return hash(int(phone)) % n", "Do without `hash`"),
    ],
)
def test_the_right_result_for_a_wrong_reason_fails(name, code, told):
    verdict = answer(name, code)
    assert not verdict.passed and told in verdict.text


@pytest.mark.parametrize(
    ("name", "right", "slip"),
    [
        ("coldest-first", "HashPartitioner()(key[0], value, reducers)", "0"),
        ("coldest-first", "HashPartitioner()(key[0], value, reducers)", "hash(key[0]) % reducers"),
        ("find-sync", "find(sync, start)", "find(sync[:4], start)"),
        ("any-order-join", "in values", "in set(values)"),
        ("clean-errors", "< 400", "<= 400"),
    ],
)
def test_a_small_slip_in_the_solution_fails(name, right, slip):
    code = exercise(name).solution_code()
    assert right in code
    assert not answer(name, code.replace(right, slip)).passed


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


@each_exercise
def test_an_answer_of_the_wrong_kind_gets_a_verdict(one):
    for nonsense in [-7, "text", [[]], print, Job()]:
        assert "Hint 1" in one.check(nonsense)._repr_html_()


def test_a_reader_that_never_stops_is_stopped():
    code = "def read_lines(file, start, length):\n    while True:\n        yield 0, b''"
    assert not answer("line-reader", code).passed


def test_a_guess_may_use_either_brackets_and_a_wrong_one_is_not_told_the_answer():
    assert exercise("split-lengths").check((100, 100, 100, 15)).passed
    assert "15" not in repr(exercise("split-lengths").check([100]))
    assert "of type `list`" in repr(exercise("split-lengths").check(4))


def test_a_learners_text_stays_text():
    page = exercise("one-total").check(lambda word, counts: [("<script>", 1)])._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_hints_come_one_at_a_time_and_the_last_one_stays():
    one = dataclasses.replace(exercise("one-total"))
    assert [one.hint().text for _ in range(3)] == [*one.hints, one.hints[-1]]
    with pytest.raises(MRLabError, match="hints 1 to 2"):
        one.hint(3)


def model_of(name):
    one = exercise(name)
    return run_cell(f"{one.solution_code()}\n{one._answer_name()}")


def test_the_model_splitter_is_the_engines():
    for case in exercise("cut-a-file").cases():
        job = Job(input_format=TextInputFormat(block_size=case["split_size"]))
        splits = job.splits(InlineText(bytes(case["file_size"])))
        assert model_of("cut-a-file")(**case) == [(split.start, split.length) for split in splits]


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("line-reader", lambda split: [(at, line.encode()) for at, line in LineRecordReader(split)]),
        ("fixed-reader", lambda split: list(FixedLengthRecordReader(split, record_length=4))),
    ],
)
def test_the_model_readers_are_the_engines(name, reader, tmp_path):
    one, path = exercise(name), tmp_path / "input"
    for case in one.cases():
        path.write_bytes(case["content"])
        for split, records in one.run(model_of(name), **case).items():
            start, length = map(int, split.removeprefix("split ").split("+"))
            assert records == reader(FileSplit(path, start, length))


def test_the_model_writable_is_the_engines():
    for case in exercise("write-fields").cases():
        record = tuple(case.values())
        assert model_of("write-fields")(**case) == writable_of(record).to_bytes(record)
