"""Counters: numbers that each task keeps, and that the job adds up."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from numbers import Integral
from typing import Any

from mrlab.errors import MRLabError, brief, did_you_mean

FRAMEWORK = "Map-Reduce Framework"
MAP_ONLY_COUNTERS = [
    "MAP_INPUT_RECORDS",
    "MAP_OUTPUT_RECORDS",
    "SPILLED_RECORDS",
    "FAILED_SHUFFLE",
    "MERGED_MAP_OUTPUTS",
]
TASK_COUNTERS = [
    "MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "MAP_OUTPUT_BYTES", "MAP_OUTPUT_MATERIALIZED_BYTES",
    "COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS", "REDUCE_INPUT_GROUPS", "REDUCE_SHUFFLE_BYTES",
    "REDUCE_INPUT_RECORDS", "REDUCE_OUTPUT_RECORDS", "SPILLED_RECORDS", "SHUFFLED_MAPS", "FAILED_SHUFFLE",
    "MERGED_MAP_OUTPUTS",
]  # fmt: skip
Name = tuple[str, str]


class UnknownCounter(MRLabError, KeyError):
    __str__ = MRLabError.__str__


class Counter:
    def __init__(self) -> None:
        self.value = 0

    def increment(self, n: int = 1) -> None:
        if type(n) is not int and not isinstance(n, Integral):
            raise MRLabError(
                f"A counter counts in whole numbers, not {brief(n)}. Round it, or count in cents."
            )
        self.value += int(n)


def counter_name(group: Any, name: Any = None) -> Name:
    """An enum member's group is its class."""
    if isinstance(group, Enum) and name is None:
        return type(group).__name__, group.name
    if name is None:
        raise MRLabError(f"A counter needs a group and a name, or an Enum member, not only {brief(group)}.")
    return str(group), str(name)


class Counters(Mapping[Name, int]):
    """Look up `["MAP_INPUT_RECORDS"]`, `[group, name]` or `[enum_member]`. What never counted is 0."""

    def __init__(self, parts: Iterable[Mapping[Name, int]] = (), shown: Iterable[str] = ()) -> None:
        totals = {(FRAMEWORK, name): 0 for name in shown}
        for part in parts:
            for name, value in part.items():
                totals[name] = totals.get(name, 0) + value
        own = sorted(name for name in totals if name[0] != FRAMEWORK or name[1] not in TASK_COUNTERS)
        order = [(FRAMEWORK, name) for name in TASK_COUNTERS if (FRAMEWORK, name) in totals] + own
        self._totals = {name: totals[name] for name in order}

    def __getitem__(self, key: Any) -> int:
        return self._totals.get(self._name(key), 0)

    def __contains__(self, key: Any) -> bool:
        try:
            return self._name(key) in self._totals
        except MRLabError:
            return False

    def _name(self, key: Any) -> Name:
        if isinstance(key, tuple):
            return counter_name(*key)
        if isinstance(key, Enum):
            return counter_name(key)
        if key in TASK_COUNTERS:
            return FRAMEWORK, key
        if len(found := [name for name in self._totals if name[1] == key]) == 1:
            return found[0]
        if groups := [name for name in self._totals if key in name]:
            ways = " or ".join(f"counters[{group!r}, {name!r}]" for group, name in groups[:5])
            what = "are in the group" if groups[0][0] == key else "are called"
            raise UnknownCounter(f"Several counters may be meant: they {what} {key!r}. Write {ways}.")
        hint = did_you_mean(str(key), [*TASK_COUNTERS, *(part for name in self._totals for part in name)])
        raise UnknownCounter(f"No counter is called {brief(key)}.{hint} Yours are counters[group, name].")

    def __iter__(self) -> Iterator[Name]:
        return iter(self._totals)

    def __len__(self) -> int:
        return len(self._totals)

    def groups(self) -> dict[str, dict[str, int]]:
        grouped: dict[str, dict[str, int]] = {}
        for (group, name), value in self._totals.items():
            grouped.setdefault(group, {})[name] = value
        return grouped

    def __repr__(self) -> str:
        lines = [f"Counters: {len(self)}"]
        for group, values in self.groups().items():
            lines += [f"    {group}", *(f"        {name}={value}" for name, value in values.items())]
        return "\n".join(lines)
