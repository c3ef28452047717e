"""Where a run's time went. matplotlib is loaded only when the chart is drawn."""

import io
import os
from collections.abc import Iterator
from statistics import median
from typing import Any

from mrlab.errors import MRLabError, brief, plural
from mrlab.fonts import as_text
from mrlab.io.paths import local_path, writing
from mrlab.trace.model import TaskTrace, Trace
from mrlab.views.palette import light, on_solid, solid, tint
from mrlab.views.text import clip, task_name, visible, width

NAMED_WORKERS = 16
NOTICEABLE = 0.1
"""Seconds. A shorter delay is not remarked on."""
MANY_TASKS, SMALL_SPLIT = 20, 2**20


class Timeline:
    """Tasks on their workers, over the records that each was given."""

    def __init__(self, trace: Trace) -> None:
        from matplotlib.figure import Figure

        self.title = f"{len(trace.maps):,} map and {plural(len(trace.reduces), 'reduce task')}"
        tasks = trace.maps + trace.reduces
        workers = 1 + max((task.worker for task in tasks), default=0)
        causes = list(_causes(trace))
        heights = [0.2 + 0.4 * min(workers, 8), 1.5]
        self.figure = Figure(
            (9.6, sum(heights) + 1.8 + 0.2 * len(causes)), layout="constrained", facecolor="white"
        )
        rows: Any = [["time", "time"], ["maps", "reduces" if trace.reduces else "maps"]]
        style: Any = {"subplot_kw": {"frame_on": False}, "gridspec_kw": {"hspace": 0.08}}
        axes = self.figure.subplot_mosaic(rows, height_ratios=heights, **style)
        span = max((task.start + task.seconds for task in tasks), default=0) or 1e-6
        self.figure.suptitle(f"{self.title} on {plural(workers, 'worker')}: {_time(span)}", weight="bold")
        _gantt(axes["time"], tasks, workers, span)
        axes["time"].set_title("\n".join(causes), size=11, color=light("bad"))
        _bars(axes["maps"], trace.maps, "Records into each map task")
        if trace.reduces:
            _bars(axes["reduces"], trace.reduces, "Records into each reducer")
            _hot_keys(axes["reduces"], trace.reduces)
        as_text(self.figure)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the chart as .svg or .png, for slides."""
        if (kind := local_path(path).suffix.lower()[1:]) not in ("svg", "png"):
            raise MRLabError(f"Give a chart a name that ends in .svg or .png, not {brief(str(path))}.")
        with writing(path, "a chart that mrlab saved", b"A chart from mrlab") as file:
            self.figure.savefig(file, format=kind, dpi=200, metadata={"Title": "A chart from mrlab"})

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.figure.savefig(png := io.BytesIO(), format="png", dpi=150)
        return png.getvalue(), {"width": 960}

    def __repr__(self) -> str:
        return f"<Timeline: {self.title}>"


def _causes(trace: Trace) -> Iterator[str]:
    """What stands out in the chart, by name, with the numbers that show it."""
    maps, reduces = trace.maps, trace.reduces
    shuffled, size = sum(task.given for task in reduces), sum(file.size for file in trace.files)
    busiest = max(reduces, key=lambda task: task.given, default=None)
    if busiest and busiest.given > max(1.5 * shuffled / len(reduces), 100):
        yield f"Skew: {task_name(busiest.id)} got {busiest.given / shuffled:.0%} of the records."
    for tasks in (tasks for tasks in (maps, reduces) if len(tasks) > 1):
        *others, last = sorted(tasks, key=lambda task: task.seconds)
        seconds, records = median(task.seconds for task in others), median(task.given for task in others)
        if last.seconds > 2 * seconds + NOTICEABLE and last.given <= 1.5 * records:
            yield f"Straggler: {task_name(last.id)} took {_time(last.seconds)}, where {_time(seconds)} is usual."
    mapping, reducing = (sum(task.seconds for task in tasks) for tasks in (maps, reduces))
    if reducing > 2 * mapping + NOTICEABLE:
        yield f"Slow reduce: it took {reducing / (mapping + reducing):.0%} of the tasks' time."
    if len(maps) >= MANY_TASKS and size < SMALL_SPLIT * len(maps):
        what = "files" if 2 * len(trace.files) > len(maps) else "splits"
        yield f"Many small {what}: a map task reads {plural(size // len(maps), 'byte')}, on average."


def _time(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def _gantt(axes: Any, tasks: list[TaskTrace], workers: int, span: float) -> None:
    for worker in range(workers):
        own = [task for task in tasks if task.worker == worker]
        fills = [light("accent-tint" if task.split else solid(task.number)) for task in own]
        edge = {"edgecolor": light("ink"), "linewidth": 0.6 if len(own) < 200 else 0.2}
        axes.broken_barh([(t.start, t.seconds) for t in own], (worker - 0.4, 0.8), facecolors=fills, **edge)
    for task in tasks if workers <= NAMED_WORKERS else []:
        names = task_name(task.id), f"{task.id[0]}{task.number}"
        if name := next((one for one in names if width(one) + 8 < 820 * task.seconds / span), ""):
            ink = light("ink" if task.split else on_solid(task.number))
            axes.text(task.start + task.seconds / 2, task.worker, name, ha="center", va="center", color=ink)
    named = range(0, workers, workers // NAMED_WORKERS + 1)
    axes.set_yticks(named, [f"worker {worker}" for worker in named])
    axes.set(xlim=(0, span), ylim=(workers - 0.5, -0.5), xlabel="seconds since the first task began")


def _bars(axes: Any, tasks: list[TaskTrace], title: str) -> None:
    pale = [light("accent-tint" if task.split else tint(task.number)) for task in tasks]
    dark = [light("accent" if task.split else solid(task.number)) for task in tasks]
    axes.bar(range(len(tasks)), [task.given for task in tasks], color=pale, edgecolor=dark, linewidth=0.6)
    axes.set_title(title, size=11)
    axes.locator_params(integer=True, min_n_ticks=1)
    axes.yaxis.set_major_formatter("{x:,.0f}")


def _hot_keys(axes: Any, tasks: list[TaskTrace]) -> None:
    dark = [light(solid(task.number)) for task in tasks]
    axes.bar(range(len(tasks)), [task.hot_key_records for task in tasks], color=dark)
    if (hottest := max(tasks, key=lambda task: task.hot_key_records)).hot_key_records:
        key = clip(visible(brief(hottest.hot_key)), 130)
        axes.set_xlabel(f"Dark: its hottest key. {key} has {hottest.hot_key_records:,}.")
