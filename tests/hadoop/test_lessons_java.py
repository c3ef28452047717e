"""What the lessons say of real Hadoop: their whole Java programs, and the part files that they show."""

import re
import subprocess

import pytest
from hadoop_cases import MAX_SPLIT, REDUCES, case
from launcher import can_run_hadoop, java_command
from lesson_cells import blocks, names_after, read_lesson
from needs import need
from record_hadoop import ask_hadoop

from mrlab import InlineText, read_sequence_file
from mrlab.course import data

TWO_REDUCERS = ["-D", "mapreduce.job.reduces=2"]
FILES = data.sample("notes").files | {"empty": b"", "my photo.jpg": bytes(range(256)) * 40}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    need(can_run_hadoop(), "Real Hadoop needs a JDK 17 or later and pyspark.")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_java(lesson, name, folder, *arguments):
    """The part files that the program writes, and what it prints."""
    [code] = [block for block in blocks(lesson, "java") if re.search(rf"class {name}\b", block)]
    (source := folder / f"{name}.java").write_text(code, encoding="utf-8")
    command = java_command(source, *arguments, folder / "out")
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return sorted(folder.glob("out/part-*")), printed


def records(parts):
    return {part.name: list(read_sequence_file(part)) for part in parts}


def test_the_first_packing_program(folder):
    lesson, files = read_lesson(12), InlineText(FILES)
    ours = names_after(lesson, "pack = Job(")["pack"].run(files)
    parts, _ = run_java(lesson, "Pack", folder, files.folder)
    assert records(parts) == records(ours.parts)
    assert [name for name, content in records(parts)["part-r-00000"]] == sorted(FILES)


def test_the_second_packing_program_takes_its_reducers_from_the_command_line(folder):
    lesson, files = read_lesson(12), InlineText(FILES | {"may/1.txt": "rain", "june/1.txt": "sun"})
    ours = names_after(lesson, "class PathMapper")["job"].replace(reducers=2).run(files)
    parts, printed = run_java(lesson, "PackPaths", folder, *TWO_REDUCERS, files.folder)
    assert records(parts) == records(ours.parts)
    assert "FILENUM: 9" in printed


def test_the_index_has_the_same_bytes(folder):
    lesson = read_lesson(16)
    ours = names_after(lesson, "here = index.run")["here"]
    parts, _ = run_java(lesson, "Index", folder, *TWO_REDUCERS, "library")
    assert [part.read_bytes() for part in parts] == [part.read_bytes() for part in ours.parts]


def test_hadoop_wrote_the_parts_that_lesson_17_aims_at(folder):
    files = {"fable.txt": data.sample("fable").text.encode()}
    ask_hadoop({"fable": case("wordcount", files, {MAX_SPLIT: 50, REDUCES: 2})}, folder)
    parts = {part.name: part.read_text("utf-8") for part in folder.glob("fable/expected/part-*")}
    assert parts == data.sample("fable-counted").files
