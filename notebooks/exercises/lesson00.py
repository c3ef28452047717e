"""The start page."""

from mrlab.course import Predict, run_on
from mrlab.course.exercises.common import WORD_COUNT

EXERCISES = [
    Predict(
        name="first-try",
        stub="lines = ...  # a number",
        answer=lambda: len(run_on(WORD_COUNT, "the cat sees the dog\n猫 sees the cat\n").records()),
        hints=[
            "Look at the last step of the picture.",
            "`the` comes three times in the text, but gets only one line. Count the different words.",
        ],
        why="The job writes one line for each different word.",
    ),
]
