"""The job view: a whole run in one picture, with controls that run it again."""

from typing import Any

from mrlab.formats.input_formats import CombineFileInputFormat, NLineInputFormat, SequenceFileInputFormat
from mrlab.job.job import Job
from mrlab.job.run import Run
from mrlab.job.submit import TRACED_BYTES
from mrlab.views.cells import has_front_end
from mrlab.views.controls import Control, ladder, pace, size_label, slider, toggle
from mrlab.views.job.picture import JobPicture
from mrlab.views.subject import Subject
from mrlab.views.view import View

MOST_PIECES = 200
"""No control goes so low as to make many more splits or spills than this."""
_BUFFERS = [32, 48, 64, 80, 100, 128, 160, 200, 256, 400, 512, *(2**n for n in (10, 11, 12, 14, 16, 18, 20))]


def job_view(run: Run) -> View:
    """Step through a run and follow its records. The run itself, and its output, never change."""
    controls = _controls(run)
    start = {name: control.value for name, control in controls.items()}
    subject = Subject(run.job, run.inputs, run)

    def draw(**values: Any) -> JobPicture:
        changes = {name: value for name, value in values.items() if value != start[name]}
        return JobPicture(subject.changed(**_settings(run.job, changes)).run())

    return View(draw, **controls)


def display_run(run: Run) -> None:
    """What a Run does as a cell's last value."""
    if has_front_end():
        job_view(run)._ipython_display_()
    else:
        print(repr(run))


def _controls(run: Run) -> dict[str, Control]:
    """Only those that can change this job. A run too large to trace is too slow to repeat at a touch."""
    job, trace, format = run.job, run.trace, run.job.input_format
    sizes = [file.size for file in trace.files]
    if not trace.complete or sum(sizes) > TRACED_BYTES:
        return {}
    controls = {}
    readers = {type(task.input_format) for task in trace.maps}
    if isinstance(format, NLineInputFormat):
        lines = run.counters["MAP_INPUT_RECORDS"]
        low = 1 + lines // MOST_PIECES
        controls["lines_per_split"] = slider(
            "Lines per split", format.lines_per_split, low, max(lines, low + 1)
        )
    elif isinstance(format, CombineFileInputFormat) or (
        any(format.is_splitable(file.path) for file in trace.files) and readers != {SequenceFileInputFormat}
    ):
        packs = isinstance(format, CombineFileInputFormat)
        whole = max(2, sum(sizes) if packs else max(sizes))
        size = min(whole, (format.max_split_size or whole) if packs else format.split_size())
        controls["split_size"] = slider(
            "Split size", size, min(whole - 1, 1 + sum(sizes) // MOST_PIECES), whole
        )
    controls["reducers"] = slider("Reducers", job.reducers, 0, 8)
    least = sum(spill.used for task in trace.maps for spill in task.spills) / MOST_PIECES
    buffers = sorted({job.sort_buffer, Job.sort_buffer, *(size for size in _BUFFERS if size >= least)})
    controls["sort_buffer"] = ladder(
        "Sort buffer", job.sort_buffer, {size_label(size): size for size in buffers}
    )
    if job.combiner or job.reducer:
        controls["combiner"] = toggle(
            "Combiner" if job.combiner else "Reducer as combiner", bool(job.combiner)
        )
    pace(controls.values(), sum(sizes))
    return controls


def _settings(job: Job, changes: dict[str, Any]) -> dict[str, Any]:
    """The job's settings that the moved controls stand for."""
    format = job.input_format
    if size := changes.pop("split_size", None):
        block = max(size, format.block_size)
        changes["input_format"] = format.replace(max_split_size=size, min_split_size=0, block_size=block)
    if lines := changes.pop("lines_per_split", None):
        changes["input_format"] = format.replace(lines_per_split=lines)
    if "combiner" in changes:
        changes["combiner"] = job.reducer if changes["combiner"] else None
    return changes
