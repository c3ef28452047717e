import gc
import weakref
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from drawn_jobs import HOSTILE

from mrlab import MRLabError
from mrlab.views import Svg, View, palette
from mrlab.views.controls import choice, ladder, slider, textbox, toggle
from mrlab.views.text import clip, label, width, wrap


def texts_in(markup):
    return [text.text for text in ElementTree.fromstring(markup).findall(".//{*}text")]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (HOSTILE, HOSTILE),
        ("a\0\t\x7f\ud800\uffff\u202e", r"a\x00\t\x7f\ud800\uffff\u202e"),
        ("猫 👩‍🔬", "猫 👩‍🔬"),
    ],
    ids=["markup", "shapeless", "wide"],
)
def test_any_text_stays_text_in_the_live_picture_and_in_the_still(text, shown):
    svg = Svg(text)
    with svg.group([text], tip=text):
        svg.text(0, 10, text)
    (image,) = BeautifulSoup(svg._repr_html_(), "html.parser").find_all()
    assert texts_in(svg.markup()) == texts_in(unquote(image["src"].partition(",")[2])) == [shown]
    assert image["alt"] == shown


@pytest.mark.parametrize("text", ["W" * 50, "床前明月光" * 10, "😀" * 50, "e\u0301" * 50])
@pytest.mark.parametrize("mono", [False, True])
def test_clipped_and_wrapped_text_fits_its_room(text, mono):
    for room in range(20, 300, 7):
        assert clip(text, room, mono=mono).endswith("…")
        assert all(
            width(line, mono=mono) <= room + 0.01
            for line in [clip(text, room, mono=mono), *wrap(text, room, mono=mono)]
        )


def test_joined_emoji_are_measured_and_cut_as_one():
    family = "👩\u200d👩\u200d👧"
    assert width(family) == width("👧") == width("👧🏽")
    assert clip(family * 5, 60) == family * 2 + "…"


def test_a_spelled_tab_is_never_cut_in_two():
    assert {clip(label("ab\tcdef"), room, 10, mono=True) for room in (25, 31)} == {"ab…", "ab\\t…"}


def test_a_huge_value_makes_a_short_label():
    assert all(len(label(value)) < 500 for value in ("x" * 10**7, bytes(10**7), ("x" * 10**5, 1)))


def contrast(one, other, dark):
    """As WCAG 2 defines it."""

    def luminance(name):
        channels = [byte / 255 for byte in bytes.fromhex(palette.COLOURS[name][dark][1:])]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return sum(share * c for share, c in zip((0.2126, 0.7152, 0.0722), linear)) + 0.05

    return max(luminance(one) / luminance(other), luminance(other) / luminance(one))


@pytest.mark.parametrize("dark", [False, True])
def test_text_can_be_read_on_every_background(dark):
    pairs = [(ink, ground) for ink in ("ink", "muted", "accent", "bad") for ground in ("paper", "panel")]
    pairs += [("ink", "mark"), *(("ink", palette.tint(n)) for n in range(8))]
    pairs += [(palette.on_solid(n), palette.solid(n)) for n in range(8)]
    assert [pair for pair in pairs if contrast(*pair, dark) < 4.5] == []


def test_a_light_colour_has_only_one_dark_one():
    assert len(dict(palette.COLOURS.values())) == len(set(palette.COLOURS.values()))


def test_partitions_that_share_a_colour_differ_in_number():
    svg = Svg("Two records")
    svg.chip(0, 0, 100, "k", partition=1)
    svg.chip(0, 30, 100, "k", partition=9)
    assert svg.texts == ["1", "k", "9", "k"]


def share(parts):
    svg = Svg("A share")
    svg.text(0, 10, str(12 // parts))
    return svg


def test_a_failed_redraw_keeps_the_last_picture_and_the_next_one_clears_the_error():
    view = View(share, parts=slider("Parts", 3, 0, 4)).set(parts=0)
    assert view.error.startswith("ZeroDivisionError") and view.picture.texts == ["4"]
    view.set(parts=2)
    assert not view.error and view.picture.texts == ["6"]


def test_a_sweep_reaches_both_ends_of_every_control_and_puts_it_back():
    controls = {
        "a": slider("", 5, 1, 1000), "b": ladder("", 2, {"one": 1, "two": 2}), "c": choice("", "x", "xy"),
        "d": toggle("", True), "e": textbox("", "text"),
    }  # fmt: skip
    view = View(lambda **values: Svg("Nothing"), **controls)
    start, seen = view.values, list(view.sweep(most=2))
    assert [{values[name] for values in seen} for name in controls] == [
        {1, 5, 1000}, {1, 2}, {"x", "y"}, {False, True}, {"text", ""},
    ]  # fmt: skip
    assert view.values == start


def test_a_wrong_name_or_value_for_a_control_is_explained():
    view = View(share, parts=choice("Parts", 3, [2, 3]))
    with pytest.raises(MRLabError, match="Did you mean parts"):
        view.set(part=2)
    with pytest.raises(MRLabError, match="parts cannot be 7"):
        view.set(parts=7)


@pytest.mark.parametrize(
    "keys",
    [
        ["13726230503", "13726238888", "13726230511", "15920133257"],
        [f"logs/2027/{month}/server-{n}.txt" for month in ("01", "02") for n in "ab"],
        ["床前明月光疑是地上霜", "床前明月光疑是地上雪"],
    ],
    ids=["phones", "paths", "chinese"],
)
def test_shortened_labels_keep_what_tells_them_apart(keys):
    svg = Svg("Keys")
    for key in keys * 2:
        svg.text(0, 10, key, room=84, mono=True)
    assert all("…" in text and width(text, mono=True) <= 84 for text in svg.texts)
    assert len(set(svg.texts)) == len(keys) and svg.texts[: len(keys)] == svg.texts[len(keys) :]


def test_an_indented_line_shows_its_words():
    assert clip(label(" " * 30 + "Chapter one"), 120, mono=True) == "␣×30 Chapter…"
    assert len({label(" " * spaces) for spaces in range(9)}) == 9


def test_a_saved_picture_is_the_current_one_in_plain_svg(tmp_path):
    view = View(share, parts=slider("Parts", 3, 0, 4)).set(parts=2)
    view.save(tmp_path / "a.svg")
    saved = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert texts_in(saved) == ["6"] and "var(" not in saved
    with pytest.raises(MRLabError, match="saved as SVG"):
        view.save(tmp_path / "a.png")
    with pytest.raises(MRLabError, match="no picture for the controls as they stand"):
        view.set(parts=0).save(tmp_path / "a.svg")


def test_controls_do_not_keep_a_view_that_nobody_holds():
    view = weakref.ref(View(share, parts=(control := slider("Parts", 3, 0, 4))))
    gc.collect()
    assert view() is None and control.comm is None
