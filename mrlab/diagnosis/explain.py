"""From evidence to a finding that reads the same every time."""

import re
from collections import Counter
from typing import Any

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.report import SHOWN_LINES, Answer, Finding, shortened
from mrlab.diagnosis.rules import RULES
from mrlab.errors import TaskError, first_line

LONGEST_LINE = 160
_WORD = re.compile(r"([\w.:+-]+)")
_METHODS = {
    "mapper": "map",
    "combiner": "reduce",
    "reducer": "reduce",
    "record reader": "create_record_reader",
}


def explain(job: Any, evidence: Evidence, repeats: bool = True) -> Finding:
    """If the evidence does not repeat, the values that vary, such as times and uuids, are left out."""
    outputs = list(evidence.answers.values())
    texts = [_lines(output) for output in outputs]
    differing: Any = [[], []]
    if len(outputs) == 2 and all(isinstance(output, list) for output in outputs):
        if not repeats and len(texts[0]) == len(texts[1]):
            texts = [list(side) for side in zip(*map(_masked, *texts))]
        one, other = map(Counter, texts)
        differing = [one - other, other - one]
    answers = []
    for label, lines, own in zip(evidence.answers, texts, map(set, differing)):
        if len(lines) > SHOWN_LINES:
            lines = sorted(lines, key=lambda line: line not in own)
        shown = shortened(lines) or ["(nothing)"]
        answers.append(Answer(label, list(map(_cut, shown)), frozenset(map(_cut, own.intersection(shown)))))
    code = getattr(job, "input_format" if evidence.stage == "record reader" else evidence.stage, None)
    line = first_line(getattr(code, _METHODS.get(evidence.stage, ""), code))
    return Finding(
        evidence.kind,
        evidence.stage,
        *RULES[evidence.kind],
        evidence.detail,
        str(line).partition(": ")[0] if line else "",
        [(record.key, record.value) for record in evidence.records],
        [record.piece.name for record in evidence.records],
        answers,
    )


def _lines(output: Any) -> list[str]:
    if isinstance(output, TaskError):
        return [f"The {output.stage or 'job'} fails: {output.args[0].splitlines()[0]}"] + [
            str(output.line)
        ] * bool(output.line)
    return [line if isinstance(line, str) else repr(line) for line in output]


def _masked(one: str, other: str) -> tuple[str, str]:
    """
    >>> _masked("('a', 17)", "('a', 52)")
    ("('a', ‹one value›)", "('a', ‹another›)")
    """
    ones, others = _WORD.split(one), _WORD.split(other)
    if len(ones) != len(others):
        return "‹one pair›", "‹another›"
    first, second = (
        "".join(word if word == twin else mask for word, twin in zip(ones, others))
        for mask in ("‹one value›", "‹another›")
    )
    return first, second


def _cut(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 41]}…{line[-40:]}"
