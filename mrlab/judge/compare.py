"""When are two outputs the same answer? The order of the pairs does not count, and neither does rounding."""

import copy
import dataclasses
import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from mrlab.stages import Pair

_DECIMAL = re.compile(r"(?<![\w.])(-?\d+\.\d+(?:[eE][-+]?\d+)?|-?\d+e[-+]\d+)(?![\d.])")


def text(value: Any) -> str:
    """Like `repr`, but the same for equal dicts.

    >>> text(("a", {"y": 1, "x": 2}))
    "('a', {'x': 2, 'y': 1})"
    """
    shown = repr(value)
    return repr(_changed(value, lambda number: number)) if "{" in shown else shown


def close(
    one: list[Pair], other: list[Pair], share: float, amount: float = 0, last_digit: bool = False
) -> bool:
    """Whether they differ only in decimal numbers: by a share of each, by an amount, or in its last digit.

    >>> close([("a", "mean 0.3")], [("a", f"mean {0.1 + 0.2}")], share=1e-10)
    True
    """
    if one == other or len(one) != len(other):
        return one == other
    ones, others = Counter(map(text, one)), Counter(map(text, other))
    sides = (sorted(map(_taken_apart, side.elements())) for side in (ones - others, others - ones))
    for (words, numbers), (other_words, other_numbers) in zip(*sides):
        if words != other_words:
            return False
        for (x, x_digits), (y, y_digits) in zip(numbers, other_numbers):
            step = min(1.01 * 10.0 ** -max(x_digits, y_digits), abs(x) / 50) if last_digit else 0
            if not math.isclose(x, y, rel_tol=share, abs_tol=max(amount, step)):
                return False
    return True


def _taken_apart(line: str) -> tuple[list[str], list[tuple[float, int]]]:
    """The text between the numbers; and each number, with its count of decimals."""
    parts = _DECIMAL.split(line.replace("\\t", " ").replace("\\n", " "))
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
    return _changed(values, lambda number: _rounded(number, bits))


def _rounded(number: float, bits: int) -> float:
    if not abs(number) < 1e300:
        return number
    fraction, exponent = math.frexp(number)
    return math.ldexp(round(fraction * 2**bits), exponent - bits)


def _changed(value: Any, change: Callable[[float], float]) -> Any:
    """A copy with each decimal number changed, and each dict in order."""
    if isinstance(value, float):
        return change(value)
    if isinstance(value, str):
        return _DECIMAL.sub(lambda number: repr(change(float(number[0]))), value)
    if isinstance(value, list | tuple):
        parts = [_changed(part, change) for part in value]
        return parts if isinstance(value, list) else tuple.__new__(type(value), parts)
    if isinstance(value, dict):
        return {key: _changed(value[key], change) for key in sorted(value, key=repr)}
    if dataclasses.is_dataclass(value):
        value = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(value, field.name, _changed(getattr(value, field.name), change))
    return value
