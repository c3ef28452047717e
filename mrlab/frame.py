"""The pandas frame that mrlab hands out. Its records stay text, in a table and in a plot."""

from typing import Any

import pandas

from mrlab.fonts import as_text


class _Plot(pandas.plotting.PlotAccessor):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        drawn = super().__call__(*arguments, **options)
        for axes in getattr(drawn, "flat", [drawn]):
            if hasattr(axes, "get_figure"):  # Another plotting backend has its own fonts.
                as_text(axes.get_figure(), but=[options.get(name) for name in ("title", "xlabel", "ylabel")])
        return drawn


class Column(pandas.Series):
    plot = property(_Plot)

    @property
    def _constructor(self) -> type["Column"]:
        return Column

    @property
    def _constructor_expanddim(self) -> type["Frame"]:
        return Frame


class Frame(pandas.DataFrame):
    plot = property(_Plot)
    _constructor_sliced = Column

    @property
    def _constructor(self) -> type["Frame"]:
        return Frame

    def _repr_html_(self) -> str | None:
        """Jupyter would typeset `$x^$` as mathematics."""
        with pandas.option_context("display.html.use_mathjax", False):
            return super()._repr_html_()  # type: ignore[misc]
