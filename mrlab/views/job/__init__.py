"""The job view: a whole run in one picture, with controls that run it again."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from mrlab.errors import MRLabError
from mrlab.formats.input_formats import CombineFileInputFormat, NLineInputFormat, SequenceFileInputFormat
from mrlab.io.writables import Text
from mrlab.job.job import Job
from mrlab.job.run import Run
from mrlab.job.submit import TRACED_BYTES
from mrlab.views.cells import has_front_end
from mrlab.views.controls import Control, ladder, pace, size_label, slider, textbox, toggle
from mrlab.views.job.path import PathPicture
from mrlab.views.job.picture import JobPicture
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import evaluated, label
from mrlab.views.view import View

MOST_PIECES = 200
"""No control goes so low as to make many more splits or spills than this."""
_BUFFERS = [32, 48, 64, 80, 100, 128, 160, 200, 256, 400, 512, *(2**n for n in (10, 11, 12, 14, 16, 18, 20))]


class JobView(View):
    """Step through a run, or draw the path of one key. The run itself, and its output, never change."""

    def __init__(self, run: Run, *key: Any) -> None:
        subject, controls = Subject(run.job, run.inputs, run), _controls(run)
        start = {name: control.value for name, control in controls.items()}
        keys = {label(one): one for one in key}  # By the text that stands for each in the box.
        box = textbox("Follow", next(iter(keys), ""))
        box.continuous_update, box.placeholder, box.layout.width = False, "a key ↵", "156px"

        def draw(follow: str, **values: Any) -> Svg:
            changes = {name: value for name, value in values.items() if value != start[name]}
            shown = subject.changed(**_settings(run.job, changes)).run()
            if follow:
                return PathPicture(shown, keys[follow] if follow in keys else _key_called(follow, run))
            picture = JobPicture(shown)
            keys.update((label(one), one) for node in picture.nodes for one in node.leads_to)
            return picture

        super().__init__(draw, **controls, follow=box)

    @property
    def sources(self) -> list[tuple[Path, int]]:
        """The path and offset of each input record behind the key that is followed."""
        if self.error or not isinstance(self.picture, PathPicture):
            raise MRLabError(self.error or "No key is being followed. Use run.follow(key).sources.")
        return self.picture.sources()


def _key_called(text: str, run: Run) -> Any:
    """The key that was typed: as a picture or a part file has it, or as Python would write it."""
    if (type := run.types[0]) is Text and (run.drawn_trace.map_output_types or run.types)[0] is Text:
        return text
    with suppress(MRLabError):  # The run may have kept no records.
        for key, _ in run.iter_records():
            if text.strip() in (label(key), repr(key), type.to_text(key).replace("\t", " ")):
                return key
    return evaluated(text.strip())


def display_run(run: Run) -> None:
    """What a Run does as a cell's last value."""
    if has_front_end():
        JobView(run)._ipython_display_()
    else:
        print(repr(run))


def _controls(run: Run) -> dict[str, Control]:
    """Only those that can change this job. A run too large to trace is too slow to repeat at a touch."""
    job, trace = run.job, run.drawn_trace
    size = sum(file.size for file in trace.files)
    if not trace.complete or size > TRACED_BYTES:
        return {}
    controls = _cutting(run) | {"reducers": slider("Reducers", job.reducers, 0, 8)}
    controls["reducers"].layout.width = "210px"  # So that all fit in one row.
    least = sum(spill.used for task in trace.maps for spill in task.spills) / MOST_PIECES
    buffers = sorted({job.sort_buffer, Job.sort_buffer, *(one for one in _BUFFERS if one >= least)})
    controls["sort_buffer"] = ladder("Sort buffer", job.sort_buffer, {size_label(n): n for n in buffers})
    if job.combiner or job.reducer:
        name = "Combiner" if job.combiner else "Reducer as combiner"
        controls["combiner"] = toggle(name, bool(job.combiner))
    pace(controls.values(), size)
    return controls


def _cutting(run: Run) -> dict[str, Control]:
    """The control that says where the input is cut, if it can be."""
    format, trace = run.job.input_format, run.drawn_trace
    if isinstance(format, NLineInputFormat):
        lines = max(2, run.counters["MAP_INPUT_RECORDS"])
        least = 1 + lines // MOST_PIECES
        return {"lines_per_split": slider("Lines per split", format.lines_per_split, least, lines)}
    sizes = [file.size for file in trace.files]
    if isinstance(format, CombineFileInputFormat):
        whole, size = max(2, sum(sizes)), format.max_split_size
    elif any(_can_cut(task.input_format, piece.path) for task in trace.maps for piece in task.pieces):
        whole, size = max(2, *sizes), format.split_size()
    else:
        return {}
    least = min(whole - 1, 1 + sum(sizes) // MOST_PIECES)
    return {"split_size": slider("Split size", min(size or whole, whole), least, whole)}


def _can_cut(format: Any, path: Path) -> bool:
    return path.exists() and not isinstance(format, SequenceFileInputFormat) and format.is_splitable(path)


def _settings(job: Job, changes: dict[str, Any]) -> dict[str, Any]:
    """The job's settings that the moved controls stand for."""
    if size := changes.get("split_size"):
        changes |= {"min_split_size": 0, "block_size": max(size, job.input_format.block_size)}
    if "combiner" in changes:
        changes["combiner"] = job.reducer if changes["combiner"] else None
    return changes
