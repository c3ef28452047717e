"""The job view as a person meets it: in JupyterLab, in a reopened or exported notebook, and as a saved page."""

import subprocess
import sys

import nbformat
import pytest
from jupyter_lab import PATIENCE, SCREEN
from measure import text_faults
from nbconvert import HTMLExporter

from mrlab import InlineText, Job, TextInputFormat
from mrlab.views import JobView

SETUP = """
from mrlab import *

def words(offset, line):
    for word in line.split():
        yield word, 1

def add(word, counts):
    yield word, sum(counts)

job = Job(mapper=words, reducer=add, reducers=2)
text = InlineText({"a.txt": "ant bee\\ncat\\n", "b.txt": "bee 猫\\n"})
"""
PROSE = "Weather permitting, the extraordinarily well-mannered wombats will march 13,726,230,503 paces.\n" * 6
ODD_WORDS = ["<script>alert(1)</script>", "</svg>", "$x^$", "&amp;", "床前明月光" * 9, "😀" * 30, "W" * 99]


def shown(page, selector):
    """The text of each visible node, its parts joined by spaces."""
    return page.locator(f"{selector}:not(.later)").evaluate_all(
        "nodes => nodes.map(node => [...node.querySelectorAll('text')].map(t => t.textContent).reverse().join(' '))"
    )


def counter(page, name):
    return page.locator(".mr-counters div", has_text=name).locator("b")


def slider(page, name):
    return page.locator(".widget-slider", has_text=name).locator(".noUi-handle")


@pytest.fixture
def saved_page(browser, tmp_path):
    """Opens the saved page of a run with the network off, and fails on any request, dialog or script error."""
    context, trouble = browser.new_context(viewport=SCREEN, offline=True), []
    context.set_default_timeout(PATIENCE * 1000)

    def open_page(run):
        run.save_html(path := tmp_path / "job.html")
        page = context.new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.goto(path.as_uri())
        page.wait_for_selector(".mr-body svg")
        return page

    yield open_page
    context.close()
    assert trouble == []


def word_count():
    exec(SETUP, names := {})
    return names["job"], names["text"]


def test_a_click_lights_a_records_lineage_both_ways(lab, expect):
    page = lab.run(SETUP, "job.run(text)")
    expect(page.locator(".mr-still")).to_be_hidden()
    page.locator("[data-node]", has_text="bee").last.click()
    expect(page.locator(".mr-sentence")).to_contain_text(
        "(“bee”, 2): from a.txt bytes 0–7 and 1 more input record to record 1 of part-r-00001."
    )
    # "bee" is in partition 1: Hadoop's hash is ((31 + 98) * 31 + 101) * 31 + 101 = 127201, which is odd.
    assert shown(page, "[data-node].lit") == [
        "ant bee↵", "bee 猫↵", "0 ant bee", "0 bee 猫", *["bee 1"] * 2, *["bee 1 1"] * 4, "bee 2",
    ]  # fmt: skip
    page.locator("[data-node]", has_text="cat↵").click()
    assert [text.split()[0] for text in shown(page, "[data-node].lit")] == ["cat↵", "8", *["cat"] * 4]
    page.keyboard.press("Escape")
    expect(page.locator(".lit")).to_have_count(0)


def test_buttons_and_keys_step_and_the_counters_follow(lab, expect):
    page = lab.run(SETUP, "job.run(text)", "pass")
    page.locator("[data-phase=Split]").click()
    cell = page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex")
    expect(counter(page, "Map input records")).to_have_text("0")
    assert shown(page, "[data-node]") == ["ant bee↵", "cat↵", "bee 猫↵"]
    page.get_by_title("Next step").click()
    expect(page.locator(".mr-sentence")).to_have_text(
        "Map 0 reads a.txt bytes 0–7 as the record (0, “ant bee”)."
    )
    for key, read, mapped in (
        ("ArrowRight", 2, 0),
        ("ArrowDown", 3, 0),
        ("ArrowDown", 3, 5),
        ("ArrowUp", 3, 0),
    ):
        page.keyboard.press(key)
        expect(counter(page, "Map input records")).to_have_text(str(read))
        expect(counter(page, "Map output records")).to_have_text(str(mapped))
    assert page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex") == cell


def test_controls_run_the_job_again_and_a_failure_shows_in_the_view(lab, expect):
    failing = "job.replace(partitioner=lambda key, value, reducers: 2 if reducers < 4 else '<b>', reducers=3)"
    page = lab.run(SETUP, f"{failing}.run(text)", dark=True)
    picture = page.locator(".mr-body")
    expect(picture.locator("svg > rect").first).to_have_css("fill", "rgb(17, 17, 17)")
    page.get_by_label("Reducer as combiner").check()
    expect(counter(page, "Combine input records")).to_have_text("5")
    slider(page, "Split size").press("Home")
    expect(picture).to_contain_text("16 more map tasks")  # 20 bytes make 20 splits, and 4 are drawn.
    slider(page, "Split size").press("End")
    slider(page, "Sort buffer").press("Home")
    expect(picture).to_contain_text("spill 2")
    slider(page, "Reducers").press("ArrowRight")
    expect(page.locator(".mr-error")).to_contain_text("'<b>'")
    slider(page, "Reducers").press("Home")
    expect(picture).to_contain_text("part-m-00001")
    expect(page.locator(".mr-error")).to_be_hidden()


def test_a_saved_notebook_shows_its_still_and_nbval_compares_it(lab, expect):
    page = lab.run(SETUP, "job.run(text)")
    expect(page.locator(".mr-body svg")).to_be_visible()
    lab.command(page, "docmanager:save")
    name = page.evaluate("jupyterapp.shell.currentWidget.context.path")
    notebook = nbformat.read(lab.root / name, 4)
    nbformat.write(notebook, lab.root / "same.ipynb")
    notebook.cells[0].source = SETUP.replace("cat", "cow")  # An edit outside Jupyter also ends its trust.
    nbformat.write(notebook, lab.root / "edited.ipynb")

    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "--tb=no", "-q", "-rf"]
    said = subprocess.run([*nbval, "same.ipynb", "edited.ipynb"], cwd=lab.root, capture_output=True).stdout
    assert b"FAILED edited.ipynb::Cell 1" in said and b"1 failed, 3 passed" in said

    def shows_its_still(place):
        expect(place.locator(".mr-still")).to_be_visible()
        expect(place.locator(".mr-still")).to_have_js_property("naturalWidth", 1100)
        expect(place.get_by_text("model not found")).to_be_hidden()

    exported = lab.browser.new_page(offline=True)
    lab.pages.append(exported)
    exported.set_content(HTMLExporter(template_name="basic").from_notebook_node(notebook)[0])
    shows_its_still(exported)
    opening = "path => jupyterapp.commands.execute('docmanager:open', {path}).then(() => true)"
    for name in "same.ipynb", "edited.ipynb":
        page.evaluate(opening, name)
        try:
            shows_its_still(page.locator(".jp-NotebookPanel").nth(1))
        finally:
            page.evaluate("jupyterapp.shell.currentWidget.dispose()")


def test_a_saved_page_plays_pauses_and_follows_records_offline(saved_page, expect):
    job, text = word_count()
    page = saved_page(job.run(text))
    # The clock then moves only when the test says so, however slow the machine.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.keyboard.press("Space")
    expect(page.locator(".mr-sentence")).to_contain_text("The input is 2 files of 20 bytes")
    page.clock.run_for(3100)
    page.keyboard.press("Space")
    paused_at = page.locator("output").inner_text()
    page.clock.run_for(9000)
    assert page.locator("output").inner_text() == paused_at and paused_at.startswith("3 / ")
    page.keyboard.press("Space")
    page.clock.run_for(90_000)
    expect(page.locator(".mr-sentence")).to_contain_text("3 input records became 4 output records")
    page.locator("[data-node]", has_text="猫").last.click()
    assert shown(page, "[data-node].lit")[:2] == ["bee 猫↵", "0 bee 猫"]


def test_odd_text_shows_as_itself_and_stays_inside_its_box(saved_page):
    page = saved_page(
        Job(mapper=lambda _, line: [(line, line)], reducers=12).run(InlineText("\n".join(ODD_WORDS)))
    )
    assert {f"{word}↵" for word in ODD_WORDS[1:4]} <= set(shown(page, "[data-node]"))
    page.locator("[data-node]", has_text="0  →  <script>").click()
    assert ODD_WORDS[0][:15] in page.locator(".mr-sentence").inner_text()
    assert text_faults(page) == []


def test_no_text_overlaps_or_leaves_its_box_in_any_font(font_page):
    job, text = word_count()
    prose = InlineText({"a long name for a file.txt": PROSE, "odd": " ".join(ODD_WORDS)})
    crowded = job.replace(
        combiner=job.reducer, sort_buffer=300, input_format=TextInputFormat(max_split_size=150)
    )
    runs = [job.run(text), crowded.run(prose), crowded.replace(reducers=40).run(prose, trace=False)]
    runs += [job.replace(reducers=0).run(prose), job.run(text, fail=["m_000000", "r_000001"])]
    paths = [run.follow(key) for run in (*runs[1:4], Job().run(runs[1])) for key in ("the", ODD_WORDS[4])]
    assert text_faults(font_page, *(view.picture for view in (*map(JobView, runs), *paths))) == []


def test_a_click_on_a_sampled_record_and_the_box_both_draw_a_path(lab, expect):
    page = lab.run(SETUP, "job.run(text, trace=False)", dark=True)
    page.locator("[data-node]", has_text="8  →  cat").click()
    picture = page.locator(".mr-plain")
    expect(picture).to_contain_text("“cat”: 1 output record, from 1 input record in 1 file")
    page.get_by_label("Follow").fill("bee")
    page.keyboard.press("Enter")
    expect(picture).to_contain_text("“bee”: 1 output record, from 2 input records in 2 files")
    page.get_by_role("button", name="The whole job").click()
    expect(page.locator(".mr-sentence")).to_contain_text("The job is done")


def test_a_traced_record_offers_its_keys_path_and_progress_shows_in_the_view(lab, expect):
    waiting = """
import os, sys, time
def slow(offset, line):
    if os.path.exists("wait"):
        print("map 40%", file=sys.stderr)
    while os.path.exists("wait"):
        time.sleep(0.05)
    return words(offset, line)"""
    page = lab.run(SETUP + waiting, "job.replace(mapper=slow).run(text)")
    page.locator("[data-node]", has_text="猫").last.click()
    (lab.root / "wait").touch()
    try:
        page.get_by_role("button", name="whole path").click()
        expect(page.locator(".mr-error")).to_have_text("map 40%")
    finally:
        (lab.root / "wait").unlink()
    expect(page.locator(".mr-plain")).to_contain_text("“猫”: 1 output record")
    expect(page.locator(".mr-error")).to_be_hidden()


def test_jupyterlabs_own_keys_work_after_a_click(lab, expect):
    page = lab.run(SETUP, "job.run(text)", "pass")
    page.locator("[data-node]").first.click()
    page.keyboard.press("ControlOrMeta+s")
    page.wait_for_function("jupyterapp.shell.currentWidget.context.model.dirty === false")
    last = int(page.locator(".jp-InputPrompt").nth(2).inner_text().strip("[]:"))
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-InputPrompt").nth(1)).to_have_text(f"[{last + 1}]:")


def test_every_sentence_counter_and_control_fits_beside_the_side_panel(lab, expect):
    page = lab.run(SETUP, f"job.replace(combiner=add, sort_buffer=300).run(InlineText({PROSE!r}))")
    page.wait_for_selector(".mr-body svg")
    page.evaluate("jupyterapp.shell.expandLeft()")
    cut = """view => [...view.querySelectorAll('[data-node]')].filter(node => {
        node.dispatchEvent(new MouseEvent('click', {bubbles: true}));
        const [bar, said] = ['.mr-bar', '.mr-sentence span'].map(s => view.querySelector(s).getBoundingClientRect());
        return said.top < bar.top - 1 || said.bottom > bar.bottom + 1;
    }).length"""
    assert page.locator(".mr-view").evaluate(cut) == 0
    page.locator(".mr-view").evaluate("view => view.scrollIntoView()")
    for part in ".mr-controls", ".mr-sentence", ".mr-counters":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_saved_page_can_be_read_and_stepped_on_a_phone(saved_page, expect):
    job, text = word_count()
    page = saved_page(job.run(text))
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator(".mr-sentence").bounding_box()["width"] > 340
    assert page.locator("[data-node] text").first.evaluate("text => 15 * text.getScreenCTM().a") > 13
    page.get_by_title("Previous step").click()
    for part in page.locator("[data-node].now").last, page.locator(".mr-counters"):
        expect(part).to_be_in_viewport(ratio=0.9)


def test_stepping_keeps_the_current_record_and_the_counters_on_screen(saved_page, expect):
    job, _ = word_count()
    page = saved_page(job.run(InlineText("\n".join(f"w{n}" for n in range(38)))))
    page.locator("[data-phase=Read]").click()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("[data-node].now").last).to_contain_text("w37")
    for part in (
        page.locator("[data-node].now").last,
        page.locator(".mr-counters"),
        page.locator(".mr-headings"),
    ):
        expect(part).to_be_in_viewport(ratio=0.9)
