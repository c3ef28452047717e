"""Three things that Hadoop's bytes depend on: vints, Java's 32-bit ints, and its printing of floats."""

import math

ONE_BYTE = 127
"""The largest number whose vint is a single byte."""


def vint(number: int) -> bytes:
    """Hadoop's variable-length integer: one byte if small, else a marker and the fewest bytes needed.

    >>> vint(7).hex(" "), vint(300).hex(" "), vint(-113).hex(" ")
    ('07', '8e 01 2c', '87 70')
    """
    if -112 <= number <= ONE_BYTE:
        return number.to_bytes(signed=True)
    marker, magnitude = (-120, ~number) if number < 0 else (-112, number)
    length = (magnitude.bit_length() + 7) // 8
    return (marker - length).to_bytes(signed=True) + magnitude.to_bytes(length)


def read_vint(data: bytes, at: int) -> tuple[int, int]:
    """The vint that starts here, and the position after it."""
    first = data[at]
    if not 0x80 <= first < 0x90:
        return (first if first < 0x80 else first - 256), at + 1
    end = at + 1 + (-first % 8 or 8)
    magnitude = int.from_bytes(data[at + 1 : end])
    return (~magnitude if first < 0x88 else magnitude), end


def int32(number: int) -> int:
    """What is left of a number in a Java int: its low 32 bits, signed."""
    return (number + 2**31) % 2**32 - 2**31


def float_text(number: float) -> str:
    """Java's Double.toString.

    >>> [float_text(x) for x in (2.5, 1e7, 0.00025, -math.inf)]
    ['2.5', '1.0E7', '2.5E-4', '-Infinity']
    """
    if 1e-3 <= abs(number) < 1e7 or number == 0:
        return repr(number)
    if not math.isfinite(number):
        return repr(number).replace("nan", "NaN").replace("inf", "Infinity")
    digits = repr(abs(number)).partition("e")[0].replace(".", "").strip("0")
    exponent = int(f"{number:.16e}".partition("e")[2])
    exponent += digits == "1" and f"{abs(number):.16e}"[0] == "9"  # 1e23 is stored as 9.99...e22.
    return f"{'-' * (number < 0)}{digits[0]}.{digits[1:] or 0}E{exponent}"
