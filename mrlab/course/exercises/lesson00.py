"""The start page."""

from mrlab.course.exercises.common import WORD_COUNT, run_on
from mrlab.course.kinds import Predict

EXERCISES = [
    Predict(
        name="first-try",
        stub="lines = ...  # a number",
        answer=lambda: len(run_on(WORD_COUNT.replace(reducers=2), "to be or\nnot to be\n").records()),
        wrong="lines = 6",
        hints=[
            "Look at the last step of the picture.",
            "`to` comes twice in the text, but gets only one line. Count the different words.",
        ],
        why="The job writes one line for each different word.",
    ),
]
