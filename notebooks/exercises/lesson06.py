"""Partition."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from mrlab import Job
from mrlab.course import Predict, Repair, Write, data, run_on
from mrlab.course.exercises.common import WORD_COUNT, add, part_lines, phone_cases


def _traffic(offset: int, line: str) -> Iterator[tuple[str, int]]:
    phone, _, up, down = line.split("\t")
    yield phone, int(up) + int(down)


_TOTALS = Job(mapper=_traffic, reducer=add)


def _line_counts(text: str, **settings: Any) -> list[int]:
    return list(map(len, part_lines(run_on(WORD_COUNT.replace(**settings), text)).values()))


def _parts_and_empty_parts() -> list[int]:
    counts = _line_counts(data.words(9), reducers=4, partitioner=lambda key, value, reducers: 0)
    return [len(counts), counts.count(0)]


def _even_and_right(partitioner: Any, text: str) -> dict[str, Any]:
    run = run_on(_TOTALS.replace(partitioner=partitioner, reducers=4), text)
    loads = [task.counters["REDUCE_INPUT_RECORDS"] for task in run.trace.reduces]
    skewed = sum(loads) >= 200 and max(loads) > 0.4 * sum(loads)  # In a short log, it may be only chance.
    totals = Counter(phone for phone, _ in run.records())
    return {
        "work": f"skewed: {loads}" if skewed else "even enough",
        "phones with several totals": sorted(phone for phone in totals if totals[phone] > 1),
    }


EXERCISES = [
    Predict(
        name="lines-per-part",
        stub="lines = ...  # a list of three numbers",
        answer=lambda: _line_counts("a b d e a", reducers=3),
        hints=[
            "The hashes are 128, 129, 131 and 132. Divide each by 3, and take the remainder.",
            "`a` goes to partition 2. It comes twice, but makes one line.",
        ],
        why="`b` and `e` go to partition 0, and `a` and `d` to 2. A hash does not promise every reducer some work.",
    ),
    Predict(
        name="empty-parts",
        stub="files = ...  # [part files, empty ones]",
        answer=_parts_and_empty_parts,
        hints=[
            "What sets the number of reduce tasks?",
            "Every reduce task writes a file, even if it is sent nothing.",
        ],
        why="Four reducers write four files, whatever the partitioner does.",
    ),
    Write(
        name="three-files",
        stub="""
            def three_ways(phone, amount, reducers):
                return ...
        """,
        model="""
            def three_ways(phone, amount, reducers):
                if phone.startswith(("136", "137")):
                    return 0
                return 1 if phone.startswith("13") else 2
        """,
        cases=lambda: [*phone_cases(), {"text": "13500000136\t北京\t1\t2\n18613700013\t上海\t3\t4\n"}],
        run=lambda partitioner, text: part_lines(
            run_on(_TOTALS.replace(partitioner=partitioner, reducers=3), text)
        ),
        hints=[
            "`phone` is a string, so `phone[:3]` is its prefix. Return 0, 1 or 2.",
            'Test for 136 and 137 first, then for `phone.startswith("13")`.',
        ],
        why="The number that you return is the number in the file's name.",
    ),
    Repair(
        name="even-and-right",
        stub="""
            def spread(phone, amount, reducers):
                return amount // 10 % reducers
        """,
        model="""
            def spread(phone, amount, reducers):
                return int(phone) % reducers
        """,
        cases=lambda: [
            {"text": "13600000001\t北京\t120\t900\n13600000001\t北京\t30\t100\n"},
            *({"text": data.phone_log(400, seed)} for seed in range(3)),
        ],
        run=_even_and_right,
        shrink=False,
        hints=[
            "One phone has two connections of different sizes. Do they reach the same reducer?",
            "Use the key alone, and a part of it that varies. The prefix is mostly 138, so try the whole number.",
        ],
        why="A partitioner may look at the value, but then a key's pairs no longer meet, and nothing warns you.",
    ),
]
