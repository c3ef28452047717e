"""On a student's own input, no phase view gives an untrue count, and none hides what it has room for."""

import os
import subprocess
import sys
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from drawn_jobs import add, words
from test_phase_facts import COUNT, said

from mrlab import (
    InlineRecords,
    InlineText,
    Job,
    Mapper,
    MRLabError,
    Reducer,
    SequenceFileOutputFormat,
    TextInputFormat,
    show,
)
from mrlab.views.controls import positions

LESSON_8 = "owl cat bee owl\nant owl cat hen\nbee ant owl cat\n"


def boxes(view):
    """The tip, left and width of each box that has a tip."""
    groups = ElementTree.fromstring(view.picture.markup()).iterfind(".//{*}g")
    return [
        (group[0].text, float(group[1].get("x")), float(group[1].get("width")))
        for group in groups
        if group.find("{*}title") is not None and group[1].get("width")
    ]


@pytest.fixture(scope="module")
def late_hot_keys():
    """Too large to trace. "hot" and "warm" come only after 2,000 other keys."""
    text = "".join(f"w{number}\n" for number in range(2000)) + "hot hot hot warm\n" * 2000
    return COUNT.replace(combiner=add, reducers=1).run(InlineText(text), trace=False)


def test_partition_names_the_hot_keys_of_the_whole_input(late_hot_keys):
    view = show.partition(late_hot_keys)
    assert view.picture.title.startswith("10,000 records to 1 reducer")
    assert "Hot key: 'hot' has 60% of all the records." in said(view)
    assert "|hot|6,000|" in said(view) and "|warm|2,000|" in said(view)
    assert "Not drawn: 1,992 more keys." in said(view)
    assert "Hot keys: 'hot' has 60%, 'warm' has 20% of all" in said(view.set(reducers=8))


def test_keys_that_are_equally_common_are_not_hot():
    assert "Hot" not in said(show.partition("a b c " * 50, reducers=12))


def test_a_traced_run_and_a_counted_one_give_one_picture():
    inputs, job = InlineText("b a c a d a b " * 20), COUNT.replace(combiner=add, reducers=2)
    traced, counted = (show.partition(job.run(inputs, trace=trace)) for trace in (True, False))
    assert traced.picture.markup() == counted.picture.markup()


def test_a_learners_wrong_group_stage_does_not_change_the_counts_of_keys():
    def never_groups(items, key):
        return ((key(item), [item]) for item in items)

    run = COUNT.replace(stages={"group": never_groups}).run(InlineText("a a a"), trace=False)
    assert "|a|3|01 61|" in said(show.partition(run))


def test_partition_says_so_if_the_job_no_longer_gives_the_run():
    keys = ["a"]
    run = Job(mapper=lambda offset, line: [(keys[0], 1)]).run(InlineText("x"))
    keys[0] = "b"
    with pytest.warns(UserWarning, match="another answer"):
        show.partition(run)


def test_a_reducer_with_its_own_loop_is_drawn_without_calls():
    class Looping(Reducer):
        def run(self, groups):
            yield "groups", sum(1 for _ in groups)

    assert "2 groups" in show.group("a b", COUNT.replace(reducer=Looping)).picture.title


def test_hash_and_range_share_a_scale_and_list_keys_in_order():
    found = [
        box for box in boxes(show.partition("d c c c c c b a a", reducers=2, by="both")) if ":" in box[0]
    ]
    assert len(found) == 8
    assert len({round(w / int(tip.split()[1])) for tip, _, w in found}) == 1
    by_range = {tip[0]: x for tip, x, _ in found if x > 480}
    assert by_range["a"] < by_range["b"] and by_range["c"] < by_range["d"]


def test_six_spills_are_all_drawn_above_their_merge():
    view = show.sort(LESSON_8, COUNT, sort_buffer=70, merge_factor=4)
    assert all(f"|spill {number}|56|" in said(view) for number in range(6))
    assert "Not drawn" not in said(view)
    assert "Not drawn: 6 more spills." in said(view.set(sort_buffer=48))


def test_a_long_group_counts_all_its_values():
    assert "|a, [1, 1, 1, 1, 1, 1 and 24 more]|" in said(show.group("a " * 30, COUNT))


def test_records_that_are_drawn_and_counted_add_up():
    for count in 5, 30, 99, 300:
        texts = show.formats("x\n" * count, [COUNT.input_format]).picture.texts
        more = sum(int(text[1:].split()[0]) for text in texts if text.startswith("+"))
        assert texts.count("x") + more == count


def test_a_number_is_never_cut_and_every_column_names_its_reducer():
    run = COUNT.replace(reducers=20).run(InlineText("a b c d e f g h i j k l m n " * 1000), trace=False)
    assert "…" not in said(show.partition(run, reducers=7, by="both"))
    # The hashes of "a" to "n" are 128 to 141, so reducers 8 to 19, 0 and 1 are equally busy.
    assert "|reducer 0|reducer 1|reducer 8|reducer 9|reducer 10|" in said(show.shuffle(run))


def test_a_key_that_a_partitioner_scatters_is_pointed_out():
    job = Job(reducers=2, partitioner=lambda key, value, reducers: value)
    assert "Equal keys went to several reducers" in said(show.partition([("a", 0), ("a", 1)], job))
    assert "Equal keys" not in said(show.partition([("a", 0), ("b", 1)], job))


def test_lists_of_files_say_how_many_they_leave_out():
    files = {f"_{number:02}": "x" for number in range(11)} | {f"{n:02}.gz": b"" for n in range(10)}
    text = said(show.splits(files))
    assert "_07 and 3 more." in text and "07.gz and 2 more." in text


def test_a_value_is_whole_where_there_is_room():
    pairs = [("p1", ("P", "large green tea")), ("p1", ("S", "3"))]
    assert show.group(pairs, Job()).picture.texts.count("('P', 'large green tea')") == 2
    content = b"Thursday: the library was shut, so we sat outside.\n"
    text = said(show.sequence_file([("4-thu.txt", content)]))
    assert content.hex(" ") in text.replace("|", " ") and repr(content) in text


@pytest.mark.parametrize("view", [show.read, show.formats])
def test_blank_and_indented_lines_can_be_seen(view):
    texts = view("\n" + " " * 60 + "Chapter 1\n", split_size=100).picture.texts
    assert "''" in texts and any("Chapter 1" in text for text in texts) and "…" not in texts


def test_a_file_is_drawn_in_the_encoding_that_its_bom_names():
    assert "|BOM|ff|fe|猫|2b|73|\\n|0a|00|" in said(
        show.read("\ufeff猫\n".encode("utf-16-le"), split_size=99)
    )


def test_a_learners_own_split_stage_is_drawn_without_the_slop_rule():
    def whole_sizes(file_size, split_size):
        return [(start, split_size) for start in range(0, file_size, split_size)]

    job = Job(stages={"split": whole_sizes}, input_format=TextInputFormat(max_split_size=20))
    text = said(show.splits(job.run(InlineText("x" * 41))))
    assert "3 splits" in text and "|split 2: 40+20|" in text and "Slop" not in text
    assert "|split 0|" in said(show.read(job.run(InlineRecords([("a", 1)]))))


def test_every_part_of_a_run_can_be_seen():
    run = COUNT.replace(reducers=2, output_format=SequenceFileOutputFormat()).run(InlineText("a b"))
    for view in show.sequence_file(run), show.sequence_file(run.output):
        assert "part-r-00000 (of 2 part files)" in view.picture.title and "key: 'a'" in said(view)
        assert "key: 'b'" in said(view.set(part=1))
    assert show.layouts(run.output).picture.title.startswith("2 records")


def test_compare_sees_other_bytes_under_one_name_and_size():
    view = show.compare(COUNT.run(InlineText("a b")), COUNT.run(InlineText("a c")))
    assert view.picture.title == "1 thing changed; the output is different"
    assert "|input|input.txt (3)|input.txt (3)|other bytes|" in said(view)


def test_compare_sees_a_file_that_was_written_again(tmp_path):
    runs = []
    for second, text in enumerate([b"a b", b"a c"]):
        (tmp_path / "a.txt").write_bytes(text)
        os.utime(tmp_path / "a.txt", (second, second))
        runs.append(COUNT.run(tmp_path))
    assert "|a.txt (3)|a.txt (3)|written again|" in said(show.compare(*runs))


def test_compare_sees_a_function_that_was_written_again():
    def written(number):
        def mapper(offset, line):
            yield line, number

        return Job(mapper=mapper).run(InlineText("a"))

    assert "|mapper|mapper|mapper|other code|" in said(show.compare(written(1), written(2)))


class Traffic(NamedTuple):
    up: int
    down: int


@dataclass
class Call:
    phone: str
    traffic: Traffic


def test_the_values_box_reads_what_it_wrote_after_a_digit_is_changed():
    view = show.writables(Traffic(up=120, down=900), Call("a", Traffic(1, 2)), float("-inf"))
    view.set(text=view.values["text"].replace("120", "121").replace("=2", "=3").replace("-inf", "inf"))
    assert not view.error
    assert "|00|79|00|" in said(view) and "|00|03|18|" in said(view) and "|7f|f0|" in said(view)
    assert "is not a value" in view.set(text="open('x')").error


def test_size_sliders_follow_an_edit_and_keep_their_place():
    view = show.splits("ant\n", split_size=3, block_size=4)
    assert 200 not in positions(view.controls["split_size"])
    view.set(text="x" * 200)
    assert (view.values["split_size"], view.values["block_size"], view.values["min_split_size"]) == (3, 4, 0)
    assert "67 splits" in view.picture.title
    assert "2 splits" in view.set(split_size=100, block_size=200).picture.title
    assert view.set(text="x").values["split_size"] == 100


def test_pages_and_tasks_follow_an_edit():
    view = show.sequence_file([("a", 1)]).set(text="'a', 1\n" * 40 + "'z', 1")
    assert "key: 'z'" in said(view.set(page=view.controls["page"].max))
    view = show.sort({"a": "x", "b": "y"})
    assert view.set(text=view.values["text"] + "\n==> c <==\nz", task=2).picture.title.startswith(
        "Map 2 puts"
    )


class Halve(Mapper):
    def map(self, key, number):
        self.context.counter("rounds", "odd").increment(number % 2)
        yield "n", number // 2


def test_a_chain_shows_what_each_round_read_and_shuffled():
    # A record takes 1 + 1 + 2 + 8 bytes, and a segment 6 more.
    first = Job(mapper=words, reducer=add).run(InlineText("a a a b b"))
    second = Job(mapper=Halve, combiner=add, reducer=add).run(first)
    third = Job(reducers=0).run([first.output, second.output])
    view = show.chain([first, second, third])
    assert view.picture.title == "3 jobs shuffled 6 records, 84 bytes in all"
    assert "|round 1|words → add|1|5 records, 66 bytes|2|0|" in said(view)
    assert "|round 2|Halve → add → add|2|1 record, 18 bytes|1|1|" in said(view)
    assert "|round 3|identity|3|none: map-only|3|0|" in said(view)


def test_a_long_chain_counts_all_its_rounds():
    text = said(show.chain([Job().run(InlineRecords([("a", 1)]))] * 45))
    assert "|45 jobs shuffled 45 records" in text and "|round 40|" in text
    assert text.endswith("|Not drawn: 5 more rounds.|")


@pytest.mark.parametrize("wrong", [[], [COUNT], "out", 3])
def test_a_chain_takes_runs(wrong):
    with pytest.raises(MRLabError, match="list of runs"):
        show.chain(wrong)


def test_diagrams_load_neither_pandas_nor_matplotlib():
    code = "import sys; from mrlab import show; show.partition(); show.chain(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert b"mrlab.show" in loaded and not {b"pandas", b"matplotlib"} & set(loaded)
