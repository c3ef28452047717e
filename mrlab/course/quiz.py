"""The quiz maker: a printable sheet and its key, both drawn from a seed."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from mrlab.course.export_pages import Prose, page, save_pages
from mrlab.course.lessons import listed_in

_STYLE = """
section { break-inside: avoid; margin-top: 1.2em }
h2 { font-size: 1.05em; margin: 0 }
p { margin: .35em 0 }
.asked { display: flex; gap: .6em; margin: .55em 0 0 1.5em }
.blank { flex: 1; min-width: 5em; border-bottom: 1px solid #555; font-weight: 700 }
.why { margin-left: 1.5em; font-style: italic }
"""


class Question(NamedTuple):
    topic: str
    text: str
    """Markdown that sets the scene."""
    answers: dict[str, Any]
    """The answer to each thing that is asked."""
    why: str
    given: dict[str, Any]
    """What was drawn, as data."""


def listed(items: Iterable[Any]) -> str:
    return ", ".join(map(str, items)) or "none"


def draw_quiz(seed: int) -> list[Question]:
    """Every question of notebooks/questions/. Each draws its own numbers, so a new one changes no other."""
    makers = [make for some in listed_in("questions").values() for make in some]
    return [make(Random(f"{seed} {make.__name__}")) for make in makers]


def write_quiz(seed: int, folder: str | Path) -> list[Path]:
    """Write quiz-SEED.html and quiz-SEED-answers.html, and return their paths."""
    questions = draw_quiz(seed)
    pages = {
        f"quiz-{seed}.html": _sheet(f"MapReduce quiz {seed}", questions, answered=False),
        f"quiz-{seed}-answers.html": _sheet(f"MapReduce quiz {seed}: answers", questions, answered=True),
    }
    return save_pages(pages, folder)


def _sheet(title: str, questions: list[Question], answered: bool) -> str:
    parts = [f"<h1>{escape(title)}</h1>"]
    if not answered:
        parts += [_line("Name", ""), "<p>Where a list is empty, write “none”.</p>"]
    for number, question in enumerate(questions, 1):
        parts.append(f"<section><h2>{number}. {question.topic}</h2>{Prose().html(question.text)}")
        for asked, answer in question.answers.items():
            parts.append(
                _line(asked, listed(answer if isinstance(answer, list) else [answer]) if answered else "")
            )
        parts.append(f'<p class="why">{escape(question.why)}</p></section>' if answered else "</section>")
    return page(title, "\n".join(parts), _STYLE)


def _line(asked: str, answer: str) -> str:
    return (
        f'<div class="asked"><span>{escape(asked)}:</span><span class="blank">{escape(answer)}</span></div>'
    )
