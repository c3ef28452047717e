"""The controls of a view: ipywidgets, dressed alike."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets

Control = Any
QUICK_BYTES = 4096
_UNITS = [(2**30, "GiB"), (2**20, "MiB"), (10**6, "MB"), (2**10, "KiB")]


def _dressed(kind: Any, name: str, width: str, **traits: Any) -> Control:
    return kind(description=name, style={"description_width": "initial"}, layout={"width": width}, **traits)


def slider(name: str, value: int, low: int, high: int) -> Control:
    """A whole number. The range stretches to hold `value`."""
    low, high = min(low, value), max(high, value)
    return _dressed(ipywidgets.IntSlider, name, "255px", value=value, min=low, max=high)


def ladder(name: str, value: Any, options: Iterable[Any] | Mapping[str, Any]) -> Control:
    """A slider over a list of values, or over a dict of them by label."""
    return _dressed(ipywidgets.SelectionSlider, name, "255px", options=options, value=value)


def size_label(size: int) -> str:
    """Short enough for a slider's read-out.

    >>> size_label(200), size_label(102_400), size_label(1_000_000), size_label(5_559_738)
    ('200 B', '100 KiB', '1 MB', '≈5.3 MiB')
    """
    exact = [(unit, name) for unit, name in _UNITS if size % unit == 0 and size < 1024 * unit]
    if not exact and size < 100_000:
        return f"{size:,} B"
    unit, name = (exact or [(unit, name) for unit, name in _UNITS if size >= unit])[0]
    return f"{size // unit} {name}" if exact else f"≈{size / unit:.{int(size < 10 * unit)}f} {name}"


def choice(name: str, value: Any, options: Iterable[Any] | Mapping[str, Any]) -> Control:
    """A menu of values, or of a dict of them by label."""
    return _dressed(ipywidgets.Dropdown, name, "max-content", options=options, value=value)


def toggle(name: str, value: bool) -> Control:
    return _dressed(ipywidgets.Checkbox, name, "max-content", value=value, indent=False)


def textbox(name: str, value: str, rows: int = 1) -> Control:
    if rows == 1:
        return _dressed(ipywidgets.Text, name, "300px", value=value)
    return _dressed(ipywidgets.Textarea, name, "auto", value=value, rows=rows)


def pace(controls: Iterable[Control], input_size: int) -> None:
    """On more than a little input, a control redraws when it is let go, and not all along its way."""
    for control in controls:
        control.continuous_update = input_size <= QUICK_BYTES


def positions(control: Control) -> list[Any]:
    """Every value that a control can be moved to. For a text box, that is its text and no text."""
    if hasattr(control, "options"):
        options = control.options.items() if isinstance(control.options, Mapping) else control.options
        return [option[1] if isinstance(option, tuple) else option for option in options]
    if hasattr(control, "max"):
        return list(range(control.min, control.max + 1))
    return [False, True] if isinstance(control.value, bool) else [control.value, ""]
