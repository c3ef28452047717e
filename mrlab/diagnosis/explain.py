"""From two schedules that disagree to a finding: on few records, and the same every time."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from mrlab import Job
from mrlab.diagnosis.report import Answer, Finding
from mrlab.errors import brief, first_line, plural
from mrlab.judge.cards import RED, shortened
from mrlab.judge.checks import Difference, Trial
from mrlab.judge.records import Record
from mrlab.judge.rules import RULES
from mrlab.judge.shrink import smaller_failures
from mrlab.runtime.plan import mapper_for

MOST_LINES, LONGEST_LINE = 12, 160
MOST_TRIES = 200
_WORD = re.compile(r"([\w.:+-]+)")


def shrunk(trial: Trial, found: Difference, in_time: Callable[[], bool]) -> Difference:
    def same_fault(records: list[Record]) -> Difference | None:
        smaller = trial(records) if in_time() else None
        if not smaller or _shape(smaller) != _shape(found):
            return None
        smaller.records = records
        return smaller

    # The first few records are the quickest to try, and the ones that the learner knows best.
    starts = (found.records[:count] for count in (2, 3, 4, 7, 16, 64, 256) if count < len(found.records))
    start = next(filter(None, map(same_fault, starts)), found)
    return [start, *smaller_failures(start.records, same_fault, MOST_TRIES)][-1]


def _shape(found: Difference) -> Any:
    errors = [getattr(answer, "error", None) for answer in found.answers.values()]
    return found.rule, found.stage, [e and (type(e.__cause__), getattr(e, "line", None)) for e in errors]


def explain(job: Job, found: Difference, repeats: bool = True, group: str = "key") -> Finding:
    """`repeats` is whether a second try gave the same answers, and `group` is the group of `key` as code."""
    title, rule, fix = RULES[found.rule]
    fix = fix.replace("GROUP", group)
    answers, differing = _answers(found, repeats)
    rows = [{label: "\n".join(lines) for label, lines in answers}]
    if given := [f"{r.piece.split.name}: ({brief(r.key)}, {brief(r.value)})" for r in found.records]:
        rows.insert(
            0, {f"Input, shrunk to {plural(len(given), 'record')}": "\n".join(shortened(given, MOST_LINES))}
        )
    facts = {"Stage": _stage_and_line(job, found), "Cause": found.detail, "Rule": rule, "Fix": fix}
    return Finding(
        title,
        rows=rows,
        colour=RED,
        facts={name: fact for name, fact in facts.items() if fact},
        marked=differing,
        kind=found.kind,
        stage=found.stage,
        rule=rule,
        fix=fix,
        detail=found.detail,
        records=[(record.key, record.value) for record in found.records],
        answers=answers,
    )


def _answers(found: Difference, repeats: bool) -> tuple[list[Answer], set[str]]:
    """The answers cut to size, and the lines in which they differ. Those come first in a long one."""
    sides, differing = list(found.shown().values()), set()
    if len(sides) == 2:
        if not repeats and len(sides[0]) == len(sides[1]) > 0:
            sides = [list(side) for side in zip(*map(_masked, *sides))]
        one, other = map(Counter, sides)
        differing = {line for line in one | other if one[line] != other[line]}
    answers = []
    for label, lines in zip(found.answers, sides):
        if len(lines) > MOST_LINES:
            lines = sorted(lines, key=lambda line: line not in differing)
        answers.append(Answer(label, list(map(_cut, shortened(lines, MOST_LINES))) or ["(nothing)"]))
    return answers, set(map(_cut, differing))


def _stage_and_line(job: Job, found: Difference) -> str:
    code = (
        job.input_format.create_record_reader
        if found.stage == "record reader"
        else getattr(job, found.stage, None)
    )
    if found.records:
        code = mapper_for(code, found.records[-1].piece.split)
    line = first_line(getattr(code, "map" if found.stage == "mapper" else "reduce", code))
    return f"{found.stage} ({str(line).partition(': ')[0]})" if line else found.stage


def _masked(one: str, other: str) -> tuple[str, str]:
    """Both lines without the values that no run repeats, such as times and uuids.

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
