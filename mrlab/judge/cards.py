"""How a verdict, hint or finding looks: HTML in a notebook, and plain text elsewhere.

Styles are inline, and colours are `rgba`: an untrusted notebook keeps nothing else. The text takes its colour
from the notebook, and so suits light and dark themes.
"""

import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from html import escape

RED, GREEN, AMBER, BLUE, GREY = "220,70,60", "40,160,90", "225,155,20", "59,130,196", "128,128,128"


@dataclass(repr=False)
class Card:
    title: str = ""
    text: str = ""
    rows: Sequence[dict[str, str]] = ()
    """Rows of boxes that stand side by side, each by its heading."""
    colour: str = BLUE
    facts: dict[str, str] = field(default_factory=dict)
    """Paragraphs below the boxes, each by its name."""
    marked: Collection[str] = ()
    """The lines of the boxes that are to stand out."""
    folded: Sequence["Card"] = ()
    """Cards that open on a click, each inside the one before."""

    def _repr_html_(self) -> str:
        folded = ""
        for card in reversed(self.folded):
            summary = f'<summary style="cursor:pointer">{escape(card.title)}</summary>'
            folded = f'<details style="margin-top:6px">{summary}{card._body()}{folded}</details>'
        style = (
            f"border-left:4px solid rgb({self.colour});background-color:rgba({self.colour},0.07);"
            "padding:6px 12px;margin:6px 0;max-width:960px;line-height:1.5"
        )
        # The two classes keep a dollar sign in a learner's text from being typeset as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">'
            f"<b>{escape(self.title)}</b> {self._body()}{folded}</div>"
        )

    def _body(self) -> str:
        parts = [_prose(self.text)]
        for row in self.rows:
            boxes = "".join(self._box(heading, content) for heading, content in row.items())
            parts.append(f'<div style="display:flex;flex-wrap:wrap;gap:0 12px">{boxes}</div>')
        for name, fact in self.facts.items():
            parts.append(f'<div style="margin:4px 0"><b>{name}.</b> {_prose(fact)}</div>')
        return "".join(parts)

    def _box(self, heading: str, content: str) -> str:
        mark = f'<b style="background-color:rgba({AMBER},0.25)">{{}}</b>'.format
        lines = "\n".join(mark(escape(x)) if x in self.marked else escape(x) for x in content.split("\n"))
        style = f"margin:0;padding:6px 8px;background-color:rgba({GREY},0.12);white-space:pre-wrap"
        return (
            f'<div style="flex:1 1 260px;min-width:0;margin-top:6px"><b>{escape(heading)}</b>'
            f'<pre style="{style};overflow-wrap:anywhere">{lines}</pre></div>'
        )

    def __repr__(self) -> str:
        parts = [self.title, self.text]
        for row in self.rows:
            parts += (f"{name or 'Code'}:\n{textwrap.indent(box, '    ')}" for name, box in row.items())
        for name, fact in self.facts.items():
            parts.append(
                textwrap.fill(f"{name}: {fact}", 100, subsequent_indent="  ", break_on_hyphens=False)
            )
        return "\n".join(filter(None, parts))


def shortened(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"… and {len(lines) - most:,} more"]


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
