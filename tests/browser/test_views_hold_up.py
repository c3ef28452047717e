"""What every view owes its reader, whatever the front end, the font or the state of the kernel."""

from importlib.util import find_spec

import pytest
from measure import text_faults
from needs import need

from mrlab.views import Svg
from mrlab.views.text import width

IMPORT = "from mrlab import *\nfrom mrlab import show"
PICTURES = ".mr-still:visible, .mr-plain > svg:visible, .mr-body > svg:visible"


def test_the_browser_gives_a_text_the_width_that_the_layout_did(font_page):
    svg, texts = Svg("Texts"), ["Illiterate little fillip", "WOMBAT 1,234", "床前 😀 café Привет"]
    styles = [{}, {"bold": True}, {"mono": True}]
    for row, style in enumerate(styles):
        x = 0
        for text in texts:
            x += svg.text(x, 20 + 30 * row, text, **style)
    assert text_faults(font_page, svg) == []
    drawn = font_page.locator("text").evaluate_all("texts => texts.map(text => text.getBBox().width)")
    assert drawn == pytest.approx([width(text, **style) for style in styles for text in texts], abs=2)


def test_without_a_set_length_only_dejavu_would_overlap(font_page, request):
    """So the two browsers do differ in font, and the measurement can fail."""
    svg = Svg("Texts")
    svg.text(svg.text(0, 20, "the quick brown fox") + 3, 20, "jumps")
    text_faults(font_page, svg)
    font_page.locator("text").evaluate_all(
        "texts => texts.forEach(text => text.removeAttribute('textLength'))"
    )
    assert bool(text_faults(font_page)) == ("DejaVu" in request.node.name)


@pytest.mark.parametrize("front_end", ["lab/tree", "notebooks", "nbclassic/notebooks"])
def test_one_picture_shows_and_says_when_its_kernel_has_gone(lab, expect, front_end):
    need(find_spec("notebook") and find_spec("nbclassic"), "This test needs notebook and nbclassic.")
    if "classic" in front_end:
        kernel = "window.Jupyter?.notebook?.kernel"
        ready = f"{kernel}?.info_reply?.status && {kernel}.widget_manager"
        ready += " && requirejs.defined('nbextensions/anywidget/extension')"
        # As it opens, it asks the kernel for its widgets. If cells that draw get ahead of the answer, it
        # then renders their outputs again, and that ends their widgets. So one cell is waited for first.
        run = f"""new Promise(reply => {kernel}.execute('import mrlab.show', {{shell: {{reply}}}}))
            .then(() => Jupyter.notebook.execute_all_cells())"""
    else:
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        run, ready = "jupyterapp.commands.execute('notebook:run-all-cells')", f"{kernel}?.status === 'idle'"
    page = lab.visit(f"{front_end}/{lab.write(IMPORT, 'show.job()', 'show.splits()')}")
    page.wait_for_function(ready)
    page.evaluate(run)
    expect(page.locator(".mr-canvas .mr-live")).to_have_count(2)
    expect(page.locator(".mr-wake:visible")).to_have_count(0)
    expect(page.locator(PICTURES)).to_have_count(2)

    page.evaluate(f"{kernel}.restart()")
    expect(page.locator(".mr-controls:visible")).to_have_count(0)
    expect(page.locator(PICTURES)).to_have_count(2)
    said = page.locator(".mr-view").first.evaluate("view => getComputedStyle(view, '::before').content")
    assert "Run the cell to bring the picture to life" in said
    page.evaluate(f"{kernel}.{'kill' if 'classic' in front_end else 'shutdown'}()")


def test_a_run_is_freed_when_its_cell_runs_again_and_a_view_in_a_variable_lives_on(lab, expect):
    setup = f"""{IMPORT}
import gc, weakref
runs, kept = weakref.WeakSet(), show.splits(b"x" * 110, split_size=100)
def run():
    runs.add(made := Job().run(InlineText("a")))
    return made"""
    page = lab.run(setup, "run()", "kept", "gc.collect(); print(len(runs) <= 2)")
    for _ in range(4):
        page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
        lab.command(page, "notebook:run-all-below")
    # The last is on show, and IPython's _, __ and ___ may reach back to the one before it.
    expect(page.locator(".jp-OutputArea").last).to_have_text("True")
    expect(page.locator(PICTURES)).to_have_count(2)
    page.locator(".widget-slider", has_text="Max split size").locator(".noUi-handle").press("ArrowLeft")
    expect(page.locator(".mr-plain")).to_contain_text("2 splits")


def test_a_tall_picture_scrolls_under_its_controls(lab, expect):
    page = lab.run(IMPORT, "show.sort(sort_buffer=64)")
    page.evaluate("jupyterapp.shell.expandLeft()")
    last = page.locator(".mr-plain text").last
    page.locator(".mr-view").evaluate("view => view.scrollIntoView()")
    last.scroll_into_view_if_needed()
    for part in last, page.locator(".mr-view > .mr-controls"):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_a_changed_variable_and_a_pasted_carriage_return_are_spoken_of(lab, expect):
    view = "show.sort('a b\\n', Job(mapper=lambda _, line: [(line, N)]))"
    page = lab.run(IMPORT, "N = 1", view)
    reducers = page.locator(".widget-slider", has_text="Reducers").locator(".noUi-handle")
    page.context.grant_permissions(["clipboard-write"])
    page.locator(".mr-view textarea").click()
    page.evaluate("navigator.clipboard.writeText('c\\r\\nd')")
    page.keyboard.press("ControlOrMeta+v")
    expect(page.locator(".mr-plain")).to_contain_text("3 records")
    assert "carriage returns" in page.locator(".mr-view").evaluate(
        "v => getComputedStyle(v, '::before').content"
    )
    expect(page.locator(".mr-error")).to_be_hidden()
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    page.evaluate(f"{kernel}.requestExecute({{code: 'N = 2'}}).done.then(() => true)")
    reducers.press("ArrowRight")
    expect(page.locator(".mr-error")).to_contain_text("The controls are not all that changed")
