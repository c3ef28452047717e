"""Beyond the notebook: Streaming scripts and their key fields."""

import random
from typing import Any

from mrlab.course import Case, Predict, Repair, Write, run_on
from mrlab.course.exercises.common import part_lines, word_cases, words
from mrlab.streaming import streaming_job

_COPY = ["python", "-c", "import sys; sys.stdout.write(sys.stdin.read())"]


def _counts(script: str, text: str, reducers: int) -> Any:
    job = streaming_job(mapper=words, reducer=["python", "-c", script], reducers=reducers)
    return run_on(job, text).records()


def _texts() -> list[Case]:
    """In the last, one of the reducers gets no line."""
    return [*({**case, "reducers": 1} for case in word_cases()[:3]), {"text": "ox\n", "reducers": 2}]


def _ranked(settings: dict[str, Any], text: str) -> Any:
    conf = {"mapreduce.job.output.key.comparator.class": "KeyFieldBasedComparator", **settings}
    job = streaming_job(mapper=_COPY, partitioner="KeyFieldBasedPartitioner", reducers=2, conf=conf)
    return part_lines(run_on(job, text))


def _postings(seed: int) -> Case:
    rng = random.Random(seed)
    counts = iter(rng.sample(range(1, 30), 12))
    lines = [f"{word}\t{name}.txt\t{next(counts)}\n" for name in "abc" for word in ("ox", "cat", "dog", "月")]
    return {"text": "".join(lines)}


EXERCISES = [
    Predict(
        name="space-for-tab",
        stub="groups = ...  # a number",
        answer=lambda: run_on(streaming_job(mapper=_COPY), "cat 1\ncat 2\ndog 1\ncat 1\n").counters[
            "REDUCE_INPUT_GROUPS"
        ],
        hints=[
            "Where does Streaming cut a line into key and value?",
            "With no tab, the whole line is the key.",
        ],
        why="`cat 1` and `cat 2` are different keys, so with several reducers they may never meet.",
    ),
    Repair(
        name="last-key",
        stub='''
            script = r"""
            import sys

            current, total = None, 0
            for line in sys.stdin:
                word, count = line.split("\\t")
                if word != current:
                    if current is not None:
                        print(current, total, sep="\\t")
                    current, total = word, 0
                total += int(count)
            """
        ''',
        model='''
            script = r"""
            import sys

            current, total = None, 0
            for line in sys.stdin:
                word, count = line.split("\\t")
                if word != current:
                    if current is not None:
                        print(current, total, sep="\\t")
                    current, total = word, 0
                total += int(count)
            if current is not None:
                print(current, total, sep="\\t")
            """
        ''',
        cases=_texts,
        run=_counts,
        hints=[
            "A total is printed when the next word arrives. Which word has no next one?",
            "Print once more, after the loop. A reducer may get no line at all, and must not fail then.",
        ],
        why="A script gets lines, not groups: it must find where each group ends, and the last one too.",
    ),
    Write(
        name="rank-by-fields",
        stub="""
            settings = {
                "stream.num.map.output.key.fields": ...,
                "mapreduce.partition.keypartitioner.options": ...,
                "mapreduce.partition.keycomparator.options": ...,
            }
        """,
        model="""
            settings = {
                "stream.num.map.output.key.fields": 3,
                "mapreduce.partition.keypartitioner.options": "-k1,1",
                "mapreduce.partition.keycomparator.options": "-k1,1 -k3,3nr",
            }
        """,
        cases=lambda: map(_postings, range(3)),
        run=_ranked,
        hints=[
            "Only keys are sorted, so the count must be part of the key. The partitioner must look at the word alone.",
            "The comparator takes several `-k`, with spaces between. Without `n`, 9 is greater than 10.",
        ],
        why="This is lesson 10's secondary sort, in three settings.",
    ),
]
