"""Each place where the combiner ran or did not, and the shuffle bytes that it saved."""

from mrlab.errors import plural
from mrlab.trace.model import TaskTrace
from mrlab.views.phases.layout import Cell, Label, Note, Page, Table, bar
from mrlab.views.phases.records import Records, not_followed
from mrlab.views.subject import Subject
from mrlab.views.text import task_name
from mrlab.views.writes import Write, writes

EXAMPLE = "ho ho ho hi ho\nhi ho ho ha ha\nho hi hi hi ho\n"
MOST_PLACES = 10
TOTALS = "COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS"


def draw(subject: Subject) -> Page:
    if not subject.job.reducers:
        return Page("With 0 reducers there is no combining: each map task writes its own part file.")
    if not subject.job.combiner:
        return Page("This job has no combiner. Try job.replace(combiner=...).")
    run, plain = subject.run(), subject.changed(combiner=None).run()
    before, after = (one.counters["REDUCE_SHUFFLE_BYTES"] for one in (plain, run))
    places = [(task, write) for task in run.trace.maps for write in writes(task)]
    ran = plural(sum(write.combined for _, write in places), "place")
    effect = f"saved {before - after:,} of" if after <= before else f"added {after - before:,} to"
    page = Page(f"The combiner ran in {ran} and {effect} {before:,} shuffle bytes")
    bars: list[list[Cell | str]] = []
    for name, one, size, fill in ("without", plain, before, "shade"), ("with", run, after, "accent-tint"):
        told = f"{plural(size, 'byte')}, {plural(one.counters['REDUCE_INPUT_RECORDS'], 'record')}"
        bars.append([f"Shuffled {name} it", bar(told, size, max(before, after), fill)])
    records = Records(run.trace)
    rows = (_row(*place, records, subject.job.min_spills_for_combine) for place in places[:MOST_PLACES])
    page.add(Table(bars), Table(rows, ["where", "records in", "in → out", "records out"]))
    page.left_out(len(places) - MOST_PLACES, "place")
    totals = (f"{name} = {run.counters[name]:,}" for name in TOTALS)
    return not_followed(page.note(f"In all: {', '.join(totals)}."), run.trace)


def _row(task: TaskTrace, write: Write, records: Records, min_spills: int) -> list[Cell]:
    name, count, out = Label(f"{task_name(task.id)}, {write.name}", bold=True), write.given, write.stored
    if not write.combined and write.name == "merge":
        return [name, Note(f"Not run: {len(task.spills)} spills are fewer than {min_spills}.")]
    if not write.combined:
        return [name, Note("Not run: a record larger than the buffer goes straight to disk.")]
    change = Label(f"{count:,} → {out:,}", bold=True, anchor="middle")
    if not records.trace.complete:
        return [name, bar("", count, max(count, out)), change, bar("", out, max(count, out))]
    before = [id for segment in write.segments for id in segment.sorted]
    after = [id for segment in write.segments for id in segment.records]
    return [name, records.flow(before, rows=2), change, records.flow(after, rows=2)]
