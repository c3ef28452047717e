"""A view: a function that draws, and the controls whose values it is given."""

import html
from collections.abc import Callable, Iterator
from importlib.resources import files
from itertools import product
from typing import Any, Self

import anywidget
import ipywidgets
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display

from mrlab.errors import MRLabError, brief, did_you_mean
from mrlab.views.controls import Control, positions
from mrlab.views.palette import COLOURS, page_css
from mrlab.views.svg import Svg, style_sheet
from mrlab.views.text import visible

# A saved widget reopens as "model not found". So a still goes first, and this hides the widget
# after it unless that is alive. A live one hides the still: see view.css.
_HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(.mr-twin)+.jp-OutputArea-child:not(:has(.mr-live)){display:none}</style>"
)


def asset(name: str) -> str:
    return files("mrlab.views").joinpath(name).read_text(encoding="utf-8")


STYLE = page_css() + style_sheet(product(["fill", "stroke"], COLOURS)) + asset("view.css")


def has_front_end() -> bool:
    """Whether there is a page to draw on. A terminal has none."""
    return hasattr(get_ipython(), "kernel")


class Canvas(anywidget.AnyWidget):
    """Shows a picture, and lights its linked parts on a click."""

    _esm = asset("view.js")
    _css = STYLE
    scene: Any = traitlets.Dict().tag(sync=True)

    def show(self, picture: Any) -> None:
        self.scene = {"svg": picture.markup()}


class View:
    """Calls `draw` with each control's value as a keyword, and again whenever a control moves.

    >>> from mrlab.views.controls import slider
    >>> def draw(size):
    ...     svg = Svg("A size")
    ...     svg.text(10, 20, f"{size} bytes")
    ...     return svg
    >>> View(draw, size=slider("Size", 5, 1, 9)).set(size=7).picture.texts
    ['7 bytes']
    """

    canvas_type = Canvas

    def __init__(self, draw: Callable[..., Svg], /, **controls: Control) -> None:
        self.draw, self.controls = draw, controls
        self.picture = draw(**self.values)
        self.error = ""
        """Why the last redraw failed, if it did. The picture is then the last good one."""
        self._canvas: Canvas | None = None
        self._message = ipywidgets.HTML(layout={"display": "none"}).add_class("mr-error")
        for control in controls.values():
            control.observe(self._redraw, "value")

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def set(self, **values: Any) -> Self:
        """Move controls, as a hand would."""
        for name, value in values.items():
            if name not in self.controls:
                hint = did_you_mean(name, self.controls) or f" It has: {', '.join(self.controls) or 'none'}."
                raise MRLabError(f"This view has no control called {name}.{hint}")
            try:
                self.controls[name].value = value
            except traitlets.TraitError:
                known = brief(positions(self.controls[name]))
                raise MRLabError(f"The control {name} cannot be {brief(value)}. It takes {known}.") from None
        return self

    def sweep(self, most: int = 12) -> Iterator[dict[str, Any]]:
        """Move each control in turn through its range, ends included, and yield the values at each stop."""
        for control in self.controls.values():
            start, stops = control.value, positions(control)
            for at in sorted({round(n * (len(stops) - 1) / (most - 1)) for n in range(most)}):
                control.value = stops[at]
                yield self.values
            control.value = start

    def widget(self) -> Any:
        """The controls above the live picture."""
        self._canvas = self._canvas or self.canvas_type()
        self._canvas.show(self.picture)
        bar = ipywidgets.Box(list(self.controls.values())).add_class("mr-controls")
        return ipywidgets.VBox([bar, self._message, self._canvas]).add_class("mr-view")

    def _redraw(self, change: Any) -> None:
        if not getattr(change.owner, "continuous_update", True):  # This may take seconds.
            self._dim(True)
        try:
            self.picture, self.error = self.draw(**self.values), ""
            if self._canvas:
                self._canvas.show(self.picture)
        except Exception as error:  # Jupyter would put it in a log that nobody has open.
            self.error = f"{type(error).__name__}: {error}"
        self._message.value = html.escape("\n".join(map(visible, self.error[:2000].splitlines())))
        self._message.layout.display = None if self.error else "none"
        self._dim(bool(self.error))

    def _dim(self, is_stale: bool) -> None:
        """The picture fades while it does not match the controls. A live canvas ignores new classes of its own."""
        (self._message.add_class if is_stale else self._message.remove_class)("mr-stale")

    def _ipython_display_(self) -> None:
        if not has_front_end():
            print(repr(self))
            return
        still = f'<div class="mr-twin">{_HIDE_DEAD_WIDGET}{self.picture._repr_html_()}</div>'
        display({"text/html": still, "text/plain": repr(self)}, raw=True)
        live = self.widget()._repr_mimebundle_()
        display(live | {"text/plain": "Run this cell to bring the picture to life."}, raw=True)

    def __repr__(self) -> str:
        return repr(self.picture)
