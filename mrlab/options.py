"""The base of `Job` and the formats: keyword options that remember which of them were given."""

import copy
import inspect
from typing import Any, Self, dataclass_transform

from mrlab.errors import MRLabError, brief, did_you_mean

_SMALLEST = {
    "reducers": 0, "min_split_size": 0, "min_spills_for_combine": 0, "max_split_size": 1, "block_size": 1,
    "record_length": 1, "lines_per_split": 1, "sort_buffer": 1, "max_attempts": 1, "merge_factor": 2,
}  # fmt: skip


@dataclass_transform(kw_only_default=True)
class Options:
    """Each annotated class attribute is a keyword with its default; an instance holds only those given."""

    def __init__(self, *unnamed: Any, **options: Any) -> None:
        name, known = type(self).__name__, self.keywords()
        if unnamed:
            raise MRLabError(f"{name} takes keywords only: {', '.join(known)}.")
        for keyword, value in options.items():
            if keyword not in known:
                hint = did_you_mean(keyword, known) or f" It takes {', '.join(known)}."
                raise MRLabError(f"{name} has no keyword {keyword}.{hint}")
            if keyword in _SMALLEST and not (value is None and getattr(self, keyword) is None):
                if not hasattr(value, "__index__") or value < _SMALLEST[keyword]:
                    least = _SMALLEST[keyword]
                    raise MRLabError(
                        f"{keyword} must be a whole number, {least} or more, not {brief(value)}."
                    )
                options[keyword] = int(value)
        vars(self).update(options)

    @classmethod
    def keywords(cls) -> list[str]:
        names = (name for base in reversed(cls.__mro__) for name in inspect.get_annotations(base))
        return [name for name in dict.fromkeys(names) if not name.startswith("_")]

    def replace(self, **changes: Any) -> Self:
        """A copy with some options changed."""
        changed = copy.copy(self)
        Options.__init__(changed, **changes)
        return changed

    def __repr__(self) -> str:
        given = {name: vars(self)[name] for name in self.keywords() if name in vars(self)}
        shown = (f"{name}={getattr(value, '__name__', None) or repr(value)}" for name, value in given.items())
        return f"{type(self).__name__}({', '.join(shown)})"
