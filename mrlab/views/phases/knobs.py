"""The controls that the phase views share, and the box in which their input is edited."""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

import traitlets

from mrlab.formats.input_formats import NLineInputFormat
from mrlab.views.controls import Control, ladder, pace, size_label, slider, textbox
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.view import View


class Sizes(NamedTuple):
    """A slider of bytes that reaches `times` the input's size, or `floor`, and follows an edit of the input."""

    name: str
    start: int | None
    least: int = 1
    floor: int = 8
    times: int = 1
    none_at: float | None = None
    """Where among the sizes there is a stop for "none", whose value is 0."""

    def stops(self, input_size: int, value: int | None) -> list[tuple[str, int]]:
        """Every size if they are few, or else steps."""
        most = max(input_size * self.times, self.floor)
        steps = range(1, 257) if most <= 256 else [n * 2**power for power in range(3, 48) for n in (2, 3)]
        sizes = {size for size in steps if max(self.least, most // 2000) <= size <= most}
        sizes |= set(filter(None, [self.start, value])) | ({0} if self.none_at is not None else set())
        in_order = sorted(sizes, key=lambda size: size or self.none_at or 0)
        return [(size_label(size) if size else "none", size) for size in in_order]


def editable(subject: Subject, draw: Callable[..., Svg], **controls: Control | Sizes) -> View:
    """A view that calls `draw(subject, **values)`, with a box to edit the input if it is literal."""
    size, sliders = subject.size(), {name: one for name, one in controls.items() if isinstance(one, Sizes)}
    made: dict[str, Control] = controls | {
        name: ladder(one.name, one.start or 0, one.stops(size, None)) for name, one in sliders.items()
    }
    if (literal := subject.text) is not None:
        made["text"] = textbox("Input", literal, rows=min(3, max(2, literal.count("\n") + 1)))
    pace(made.values(), size)
    picture, refitting = Svg(""), False

    def redraw(text: str | None = None, **values: Any) -> Svg:
        nonlocal size, picture, refitting
        if refitting:  # A slider that is given new stops passes through the first of them.
            return picture
        edited = subject.edited(text)
        if text is not None and size != (size := edited.size()):
            refitting = True
            for name, one in sliders.items():
                with made[name].hold_sync():
                    made[name].options, made[name].value = one.stops(size, values[name]), values[name]
            refitting = False
        return (picture := draw(edited, **values))

    return View(redraw, **made)


def split_size(subject: Subject, least: int = 1) -> Sizes:
    return Sizes("Max split size", subject.job.input_format.max_split_size, least, none_at=inf)


def sort_buffer(subject: Subject) -> Sizes:
    return Sizes("Sort buffer", subject.job.sort_buffer, least=32, floor=1024, times=16)


def lines_per_split(lines: int) -> Control:
    return slider("Lines per split", lines, 1, 10)


def cutting(subject: Subject) -> dict[str, Control | Sizes]:
    """The one control that says where the input's format cuts."""
    if isinstance(format := subject.job.input_format, NLineInputFormat):
        return {"lines_per_split": lines_per_split(format.lines_per_split)}
    return {"split_size": split_size(subject)}


def reducers(subject: Subject) -> Control:
    return slider("Reducers", subject.job.reducers, 0, 12)


def one_of(count: Control, name: str, value: int) -> Control:
    """A slider that picks one of as many things as the control `count` says."""
    control = slider(name, max(value, 0), 0, 0)
    traitlets.dlink((count, "value"), (control, "max"), lambda number: max(number - 1, 0))
    return control
