"""The controls that the phase views share, and the box in which their input is edited."""

from collections.abc import Callable, Mapping
from math import inf
from typing import Any, NamedTuple

from mrlab.views.controls import Control, ladder, pace, size_label, slider, textbox
from mrlab.views.phases.layout import Page
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.view import View

NO_REDUCERS = (
    "With 0 reducers there is no partition, sort or shuffle: each map task writes its own part file."
)


class Sizes(NamedTuple):
    """A slider of bytes that reaches `times` the input's size, or `floor`, and follows an edit of the input."""

    name: str
    start: int | None
    least: int = 1
    floor: int = 8
    times: int = 1
    none_at: float | None = None
    """Where among the sizes there is a stop for "none", whose value is 0."""

    def stops(self, input_size: int, value: int | None = None) -> list[tuple[str, int]]:
        """Every size if they are few, or else steps."""
        most = max(input_size * self.times, self.floor)
        steps = range(1, 257) if most <= 256 else [n * 2**power for power in range(3, 48) for n in (2, 3)]
        sizes = {size for size in steps if max(self.least, most // 2000) <= size <= most}
        sizes |= set(filter(None, [self.start, value])) | ({0} if self.none_at is not None else set())
        in_order = sorted(sizes, key=lambda size: size or self.none_at or 0)
        return [(size_label(size) if size else "none", size) for size in in_order]


class Pick:
    """A slider that picks one of some things. Only the picture knows how many they are."""

    def __init__(self, name: str, start: int = 0, first: int = 0) -> None:
        self.slider = slider(name, max(start, first), first, first)

    def among(self, count: int) -> int:
        """The index of the one that is picked. The slider is hidden while there is no choice."""
        self.slider.max = self.slider.min + max(count - 1, 0)
        self.slider.layout.display = None if count > 1 else "none"
        return self.slider.value - self.slider.min


def knob(subject: Subject, setting: str) -> Control | Sizes:
    """The control for a setting of the job, or of its input format."""
    job, format = subject.job, subject.job.input_format
    match setting:
        case "split_size":
            return Sizes("Max split size", format.max_split_size, none_at=inf)
        case "min_split_size":
            return Sizes("Min split size", format.min_split_size, none_at=0)
        case "block_size":
            return Sizes("Block size", format.block_size)
        case "sort_buffer":
            return Sizes("Sort buffer", job.sort_buffer, least=32, floor=1024, times=16)
        case "spill_percent":
            shares = sorted({job.spill_percent, *(tenths / 10 for tenths in range(1, 11))})
            return ladder("Spill at", job.spill_percent, {f"{100 * share:g}%": share for share in shares})
    owner, name, low, high = {
        "lines_per_split": (format, "Lines per split", 1, 10),
        "merge_factor": (job, "Merge factor", 2, 10),
        "min_spills_for_combine": (job, "Min spills", 2, 8),
        "reducers": (job, "Reducers", 0, 12),
    }[setting]
    return slider(name, getattr(owner, setting), low, high)


def editable(subject: Subject, draw: Callable[..., Svg], settings: Mapping[str, Any], **others: Any) -> View:
    """A view of the subject, with a box to edit its input if that is literal.

    settings: those of the job that get a control, and where each starts. None is where the job has it.
    others: further controls. `draw` is given the changed subject, then their values, or a `Pick` itself.
    """
    subject = subject.started({}, **settings)
    size = subject.size()
    controls: dict[str, Any] = {name: knob(subject, name) for name in settings} | others
    sizes = {name: one for name, one in controls.items() if isinstance(one, Sizes)}
    picks = {name: one for name, one in controls.items() if isinstance(one, Pick)}
    controls |= {name: ladder(one.name, one.start or 0, one.stops(size)) for name, one in sizes.items()}
    controls |= {name: one.slider for name, one in picks.items()}
    if (literal := subject.text) is not None:
        controls["text"] = textbox("Input", literal, rows=min(3, max(2, literal.count("\n") + 1)))
    pace(controls.values(), size)
    picture, refitting = Svg(""), False

    def redraw(text: str | None = None, **values: Any) -> Svg:
        nonlocal size, picture, refitting
        if refitting:  # A slider that is given new stops passes through the first of them.
            return picture
        edited = subject.edited(text)
        if text is not None and size != edited.size():
            size, refitting = edited.size(), True
            for name, one in sizes.items():
                with controls[name].hold_sync():
                    controls[name].options, controls[name].value = one.stops(size, values[name]), values[name]
            refitting = False
        changed = edited.changed(**{name: values.pop(name) for name in settings})
        is_map_only = "reducers" in controls and controls["reducers"].value == 0
        picture = Page(NO_REDUCERS) if is_map_only else draw(changed, **values | picks)
        return picture

    return View(redraw, **controls)
