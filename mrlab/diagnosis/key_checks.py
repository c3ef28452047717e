"""Would the job stay right with other reducers, or with its files cut elsewhere? And are its groups whole?"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

from mrlab import HashPartitioner, MRLabError, TotalOrderPartitioner
from mrlab.errors import brief
from mrlab.judge.checks import Checks, Difference, Trial, parted
from mrlab.judge.compare import text
from mrlab.judge.records import Piece, Record, read, spread
from mrlab.judge.schedule import Schedule
from mrlab.stages import Pair

ONE_REDUCER = Schedule(reducers=1)
MANY_REDUCERS = 1009
MOST_REDUCERS = 16
"""That are run, unless the partitioner was made for more."""
LARGEST_RESPLIT_FILE = 2**18


class KeyChecks(Checks):
    def reducer_counts(self) -> list[int]:
        """The job's own, and larger ones."""
        own = self.job.reducers
        if own > MOST_REDUCERS:
            return [MOST_REDUCERS]
        return [count for count in (own, own + 1, own + 4) if own and count > 1]

    def _asked(self, pairs: Iterable[Pair], reducers: int) -> list[Any] | None:
        """What the partitioner returns, legal or not. None if it refuses this many reducers."""
        partitioner: Any = self.bench.code.copy().partitioner
        with suppress(Exception):
            return [partitioner(key, value, reducers) for key, value in pairs]
        return None

    def is_fixed(self, records: list[Record]) -> bool:
        """Whether the partitioner was made for the job's reducer count: it has no use for more reducers."""
        own, pairs = self.job.reducers, spread(self.mapped(records), 300)
        if own <= 1 or not self.job.partitioner:
            return False
        if isinstance(self.job.partitioner, TotalOrderPartitioner):
            return True
        return self._asked(pairs, own + MANY_REDUCERS) in (None, self._asked(pairs, own))

    def legal_partitions(self) -> Iterator[Trial]:
        """With more reducers than the job has, only a fixed number may be too large."""
        own, partitioner = self.job.reducers, self.job.partitioner

        def is_legal(pair: Pair, answer: Any, reducers: int) -> bool:
            if not isinstance(answer, Integral) or int(answer) < 0:
                return False
            if int(answer) < reducers:
                return True
            return reducers > own and self._asked([pair], reducers + MANY_REDUCERS) == [answer]

        def trial(reducers: int, records: list[Record]) -> Difference | None:
            pairs = self.mapped(records)
            for pair, answer in zip(pairs, self._asked(pairs, reducers) or []):
                if not is_legal(pair, answer, reducers):
                    illegal = f"Illegal partition for {brief(pair[0])} ({brief(answer)})"
                    answers = {f"With {reducers} reducers": [illegal], "Allowed": [f"0 to {reducers - 1}"]}
                    rule = "partition-range" if isinstance(answer, Integral) else "partition-range/no-number"
                    return Difference(rule, "partitioner", answers)
            return None

        if own and partitioner and not isinstance(partitioner, TotalOrderPartitioner):
            yield from (partial(trial, count) for count in (own, own + 1, own + 2, own + 4) if count > 1)

    def _groups(self, pairs: Iterable[Pair]) -> list[str]:
        """For each pair, the name of its group."""
        group_key = self.bench.code.copy().group_key
        with suppress(Exception):  # The job fails then, and that is reported.
            return [text(group_key(key) if group_key else key) for key, _ in pairs]
        return []

    def group_code(self, records: list[Record]) -> str:
        """The group of `key`, in code that the learner can paste."""
        if (name := getattr(self.job.group_key, "__name__", "")).isidentifier():
            return f"{name}(key)"
        groups = self._groups(pairs := self.mapped(records))
        for code in "key", "key[0]", "key[1]", "key[:2]", "key[-1]":
            with suppress(TypeError, LookupError):
                if groups == [text(eval(code, {"key": key})) for key, _ in pairs]:
                    return code
        return "job.group_key(key)"

    def scattered_groups(self) -> Iterator[Trial]:
        """Every pair of a group must reach the same reducer, however many there are."""

        def trial(reducers: int, records: list[Record]) -> Difference | None:
            routes = self.routes(many := Schedule(reducers=reducers), records)
            if not (found := parted(routes, self._groups(pair for pair, _ in routes))):
                return None
            if not self.job.group_key and not self.differ(ONE_REDUCER, many, records):
                return None  # It routes by value, and the reducer takes each value on its own.
            group, (one, first), (other, second) = found
            detail = (
                f"{brief(one)} goes to reducer {first} and {brief(other)} to reducer {second}, "
                f"though both are in the group {group[:80]}."
            )
            answers = self.results(
                {"With one reducer": ONE_REDUCER, f"With {reducers} reducers": many}, records
            )
            return Difference("scattered-group", "partitioner", answers, detail)

        if self.job.group_key or self.job.partitioner:
            yield from (partial(trial, count) for count in self.reducer_counts())

    def broken_groups(self) -> Iterator[Trial]:
        """In the sort order, no other key may come between two keys of a group."""
        group_key: Any = self.job.group_key
        sort_key = self.job.sort_key or (lambda key: key)
        together = self.base._replace(sort_key=lambda key: (text(group_key(key)), sort_key(key)))
        schedules = {"In the job's sort order": self.base, "Sorted by group first": together}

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
                        return Difference(
                            "broken-group", "sort_key", self.results(schedules, records), detail
                        )
            return None

        if group_key and self.job.reducers:
            yield trial

    def totals_not_reset(self) -> Iterator[Trial]:
        """The last key's result is not what it is alone, but what it would be if it had every key's values."""
        group_key = self.job.group_key or (lambda key: key)

        def trial(records: list[Record]) -> Difference | None:
            usual = self.bench.under(ONE_REDUCER, records)
            joined = self.bench.under(ONE_REDUCER._replace(group_key=lambda key: 0), records).pairs
            if not 0 < len(joined) < len(usual.pairs) or joined[-1][1] != usual.pairs[-1][1]:
                return None
            last = self._groups(self.bench.under(ONE_REDUCER._replace(until="shuffle"), records).pairs[-1:])
            last_apart = Schedule(reducers=2, partitioner=lambda key, *_: int(text(group_key(key)) in last))
            alone = self.bench.under(last_apart, records)
            if len(alone.pairs) != len(usual.pairs) or alone.pairs[-1][1] == usual.pairs[-1][1]:
                return None
            answers = {"With one reducer": usual, "With a reducer of its own for the last key": alone}
            kind = "leaked-state" if self.bench.code.changed else "reducer-count"
            return Difference(f"{kind}/total", "reducer", answers)

        if self.job.reducer and self.job.reducers:
            yield trial

    def more_reducers(self) -> Iterator[Trial]:
        """One reducer against several: the job's own, if it has several."""

        def trial(reducers: int, records: list[Record]) -> Difference | None:
            if self.bench.under(Schedule("shuffle", reducers=reducers), records).error:
                return None
            schedules = {
                "With one reducer": ONE_REDUCER,
                f"With {reducers} reducers": Schedule(reducers=reducers),
            }
            return self.agreement("reducer-count", "reducer", schedules)(records)

        counts = self.reducer_counts() if self.base.reducers else [self.job.reducers]
        if self.job.reducer:
            yield from (partial(trial, count) for count in (counts[:1] if self.job.reducers > 1 else counts))

    def needs_first_field(self, records: list[Record]) -> bool:
        """Whether it is enough that keys with the same first field meet, as in order inversion."""
        if not all(isinstance(key, tuple) for key, _ in self.mapped(records)):
            return False
        by_field = Schedule(reducers=7, partitioner=lambda key, *rest: HashPartitioner()(key[0], *rest))
        busy = {reducer for _, reducer in self.routes(by_field, records)}
        return len(busy) > 1 and not self.differ(ONE_REDUCER, by_field, records)

    def own_reader(self, pieces: list[Piece]) -> Difference | None:
        """A learner's record reader must give each record once, wherever its file is cut."""
        files = {piece.split.path: piece for piece in pieces if piece.splitable and piece.has_own_reader}
        for length, path in sorted((path.stat().st_size, path) for path in files)[:3]:
            piece = files[path]
            if length > LARGEST_RESPLIT_FILE or not (whole := self._read_in_splits(piece, length, length)):
                continue
            lines = [text(record[:2]) for record in whole]
            for size in (length // parts + 1 for parts in (2, 3, 7, 23)):
                try:
                    cut = self._read_in_splits(piece, length, size)
                    seen = [text(record[:2]) for record in cut]
                except MRLabError as error:
                    cut, seen = [], [f"The record reader fails: {error.args[0]}"]
                if seen != lines and (not cut or self._output(cut) != self._output(whole)):
                    answers = {
                        f"The records of {piece.split.name}, read whole": lines,
                        f"Read in splits of {size} bytes": seen,
                    }
                    return Difference("record-reader", "record reader", answers)
        return None

    def _read_in_splits(self, piece: Piece, length: int, size: int) -> list[Record]:
        records: list[Record] = []
        for task, start in enumerate(range(0, length, size)):
            split = replace(piece.split, start=start, length=min(size, length - start))
            records += read(self.bench.code.copy(), piece._replace(split=split, task=task))
        return records

    def _output(self, records: list[Record]) -> list[str]:
        return sorted(map(text, self.bench.under(self.base._replace(splits="larger"), records).pairs))
