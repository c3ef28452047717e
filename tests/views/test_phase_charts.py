"""The timeline, and plots of a frame. The tests set each task's time, so that none depends on the clock."""

import io
import warnings

import matplotlib
import pytest
from drawn_jobs import WORD_COUNT
from matplotlib import font_manager, pyplot
from matplotlib.text import Text
from needs import need

from mrlab import InlineRecords, InlineText, Job, MRLabError, show

matplotlib.use("agg")
EVEN = {f"{number}.txt": "a b c d\n" * 50 for number in range(4)}


@pytest.fixture(autouse=True)
def own_settings():
    with matplotlib.rc_context():
        yield
    pyplot.close("all")


@pytest.fixture
def chinese_font():
    names = " ".join(font.name for font in font_manager.fontManager.ttflist)
    need(any(name in names for name in ("CJK", "YaHei", "PingFang")), "This test needs a Chinese font.")


def timed(files, seconds=None, **changes):
    """Its tasks take turns on two workers, and 0.1 s each unless `seconds` says otherwise."""
    run = WORD_COUNT.replace(**{"reducers": 4} | changes).run(InlineText(files), trace=False)
    free = {0: 0.0, 1: 0.0}
    for task in run.trace.maps + run.trace.reduces:
        task.worker = min(free, key=free.get)
        task.start, task.seconds = free[task.worker], (seconds or {}).get(task.id, 0.1)
        free[task.worker] += task.seconds
    return show.timeline(run)


def drawn(figure):
    """The texts of a figure, which is drawn without any complaint."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figure.savefig(io.BytesIO(), dpi=30)
    return [text.get_text() for text in figure.findobj(Text)]


def test_tasks_stand_on_their_workers_at_their_times():
    chart = timed(EVEN, {"m_000001": 0.12})
    assert "4 map and 4 reduce tasks on 2 workers: 420 ms" in drawn(chart.figure)
    rows = [[path.get_extents() for path in row.get_paths()] for row in chart.figure.axes[0].collections]
    assert [bar.x0 for bar in rows[0]] == pytest.approx([0, 0.1, 0.2, 0.3])
    assert [bar.x1 for bar in rows[1]] == pytest.approx([0.12, 0.22, 0.32, 0.42])
    assert repr(chart) == "<Timeline: 4 map and 4 reduce tasks>"


def test_a_reducers_bar_has_its_records_and_its_hottest_keys():
    chart = timed(EVEN | {"late.txt": "a\n" * 1200})  # The hash of "a" is 128.
    maps, reducers, hottest = (
        [bar.get_height() for bar in bars] for axes in chart.figure.axes for bars in axes.containers
    )
    assert maps == [1200, 50, 50, 50, 50] and reducers == hottest == [1400, 200, 200, 200]
    assert "Dark: its hottest key. 'a' has 1,400." in drawn(chart.figure)


@pytest.mark.parametrize(
    ("files", "seconds", "causes"),
    [
        (EVEN, {}, ""),
        (EVEN | {"late.txt": "a\n" * 1200}, {"r_000000": 0.5}, "Skew: reducer 0 got 70% of the records."),
        (EVEN, {"m_000002": 2}, "Straggler: map 2 took 2.00 s, where 100 ms is usual."),
        (EVEN, {f"r_00000{n}": 0.9 for n in range(4)}, "Slow reduce: it took 90% of the tasks' time."),
        (
            {f"{n}.txt": "ox" for n in range(20)},
            {},
            "Many small files: a map task reads 2 bytes, on average.",
        ),
    ],
)
def test_each_cause_is_named_alone(files, seconds, causes):
    assert timed(files, seconds).figure.axes[0].get_title() == causes


def test_skew_from_a_partitioner_is_not_put_down_to_a_key():
    reducers, hottest = timed(EVEN, partitioner=lambda key, value, reducers: 1).figure.axes[2].containers
    assert (reducers[1].get_height(), hottest[1].get_height()) == (800, 200)


def test_a_map_only_job_and_an_empty_one_draw(tmp_path):
    assert "Records into each map task" in drawn(timed(EVEN, reducers=0).figure)
    for reducers in 0, 2:
        assert drawn(show.timeline(Job(reducers=reducers).run(tmp_path)).figure)


def test_a_hot_key_stays_text(chinese_font):
    assert "Dark: its hottest key. '$猫^$' has 200." in drawn(timed("$猫^$ " * 200).figure)


@pytest.mark.parametrize(("name", "start"), [("time.svg", b"<?xml"), ("time.png", b"\x89PNG")])
def test_a_chart_replaces_only_a_chart(name, start, tmp_path):
    chart = show.timeline()
    for _ in range(2):
        chart.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    (tmp_path / name).write_bytes(b"my own drawing")
    for path in name, "time.doc":
        with pytest.raises(MRLabError):
            chart.save(tmp_path / path)


@pytest.mark.parametrize(
    "plot",
    [
        lambda frame: frame.plot(kind="bar", x="key", logy=True),
        lambda frame: frame.plot(x="key"),
        lambda frame: frame.sort_values("value").head().plot.barh(x="key", subplots=True)[0],
        lambda frame: frame.set_index("key")["value"].plot.pie(),
        lambda frame: frame.groupby("key").value.sum().plot.bar(),
    ],
)
def test_a_frames_plot_draws_its_keys_as_written(plot, chinese_font):
    frame = Job().run(InlineRecords([("猫", 2), ("$x^$", 100), ("a", 1)])).to_frame()
    assert {"猫", "$x^$"} <= set(drawn(plot(frame).figure))


def test_a_title_may_still_be_mathematics():
    axes = Job().run(InlineRecords([("a", 2)])).to_frame().plot(title="$x^2$")
    assert axes.title.get_parse_math()


def test_without_a_font_there_is_one_notice(monkeypatch):
    latin = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", latin)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        Job().run(InlineRecords([("猫狗", 2)])).to_frame().plot.bar(x="key").figure.savefig(io.BytesIO())
    assert [str(one.message)[:33] for one in caught] == ["matplotlib knows no font with '狗'"]
