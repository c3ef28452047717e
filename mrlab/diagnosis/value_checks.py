"""Checks of a key's values: in another order, and combined never, once or many times."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from hashlib import sha1
from itertools import count
from typing import Any

from mrlab.diagnosis.evidence import Evidence, Trial, disagreement
from mrlab.diagnosis.lab import Lab, Pairs, outcome
from mrlab.diagnosis.sample import Record
from mrlab.errors import TaskError, brief

Schedule = Callable[[Pairs], Any]


def _compared(lab: Lab, pairs: Pairs, one: Schedule, other: Schedule) -> Any:
    def with_values(schedule: Schedule, values: list[Any]) -> Any:
        return schedule(pairs._replace(values=values))

    return disagreement(lab, pairs.values, partial(with_values, one), partial(with_values, other))


def _reversed(pairs: Pairs) -> Sequence[int]:
    return range(len(pairs.keys))[::-1]


def _shuffled(seed: int, pairs: Pairs) -> Sequence[int]:
    """A value draws the same lot whatever other records there are, so that the input can be shrunk."""
    seen: dict[str, Iterator[int]] = defaultdict(count)
    lots = [sha1(f"{seed} {next(seen[text])} {text}".encode()).digest() for text in map(repr, pairs.listed())]
    return sorted(range(len(lots)), key=lots.__getitem__)


def value_orders(lab: Lab, shuffles: int) -> Iterator[Trial]:
    """The sort puts the keys back in order, so only the values of equal keys end up moved."""

    def trial(how: str, reorder: Callable[[Pairs], Sequence[int]], records: list[Record]) -> Evidence | None:
        order = reorder(lab.mapped(records))
        found = _compared(lab, lab.mapped(records), lab.finish, lambda pairs: lab.finish(pairs.pick(order)))
        labels = "With the values in the order of the input", f"With the values {how}"
        return found and Evidence("value-order", "reducer", dict(zip(labels, found)))

    if lab.job.reducer:
        yield partial(trial, "in reverse", _reversed)
        yield from (partial(trial, "shuffled", partial(_shuffled, seed)) for seed in range(shuffles))


def _two_spills(pairs: Pairs, cut: Callable[[int], int]) -> list[Pairs]:
    """Each key's values, cut in two. They stay in order, so that only the combiner can be to blame."""
    places = defaultdict(list)
    for at, key in enumerate(pairs.types[0].plain(pairs.keys)):
        places[key].append(at)
    first = {at for numbers in places.values() for at in numbers[: cut(len(numbers))]}
    return [pairs.pick(sorted(first)), pairs.pick(at for at in range(len(pairs.keys)) if at not in first)]


def combiner_runs(lab: Lab) -> Iterator[Trial]:
    """The job without its combiner, against each way in which Hadoop may run it."""

    def whole(times: int, pairs: Pairs) -> list[Pairs]:
        spill = lab.sort(pairs, lab.reducers)
        for _ in range(times):
            spill = lab.combine(spill)
        return spill

    def apart(cut: Callable[[int], int], times: tuple[int, int, int], pairs: Pairs) -> list[Pairs]:
        merged = lab.merge([whole(n, spill) for n, spill in zip(times, _two_spills(pairs, cut))])
        return lab.combine(merged) if times[2] else merged

    def trial(
        how: str, schedule: Schedule, records: list[Record], backwards: bool = False
    ) -> Evidence | None:
        pairs = lab.mapped(records)
        pairs = pairs.pick(_reversed(pairs)) if backwards else pairs
        found = _compared(lab, pairs, lab.finish, lambda pairs: lab.reduce(schedule(pairs)))
        if not found:
            return None
        failure = found[1].args[0] if isinstance(found[1], TaskError) and found[1].stage == "combiner" else ""
        kind = (
            "combiner-types"
            if failure.startswith(("wrong key class", "wrong value class"))
            else "combiner-result"
        )
        return Evidence(
            kind, "combiner", dict(zip(("Without the combiner", f"With the combiner {how}"), found))
        )

    def keeps_keys(records: list[Record]) -> Evidence | None:
        pairs = lab.mapped(records)
        if isinstance(spill := outcome(whole, 1, pairs), TaskError):
            return None
        given = set(pairs.types[0].plain(pairs.keys))
        for part in spill:
            for key, plain in zip(part.keys, part.types[0].plain(part.keys)):
                if plain not in given:
                    answers = {
                        "Without the combiner": outcome(lab.finish, pairs),
                        "With the combiner run once": outcome(lab.reduce, spill),
                    }
                    detail = f"It yields the key {brief(key)}, which it was not given."
                    return Evidence("combiner-key", "combiner", answers, detail)
        return None

    if not lab.job.combiner:
        return
    yield keeps_keys
    yield partial(trial, "run once", partial(whole, 1))
    first, half = (lambda size: 1), (lambda size: (size + 1) // 2)
    yield partial(trial, "run on a key's first value, and on the rest", partial(apart, first, (1, 1, 0)))
    yield partial(trial, "run twice", partial(whole, 2))
    yield partial(trial, "run on only half of a key's values", partial(apart, half, (1, 0, 0)))
    yield partial(trial, "run on each half of the values, then on both", partial(apart, half, (1, 1, 1)))
    yield partial(trial, "run many times", partial(apart, lambda size: size - 1, (2, 0, 1)), backwards=True)
