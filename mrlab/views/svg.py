"""A small SVG builder. All text passes through `Svg.text`, so a record can never become markup."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from mrlab.views.palette import light, on_solid, solid, tint
from mrlab.views.text import clip, clip_among, label, visible, width, wrap

WIDTH = 960
"""A notebook's output area at 1280x720 is about this wide. A picture shrinks to fit a narrower one."""
SIZE = 15
CHIP = 22
"""The height of a record."""

FONTS = (
    ".mr text{white-space:pre;font-family:Arial,Helvetica,'Liberation Sans',sans-serif}"
    ".mr .m{font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace}.mr .b{font-weight:700}"
)


def badge_width(partition: int | None) -> int:
    return 0 if partition is None else 7 + 7 * len(str(partition))


def _n(number: float) -> str:
    return f"{round(number, 1) + 0:g}"


def _escaped(text: str) -> str:
    return html.escape(visible(text), quote=False)


def _paint(fill: str, stroke: str | None = None, thick: float = 1, dashed: bool = False) -> str:
    """Light colours, as plain attributes, which slide programs know. A live page's style sheet themes them."""
    outline = f" stroke='{light(stroke)}'" + f" stroke-width='{_n(thick)}'" * (thick != 1) if stroke else ""
    return f" fill='{light(fill)}'" + outline + " stroke-dasharray='4 3'" * dashed


class _Text(NamedTuple):
    attributes: str
    whole: str
    clipped: str
    font: tuple[float, bool, bool]
    anchor: str


class Svg:
    """A picture. Colours are names from `palette.COLOURS`. Its height grows with what is drawn.

    >>> svg = Svg("A greeting")
    >>> _ = svg.text(10, 20, "</svg>")
    >>> svg.texts, "&lt;/svg&gt;" in svg.markup()
    (['</svg>'], True)
    """

    def __init__(self, title: str, width: float = WIDTH) -> None:
        self.title, self.width = visible(title), width
        self.height: float = 0
        self._parts: list[str | _Text] = []

    @property
    def texts(self) -> list[str]:
        """Every piece of text, as drawn. Those that were cut short, and look alike, keep where they differ."""
        texts = [part for part in self._parts if isinstance(part, _Text)]
        cut = defaultdict(set)
        for text in texts:
            if text.clipped != text.whole:
                cut[text.font, text.anchor].add(text.whole)
        return [
            whole if clipped == whole else clip_among(whole, cut[font, anchor], width(clipped, *font), *font)
            for _, whole, clipped, font, anchor in texts
        ]

    @property
    def scene(self) -> dict[str, Any]:
        """What the browser is sent."""
        return {"svg": self.markup()}

    def rect(
        self, x: float, y: float, w: float, h: float, fill: str = "panel", stroke: str | None = None,
        *, radius: float = 4, thick: float = 1, dashed: bool = False,
    ) -> None:  # fmt: skip
        corners = f" rx='{_n(radius)}'" if radius else ""
        box = f"x='{_n(x)}' y='{_n(y)}' width='{_n(max(w, 0))}' height='{_n(max(h, 0))}'{corners}"
        self._add(f"<rect {box}{_paint(fill, stroke, thick, dashed)}/>", y + h)

    def path(
        self, d: str, stroke: str | None = "line", fill: str = "none", *, thick: float = 1, dashed: bool = False
    ) -> None:  # fmt: skip
        """Any shape. The picture does not grow for it."""
        self._parts.append(f"<path d='{html.escape(d)}'{_paint(fill, stroke, thick, dashed)}/>")

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: str = "line", **style: Any) -> None:
        self.path(f"M{_n(x1)} {_n(y1)}L{_n(x2)} {_n(y2)}", stroke, **style)

    def text(
        self, x: float, y: float, text: str, fill: str = "ink", *, size: float = SIZE,
        room: float | None = None, anchor: str = "start", mono: bool = False, bold: bool = False,
    ) -> float:  # fmt: skip
        """One line, whose middle is at height `y`, cut to `room` or at the picture's edge. Returns its width."""
        to_edge = {"start": self.width - x, "middle": 2 * min(x, self.width - x), "end": x}[anchor]
        text, font = visible(text), (size, mono, bold)
        clipped = clip(text, to_edge if room is None else room, *font)
        classes = " ".join(["m"] * mono + ["b"] * bold)
        given = f"x='{_n(x)}' y='{round(y + 0.35 * size)}' font-size='{_n(size)}'{_paint(fill)}"
        given += f" text-anchor='{anchor}'" * (anchor != "start") + f" class='{classes}'" * bool(classes)
        self._add(_Text(given, text, clipped, font, anchor), y + 0.6 * size)
        return width(clipped, *font)

    def paragraph(
        self, x: float, y: float, text: str, fill: str = "ink",
        *, size: float = SIZE, room: float | None = None,
    ) -> float:  # fmt: skip
        """Wrapped text whose first line's middle is at `y`. Returns the `y` of the line that would follow."""
        for line in wrap(visible(text), room or self.width - x - 8, size):
            self.text(x, y, line, fill, size=size)
            y += round(1.4 * size)
        return y

    def badge(self, x: float, y: float, partition: int, h: float = CHIP) -> float:
        """A partition's number on its colour, with its top left at (x, y). Returns its width."""
        w = badge_width(partition)
        self.rect(x, y, w, h, solid(partition), radius=3)
        ink = on_solid(partition)
        self.text(x + w / 2, y + h / 2, str(partition), ink, size=12, anchor="middle", bold=True)
        return w

    def chip(
        self, x: float, y: float, w: float, *pair: Any,
        partition: int | None = None, h: float = CHIP, size: float = 14, outlined: bool = True,
    ) -> None:  # fmt: skip
        """A record: its partition if it has one, its key, and at the right its value if one is given."""
        self.rect(x, y, w, h, tint(partition), solid(partition) if outlined else None, radius=3)
        taken = 0 if partition is None else self.badge(x, y, partition, h)
        x, y, w = x + taken + 4, y + h / 2, w - taken - 8
        key, *value = [label(side) for side in pair] or [""]
        if value:
            room = w - width(key, size, True) - 6
            room = room if room > w / 5 else w * 0.4  # A key stays whole if the value still has some room.
            w -= 5 + self.text(x + w, y, value[0], size=size, room=room, anchor="end", mono=True)
        self.text(x, y, key, size=size, room=w, mono=True, bold=bool(value))

    @contextmanager
    def group(
        self, tags: Iterable[Any] = (), lights: Iterable[Any] | None = None, tip: str = "", **data: Any
    ) -> Iterator[None]:
        """What is drawn inside is one thing. A click on it lights every group with one of its `tags`.

        lights: the tags to light instead of its own. tip: shown on hover. data: `data-` attributes.
        """
        data |= {"tags": " ".join(map(str, tags)) or None}
        data |= {"lights": None if lights is None else " ".join(map(str, lights))}
        given = "".join(
            f" data-{k}='{html.escape(visible(str(v)))}'" for k, v in data.items() if v is not None
        )
        self._parts.append(f"<g{given}>" + (f"<title>{_escaped(tip)}</title>" if tip else ""))
        yield
        self._parts.append("</g>")

    def markup(self, still: bool = False) -> str:
        """The live picture takes its style from the page. A still carries its own, and takes no clicks."""
        # A new style sheet at each redraw would make the browser restyle the whole notebook.
        w, h, texts = _n(self.width), _n(self.height), iter(self.texts)
        body = [f"<style>{FONTS}</style>" * still, f"<rect width='{w}' height='{h}'{_paint('paper')}/>"]
        for part in self._parts:
            if isinstance(part, str):
                body += [] if still and part.startswith(("<g", "</g")) else [part]
            elif text := next(texts):
                # Whatever font the browser finds, it then fills just the room that the layout gave it.
                length = f"textLength='{_n(width(text, *part.font))}' lengthAdjust='spacingAndGlyphs'"
                body.append(f"<text {part.attributes} {length}>{_escaped(text)}</text>")
        return (
            f"<svg xmlns='http://www.w3.org/2000/svg' class='mr' width='{w}' height='{h}' viewBox='0 0 {w} {h}' "
            f"role='img' aria-label='{html.escape(self.title)}'>{''.join(body)}</svg>"
        )

    def _repr_html_(self) -> str:
        """An image, because an untrusted notebook strips inline SVG. It stays text, so a diff can be read."""
        address = self.markup(still=True).translate({ord(c): f"%{ord(c):02X}" for c in '%#"&'})
        return (
            f'<img class="mr-still" style="max-width:100%" alt="{html.escape(self.title)}" '
            f'src="data:image/svg+xml;charset=utf-8,{address}">'
        )

    def __repr__(self) -> str:
        return f"<Picture: {self.title}>"

    def _add(self, part: str | _Text, bottom: float) -> None:
        self._parts.append(part)
        self.height = max(self.height, round(bottom + 8))
