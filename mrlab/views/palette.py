"""The colours of every picture, by name, each for a light and a dark page.

Partitions take Okabe and Ito's colours for colour blindness, with a darker yellow. There are only
eight, so a partition always shows its number too.
"""

from itertools import product

_PARTITIONS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9c81e", "#999999"]


def _tints(colour: str) -> tuple[str, str]:
    """The colour thinned with each theme's paper, which is a grey, so that ink can be read on it."""

    def thinned(share: float, grey: int) -> str:
        return "#" + bytes(round(c * share + grey * (1 - share)) for c in bytes.fromhex(colour[1:])).hex()

    return thinned(0.18, 0xFF), thinned(0.32, 0x11)


COLOURS: dict[str, tuple[str, str]] = {
    "none": ("none", "none"),
    "paper": ("#ffffff", "#111111"),
    "panel": ("#f3f5f8", "#1e2228"),
    "shade": ("#e1e6ec", "#323841"),
    "line": ("#b4bdc9", "#59626f"),
    "muted": ("#566170", "#a6b0bd"),
    "ink": ("#18202b", "#edf0f4"),
    "accent": ("#5b3cc4", "#b7a4ff"),
    "accent-tint": ("#e9e3fb", "#352b5c"),
    "good-tint": _tints("#009e73"),
    "bad": ("#b3261e", "#ff9d94"),
    "bad-tint": _tints("#e0483e"),
    "mark": ("#ffe680", "#665200"),
    "white": ("#fefefe", "#fefefe"),
    "black": ("#000000", "#000000"),
    **{f"p{number}": (colour, colour) for number, colour in enumerate(_PARTITIONS)},
    **{f"t{number}": _tints(colour) for number, colour in enumerate(_PARTITIONS)},
}
"""A dark page knows a colour by its light value, so "white" must differ from "paper"."""


def light(name: str) -> str:
    return COLOURS[name][0]


def solid(partition: int | None) -> str:
    """The name of a partition's colour, for outlines, bars and arrows."""
    return "line" if partition is None else f"p{partition % len(_PARTITIONS)}"


def tint(partition: int | None) -> str:
    """The name of a partition's colour as a background for ink."""
    return "paper" if partition is None else f"t{partition % len(_PARTITIONS)}"


def on_solid(partition: int | None) -> str:
    """The name of the colour that can be read on `solid(partition)`."""
    return {"p0": "white", "line": "ink"}.get(solid(partition), "black")


def page_css() -> str:
    """Every colour as a variable inside `.mr-live`: dark in a dark JupyterLab or VS Code, or a saved page."""
    day, night = (";".join(f"--{name}:{both[theme]}" for name, both in COLOURS.items()) for theme in (0, 1))
    paints = product(["fill", "stroke"], COLOURS)
    return (
        f".mr-live{{{day}}}:is([data-jp-theme-light=false],.vscode-dark) .mr-live{{{night}}}"
        f"@media(prefers-color-scheme:dark){{.mr-page.mr-live,.mr-page .mr-live{{{night}}}}}"
    ) + "".join(f".mr-live [{how}='{light(name)}']{{{how}:var(--{name})}}" for how, name in paints)
