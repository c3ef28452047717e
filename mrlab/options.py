"""The base of `Job` and the formats: keyword options that remember which of them were given."""

import copy
import inspect
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, NamedTuple, Self, dataclass_transform

from mrlab.errors import MRLabError, brief, did_you_mean


class Rule(NamedTuple):
    """What a keyword's value must be, unless it is the default: `reducers: Annotated[int, at_least(0)] = 1`."""

    wanted: str
    holds: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value


def at_least(least: int) -> Rule:
    return Rule(f"a whole number, {least} or more", lambda n: hasattr(n, "__index__") and n >= least, int)


def of_type(kind: type) -> Rule:
    return Rule(f"a {kind.__name__}", lambda value: isinstance(value, kind))


Flag = Annotated[bool, of_type(bool)]
Words = Annotated[str, of_type(str)]


class Immutable(MRLabError, AttributeError):
    pass


@dataclass_transform(kw_only_default=True)
class Options:
    """Each annotated class attribute is a keyword with its default; an instance holds only those given."""

    _sealed: ClassVar[bool]

    def __init_subclass__(cls, sealed: bool = False) -> None:
        """Many jobs may share one of mrlab's own. A learner's subclass may keep state as it likes."""
        cls._sealed = sealed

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
        owner = next(base for base in type(self).__mro__ if keyword in inspect.get_annotations(base))
        for rule in getattr(inspect.get_annotations(owner)[keyword], "__metadata__", ()):
            if isinstance(rule, Rule) and value is not getattr(owner, keyword, ...):
                if not rule.holds(value):
                    raise MRLabError(f"{keyword} must be {rule.wanted}, not {brief(value)}.")
                return rule.convert(value)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if self._sealed:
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
