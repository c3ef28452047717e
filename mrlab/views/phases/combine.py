"""Each place where the combiner ran or did not, and the shuffle bytes that it saved."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mrlab.errors import plural
from mrlab.trace.model import SegmentTrace, Trace
from mrlab.views.controls import slider
from mrlab.views.phases import parts
from mrlab.views.phases.parts import LEFT, RIGHT, Records, note, picture
from mrlab.views.phases.sort import buffer_control
from mrlab.views.subject import Subject
from mrlab.views.svg import Svg
from mrlab.views.text import task_name
from mrlab.views.view import View

EXAMPLE = "ho ho ho hi ho\nhi ho ho ha ha\nho hi hi hi ho\n"
MOST_PLACES = 10
X = 150


class Place(NamedTuple):
    name: str
    records_in: int
    segments: list[SegmentTrace]
    why_not: str

    @property
    def records_out(self) -> int:
        return sum(segment.count for segment in self.segments)


def combine_view(subject: Subject) -> View:
    return parts.editable(
        subject,
        _draw,
        sort_buffer=buffer_control(subject),
        split_size=parts.split_control(subject, least=4),
        min_spills_for_combine=slider("Min spills", subject.job.min_spills_for_combine, 2, 8),
    )


def _draw(subject: Subject, **settings: Any) -> Svg:
    subject = subject.changed(**settings)
    if not subject.job.reducers:
        return picture(parts.NO_REDUCERS.format("combining"))
    if not subject.job.combiner:
        return picture("This job has no combiner. Try job.replace(combiner=...).")
    run, plain = subject.run(), subject.changed(combiner=None).run()
    before, after = (one.counters["REDUCE_SHUFFLE_BYTES"] for one in (plain, run))
    places = list(_places(run.trace, subject.job.min_spills_for_combine))
    ran = plural(sum(not place.why_not for place in places), "place")
    effect = f"saved {before - after:,} of" if after <= before else f"added {after - before:,} to"
    svg = picture(f"The combiner ran in {ran} and {effect} {before:,} shuffle bytes")
    for y, name, one, size in (40.0, "without it", plain, before), (68.0, "with it", run, after):
        w = (RIGHT - X - 280) * size / max(before, after, 1)
        svg.text(LEFT, y + 11, f"Shuffled {name}", size=14)
        svg.rect(X, y, w, 22, "accent" if one is run else "line", radius=2)
        shuffled = plural(one.counters["REDUCE_INPUT_RECORDS"], "record")
        svg.text(X + w + 8, y + 11, f"{plural(size, 'byte')}, {shuffled}", size=14)
    columns = [
        ("where", LEFT, "start"),
        ("records in", X, "start"),
        ("in → out", 610, "middle"),
        ("records out", 680, "start"),
    ]
    y, records = parts.table(svg, 102, columns), Records(run.trace)
    most = max([1, *(max(place.records_in, place.records_out) for place in places[:MOST_PLACES])])
    for place in places[:MOST_PLACES]:
        svg.text(LEFT, y + 11, place.name, bold=True, size=14, room=X - 12)
        if place.why_not:
            svg.text(X, y + 11, f"Not run: {place.why_not}.", "muted", size=14)
            y += 32
            continue
        out = place.records_out
        svg.text(
            610, y + 11, f"{place.records_in:,} → {out:,}", size=14, anchor="middle", bold=True, room=136
        )
        if not run.trace.complete:
            for left, count in (X, place.records_in), (680, out):
                svg.rect(left, y + 3, max(2, (RIGHT - 680) * count / most), 16, "line", radius=2)
        y = 6 + max(
            records.flow(svg, X, y, 545, [id for one in place.segments for id in one.sorted], rows=2),
            records.flow(svg, 680, y, RIGHT, [id for one in place.segments for id in one.records], rows=2),
        )
    parts.left_out(svg, len(places) - MOST_PLACES, "place")
    totals = (
        f"{name} = {run.counters[name]:,}" for name in ("COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS")
    )
    note(svg, f"In all: {', '.join(totals)}.")
    if run.trace.maps and not run.trace.complete:
        parts.not_followed(svg, run.trace.maps[0])
    return svg


def _places(trace: Trace, min_spills: int) -> Iterator[Place]:
    for task in trace.maps:
        name = task_name(task.id)
        for number, spill in enumerate(task.spills):
            why_not = (
                "" if spill.segments[0].combined else "a record larger than the buffer goes straight to disk"
            )
            yield Place(f"{name}, spill {number}", spill.count, spill.segments, why_not)
        if len(task.spills) > 1:
            spilled = sum(segment.count for spill in task.spills for segment in spill.segments)
            why_not = (
                "" if task.segments[0].combined else f"{len(task.spills)} spills are fewer than {min_spills}"
            )
            yield Place(f"{name}, merge", spilled, task.segments, why_not)
