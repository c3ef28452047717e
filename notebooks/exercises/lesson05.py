"""Input formats."""

from mrlab import (
    CombineTextInputFormat,
    InlineText,
    Job,
    KeyValueTextInputFormat,
    NLineInputFormat,
    TextInputFormat,
)
from mrlab.course import Predict, Repair, Write, data, run_on
from mrlab.course.exercises.common import part_lines


def _maps_by_format() -> list[int]:
    files = InlineText({f"{number}.txt": "ant\nbee\ncat\n" for number in range(6)})
    formats = (
        TextInputFormat(),
        NLineInputFormat(lines_per_split=2),
        CombineTextInputFormat(max_split_size=30),
    )
    return [len(Job(input_format=format).splits(files)) for format in formats]


def _lines_per_task(job: Job, files: dict[str, str]) -> list[int]:
    return sorted(map(len, part_lines(run_on(job.replace(reducers=0), files)).values()), reverse=True)


_SHOP = """
    def total(item, amounts):
        yield item, sum(map(int, amounts))


    shop = Job(input_format={}, reducer=total)
"""

EXERCISES = [
    Predict(
        name="maps-by-format",
        stub="tasks = ...  # [Text, NLine, CombineText]",
        answer=_maps_by_format,
        hints=[
            "Only CombineText ever puts two files in one split.",
            "NLine cuts each file into two lines and one. CombineText closes a split once it holds 30 bytes or more.",
        ],
        why="Text makes one for each file, and NLine two. CombineText packs three files, 36 bytes, into each split.",
    ),
    Predict(
        name="first-separator",
        stub="record = ...  # (key, value)",
        answer=lambda: run_on(
            Job(input_format=KeyValueTextInputFormat(separator=":")), "09:30:tea\n"
        ).records()[0],
        hints=[
            "Only one of the two colons cuts the line.",
            "It is the first. Key and value are both strings.",
        ],
        why="The reader cuts at the first separator, and does not look at the rest.",
    ),
    Repair(
        name="shop-totals",
        stub=_SHOP.format("KeyValueTextInputFormat()"),
        model=_SHOP.format('KeyValueTextInputFormat(separator=",")'),
        cases=lambda: [
            {"text": text}
            for text in ["tea,3\nrice,5\ntea,4\n", "green tea,12\n茶,1\n茶,20\n", "egg,6\n" * 9 + "米,2"]
        ],
        run=lambda job, text: run_on(job, text).records(),
        hints=[
            'See what the reader gives: `try_format(KeyValueTextInputFormat(), InlineText("tea,3"))`.',
            "It looks for a tab and finds none, so the value is empty. Give the format a `separator`.",
        ],
        why="A missing separator is no error to the reader, so the trouble shows up later, somewhere else.",
    ),
    Write(
        name="three-each",
        stub="videos = Job(input_format=TextInputFormat())",
        model="videos = Job(input_format=NLineInputFormat(lines_per_split=3))",
        cases=lambda: [
            {"files": {"list.txt": "a.mp4\nb.mp4\nc.mp4\nd.mp4\n"}},
            *(
                {"files": {"a.txt": data.words(seed, seed), "b.txt": data.words(7, seed)}}
                for seed in range(1, 5)
            ),
        ],
        run=lambda job, files: {"lines for each task": _lines_per_task(job, files)},
        hints=[
            "A size in bytes will not do, as lines differ in length. Which format counts lines?",
            "`NLineInputFormat` takes the keyword `lines_per_split`.",
        ],
        why="NLine is the one format here that reads the file in order to split it.",
    ),
]
