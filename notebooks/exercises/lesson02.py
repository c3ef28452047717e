"""Writables."""

from typing import Any

from mrlab import Job, MRLabError
from mrlab.course import Predict, Repair, Write, run_on
from mrlab.course.exercises.common import WORD_COUNT, phone_cases


def _in_hex(write: Any, city: str, up: int, down: int) -> str:
    made = write(city, up, down)
    if not isinstance(made, bytes | bytearray):
        raise MRLabError(f"`write` must return bytes, such as `b'\\x04Rome'`, but it returned `{made!r}`.")
    return made.hex(" ")


EXERCISES = [
    Predict(
        name="pair-bytes",
        stub="size = ...  # a number",
        answer=lambda: run_on(WORD_COUNT, "小猫").counters["MAP_OUTPUT_BYTES"],
        hints=[
            "The key is a `Text` and the value a `LongWritable`. Look at the lesson's first picture.",
            "Each of the two characters takes three bytes, and a `Text` starts with its length.",
        ],
        why="One byte of length, two characters of three bytes each, and eight bytes for the number.",
    ),
    Predict(
        name="text-order",
        stub="keys = ...  # a list of four strings",
        answer=lambda: [key for key, _ in run_on(WORD_COUNT, "b 20 C 3").records()],
        hints=[
            "All four are `Text`, so they are compared byte by byte. Here the first byte settles it.",
            "Digits come before capitals, and capitals before small letters.",
        ],
        why="`Text` knows nothing of numbers or of the alphabet. It compares bytes.",
    ),
    Repair(
        name="number-keys",
        stub=r"""
            def by_download(offset, line):
                phone, city, up, down = line.split("\t")
                yield down, phone
        """,
        model=r"""
            def by_download(offset, line):
                phone, city, up, down = line.split("\t")
                yield int(down), phone
        """,
        cases=lambda: [*phone_cases(), {"text": "01000000001\t北京\t5\t80\n"}],
        # As printed, so that the smallest failure shows the wrong order and not just the wrong type.
        run=lambda mapper, text: run_on(Job(mapper=mapper), text).parts[0].read_text("utf-8").splitlines(),
        hints=[
            "What type does `split` give? Which Writable does that become?",
            "`down` is a `str`, so it is sorted as `Text`. Make it an `int`.",
        ],
        why="In the output file the two types look alike. Only the order gives them away.",
    ),
    Write(
        name="write-fields",
        stub="""
            def write(city, up, down):
                return ...
        """,
        model="""
            def write(city, up, down):
                utf8 = city.encode()
                return len(utf8).to_bytes(1) + utf8 + up.to_bytes(8) + down.to_bytes(8)
        """,
        cases=lambda: [
            {"city": city, "up": up, "down": down}
            for city in ["Rome", "北京", "Malmö", "乌鲁木齐"]
            for up, down in [(1, 2), (120, 900), (0, 2**40)]
        ],
        run=_in_hex,
        hints=[
            "Join four pieces with `+`: the length, the city, `up` and `down`.",
            "The length counts bytes, not characters: `len(city.encode()).to_bytes(1)`.",
        ],
        why="Without that length, a reader could not tell where the city ends and the numbers begin.",
    ),
]
