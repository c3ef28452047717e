"""The base of `Job` and the formats: keyword options that remember which of them were given."""

import copy
import inspect
from typing import Any, Self, dataclass_transform

from mrlab.errors import MRLabError, brief, did_you_mean

_SMALLEST = {
    "reducers": 0, "min_split_size": 0, "min_spills_for_combine": 0, "max_split_size": 1, "block_size": 1,
    "record_length": 1, "lines_per_split": 1, "sort_buffer": 1, "max_attempts": 1, "merge_factor": 2,
    "sync_interval": 0,
}  # fmt: skip
_KINDS: dict[str, type] = {
    "delimiter": str, "separator": str, "encoding": str, "extension": str, "recursive": bool,
    "ignore_folders": bool,
}  # fmt: skip


class Immutable(MRLabError, AttributeError):
    pass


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
            vars(self)[keyword] = self._checked(keyword, value)

    def _checked(self, keyword: str, value: Any) -> Any:
        """A learner's format may have keywords of its own, and treat them as it likes."""
        owner = next(base for base in type(self).__mro__ if keyword in inspect.get_annotations(base))
        if not owner.__module__.startswith("mrlab.") or value is getattr(owner, keyword, ...):
            return value
        if (least := _SMALLEST.get(keyword)) is not None:
            if not hasattr(value, "__index__") or value < least:
                raise MRLabError(f"{keyword} must be a whole number, {least} or more, not {brief(value)}.")
            return int(value)
        if not isinstance(value, kind := _KINDS.get(keyword, object)):
            raise MRLabError(f"{keyword} must be a {kind.__name__}, not {brief(value)}.")
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if type(self).__module__.startswith(("mrlab.formats", "mrlab.job")):  # Many jobs may share this one.
            raise Immutable(
                f"A {type(self).__name__} cannot be changed. Make a variant: .replace({name}=...)."
            )
        super().__setattr__(name, value)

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
