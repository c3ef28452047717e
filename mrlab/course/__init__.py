"""Exercises that check themselves. The course's own are in notebooks/, and docs/teaching.md tells how to set yours."""

import importlib

from mrlab.course.kinds import Predict, Repair, Write
from mrlab.course.lessons import exercise, lessons_folder
from mrlab.course.trials import Case, run_on

# The folders beside the lessons are imported from here, so that a lesson works alone in any folder:
# notebooks/data/ is `mrlab.course.data`, and likewise `exercises` and `questions`.
__path__.append(str(lessons_folder()))
data = importlib.import_module("mrlab.course.data")

__all__ = ["Case", "Predict", "Repair", "Write", "data", "exercise", "run_on"]
