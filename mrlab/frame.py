"""The pandas frame that mrlab hands out."""

import pandas


class Frame(pandas.DataFrame):
    """A frame whose records stay text: Jupyter would typeset `$x^$` as mathematics."""

    @property
    def _constructor(self) -> type["Frame"]:
        return Frame

    def _repr_html_(self) -> str | None:
        with pandas.option_context("display.html.use_mathjax", False):
            return super()._repr_html_()  # type: ignore[misc]
