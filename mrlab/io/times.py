"""Dates and times, as a pandas frame holds them. Hadoop has no Writable for them, so their bytes are a Text's."""

import importlib
from datetime import UTC
from functools import cached_property
from typing import Any

from mrlab.io.writables import Text, Writable


class _Instant(tuple[bool, Any]):
    """Whether a time has a zone, and when it was. Times with no zone come first."""

    as_given: Any


class Time(Writable):
    """
    >>> from datetime import date
    >>> TIMES["datetime.date"].to_bytes(date(1901, 1, 2))
    b'\\n1901-01-02'
    """

    def __init__(self, name: str) -> None:
        self.full_name, self.name = name, name.partition(".")[2]
        self.java_class = f"mrlab.{name}"
        self.is_plain = self.name in ("date", "Timedelta")

    @cached_property
    def kind(self) -> Any:
        return getattr(importlib.import_module(self.full_name.partition(".")[0]), self.name)

    def admit(self, value: Any) -> Any:
        return value if type(value) is self.kind else self._refuse(value, f"a {self.full_name}")

    def size(self, value: Any) -> int:
        if type(value) is not self.kind:
            raise TypeError
        return Text.size(_with_zone(value))

    def dump(self, values: list[Any]) -> list[bytes]:
        return Text.dump(self.stored(values))

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        text, at = Text.read(data, at)
        return self._parsed(text), at

    def hashes(self, values: list[Any]) -> list[int]:
        return Text.hashes([str(_in_utc(value)) for value in values])

    def freeze(self, value: Any) -> Any:
        """One instant is one key, in whatever zone. Within a zone, Python takes the hour that repeats for one."""
        if self.is_plain:
            return value
        frozen = _Instant((value.tzinfo is not None, _in_utc(value)))
        frozen.as_given = value
        return frozen

    def thaw(self, frozen: Any) -> Any:
        return frozen if self.is_plain else frozen.as_given

    def stored(self, values: list[Any]) -> list[str]:
        return list(map(_with_zone, values))

    def loaded(self, stored: list[str]) -> list[Any]:
        return list(map(self._parsed, stored))

    def _parsed(self, text: str) -> Any:
        text, _, zone = text.partition("[")
        value = (self.kind if self.full_name.startswith("pandas") else self.kind.fromisoformat)(text)
        return value.astimezone(importlib.import_module("zoneinfo").ZoneInfo(zone[:-1])) if zone else value

    def __reduce__(self) -> Any:
        return time_named, (self.full_name,)


TIMES = {
    name: Time(name)
    for name in ("datetime.date", "datetime.datetime", "pandas.Timestamp", "pandas.Timedelta")
}


def time_named(name: str) -> Time:
    return TIMES[name]


def time_for(kind: type) -> Time | None:
    return TIMES.get(f"{kind.__module__.partition('.')[0]}.{kind.__name__}")


def _in_utc(value: Any) -> Any:
    return value.astimezone(UTC) if getattr(value, "tzinfo", None) else value


def _with_zone(value: Any) -> str:
    zone = getattr(getattr(value, "tzinfo", None), "key", None)
    return f"{value}[{zone}]" if zone else str(value)
