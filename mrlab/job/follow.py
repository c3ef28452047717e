"""The path of one output key, found by running the job again, and each job before it, under a Follower."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError
from mrlab.io.sequence_reader import read_stretches
from mrlab.job.run import Run
from mrlab.job.submit import Request, submit
from mrlab.runtime import scratch
from mrlab.runtime.task_code import Reducer
from mrlab.runtime.watch import Watch
from mrlab.trace.follower import EVERY_GROUP, Follower, Pairs, Wanted, is_wanted, token
from mrlab.trace.model import Trace

INPUT_CHANGED = "The input has changed since the run."
CODE_CHANGED = (
    "The job now gives another answer: its code or a variable that it reads has changed, or it is random."
)


@dataclass
class Leg:
    """The part of a path that lies in one job."""

    run: Run
    trace: Trace
    """Of the job run again, in which each task has what it `noted`."""
    changed: str
    """A sentence, if anything is no longer as it was in the run."""
    earlier: dict[Path, Run]
    """The input files that are an earlier run's output."""

    def first_offsets(self) -> list[tuple[Path, Sequence[int]]]:
        """Where the path's records begin, in the files that no earlier job wrote."""
        found = (entry for task in self.trace.maps for entry in task.noted.offsets.items())
        return [(path, offsets) for path, offsets in found if path not in self.earlier]


def follow(run: Run, key: Any) -> list[Leg]:
    """A leg for each job that the path goes through, the first job first."""
    waiting: dict[Run, Wanted] = {run: {token(key): None}}
    legs = []
    while waiting:
        run = max(waiting, key=lambda one: one.serial)  # So each is met once, after all that read it.
        legs.append(leg := _leg(run, waiting.pop(run), key))
        for path, earlier in leg.earlier.items():
            offsets = {at for task in leg.trace.maps for at in task.noted.offsets.get(path, [])}
            for starts, _, keys, values in read_stretches(path, 0, path.stat().st_size, earlier.types):
                for read, value in compress(zip(keys, values), map(offsets.__contains__, starts)):
                    waiting.setdefault(earlier, {}).setdefault(token(read), set()).add(repr(value))  # type: ignore[union-attr]
    return legs[::-1]


def _leg(run: Run, wanted: Wanted, key: Any) -> Leg:
    """Guess which groups wrote the records. A wrong guess shows the right ones, and costs a second run."""
    guess = set(wanted)
    if run.job.group_key:
        with suppress(Exception):  # Most reducers keep their key, but this may not be a mapper's.
            guess.add(token(run.job.group_key(key)))
    is_top_ten = (
        run.job.reducers == 1 and getattr(run.job.reducer, "cleanup", Reducer.cleanup) is not Reducer.cleanup
    )
    follower = Follower(run.job, wanted, {EVERY_GROUP} if is_top_ten else guess, str(key))
    again = run_again(run.job, run.inputs, follower)
    changed = change_since(run, again) or ("" if _wrote_the_same(run, again, wanted) else CODE_CHANGED)
    reduces = [task.noted for task in again.trace.reduces]
    followed = set().union(*(noted.followed for noted in reduces))
    is_written = any(noted.written.count for noted in reduces)
    writers = set().union(*(noted.writers for noted in reduces)) if is_written else guess
    if writers != followed and (is_written or EVERY_GROUP in followed):
        # What the reducer writes is known now, so this run only has to bring those groups to its door.
        follower.groups, follower.drops_the_rest = writers, not run.job.stages
        whole = again.trace.reduces
        again = run_again(run.job.replace(reducer=lambda key, values: []), run.inputs, follower)
        for task, first in zip(again.trace.reduces, whole):
            first.noted.steps = task.noted.steps
            task.noted, task.parts, task.routes = first.noted, first.parts, first.routes
    earlier = {path: one for one in _runs_in(run.inputs) for path in one.sequence_files()[0]}
    return Leg(run, again.trace, changed, earlier)


def run_again(job: Any, inputs: Any, watch: Watch | None = None) -> Run:
    """A run of which only the trace and counters are kept."""
    run = Run(job, inputs, submit(job, inputs, Request(keep_records=False, watch=watch)))
    scratch.remove(run.output.parent)
    return run


def change_since(run: Run, again: Run) -> str:
    """A sentence, unless two runs agree in their files, counts and samples, and every record if both were traced."""

    def answer(trace: Trace) -> Any:
        tasks = [
            [task.yielded, task.counters["MAP_OUTPUT_BYTES"], *(one[:3] for one in task.samples)]
            for task in trace.maps + trace.reduces
        ]
        both = run.drawn_trace.complete and again.trace.complete
        return tasks, [repr((record.key, record.value)) for record in trace.records if both]

    if again.trace.files != run.drawn_trace.files:
        return INPUT_CHANGED
    return "" if answer(run.drawn_trace) == answer(again.trace) else CODE_CHANGED


def _wrote_the_same(run: Run, again: Run, wanted: Wanted) -> bool:
    before, after = Pairs(), Pairs()
    for task in again.trace.reduces or again.trace.maps:
        after.first += task.noted.written.first
        after.count += task.noted.written.count
    try:
        for pair in run.iter_records():
            if is_wanted(wanted, *pair):
                before.add(pair)
    except MRLabError:  # It kept no copy of its records.
        return True
    return before.count == after.count and repr(before.first) == repr(after.first[: len(before.first)])


def _runs_in(inputs: Any) -> Iterator[Run]:
    if isinstance(inputs, Run):
        yield inputs
    elif isinstance(inputs, list | tuple):
        for one in inputs:
            yield from _runs_in(one)
    elif hasattr(inputs, "source"):
        yield from _runs_in(inputs.source)
