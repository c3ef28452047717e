"""The phase views in real JupyterLab."""

from functools import partial

import pytest
from measure import text_faults

from mrlab import CombineTextInputFormat, InlineText, Job, SequenceFileInputFormat, show

IMPORT = "from mrlab import Job, show"
LESSON_8 = "owl cat bee owl\nant owl cat hen\nbee ant owl cat\n"
ON_TEXT = [
    show.splits, partial(show.splits, lines_per_split=2), show.read, show.formats, show.partition,
    partial(show.splits, input_format=CombineTextInputFormat(max_split_size=300)),
    partial(show.partition, by="both", reducers=9), show.sort, show.combine, show.shuffle, show.group,
]  # fmt: skip
ON_PAIRS = [show.sequence_file, show.layouts, partial(show.read, input_format=SequenceFileInputFormat())]
WIDE = [
    "床前明月光" * 20,
    "🐘" * 40,
    "W" * 200,
    "illi" * 30,
    "13726230503",
    "13726230888",
    "    indented",
    "a",
    "b",
]


@pytest.fixture(scope="module")
def pictures():
    """Each view's example along its controls, and each view of wide text."""
    examples = [view() for view in [*ON_TEXT, *ON_PAIRS, show.writables, show.compare, show.chain]]
    found = [view.picture for view in examples]
    found += [view.picture for view in examples for _ in view.sweep(most=2)]
    text = "\n".join(WIDE)
    runs = [Job().run(InlineText({WIDE[0][:40]: content})) for content in (text, text + "!")]
    wide = [view(text) for view in ON_TEXT] + [view([(word, word) for word in WIDE]) for view in ON_PAIRS]
    return found + [
        view.picture for view in [*wide, show.writables(*WIDE), show.compare(*runs), show.chain(runs)]
    ]


def test_no_text_lies_on_another_or_leaves_its_box(font_page, pictures):
    assert text_faults(font_page, *pictures) == []


CELLS = {
    "sort": f"show.sort({LESSON_8!r}, sort_buffer=70, merge_factor=4, reducers=1)",
    "short": r'show.read("ant\n", split_size=3)',
    "read": r'show.read("ant\nbee\ncat\n", split_size=5)',
    "combine": 'show.combine("a b a")',
    "hex": 'show.sequence_file([("ant", 6)])',
    "group": "show.group()",
    "frame": 'show.frame("$x^$ $y$").head()',
    "formula": "from IPython.display import Latex; Latex('$z$')",
}


@pytest.fixture(scope="module")
def outputs(server):
    """The output of each cell of one notebook, by name. No two tests use the same cell."""
    page = server.run(IMPORT, *CELLS.values(), dark=True)
    page.locator("mjx-container").wait_for(state="attached")  # All cells have run, so nothing moves any more.
    yield {name: page.locator(".jp-OutputArea").nth(at) for at, name in enumerate(CELLS, 1)}
    server.close_pages()


def test_lesson_8s_slider_and_merge_tree_are_on_one_screen(outputs, expect):
    view = outputs["sort"].locator(".mr-view")
    picture = view.locator(".mr-live svg")
    expect(picture).to_contain_text("6 spills")
    for side in "expandLeft", "collapseLeft":
        view.page.evaluate(f"jupyterapp.shell.{side}()")
        view.evaluate("view => view.scrollIntoView()")
        expect(view.locator(".widget-slider", has_text="Sort buffer")).to_be_in_viewport(ratio=0.99)
        for text in "6 spills", "pass 1", "merged: 12 records":
            expect(picture.locator("text", has_text=text)).to_be_in_viewport(ratio=0.99)


def test_a_slider_reaches_as_far_as_a_long_line_that_was_typed(outputs, expect):
    view = outputs["short"]
    picture, slider = view.locator(".mr-live svg"), view.locator(".widget-slider")
    view.locator(".mr-controls textarea").fill("x" * 30)
    expect(picture).to_contain_text("10 splits")
    expect(slider.locator(".widget-readout")).to_have_text("3 B")
    expect(slider.locator(".noUi-handle")).to_have_attribute("aria-valuemax", "30.0")
    for size in 4, 5, 6:
        slider.locator(".noUi-handle").press("ArrowRight")
        expect(picture).to_contain_text(f"0+{size}")
    expect(slider.locator(".widget-readout")).to_have_text("6 B")


def test_a_slider_and_the_edit_box_redraw_a_reader(outputs, expect):
    view = outputs["read"]
    picture = view.locator(".mr-live svg")
    expect(picture).to_contain_text("reads 3 past its end")
    view.locator(".mr-controls .noUi-handle").press("ArrowLeft")
    expect(picture).to_contain_text("reads 4 past its end")
    view.locator(".mr-controls textarea").fill("<script>\n</svg>\n$x^$")
    for word in "<script>", "</svg>", "$x^$":
        expect(picture.get_by_text(word, exact=True).last).to_be_visible()


def test_a_click_follows_a_record_through_the_combiner_and_a_length_to_what_it_measures(outputs, expect):
    combine, hexes = outputs["combine"], outputs["hex"]
    combine.locator("[data-tags]", has_text="a, 2").click()
    expect(combine.locator(".lit > title")).to_have_text(["a, 1", "a, 1", "a, 2"])
    hexes.locator("[data-tags]", has_text="key length").click()
    expect(hexes.locator(".lit > text:last-child")).to_have_text(["key length: 4", "key: 'ant'"])


def test_a_bad_edit_shows_its_error_in_the_view(outputs, expect):
    view = outputs["group"]
    view.locator(".mr-controls textarea").fill("1950 <b>")
    expect(view.locator(".mr-error")).to_contain_text("invalid literal for int() with base 10: '<b>'")
    expect(view.locator(".mr-canvas")).to_have_css("opacity", "0.35")
    view.locator(".mr-controls textarea").fill("1950 3")
    expect(view.locator(".mr-error")).to_be_hidden()
    expect(view.locator(".mr-canvas")).to_have_css("opacity", "1")
    expect(view.locator(".mr-live svg")).to_contain_text("1 record in 2 partitions")


def test_a_frame_shows_dollars_as_text(outputs, expect):
    expect(outputs["formula"].locator("mjx-container")).to_have_count(1)  # The later one has been typeset.
    expect(outputs["frame"].locator("td", has_text="$")).to_have_text(["$x^$", "$y$"])
