"""A report as HTML. It takes its text colour from the notebook, and so suits light and dark themes."""

from __future__ import annotations

import re
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mrlab.diagnosis.report import Answer, Finding, Report

# Styles are inline, and colours are `rgba`: an untrusted notebook keeps nothing else.
_RED, _GREEN, _AMBER, _GREY = "220,70,60", "40,160,90", "225,155,20", "128,128,128"
_CODE = "font-family:monospace;white-space:pre-wrap;overflow-wrap:anywhere"


def page(report: Report) -> str:
    summary = f"<b>{escape(report.summary)}</b>"
    all_clear = report.finished and report.checked and not (report.findings or report.advice)
    blocks = [_card(_GREEN, summary) if all_clear else f"<div>{summary}</div>"]
    blocks += [_finding(number, finding) for number, finding in enumerate(report.findings, 1)]
    blocks += [_card(_AMBER, f"<b>Advice.</b> {_prose(advice)}") for advice in report.advice]
    blocks += [_card(_GREY, f"<b>Note.</b> {_prose(note)}") for note in report.notes]
    # The classes keep MathJax from reading dollar signs in the learner's data.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:960px;line-height:1.45">'
        f"{''.join(blocks)}</div>"
    )


def _card(colour: str, html: str) -> str:
    style = f"border-left:4px solid rgb({colour});background-color:rgba({colour},0.07)"
    return f'<div style="{style};padding:8px 12px;margin:8px 0">{html}</div>'


def _finding(number: int, finding: Finding) -> str:
    answers = "".join(map(_answer, finding.answers))
    return _card(
        _RED,
        f'<div style="font-size:1.15em"><b>{number}. {escape(finding.title)}</b></div>'
        + (_answer(finding.input) if finding.records else "")
        + f'<div style="display:flex;flex-wrap:wrap">{answers}</div>'
        + "".join(
            f'<div style="margin-top:4px"><b>{name}.</b> {_prose(fact)}</div>'
            for name, fact in finding.facts.items()
        ),
    )


def _answer(answer: Answer) -> str:
    def line(text: str) -> str:
        mark = f";font-weight:bold;background-color:rgba({_AMBER},0.25)" * (text in answer.differing)
        return f'<div style="{_CODE};padding:0 6px{mark}">{escape(text)}</div>'

    return (
        f'<div style="flex:1 1 260px;margin:6px 8px 4px 0">{escape(answer.label)}'
        f'<div style="background-color:rgba({_GREY},0.12);padding:4px 0">{"".join(map(line, answer.lines))}</div></div>'
    )


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", rf'<span style="{_CODE}">\1</span>', escape(text))
