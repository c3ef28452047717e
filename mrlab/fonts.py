"""Let a matplotlib figure show records as they are written, in any script for which the system has a font."""

import warnings
from collections.abc import Container
from typing import Any

_PREFERRED = "YaHei", "PingFang", "Heiti", "Sans CJK SC", "Sans CJK", "Hei", "Sans"
NO_FONT = (
    "matplotlib knows no font with {}, so it draws a box instead. Install one (for Chinese, Noto Sans CJK), "
    "delete the fontlist file in {}, and restart the kernel."
)


def as_text(figure: Any, but: Container[Any] = ()) -> None:
    """Take no label as mathematics, `but` these. Fonts are added after the user's own, for later labels too."""
    from matplotlib import get_cachedir, rcParams
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
    from matplotlib.text import Text

    texts = [text for text in figure.findobj(Text) if "\\mathdefault" not in text.get_text()]  # A log axis.
    missing = {ord(character) for text in texts for character in text.get_text() if character.isprintable()}

    def rank(font: Any) -> Any:
        return [name not in font.name for name in _PREFERRED], font.name

    families = list(rcParams["font.family"])
    own = [(family, findfont(FontProperties(family=[family]))) for family in families]
    upright = (font for font in fontManager.ttflist if font.style == "normal" and "Last" not in font.name)
    for family, file in own + [(font.name, font.fname) for font in sorted(upright, key=rank)]:
        if missing and (found := missing.intersection(get_font(file).get_charmap())):
            missing -= found
            families += [family] * (family not in families)
    rcParams["font.family"] = families
    for text in texts:
        text.set_fontfamily(families)
        if text.get_text() and text.get_text() not in but:
            text.set_parse_math(False)
    if missing:
        warnings.filterwarnings(
            "ignore", "Glyph .* missing from"
        )  # It would say so for each, at each drawing.
        warnings.warn(NO_FONT.format(repr(chr(min(missing))), get_cachedir()), stacklevel=3)
