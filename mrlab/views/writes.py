"""What a map task writes to disk."""

from typing import NamedTuple

from mrlab.trace.model import SegmentTrace, TaskTrace


class Write(NamedTuple):
    """A spill, or the merge of a task's spills: a place where the combiner may run."""

    name: str
    given: int
    segments: list[SegmentTrace]

    @property
    def stored(self) -> int:
        return sum(segment.count for segment in self.segments)

    @property
    def combined(self) -> bool:
        return any(segment.combined for segment in self.segments)


def writes(task: TaskTrace) -> list[Write]:
    """Its spills in order, then their merge if there are several."""
    spills = [Write(f"spill {n}", spill.count, spill.segments) for n, spill in enumerate(task.spills)]
    return spills + [Write("merge", sum(one.stored for one in spills), task.segments)] * (len(spills) > 1)
