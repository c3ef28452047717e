"""On a cluster each task attempt has a process of its own. This makes one process pass for many.

Before a task, the learner's state is put back as it was, the random generators get another seed,
and the stand-ins take their places.
"""

import io
import logging
import random
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np

from mrlab.diagnosis.stand_ins import StandIns
from mrlab.diagnosis.state import MISSING, Container, Place, State, Variable

WATCHED_PLACES, WATCHED_VALUES = 300, 5_000
"""So many places, of up to so many values, are put back before each task; large tables only at the end."""
_CLOCKS = ["strftime", "ctime", "asctime", "localtime", "gmtime"]


class Process:
    def __init__(self, code: dict[str, Any]) -> None:
        self.state = State(code)
        self.number = 0
        """Which process this pretends to be."""
        self.shared = self.blank = False
        self.stand_ins = StandIns(lambda: self.number)
        self._started: dict[Place, list[Any]] = {}
        self._after_map: dict[Place, list[Any]] = {}
        kept = self.state.filled | self.state.assigned
        small = (
            place
            for place in self.state.places
            if len(place.original) <= WATCHED_VALUES or place.name in kept
        )
        likeliest = sorted(small, key=lambda place: (not isinstance(place, Variable), place.name not in kept))
        self._watched = likeliest[:WATCHED_PLACES]

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Silence the learner's code, and undo what it does."""
        with ExitStack() as undo:
            for place in self.state.places:
                undo.callback(place.put, place.original)
            undo.callback(random.setstate, random.getstate())
            undo.callback(np.random.set_state, np.random.get_state())
            undo.callback(logging.disable, logging.root.manager.disable)
            logging.disable()
            undo.enter_context(warnings.catch_warnings(action="ignore"))
            undo.enter_context(redirect_stdout(nowhere := io.TextIOWrapper(_Nowhere(), "utf-8", "replace")))
            undo.enter_context(redirect_stderr(nowhere))
            self.start()
            yield

    def start(self, after_map: bool = False) -> None:
        """A task begins: in a new process, unless tasks share this one.

        A partitioner or combiner runs `after_map`: in the mapper's process, and with what it left there.
        """
        if self.shared:
            return
        self._started = {place: self._at_start(place) for place in self._watched}
        for place, values in (self._started | self._after_map if after_map else self._started).items():
            place.put(values)
        random.seed(self.number)
        if "random" in self.state.used:
            np.random.seed(self.number)

    @contextmanager
    def acting(self, **modes: Any) -> Iterator[None]:
        """For a while, be process `number`, be `shared` by tasks, or start from `blank` state."""
        before = {name: getattr(self, name) for name in modes}
        self.start()
        vars(self).update(modes)
        try:
            yield
        finally:
            vars(self).update(before)

    def map_ended(self) -> None:
        if not self.shared:
            self._after_map = {place: place.read() for place in self.changed()}

    def changed(self) -> list[Place]:
        """Where tasks have left something since this process started."""
        return [place for place, values in self._started.items() if not place.holds(values)]

    @property
    def may_be_used(self) -> bool:
        """Whether an earlier run may have filled the state, which would hide that it leaks."""
        return any(self._blank(place) is not None for place in self._watched)

    @property
    def reads_clock(self) -> bool:
        """In a way for which there is no stand-in."""
        imported = [place.original[0] for place in self._watched if isinstance(place, Variable)]
        modules = [value for value in imported if isinstance(value, ModuleType)]
        if any(getattr(time, name) is value for value in imported for name in _CLOCKS):
            return True
        return bool(self.state.attributes & {"now", "utcnow", *(_CLOCKS if time in modules else ())})

    def _blank(self, place: Place) -> list[Any] | None:
        """A guess at what the place held before any run."""
        if isinstance(place, Container) and place.name in self.state.filled and place.original:
            return []
        if isinstance(place, Variable) and place.name in self.state.assigned:
            if type(value := place.original[0]) is bool:
                return [not value]
            if type(value) in (int, float, str) and value:
                return [type(value)()]
        return None

    def _at_start(self, place: Place) -> list[Any]:
        if self.blank and (blank := self._blank(place)) is not None:
            return blank
        if not isinstance(place, Variable):
            return place.original
        value = place.original[0]
        if value is MISSING and place.name in ("hash", "set") and place in self.state.globals:
            value = hash if place.name == "hash" else set
        return [self.stand_ins.of(value)]


class _Nowhere(io.BytesIO):
    def write(self, data: Any) -> int:
        return len(data)
