"""Checks of where keys go: the partitioner, the sort order, the groups and the number of reducers."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from numbers import Integral
from typing import Any

from mrlab.diagnosis.evidence import Evidence, Trial, differ, disagreement
from mrlab.diagnosis.lab import Lab, Pairs, outcome, own_tasks
from mrlab.diagnosis.sample import Record, spread
from mrlab.diagnosis.state import State
from mrlab.errors import TaskError, brief
from mrlab.stages.total_order import TotalOrderPartitioner

ASKED_PAIRS = 300
"""How many pairs a partitioner is asked about once it has been asked about all."""
MANY_REDUCERS = 1009


def _counts(lab: Lab) -> list[int]:
    """The job's own reducer count, and larger ones."""
    own = lab.job.reducers
    return [
        count for count in (own, own + 1, own + 2, own + 4, 2 * own + 5, own + MANY_REDUCERS) if count > 1
    ]


def _asked(lab: Lab, records: list[Record], reducers: int) -> Pairs:
    pairs = lab.mapped(records)
    return pairs if reducers == _counts(lab)[0] else pairs.pick(spread(range(len(pairs.keys)), ASKED_PAIRS))


def _answers(lab: Lab, pairs: Pairs, reducers: int) -> list[Any]:
    """What the partitioner returns, legal or not."""
    lab.process.start(after_map=True)
    lab.work += len(pairs.keys)
    return [lab.code["partitioner"](key, value, reducers) for key, value in pairs.listed()]


def _has_own_partitioner(lab: Lab) -> bool:
    return bool(lab.job.partitioner) and not type(lab.job.partitioner).__module__.startswith("mrlab.stages")


def is_fixed(lab: Lab, records: list[Record]) -> bool:
    """Whether the partitioner was made for the job's reducer count: it has no use for more reducers."""
    own = lab.job.reducers
    if own == 1 or not _has_own_partitioner(lab):
        return own > 1 and isinstance(lab.job.partitioner, TotalOrderPartitioner)
    pairs = _asked(lab, records, 0)
    more = outcome(_answers, lab, pairs, own + MANY_REDUCERS)
    return isinstance(more, TaskError) or more == outcome(_answers, lab, pairs, own)


def repeatable_partitions(lab: Lab) -> Iterator[Trial]:
    """The same pairs in another process, and in another order."""

    def trial(reducers: int, number: int, blank: bool, records: list[Record]) -> Evidence | None:
        pairs = _asked(lab, records, reducers if number == 1 else 0)
        order = [*reversed(range(len(pairs.keys))), *range(len(pairs.keys))[:5]]
        lab.process.stand_ins.hashed = False
        with lab.process.acting(blank=blank):
            first = outcome(_answers, lab, pairs, reducers)
            with lab.process.acting(number=number):
                second = outcome(_answers, lab, pairs.pick(order), reducers)
        if isinstance(first, TaskError) or isinstance(second, TaskError):
            return None
        for at, other in zip(order, second):
            key, one = pairs.keys[at], first[at]
            if one != other:
                answers: Any = {
                    f"In one map task, with {reducers} reducers": [f"{brief(key)} → reducer {one}"],
                    "In another map task": [f"{brief(key)} → reducer {other}"],
                }
                kind = "partition-hash" if lab.process.stand_ins.hashed else "partition-unrepeatable"
                return Evidence(kind, "partitioner", answers)
        return None

    if _has_own_partitioner(lab):
        counts = _counts(lab)
        yield from (partial(trial, counts[0], number, False) for number in range(1, 9))
        yield partial(trial, counts[-1], 1, False)
        if lab.process.may_be_used:
            yield partial(trial, counts[0], 1, True)


def hash_method(lab: Lab, records: list[Record]) -> Evidence | None:
    """`key.__hash__()` cannot be made to act as in another process, so it is recognised by its name."""
    if "__hash__" not in lab.process.state.attributes or "Text" not in repr(lab.mapped(records).types[0]):
        return None
    if "__hash__" in State({"partitioner": lab.job.partitioner}).attributes:
        answers: Any = {"In one map task": ["some reducer"], "In another map task": ["often another"]}
        return Evidence("partition-hash", "partitioner", answers, "It calls `__hash__`.")
    return None


def legal_partitions(lab: Lab) -> Iterator[Trial]:
    """With more reducers than the job has, only a fixed number may be too large."""

    def trial(reducers: int, records: list[Record]) -> Evidence | None:
        pairs, own = _asked(lab, records, reducers), reducers == lab.job.reducers
        answers = outcome(_answers, lab, pairs, reducers)
        if isinstance(answers, TaskError):
            return None
        for at, answer in enumerate(answers):
            if isinstance(answer, int | Integral) and int(answer) >= 0:
                if int(answer) < reducers:
                    continue
                if not own and outcome(_answers, lab, pairs.pick([at]), reducers + MANY_REDUCERS) == [answer]:
                    continue
            shown: Any = {
                f"With {reducers} reducers": [
                    f"Illegal partition for {brief(pairs.keys[at])} ({brief(answer)})"
                ],
                "Allowed": [f"0 to {reducers - 1}"],
            }
            return Evidence("partition-range", "partitioner", shown)
        return None

    return (partial(trial, count) for count in _counts(lab) if _has_own_partitioner(lab))


def _marks(lab: Lab, pairs: Pairs) -> list[Any]:
    """For each pair, something hashable that stands for its group."""
    if not (group_key := lab.code["group_key"]):
        return pairs.types[0].plain(pairs.keys)
    marks = list(map(group_key, pairs.keys))
    return marks if isinstance(outcome(set, marks), set) else list(map(repr, marks))


def _group_name(lab: Lab, key: Any) -> str:
    return brief(lab.code["group_key"](key) if lab.job.group_key else key)


def scattered_groups(lab: Lab) -> Iterator[Trial]:
    """Every pair of a group must reach the same reducer, however many there are."""

    def trial(reducers: int, records: list[Record]) -> Evidence | None:
        pairs = _asked(lab, records, reducers)
        lab.process.start(after_map=True)
        if isinstance(partitions := outcome(lab.partitions, pairs, reducers), TaskError):
            return None
        firsts: dict[Any, int] = {}
        for at, mark in enumerate(_marks(lab, pairs)):
            if partitions[first := firsts.setdefault(mark, at)] == partitions[at]:
                continue
            one, other = outcome(lab.finish, pairs, 1), outcome(lab.finish, pairs, reducers)
            if not lab.job.group_key and not differ(one, other, 1e-10):
                return None  # It routes by value, and the reducer takes each value on its own.
            shown = [brief(pairs.keys[n] if lab.job.group_key else pairs.listed()[n]) for n in (first, at)]
            detail = (
                f"{shown[0]} goes to reducer {partitions[first]} and {shown[1]} to reducer {partitions[at]}, "
                f"though both are in the group {_group_name(lab, pairs.keys[at])}."
            )
            answers = {"With one reducer": one, f"With {reducers} reducers": other}
            return Evidence("scattered-group", "partitioner", answers, detail)
        return None

    return (partial(trial, count) for count in _counts(lab) if lab.job.group_key or _has_own_partitioner(lab))


def broken_groups(lab: Lab) -> Iterator[Trial]:
    """In the sort order, no other key may come between two keys of a group."""

    def trial(records: list[Record]) -> Evidence | None:
        parts = lab.sort(lab.mapped(records), lab.reducers)
        for part in parts:
            marks, last = _marks(lab, part), dict[Any, int]()
            for mark, run in groupby(range(len(marks)), marks.__getitem__):
                numbers = list(run)
                if mark not in last:
                    last[mark] = numbers[-1]
                    continue
                before, between, after = (part.keys[n] for n in (last[mark], last[mark] + 1, numbers[0]))
                detail = (
                    f"{brief(between)} sorts between {brief(before)} and {brief(after)}, so the group "
                    f"{_group_name(lab, after)} gets more than one reduce call."
                )
                places = {mark: at for at, mark in enumerate(dict.fromkeys(marks))}
                whole = part.pick(sorted(range(len(marks)), key=lambda at: places[marks[at]]))  # noqa: B023
                answers = {
                    "With each group kept together": outcome(lab.reduce, [whole]),
                    "In the job's sort order": outcome(lab.reduce, [part]),
                }
                return Evidence("broken-group", "sort_key", answers, detail)
        return None

    if lab.job.group_key:
        yield trial


def repeatable_order(lab: Lab) -> Iterator[Trial]:
    """Sorted segments can be merged only if all tasks sort alike."""

    def trial(number: int, records: list[Record]) -> Evidence | None:
        pairs = _asked(lab, records, 0)
        first = lab.sort(pairs)[0].keys
        with lab.process.acting(number=number):
            second = lab.sort(pairs)[0].keys
        if repr(first) == repr(second):
            return None
        answers: Any = {"In one task": list(map(brief, first)), "In another task": list(map(brief, second))}
        return Evidence("sort-unrepeatable", "sort_key", answers)

    return (partial(trial, number) for number in (1, 2, 3) if lab.job.sort_key)


def reducer_counts(lab: Lab) -> Iterator[Trial]:
    """One reducer against several."""

    def trial(reducers: int, records: list[Record]) -> Evidence | None:
        pairs = lab.mapped(records)
        if isinstance(outcome(lab.partitions, pairs, reducers), TaskError):
            return None

        def run(count: int, values: list[Any]) -> Any:
            mapped = lab.map(own_tasks(records), count)  # The mapper may ask how many reducers there are.
            return lab.finish(pairs._replace(values=values) if mapped == pairs else mapped, count)

        found = disagreement(lab, pairs.values, partial(run, 1), partial(run, reducers))
        labels = "With one reducer", f"With {reducers} reducers"
        return found and Evidence("reducer-count", "reducer", dict(zip(labels, found)))

    counts = [lab.job.reducers] if lab.job.reducers > 1 else [2, 5]
    return (partial(trial, count) for count in counts if lab.job.reducer)
