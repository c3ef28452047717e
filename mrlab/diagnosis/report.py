"""What `diagnose` returns."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from mrlab.errors import plural
from mrlab.judge.cards import AMBER, GREEN, GREY, Card
from mrlab.stages import Pair


class Answer(NamedTuple):
    """What came out under one schedule."""

    label: str
    lines: list[str]


@dataclass(kw_only=True, repr=False)
class Finding(Card):
    kind: str
    stage: str
    rule: str
    fix: str
    detail: str
    records: list[Pair]
    """The input, shrunk to a few records that still show the fault."""
    answers: list[Answer]


class Advice(str):
    """A sentence or two, with a `kind`."""

    kind: str

    def __new__(cls, kind: str, text: str) -> Self:
        advice = super().__new__(cls, text)
        advice.kind = kind
        return advice

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return Advice, (self.kind, str(self))


@dataclass(repr=False)
class Report:
    findings: list[Finding] = field(default_factory=list)
    """The faults found: none for a sound job."""
    advice: list[Advice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was not checked."""
    checked: int = 0
    """How many input records the job was tried on."""
    sampled: bool = False
    finished: bool = True
    """False if checks were left out that the job needs. The notes say why."""

    def leave_out(self, note: str) -> None:
        self.finished = False
        self.notes.append(note)

    @property
    def summary(self) -> str:
        if not (self.finished or self.findings):
            return "The job could not be checked in full."
        found = plural(len(self.findings), "finding") if self.findings else "No findings"
        records = ("a sample of " if self.sampled else "") + plural(self.checked, "record")
        return f"{found} on {records}." if self.checked else f"{found}."

    def _cards(self) -> list[Card]:
        all_clear = self.finished and self.checked and not (self.findings or self.advice)
        return [
            Card(self.summary, colour=GREEN if all_clear else GREY),
            *self.findings,
            *(Card(colour=AMBER, facts={"Advice": advice}) for advice in self.advice),
            *(Card(colour=GREY, facts={"Note": note}) for note in self.notes),
        ]

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self._cards()))

    def _repr_html_(self) -> str:
        return "".join(card._repr_html_() for card in self._cards())
