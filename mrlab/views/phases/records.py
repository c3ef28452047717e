"""A trace's records as chips, and the captions that stand in for records."""

from collections import defaultdict

from mrlab.trace.model import Ids, Trace
from mrlab.views.phases.layout import Chip, Flow, Page
from mrlab.views.text import task_name
from mrlab.views.writes import writes

MOST_IN_ORDER = 100


def not_followed(page: Page, trace: Trace, task: int = 0) -> Page:
    """What a run has in place of its records, if it was too large to trace."""
    if trace.maps and not trace.complete:
        page.note("This run was too large to follow record by record, so its totals are drawn, and a sample.")
        mapper = trace.maps[task]
        if sample := [f"({one.key}, {one.value})" for one in mapper.samples if one.stage == "mapper"]:
            page.note(f"The first records from {task_name(mapper.id)}: {', '.join(sample)}", "ink")
    return page


class Records:
    """A click lights a record wherever it is drawn, and across any combiner."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._made: dict[int, Ids] = defaultdict(list)
        for segment in (one for task in trace.maps for write in writes(task) for one in write.segments):
            for call in segment.calls:
                self._made.update(dict.fromkeys(call.inputs, call.outputs[:8]))

    def chip(self, id: int) -> Chip:
        record = self.trace.records[id]
        later = [id, *self._made[id], *(last for made in self._made[id] for last in self._made[made])]
        tags = [f"is{id}", *(f"into{other}" for other in later)]
        lights = [f"into{id}", *(f"is{other}" for other in later)]
        return Chip((record.key, record.value), record.partition, tags, lights)

    def flow(self, ids: Ids, rows: int = 1) -> Flow:
        """Of many sorted records, some from all along: the first few would often share one key."""
        if len(ids) <= MOST_IN_ORDER:
            return Flow(map(self.chip, ids), len(ids), rows)
        return Flow(map(self.chip, ids[:: len(ids) // (3 * rows) + 1]), len(ids), rows, "among these")
