"""Joining two types into one that holds the values of both. An empty list says nothing of its items, so a
stream's type may have to widen after its first pair, and the types of all tasks are joined at the end."""

from collections import Counter
from collections.abc import Callable
from functools import reduce

from mrlab.errors import MRLabError
from mrlab.io.composite import Composite
from mrlab.io.containers import Array, Map
from mrlab.io.union import UNKNOWN, OneOf, members_of
from mrlab.io.writables import DoubleWritable, Nested, Writable

OnClash = Callable[[Writable, Writable], Writable]
"""What to do where two types differ, and neither is still unknown: `refuse`, `keep` or `either`."""


class Clash(MRLabError):
    """Two types that only a declaration can join."""


def refuse(old: Writable, new: Writable) -> Writable:
    raise Clash(f"{old} and {new} are different types. Use one type throughout, or declare it as a union.")


def keep(old: Writable, new: Writable) -> Writable:
    return old


def either(old: Writable, new: Writable) -> Writable:
    """The type that one would declare to hold both."""
    if {old.kind, new.kind} == {int, float}:
        return DoubleWritable
    if old.kind is new.kind and not isinstance(old, Nested):
        return new  # Such as an int that is too large for IntWritable.
    if isinstance(old, Nested) and isinstance(new, Nested) and {old.kind, new.kind} <= {list, tuple}:
        item = reduce(lambda a, b: joined(a, b, either), [*old.inner, *new.inner])
        if isinstance(old, Array) or isinstance(new, Array) or not isinstance(item, OneOf):
            return Array(item, list if list in (old.kind, new.kind) else tuple)
    return OneOf([old, new])


def joined(old: Writable, new: Writable, on_clash: OnClash = refuse) -> Writable:
    """
    >>> from mrlab import Text
    >>> joined(Array(UNKNOWN), Array(Text)), joined(Array(DoubleWritable), Array(Text), either)
    (list[Text], list[DoubleWritable | Text])
    """
    if new == UNKNOWN or (new, new.kind) == (old, old.kind):
        return old
    if old == UNKNOWN:
        return new
    if isinstance(old, OneOf):
        return reduce(lambda union, member: _with_member(union, member, on_clash), members_of(new), old)
    if not (isinstance(old, Nested) and isinstance(new, Nested) and _alike(old, new)):
        return on_clash(old, new)
    wider = old.holding([joined(a, b, on_clash) for a, b in zip(old.inner, new.inner)])
    if new.kind is Counter and old.inner[0] == UNKNOWN:
        wider.kind = Counter
    return wider


def widen(type: Writable, new: Writable, on_clash: OnClash = refuse) -> None:
    """Join in place, so that the buffer, the spills and all else that holds this type see it."""
    if (wider := joined(type, new, on_clash)) is not type:
        vars(type).update(vars(wider))


def _with_member(union: OneOf, new: Writable, on_clash: OnClash) -> OneOf:
    members = list(union.inner)
    if new in members:
        return union
    for at, old in enumerate(members):
        if old.java_class == new.java_class if union.grows else _alike(old, new):
            members[at] = joined(old, new, on_clash)
            return OneOf(members, union.grows and not isinstance(members[at], OneOf))
    if union.grows:
        return union.holding([*members, new])
    return OneOf([on_clash(members[0] if len(members) == 1 else union, new)])


def _alike(old: Writable, new: Writable) -> bool:
    """Whether they are the same but for what is inside them."""
    if isinstance(old, Composite) and isinstance(new, Composite):
        return (old.java_class, old.names, len(old.inner)) == (new.java_class, new.names, len(new.inner))
    return type(old) is type(new) and (
        isinstance(old, Map) or isinstance(old, Array) and old.kind is new.kind
    )
