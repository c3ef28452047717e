"""What `diagnose` returns, and its text."""

import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from mrlab.errors import brief, plural
from mrlab.stages import Pair

SHOWN_LINES = 12


class Answer(NamedTuple):
    """What came out under one schedule."""

    label: str
    lines: list[str]
    differing: frozenset[str] = frozenset()
    """The lines that the other answer lacks."""


@dataclass(frozen=True)
class Finding:
    kind: str
    stage: str
    title: str
    rule: str
    fix: str
    detail: str
    code: str
    """Where the learner's code for that stage begins."""
    records: list[Pair]
    """The input, shrunk to a few records that still show the fault."""
    files: list[str]
    """The name of each record's file."""
    answers: list[Answer]

    @property
    def input(self) -> Answer:
        lines = [
            f"{file}: ({brief(key)}, {brief(value)})" for file, (key, value) in zip(self.files, self.records)
        ]
        return Answer(f"Input, shrunk to {plural(len(lines), 'record')}", shortened(lines))

    @property
    def facts(self) -> dict[str, str]:
        stage = f"{self.stage} ({self.code})" if self.code else self.stage
        facts = {"Stage": stage, "Cause": self.detail, "Rule": self.rule, "Fix": self.fix}
        return {name: fact for name, fact in facts.items() if fact}

    def __str__(self) -> str:
        lines = [self.title]
        for answer in [self.input] * bool(self.records) + self.answers:
            lines += [f"  {answer.label}:", *(f"    {line}" for line in answer.lines)]
        return "\n".join(lines + [_wrapped(f"{name}: {fact}", "  ") for name, fact in self.facts.items()])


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
        found = plural(len(self.findings), "finding") if self.findings else "No findings"
        if not (self.finished or self.findings):
            return "The job could not be checked in full."
        records = f" on {'a sample of ' * self.sampled}{plural(self.checked, 'record')}" * bool(self.checked)
        return f"{found}{records}."

    def __repr__(self) -> str:
        blocks = [self.summary, *(f"{number}. {finding}" for number, finding in enumerate(self.findings, 1))]
        blocks += [_wrapped(f"Advice: {advice}") for advice in self.advice]
        return "\n\n".join(blocks + [_wrapped(f"Note: {note}") for note in self.notes])

    def _repr_html_(self) -> str:
        from mrlab.diagnosis.page import page

        return page(self)


def shortened(lines: list[str]) -> list[str]:
    more = len(lines) - SHOWN_LINES
    return lines[:SHOWN_LINES] + [f"… and {more:,} more"] * (more > 0)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
    )
