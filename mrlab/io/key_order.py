"""The order of a job's keys, and which of them share a group: what sort, merge and group compare."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cmp_to_key, total_ordering
from typing import Any

from mrlab.errors import as_task_error, brief
from mrlab.io.own_methods import own_method
from mrlab.io.writables import Writable

KeyFunction = Callable[[Any], Any]
_ORDERED = frozenset([str, int, bytes, bool])


def ranking(key_type: Writable, sort_key: KeyFunction | None = None) -> KeyFunction | None:
    """The function that gives what is compared in place of a key; None if that is the key itself.

    Where a `sort_key` ties, the whole key decides, so that equal keys always end up side by side.

    >>> from mrlab import Text
    >>> sorted(["bee", "ox", "ant"], key=ranking(Text, sort_key=len))
    ['ox', 'ant', 'bee']
    """
    whole = None if key_type.is_plain else key_type.rank
    if sort_key is None:
        return whole

    def rank(key: Any) -> tuple[Any, ...]:
        try:
            result = sort_key(key)
            if type(result) is not tuple or not _ORDERED.issuperset(map(type, result)):
                result = part if type(part := _comparable(result)) is tuple else (part,)
        except Exception as error:
            raise _failure(error, "sort_key", key) from error
        # One flat tuple compares twice as fast as a tuple inside a tuple.
        return result + (_FIRST, whole(key) if whole else key)

    return rank


def grouping(
    key_type: Writable, group_key: KeyFunction | None = None, failing: Callable[[], Any] = nullcontext
) -> KeyFunction | None:
    """The function whose result changes where a new group starts; None if that is the key itself."""
    if group_key is None:
        return None if key_type.is_plain else key_type.freeze

    def mark(key: Any) -> Any:
        try:
            result = group_key(key)
            return _LAST if result != result else result
        except Exception as error:
            with failing():
                raise _failure(error, "group_key", key) from error

    return mark


def _failure(error: Exception, stage: str, key: Any) -> Exception:
    failure = as_task_error(error, stage)
    failure.record = f"key {brief(key)}"
    return failure


def _comparable(result: Any) -> Any:
    """A `sort_key` result, or a part of one, in a form that has one order, and is equal where it ties."""
    kind: Any = type(result)
    if kind in _ORDERED:
        return result
    if kind.__lt__ in (tuple.__lt__, list.__lt__):
        return tuple([part if type(part) in _ORDERED else _comparable(part) for part in result])
    if isinstance(result, set | frozenset):
        raise TypeError(f"sets such as {brief(result)} have no order. Use sorted(...) of it")
    if kind.__eq__ is object.__eq__ or own_method(kind, "__lt__"):  # A tuple looks for ties with ==.
        return _by_less_than(result)
    return result if result == result else _LAST  # NaN is neither less nor more than anything.


@cmp_to_key
def _by_less_than(a: Any, b: Any) -> int:
    return 0 if a is b else (b < a) - (a < b)


@total_ordering
class _Extreme:
    """Less than all else, or more."""

    def __init__(self, is_least: bool) -> None:
        self.is_least = is_least

    def __lt__(self, other: Any) -> bool:
        return self.is_least and other is not self


_FIRST, _LAST = _Extreme(is_least=True), _Extreme(is_least=False)
