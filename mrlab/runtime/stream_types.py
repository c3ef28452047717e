"""The two types of all that one mapper, combiner or reducer yields, and what to say when a pair is of others."""

from copy import copy
from typing import Any

from mrlab.errors import MRLabError, brief, first_line
from mrlab.io.composite import field_names
from mrlab.io.containers import is_comparable
from mrlab.io.declarations import how_to_declare
from mrlab.io.own_methods import own_method
from mrlab.io.types import holding_also, writable_of
from mrlab.io.union import UNKNOWN
from mrlab.io.widening import Clash, either, joined, keep, refuse, widen
from mrlab.io.writables import Types, Unfit, Writable


class StreamTypes:
    """They are declared, or are those of the first pair. What an empty list leaves open, later pairs fill in."""

    def __init__(self, role: str, types: Types | None) -> None:
        self.role, self.inferring = role, types is None
        # Types widen in place, so a task has its own. A combiner shares its mapper's.
        self.types = (copy(types[0]), copy(types[1])) if types and role != "combiner" else types
        self.is_default = self.is_shuffled = False

    def fitted(self, key: Any, value: Any) -> tuple[Any, Any, int]:
        """Private copies, converted as the types need, and the length of their bytes."""
        pair = key, value
        key_type, key = self._fitted(0, pair)
        value_type, value = self._fitted(1, pair)
        self.types = key_type, value_type
        return key, value, key_type.size(key) + value_type.size(value)

    def _fitted(self, side: int, pair: tuple[Any, Any]) -> tuple[Writable, Any]:
        type, value = self.types[side] if self.types else UNKNOWN, pair[side]
        try:
            if self.types is None:
                type = writable_of(value)
            elif self.inferring or type.is_open:
                on_clash = refuse if self.inferring else keep
                widen(type, writable_of(value, on_clash), on_clash)
            admitted = type.admit(value)
        except (Clash, Unfit) as error:
            raise self._mismatch(side, pair, error) from None
        if side == 0:
            self._check_key(type, value)
        return type, admitted

    def _check_key(self, type: Writable, key: Any) -> None:
        if not self.is_shuffled:
            return
        if not field_names(kind := key.__class__) and first_line(own_method(kind, "__lt__")):
            raise MRLabError(
                f"{kind.__name__} has its own __lt__, but would be stored as {type} and lose it. "
                "Make it a @dataclass or NamedTuple, with the value as a field."
            )
        if not is_comparable(type):
            raise MRLabError(
                f"The key {brief(key)} cannot be sorted: in Hadoop a list or dict is a Writable, but no "
                "WritableComparable. Use tuple(items), or tuple(sorted(items)) if their order does not matter."
            )

    def _mismatch(self, side: int, pair: tuple[Any, Any], error: MRLabError) -> MRLabError:
        received = [writable_of(one, either) for one in pair]  # It raises for what no type can hold.
        self._check_key(received[0], pair[0])
        types, name, value = self.types or (UNKNOWN, UNKNOWN), ("key", "value")[side], pair[side]
        if self.inferring:
            wanted = [joined(old, new, either) for old, new in zip(types, received)]
        else:
            wanted = list(map(holding_also, types, pair))
        if isinstance(error, Unfit):
            problem, cure = f"but got {brief(value)}. {error}", "Convert it"
        else:
            why = "The first pair sets the types." if self.types else "A list's items are of one type."
            problem = f"received {received[side]} in {brief(value)}. {why}"
            cure = "Yield one type throughout (0.0 is a float, 0 is not)"
        if self.role == "combiner":
            cure = "A combiner may never run, so it must yield what the mapper does. Convert it"
        option = "map_output_types" if self.is_shuffled else "output_types"
        declaring = how_to_declare(
            option if self.role in ("mapper", "combiner", "reducer") else "types",
            types,
            wanted,
            inferred=isinstance(error, Clash),
        )
        phrase = f"Type mismatch in {name} from map" if self.role == "mapper" else f"wrong {name} class"
        expected = f"expected {types[side]}, " if self.types else ""
        default = f" No {self.role} was given, and the default one passes each record on." * self.is_default
        return MRLabError(
            f"{phrase}: {expected}{problem}\n{cure}{declaring and ', or ' + declaring}.{default}"
        )
