"""Where a run's time went. matplotlib is loaded only when the chart is drawn."""

import io
import os
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from mrlab.errors import MRLabError, brief, plural
from mrlab.fonts import as_text
from mrlab.io.paths import local_path, writing
from mrlab.trace.model import TaskTrace, Trace
from mrlab.views.palette import COLOURS, on_solid, solid, tint
from mrlab.views.text import clip, task_name, visible, width, wrap

NOTICEABLE = 0.05
"""Seconds. A shorter delay is not remarked on."""
MANY_TASKS = 20
SMALL_SPLIT = 2**20


class Timeline:
    """Tasks on their workers, over the records that each was given."""

    def __init__(self, trace: Trace) -> None:
        self.title = f"{len(trace.maps):,} map and {plural(len(trace.reduces), 'reduce task')}"
        self.findings = list(_findings(trace))
        """The sentences above the chart."""
        self.figure = _figure(trace, self.title, self.findings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the chart as .svg or .png, for slides."""
        if (kind := local_path(path).suffix.lower()[1:]) not in ("svg", "png"):
            raise MRLabError(
                f"A chart is saved as SVG or PNG. Give a name like 'time.svg', not {brief(str(path))}."
            )
        with writing(path, "a chart that mrlab saved", b"A chart from mrlab") as file:
            self.figure.savefig(file, format=kind, dpi=200, metadata={"Title": "A chart from mrlab"})

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.figure.savefig(png := io.BytesIO(), format="png", dpi=150)
        return png.getvalue(), {"width": 960}

    def __repr__(self) -> str:
        return f"<Timeline: {self.title}>"


def _records(task: TaskTrace) -> int:
    return task.counters["MAP_INPUT_RECORDS" if task.split else "REDUCE_INPUT_RECORDS"]


def _findings(trace: Trace) -> Iterator[str]:
    maps, reduces = trace.maps, trace.reduces
    shuffled = sum(map(_records, reduces))
    busiest = max(reduces, key=_records, default=None)
    if busiest and _records(busiest) > max(1.5 * shuffled / len(reduces), 100):
        share, key = _records(busiest) / shuffled, busiest.hot_key_records / shuffled
        cause = (
            f"{brief(busiest.hot_key)} alone has {key:.0%}" if key > share / 3 else "No one key is the cause"
        )
        yield f"Skew: {task_name(busiest.id)} got {share:.0%} of the records. {cause}."
        reduces = [task for task in reduces if task is not busiest]
    for tasks in (tasks for tasks in (maps, reduces) if len(tasks) > 1):
        *others, last = sorted(tasks, key=lambda task: task.seconds)
        if last.seconds > 2 * (usual := median(t.seconds for t in others)) + NOTICEABLE:
            records = median(map(_records, others))
            yield (
                f"{'Uneven input' if _records(last) > 2 * records else 'Straggler'}: {task_name(last.id)} took "
                f"{_time(last.seconds)} for {plural(_records(last), 'record')}. "
                f"The others' median is {_time(usual)}, for {records:,.0f}."
            )
    mapping, reducing = (sum(task.seconds for task in tasks) for tasks in (maps, trace.reduces))
    if reducing > 2 * mapping + NOTICEABLE:
        share = reducing / (mapping + reducing)
        yield f"Slow reduce: it took {share:.0%} of the tasks' time, for {plural(shuffled, 'record')}."
    size = sum(task.split.length for task in maps if task.split)
    if len(maps) >= MANY_TASKS and size < SMALL_SPLIT * len(maps):
        what = "files" if 2 * len(trace.files) > len(maps) else "splits"
        yield f"Many small {what}: {len(maps):,} map tasks read {plural(size // len(maps), 'byte')} each, on average."


def _time(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def _light(name: str) -> str:
    return COLOURS[name][0]


def _figure(trace: Trace, title: str, findings: list[str]) -> Any:
    from matplotlib.figure import Figure

    tasks = trace.maps + trace.reduces
    workers = sorted({task.worker for task in tasks})
    lines = [line for finding in findings for line in wrap(finding, 860, 15)]
    heights = [0.25 + 0.21 * len(lines), 0.2 + 0.4 * min(len(workers), 8), 1.5]
    figure = Figure((9.6, sum(heights) + 1.7), layout="constrained", facecolor="white")
    rows: Any = [["words"] * 2, ["time"] * 2, ["maps", "reduces" if trace.reduces else "maps"]]
    axes = figure.subplot_mosaic(rows, height_ratios=heights, gridspec_kw={"hspace": 0.08})
    words = axes.pop("words")
    words.axis("off")
    title += f" on {plural(len(workers), 'worker')}" + f": {_time(_gantt(axes['time'], tasks, workers))}"
    words.text(0, 1, title, size=13, weight="bold", va="top", in_layout=False)
    words.text(0, 0, "\n".join(lines), size=11, color=_light("bad"), va="bottom", in_layout=False)
    _inputs(axes["maps"], trace.maps, "map task")
    if trace.reduces:
        _inputs(axes["reduces"], trace.reduces, "reducer")
    for one in axes.values():
        one.spines[["top", "right"]].set_visible(False)
    as_text(figure)
    return figure


def _gantt(axes: Any, tasks: Sequence[TaskTrace], workers: list[int]) -> float:
    """Returns the time from the first task's start to the last one's end."""
    first = min((task.start for task in tasks), default=0)
    span = max((task.start + task.seconds - first for task in tasks), default=0) or 1e-6
    for row, worker in enumerate(workers):
        own = [task for task in tasks if task.worker == worker]
        fills = [_light("accent-tint" if task.split else solid(int(task.id[2:]))) for task in own]
        bars = [(task.start - first, task.seconds) for task in own]
        edge = {"edgecolor": _light("ink"), "linewidth": 0.6 if len(own) < 200 else 0.2}
        axes.broken_barh(bars, (row - 0.4, 0.8), facecolors=fills, **edge)
        for task, (start, seconds) in zip(own, bars):
            name, number = task_name(task.id), int(task.id[2:])
            text = next(
                (text for text in (name, f"{name[0]}{number}") if width(text) + 8 < 820 * seconds / span), ""
            )
            if text and len(workers) <= 16:
                ink = _light("ink" if task.split else on_solid(number))
                axes.text(start + seconds / 2, row, text, ha="center", va="center", color=ink)
    named = range(0, len(workers), len(workers) // 16 + 1)
    axes.set_yticks(named, [f"worker {workers[row]}" for row in named])
    axes.set(
        xlim=(0, span), ylim=(max(len(workers), 1) - 0.5, -0.5), xlabel="seconds since the first task began"
    )
    return span


def _inputs(axes: Any, tasks: Sequence[TaskTrace], noun: str) -> None:
    """A bar for each task, and in a reducer's a darker one for its hottest key."""
    numbers, counts = [int(task.id[2:]) for task in tasks], [_records(task) for task in tasks]
    axes.set(xlabel=noun, ylim=(0, 1.25 * max([1, *counts])))
    axes.set_title(f"Records into each {noun}" + " (dark: its hottest key)" * (noun == "reducer"), size=11)
    axes.locator_params(integer=True, min_n_ticks=1)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    if noun != "reducer":
        axes.bar(numbers, counts, color=_light("accent-tint"), edgecolor=_light("accent"), linewidth=0.6)
        return
    pale, dark = ([_light(shade(number)) for number in numbers] for shade in (tint, solid))
    axes.bar(numbers, counts, color=pale, edgecolor=dark)
    axes.bar(numbers, [task.hot_key_records for task in tasks], color=dark)
    hottest = max(tasks, key=lambda task: task.hot_key_records)
    if hottest.hot_key_records:
        at, text = (
            tasks.index(hottest),
            f"{clip(visible(brief(hottest.hot_key)), 130)}: {hottest.hot_key_records:,}",
        )
        side = ["left", "center", "right"][int(3 * (at + 0.5) / len(tasks))]
        axes.text(
            at + {"left": -0.4, "center": 0, "right": 0.4}[side], max(counts), text, ha=side, va="bottom"
        )
