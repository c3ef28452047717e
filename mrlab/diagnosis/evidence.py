"""What a check hands back when two schedules disagree, and how the input for it is made small."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mrlab.diagnosis.compare import close, coarsened, decimals
from mrlab.diagnosis.lab import Lab, Outcome, outcome
from mrlab.diagnosis.sample import Record
from mrlab.errors import TaskError

SHRINKING_WORK = 250_000


@dataclass
class Evidence:
    kind: str
    stage: str
    answers: Mapping[str, Outcome | list[str]]
    """What came out under each schedule, by its description."""
    detail: str = ""
    records: list[Record] = field(default_factory=list)

    @property
    def shape(self) -> tuple[Any, ...]:
        """A smaller input must show the same fault, not some other."""
        failures = [isinstance(a, TaskError) and (type(a.__cause__), a.line) for a in self.answers.values()]
        return self.kind, self.stage, failures


Trial = Callable[[list[Record]], Evidence | None]
"""Tries two schedules on some records."""


def differ(
    one: Outcome, other: Outcome, share: float = 0, amount: float = 0, last_digit: bool = False
) -> bool:
    if isinstance(one, TaskError) or isinstance(other, TaskError):
        return isinstance(one, TaskError) != isinstance(other, TaskError)
    return not close(one, other, share, amount, last_digit)


def disagreement(
    lab: Lab, values: list[Any], one: Callable[[list[Any]], Any], other: Callable[[list[Any]], Any]
) -> tuple[Outcome, Outcome] | None:
    """What two schedules make of these values, if they differ by more than rounding.

    The order of a sum changes its last bits, and through `round` or a comparison those can change
    any digit. So a difference counts only if it remains with floats whose sums are exact.
    """
    first, second = outcome(one, values), outcome(other, values)
    if not differ(first, second):
        return None
    numbers = decimals(values)
    precision = 1e-7 if "FloatWritable" in repr((lab.map_output_types, lab.output_types)) else 1e-15
    share, amount = max(1e-10, 100 * precision), precision * max(map(abs, numbers), default=1e5)
    if not differ(first, second, share, amount, last_digit=not numbers):
        return None
    if numbers:
        exact = [outcome(run, coarsened(values, numbers)) for run in (one, other)]
        if not isinstance(exact[0], TaskError) and not differ(exact[0], exact[1], share, amount):
            return None
    return first, second


def shrunk(lab: Lab, trial: Trial, evidence: Evidence, in_time: Callable[[], bool]) -> Evidence:
    """Drop ever smaller stretches of records for as long as the fault stays: delta debugging."""
    last_work = lab.work + SHRINKING_WORK

    def shows(records: list[Record]) -> bool:
        nonlocal evidence
        if not records or lab.work > last_work or not in_time():
            return False
        found = outcome(trial, records)
        if not isinstance(found, Evidence) or found.shape != evidence.shape:
            return False
        evidence, found.records = found, records
        return True

    records = evidence.records
    any(shows(records[:count]) for count in (2, 3, 4, 7, 16, 64, 256) if count < len(records))
    size = len(evidence.records)
    while size > 1:
        size = (min(size, len(evidence.records)) + 1) // 2
        end = len(evidence.records)
        while end > 0:
            start = max(0, end - size)
            shows(evidence.records[:start] + evidence.records[end:])
            end = start
    for end in range(len(evidence.records), 0, -1):  # What has gone since may free one that had to stay.
        shows(evidence.records[: end - 1] + evidence.records[end:])
    return evidence
