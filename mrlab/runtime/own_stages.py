"""`Job(stages={...})`: a learner's own stages. What they give may be wrong, but it must have the right shape."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, BinaryIO

from mrlab.errors import MRLabError, blame, brief, did_you_mean, each_a_pair, misuse
from mrlab.io.key_order import KeyFunction

ARGUMENTS = {
    "split": ["file_size", "split_size"],
    "read": ["file", "start", "length"],
    "sort": ["items", "key"],
    "merge": ["runs", "key"],
    "group": ["items", "key"],
}
_GIVES = {
    "split": "(start, length) for each split, as whole numbers",
    "read": "(offset, line) for each line, the line as a str",
    "sort": "the very items that it was given, in order",
    "merge": "the very items of the runs, one by one",
    "group": "(key(item), run) for each group, the run holding the very items that it was given",
}


def own_stages(stages: Any) -> dict[str, "OwnStage"]:
    if not isinstance(stages, Mapping):
        raise MRLabError(f'stages takes a dict such as {{"sort": my_sort}}, not {brief(stages)}.')
    for name in stages.keys() - ARGUMENTS.keys():
        raise MRLabError(
            f"No stage called {brief(name)} can be replaced.{did_you_mean(str(name), ARGUMENTS)} Those that can "
            f"are {', '.join(ARGUMENTS)}; for the others, Job has mapper=, partitioner= and the like."
        )
    return {name: OwnStage(name, function) for name, function in stages.items()}


class Item(tuple[Any, ...]):
    """What a learner's sort, merge or group is handed. Its own type tells it from a key, or from a list of items."""

    __slots__ = ()


@dataclass(frozen=True)
class OwnStage:
    name: str
    function: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Iterator[Any]:
        with blame(self.name):
            yield from getattr(self, f"_{self.name}")(*arguments)

    def _split(self, file_size: int, split_size: int) -> Iterator[tuple[int, int]]:
        for start, length in self._pairs(file_size, split_size, kinds=(Integral, Integral)):
            if start < 0 or length < 0:
                raise misuse(
                    f"Your split gave {(start, length)}, but neither can be negative.", self.function
                )
            yield int(start), int(length)

    def _read(self, file: BinaryIO, start: int, length: int) -> Iterator[tuple[int, str]]:
        for offset, line in self._pairs(file, start, length, kinds=(Integral, str)):
            if offset < 0:
                raise misuse(f"Your read gave the offset {offset}, which is negative.", self.function)
            yield int(offset), line

    def _sort(self, items: Iterable[Any], key: KeyFunction) -> Iterator[Any]:
        return self._items(self.function(list(map(Item, items)), key))

    def _merge(self, runs: Iterable[Iterable[Any]], key: KeyFunction) -> Iterator[Any]:
        return self._items(self.function([map(Item, run) for run in runs], key))

    def _group(self, items: Iterable[Any], key: KeyFunction) -> Iterator[tuple[Any, Iterator[Any]]]:
        for mark, run in self._pairs(map(Item, items), key, kinds=(object, Iterable)):
            yield mark, self._items(run)

    def _pairs(self, *arguments: Any, kinds: tuple[Any, Any]) -> Iterator[Any]:
        wanted = f"Your {self.name} must give {_GIVES[self.name]}"
        return each_a_pair(self.function(*arguments), self.function, wanted, kinds)

    def _items(self, items: Any) -> Iterator[Any]:
        with blame(self.name):
            for item in items if isinstance(items, Iterable) else [items]:
                if type(item) is not Item:
                    wanted = f"Your {self.name} must give {_GIVES[self.name]}"
                    raise misuse(f"{wanted}, but gave {brief(item)}.", self.function)
                yield tuple(item)
