"""Each answer is worked out again here, from Hadoop's rules and without the engine."""

import os
import re
import subprocess
import sys
from itertools import groupby

import pytest
from bs4 import BeautifulSoup

from mrlab import MRLabError
from mrlab.course.quiz import draw_quiz, write_quiz


def cut(size, split):
    lengths = []
    while size * 10 > split * 11:
        lengths.append(split)
        size -= split
    return [*lengths, size]


def ranges(size, split):
    return [(number * split, number * split + length) for number, length in enumerate(cut(size, split))]


def one_file(block, size, minsize=1, maxsize=10**9):
    return [cut(size, max(minsize, min(maxsize, block)))]


def many_files(files):
    return [sum(1 if name.endswith(".gz") else len(cut(size, 128)) for name, size in files.items())]


def line_owners(lines, split_size):
    text = "\n" + "\n".join(lines) + "\n"
    offsets = {line: text.index(f"\n{line}\n") for line in lines}
    return [
        [line for line, at in offsets.items() if start < at <= end or start == at == 0]
        for start, end in ranges(len(text) - 1, split_size)
    ]


def fixed_owners(length, records, split_size):
    return [[at for at in range(*span) if at % length == 0] for span in ranges(length * records, split_size)]


def hashed(keys, reducers):
    return [sorted(key for key in keys if key % reducers == part) for part in range(reducers)]


def prefixes(known, phones, reducers):
    used = {phone[:3] if phone[:3] in known else "other" for phone in phones}
    return [reducers, 0 if reducers == 1 else reducers - len(used)]


def combined(files):
    a, b = (text.split() for text in files.values())
    return ["".join(files.values()).count("\n"), len(a + b), len(set(a)) + len(set(b)), len(set(a + b))]


def spilled(sizes, room):
    return [sum(-(-size // room) for size in sizes), sum(size * (3 if size > room else 2) for size in sizes)]


def calls(files, reducers, word):
    words = "".join(files.values()).split()
    return [reducers, len(set(words)), words.count(word)]


def grouped(keys):
    by_price = [order for _, order in sorted((price, order) for order, price in keys)]
    return [len(set(by_price)), len(list(groupby(by_price)))]


BY_HAND = one_file, many_files, line_owners, fixed_owners, hashed, prefixes, combined, spilled, calls, grouped


@pytest.fixture(scope="module")
def quizzes():
    return [draw_quiz(seed) for seed in range(-2, 14)]


@pytest.mark.parametrize("number", range(10), ids=[rule.__name__ for rule in BY_HAND])
def test_answers_follow_hadoops_rules_and_vary_with_the_seed(quizzes, number):
    questions = [quiz[number] for quiz in quizzes]
    for question in questions:
        assert list(question.answers.values()) == BY_HAND[number](**question.given), question.text
    assert len({str(question.answers) for question in questions}) >= 3


def test_a_question_states_all_that_its_answer_rests_on(quizzes):
    for question in quizzes[0][:10]:
        stated = set(re.findall(r"[\w.]*\w", " ".join([question.text, *question.answers])))
        drawn = re.sub(r"\\n", " ", str(list(question.given.values())))
        assert set(re.findall(r"[\w.]*\w", drawn)) <= stated


def blanks(path):
    return [blank.text for blank in BeautifulSoup(path.read_bytes(), "html.parser").select("section .blank")]


def test_only_the_key_holds_answers(tmp_path):
    sheet, key = write_quiz(7, tmp_path / "第三周")
    assert (sheet.name, key.name) == ("quiz-7.html", "quiz-7-answers.html")
    assert blanks(sheet) == [""] * len(blanks(key))
    assert all(blanks(key))
    assert blanks(key)[1] == str(many_files(**draw_quiz(7)[1].given)[0])
    assert b'class="why"' not in sheet.read_bytes()


def test_a_seed_gives_the_same_sheets_in_another_process(tmp_path):
    command = [sys.executable, "-m", "mrlab", "quiz", "7", str(tmp_path / "there")]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONHASHSEED": "1"}, timeout=120)
    for path in write_quiz(7, tmp_path / "here"):
        assert path.read_bytes() == (tmp_path / "there" / path.name).read_bytes()


def test_a_sheet_is_written_again_unless_it_was_edited(tmp_path):
    write_quiz(7, tmp_path)
    sheet, key = write_quiz(7, tmp_path)
    sheet.write_bytes(edited := sheet.read_bytes().replace(b"Name", b"Class"))
    key.unlink()
    with pytest.raises(MRLabError, match="quiz-7.html.*edited"):
        write_quiz(7, tmp_path)
    assert sheet.read_bytes() == edited
    assert list(tmp_path.iterdir()) == [sheet]


def test_a_file_in_place_of_the_folder_is_a_clear_error(tmp_path):
    (tmp_path / "notes").write_bytes(b"mine")
    with pytest.raises(MRLabError, match="where a folder is needed"):
        write_quiz(7, tmp_path / "notes")
    assert (tmp_path / "notes").read_bytes() == b"mine"
