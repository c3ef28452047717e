"""The schedules that must agree, for a job to be right on a cluster."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from mrlab import Job
from mrlab.errors import brief
from mrlab.judge import process
from mrlab.judge.apart import HASH_SEED
from mrlab.judge.bench import Bench, Result, Schedule
from mrlab.judge.compare import close, coarsened, decimals, text
from mrlab.judge.records import Record, tasks_of
from mrlab.judge.rules import RULES
from mrlab.judge.wrappers import Spills
from mrlab.stages import Pair

MAPPED = Schedule(until="mapper")
_COMBINER_RUNS = {
    "run once": True,
    "run on a key's first value, and on the rest": Spills(0, (1, 1, 0)),
    "run twice": Spills(1, (1, 0, 1)),
    "run on only half of a key's values": Spills(0.5, (1, 0, 0)),
    "run on each half of the values, then on both": Spills(0.5, (1, 1, 1)),
    "run many times, on the values in reverse": Spills(0.99, (2, 0, 1), order=1),
}


@dataclass
class Difference:
    rule: str
    """A key of `RULES`: the kind of fault, and after a slash which case of it."""
    stage: str
    answers: dict[str, Result | list[str]]
    """What came out under each schedule, by its description."""
    detail: str = ""
    records: list[Record] = field(default_factory=list)
    group: str = "key"
    """The group of `key` as code, for the fix."""

    @property
    def kind(self) -> str:
        return self.rule.partition("/")[0]

    @property
    def title(self) -> str:
        return RULES[self.rule].title

    def shown(self) -> dict[str, list[str]]:
        return {label: _lines(answer) for label, answer in self.answers.items()}


def _lines(answer: Result | list[str]) -> list[str]:
    if not isinstance(answer, Result):
        return answer
    if not (error := answer.error):
        return list(map(text, answer.pairs))
    line = getattr(error, "line", None)
    return [f"The {answer.stage or 'job'} fails: {error.args[0].splitlines()[0]}"] + [str(line)] * bool(line)


Trial = Callable[[list[Record]], Difference | None]
"""Tries two schedules on some records."""


def disagreement(job: Job, inputs: Any) -> Difference | None:
    """The first two of Hadoop's schedules under which the job gives different answers, if any do."""
    return next(differences(job, inputs), None)


def differences(job: Job, inputs: Any) -> Iterator[Difference]:
    bench = Bench(job, inputs)
    checks = Checks(bench, Schedule())
    trials = [
        *checks.attempts("mapper"),
        *checks.partitions(job.reducers),
        *checks.sort_orders(),
        *checks.attempts("reducer"),
        *checks.leaks(),
        *checks.split_sizes(),
        *checks.value_orders(),
        *checks.combiner_runs(),
    ]
    return filter(None, (trial(bench.records) for trial in trials if bench.records))


class Checks:
    """Each method gives the trials for one kind of fault. They vary one choice of the base schedule."""

    def __init__(self, bench: Bench, base: Schedule, other_processes: int = 1, shuffles: int = 2) -> None:
        self.bench, self.job, self.base, self.shuffles = bench, bench.job, base, shuffles
        self.seeds = range(HASH_SEED + 1, HASH_SEED + 1 + other_processes * process.is_apart)
        for seed in self.seeds:
            process.other_process(seed)  # It starts while this one works.

    def differ(self, one: Schedule, other: Schedule, records: list[Record]) -> list[Result] | None:
        """Both results, if they differ by more than rounding.

        The order of a sum changes its last bits, and through `round` or a comparison those can change
        any digit. So a difference counts only if it remains with floats whose sums are exact.
        """
        first, second = results = [self.bench.under(schedule, records) for schedule in (one, other)]
        if not (first.run and second.run):
            return results if first.run or second.run else None
        if close(first.pairs, second.pairs, 1e-12):
            return None
        if other.attempt or other.process:
            return results
        summed = decimals([value for _, value in self.mapped(records)])
        precision = 1e-7 if "FloatWritable" in repr([first.run.types, self.job.map_output_types]) else 1e-15
        margins = max(1e-10, 100 * precision), precision * max(map(abs, summed), default=1e5)
        numbers = decimals(values := [record.value for record in records])
        if close(first.pairs, second.pairs, *margins, last_digit=not summed):
            return None
        if numbers:
            exact = [r._replace(value=value) for r, value in zip(records, coarsened(values, numbers))]
            first, second = (self.bench.under(schedule, exact) for schedule in (one, other))
            if first.run and second.run and close(first.pairs, second.pairs, *margins):
                return None
        return results

    def mapped(self, records: list[Record]) -> list[Pair]:
        return self.bench.under(MAPPED, records).pairs

    def trial(self, rule: str, stage: str, labels: Sequence[str], one: Schedule, **choices: Any) -> Trial:
        def compare(records: list[Record]) -> Difference | None:
            results = self.differ(one, one._replace(**choices), records)
            return Difference(rule, stage, dict(zip(labels, results))) if results else None

        return compare

    def attempts(self, stage: str) -> Iterator[Trial]:
        """Each task again: with other random numbers, and with another hash seed."""
        if getattr(self.job, stage) and (stage == "mapper" or self.job.reducers):
            first = MAPPED if stage == "mapper" else self.base
            trial = partial(self.trial, "unrepeatable", stage, ["One attempt", "Another attempt"], first)
            if self.bench.code.changed and not self.bench.isolates:
                trial = partial(
                    self.trial, "leaked-state", stage, ["One run", "Another, in that process"], first
                )
            draws = re.search("rand|choice|shuffle|sample", str(self.bench.code.names))
            retries = self.shuffles if draws else 1
            yield from (trial(attempt=number + 1) for number in range(retries))
            yield from (trial(process=seed) for seed in self.seeds)

    def partitions(self, reducers: int) -> Iterator[Trial]:
        """A pair must go to the same reducer from every map task."""
        one = Schedule(until="shuffle", reducers=reducers)

        def routes(schedule: Schedule, records: list[Record]) -> dict[str, set[int]]:
            found = defaultdict(set)
            for number, part in enumerate(self.bench.under(schedule, records).parts):
                for pair in part:
                    found[text(pair)].add(number)
            return found

        def trial(rule: str, other: Schedule, records: list[Record]) -> Difference | None:
            firsts, seconds = routes(one, records), routes(other, records)
            for pair in firsts:
                if pair in seconds and len(both := [*firsts[pair], *seconds[pair] - firsts[pair]]) > 1:
                    labels = f"In one map task, with {reducers} reducers", "In another, or another time"
                    answers: Any = {label: [f"{pair} → reducer {n}"] for label, n in zip(labels, both)}
                    return Difference(rule, "partitioner", answers)
            return None

        if self.job.partitioner and self.job.reducers and reducers > 1:
            others = one._replace(attempt=1), one._replace(splits="smallest")
            yield from (partial(trial, "partition-unrepeatable", other) for other in others)
            rule = "partition-unrepeatable" if "getpid" in self.bench.code.names else "partition-hash"
            yield from (partial(trial, rule, one._replace(process=seed)) for seed in self.seeds)

    def sort_orders(self) -> Iterator[Trial]:
        """Reducers can merge what the map tasks sorted only if all sort alike."""
        one = Schedule(until="shuffle", reducers=1, splits="larger")

        def trial(other: Schedule, records: list[Record]) -> Difference | None:
            results = [self.bench.under(schedule, records) for schedule in (one, other)]
            first, second = ([key for key, _ in result.pairs] for result in results)
            if Counter(map(text, first)) != Counter(map(text, second)) or first == second:
                return None
            job = self.bench.copy()
            assert job.sort_key
            if list(map(job.sort_key, first)) == list(map(job.sort_key, second)):
                return None  # Only ties have changed places.
            answers: Any = {"In one task": list(map(brief, first)), "In another": list(map(brief, second))}
            return Difference("sort-unrepeatable", "sort_key", answers)

        if self.job.sort_key and self.job.reducers:
            others = [one._replace(attempt=1), *(one._replace(process=seed) for seed in self.seeds)]
            yield from (partial(trial, other) for other in others)

    def leaks(self, reducers: int | None = None) -> Iterator[Trial]:
        """A process for each task, against one for all."""

        def trial(stage: str, one: Schedule, records: list[Record]) -> Difference | None:
            labels = "With a new process for each task", "With all tasks in one process"
            found = self.trial("leaked-state", stage, labels, one, shared=True)(records)
            if found and (names := ", ".join(f"`{name}`" for name in list(self.bench.code.changed)[:5])):
                found.detail = f"A task changes {names}, and the next one finds it so."
            return found

        many = self.base._replace(splits="smallest", reducers=reducers or self.base.reducers)
        yield partial(trial, "mapper", MAPPED._replace(splits="smallest"))
        if self.job.reducers:
            yield partial(trial, "reducer", many)
            if self.job.combiner:
                yield partial(trial, "combiner", many._replace(until="shuffle", combiner=True))

    def split_sizes(self) -> Iterator[Trial]:
        """The same records, shared among more map tasks, or fewer."""

        def trial(splits: str, records: list[Record]) -> Difference | None:
            own, other = tasks_of(records, "own"), tasks_of(records, splits)
            if len(own) == len(other) or not self.differ(MAPPED, MAPPED._replace(splits=splits), records):
                return None
            return self.trial("split-size", "mapper", [_tasks(own), _tasks(other)], self.base, splits=splits)(
                records
            )

        return (partial(trial, splits) for splits in ("smaller", "smallest", "larger"))

    def value_orders(self) -> Iterator[Trial]:
        for order in range(1, 2 + self.shuffles) if self.job.reducer and self.job.reducers else ():
            labels = (
                "With the values in one order",
                f"With the values {'shuffled' if order > 1 else 'in reverse'}",
            )
            yield self.trial("value-order", "reducer", labels, self.base, order=order)

    def combiner_runs(self) -> Iterator[Trial]:
        """The job without its combiner, against each way in which Hadoop may run it."""

        def trial(how: str, records: list[Record]) -> Difference | None:
            labels = "Without the combiner", f"With the combiner {how}"
            compare = self.trial(
                "combiner-result", "combiner", labels, self.base, combiner=_COMBINER_RUNS[how]
            )
            found = compare(records)
            if found and re.search("wrong (key|value) class", str(found.shown()[labels[1]][:1])):
                found.rule = "combiner-types"
            return found

        def keeps_keys(records: list[Record]) -> Difference | None:
            shuffled = self.base._replace(until="shuffle")
            before, after = (
                self.bench.under(shuffled._replace(combiner=on), records) for on in (False, True)
            )
            given = {text(key) for key, _ in before.pairs}
            if not (new := [key for key, _ in after.pairs if text(key) not in given]):
                return None
            answers: Any = {"The reducers get, without the combiner": before, "And with it": after}
            detail = f"It yields the key {brief(new[0])}, which it was not given."
            return Difference("combiner-key", "combiner", answers, detail)

        if self.job.combiner and self.job.reducers:
            yield keeps_keys
            yield from (partial(trial, how) for how in _COMBINER_RUNS)


def _tasks(tasks: list[list[Record]]) -> str:
    sizes = " + ".join(str(len(task)) for task in tasks[:8]) + " + …" * (len(tasks) > 8)
    return f"With {len(tasks)} map tasks, of {sizes} records" if len(tasks) > 1 else "With one map task"
