"""The capstone's medals are won by the steps that its hints name."""

import pytest

from mrlab.course import exercise
from mrlab.course.exercises.common import add
from mrlab.course.exercises.lesson15 import PLAIN
from mrlab.course.kinds import starting_names


def solution():
    names = starting_names()
    exec(exercise("lean-index").solution_code(), names)
    return names["jobs"][0]


@pytest.mark.parametrize(
    ("jobs", "medal"),
    [
        (lambda: PLAIN, "No medal yet"),
        (lambda: [job.replace(map_output_codec="gzip") for job in PLAIN], "100.0%"),
        (lambda: [PLAIN[0].replace(combiner=add), PLAIN[1]], "Bronze"),
        (lambda: [solution().replace(map_output_types=None)], "Silver"),
        (lambda: [solution()], "Gold"),
    ],
)
def test_each_lever_wins_the_next_medal(jobs, medal):
    verdict = exercise("lean-index").check(jobs())
    assert verdict.passed
    assert medal in verdict.text


def test_shuffling_nothing_does_not_pass():
    assert not exercise("lean-index").check([solution().replace(reducers=0)]).passed
