"""The one door through which a trace looks at a task. Stages know nothing of it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from mrlab.errors import TaskError, brief
from mrlab.formats.readers import Place
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.context import Context
from mrlab.stages import Pair

SAMPLE_SIZE = 5
SAMPLED_TASKS = 50


class Sample(NamedTuple):
    """A record as short text. `stage` is "read", "mapper" or "reducer"."""

    stage: str
    key: str
    value: str
    leads_to: tuple[Any, ...] = ()
    """The key itself, to follow. For a record that was read, the first key that it gave, if any."""
    place: Place | None = None


class Watch:
    """A task passes each stream through here. This one notes the first few records, and then costs nothing."""

    noted: Any = None
    """Anything more that a watch wants to send home with the attempt's report."""

    def begin(self, context: Context) -> list[Sample]:
        """An attempt starts. The list will hold its samples."""
        self.context = context
        self.sample_size = SAMPLE_SIZE if int(context.task_id[2:]) < SAMPLED_TASKS else 0
        self.samples: list[Sample] = []
        return self.samples

    def inputs(self, role: str, inputs: Iterator[Pair]) -> Iterator[Pair]:
        """Records on their way into the "mapper", or (key, values) into the "combiner" or "reducer"."""
        return chain(self._first_read(inputs), inputs) if role == "mapper" else inputs

    def outputs(self, role: str, records: Iterator[Any], collector: Any) -> Iterator[Any]:
        """What that code yields, as tuples that start with key and value. The collector has their `types`."""
        return records if role == "combiner" else chain(self._first_made(role, records, collector), records)

    def sorted(self, items: Iterable[tuple[Any, list[Any]]], types: Types, to: Segment) -> Iterable[Any]:
        """Each key of one partition of a spill, with its values, on their way to the combiner."""
        return items

    def merged(
        self, records: Iterator[Pair], types: Types, to: Segment, sources: list[Segment] | None
    ) -> Iterator[Pair]:
        """Sorted records on their way to a segment or a reducer: from these segments, or else from the buffer."""
        return records

    def locate(self, error: TaskError) -> str:
        """The input behind the record that a combiner, reducer or key function failed on, if known."""
        return ""

    def _first_read(self, records: Iterator[Pair]) -> Iterator[Pair]:
        for record in islice(records, self.sample_size):
            self.samples.append(_sample("read", record, (), self.context.cursor.place()))
            yield record

    def _first_made(self, role: str, records: Iterator[Any], collector: Any) -> Iterator[Any]:
        """Records that gave pairs are a better sample than the first, which may be blank lines."""
        fruitful: list[Sample] = []
        last = None
        for number, record in enumerate(islice(records, 40 * self.sample_size)):
            if number < self.sample_size:
                self.samples.append(_sample(role, record, record[:1]))
            if (
                role == "mapper"
                and (read := collector.record) is not last
                and read
                and len(fruitful) < SAMPLE_SIZE
            ):
                fruitful.append(_sample("read", last := read, record[:1], self.context.cursor.place()))
            yield record
        if fruitful:
            self.samples[:] = fruitful + [one for one in self.samples if one.stage != "read"]


def _sample(stage: str, record: Any, leads_to: tuple[Any, ...], place: Place | None = None) -> Sample:
    key, value = (brief(side[:200] if isinstance(side, bytes) else side) for side in record[:2])
    return Sample(stage, key, value, leads_to, place)
