"""What a view needs to know of the notebook's cells: when one has run, and when one runs again."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from IPython.core.getipython import get_ipython

_opened: list[Any] = []
"""The widgets of the cell that is running."""
_drawn: dict[str, tuple[list[Any], int]] = {}
"""For each cell that drew, its widgets and its number in `Out`."""


def has_front_end() -> bool:
    """Whether there is a page to draw on. A terminal has none."""
    return hasattr(get_ipython(), "kernel")


def moment(code: Any) -> Any:
    """Differs whenever a variable that this code reads may have been changed."""
    if shell := get_ipython():
        return shell.execution_count
    import cloudpickle

    with suppress(Exception):
        return cloudpickle.dumps(code)
    return object()


def close(widgets: Iterable[Any]) -> None:
    for widget in widgets:
        for part in filter(None, [widget, widget.layout, getattr(widget, "style", None)]):
            part.unobserve_all()
            part.close()


def close_when_run_again(*widgets: Any) -> None:
    if has_front_end():
        _opened.extend(widgets)


def _after_cell(result: Any) -> None:
    """Let go of what this cell drew last time, which its widgets and `Out` would keep for good."""
    if result is None:  # It was interrupted before it began.
        return
    shell: Any = get_ipython()
    cell = result.info.cell_id or result.info.raw_cell  # Not every front end names its cells.
    widgets, number = _drawn.pop(cell, ([], 0))
    close(widgets)
    if hasattr(value := shell.history_manager.output_hist.get(number), "_ipython_display_"):
        shell.drop_by_id({f"_{number}": value})
        del shell.history_manager.output_hist[number]
    if _opened:
        _drawn[cell] = _opened.copy(), result.execution_count
        _opened.clear()


if (_shell := get_ipython()) and has_front_end():
    _shell.events.register("post_run_cell", _after_cell)
