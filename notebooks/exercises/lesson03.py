"""Splits."""

from collections.abc import Mapping

from mrlab import InlineText, Job, TextInputFormat
from mrlab.course import Predict, Repair, Write

_BLOCKS_OF_100 = Job(input_format=TextInputFormat(block_size=100))


def _lengths(job: Job, sizes: Mapping[str, int]) -> list[int]:
    """Splitting looks only at names and sizes, so any bytes will do."""
    files = InlineText({name: bytes(size) for name, size in sizes.items()})
    return [split.length for split in job.splits(files)]


EXERCISES = [
    Predict(
        name="split-lengths",
        stub="lengths = ...  # a list of numbers",
        answer=lambda: _lengths(_BLOCKS_OF_100, {"a.txt": 315}),
        hints=[
            "Cut off 100 bytes at a time. Before each cut, ask whether what is left can be the last split.",
            "The last split may hold up to 110 bytes. After two cuts, 115 are left.",
        ],
        why="The slop is a tenth of one split, not of the file. At 310 bytes there would be three splits.",
    ),
    Predict(
        name="count-maps",
        stub="tasks = ...  # a number",
        answer=lambda: len(
            _lengths(_BLOCKS_OF_100, {"a.txt": 205, "b.txt": 10, "c.txt": 0, "d.txt.gz": 500})
        ),
        hints=[
            "Work out each file by itself, then add up.",
            "The slop matters for `a.txt`. An empty file still gets a split, and gzip cannot be cut.",
        ],
        why="Two for `a.txt`, of 100 and 105 bytes, and one for each of the others.",
    ),
    Repair(
        name="larger-splits",
        stub="fewer_tasks = Job(input_format=TextInputFormat(block_size=100, max_split_size=300))",
        model="fewer_tasks = Job(input_format=TextInputFormat(block_size=100, min_split_size=300))",
        cases=lambda: [{"file_size": size} for size in [50, 300, 330, 331, 1000]],
        run=lambda job, file_size: {
            "block size": job.input_format.block_size,
            "splits": _lengths(job, {"a.txt": file_size}),
        },
        hints=[
            "Put the numbers into the formula: `max(0, min(300, 100))`.",
            "A maximum can only make splits smaller than a block. The other keyword is `min_split_size`.",
        ],
        why="Lower the maximum for more tasks. Raise the minimum for fewer.",
    ),
    Write(
        name="cut-a-file",
        stub="""
            def cut(file_size, split_size):
                splits = []
                # Your code here.
                return splits
        """,
        model="""
            def cut(file_size, split_size):
                splits = []
                start = 0
                while (file_size - start) / split_size > 1.1:
                    splits.append((start, split_size))
                    start += split_size
                splits.append((start, file_size - start))
                return splits
        """,
        cases=lambda: [
            {"file_size": file_size, "split_size": split_size}
            for split_size in [10, 20, 100]
            for file_size in [5, 0, 10, 11, 12, 21, 22, 23, 62, 110, 111, 210, 250]
        ],
        hints=[
            "Keep a `start`. Cut off a whole split for as long as too much is left to be the last one.",
            "Loop while `(file_size - start) / split_size > 1.1`. Then add what is left, even if it is nothing.",
        ],
        why="That is all that Hadoop does to plan the map tasks. It never opens the file.",
    ),
]
