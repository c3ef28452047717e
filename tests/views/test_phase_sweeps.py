"""Every phase view draws at every position of its controls, and on awkward input."""

import re
import tempfile
from functools import partial
from xml.etree import ElementTree

import pytest
from drawn_jobs import add, words

from mrlab import (
    CombineTextInputFormat,
    FixedLengthInputFormat,
    InlineText,
    Job,
    SequenceFileInputFormat,
    show,
)
from mrlab.views.text import width

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = ["<script>", "</svg>", "$x^$", "&amp;", "'\"", "%23#"]
AWKWARD = ["中文分词", "🐘🐘", "e\u0301", "long" * 500, "长" * 500, "\x00\x1b", "\u202eabc"]


def counted(pairs):
    return [(word, 1) for word in pairs]


ON_TEXT = {
    "splits": show.splits,
    "nline": partial(show.splits, lines_per_split=2),
    "packed": partial(show.splits, input_format=CombineTextInputFormat(max_split_size=16)),
    "read": show.read,
    "read fixed": partial(show.read, input_format=FixedLengthInputFormat(record_length=5)),
    "formats": show.formats,
}
ON_JOBS = {
    "partition": show.partition,
    "both": partial(show.partition, by="both"),
    "sort": show.sort,
    "combine": show.combine,
    "shuffle": show.shuffle,
    "group": show.group,
}
ON_PAIRS = {
    "read syncs": partial(show.read, input_format=SequenceFileInputFormat()),
    "hex": show.sequence_file,
    "hex blocks": partial(show.sequence_file, compression="block"),
    "layouts": show.layouts,
}
EVERY = ON_TEXT | ON_JOBS | ON_PAIRS | {"writables": show.writables, "compare": show.compare}


def of_words(name, some):
    lines = "".join(f"{word}\n" for word in some)
    if name == "writables":
        return show.writables(*some)
    if name == "shuffle":
        return show.shuffle(lines, reducers=1)
    if name == "compare":
        return show.compare(*(Job(mapper=words).run(InlineText(text)) for text in ("x", " ".join(some))))
    return EVERY[name](counted(some) if name in ON_PAIRS else lines)


def check(view):
    """The picture is well-formed, of a size that a browser bears, and no text leaves it or covers other text."""
    assert not view.error, view.values
    markup = view.picture.markup()
    assert len(markup) < 400_000 and view.picture.height < 3500
    root = ElementTree.fromstring(markup)
    assert {element.tag.removeprefix(SVG) for element in root.iter()} <= {
        "svg", "style", "rect", "path", "text", "g", "title",
    }  # fmt: skip
    boxes = []
    for text in filter(lambda element: element.text, root.iter(SVG + "text")):
        classes, size = text.get("class", "").split(), float(text.get("font-size", 15))
        w = width(text.text, size, "m" in classes, "b" in classes)
        x = float(text.get("x")) - w * {None: 0, "middle": 0.5, "end": 1}[text.get("text-anchor")]
        assert x >= -1 and x + w <= view.picture.width + 1, (text.text, view.values)
        boxes.append((float(text.get("y")), x, x + w, text.text))
    boxes.sort()
    for at, (y, left, right, text) in enumerate(boxes):
        for other_y, other_left, other_right, other in boxes[at + 1 :]:
            if other_y - y > 10:
                break
            assert min(right, other_right) - max(left, other_left) < 2, (text, other, view.values)


@pytest.mark.parametrize("name", sorted(EVERY.keys() - {"compare"}))
def test_every_control_draws_over_its_whole_range(name):
    view = EVERY[name]()
    pictures = set()
    for _ in view.sweep(most=4):
        check(view)
        pictures.add(view.picture.markup())
    assert len(pictures) > 1


@pytest.mark.parametrize("name", EVERY)
def test_a_still_is_the_same_each_time_and_holds_no_path(name):
    first, second = (EVERY[name]().picture._repr_html_() for _ in range(2))
    assert first == second
    assert tempfile.gettempdir() not in first


@pytest.mark.parametrize(
    "name", sorted(EVERY.keys() - {"splits", "nline", "packed", "read fixed", "layouts"})
)
def test_markup_in_a_record_shows_as_that_text(name):
    view = of_words(name, HOSTILE[:4])
    check(view)
    drawn = [text.text or "" for text in ElementTree.fromstring(view.picture.markup()).iter(SVG + "text")]
    assert [word for word in HOSTILE[:4] if not any(word in text for text in drawn)] == []


@pytest.mark.parametrize("name", ON_TEXT)
def test_markup_in_a_file_name_stays_text(name):
    check(ON_TEXT[name]({"a&b'$x^$.txt": "\n".join(HOSTILE), "中文" * 30: "x"}))


@pytest.mark.parametrize("name", EVERY)
def test_chinese_emoji_and_long_keys_fit(name):
    check(of_words(name, AWKWARD + HOSTILE))


@pytest.mark.parametrize("name", [*ON_JOBS, *ON_PAIRS])
@pytest.mark.parametrize(
    "keys",
    [
        [b"\xff\x00", b"", bytes(range(256))],
        [0.0, -0.0, float("nan")],
        [None],
        [(1, "a"), (-(2**63), "猫" * 99)],
    ],
    ids=["bytes", "floats", "null", "tuples"],
)
def test_keys_of_any_type_fit(name, keys):
    pairs = counted(keys * 2)
    check(EVERY[name](pairs) if name in ON_PAIRS else EVERY[name](pairs, Job(combiner=add, reducers=2)))


@pytest.mark.parametrize("name", [*ON_TEXT, *ON_JOBS, *ON_PAIRS])
def test_empty_input_draws(name, tmp_path):
    check(of_words(name, []))
    if name not in ON_PAIRS:
        check(EVERY[name](tmp_path))


@pytest.mark.parametrize("name", ON_JOBS)
def test_zero_reducers_say_why_there_is_nothing_to_draw(name):
    view = ON_JOBS[name]("a b", Job(mapper=words, combiner=add, reducers=0))
    assert view.picture.title.startswith("With 0 reducers there is no")


@pytest.mark.parametrize("name", ON_JOBS)
@pytest.mark.parametrize("reducers", [9, 70])
def test_many_reducers_fit(name, reducers):
    text = " ".join(f"w{number}" for number in range(100))
    check(ON_JOBS[name](text, Job(mapper=words, combiner=add, reducer=add, reducers=reducers)))


@pytest.fixture(scope="module")
def big_run():
    text = "".join(f"the w{number % 997} and w{number % 31} of line{number}\n" for number in range(1500))
    job = Job(mapper=words, combiner=add, reducer=add, reducers=3, sort_buffer=3000)
    job = job.replace(input_format=job.input_format.replace(max_split_size=3000))
    return job.run(InlineText(text), trace=False)


@pytest.mark.parametrize("name", ["read", "formats", *ON_JOBS])
def test_a_big_run_says_what_it_left_out(name, big_run):
    view = EVERY[name](big_run)
    check(view)
    assert re.search("Not drawn|too large|A large run|more readers", " ".join(view.picture.texts))
    assert not any(control.continuous_update for control in view.controls.values())


def test_the_glyphs_on_a_ruler_keep_apart_at_every_scale():
    for length in range(10, 62, 3):
        check(show.splits("a " * length + "猫\n"))


def test_thousands_of_splits_and_spills_fit():
    view = show.splits("ab\n" * 1200, split_size=3)
    check(view)
    assert "1,080 more splits" in view.picture.texts
    for buffer in 40, 400, 4000:
        check(show.sort("a b c d " * 50, sort_buffer=buffer))


def test_a_failure_after_an_edit_appears_in_the_view():
    view = show.group().set(text="1950 warm")
    assert "invalid literal for int()" in view.error
    assert not view.set(text="1950 1").error


def test_many_long_readers_stop_at_a_height_that_can_be_scrolled():
    view = show.read(("word " * 17 + "\n") * 30, split_size=90)
    check(view)
    assert view.picture.height < 2000 and view.picture.texts[-1].startswith("Not drawn")
