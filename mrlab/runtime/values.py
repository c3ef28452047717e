"""What a reducer gets as `values`: an iterator that explains itself when it is taken for a list."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from operator import itemgetter
from typing import Any, NoReturn

from mrlab.errors import MRLabError
from mrlab.stages import Pair

ALL_READ = "were all read already, by an earlier or an inner loop, and Hadoop would silently give none"
KEPT = "were kept after their call, and the task has moved on to other keys"
_value_of = itemgetter(1)


class Values:
    """The values of one group. They stream from disk, so they can be read only once."""

    # One is made for every group, so it has no __init__ to call: its maker sets `key` and `unread`.
    __slots__ = "key", "unread", "over"
    key: Any
    unread: Iterator[Any]
    over: str
    """Why there is nothing more to read, once that is so."""

    def __iter__(self) -> Iterator[Any]:
        """All loops over the values share them, and only one loop may reach their end."""
        yield from self.unread
        if self.over:
            raise _OnePass(self.over)
        self.over = ALL_READ

    def __next__(self) -> Any:
        if self.over:
            raise _OnePass(self.over)
        return next(self.unread)

    def with_keys(self) -> Iterator[Pair]:
        """Each value with its own key. Under a `group_key`, the keys of one group can differ."""
        return zip(repeat(self.key), self)

    def __contains__(self, value: Any) -> bool:
        return value in list(self)  # A whole pass, so that what follows is refused and not cut short.

    def __getitem__(self, index: Any) -> NoReturn:
        raise _OnePass("cannot be indexed")

    def __len__(self) -> NoReturn:
        raise _NoLength("have no len()")

    def __bool__(self) -> bool:
        return True

    def _list_method(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise _OnePass("are not a list")

    append = copy = count = index = pop = reverse = sort = __array__ = _list_method

    def __repr__(self) -> NoReturn:
        raise _OnePass("cannot be printed, or made into text")


class RecordValues(Values):
    """Here `unread` holds whole (key, value) records."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return map(_value_of, self.with_keys())

    def __next__(self) -> Any:
        return super().__next__()[1]

    with_keys = Values.__iter__


def lend(groups: Iterable[tuple[Any, Iterable[Any]]], kind: type[Values]) -> Iterator[tuple[Any, Values]]:
    """Each group as (key, values), where the values last until the next group is taken."""
    for key, items in groups:
        values = kind()
        values.key, values.unread, values.over = key, iter(items), ""
        yield key, values
        values.over = KEPT


class _OnePass(MRLabError):
    def __str__(self) -> str:
        return f"The values {self.args[0]}: they are a one-pass iterator. Start with `values = list(values)`."


class _NoLength(_OnePass, TypeError):
    """`list(values)` asks for a length first, and goes on if it meets a TypeError."""
