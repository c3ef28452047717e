"""The exercises. Each module here belongs to one lesson, and lists its own in `EXERCISES`."""

import importlib
import pkgutil
from functools import cache

from mrlab.course.kinds import Exercise
from mrlab.errors import MRLabError, brief, did_you_mean


@cache
def exercises_by_lesson() -> dict[str, list[Exercise]]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name.startswith("lesson")]
    return {name: importlib.import_module(f"{__name__}.{name}").EXERCISES for name in names}


def exercise(name: str) -> Exercise:
    """The exercise of this name, with `.check(answer)`, `.hint()` and `.solution()`."""
    known = {one.name: one for some in exercises_by_lesson().values() for one in some}
    if name not in known:
        raise MRLabError(f"No exercise is called {brief(name)}.{did_you_mean(str(name), known)}")
    return known[name]
