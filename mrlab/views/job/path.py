"""Draw one key's path: from its input records, through map tasks and spills, to the call that wrote it."""

import re
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from mrlab.errors import plural
from mrlab.job.follow import Leg, follow
from mrlab.job.run import Run
from mrlab.trace.follower import FEW, Line, Pairs, Step
from mrlab.trace.model import TaskTrace
from mrlab.views.job.files import as_written
from mrlab.views.palette import solid
from mrlab.views.phases.layout import SIZE, Cell, Chip, Flow, Label, Note, Page, Row, Table, stack
from mrlab.views.svg import CHIP, Svg
from mrlab.views.text import label, spoken, task_name, width

MOST_TASKS = 3


class PathPicture(Page):
    def __init__(self, run: Run, key: Any) -> None:
        self.run, self.key, self.legs = run, key, follow(run, key)
        last = self.legs[-1].trace
        self.written = sum(task.noted.written.count for task in last.reduces or last.maps)
        self.files = [entry for leg in self.legs for entry in leg.first_offsets()]
        read = plural(sum(len(offsets) for _, offsets in self.files), "input record")
        files = plural(len({path for path, _ in self.files}), "file")
        title = f"{spoken(key)}: {plural(self.written, 'output record')}, from {read} in {files}"
        if not self.written:
            mapped = sum(task.noted.mapped for task in last.maps)
            title = f"{spoken(key)} is in no output record; the mapper yielded it {plural(mapped, 'time')}"
        changes = " ".join(dict.fromkeys(leg.changed for leg in self.legs if leg.changed))
        super().__init__(title + " (changed since the run)" * bool(changes))
        if changes:
            self.note(f"{changes} This is the path as it is now.", "bad")
        for number, leg in enumerate(self.legs, 1):
            if len(self.legs) > 1:
                self.add(Label(f"Job {number} of {len(self.legs)}", "accent", bold=True))
            self._leg(leg)

    @property
    def scene(self) -> dict[str, Any]:
        return super().scene | {"isPath": True}

    def sources(self) -> list[tuple[Path, int]]:
        if self.run.drawn_trace.complete and not self.legs[-1].earlier:
            return self.run.drawn_trace.sources(self.key)
        return sorted((path, at) for path, offsets in self.files if self.written for at in offsets)

    def _leg(self, leg: Leg) -> None:
        maps = [task for task in leg.trace.maps_in_file_order if task.noted.mapped]
        reduces = [task for task in leg.trace.reduces if task.noted.steps or task.noted.written.count]
        self.add(*(_map(task, FEW // min(len(maps), MOST_TASKS)) for task in maps[:MOST_TASKS]))
        if rest := maps[MOST_TASKS:]:
            read = plural(sum(task.noted.read for task in rest), "record")
            mapped = plural(sum(task.noted.mapped for task in rest), "pair")
            self.note(f"+ {plural(len(rest), 'more map task')}: {read} gave {mapped}")
        self.add(*(_reducer(task, leg.run) for task in reduces[:MOST_TASKS]))
        if rest := reduces[MOST_TASKS:]:
            written = sum(task.noted.written.count for task in rest)
            self.note(f"+ {plural(len(rest), 'more reducer')}, writing {written:,}")
        if any(task.noted.in_cleanup for task in maps + reduces):
            self.note("What a task yields at its end, as in cleanup(), may owe something to every input.")


@dataclass
class _Task(Cell):
    """A frame around what one task did."""

    task: TaskTrace
    remark: str
    body: Cell

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        head = Table([[Label(task_name(self.task.id), bold=True), Note(self.remark)]])
        bottom = stack(head, self.body).draw(svg, x + 8, y + 3, w - 16) + 2
        outline = solid(None if self.task.split else self.task.number)
        svg.rect(x, y, w, bottom - y, "none", outline, radius=7, thick=1.5)
        return bottom + 2


@dataclass
class _Marked(Label):
    """An input record's text, with the word marked that became a key. A long one starts shortly before that."""

    word: str = ""

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        word = re.escape(self.word)  # As a word of its own if it is one anywhere, or else inside another.
        found = re.search(rf"(?i)(?<!\w){word}(?!\w)", self.text) or re.search(f"(?i){word}", self.text)
        before, rest = (self.text[: found.start()], self.text[found.start() :]) if found else ("", self.text)
        if width(f"{before}{self.word}…", SIZE, True) > w:
            before = "…" * bool(before[12:]) + before[-12:]
        left = width(before, SIZE, True)
        marked = min(width(self.word, SIZE, True), w - left) if found else 0
        svg.path(f"M{x + left:.1f} {y + 1}h{marked:.1f}v{CHIP - 2}h{-marked:.1f}z", None, "mark")
        return Label(before + rest, mono=True).draw(svg, x, y, w)


def _record(line: Line) -> Row:
    place, key, value, made = line
    text = label(value) if key == place.start else f"{label(key)}  {label(value)}"
    marked = _Marked(text, mono=True, most=520, word=label(made.first[0][0]) if made.first else "")
    return [place.piece.name, f"byte {place.start:,}", marked, _chips(made)]


def _chips(pairs: Pairs, partition: int | None = None) -> Flow:
    return Flow((Chip(pair, partition) for pair in pairs.first), pairs.count)


def _step(name: str, step: Step) -> Row:
    """A spill or the merge, with what any combiner call made there."""
    name = name.replace("spill", "spill ").replace("output", "merge")
    said = f"{name}: {plural(step.buffered or step.given.count, 'pair')}"
    return [f"{said} → combiner →", _chips(step.made, step.partition)] if step.calls else [said]


def _map(task: TaskTrace, most: int) -> Cell:
    """Some input records with the pairs that each gave, and then the spills and the merge."""
    noted, lines = task.noted, task.noted.lines[:most]
    remark = f"{noted.read:,} of its {plural(task.given, 'record')} gave {plural(noted.mapped, 'pair')}"
    if task.part:
        remark += f", written straight to {task.file_of(max(0, noted.first_written - 1))[0]}"
    remark += f" ({noted.read - len(lines):,} of those records not drawn)" * (len(lines) < noted.read)
    steps = list(noted.steps.items())
    cells = [_step(name, step) for name, step in steps[:1] + steps[1:][-1:]]
    if between := [step.buffered for _, step in steps[1:-1]]:
        cells.insert(1, [f"+ {plural(len(between), 'more spill')}: {plural(sum(between), 'pair')}"])
    return _Task(task, remark, stack(Table(map(_record, lines)), Table([list(chain(*cells))])))


def _reducer(task: TaskTrace, run: Run) -> Cell:
    noted, step = task.noted, task.noted.steps.get("input") or Step(task.number)
    out, where = step.made, str(task.part) if step.made.count else "It wrote nothing."
    if noted.written.count:
        out, (name, before) = noted.written, task.file_of(noted.first_written - 1)
        where = f"from {name}, record {before + 1:,}" if out.count > 1 else f"{name}, record {before + 1:,}"
    lines = Pairs(out.count, [as_written(pair, run.job.output_format, run.drawn_trace) for pair in out.first])
    body = stack(_chips(step.given, task.number), Table([[Label(where, bold=True), _chips(lines)]]))
    return _Task(task, f"{plural(step.calls, 'call')} with {plural(step.given.count, 'value')}", body)
