"""The one door through which a trace looks at a task. Stages know nothing of it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from mrlab.errors import TaskError, brief
from mrlab.io.batch import Batch, Pair
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.context import Context
from mrlab.stages.emit import Emitter

SAMPLE_SIZE = 5
SAMPLED_TASKS = 50


class Sample(NamedTuple):
    """A record as short text. `stage` is "read", "mapper" or "reducer"."""

    stage: str
    key: str
    value: str


class Watch:
    """A task passes each stream through here. This one notes the first few records and touches nothing."""

    careful = False
    """Whether each pair is to be checked the moment it is yielded."""

    def begin(self, context: Context) -> list[Sample]:
        """An attempt starts. The list will hold its samples."""
        self.context = context
        self.sample_size = SAMPLE_SIZE if int(context.task_id[2:]) < SAMPLED_TASKS else 0
        self.samples: list[Sample] = []
        return self.samples

    def inputs(self, inputs: Iterator[Pair], emitter: Emitter) -> Iterator[Pair]:
        """Records on their way into a mapper, or groups into a combiner or reducer."""
        if emitter.stage != "mapper":
            return inputs
        return chain((self._note("read", pair) for pair in islice(inputs, self.sample_size)), inputs)

    def outputs(self, batches: Iterator[Batch], emitter: Emitter) -> Iterator[Batch]:
        """What a mapper, combiner or reducer yields."""
        if emitter.stage != "combiner":
            for batch in islice(batches, 1):
                for pair in islice(zip(*batch), self.sample_size):
                    self._note(emitter.stage, pair)
                yield batch
        yield from batches

    def moved(
        self, batches: Iterator[Batch], types: Types, to: Segment, sources: Iterable[Segment] | None = None
    ) -> Iterator[Batch]:
        """Records merged from `sources`, or else sorted from the buffer, on their way to a segment."""
        return batches

    def locate(self, error: TaskError) -> str:
        """The input behind the record that a combiner, reducer or partitioner failed on, if known."""
        return ""

    def _note(self, stage: str, pair: Pair) -> Pair:
        texts: Any = (brief(side[:200] if isinstance(side, bytes) else side) for side in pair)
        self.samples.append(Sample(stage, *texts))
        return pair
