"""Sending a learner's code to another process, and results or errors back."""

import functools
import io
import marshal
import pickle
import weakref
from types import CodeType
from typing import Any

from mrlab.errors import MRLabError, TaskError

_CACHED_FUNCTION = type(functools.cache(len))
_sent_classes: weakref.WeakSet[type] = weakref.WeakSet()


def pack(thing: Any) -> bytes:
    """Unlike pickle, cloudpickle can send functions and classes that were defined in a notebook."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, CodeType):  # cloudpickle would drop the file name that errors need.
                return marshal.loads, (marshal.dumps(thing),)
            if isinstance(thing, _CACHED_FUNCTION) and thing.__module__ in ("__main__", "__job__"):
                # It would go by its name, which a worker does not know.
                return functools.lru_cache(**thing.cache_parameters()), (thing.__wrapped__,)
            if isinstance(thing, type):
                _sent_classes.add(thing)
            return super().reducer_override(thing)

    try:
        Pickler(packed := io.BytesIO()).dump(thing)
        return packed.getvalue()
    except Exception as error:
        raise MRLabError(
            f"The job cannot be sent to other processes: {error}. Open files and connections in setup(), "
            "or run with workers=1."
        ) from error


def can_be_sent(thing: Any) -> bool:
    try:
        return bool(pack(thing))
    except MRLabError:
        return False


class _Unpickler(pickle.Unpickler):
    """When a class comes home, cloudpickle would replace its methods by copies with frozen globals."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if name != "_class_setstate":
            return found
        return lambda kind, state: kind if kind in _sent_classes else found(kind, state)


def unpack(packed: bytes) -> Any:
    return _Unpickler(io.BytesIO(packed)).load()


def pack_failure(error: TaskError) -> bytes:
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
