"""What the phase views say is true. The expected numbers are worked out by hand, from Hadoop's rules."""

import gzip
import random
from xml.etree import ElementTree

import pytest
from drawn_jobs import add, words

from mrlab import (
    CombineTextInputFormat,
    FileInputFormat,
    FixedLengthInputFormat,
    InlineRecords,
    InlineText,
    IntWritable,
    Job,
    MRLabError,
    SequenceFileInputFormat,
    SequenceFileOutputFormat,
    Text,
    TextInputFormat,
    VIntWritable,
    show,
    write_sequence_file,
)
from mrlab.views.editing import files_as_text, files_from_text
from mrlab.views.palette import light
from mrlab.views.phases.sequence_fields import dissect

ANIMALS = "ant\nbee\ncat\n"


COUNT = Job(mapper=words, reducer=add)


def said(view):
    """All the picture's text, in the order drawn."""
    return "|" + "|".join(filter(None, view.picture.texts)) + "|"


@pytest.mark.parametrize(
    "typed", ["notes", "note.txt", "my notes.txt", "dta/a b", "C:\\my data", "*.csv", "数据"]
)
@pytest.mark.parametrize("view", [show.splits, show.job, show.frame])
def test_a_mistyped_path_is_not_drawn_as_text(view, typed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(MRLabError, match="looks like a path.*To draw it as text"):
        view(typed)
    assert show.frame(typed + "\n", "read").value.tolist() == [typed]


def test_a_glob_is_a_path_and_a_sentence_is_text(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"ant\n")
    assert show.frame(str(tmp_path / "*.txt"), "read").value.tolist() == ["ant"]
    assert show.frame("To be, or not.", "read").value.tolist() == ["To be, or not."]


def test_of_many_reducers_the_shuffle_draws_the_one_with_records():
    # Hadoop's hash of "it" is (31 + 105) * 31 + 116 = 4332, and 4332 % 50 = 32.
    assert "|reducer 32|" in said(show.shuffle("it\n", reducers=50))


def test_a_long_spill_and_a_long_grouping_show_more_than_their_first_partition():
    text = "a b " * 200 + " ".join(f"w{number}" for number in range(99))
    assert {"a", "b"} <= set(show.sort(text, sort_buffer=100_000).picture.texts)
    # The hashes of "a", "b" and "w0" are 128, 129 and 4698: one for each of three reducers.
    assert {"a", "b", "w0"} <= set(show.group(text, reducers=3).picture.texts)


def test_the_formula_has_todays_numbers():
    view = show.splits(b"x" * 100, block_size=64, split_size=30, min_split_size=40)
    assert "= max(40, min(30, 64)) = 40|" in said(view)
    assert "100 bytes in 1 file: 3 splits" in said(view)


@pytest.mark.parametrize(("size", "splits", "slop"), [(110, "1 split,", True), (111, "2 splits", False)])
def test_the_slop_ends_at_ten_percent(size, splits, slop):
    text = said(view := show.splits(b"x" * size, split_size=100))
    assert (light("mark") in view.picture.markup()) == slop
    assert splits in text
    assert ("110 / 100 = 1.1 is not," in text) == slop
    assert ("111 / 100 = 1.11." in text) != slop


def test_nline_splits_start_one_byte_early():
    assert "|split 0: 0+7|split 1: 7+4|" in said(show.splits(ANIMALS, lines_per_split=2))


def test_combine_packs_pieces_until_a_split_is_full():
    files = {"a": "x" * 17, "b": "x" * 51, "c": "x" * 34}
    text = said(show.splits(files, CombineTextInputFormat(max_split_size=40)))
    assert "|split 0: 42 bytes|a:0+17|b:0+25|split 1: 60 bytes|b:25+26|c:0+34|" in text


def test_a_compressed_file_is_one_split_and_is_read_decompressed():
    files = {"a.gz": gzip.compress(ANIMALS.encode())}
    assert "never cut: a.gz" in said(show.splits(files, split_size=5))
    assert "|owns 12|ant|0|bee|4|cat|8|" in said(show.read(files, split_size=5))


def test_a_reader_finishes_the_line_that_it_began_and_the_next_skips_it():
    text = said(show.read(ANIMALS, split_size=5))
    assert "|owns 5|reads 3 past its end|ant|0|bee|4|" in text
    assert "|skips 3|owns 2|reads 2 past its end|cat|8|" in text
    assert "|skips 2|no records|" in text


def test_a_line_that_starts_at_the_cut_belongs_to_the_split_before():
    assert "|skips 4|reads 4 past its end|cat|8|" in said(show.read(ANIMALS, split_size=4))


@pytest.mark.parametrize(("encoding", "digits"), [("utf-8", "e7|8c|ab"), ("gbk", "c3|a8")])
def test_line_ends_and_the_bytes_of_a_character_are_visible(encoding, digits):
    view = show.read("猫\r\n".encode(encoding), TextInputFormat(encoding=encoding))
    assert f"|猫|{digits}|\\r|0d|\\n|0a|" in said(view)


def test_a_readers_complaint_is_drawn_in_its_lane():
    assert "not valid UTF-8 at offset 2" in said(show.read(b"ab\xff\n"))
    assert "Partial record(length = 2)" in said(show.read(ANIMALS, FixedLengthInputFormat(record_length=5)))


def test_a_sequence_file_reader_starts_at_a_sync(tmp_path):
    # The header takes 85 bytes and a record 14. Syncs fall at 85 + 2 * 14 = 113, and nowhere else.
    pairs = [(letter, 1) for letter in "abcd"]
    write_sequence_file(tmp_path / "s", pairs, types=(Text, IntWritable), sync_interval=100)
    text = said(show.read(tmp_path / "s", SequenceFileInputFormat(), split_size=100))
    assert "|skips 85|owns 15|reads 13 past its end|1|a|1|b|" in text
    assert "|skips 33|owns 28|1|c|1|d|" in text
    assert "at least 102,400 bytes" in text


def test_a_format_of_ones_own_is_read_and_compared():
    class Shouting(FileInputFormat):
        def create_record_reader(self, split, context):
            yield split.name, split.path.read_text(encoding="utf-8").upper()

    assert "|ANT|input.txt|" in said(show.read(b"ant", Shouting()))
    assert "|ANT|input.txt|" in said(show.formats(b"ant", [Shouting()]))


def test_formats_make_different_records_of_the_same_bytes():
    text = said(show.formats("k\tv\n"))
    assert "|TextInputFormat|split 0|k\\tv|0|KeyValueTextInputFormat|split 0|v|k|" in text
    assert "|WholeFileInputFormat|split 0|b'k\\tv\\n'|None|" in text


def test_a_key_goes_from_bytes_to_hash_to_bucket():
    # Text's hash starts at 1 and takes signed bytes: 31 * (31 - 61) - 87 = -1017 for c3 a9.
    text = said(show.partition("a é a", reducers=3))
    assert "|a|2|01 61|128|128|2|2|" in text
    assert f"|é|1|02 c3 a9|-1017|{2**31 - 1017}|{(2**31 - 1017) % 3}|" in text


def test_skew_is_counted_before_the_combiner():
    view = show.partition("a a a a a a a b", COUNT.replace(combiner=add, reducers=2))
    assert view.picture.title == "8 records to 2 reducers by hash: the busiest gets 1.8 times its share"


def test_ranges_follow_the_order_of_keys_and_hashes_do_not():
    view = show.partition("a b c d", reducers=2, by="both")
    assert "|a|1|01 61|128|128|0|0|0|b|1|01 62|129|129|1|1|0|c|1|01 63|130|130|0|0|1|" in said(view)
    assert "|reducer|a|1|01 61|0|b|1|01 62|0|c|1|01 63|1|" in said(view.set(by="range"))
    assert "too few different ones" in said(view.set(reducers=9))


def test_a_jobs_own_partitioner_is_the_one_drawn():
    def last(key, value, reducers):
        return reducers - 1

    assert "|reducer|a|1|01 61|3|" in said(show.partition(b"a", COUNT.replace(partitioner=last, reducers=4)))


def test_a_total_order_job_is_sampled_again_for_other_reducers():
    inputs = InlineText("a b c d e f")
    view = show.partition(COUNT.replace(reducers=2).with_total_order(inputs).run(inputs))
    assert "|Cut keys|c|e|" in said(view.set(reducers=3))


def test_spills_are_sorted_by_partition_and_then_by_key():
    # A record takes 2 + 8 + 16 bytes. Four take 104, and the fifth's 16 reach the limit of 120.
    text = said(show.sort("d c b a f e", sort_buffer=150, reducers=2))
    assert "|spill 0|104|" in text and "|spill 1|52|" in text
    assert "|0|1|a|0|1|c|1|1|b|1|1|d|spill 1|" in text
    assert "|merged: 3 records in key order|0|1|a|0|1|c|0|1|e|" in text


def test_the_merge_tree_has_a_pass_only_above_the_merge_factor():
    view = show.sort("a b c", sort_buffer=40, reducers=1, merge_factor=2)
    assert "pass 1: 2 records" in said(view)
    assert "pass 1" not in said(view.set(merge_factor=3))


def test_the_combiner_saves_twelve_bytes_for_each_record_that_it_removes():
    view = show.combine("a a a b", COUNT.replace(combiner=add))  # 1 + 1 + 2 + 8 each, and 6 for the segment.
    assert view.picture.title == "The combiner ran in 1 place and saved 24 of 54 shuffle bytes"
    assert "|4 → 2|" in said(view)


def test_the_combiner_runs_at_the_merge_only_from_three_spills():
    view = show.combine("a a a a", sort_buffer=80)
    assert "Not run: 2 spills are fewer than 3." in said(view)
    assert "|map 0, merge|0|2|a|0|2|a|2 → 1|0|4|a|" in said(view.set(min_spills_for_combine=2))
    assert "no combiner" in said(show.combine(b"a", COUNT))


def test_a_click_on_a_combined_record_lights_its_sources_alone():
    root = ElementTree.fromstring(show.combine("a b a").picture.markup())
    chips = [group for group in root.iter() if group.get("data-lights")]
    names = [chip[0].text for chip in chips]
    wanted = set(chips[names.index("a, 2")].get("data-lights").split())
    lit = [name for name, chip in zip(names, chips) if wanted & set(chip.get("data-tags").split())]
    assert lit == ["a, 1", "a, 1", "a, 2"]


def test_the_shuffle_fetches_empty_segments_too():
    view = show.shuffle({"x": "a a", "y": "b"}, COUNT.replace(reducers=2))
    assert view.picture.title == "2 maps × 2 reducers = 4 transfers, of 60 bytes in all"
    assert "|map 0|x:0+3|30 bytes, 2 records|6 bytes, 0 records|" in said(view)
    assert "|6 bytes, 0 records|18 bytes, 1 record|bytes fetched|36|24|" in said(view)


def test_the_chosen_reducer_stays_among_the_reducers():
    view = show.shuffle(reducers=50, reducer=40)
    assert "Reducer 40 merges" in said(view) and "|43 others|" in said(view)
    assert "Reducer 1 merges" in said(view.set(reducers=2))


def test_each_rule_of_a_secondary_sort_can_be_switched_off():
    view = show.group().set(text="1950 1\n1950 3\n1950 2", reducers=1)
    assert "|(1950, 3), [3, 2, 1]|" in said(view)
    assert "|(1950, 1), [1, 2, 3]|" in said(view.set(sort_key=False))
    assert "3 reduce calls" in view.set(group_key=False).picture.title


def test_a_record_is_annotated_field_by_field():
    text = said(show.sequence_file(InlineRecords([("a", 258)], (Text, IntWritable))))
    assert "|53 45 51|magic: SEQ|06|version: 6|" in text
    assert (
        "|at 85|00 00 00 06|record length: 6|00 00 00 02|key length: 2|01 61|key: 'a'|00 00 01 02|value: 258|"
        in text
    )


@pytest.fixture(params=["none", "record", "block"])
def stored(request, tmp_path):
    pairs = [(f"key{number}", "value" * number) for number in range(12)]
    options = {"sync_interval": 100, "block_size": 100, "metadata": {"作者": "</svg>"}}
    write_sequence_file(tmp_path / "file", pairs, compression=request.param, **options)
    return tmp_path / "file"


def joined(anatomy):
    fields = [field for part in anatomy.parts for field in part.fields]
    assert [field.span.start for field in fields] == [0, *(field.span.stop for field in fields[:-1])]
    return fields[-1].span.stop


def test_the_fields_cover_every_byte_once(stored):
    anatomy, data = dissect(stored, 100), stored.read_bytes()
    assert joined(anatomy) == len(data) and not anatomy.problem
    markers = [field.data for part in anatomy.parts for field in part.fields if field.name == "sync marker"]
    assert len(markers) == data.count(markers[0]) > 2


def test_a_damaged_file_is_drawn_as_far_as_it_can_be_read(stored):
    data, chance = stored.read_bytes(), random.Random(1)
    stored.write_bytes(data[:-3])
    view = show.sequence_file(stored)
    assert "cut off or damaged" in said(view) and "magic: SEQ" in said(view)
    for at in range(0, len(data), 7):
        for damaged in data[:at], data[:at] + chance.randbytes(2) + data[at + 2 :]:
            stored.write_bytes(damaged)
            assert joined(dissect(stored, 100)) == len(damaged)
            if at % 140 == 0:
                ElementTree.fromstring(show.sequence_file(stored).picture.markup())


def test_metadata_that_is_not_utf8_is_no_damage(stored):
    stored.write_bytes(stored.read_bytes().replace(b"</svg>", b"\xff/svg>"))
    assert not dissect(stored).problem


def test_text_is_not_a_sequence_file_and_a_missing_file_is_an_error(tmp_path):
    assert "not a SequenceFile" in said(show.sequence_file(b"plain text"))
    with pytest.raises(MRLabError, match="Cannot read"):
        show.sequence_file(tmp_path / "missing")


def test_a_random_sync_marker_is_masked_until_asked_for():
    runs = [COUNT.replace(output_format=SequenceFileOutputFormat()).run(InlineText("a")) for _ in range(2)]
    first, second = map(show.sequence_file, runs)
    assert first.picture._repr_html_() == second.picture._repr_html_()
    assert runs[0].parts[0].read_bytes()[70:86].hex(" ") in said(first.set(marker=True))


def test_layouts_have_the_sizes_of_real_files(tmp_path):
    pairs, sizes = [("k", "v" * 50)] * 9, []
    for layout in "none", "record", "block":
        write_sequence_file(tmp_path / layout, pairs, compression=layout)
        sizes.append((tmp_path / layout).stat().st_size)
    assert sizes[0] == 78 + 9 * (8 + 2 + 51)
    title = "9 records in three layouts: {}, {} and {} bytes".format(*sizes)
    assert show.layouts(pairs).picture.title == show.layouts(tmp_path / "block").picture.title == title


def test_editing_pairs_keeps_their_declared_types():
    view = show.sequence_file(InlineRecords([("a", 1)], (Text, IntWritable))).set(text="'b', 2")
    assert "|00 00 00 02|value: 2|" in said(view)
    assert "is not a pair" in view.set(text="__import__('os')").error


def test_writables_show_bytes_hash_and_order():
    text = said(show.writables((IntWritable, 300), (VIntWritable, 300), "a", "Z"))
    assert "|300|IntWritable|00|00|01|2c|4|300|300|VIntWritable|8e|01|2c|3|300|" in text
    assert text.endswith("|Text|Z|a|")
    assert "overflows IntWritable" in show.writables(1, type=IntWritable).set(text="4294967296").error


def test_compare_names_the_setting_and_the_counters_that_changed():
    inputs = InlineText("a a a b")
    view = show.compare(COUNT.run(inputs), COUNT.replace(combiner=add).run(inputs))
    assert view.picture.title.endswith("the output is the same")
    assert "|combiner|None|add|" in said(view) and "|REDUCE_SHUFFLE_BYTES|54|30|▼ 24|" in said(view)
    assert "MAP_INPUT_RECORDS" not in said(view)


def test_compare_tells_other_records_from_another_order():
    before = COUNT.run(InlineText("a b c"))
    assert "another order" in said(show.compare(before, COUNT.replace(reducers=2).run(before.inputs)))
    assert "|output that the other lacks|1|c|2|c|" in said(
        show.compare(before, COUNT.run(InlineText("a b c c")))
    )


@pytest.mark.parametrize(
    ("phase", "rows"),
    [
        ("split", [["m_000000", "input.txt", 0, 5]]),
        ("read", [["m_000000", "input.txt", 0, 5, 0, "b a b"]]),
        ("map", [["m_000000", key, 1] for key in "bab"]),
        ("partition", [["m_000000", 1, "b", 1], ["m_000000", 0, "a", 1], ["m_000000", 1, "b", 1]]),
        ("sort", [["m_000000", 0, 0, "a", 1], ["m_000000", 0, 1, "b", 1], ["m_000000", 0, 1, "b", 1]]),
        ("combine", [["m_000000", "spill0", 0, 1, "a", 1], ["m_000000", "spill0", 1, 2, "b", 2]]),
        ("shuffle", [["m_000000", "r_000000", "a", 1], ["m_000000", "r_000001", "b", 2]]),
        ("group", [["r_000000", "a", [1]], ["r_000001", "b", [2]]]),
        ("reduce", [["r_000000", "a", 1], ["r_000001", "b", 2]]),
        ("output", [["part-r-00000", "a", 1], ["part-r-00001", "b", 2]]),
    ],
)
def test_a_frame_holds_its_phases_records(phase, rows):
    run = COUNT.replace(combiner=add, reducers=2).run(InlineText("b a b"))
    assert show.frame(run, phase).to_numpy().tolist() == rows
    assert len(show.frame(phase=phase)) > 0


def test_a_frame_is_stored_as_its_rows():
    import pandas

    frame = pandas.DataFrame({"animal": ["ant", "emu"], "legs": [6, 2]})
    assert {"key: 1", "value: ('emu', 2)"} <= set(show.sequence_file(frame).picture.texts)
    assert show.layouts(frame).picture.title.startswith("2 records in three layouts")


def test_source_is_the_real_code_and_stays_text():
    assert "(file_size - start) / split_size > SLOP" in repr(show.source("split.split_file"))
    assert "mrlab/stages/sort.py" in show.source("sort")._repr_html_()

    def sly():
        return "</pre><script>"

    assert "&lt;/pre&gt;&lt;script&gt;" in show.source(sly)._repr_html_()


@pytest.mark.parametrize(
    ("asked", "drawn"),
    [
        ("shufle", "shuffle"),
        ("split.nothing", "split"),
        ("split._records", "split"),
        ("partitioners.HashPartitioner.nothing", "partitioners.HashPartitioner"),
        ("split.SLOP", "split"),
        ("gone.HashPartitioner", "partitioners.HashPartitioner"),
    ],
)
def test_source_of_a_name_that_is_not_there_is_the_nearest_and_says_so(asked, drawn):
    remark = f"# There is no {asked!r}. The nearest is {drawn!r}:\n"
    assert repr(show.source(asked)) == remark + repr(show.source(drawn))


def test_source_finds_a_format_and_a_name_without_its_file():
    assert repr(show.source("input_formats.TextInputFormat")) == repr(show.source(TextInputFormat))
    assert repr(show.source("TextInputFormat")) == repr(show.source(TextInputFormat))


def test_source_of_a_class_that_python_cannot_find_is_its_methods():
    made = type("Made", (), {"words": words, "__module__": "a_cell"})
    assert repr(show.source(made)).startswith("class Made(object):\n    def words(offset, line):")


def test_any_bytes_survive_the_edit_box():
    chance = random.Random(0)
    bits = [b"\n", b"\r", b"\t", b"\\", b"x41", b"n", b"\xff", "猫".encode(), b"==> a <==", b"\xef\xbb\xbf"]
    for _ in range(500):
        names = chance.choice([["input.txt"], ["a"], ["a", "b", "c"]])
        files = {name: b"".join(chance.choices(bits, k=chance.randrange(5))) for name in names}
        assert files_from_text(files_as_text(files)) == files


def test_an_edit_changes_the_picture():
    assert "|owns 3|é|0|" in said(show.read(b"a", split_size=9).set(text=r"\xc3\xa9\r"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: show.source(42), "no source"),
        (lambda: show.frame(phase="sorted"), "Did you mean sort"),
        (lambda: show.frame(COUNT.run(InlineText("a"), trace=False)), "trace=True"),
        (lambda: show.partition(by="size"), "by is one of"),
        (lambda: show.partition(b"a", 3), "job takes a Job"),
        (lambda: show.partition(reducers=-1), "0 or more"),
        (lambda: show.splits(42), "not a file"),
        (lambda: show.splits(b"a", TextInputFormat), "takes an instance"),
        (lambda: show.read(b"a", 5), "takes an instance"),
        (lambda: show.formats(b"a", ["text"]), "takes an instance"),
        (lambda: show.compare(COUNT), "two runs"),
        (lambda: show.layouts(42), "list of pairs"),
        (lambda: show.sequence_file(compression="zip"), "'none', 'record' or 'block'"),
        (lambda: show.sequence_file(b"SEQ", codec="gzip"), "shown as it is"),
    ],
)
def test_a_wrong_argument_gets_advice(call, message):
    with pytest.raises(MRLabError, match=message):
        call()
