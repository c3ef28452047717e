"""Before a job starts, check that each piece of a learner's code can be called as it will be."""

import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

from mrlab.errors import MRLabError, brief, did_you_mean, first_line
from mrlab.formats.multiple_outputs import MultipleOutputs
from mrlab.runtime import own_stages
from mrlab.runtime.plan import JobSettings, MapperByInput
from mrlab.runtime.task_code import Mapper, Reducer

_ARGUMENTS = {
    "mapper": ["key", "value"], "combiner": ["key", "values"], "reducer": ["key", "values"],
    "partitioner": ["key", "value", "reducers"], "sort_key": ["key"], "group_key": ["key"],
}  # fmt: skip
_BASES: dict[str, type] = {"mapper": Mapper, "combiner": Reducer, "reducer": Reducer}
_HOOKS = {
    "setup": ["setup", "configure", "init", "initialize", "mapperinit", "reducerinit", "combinerinit"],
    "cleanup": ["cleanup", "close", "teardown", "finish", "finalize", "mapperfinal", "reducerfinal", "combinerfinal"],
}  # fmt: skip
"""Each hook's names here, in Hadoop's old API, in mrjob and in unittest, in lower case and without `_`."""
_USE_CONTEXT = " The context is self.context, and self.context.conf has the job's parameters."


def check_code(job: JobSettings) -> None:
    for name, stage in job.stages.items():
        arguments = own_stages.ARGUMENTS[name]
        if not callable(stage):
            raise MRLabError(
                f"The {name} stage takes a function of ({', '.join(arguments)}), not {brief(stage)}."
            )
        _check_arguments(f"{name} stage", stage, arguments)
    for role in _ARGUMENTS:
        check_role(role, getattr(job, role))
    if isinstance(format := job.output_format, MultipleOutputs):
        check_role("name of MultipleOutputs", format.name)


def check_role(role: str, code: Any) -> None:
    if code is None or isinstance(code, MapperByInput):  # Each Input has checked its own.
        return
    arguments, base = _ARGUMENTS.get(role, ["key", "value"]), _BASES.get(role)
    if base and isinstance(code, type) and issubclass(code, base):
        _check_arguments(role, _method(code, base), ["self", *arguments], _USE_CONTEXT)
        for name in "__init__", "setup", "cleanup":
            if inspect.isfunction(method := inspect.getattr_static(code, name)):
                _check_arguments(f"{role}'s {name}", method, ["self"], _USE_CONTEXT)
        _check_hooks(code)
    elif callable(code) and not (base and isinstance(code, type)):
        _check_arguments(role, code, arguments)
    else:
        also = f", or a subclass of {base.__name__} (the class itself)" if base else ""
        raise MRLabError(f"{role} takes a function of ({', '.join(arguments)}){also}, not {brief(code)}.")


def _check_arguments(role: str, code: Any, arguments: list[str], advice: str = "") -> None:
    try:
        signature = inspect.signature(code)
    except (ValueError, TypeError):  # Some built-ins have none.
        return
    try:
        signature.bind(*arguments)
    except TypeError:
        raise MRLabError(
            f"The {role} must take the arguments ({', '.join(arguments)}), but it takes {signature}.{advice}\n"
            f"  Your code: {first_line(code) or brief(code)}"
        ) from None


def _method(code: type, base: type) -> Any:
    """The `map` or `reduce` of a learner's class. A misnamed one would silently leave the default in place."""
    name = "map" if base is Mapper else "reduce"
    if getattr(code, name) is getattr(base, name) and not hasattr(code, "run"):
        for other in dir(code):
            near = other.lower().startswith(("map", "reduc", "combin")) or did_you_mean(other, [name], 0.75)
            if near and not hasattr(base, other) and callable(getattr(code, other)):
                raise MRLabError(f"{code.__name__}.{other} would never be called. Name it `{name}`.")
    return getattr(code, name)


def _check_hooks(code: type) -> None:
    """A misnamed `setup` or `cleanup` would silently never run. A method that the class itself uses is a helper."""
    methods = [
        (owner, name, method)
        for owner in code.__mro__
        for name, method in vars(owner).items()
        if inspect.isfunction(method)
    ]
    used = {word for _, _, method in methods for word in _words(inspect.unwrap(method))}
    for owner, name, method in methods:
        if name in used or name in _HOOKS or name.endswith("__") or not first_line(method):
            continue
        for hook, names in _HOOKS.items():
            plain = name.lower().replace("_", "")
            like_it = plain in names or did_you_mean(plain, [hook], 0.8)
            if like_it and hook not in vars(owner) and _takes_no_data(method):
                raise MRLabError(f"{code.__name__}.{name} would never be called. Name it `{hook}`.")


def _takes_no_data(method: Any) -> bool:
    return list(inspect.signature(method).parameters)[1:] in ([], ["context"])


def _words(function: Any) -> Iterator[str]:
    """The attributes and strings that a function mentions, with those of the functions inside it."""
    if isinstance(code := getattr(function, "__code__", function), CodeType):
        yield from code.co_names
        for constant in code.co_consts:
            yield from [constant] if isinstance(constant, str) else _words(constant)
