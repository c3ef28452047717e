"""How a verdict, hint or solution looks: HTML in a notebook, and plain text elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from textwrap import indent

_LOOKS = {
    "right": ("✓ Right.", "#2e9e5b"),
    "wrong": ("✗ Not yet.", "#d9822b"),
    "untried": ("○ Not tried yet.", "#8a94a0"),
}


@dataclass(repr=False)
class Card:
    title: str
    text: str
    rows: Sequence[dict[str, str]] = ()
    """Rows of boxes that stand side by side, each by its heading."""
    colour: str = "#3b82c4"
    folded: Sequence["Card"] = field(default=(), init=False)
    """Cards that open on a click, each inside the one before."""

    def _repr_html_(self) -> str:
        folded = ""
        for card in reversed(self.folded):
            summary = f'<summary style="cursor:pointer">{card.title}</summary>'
            folded = f'<details style="margin-top:6px">{summary}{card._body()}{folded}</details>'
        style = f"border-left:4px solid {self.colour};padding:6px 12px;line-height:1.5"
        # The two classes keep a dollar sign in a learner's text from being typeset as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">'
            f"<b>{self.title}</b> {self._body()}{folded}</div>"
        )

    def _body(self) -> str:
        text = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(self.text))
        rows = ("".join(_box(*box) for box in row.items()) for row in self.rows)
        return text + "".join(f'<div style="display:flex;gap:12px">{row}</div>' for row in rows)

    def __repr__(self) -> str:
        boxes = [
            f"{name or 'Code'}:\n{indent(box, '    ')}" for row in self.rows for name, box in row.items()
        ]
        return "\n".join([self.title, self.text, *boxes])


class Verdict(Card):
    def __init__(self, state: str, text: str, rows: Sequence[dict[str, str]] = ()) -> None:
        title, colour = _LOOKS[state]
        super().__init__(title, text, rows, colour)
        self.passed, self.attempted = state == "right", state != "untried"
        self.finished = self.passed
        """False while the hints can still help, as they can a right answer with a low score."""

    def __bool__(self) -> bool:
        return self.passed


def _box(heading: str, content: str) -> str:
    style = "margin:0;padding:6px 8px;background:rgba(128,128,128,0.12);white-space:pre-wrap"
    return (
        f'<div style="flex:1;min-width:0;margin-top:6px"><b>{heading}</b>'
        f'<pre style="{style}">{escape(content)}</pre></div>'
    )
