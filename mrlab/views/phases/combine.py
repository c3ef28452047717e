"""Each place where the combiner ran or did not, and the shuffle bytes that it saved."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mrlab.errors import plural
from mrlab.trace.model import SegmentTrace, Trace
from mrlab.views.controls import slider
from mrlab.views.phases import knobs
from mrlab.views.phases.layout import Cell, Label, Note, Page, Table, bar
from mrlab.views.phases.records import Records, no_reducers, not_followed
from mrlab.views.subject import Subject
from mrlab.views.text import task_name
from mrlab.views.view import View

EXAMPLE = "ho ho ho hi ho\nhi ho ho ha ha\nho hi hi hi ho\n"
MOST_PLACES = 10


class Chance(NamedTuple):
    """A place where the combiner may run."""

    name: str
    records_in: int
    segments: list[SegmentTrace]
    why_not: str
    """The reason to give if it did not."""

    @property
    def taken(self) -> bool:
        return any(segment.combined for segment in self.segments)


def combine_view(subject: Subject) -> View:
    return knobs.editable(
        subject,
        _draw,
        sort_buffer=knobs.sort_buffer(subject),
        split_size=knobs.split_size(subject, least=4),
        min_spills_for_combine=slider("Min spills", subject.job.min_spills_for_combine, 2, 8),
    )


def _draw(subject: Subject, **settings: Any) -> Page:
    subject = subject.changed(**settings)
    if not subject.job.reducers:
        return no_reducers("combining")
    if not subject.job.combiner:
        return Page("This job has no combiner. Try job.replace(combiner=...).")
    run, plain = subject.run(), subject.changed(combiner=None).run()
    before, after = (one.counters["REDUCE_SHUFFLE_BYTES"] for one in (plain, run))
    chances = list(_chances(run.trace, subject.job.min_spills_for_combine))
    ran = plural(sum(chance.taken for chance in chances), "place")
    effect = f"saved {before - after:,} of" if after <= before else f"added {after - before:,} to"
    page = Page(f"The combiner ran in {ran} and {effect} {before:,} shuffle bytes")
    bars: list[list[Cell | str]] = []
    for name, one, size, fill in ("without", plain, before, "shade"), ("with", run, after, "accent-tint"):
        told = f"{plural(size, 'byte')}, {plural(one.counters['REDUCE_INPUT_RECORDS'], 'record')}"
        bars.append([f"Shuffled {name} it", bar(told, size, max(before, after), fill)])
    records, most = Records(run.trace), max([0, *(chance.records_in for chance in chances)])
    rows = (_row(chance, records, most) for chance in chances[:MOST_PLACES])
    page.add(Table(bars), Table(rows, ["where", "records in", "in → out", "records out"]))
    page.left_out(len(chances) - MOST_PLACES, "place")
    totals = (
        f"{name} = {run.counters[name]:,}" for name in ("COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS")
    )
    return not_followed(page.note(f"In all: {', '.join(totals)}."), run.trace)


def _row(chance: Chance, records: Records, most: int) -> list[Cell]:
    name, count, out = Label(chance.name, bold=True), chance.records_in, sum(s.count for s in chance.segments)
    if not chance.taken:
        return [name, Note(f"Not run: {chance.why_not}.")]
    change = Label(f"{count:,} → {out:,}", bold=True, anchor="middle")
    if not records.trace.complete:
        return [name, bar("", count, most), change, bar("", out, most)]
    before, after = (
        [id for one in chance.segments for id in getattr(one, ids)] for ids in ("sorted", "records")
    )
    return [name, records.flow(before, rows=2), change, records.flow(after, rows=2)]


def _chances(trace: Trace, min_spills: int) -> Iterator[Chance]:
    for task in trace.maps:
        name, spills = task_name(task.id), task.spills
        for number, spill in enumerate(spills):
            why_not = "a record larger than the buffer goes straight to disk"
            yield Chance(f"{name}, spill {number}", spill.count, spill.segments, why_not)
        if len(spills) > 1:
            spilled = sum(segment.count for spill in spills for segment in spill.segments)
            why_not = f"{len(spills)} spills are fewer than {min_spills}"
            yield Chance(f"{name}, merge", spilled, task.segments, why_not)
