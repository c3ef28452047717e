"""Checks of whole tasks: attempted again, sharing a process, or given other splits."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from mrlab.diagnosis.evidence import Evidence, Trial, differ, disagreement
from mrlab.diagnosis.lab import Lab, Outcome, Task, larger_tasks, outcome, own_tasks, smaller_tasks
from mrlab.diagnosis.sample import Record, is_built_in, read_piece, spread
from mrlab.errors import TaskError
from mrlab.formats.listing import InputFile
from mrlab.stages.split import FileSplit, split_file

LARGEST_RESPLIT_FILE = 2**18


def _stage_runs(lab: Lab, records: list[Record], stage: str) -> Callable[[], Outcome]:
    """A call that runs all the tasks of one stage."""
    if stage == "mapper":
        return partial(outcome, lambda: lab.map(own_tasks(records)).listed())
    return partial(outcome, lab.reduce, lab.sort(lab.mapped(records), lab.reducers))


def attempts(lab: Lab, stage: str, count: int) -> Iterator[Trial]:
    """Each task again, in other processes."""

    def trial(number: int, records: list[Record]) -> Evidence | None:
        run = _stage_runs(lab, records, stage)
        first = run()
        with lab.process.acting(number=number):
            second = run()
        return _two_attempts(lab, stage, first, second)

    return (partial(trial, number) for number in range(1, count + 1))


def _two_attempts(lab: Lab, stage: str, first: Outcome, second: Outcome) -> Evidence | None:
    rounding = 1e-12 if "set" in lab.process.state.used else 0  # A sum over a set has no fixed order.
    if isinstance(first, TaskError) or isinstance(second, TaskError) or not differ(first, second, rounding):
        return None
    return Evidence("unrepeatable", stage, {"One attempt": first, "Another attempt": second})


def attempts_a_second_later(lab: Lab, records: list[Record]) -> Evidence | None:
    """Code that reads the clock may give the same output twice within one second."""
    stages = ["mapper", "reducer"] if lab.job.reducers else ["mapper"]
    runs = [
        (s, some, _stage_runs(lab, some, s)) for s in stages for some in (records[:1], records[:8], records)
    ]
    firsts = [run() for _, _, run in runs]
    time.sleep(1.01 - time.time() % 1)
    for (stage, some, run), first in zip(runs, firsts):
        if evidence := _two_attempts(lab, stage, first, run()):
            return replace(evidence, records=some)
    return None


def leaks(lab: Lab) -> Iterator[Trial]:
    """All tasks in one process, and then all of them again, against a process for each."""

    def run(tasks: list[Task]) -> dict[str, Outcome]:
        mapped = outcome(lab.map, tasks)
        if isinstance(mapped, TaskError):
            return {"mapper": mapped}
        return {"mapper": mapped.listed(), "reducer": outcome(lab.finish, mapped, None, True)}

    def trial(blank: bool, records: list[Record]) -> Evidence | None:
        tasks = smaller_tasks(records, [1, len(records) // 2])
        with lab.process.acting(blank=blank):
            apart = run(tasks)
            with lab.process.acting(shared=True):
                for label in "With all tasks in one process", "With each task tried again in that process":
                    together = run(tasks)
                    for stage, answer in together.items():
                        if blank and isinstance(apart[stage], TaskError):
                            return None
                        if differ(apart[stage], answer, 1e-12):
                            names = ", ".join(sorted({f"`{p.name}`" for p in lab.process.changed()})[:5])
                            answers = {"With a new process for each task": apart[stage], label: answer}
                            detail = names and f"A task changes {names}, and the next one finds it so."
                            blamed = stage if stage == "mapper" else _keeper(lab, tasks)
                            return Evidence("leaked-state", blamed, answers, detail)
        return None

    return (partial(trial, blank) for blank in {False, lab.process.may_be_used})


def _keeper(lab: Lab, tasks: list[Task]) -> str:
    """The output differs and the map output does not. Is it the combiner that remembers?"""
    if not lab.job.combiner:
        return "reducer"
    spill = lab.sort(lab.map(tasks))
    with lab.process.acting(shared=False), lab.process.acting(shared=True):
        first, second = (outcome(lambda: lab.combine(spill)[0].listed()) for _ in range(2))
    return "combiner" if differ(first, second) else "reducer"


def knows_its_split(lab: Lab, records: list[Record]) -> bool:
    """Whether the mapper puts its task's number or its split's bounds into what it yields."""
    for number, split, some in own_tasks(records)[:1]:
        if isinstance(split, FileSplit):
            places = [
                (number + n, replace(split, start=split.start + n, length=split.length + n)) for n in (1, 2)
            ]
            one, other = (outcome(lab.map, [Task(*place, some)]) for place in places)
            return not isinstance(one, TaskError) and one != other
    return False


def split_sizes(lab: Lab) -> Iterator[Trial]:
    """The same records, shared among more map tasks, or fewer."""

    def trial(other_tasks: Callable[[list[Record]], list[Task]], records: list[Record]) -> Evidence | None:
        def run(tasks_of: Callable[[list[Record]], list[Task]], values: list[Any]) -> Any:
            changed = [
                r if r.value is value else replace(r, value=value) for r, value in zip(records, values)
            ]
            return lab.finish(lab.map(tasks_of(changed)))

        tasks, own = other_tasks(records), own_tasks(records)
        if len(tasks) == len(own) or outcome(lab.map, tasks) == lab.mapped(records):
            return None
        values = [record.value for record in records]
        found = disagreement(lab, values, partial(run, own_tasks), partial(run, other_tasks))
        labels = f"With {_tasks_of(own)}", f"With {_tasks_of(tasks)}"
        return found and Evidence("split-size", "mapper", dict(zip(labels, found)))

    yield partial(trial, lambda records: smaller_tasks(records, [len(records) // 3 + 1]))
    yield partial(trial, lambda records: smaller_tasks(records, [1, *spread(range(len(records)), 24)]))
    yield partial(trial, larger_tasks)


def _tasks_of(tasks: list[Task]) -> str:
    sizes = " + ".join(str(len(task.records)) for task in tasks[:8]) + " + …" * (len(tasks) > 8)
    return f"{len(tasks)} map tasks, of {sizes} records" if len(tasks) > 1 else "one map task"


def own_reader(lab: Lab, records: list[Record]) -> Evidence | None:
    """A learner's record reader must give each record once, wherever its file is cut."""
    format = lab.code["input_format"]
    if is_built_in(format):
        return None

    def read(file: InputFile, size: int) -> list[Record]:
        splits = enumerate(split_file(file, size))
        found = (record for n, split in splits for record in read_piece(format, split, lab.conf, n, split))
        return list(islice(found, LARGEST_RESPLIT_FILE))

    pieces = {record.piece.path: record.piece for record in records if record.splitable}
    files = [InputFile(path, path.stat().st_size, piece.name) for path, piece in pieces.items()]
    for file in sorted(files, key=lambda file: file.size)[:3]:
        if file.size > LARGEST_RESPLIT_FILE or not isinstance(whole := outcome(read, file, file.size), list):
            break
        for parts in (2, 3, 7, 23):
            size = file.size // parts + 1
            cut = outcome(read, file, size)
            seen = [
                some if isinstance(some, TaskError) else [(r.key, r.value) for r in some]
                for some in (whole, cut)
            ]
            if not differ(seen[0], seen[1]):
                continue
            results = [
                outcome(lambda some=some: lab.finish(lab.map(own_tasks(some)))) for some in (whole, cut)
            ]
            if isinstance(cut, TaskError) or differ(results[0], results[1], 1e-10):
                labels = f"The records of {file.name}, read whole", f"Read in splits of {size} bytes"
                return Evidence("record-reader", "record reader", dict(zip(labels, seen)), records=whole[:3])
    return None
