r"""`-reducer aggregate`: each key names the way to reduce it, as in the line "LongValueSum:oak\t1".

Hadoop: ValueAggregatorReducer, ValueAggregatorCombiner and the classes that they choose among.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any

from mrlab.errors import MRLabError, brief
from mrlab.io.writables import DoubleWritable

_TOTALS: dict[str, Callable[[Iterable[str]], Any]] = {
    "LongValueSum": lambda values: sum(map(int, values)),
    "LongValueMin": lambda values: min(map(int, values)),
    "LongValueMax": lambda values: max(map(int, values)),
    "DoubleValueSum": lambda values: DoubleWritable.to_text(_plain_sum(map(float, values))),
    "StringValueMin": lambda values: min(values, key=_java_order),
    "StringValueMax": lambda values: max(values, key=_java_order),
}
_KINDS = [*_TOTALS, "UniqValueCount", "ValueHistogram"]


def combine(key: str, values: Iterable[str]) -> Iterator[tuple[str, str]]:
    r"""Fewer values that stand for these.

    >>> list(combine("ValueHistogram:size", ["S", "M\t3", "S"]))
    [('ValueHistogram:size', 'M\t3'), ('ValueHistogram:size', 'S\t2')]
    """
    kind, colon, _ = str(key).partition(":")
    if kind not in _KINDS or not colon:
        raise MRLabError(
            f"aggregate got the key {brief(key)}. Have the mapper write keys such as LongValueSum:oak, "
            f"which start with one of {', '.join(_KINDS)}."
        )
    try:
        if kind == "UniqValueCount":
            fewer = sorted(set(values))
        elif kind == "ValueHistogram":
            fewer = [f"{item}\t{count}" for item, count in sorted(_histogram(values).items())]
        else:
            fewer = [str(_TOTALS[kind](values))]
    except ValueError as error:
        raise MRLabError(f"{kind} needs numbers, but a value of {brief(key)} is not one: {error}.") from error
    return ((key, value) for value in fewer)


def aggregate(key: str, values: Iterable[str]) -> Iterator[tuple[str, str]]:
    """
    >>> list(aggregate("LongValueSum:oak", ["1", "2"]))
    [('oak', '3')]
    """
    fewer = [value for _, value in combine(key, values)]
    kind, _, name = key.partition(":")
    if kind == "UniqValueCount":
        yield name, str(len(fewer))
    elif kind == "ValueHistogram":
        yield name, _statistics(sorted(_histogram(fewer).values()))
    else:
        yield name, fewer[0]


def _histogram(values: Iterable[str]) -> Counter[str]:
    """A value is an item, or an item, a tab and its count."""
    counts: Counter[str] = Counter()
    for value in values:
        item, count = value.rsplit("\t", 1) if "\t" in value else (value, "1")
        counts[item] += int(count)
    return counts


def _statistics(counts: list[int]) -> str:
    """How many items; then the least, median, greatest, mean and standard deviation of their sorted counts."""
    mean = sum(counts) / len(counts)
    deviation = math.sqrt(_plain_sum((count - mean) * (count - mean) for count in counts) / len(counts))
    whole = len(counts), counts[0], counts[len(counts) // 2], counts[-1]
    return "\t".join([*map(str, whole), *DoubleWritable.texts([mean, deviation])])


def _plain_sum(numbers: Iterable[float]) -> float:
    """From Python 3.12, `sum` makes up for rounding. Hadoop does not."""
    return reduce(operator.add, numbers, 0.0)


def _java_order(text: str) -> bytes:
    return text.encode("utf-16-be")
