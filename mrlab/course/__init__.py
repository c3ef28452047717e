"""The course: exercises that check themselves, and sample data. The lessons are notebooks."""

from mrlab.course import data
from mrlab.course.exercises import exercise

__all__ = ["data", "exercise"]
