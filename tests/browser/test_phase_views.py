"""The phase views in real JupyterLab."""

IMPORT = "from mrlab import show"
WIDEST = (
    """svg => Math.max(...[...svg.querySelectorAll('text')].map(t => t.getBBox()).map(b => b.x + b.width))"""
)


def test_a_slider_and_the_edit_box_redraw_a_reader(lab, expect):
    page = lab.run(IMPORT, r'show.read("ant\nbee\ncat\n", split_size=5)')
    picture = page.locator(".mr-live svg")
    expect(picture).to_contain_text("owns 5, reads 3 past its end")
    page.locator(".mr-controls .noUi-handle").press("ArrowLeft")
    expect(picture).to_contain_text("owns 4, reads 4 past its end")
    page.locator(".mr-controls textarea").fill("<script>\n</svg>\n$x^$")
    for word in "<script>", "</svg>", "$x^$":
        expect(picture.get_by_text(word, exact=True).last).to_be_visible()


def test_a_click_follows_a_record_through_the_combiner_and_a_length_to_what_it_measures(lab, expect):
    page = lab.run(IMPORT, 'show.combine("a b a")', 'show.sequence_file([("ant", 6)])')
    expect(page.locator(".mr-live svg")).to_have_count(2)
    combine, hexes = page.locator(".mr-live").all()
    combine.locator("[data-tags]", has_text="a, 2").click()
    expect(combine.locator(".lit > title")).to_have_text(["a, 1", "a, 1", "a, 2"])
    hexes.locator("[data-tags]", has_text="key length").click()
    expect(hexes.locator(".lit > text:last-child")).to_have_text(["key length: 4", "key: 'ant'"])


def test_a_bad_edit_shows_its_error_in_the_view(lab, expect):
    page = lab.run(IMPORT, "show.group()", dark=True)
    page.locator(".mr-controls textarea").fill("1950 <b>")
    expect(page.locator(".mr-error")).to_contain_text("invalid literal for int() with base 10: '<b>'")
    expect(page.locator(".mr-live")).to_have_css("opacity", "0.35")
    page.locator(".mr-controls textarea").fill("1950 3")
    expect(page.locator(".mr-error")).to_be_hidden()
    expect(page.locator(".mr-live")).to_have_css("opacity", "1")
    expect(page.locator(".mr-live svg")).to_contain_text("1 record in 2 partitions")


def test_a_frame_shows_dollars_as_text(lab, expect):
    page = lab.run(IMPORT, 'show.frame("$x^$ $y$").head()', "from IPython.display import Latex; Latex('$z$')")
    expect(page.locator("mjx-container")).to_have_count(1)  # The later formula has been typeset.
    expect(page.locator("td", has_text="$")).to_have_text(["$x^$", "$y$"])


def test_wide_characters_stay_inside_every_picture(lab, expect):
    names = ["splits", "read", "formats", "partition", "sort", "combine", "shuffle", "group", "writables"]
    text = "床前明月光" * 20 + " " + "🐘" * 40 + " " + "W" * 200
    page = lab.run(IMPORT, *(f"show.{name}({text!r})" for name in names))
    expect(page.locator(".mr-live svg")).to_have_count(len(names))
    for picture in page.locator(".mr-live svg").all():
        assert 0 < picture.evaluate(WIDEST) <= float(picture.get_attribute("width"))
