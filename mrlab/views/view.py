"""A view: a function that draws, and the controls whose values it is given."""

import html
import io
import os
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from importlib.resources import files
from typing import Any, Self

import anywidget
import ipywidgets
import traitlets
from IPython.display import display

from mrlab.errors import MRLabError, brief, did_you_mean
from mrlab.io.paths import local_path, writing
from mrlab.views import cells
from mrlab.views.controls import Control, positions
from mrlab.views.palette import page_css
from mrlab.views.svg import FONTS, Svg
from mrlab.views.text import visible

# A saved widget does not reopen, so a still goes before it, which view.js hides while the widget lives.
# The style only spares JupyterLab's readers its "model not found".
_STILL = (
    '<div class="mr-twin"><style>.jp-OutputArea-child:has(.mr-twin)+.jp-OutputArea-child:not(:has(.mr-live))'
    '{display:none}</style>%s<p class="mr-wake"><em>Run this cell to bring the picture to life.</em></p></div>'
)
_SAVED = b"<!-- A picture from mrlab -->"


def asset(name: str) -> str:
    return files("mrlab.views").joinpath(name).read_text(encoding="utf-8")


STYLE = page_css() + FONTS + asset("view.css") + asset("job/player.css")


class Canvas(anywidget.AnyWidget):
    """Shows a view's picture, and keeps the view alive for as long as it does."""

    _esm = asset("job/player.js") + asset("view.js")
    _css = STYLE
    scene: Any = traitlets.Dict().tag(sync=True)
    view: Any = traitlets.Any()


class _Progress(io.StringIO):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self.say = say

    def write(self, text: str) -> int:
        if text.strip():
            self.say(text.strip())
        return len(text)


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

    def __init__(self, draw: Callable[..., Svg], /, **controls: Control) -> None:
        self.draw, self.controls = draw, controls
        self.picture = draw(**self.values)
        self.error = ""
        """Why the last redraw failed, if it did. The picture is then the last good one."""
        self.warning = ""
        """What was noticed during the last redraw, such as that the job's code has changed."""
        self._canvases: weakref.WeakSet[Canvas] = weakref.WeakSet()
        self._message = ipywidgets.HTML().add_class("mr-error")
        # ipywidgets keeps a widget until it is closed, so the controls must not keep the view and its runs.
        view = weakref.proxy(self)
        for control in controls.values():
            control.observe(lambda change: view._redraw(change), "value")
        weakref.finalize(self, cells.close, [self._message, *controls.values()]).atexit = False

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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the current picture as an SVG file, for slides."""
        if local_path(path).suffix.lower() != ".svg":
            raise MRLabError(f"A picture is saved as SVG, so end its name with .svg: {brief(str(path))}.")
        if self.error:
            raise MRLabError(f"There is no picture for the controls as they stand. {self.error}")
        with writing(path, "a picture that mrlab saved", b"^" + _SAVED) as file:
            file.write(_SAVED + self.picture.markup(still=True).encode())

    def _widget(self) -> Any:
        """The controls, with any large text box beside them, above the live picture."""
        canvas = Canvas(scene=self.picture.scene, view=self)
        canvas.on_msg(lambda canvas, values, buffers: canvas.view.set(**values))
        self._canvases.add(canvas)
        boxes = [control for control in self.controls.values() if isinstance(control, ipywidgets.Textarea)]
        small = ipywidgets.Box([control for control in self.controls.values() if control not in boxes])
        bar = ipywidgets.Box([small] * bool(small.children) + boxes).add_class("mr-controls")
        whole = ipywidgets.VBox([bar, self._message, canvas]).add_class("mr-view")
        cells.close_when_run_again(whole, bar, small, canvas)
        return whole

    def _redraw(self, change: Any) -> None:
        if not getattr(change.owner, "continuous_update", True):  # This may take seconds.
            self._say("", "busy")
        # Jupyter would put an error, a warning or a job's progress in a log that nobody has open.
        with warnings.catch_warnings(record=True) as caught, redirect_stderr(_Progress(self._say)):
            try:
                self.picture, self.error = self.draw(**self.values), ""
                for canvas in self._canvases:
                    canvas.scene = self.picture.scene
            except Exception as error:
                self.error = f"{type(error).__name__}: {error}"
        said = (str(one.message) for one in caught if one.category is not ResourceWarning)
        self.warning = "\n".join(dict.fromkeys(said))
        self._say(self.error or self.warning, "failed" if self.error else "done")

    def _say(self, message: str, state: str = "busy") -> None:
        """The picture fades unless the state is "done", as it does not match the controls."""
        text = html.escape("\n".join(map(visible, message[:2000].splitlines())))
        self._message.value = f'<div class="mr-said mr-{state}">{text}</div>'

    def _ipython_display_(self) -> None:
        if not cells.has_front_end():
            print(repr(self))
            return
        display({"text/html": _STILL % self.picture._repr_html_(), "text/plain": repr(self)}, raw=True)
        display(self._widget()._repr_mimebundle_() | {"text/plain": ""}, raw=True)

    def __repr__(self) -> str:
        return repr(self.picture)
