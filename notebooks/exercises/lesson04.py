"""Record readers."""

import io
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from mrlab import FileSplit, InlineText, Job, LineRecordReader, TextInputFormat
from mrlab.course import Predict, Repair, Write, run_on


def _lines_of(text: str, start: int, length: int) -> list[str]:
    split = FileSplit(InlineText(text).folder / "input.txt", start, length)
    return [line for _, line in LineRecordReader(split)]


def _tasks_and_busy_tasks(text: str, split_size: int) -> list[int]:
    maps = run_on(Job(input_format=TextInputFormat(max_split_size=split_size)), text).trace.maps
    return [len(maps), sum(task.counters["MAP_INPUT_RECORDS"] > 0 for task in maps)]


def _read_each_split(reader: Callable[..., Iterable[Any]], content: bytes, split_size: int) -> dict[str, Any]:
    records = {}
    for start in range(0, len(content), split_size):
        length = min(split_size, len(content) - start)
        # A reader that misses the end of the file would yield for ever.
        found = islice(reader(io.BytesIO(content), start, length) or (), len(content) + 1)
        records[f"split {start}+{length}"] = list(found)
    return records


EXERCISES = [
    Predict(
        name="who-reads",
        stub="lines = ...  # a list of strings",
        answer=lambda: _lines_of("ox\nhen\nyak\neel\n", 3, 8),
        slips=[
            (["yak\n", "eel\n"], "Those are the lines, but a reader takes the line ends off."),
            ([b"yak", b"eel"], "Those are the lines, but give them as strings, without the `b`."),
            ([b"yak\n", b"eel\n"], "Those are the lines, but give them as strings, without the line ends."),
            ([(7, "yak"), (11, "eel")], "Those are the records. Give just the lines, without their offsets."),
        ],
        hints=[
            "The split starts at 3 and ends at 11. Both cuts fall exactly at the start of a line.",
            "It owns the lines with 3 < offset ≤ 11.",
        ],
        why="It skips `hen`, which lies wholly inside it, and reads `eel`, which lies wholly outside.",
    ),
    Predict(
        name="one-long-line",
        stub="tasks = ...  # [tasks that run, tasks that get a record]",
        answer=lambda: _tasks_and_busy_tasks("x" * 49 + "\n", 10),
        hints=[
            "Splits are cut without looking at the file, and each gets a task.",
            "The first reader finishes its line, however far that goes. What do the others find after skipping?",
        ],
        why="The first task reads the whole file. The other four start, skip, and end with nothing.",
    ),
    Write(
        name="line-reader",
        stub=r"""
            def read_lines(file, start, length):
                file.seek(start)
                while ...:
                    offset, line = file.tell(), file.readline()
                    yield offset, line.removesuffix(b"\n")
        """,
        model=r"""
            def read_lines(file, start, length):
                file.seek(start)
                if start > 0:
                    file.readline()  # The reader before us has this line.
                while file.tell() <= start + length:
                    offset, line = file.tell(), file.readline()
                    if not line:
                        break
                    yield offset, line.removesuffix(b"\n")
        """,
        cases=lambda: [
            {"content": text.encode(), "split_size": size}
            for text in ["ant\nbee\ncat\n", "ox\n\n\n wild boar \nyak", "山上\n有月\n水中\n"]
            for size in range(len(text.encode()), 0, -1)
        ],
        run=_read_each_split,
        hints=[
            "Rule 1: unless `start` is 0, read one line and throw it away.",
            "A line that starts exactly at your end is yours, so loop while `file.tell() <= start + length`.",
            "Then the last reader goes round once more at the end of the file. Stop if `line` is empty.",
        ],
        why="Each line is read once wherever the cuts fall, and no reader knows what another did.",
    ),
    Repair(
        name="fixed-reader",
        stub="""
            def read_fixed(file, start, length):
                first = start
                for offset in range(first, start + length, 4):
                    file.seek(offset)
                    yield offset, file.read(4)
        """,
        model="""
            def read_fixed(file, start, length):
                first = (start + 3) // 4 * 4
                for offset in range(first, start + length, 4):
                    file.seek(offset)
                    yield offset, file.read(4)
        """,
        cases=lambda: [
            {"content": content, "split_size": size}
            for content in [b"AAAABBBB", b"AAAABBBBCCCCDDDDEEEE"]
            for size in range(len(content), 0, -1)
        ],
        run=_read_each_split,
        hints=[
            "Records start at 0, 4, 8 and so on. If a split starts at 6, where is its first record?",
            "Round `start` up to a multiple of 4. Rounding down would read a record twice.",
        ],
        why="The plan is the same as for lines, but arithmetic finds the first record, with no search.",
    ),
]
