"""Sending a learner's code to another process, and results or errors back."""

import functools
import io
import marshal
import pickle
import random
import sys
import threading
import weakref
from contextlib import ExitStack
from types import CodeType, FunctionType, ModuleType
from typing import Any

from mrlab.errors import MRLabError, is_learners

CACHED_FUNCTION = type(functools.cache(len))
_sent_classes: weakref.WeakSet[type] = weakref.WeakSet()
cached_results: list[tuple[str, Any, bytes | None]] = []
"""The first mutable results of cached functions that were sent here: whose, the result, and its first pickle."""
_registering = threading.RLock()


def is_learners_own(thing: Any) -> bool:
    """Whether a module, class or function is from a cell or a file of the learner's, and not from a library."""
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
    if module is None or module.__name__ == "__main__":
        return True
    file = vars(module).get("__file__")
    return bool(file and file.endswith(".py") and is_learners(file))


def pack(thing: Any, or_by_name: bool = True) -> bytes:
    """The learner's code goes as it is now, with all that it refers to. A library goes by its name.

    With `or_by_name`, so do the learner's modules if they hold something that cannot be sent.
    """
    for by_value in [True, False] if or_by_name else [True]:
        try:
            return _pickled(thing, by_value)
        except Exception as error:
            failure = error
    raise MRLabError(
        f"The job cannot be sent to other processes: {failure}. Open files and connections in setup(), "
        "or run with workers=1."
    ) from failure


def _pickled(thing: Any, modules_by_value: bool) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, CodeType):  # cloudpickle would drop the file name that errors need.
                return marshal.loads, (marshal.dumps(thing),)
            if thing is _shared_generator():
                return _shared_generator, ()
            if isinstance(thing, CACHED_FUNCTION) and is_learners_own(thing):
                return _cached_anew, (thing.__wrapped__, thing.cache_parameters())
            if isinstance(thing, type):
                _sent_classes.add(thing)
            if (
                modules_by_value
                and isinstance(thing, ModuleType | type | FunctionType)
                and is_learners_own(thing)
            ):
                name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
                if name in sys.modules and name not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(sys.modules[name])
                    undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            return super().reducer_override(thing)

    with _registering, ExitStack() as undo:
        Pickler(packed := io.BytesIO()).dump(thing)
    return packed.getvalue()


def _cached_anew(function: Any, parameters: dict[str, Any]) -> Any:
    def noting(*arguments: Any, **keywords: Any) -> Any:
        result = function(*arguments, **keywords)
        if len(cached_results) < 1000 and not isinstance(result, str | bytes | int | float):
            cached_results.append((function.__name__, result, pickled_or_none(result)))
        return result

    cached = functools.lru_cache(**parameters)(noting)
    return functools.update_wrapper(cached, function)


def pickled_or_none(thing: Any) -> bytes | None:
    try:
        return pickle.dumps(thing)
    except Exception:
        return None


def _shared_generator() -> Any:
    """What `from random import choice` draws from. Each process has its own."""
    return random.choice.__self__  # type: ignore[attr-defined]


class _Unpickler(pickle.Unpickler):
    """When a class comes home, cloudpickle would replace its methods by copies with frozen globals."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if name != "_class_setstate":
            return found

        def set_state(kind: type, state: Any) -> None:
            if kind not in _sent_classes:
                _sent_classes.add(kind)
                found(kind, state)

        return set_state


def unpack(packed: bytes) -> Any:
    return _Unpickler(io.BytesIO(packed)).load()


def pack_failure(error: Exception) -> bytes:
    """An error with its cause, which pickling an exception would drop."""
    try:
        unpack(packed := pack((error, error.__cause__)))
    except Exception:
        return pack((error, RuntimeError(repr(error.__cause__))))
    return packed


def unpack_outcome(packed: bytes) -> Any:
    """What was packed; a packed failure is raised."""
    outcome = unpack(packed)
    if isinstance(outcome, tuple):
        raise outcome[0] from outcome[1]
    return outcome
