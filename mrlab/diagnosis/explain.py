"""From two schedules that disagree to a finding: on few records, and the same every time."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from mrlab import Job
from mrlab.diagnosis.report import SHOWN_LINES, Answer, Finding, shortened
from mrlab.errors import first_line
from mrlab.judge.checks import Difference, Trial
from mrlab.judge.records import Record
from mrlab.judge.rules import RULES
from mrlab.runtime.plan import mapper_for

LONGEST_LINE = 160
MOST_TRIALS = 120
_WORD = re.compile(r"([\w.:+-]+)")
_METHODS = {"mapper": "map", "record reader": "create_record_reader"}


def shrunk(trial: Trial, found: Difference, in_time: Callable[[], bool]) -> Difference:
    """Drop ever smaller stretches of records for as long as the same fault stays: delta debugging."""
    trials = iter(range(MOST_TRIALS))

    def shows(records: list[Record]) -> bool:
        nonlocal found
        smaller = trial(records) if records and next(trials, None) is not None and in_time() else None
        if not smaller or _shape(smaller) != _shape(found):
            return False
        found, smaller.records = smaller, records
        return True

    any(shows(found.records[:count]) for count in (2, 3, 4, 7, 16, 64, 256) if count < len(found.records))
    size = len(found.records)
    while size > 1:
        size = (min(size, len(found.records)) + 1) // 2
        for end in range(len(found.records), 0, -size):
            shows(found.records[: max(0, end - size)] + found.records[end:])
    for end in range(len(found.records), 0, -1):  # What has gone since may free one that had to stay.
        shows(found.records[: end - 1] + found.records[end:])
    return found


def _shape(found: Difference) -> Any:
    errors = [getattr(answer, "error", None) for answer in found.answers.values()]
    return found.rule, found.stage, [e and (type(e.__cause__), getattr(e, "line", None)) for e in errors]


def explain(job: Job, found: Difference, repeats: bool = True) -> Finding:
    """If the answers do not repeat, the values that vary, such as times and uuids, are left out."""
    texts = list(found.shown().values())
    differing: Any = [[], []]
    if len(texts) == 2:
        if not repeats and len(texts[0]) == len(texts[1]) > 0:
            texts = [list(side) for side in zip(*map(_masked, *texts))]
        one, other = map(Counter, texts)
        differing = [one - other, other - one]
    answers = []
    for label, lines, own in zip(found.answers, texts, map(set, differing)):
        if len(lines) > SHOWN_LINES:
            lines = sorted(lines, key=lambda line: line not in own)
        shown = shortened(lines) or ["(nothing)"]
        answers.append(Answer(label, list(map(_cut, shown)), frozenset(map(_cut, own.intersection(shown)))))
    code = getattr(job, "input_format" if found.stage == "record reader" else found.stage, None)
    for record in found.records[-1:]:
        code = record.piece.format if found.stage == "record reader" else mapper_for(code, record.piece.split)
    line = first_line(getattr(code, _METHODS.get(found.stage, "reduce"), code))
    title, rule, fix = RULES[found.rule]
    return Finding(
        found.kind,
        found.stage,
        title,
        rule,
        fix.replace("GROUP", found.group),
        found.detail,
        str(line).partition(": ")[0] if line else "",
        [(record.key, record.value) for record in found.records],
        [record.piece.split.name for record in found.records],
        answers,
    )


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
