"""Run an answer as the notebook cell that a learner would run."""

import linecache

from mrlab.course import data, exercise
from mrlab.course.kinds import starting_names


def run_cell(source):
    """The value of the cell's last line. As in Jupyter, its source is in linecache."""
    *code, last = source.splitlines()
    linecache.cache["<cell>"] = (len(source), None, source.splitlines(keepends=True), "<cell>")
    names = starting_names() | {"data": data, "exercise": exercise}
    exec(compile("\n".join(code), "<cell>", "exec"), names)
    return eval(compile(last, "<cell>", "eval"), names)


def answer(name, code):
    return run_cell(exercise(name).cell(code))
