"""The schedules that must agree, for a job to be right on a cluster."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from mrlab.errors import brief
from mrlab.judge import process
from mrlab.judge.apart import HASH_SEED
from mrlab.judge.bench import Bench, Result
from mrlab.judge.compare import close, coarsened, decimals, text
from mrlab.judge.records import Record, tasks_of
from mrlab.judge.rules import RULES
from mrlab.judge.schedule import Schedule, Spills
from mrlab.stages import Pair

MAPPED = Schedule(until="mapper")
_COMBINER_RUNS: dict[str, tuple[bool | Spills, int]] = {
    "run once": (True, 0),
    "run on a key's first value, and on the rest": (Spills(0, (1, 1, 0)), 0),
    "run twice": (Spills(1, (1, 0, 1)), 0),
    "run on only half of a key's values": (Spills(0.5, (1, 0, 0)), 0),
    "run on each half of the values, then on both": (Spills(0.5, (1, 1, 1)), 0),
    "run many times, on the values in reverse": (Spills(0.99, (2, 0, 1)), 1),
}
"""A schedule's `combiner` and `order`."""


@dataclass
class Difference:
    rule: str
    """A key of `RULES`: the kind of fault, and after a slash which case of it."""
    stage: str
    answers: Mapping[str, Result | list[str]]
    """What came out under each schedule, by its description."""
    detail: str = ""
    records: list[Record] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.rule.partition("/")[0]

    @property
    def title(self) -> str:
        return RULES[self.rule].title

    def shown(self) -> dict[str, list[str]]:
        return {label: one if isinstance(one, list) else one.lines() for label, one in self.answers.items()}


Trial = Callable[[list[Record]], Difference | None]
"""Looks for one fault on some records, so that it can look again on fewer."""
Route = tuple[Pair, int]
"""A pair, and the reducer that it went to."""


def differences(bench: Bench) -> Iterator[Difference]:
    """Each two of Hadoop's schedules under which the job gives different answers."""
    checks = Checks(bench, Schedule())
    trials = [
        *checks.attempts("mapper"),
        *checks.partitions(bench.job.reducers),
        *checks.sort_orders(),
        *checks.attempts("reducer"),
        *checks.leaks(),
        *checks.split_sizes(),
        *checks.value_orders(),
        *checks.combiner_runs(),
    ]
    return filter(None, (trial(bench.records) for trial in trials if bench.records))


def parted(routes: Iterable[Route], names: Iterable[str]) -> tuple[str, Route, Route] | None:
    """The first name that two routes share though they lead to different reducers, and those routes."""
    firsts: dict[str, Route] = {}
    for name, route in zip(names, routes):
        if (first := firsts.setdefault(name, route))[1] != route[1]:
            return name, first, route
    return None


class Checks:
    """Each public method that takes no records gives the trials for one kind of fault.

    They vary one choice of the base schedule.
    """

    def __init__(self, bench: Bench, base: Schedule, other_processes: int = 1, shuffles: int = 2) -> None:
        self.bench, self.job, self.base, self.shuffles = bench, bench.job, base, shuffles
        self.seeds = [HASH_SEED + 1 + number for number in range(other_processes) if process.is_apart]
        for seed in self.seeds:
            process.other_process(seed)  # It starts while this one works.

    def mapped(self, records: list[Record]) -> list[Pair]:
        return self.bench.under(MAPPED, records).pairs

    def routes(self, schedule: Schedule, records: list[Record]) -> list[Route]:
        parts = self.bench.under(schedule._replace(until="shuffle"), records).parts
        return [(pair, number) for number, part in enumerate(parts) for pair in part]

    def results(self, schedules: dict[str, Schedule], records: list[Record]) -> dict[str, Result]:
        return {label: self.bench.under(schedule, records) for label, schedule in schedules.items()}

    def differ(self, one: Schedule, other: Schedule, records: list[Record]) -> bool:
        """Whether just one of them fails, or their results differ by more than rounding.

        The order of a sum changes its last bits, and through `round` or a comparison those can change
        any digit. So a difference counts only if it remains with floats whose sums are exact.
        """
        first, second = (self.bench.under(schedule, records) for schedule in (one, other))
        if not (first.run and second.run):
            return bool(first.run or second.run)
        # Another attempt adds up in the same order. Another process may not, where it loops over a set.
        if close(first.pairs, second.pairs, 0 if other.attempt else 1e-12):
            return False
        if other.attempt or other.process:
            return True
        summed = decimals([value for _, value in self.mapped(records)])
        precision = 1e-7 if "FloatWritable" in repr([first.run.types, self.job.map_output_types]) else 1e-15
        margins = max(1e-10, 100 * precision), precision * max(map(abs, summed), default=1e5)
        if close(first.pairs, second.pairs, *margins, last_digit=not summed):
            return False
        if not (numbers := decimals(values := [record.value for record in records])):
            return True
        exact = [record._replace(value=value) for record, value in zip(records, coarsened(values, numbers))]
        first, second = (self.bench.under(schedule, exact) for schedule in (one, other))
        return not (first.run and second.run and close(first.pairs, second.pairs, *margins))

    def agreement(self, rule: str, stage: str, schedules: dict[str, Schedule], detail: str = "") -> Trial:
        """The usual trial: two schedules, by their descriptions, must give the same answer."""

        def trial(records: list[Record]) -> Difference | None:
            one, other = schedules.values()
            results = self.results(schedules, records)
            return Difference(rule, stage, results, detail) if self.differ(one, other, records) else None

        return trial

    def attempts(self, stage: str) -> Iterator[Trial]:
        """Each task again: with other random numbers, and with another hash seed."""
        if not getattr(self.job, stage) or (stage == "reducer" and not self.job.reducers):
            return
        code, first = self.bench.code, MAPPED if stage == "mapper" else self.base
        rule, labels = "unrepeatable", ("One attempt", "Another attempt")
        if code.changed and not code.isolates:
            rule, labels = "leaked-state", ("One run", "Another, in that process")
        draws_lots = re.search("rand|choice|shuffle|sample", " ".join(code.names))
        retries = [first._replace(attempt=number + 1) for number in range(self.shuffles if draws_lots else 1)]
        for other in retries + [first._replace(process=seed) for seed in self.seeds]:
            yield self.agreement(rule, stage, dict(zip(labels, [first, other])))

    def partitions(self, reducers: int) -> Iterator[Trial]:
        """A pair must go to the same reducer from every map task."""
        one = Schedule(reducers=reducers)

        def trial(rule: str, other: Schedule, records: list[Record]) -> Difference | None:
            routes = self.routes(one, records) + self.routes(other, records)
            if not (found := parted(routes, (text(pair) for pair, _ in routes))):
                return None
            pair, (_, first), (_, second) = found
            answers = {
                f"In one map task, with {reducers} reducers": [f"{pair} → reducer {first}"],
                "In another, or another time": [f"{pair} → reducer {second}"],
            }
            return Difference(rule, "partitioner", answers)

        if self.job.partitioner and self.job.reducers and reducers > 1:
            yield partial(trial, "partition-unrepeatable", one._replace(attempt=1))
            yield partial(trial, "partition-unrepeatable", one._replace(splits="smallest"))
            rule = "partition-unrepeatable" if "getpid" in self.bench.code.names else "partition-hash"
            yield from (partial(trial, rule, one._replace(process=seed)) for seed in self.seeds)

    def sort_orders(self) -> Iterator[Trial]:
        """Reducers can merge what the map tasks sorted only if all sort alike."""
        one = Schedule(until="shuffle", reducers=1, splits="larger")

        def trial(other: Schedule, records: list[Record]) -> Difference | None:
            first, second = ([key for key, _ in self.bench.under(s, records).pairs] for s in (one, other))
            if Counter(map(text, first)) != Counter(map(text, second)) or first == second:
                return None
            sort_key = self.bench.code.copy().sort_key
            if sort_key and list(map(sort_key, first)) == list(map(sort_key, second)):
                return None  # Only ties have changed places.
            answers = {"In one task": list(map(brief, first)), "In another": list(map(brief, second))}
            return Difference("sort-unrepeatable", "sort_key", answers)

        if self.job.sort_key and self.job.reducers:
            yield partial(trial, one._replace(attempt=1))
            yield from (partial(trial, one._replace(process=seed)) for seed in self.seeds)

    def leaks(self, reducers: int | None = None) -> Iterator[Trial]:
        """A process for each task, against one for all."""
        many = self.base._replace(splits="smallest", reducers=reducers)
        stages = {"mapper": MAPPED._replace(splits="smallest")}
        if self.job.reducers:
            stages["reducer"] = many
        if self.job.reducers and self.job.combiner:
            stages["combiner"] = many._replace(until="shuffle", combiner=True)
        names = ", ".join(f"`{name}`" for name in list(self.bench.code.changed)[:5])
        detail = f"A task changes {names}, and the next one finds it so." if names else ""
        for stage, one in stages.items():
            shared = one._replace(shared=True)
            schedules = {"With a new process for each task": one, "With all tasks in one process": shared}
            yield self.agreement("leaked-state", stage, schedules, detail)

    def split_sizes(self) -> Iterator[Trial]:
        """The same records, shared among more map tasks, or fewer."""

        def trial(splits: str, records: list[Record]) -> Difference | None:
            own, other = tasks_of(records, "own"), tasks_of(records, splits)
            if len(own) == len(other) or not self.differ(MAPPED, MAPPED._replace(splits=splits), records):
                return None
            schedules = {_tasks(own): self.base, _tasks(other): self.base._replace(splits=splits)}
            return self.agreement("split-size", "mapper", schedules)(records)

        return (partial(trial, splits) for splits in ("smaller", "smallest", "larger"))

    def value_orders(self) -> Iterator[Trial]:
        if self.job.reducer and self.job.reducers:
            for order, how in enumerate(["in reverse"] + ["shuffled"] * self.shuffles, 1):
                other = self.base._replace(order=order)
                schedules = {"With the values in one order": self.base, f"With the values {how}": other}
                yield self.agreement("value-order", "reducer", schedules)

    def combiner_runs(self) -> Iterator[Trial]:
        """The job without its combiner, against each way in which Hadoop may run it."""

        def keeps_keys(records: list[Record]) -> Difference | None:
            plain = self.base._replace(until="shuffle")
            schedules = {
                "The reducers get, without the combiner": plain,
                "And with it": plain._replace(combiner=True),
            }
            before, after = (results := self.results(schedules, records)).values()
            given = {text(key) for key, _ in before.pairs}
            if not (new := [key for key, _ in after.pairs if text(key) not in given]):
                return None
            detail = f"It yields the key {brief(new[0])}, which it was not given."
            return Difference("combiner-key", "combiner", results, detail)

        def keeps_result(how: str, other: Schedule, records: list[Record]) -> Difference | None:
            schedules = {"Without the combiner": self.base, f"With the combiner {how}": other}
            wrong_class = re.search("wrong (key|value) class", str(self.bench.under(other, records).error))
            rule = "combiner-types" if wrong_class else "combiner-result"
            return self.agreement(rule, "combiner", schedules)(records)

        if self.job.combiner and self.job.reducers:
            yield keeps_keys
            for how, (combiner, order) in _COMBINER_RUNS.items():
                yield partial(keeps_result, how, self.base._replace(combiner=combiner, order=order))


def _tasks(tasks: list[list[Record]]) -> str:
    sizes = " + ".join(str(len(task)) for task in tasks[:8]) + (" + …" if len(tasks) > 8 else "")
    return f"With {len(tasks)} map tasks, of {sizes} records" if len(tasks) > 1 else "With one map task"
