"""The rows of a pandas frame as typed pairs."""

from collections import namedtuple
from collections.abc import Iterator
from functools import partial, reduce
from typing import Annotated, Any

from mrlab.errors import MRLabError, brief
from mrlab.io.types import writable_for, writable_of
from mrlab.io.union import OneOf
from mrlab.io.widening import joined
from mrlab.io.writables import Text, Types, Unfit, Writable
from mrlab.stages import Pair


def rows_of(frame: Any) -> tuple[Iterator[Pair], Types]:
    """(index, row), with the row as from `itertuples(index=False)`."""
    if frame.columns.empty:
        raise MRLabError("The frame has no columns. Make its index one with frame.reset_index().")
    levels = [_column(frame.index.get_level_values(n), "index") for n in range(frame.index.nlevels)]
    columns = [_column(column, f"column {brief(name)}") for name, column in frame.items()]
    row: Any = namedtuple("Pandas", frame.columns, rename=True)  # type: ignore[misc]
    # So that a mapper can yield the row itself, whichever of its fields are missing.
    row.__annotations__ = dict(zip(row._fields, (Annotated[Any, type] for _, type in columns)))
    indexes, types = zip(*levels)
    keys, key_type = levels[0] if len(levels) == 1 else (zip(*indexes), writable_for(types))
    return zip(keys, map(row, *(values for values, _ in columns))), (key_type, writable_for(row))


def _column(column: Any, name: str) -> tuple[list[Any], Writable]:
    """Its values, and the type that holds them all. What is missing is None, but NaN among plain floats."""
    values = column.tolist()
    if not str(column.dtype).startswith("float"):
        values = [None if is_missing else value for value, is_missing in zip(values, column.isna())]
    try:
        types = list(dict.fromkeys(map(writable_of, values))) or [Text]
    except Unfit as error:
        raise MRLabError(
            f"In the frame's {name}: {error} Convert it, as with .astype(str), or drop it."
        ) from None
    return values, reduce(partial(joined, on_clash=lambda *both: OneOf(both)), types)
