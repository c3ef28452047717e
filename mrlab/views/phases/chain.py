"""A chain of jobs, and what each of them shuffled."""

from collections.abc import Sequence

from mrlab.errors import plural
from mrlab.job.run import Run
from mrlab.runtime.counters import FRAMEWORK
from mrlab.views.phases.layout import Label, Page, Row, Table, bar
from mrlab.views.text import name_of

MOST_ROUNDS = 40
MOST_COUNTERS = 2


def chain_picture(runs: Sequence[Run]) -> Page:
    sizes = [run.counters["REDUCE_SHUFFLE_BYTES"] for run in runs]
    counts = [run.counters["REDUCE_INPUT_RECORDS"] for run in runs]
    page = Page(
        f"{plural(len(runs), 'job')} shuffled {plural(sum(counts), 'record')}, {plural(sum(sizes), 'byte')} in all"
    )
    own = list(dict.fromkeys(name for run in runs for name in run.counters if name[0] != FRAMEWORK))
    rows: list[Row] = []
    for at, run in enumerate(runs[:MOST_ROUNDS]):
        mappers = " | ".join(dict.fromkeys(name_of(task.mapper) for task in run.trace.maps if task.mapper))
        steps = [name_of(step) for step in (run.job.combiner, run.job.reducer) if step and run.job.reducers]
        code = " → ".join(filter(None, [mappers, *steps])) or "identity"
        shuffled = f"{plural(counts[at], 'record')}, {plural(sizes[at], 'byte')}"
        rows.append([
            Label(f"round {at + 1}", bold=True), Label(code, mono=True), run.counters["MAP_INPUT_RECORDS"],
            bar(shuffled if run.job.reducers else "none: map-only", sizes[at], max(sizes), "accent-tint"),
            sum(task.yielded for task in run.trace.reduces or run.trace.maps),
            *(run.counters[name] for name in own[:MOST_COUNTERS]),
        ])  # fmt: skip
    heads = ["job", "code", "records in", "shuffled", "records out"]
    page.add(Table(rows, heads + [name for _, name in own[:MOST_COUNTERS]]))
    return page.left_out(len(runs) - len(rows), "round").left_out(len(own) - MOST_COUNTERS, "counter")
