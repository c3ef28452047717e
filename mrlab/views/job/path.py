"""Draw one key's path: from its input records, through map tasks and spills, to the call that wrote it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mrlab.errors import plural
from mrlab.job.follow import Leg, follow
from mrlab.job.run import Run
from mrlab.trace.follower import FEW, Line, Step
from mrlab.trace.model import TaskTrace
from mrlab.views.job.files import as_written
from mrlab.views.job.layout import PITCH, ROW, WIDTH
from mrlab.views.job.story import spoken
from mrlab.views.palette import solid
from mrlab.views.svg import Svg
from mrlab.views.text import clip, label, task_name, width

MOST_LANES = 3
LEFT, TEXT, PAIR, EDGE, REDUCER, RIGHT = 14, 236, 646, 806, 872, WIDTH - 14
"""Where each column begins."""
_CHANGED = {
    "input": "The input has changed since the run.",
    "code": "The job now gives another answer: its code or a variable that it reads has changed, or it is random.",
}


class PathPicture(Svg):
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
        changes = dict.fromkeys(leg.changed for leg in self.legs if leg.changed)
        super().__init__(title + "".join(f" (the {what} has changed)" for what in changes), WIDTH)
        self.text(8, 16, title, size=18, bold=True)
        for what in changes:
            self.paragraph(8, self.height + 6, f"{_CHANGED[what]} This is the path as it is now.", "bad")
        for number, leg in enumerate(self.legs, 1):
            if len(self.legs) > 1:
                self.text(8, self.height + 8, f"Job {number} of {len(self.legs)}", "accent", bold=True)
            self._leg(leg)

    @property
    def scene(self) -> dict[str, Any]:
        return super().scene | {"isPath": True}

    def sources(self) -> list[tuple[Path, int]]:
        if self.run.drawn_trace.complete and not self.legs[-1].earlier:
            return self.run.drawn_trace.sources(self.key)
        return sorted((path, at) for path, offsets in self.files if self.written for at in offsets)

    def _leg(self, leg: Leg) -> None:
        order = {file.path: number for number, file in enumerate(leg.trace.files)}
        maps = [task for task in leg.trace.maps if task.noted.mapped]
        maps.sort(key=lambda task: [(order.get(path, 0), at[0]) for path, at in task.noted.offsets.items()])
        reduces = [task for task in leg.trace.reduces if task.noted.steps or task.noted.written.count]
        y = top = self.height
        exits = []
        for task in maps[:MOST_LANES]:
            y = self._map(task, y, FEW // min(len(maps), MOST_LANES))
            exits.append((y - 22, [task]))
        if rest := maps[MOST_LANES:]:
            read = plural(sum(task.noted.read for task in rest), "record")
            mapped = plural(sum(task.noted.mapped for task in rest), "pair")
            self.more(8, y, EDGE - 8, f"+ {plural(len(rest), 'more map task')}: {read} gave {mapped}")
            exits.append((y + ROW / 2, rest))
        for task in reduces[:MOST_LANES]:
            number, end, bend = int(task.id[2:]), top + 2.5 * PITCH, (EDGE + REDUCER) / 2
            for y, senders in exits:
                if any(number in step.partitions for one in senders for step in one.noted.steps.values()):
                    self.path(f"M{EDGE} {y}C{bend} {y} {bend} {end} {REDUCER} {end}", solid(number), thick=2)
            top = self._reducer(task, top, FEW // min(len(reduces) + 1, MOST_LANES + 1), leg)
        if rest := reduces[MOST_LANES:]:
            written = sum(task.noted.written.count for task in rest)
            self.more(REDUCER, top, RIGHT - REDUCER, f"+ {plural(len(rest), 'reducer')}, writing {written:,}")
        if any(task.noted.in_cleanup for task in maps + reduces):
            text = (
                "What a task yields after its last input, as in cleanup(), may owe something to every input."
            )
            self.paragraph(8, self.height + 6, text, "muted")

    def _map(self, task: TaskTrace, top: float, rows: int) -> float:
        noted, lines = task.noted, task.noted.lines[:rows]
        unseen = noted.read - len(lines)
        self.rect(8, top, EDGE - 8, height := PITCH * (2 + len(lines) + bool(unseen)) + 8, radius=7)
        records = plural(task.counters["MAP_INPUT_RECORDS"], "record")
        x = LEFT + 8 + self.text(LEFT, top + 13, task_name(task.id), bold=True)
        self.text(
            x, top + 13, f"{noted.read:,} of its {records} gave {plural(noted.mapped, 'pair')}", "muted"
        )
        y = top + 2
        for line in lines:
            self._line(line, y := y + PITCH)
        if unseen:
            self.more(TEXT, y := y + PITCH, PAIR - TEXT - 12, f"+ {plural(unseen, 'more record')}")
            pairs = noted.mapped - sum(line.made.count for line in lines)
            self.more(PAIR, y, EDGE - PAIR - 6, f"+ {plural(pairs, 'pair')}")
        steps, y = list(noted.steps.items()), y + PITCH + 2
        if task.part:
            self.text(
                LEFT,
                y + ROW / 2,
                f"Written straight to {task.file_of(max(0, noted.first_written - 1))[0]}",
                size=14,
                room=EDGE - LEFT,
            )
        share = (EDGE - LEFT) / (2 if len(steps) < 3 else 3)
        for at, (name, step) in enumerate(steps if len(steps) <= 3 else [steps[0], steps[-1]]):
            self._step(LEFT + at * share * (1 + (len(steps) > 3)), y, share - 12, name, step)
        if len(steps) > 3:
            pairs = sum(step.buffered for _, step in steps[1:-1])
            self.more(LEFT + share, y, share - 12, f"+ {len(steps) - 2:,} more spills: {pairs:,} pairs")
        return top + height + 6

    def _line(self, line: Line, y: float) -> None:
        """Its place, its text with the key marked, and what the mapper made of it."""
        middle, room, name, offset = y + ROW / 2, PAIR - TEXT - 20, line.place.piece.name, line.place.start
        text = whole = label(line.value) if line.key == offset else f"{label(line.key)}  {label(line.value)}"
        word = label(line.made.first[0][0] if line.made.first else self.key)
        if (at := _find(word, text)) > 20 and width(text[:at] + word + "…", 14, mono=True) > room:
            text = "…" + text[at - 16 :]
        text = clip(text, room, 14, mono=True)
        with self.group(tip=f"{name}, offset {offset}: {whole}"):
            used = self.text(TEXT - 6, middle, f"byte {offset:,}", "muted", size=13, anchor="end")
            self.text(LEFT, middle, name, size=13, room=TEXT - LEFT - used - 12)
            self.rect(TEXT, y, room + 8, ROW, "paper", "line", radius=3)
            if (at := _find(word, text)) >= 0:
                x, w = TEXT + 4 + width(text[:at], 14, mono=True), width(word, 14, mono=True)
                self.path(f"M{x:.1f} {y + 2}h{w:.1f}v{ROW - 4}H{x:.1f}z", None, "mark")
            self.text(TEXT + 4, middle, text, size=14, mono=True, room=room)
        self._pairs(PAIR, y, EDGE - PAIR - 6, line.made.first[:1], line.made.count, beside=True)

    def _step(self, x: float, y: float, w: float, name: str, step: Step) -> None:
        """A spill or the merge, with what any combiner call made there."""
        name = name.replace("spill", "spill ").replace("output", "merge")
        said = f"{name}: {plural(step.buffered or step.given.count, 'pair')}"
        said += (" → combiner →" if w > 300 else " →") * bool(step.calls)
        used = 5 + self.text(x, y + ROW / 2, said, size=14, room=w - 30)
        made, partition = step.made, step.partitions[0]
        self._pairs(x + used, y, min(w - used, 190), made.first[:1], made.count, partition, beside=True)

    def _reducer(self, task: TaskTrace, top: float, rows: int, leg: Leg) -> float:
        noted, number, w = task.noted, int(task.id[2:]), RIGHT - REDUCER
        step = noted.steps["input"]
        given, out = step.given, noted.written if noted.written.count else step.made
        y = top + PITCH * (2 + min(given.count, rows + 1))
        height = y - top + PITCH * (1 + min(out.count, rows + 1)) + 8
        self.rect(REDUCER - 6, top, w + 12, height, "panel", solid(number), radius=7)
        self.text(REDUCER, top + 13, task_name(task.id), bold=True)
        calls = f"{plural(step.calls, 'call')} with {plural(given.count, 'value')}"
        self.text(REDUCER, top + 11 + PITCH, calls, "muted", size=14)
        self._pairs(REDUCER, top + 2 * PITCH, w, given.first[:rows], given.count, number)
        name, before = task.file_of(max(0, noted.first_written - 1))
        where = f"{name}, record {before + 1:,}" if noted.written.count else str(task.part)
        where = f"first in {name}" if task.routes and noted.written.count > 1 else where
        self.text(REDUCER, y + 14, where if out.count else "It wrote nothing.", size=14, bold=True, room=w)
        texts = [
            as_written(pair, leg.run.job.output_format, leg.run.drawn_trace) for pair in out.first[:rows]
        ]
        self._pairs(REDUCER, y + PITCH + 3, w, texts, out.count)
        return top + height + 6

    def _pairs(
        self, x: float, y: float, w: float, pairs: Sequence[Any], count: int,
        partition: int | None = None, beside: bool = False,
    ) -> None:  # fmt: skip
        """Some of `count` pairs, and below or beside them how many more there are."""
        if (more := count - len(pairs)) and beside:
            w -= 4 + self.text(x + w, y + ROW / 2, f"+{more:,}", "muted", size=13, anchor="end")
        elif more:
            self.more(x, y + PITCH * len(pairs), w, f"+ {more:,} more")
        for row, pair in enumerate(pairs):
            with self.group(tip="  →  ".join(map(label, pair))):
                self.chip(x, y + PITCH * row, w, *pair, partition=partition, h=ROW)


def _find(word: str, text: str) -> int:
    """Where the word stands in the text, in any case: alone if it does anywhere, or else inside another."""
    pattern = re.escape(word)
    found = re.search(rf"(?i)(?<!\w){pattern}(?!\w)", text) or re.search(f"(?i){pattern}", text)
    return found.start() if found else -1
