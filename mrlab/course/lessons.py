"""Where the lessons are, with their exercises, sample data and quiz questions."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError, brief, did_you_mean


def lessons_folder() -> Path:
    """A wheel holds the notebooks inside the package; a checkout has them beside it."""
    package = Path(__file__).parent.parent
    return package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"


@cache
def listed_in(folder: str) -> dict[str, list[Any]]:
    """For "exercises" or "questions": the `EXERCISES` or `QUESTIONS` of each lesson's module in that folder."""
    modules = pkgutil.iter_modules([str(lessons_folder() / folder)])
    return {
        name: getattr(importlib.import_module(f"mrlab.course.{folder}.{name}"), folder.upper())
        for name in sorted(module.name for module in modules if module.name.startswith("lesson"))
    }


def exercise(name: str) -> Any:
    """The course's exercise of this name, with `.check(answer)`, `.hint()` and `.solution()`."""
    known = {one.name: one for some in listed_in("exercises").values() for one in some}
    if name not in known:
        raise MRLabError(f"No exercise is called {brief(name)}.{did_you_mean(str(name), known)}")
    return known[name]
