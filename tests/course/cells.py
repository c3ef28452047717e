"""Run an answer as the notebook cell that a learner would run."""

import linecache

from mrlab.course import data, exercise, trials
from mrlab.course.kinds import starting_names
from mrlab.course.lessons import listed_in
from mrlab.judge import Outcome, apart

EXERCISES = [one for some in listed_in("exercises").values() for one in some]


def run_cell(source):
    """The value of the cell's last line. As in Jupyter, its source is in linecache."""
    *code, last = source.splitlines()
    linecache.cache["<cell>"] = (len(source), None, source.splitlines(keepends=True), "<cell>")
    names = starting_names() | {"data": data, "exercise": exercise}
    exec(compile("\n".join(code), "<cell>", "exec"), names)
    return eval(compile(last, "<cell>", "eval"), names)


def answer(name, code):
    return run_cell(exercise(name).cell(code))


def run_cells(sources):
    """The verdict of each cell. Starting processes would take most of the time, so the checks share one.

    A cell that hangs or exits ends that process. It is then checked alone, as in a notebook.
    """
    verdicts = []
    while len(verdicts) < len(sources):
        outcome = apart(_in_one_process, sources[len(verdicts) :], seconds=10)
        verdicts += outcome.yielded
        if outcome.stopped:
            verdicts.append(run_cell(sources[len(verdicts)]))
    return verdicts


def _in_one_process(sources):
    trials.apart = lambda work, *arguments: Outcome(list(work(*arguments)))
    yield from map(run_cell, sources)
