"""The colours of every picture, by name, each for a light and a dark page.

Partitions take Okabe and Ito's colours for colour blindness, with a darker yellow. There are only
eight, so a partition always shows its number too.
"""

_PARTITIONS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9c81e", "#999999"]
_PAPER = "#ffffff", "#111111"


def _tints(colour: str) -> tuple[str, str]:
    """The colour thinned with each theme's paper, so that ink can be read on it."""
    light, dark = (
        "#" + bytes(round(c * share + p * (1 - share)) for c, p in zip(*map(_rgb, (colour, paper)))).hex()
        for paper, share in zip(_PAPER, (0.18, 0.32))
    )
    return light, dark


def _rgb(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


COLOURS: dict[str, tuple[str, str]] = {
    "none": ("none", "none"),
    "paper": _PAPER,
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
    "white": ("#ffffff", "#ffffff"),
    "black": ("#000000", "#000000"),
    **{f"p{number}": (colour, colour) for number, colour in enumerate(_PARTITIONS)},
    **{f"t{number}": _tints(colour) for number, colour in enumerate(_PARTITIONS)},
}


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
    light, dark = (";".join(f"--{name}:{both[theme]}" for name, both in COLOURS.items()) for theme in (0, 1))
    return (
        f".mr-live{{{light}}}:is([data-jp-theme-light=false],.vscode-dark) .mr-live{{{dark}}}"
        f"@media(prefers-color-scheme:dark){{.mr-page.mr-live,.mr-page .mr-live{{{dark}}}}}"
    )
