"""When are two outputs the same answer? The order of the pairs does not count, and neither does rounding."""

import copy
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from mrlab.io.composite import field_names
from mrlab.stages import Pair

_DECIMAL = re.compile(r"(?<![\w.])(-?\d+\.\d+(?:[eE][-+]?\d+)?|-?\d+e[-+]\d+)(?![\d.])")


def unmatched(one: list[Pair], other: list[Pair]) -> tuple[list[str], list[str]]:
    """The pairs that each output has and the other lacks, as text.

    >>> unmatched([("a", 1), ("b", 2)], [("b", 2), ("a", 3)])
    (["('a', 1)"], ["('a', 3)"])
    """
    if one == other:
        return [], []
    ones, others = Counter(map(repr, one)), Counter(map(repr, other))
    return list((ones - others).elements()), list((others - ones).elements())


def close(
    one: list[Pair], other: list[Pair], share: float = 0, amount: float = 0, last_digit: bool = False
) -> bool:
    """Whether they differ only in decimal numbers, each by at most a share of itself, or by an amount.

    >>> close([("a", "mean 0.3")], [("a", f"mean {0.1 + 0.2}")], share=1e-10)
    True
    """
    ones, others = unmatched(one, other)
    if len(ones) != len(others):
        return False
    for (text, numbers), (other_text, other_numbers) in zip(
        *(sorted(map(_taken_apart, side)) for side in (ones, others))
    ):
        if text != other_text:
            return False
        for (x, x_digits), (y, y_digits) in zip(numbers, other_numbers):
            step = min(1.01 * 10.0 ** -max(x_digits, y_digits), abs(x) / 50) if last_digit else 0
            if not math.isclose(x, y, rel_tol=share, abs_tol=max(amount, step)):
                return False
    return True


def _taken_apart(text: str) -> tuple[list[str], list[tuple[float, int]]]:
    """The text between the numbers; and each number, with its count of decimals."""
    parts = _DECIMAL.split(text.replace("\\t", " ").replace("\\n", " "))
    return parts[::2], [(float(part), len(part.partition(".")[2])) for part in parts[1::2]]


def decimals(values: list[Any]) -> set[float]:
    """Every float in these values, and every decimal number in their text."""
    return set(map(float, _DECIMAL.findall(repr(values).replace("\\t", " "))))


def coarsened(values: list[Any], numbers: set[float]) -> list[Any]:
    """The values with floats of so few bits that their sums are exact, but enough to keep them apart.

    >>> coarsened([0.1, ("a", "0.3")], {0.1, 0.3})
    [0.100006103515625, ('a', '0.300048828125')]
    """
    bits = next(n for n in (12, 20, 30, 53) if len({_rounded(x, n) for x in numbers}) == len(numbers))
    return list(_changed(values, lambda number: _rounded(number, bits)))


def _rounded(number: float, bits: int) -> float:
    if not abs(number) < 1e300:
        return number
    fraction, exponent = math.frexp(number)
    return math.ldexp(round(fraction * 2**bits), exponent - bits)


def _changed(values: Any, change: Callable[[float], float]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, float):
            value = change(value)
        elif isinstance(value, str):
            value = _DECIMAL.sub(lambda number: repr(change(float(number[0]))), value)
        elif isinstance(value, tuple):
            value = tuple.__new__(type(value), _changed(value, change))
        elif names := field_names(type(value)):
            value = copy.copy(value)
            for name, part in zip(names, _changed([getattr(value, name) for name in names], change)):
                object.__setattr__(value, name, part)
        yield value
