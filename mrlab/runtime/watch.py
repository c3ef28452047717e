"""The one door through which a trace looks at a task. Stages know nothing of it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from mrlab.errors import TaskError, brief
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


class Watch:
    """A task passes each stream through here. This one notes the first few records, and then costs nothing."""

    def begin(self, context: Context) -> list[Sample]:
        """An attempt starts. The list will hold its samples."""
        self.context = context
        self.sample_size = SAMPLE_SIZE if int(context.task_id[2:]) < SAMPLED_TASKS else 0
        self.samples: list[Sample] = []
        return self.samples

    def inputs(self, role: str, inputs: Iterator[Pair]) -> Iterator[Pair]:
        """Records on their way into the "mapper", or (key, values) into the "combiner" or "reducer"."""
        return self._sampled("read", inputs) if role == "mapper" else inputs

    def outputs(self, role: str, records: Iterator[Any], collector: Any) -> Iterator[Any]:
        """What that code yields, as (key, value, size). By then the collector has their `types`."""
        return records if role == "combiner" else self._sampled(role, records)

    def sorted(self, items: Iterable[tuple[Any, list[Any]]], types: Types, to: Segment) -> Iterable[Any]:
        """Each key of one partition of a spill, with its values, on their way to the combiner or the segment."""
        return items

    def merged(
        self, records: Iterator[Pair], types: Types, to: Segment, sources: list[Segment]
    ) -> Iterator[Pair]:
        """Records from several segments, on their way to a map's output or to a reducer."""
        return records

    def locate(self, error: TaskError) -> str:
        """The input behind the record that a combiner, reducer or key function failed on, if known."""
        return ""

    def _sampled(self, stage: str, records: Iterator[Any]) -> Iterator[Any]:
        def note(record: Any) -> Any:
            key, value = (brief(side[:200] if isinstance(side, bytes) else side) for side in record[:2])
            self.samples.append(Sample(stage, key, value))
            return record

        return chain(map(note, islice(records, self.sample_size)), records)
