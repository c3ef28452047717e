"""What a reducer gets as `values`: an iterator that explains itself when it is taken for a list."""

import sys
from collections.abc import Generator, Iterator
from itertools import repeat
from operator import itemgetter
from typing import Any, NoReturn

from mrlab.errors import MRLabError
from mrlab.stages import Pair


class Values:
    """The values of one group. They stream from disk, so they can be read only once."""

    # One is made for every group, so it has no __init__ to call: its maker sets the first two.
    _key: Any
    _items: Iterator[Any]
    """A list's iterator, unless they come from `_parts`."""
    _parts: Generator[list[Any], None, None] | None = None
    _begun = False

    def __iter__(self) -> Iterator[Any]:
        if self._begun:
            self._refuse_second_pass()
            if sys.getrefcount(self._items) > 2:  # Besides us and this call, a loop still holds it.
                raise _OnePass("are being read by another loop")
        self._begun = True
        return self._items

    def __next__(self) -> Any:
        if self._begun:
            self._refuse_second_pass()
        return next(self._items)

    def with_keys(self) -> Iterator[Pair]:
        """Each value with its own key. Under a `group_key`, the keys of one group can differ."""
        return zip(repeat(self._key), self)

    def _refuse_second_pass(self) -> None:
        # A generator that has ended has no frame, and a list's iterator no position.
        if not (self._parts.gi_frame if self._parts else self._items.__reduce__()[2:]):  # type: ignore[attr-defined]
            raise _OnePass("were all read already, and Hadoop would silently give none the second time")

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

    def __repr__(self) -> str:
        return f"<the values of {self._key!r}: loop over them, once>"


class KeyedValues(Values):
    """Under a `group_key`, the items are (key, value) pairs."""

    @classmethod
    def of(cls, pairs: list[Pair]) -> "KeyedValues":
        values = cls()
        values._key, values._items = pairs[0][0], iter(pairs)
        return values

    def __iter__(self) -> Iterator[Any]:
        return map(itemgetter(1), Values.__iter__(self))

    def __next__(self) -> Any:
        return Values.__next__(self)[1]

    with_keys = Values.__iter__


class _OnePass(MRLabError):
    def __str__(self) -> str:
        return f"The values {self.args[0]}: they are a one-pass iterator. Start with `values = list(values)`."


class _NoLength(_OnePass, TypeError):
    """`list(values)` asks for a length first, and goes on if it meets a TypeError."""


def expired() -> NoReturn:
    raise _OnePass("were kept after their call, and the task has moved on to other keys")


EXPIRED: Iterator[Any] = iter(expired, None)
"""What takes the place of a group's items when its call is over."""
