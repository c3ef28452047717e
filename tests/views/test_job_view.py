import gzip
import os
import random
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import chain, combinations
from xml.etree import ElementTree

import pytest
from drawn_jobs import FILES, HOSTILE, WORD_COUNT, add, count_words, words

from mrlab import (
    CombineTextInputFormat,
    FixedLengthInputFormat,
    InlineRecords,
    InlineText,
    Job,
    Mapper,
    MRLabError,
    NLineInputFormat,
    SequenceFileOutputFormat,
    TextInputFormat,
    WholeFileInputFormat,
)
from mrlab.stages.read import read_lines
from mrlab.stages.split import split_file
from mrlab.views import JobView
from mrlab.views.job.layout import ROW
from mrlab.views.job.picture import JobPicture


class Tally(Mapper):
    def setup(self):
        self.seen = Counter()

    def map(self, offset, line):
        self.context.counter("Lines", "seen").increment()
        self.seen.update(line.split())
        yield from ()

    def cleanup(self):
        yield from self.seen.items()


def prose(lines):
    pick = random.Random(lines)
    return "".join(" ".join(f"w{pick.randrange(300)}" for _ in range(4)) + "\n" for _ in range(lines))


def cut(size):
    return TextInputFormat(max_split_size=size)


RUNS = {
    "plain": count_words,
    "spills": lambda: count_words(combiner=add, sort_buffer=64, merge_factor=2, input_format=cut(18)),
    "oversized pairs": lambda: count_words(combiner=add, sort_buffer=20),
    "map only": lambda: count_words(reducers=0),
    "50 reducers": lambda: count_words(prose(30), reducers=50),
    "many tasks": lambda: count_words(prose(30), reducers=70, combiner=add, input_format=cut(40)),
    "empty file": lambda: count_words(""),
    "no files": lambda: count_words({"_hidden": "x"}),
    "no files, no reducers": lambda: count_words({}, reducers=0),
    "lines": lambda: count_words(input_format=NLineInputFormat()),
    "packed": lambda: count_words({f"{n}": "a b\n" * (n % 3) for n in range(40)},
        input_format=CombineTextInputFormat()),
    "gzip": lambda: count_words({"a.gz": gzip.compress(b"a b\nc a\n", mtime=0)}),
    "cleanup": lambda: count_words(mapper=Tally),
    "groups": lambda: count_words(reducers=1, group_key=len, sort_key=len),
    "hostile": lambda: count_words(HOSTILE + " \0 " + "长" * 900),
    "binary": lambda: Job(input_format=FixedLengthInputFormat(record_length=2)).run(InlineText(b"\xff\0\n\xfe")),
    "whole files": lambda: Job(input_format=WholeFileInputFormat()).run(InlineText(FILES)),
    "pairs": lambda: Job(output_format=SequenceFileOutputFormat()).run(InlineRecords([((1, "a"), None)])),
    "chained": lambda: Job().run(count_words()),
    "ranges": lambda: WORD_COUNT.with_total_order(InlineText(FILES)).run(InlineText(FILES)),
    "lossy stages": lambda: count_words(sort_buffer=99, stages={"sort": lambda items, key: items[1:] + items[-1:],
        "group": lambda items, key: [(0, list(items)[1:]), (0, [])], "merge": lambda runs, key: chain(*runs[:1])}),
    "lists and unions": lambda: Job(mapper=lambda _, line: [(line, line.split()), ("", None)],
        map_output_types=(str, list[str] | None)).run(InlineText(FILES)),
    "retried": lambda: WORD_COUNT.run(InlineText(FILES), fail=["m_000001", "r_000000", "r_000000"]),
    "untraced": lambda: WORD_COUNT.replace(combiner=add, sort_buffer=300).run(InlineText(prose(50)), trace=False),
}  # fmt: skip
every_run = pytest.mark.parametrize("name", RUNS)


@cache
def drawn(name):
    """A run and its picture, which tests share and only read."""
    return (run := RUNS[name]()), JobPicture(run)


def assert_is_tidy(picture):
    ElementTree.fromstring(picture.markup())
    nodes = list(picture.nodes)
    assert all(node.h >= ROW for node in nodes)
    assert all(
        node.x >= 0 and node.x + node.w <= picture.width and node in picture.story.appears for node in nodes
    )
    for a, b in combinations(nodes, 2):
        assert a.y + a.h <= b.y or b.y + b.h <= a.y or a.x + a.w <= b.x or b.x + b.w <= a.x, (a, b)


def sentences(picture):
    return [step["text"] for step in picture.scene["steps"]]


def lit_by(picture, node):
    return [other for other in picture.nodes if picture.lineage.kin(other.ids) >> node.number & 1]


@every_run
def test_every_position_of_every_control_draws_with_no_overlap(name):
    view = JobView(drawn(name)[0])
    assert_is_tidy(view.picture)
    for values in view.sweep(most=3 if name in ("plain", "spills", "packed") else 2):
        assert not view.error, values
        assert_is_tidy(view.picture)


def test_the_whole_range_of_each_control_keeps_the_word_counts():
    view = JobView(count_words())
    expected = Counter("".join(FILES.values()).split())
    for values in view.sweep(most=12):
        counts = Counter()
        for word, count in (node.shown for node in view.picture.nodes if node.kind == "line"):
            counts[word] += int(count)
        assert len(view.picture.diagram.reduces) == values["reducers"]
        assert counts == expected or view.picture.diagram.other_maps and not values["reducers"]


@every_run
def test_counters_start_at_zero_never_fall_and_end_as_the_runs_own(name):
    run, picture = drawn(name)
    for at, name in enumerate(picture.story.counters):
        values = [int(step["counts"][at].replace(",", "")) for step in picture.scene["steps"]]
        assert values == sorted(values) and values[0] == 0
        assert values[-1] == run.counters[tuple(name.split(": ")) if ": " in name else name]


@every_run
def test_a_click_lights_the_traces_own_lineage(name):
    run, picture = drawn(name)
    for node in picture.nodes:
        lineage = run.trace.ancestors(node.ids) | run.trace.descendants(node.ids)
        assert lit_by(picture, node) == [other for other in picture.nodes if lineage & set(other.ids)]


@every_run
def test_a_click_counts_every_record_of_its_lineage_drawn_or_not(name):
    run, picture = drawn(name)
    trace = run.trace
    for node in picture.nodes if trace.complete else ():
        lineage = trace.ancestors(node.ids) | trace.descendants(node.ids)
        read = sum(trace.records[id].stage == "read" for id in lineage)
        for count, noun in (read, "input"), (len(lineage & set(trace.outputs)), "output"):
            assert (f"and {count - 1:,} more {noun} record" in picture.following(node)) == (count > 1)
            assert (f"no {noun} record" in picture.following(node)) == (count == 0)


@every_run
def test_a_line_lights_only_if_a_record_of_the_lineage_goes_along_it(name):
    run, picture = drawn(name)
    trace = run.trace
    links = picture.lineage.links()
    for node in picture.nodes[::3]:
        before, after = trace.ancestors(node.ids), trace.descendants(node.ids)
        for link in links:
            held = set(link.source.ids)
            ways = [(a, b) for b in link.target.ids for a in ([b] if b in held else trace.records[b].parents)]
            is_along = any(a in held and (a in after or b in before) for a, b in ways)
            assert bool(link.kin >> node.number & 1) == is_along


def test_a_sample_starts_after_the_blank_lines_that_open_a_file():
    lane = JobPicture(count_words("\n" * 30 + prose(30))).diagram.maps[0]
    first = prose(30).split("\n")[0]
    assert lane.nodes("Read")[0].shown == (30, first)
    assert [node.shown[0] for node in lane.nodes("Split")[:2]] == ["+ 30 bytes", first + "↵"]


def test_a_blank_line_between_sampled_records_is_drawn_as_itself():
    nodes = JobPicture(WORD_COUNT.run(InlineText("a\n\nb\n"), trace=False)).diagram.column("Split")
    assert [node.shown[0] for node in nodes] == ["a↵", "↵", "b↵"]


@every_run
def test_the_still_is_the_same_for_every_run_of_a_job(name):
    assert drawn(name)[1]._repr_html_() == JobPicture(RUNS[name]())._repr_html_()


def test_an_output_line_leads_back_to_its_bytes_on_both_sides_of_a_cut():
    picture = JobPicture(count_words("ant\nbee\ncat\n", input_format=cut(6)))
    (line,) = (node for node in picture.nodes if node.shown == ("bee", "1"))
    assert [node.shown[0] for node in lit_by(picture, line) if node.kind == "bytes"] == ["be", "e↵"]
    assert [text for text in sentences(picture) if "past its split" in text][0].startswith(
        "Map 0 reads input.txt bytes 4–7 as the record (4, “bee”)"
    )


def test_a_long_line_goes_on_in_the_free_rows_below_it():
    words = [f"word{number}" for number in range(12)]
    texts = JobPicture(count_words(" ".join(words))).texts
    assert any(text.endswith("word10 word11") and not text.startswith("word0") for text in texts)


def test_a_phone_number_is_drawn_whole_beside_a_long_value():
    text = "13800000003\tGuangzhou\t120\t9000\n13800000006\tBeijing\t30\t1000\n"
    job = Job(mapper=lambda _, line: [(line[:11], tuple(line.split()[1:]))], reducers=2)
    assert JobPicture(job.run(InlineText(text))).texts.count("13800000003") == 4  # Map to Reduce.


def test_a_record_of_several_items_is_folded_and_can_be_read_in_every_column():
    links = ["news", "shop", "about", "help"]
    picture = JobPicture(Job(reducers=2).run(InlineRecords([("home", links)])))
    shown = " ".join(picture.texts)
    assert (
        shown.count(str(links)) == 4 and "[news, shop, about, help]" in shown
    )  # Read to Group; the part file.
    assert_is_tidy(picture)


def test_idle_reducers_are_counted_and_not_drawn():
    picture = JobPicture(count_words("it", reducers=50))
    assert "reducer 32" in picture.texts and "+ 46 more reducers: 0 in, 0 out" in picture.texts


def test_an_untraced_runs_records_look_like_any_others():
    assert "ant" in JobPicture(WORD_COUNT.run(InlineText("ant"), trace=False)).texts


def wrong(picture):
    return [node.shown for node in picture.wrong]


def test_a_learners_reader_that_ignores_line_ends_shows_its_broken_line():
    def read(file, start, length):
        file.seek(start)
        for line in file.read(length).splitlines(keepends=True):
            yield start, line.decode().rstrip("\n")
            start += len(line)

    picture = JobPicture(count_words("ant\nbee\ncat\n", input_format=cut(6), stages={"read": read}))
    assert wrong(picture) == [(4, "be"), (6, "e")]
    assert any(text.startswith("✗ In red: broken lines") for text in picture.texts)
    assert not wrong(
        JobPicture(count_words("ant\nbee\ncat", input_format=cut(6), stages={"read": read_lines}))
    )


@pytest.mark.parametrize(
    ("early", "late", "note"),
    [(0, -1, "never read"), (1, 0, "read twice")],
)
def test_a_reader_that_is_one_byte_out_shows_the_line_that_it_loses_or_repeats(early, late, note):
    def read(file, start, length):
        back = min(early, start)
        return read_lines(file, start - back, length + back + late)

    picture = JobPicture(count_words("ant\nbee\n", input_format=cut(4), stages={"read": read}))
    assert wrong(picture) == [("bee↵",)]
    assert f"✗ In red: bytes that were {note}." in picture.texts


@pytest.mark.parametrize("text", ["ant\r\nbee\r\n\r\n猫", "\ufeffant\nbee\n", "\n\na\n" * 40])
@pytest.mark.parametrize("stages", [{"read": read_lines}, {"split": split_file}])
def test_a_right_stage_has_nothing_in_red(text, stages):
    for size in 4, 7, 100:
        assert not wrong(JobPicture(count_words(text, input_format=cut(size), stages=stages)))


def test_a_learners_split_shows_the_bytes_that_it_repeats_or_leaves_out():
    picture = JobPicture(
        count_words("ant\nbee\ncat\ndog\n", stages={"split": lambda size, most: [(0, 5), (2, 4)]})
    )
    twice = [node.shown for node in picture.diagram.column("Split") if len(node.ids) > 1]
    assert ("b",) in twice and ("ant↵",) not in twice
    assert "✗ Your splits add up to 9 bytes, but the input has 16." in picture.texts


@pytest.mark.parametrize(
    "stages",
    [{"merge": lambda runs, key: chain(*runs)}, {"group": lambda items, key: [(key(one), [one]) for one in items]},
     {"sort": lambda items, key: sorted(items, key=key, reverse=True)}],
    ids=["merge", "group", "sort"],
)  # fmt: skip
def test_a_group_that_a_learners_stage_took_apart_is_marked(stages):
    picture = JobPicture(count_words({"1": "a b", "2": "a c"}, reducers=1, stages=stages))
    assert wrong(picture) == [("a", 1)] * 2 and any("came apart" in text for text in picture.texts)


def test_the_controls_change_the_job():
    view = JobView(count_words())
    assert len(view.set(split_size=12).picture.diagram.maps) == 3 + 2  # 34 and 24 bytes.
    assert "spill 1" in view.set(sort_buffer=64).picture.texts
    assert "Combine" in view.set(combiner=True).picture.texts
    assert "Combine" not in JobView(count_words(combiner=add)).set(combiner=False).picture.texts


def test_the_controls_leave_the_runs_output_alone(tmp_path):
    def files():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in tmp_path.rglob("*")
        }

    view = JobView(WORD_COUNT.run(InlineText(FILES), tmp_path / "out"))
    before = files()
    assert len(list(view.sweep(most=3))) > 9
    assert files() == before


def test_a_job_that_fails_under_a_control_says_why():
    view = JobView(count_words(partitioner=lambda key, value, reducers: 2, reducers=3)).set(reducers=2)
    assert "Illegal partition" in view.error


def test_a_run_still_draws_when_its_input_has_gone(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"ant bee\n")
    run = Job(mapper=words).run(path)
    path.unlink()
    view = JobView(run)
    assert {"8 bytes", "ant bee"} <= set(view.picture.texts)
    assert "a.txt" in view.set(reducers=2).error


def test_a_record_is_drawn_as_it_was_read_though_the_mapper_changes_it():
    run = Job(mapper=lambda key, items: [(key, items.pop())]).run(InlineRecords([("k", [1, 2])]))
    assert JobPicture(run).diagram.maps[0].nodes("Read")[0].shown == ("k", [1, 2])


def test_part_files_show_what_java_prints():
    run = Job(mapper=lambda offset, line: [(True, 1.5e8)]).run(InlineText("x"))
    assert [node.shown for node in JobPicture(run).nodes if node.kind == "line"] == [("true", "1.5E8")]


def test_failures_hidden_files_and_ignored_settings_are_shown():
    job = WORD_COUNT.replace(conf={"mapreduce.map.java.opts": "-Xmx1g"})
    picture = JobPicture(job.run(InlineText(FILES | {"_notes": ""}), fail=["r_000001"] * 2))
    shown = "\n".join(picture.texts)
    assert "reducer 1 was run again after 2 failed attempts" in shown
    assert [step["phase"] for step in picture.story.steps if " fails: " in step["text"]] == ["Shuffle"] * 2
    assert "Skipped as hidden: _notes" in shown and "Ignored settings: mapreduce.map.java.opts" in shown


@pytest.mark.parametrize(("lines", "note"), [(1200, "This is a sample"), (15_000, "This run was not traced")])
def test_a_big_run_is_a_small_picture_that_accounts_for_every_record(lines, note):
    picture = JobPicture(count_words(prose(lines)))
    *first, rest = picture.diagram.maps[0].nodes("Read")
    assert rest.shown == (f"+ {lines - len(first):,} more",)
    assert any(text.startswith(note) for text in picture.texts)
    assert f"output records: {4 * lines:,}" in " ".join(picture.texts).replace("\xa0", " ")
    assert len(str(picture.scene)) < 150_000


def test_a_huge_trace_is_drawn_and_followed_without_linking_its_records(monkeypatch):
    monkeypatch.setattr("mrlab.job.run.MOST_DRAWN", 10)
    run = count_words()
    assert not JobPicture(run).scene["traced"] and len(run.follow("cat").sources) == 2
    assert "trace" not in vars(run) and run.trace.complete


def test_a_saved_page_has_one_script_whatever_the_records_say(tmp_path):
    count_words(HOSTILE).save_html(tmp_path / "job.html")
    page = (tmp_path / "job.html").read_text(encoding="utf-8")
    assert page.count("<script") == page.count("</script") == 1 and "<!--" not in page


@pytest.mark.parametrize("name", ["job.html", "job.svg"])
def test_saving_replaces_only_what_was_saved_before(tmp_path, name):
    run, path = count_words(), tmp_path / "new" / name
    save = run.save_html if name == "job.html" else JobView(run).save
    save(path)
    save(path)
    assert "part-r-00001" in path.read_text(encoding="utf-8")
    path.write_text("<svg>my only copy</svg>", encoding="utf-8")
    with pytest.raises(MRLabError, match="so it is kept"):
        save(path)
    assert "my only copy" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("what", ["variable", "input"])
def test_a_control_says_when_it_is_not_all_that_changed(tmp_path, what):
    (path := tmp_path / "a.txt").write_bytes(b"ant bee\n")
    weight = [1]
    view = JobView(Job(mapper=lambda _, line: [(line, weight[0])]).run(path))
    assert not view.set(reducers=2).warning
    if what == "variable":
        weight[0] = 2
    else:
        path.write_bytes(b"ant cow\n")
        os.utime(path, (1, 1))
    assert "The controls are not all that changed" in view.set(reducers=3).warning
    assert len(view.picture.diagram.reduces) == 3


def test_a_terminal_shows_a_run_as_one_line(tmp_path):
    code = "from mrlab import *; Job().run(InlineText('a'))"
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "-c", code]
    printed = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    assert (
        printed.strip().endswith("<Run: 1 map and 1 reduce tasks, 1 records in, 1 out>")
        and "svg" not in printed
    )
