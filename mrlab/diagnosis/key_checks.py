"""Would the job stay right with other reducers, or with its files cut elsewhere? And are its groups whole?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from numbers import Integral
from typing import Any

from mrlab import HashPartitioner, Job, MRLabError, TotalOrderPartitioner
from mrlab.diagnosis.sample import has_own_reader
from mrlab.errors import brief
from mrlab.judge.bench import Schedule
from mrlab.judge.checks import Checks, Difference, Trial
from mrlab.judge.compare import text
from mrlab.judge.records import Piece, Record, read, spread
from mrlab.stages import Pair

MANY_REDUCERS = 1009
MOST_REDUCERS = 16
"""That are run, unless the partitioner was made for more."""
LARGEST_RESPLIT_FILE = 2**18


class KeyChecks(Checks):
    def _asked(self, pairs: list[Pair], reducers: int) -> list[Any] | None:
        """What the partitioner returns, legal or not. None if it refuses this many reducers."""
        partitioner: Any = self.bench.copy().partitioner
        with suppress(Exception):
            return [partitioner(key, value, reducers) for key, value in pairs]
        return None

    def is_fixed(self, records: list[Record]) -> bool:
        """Whether the partitioner was made for the job's reducer count: it has no use for more reducers."""
        own, pairs = self.job.reducers, list(spread(self.mapped(records), 300))
        if own <= 1 or not self.job.partitioner or isinstance(self.job.partitioner, TotalOrderPartitioner):
            return own > 1 and bool(self.job.partitioner)
        return self._asked(pairs, own + MANY_REDUCERS) in (None, self._asked(pairs, own))

    def counts(self) -> list[int]:
        """The job's own reducer count, and larger ones."""
        own = self.job.reducers
        return (
            [MOST_REDUCERS] if own > MOST_REDUCERS else [n for n in (own, own + 1, own + 4) if own and n > 1]
        )

    def legal_partitions(self) -> Iterator[Trial]:
        """With more reducers than the job has, only a fixed number may be too large."""

        def trial(reducers: int, records: list[Record]) -> Difference | None:
            pairs = self.mapped(records)
            for pair, answer in zip(pairs, self._asked(pairs, reducers) or []):
                if isinstance(answer, Integral) and int(answer) >= 0:
                    fixed = reducers > own and self._asked([pair], reducers + MANY_REDUCERS) == [answer]
                    if int(answer) < reducers or fixed:
                        continue
                illegal = f"Illegal partition for {brief(pair[0])} ({brief(answer)})"
                answers: Any = {f"With {reducers} reducers": [illegal], "Allowed": [f"0 to {reducers - 1}"]}
                rule = "partition-range" if isinstance(answer, Integral) else "partition-range/no-number"
                return Difference(rule, "partitioner", answers)
            return None

        own = self.job.reducers
        if self.job.partitioner and not isinstance(self.job.partitioner, TotalOrderPartitioner):
            yield from (
                partial(trial, count) for count in (own, own + 1, own + 2, own + 4) if own and count > 1
            )

    def _groups(self, pairs: list[Pair]) -> list[str]:
        """For each pair, the name of its group."""
        group_key = self.bench.copy().group_key
        with suppress(Exception):  # The job fails then, and that is reported.
            return [text(group_key(key) if group_key else key) for key, _ in pairs]
        return []

    def _group_code(self, pairs: list[Pair]) -> str:
        """The group of `key`, in code that the learner can paste."""
        name, groups = getattr(self.job.group_key, "__name__", ""), self._groups(pairs)
        for code in "key", "key[0]", "key[1]", "key[:2]", "key[-1]":
            with suppress(TypeError, LookupError):
                if not name.isidentifier() and groups == [text(eval(code, {"key": k})) for k, _ in pairs]:
                    return code
        return f"{name}(key)" if name.isidentifier() else "job.group_key(key)"

    def scattered_groups(self, every: list[Record]) -> Iterator[Trial]:
        """Every pair of a group must reach the same reducer, however many there are."""

        def trial(reducers: int, records: list[Record]) -> Difference | None:
            one, many = Schedule(reducers=1), Schedule(reducers=reducers)
            parts = self.bench.under(many._replace(until="shuffle"), records).parts
            routes = [(pair, number) for number, part in enumerate(parts) for pair in part]
            firsts: dict[str, tuple[Pair, int]] = {}
            for group, (pair, number) in zip(self._groups([pair for pair, _ in routes]), routes):
                first, first_number = firsts.setdefault(group, (pair, number))
                if first_number != number:
                    if not self.job.group_key and not self.differ(one, many, records):
                        return None  # It routes by value, and the reducer takes each value on its own.
                    detail = (
                        f"{brief(first)} goes to reducer {first_number} and {brief(pair)} to reducer {number}, "
                        f"though both are in the group {group[:80]}."
                    )
                    answers = self._answers(
                        {"With one reducer": one, f"With {reducers} reducers": many}, records
                    )
                    return Difference("scattered-group", "partitioner", answers, detail, group=code)
            return None

        if self.job.group_key or self.job.partitioner:
            code = self._group_code(self.mapped(every))
            yield from (partial(trial, count) for count in self.counts())

    def broken_groups(self, every: list[Record]) -> Iterator[Trial]:
        """In the sort order, no other key may come between two keys of a group."""

        def trial(records: list[Record]) -> Difference | None:
            for part in self.bench.under(self.base._replace(until="shuffle"), records).parts:
                last: dict[str, int] = {}
                for at, group in enumerate(self._groups(part)):
                    before, last[group] = last.get(group, at - 1), at
                    if before != at - 1:
                        detail = (
                            f"{brief(part[before + 1][0])} sorts between {brief(part[before][0])} and "
                            f"{brief(part[at][0])}, so the group {group[:80]} gets more than one reduce call."
                        )
                        together = self.base._replace(change=_groups_first)
                        ways = {"In the job's sort order": self.base, "Sorted by group first": together}
                        return Difference(
                            "broken-group", "sort_key", self._answers(ways, records), detail, group=code
                        )
            return None

        if self.job.group_key and self.job.reducers:
            code = self._group_code(self.mapped(every))
            yield trial

    def _answers(self, schedules: dict[str, Schedule], records: list[Record]) -> Any:
        return {label: self.bench.under(schedule, records) for label, schedule in schedules.items()}

    def totals_not_reset(self) -> Iterator[Trial]:
        """The last key's result is not what it is alone, but what it would be if it had every key's values."""

        def trial(records: list[Record]) -> Difference | None:
            one = Schedule(reducers=1)
            usual = self.bench.under(one, records)
            joined = self.bench.under(one._replace(change=_one_group), records).pairs
            if not 0 < len(joined) < len(usual.pairs) or joined[-1][1] != usual.pairs[-1][1]:
                return None
            last = self._groups(self.bench.under(one._replace(until="shuffle"), records).pairs[-1:])
            alone = self.bench.under(Schedule(reducers=2, change=partial(_apart, last)), records)
            if len(alone.pairs) != len(usual.pairs) or alone.pairs[-1][1] == usual.pairs[-1][1]:
                return None
            answers: Any = {"With one reducer": usual, "With a reducer of its own for the last key": alone}
            kind = "leaked-state" if self.bench.code.changed else "reducer-count"
            return Difference(f"{kind}/total", "reducer", answers)

        if self.job.reducer and self.job.reducers:
            yield trial

    def reducer_counts(self) -> Iterator[Trial]:
        """One reducer against several."""

        def trial(reducers: int, records: list[Record]) -> Difference | None:
            one, many = Schedule(reducers=1), Schedule(reducers=reducers)
            if self.bench.under(many._replace(until="shuffle"), records).error:
                return None
            labels = "With one reducer", f"With {reducers} reducers"
            return self.trial("reducer-count", "reducer", labels, one, reducers=reducers)(records)

        own = self.job.reducers
        counts = (
            [self.base.reducers or own] if self.base.reducers != 1 else self.counts()[: 1 if own > 1 else 2]
        )
        return (partial(trial, count) for count in counts if self.job.reducer)

    def needs_first_field(self, records: list[Record]) -> bool:
        """Whether it is enough that keys with the same first field meet, as in order inversion."""
        if not all(isinstance(key, tuple) for key, _ in self.mapped(records)):
            return False
        by_field = Schedule(reducers=7, change=_by_first_field)
        spread_out = sum(map(bool, self.bench.under(by_field._replace(until="shuffle"), records).parts)) > 1
        return spread_out and not self.differ(Schedule(reducers=1), by_field, records)

    def own_reader(self, pieces: list[Piece]) -> Difference | None:
        """A learner's record reader must give each record once, wherever its file is cut."""

        def records_of(piece: Piece, size: int) -> list[Record]:
            starts = range(0, length := piece.split.path.stat().st_size, size)
            splits = (replace(piece.split, start=start, length=min(size, length - start)) for start in starts)
            cut = (piece._replace(split=split, task=task) for task, split in enumerate(splits))
            return [record for one in cut for record in read(self.bench.copy(), one)]

        own = (piece for piece in pieces if piece.splitable and has_own_reader(piece))
        files = [next(some) for _, some in groupby(own, lambda piece: piece.split.path)]
        for piece in sorted(files, key=lambda piece: piece.split.path.stat().st_size)[:3]:
            length = piece.split.path.stat().st_size
            if length > LARGEST_RESPLIT_FILE or not (whole := records_of(piece, length)):
                continue
            for size in (length // parts + 1 for parts in (2, 3, 7, 23)):
                try:
                    cut = records_of(piece, size)
                except MRLabError as error:
                    cut, seen = [], [f"The record reader fails: {error.args[0]}"]
                else:
                    seen = [text(record[:2]) for record in cut]
                lines = [text(record[:2]) for record in whole]
                if seen != lines and (not cut or self._output(cut) != self._output(whole)):
                    labels = (
                        f"The records of {piece.split.name}, read whole",
                        f"Read in splits of {size} bytes",
                    )
                    return Difference("record-reader", "record reader", dict(zip(labels, (lines, seen))))
        return None

    def _output(self, records: list[Record]) -> list[str]:
        return sorted(map(text, self.bench.under(self.base._replace(splits="larger"), records).pairs))


def _groups_first(job: Job) -> Job:
    group_key: Any = job.group_key
    return job.replace(
        sort_key=lambda key: (text(group_key(key)), job.sort_key(key) if job.sort_key else key)
    )


def _one_group(job: Job) -> Job:
    return job.replace(group_key=lambda key: 0)


def _apart(groups: list[str], job: Job) -> Job:
    group_key = job.group_key or (lambda key: key)
    return job.replace(partitioner=lambda key, value, reducers: int(text(group_key(key)) in groups))


def _by_first_field(job: Job) -> Job:
    return job.replace(partitioner=lambda key, value, reducers: HashPartitioner()(key[0], value, reducers))
