"""Sort."""

from typing import Any

from mrlab import Job, TotalOrderPartitioner
from mrlab.course import Predict, Repair, Write, run_on
from mrlab.course.exercises.common import WORD_COUNT, part_lines, phone_cases, word_cases

_AT_THE_BOUNDS = "".join(f"13600000001\t北京\t1\t{down}\n" for down in (300, 999, 1000))

_RANKED = r"""
    def by_download(offset, line):
        phone, city, up, down = line.split("\t")
        yield int(down), phone


    def falling(down):
        return {order}


    def by_size(down, phone, reducers):
        if down < 300:
            return {small}
        return 1 if down < 1000 else {large}


    ranked = Job(mapper=by_download, sort_key=falling, partitioner=by_size, reducers=3)
"""


def _end_to_end(job: Job, text: str) -> dict[str, Any]:
    run = run_on(job, text)
    sizes = sorted(map(len, part_lines(run).values()))
    return {"end to end": [down for down, _ in run.records()], "lines in a file, fewest first": sizes}


EXERCISES = [
    Predict(
        name="end-to-end",
        stub="order = ...  # a list of five strings",
        answer=lambda: [word for word, _ in run_on(WORD_COUNT.replace(reducers=2), "e d c b a").records()],
        hints=[
            "Partition first, then sort each partition by itself.",
            "With two reducers, the even hashes go to the first file, and the odd ones to the second.",
        ],
        why="Each file is sorted, and the whole is not.",
    ),
    Predict(
        name="which-range",
        stub="partitions = ...  # a list of four numbers",
        answer=lambda: [
            TotalOrderPartitioner(["dog", "hen"])(key, 1, 3) for key in ["dog", "do", "Zebra", "猫"]
        ],
        hints=[
            "A key's partition is the number of cut keys that are less than it, or equal to it.",
            "`Text` is in byte order: capitals first, then small letters, then Chinese. `do` is before `dog`.",
        ],
        why="Ranges follow the key's own order, in which `Z` is before `d`.",
    ),
    Write(
        name="longest-first",
        stub="""
            def longest_first(word):
                return ...
        """,
        model="""
            def longest_first(word):
                return -len(word), word
        """,
        cases=lambda: [*word_cases(), {"text": "ant Yak bee\n"}],
        run=lambda order, text: [
            word for word, _ in run_on(WORD_COUNT.replace(sort_key=order), text).records()
        ],
        hints=[
            "Whatever you return is sorted from small to large. What is smallest for the longest word?",
            "Return a tuple: minus the length, and then the word.",
        ],
        why="mrlab settles a tie by the whole key, if you do not. In Hadoop, the tied words would be counted as one.",
    ),
    Repair(
        name="falling-ranges",
        stub=_RANKED.format(order="-down", small=0, large=2),
        model=_RANKED.format(order="-down", small=2, large=0),
        cases=lambda: [*phone_cases(), {"text": _AT_THE_BOUNDS}],
        run=_end_to_end,
        hints=[
            "Which file is read first? Which connections does the partitioner put in it?",
            "Keep the three ranges, but send the largest to partition 0 and the smallest to 2.",
        ],
        why="A total order takes two things that agree: the sort within each file, and the partitioner across them.",
    ),
]
