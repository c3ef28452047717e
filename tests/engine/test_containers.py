"""Lists, dicts and unions as values. tests/hadoop/ compares their bytes with Hadoop's."""

import random
import re
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import pytest
from engine_kit import assert_says, refusal

from mrlab import (
    FloatWritable,
    InlineRecords,
    InlineText,
    IntWritable,
    Job,
    MRLabError,
    NLineInputFormat,
    SequenceFileInputFormat,
    SequenceFileOutputFormat,
    Text,
    diagnose,
    read_sequence_file,
    show,
    write_sequence_file,
)
from mrlab.io.types import writable_for

RELEASED = Path(__file__).with_name("released")
"""Files that version 0.1.0 wrote."""


class Node(NamedTuple):
    rank: float
    links: list[str]


@dataclass
class Bag:
    items: list
    note: str | None = None


def yielding(values, **settings):
    """A job, and an input whose n-th line makes its mapper yield the n-th value."""
    job = Job(mapper=lambda offset, line: [(line, values[int(line)])], **settings)
    return job, InlineText("".join(f"{n}\n" for n in range(len(values))))


STREAMS = {
    "lists": [[], [], ["a", "分" * 50], []],
    "lists of lists": [[], [[]], [[], [1.5]], []],
    "lists of classes": [[], [Node(0.5, [])], [Node(1.0, ["a"]), Node(2.0, [])]],
    "dicts": [{}, {"a": 1}, {}, {"b": 2.5, 3: None}],
    "dicts of lists": [{}, {"a": []}, {"a": 1}, {"b": [(1, "x")]}, {("k", 2): {"c": [b"d"]}}],
    "counters": [Counter(), Counter("aab"), Counter()],
    "in a tuple": [([], {}), ([1], {}), ([], {"a": True})],
    "in a field": [Bag([]), Bag([], "n"), Bag([2, 3])],
    "only empty": [[], []],
}
WAYS = {
    "one task": {},
    "a task each": {"input_format": NLineInputFormat(), "reducers": 2},
    "no reducers": {"input_format": NLineInputFormat(), "reducers": 0},
    "a spill each": {"sort_buffer": 20, "merge_factor": 2, "map_output_codec": "gzip"},
    "combined": {"sort_buffer": 100, "combiner": lambda key, values: [(key, value) for value in values]},
}


def values_of(records):
    return [value for _, value in sorted(records, key=lambda record: record[0])]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("stream", STREAMS)
def test_values_come_through_whole_though_an_empty_one_is_first(stream, way):
    values = STREAMS[stream]
    job, text = yielding(values, output_format=SequenceFileOutputFormat(), **WAYS[way])
    run = job.run(text)
    assert repr(values_of(run.records())) == repr(values)
    assert values_of(Job().run(run).records()) == values
    assert values_of((one.key, one.value) for one in run.trace.records if one.stage == "mapper") == values
    stored = Job(input_format=SequenceFileInputFormat()).run(run.output).records()
    assert values_of(stored) == [(one.items, one.note) if isinstance(one, Bag) else one for one in values]


def test_workers_agree_on_what_only_some_of_them_saw():
    values = [{}, {"a": 1.5}, {"b": [], "c": 1}, {"d": ["e"]}]
    job = Job(mapper=lambda offset, line: [(line, values[int(line)])], input_format=NLineInputFormat())
    assert values_of(job.run(InlineText("0\n1\n2\n3"), workers=2).records()) == values


def test_a_combiner_may_fill_a_list_that_the_mapper_left_empty():
    def note(key, lists):
        yield key, [item for items in lists for item in items] or ["none"]

    job, text = yielding([[], []], combiner=note)
    assert job.run(text).records() == [("0", ["none"]), ("1", ["none"])]


def test_a_combiner_may_widen_a_dict_in_the_process_that_helps_a_large_map():
    def mark(key, tables):
        merged = {name: value for table in tables for name, value in table.items()}
        yield key, merged | ({"first": 0.5} if key == "0" else {})

    job = Job(mapper=lambda offset, line: [(line[0], {line: 1})], combiner=mark, sort_buffer=2**20)
    text = InlineText("0\n" + ("1" * 999 + "\n") * 4500)
    assert job.replace(reducers=2).run(text).records()[-1] == ("0", {"0": 1, "first": 0.5})


def test_a_declared_list_takes_other_items_in_another_run():
    job = Job(output_types=(str, list))
    for items in [1], ["a"]:
        assert job.run(InlineRecords([("k", items)])).records() == [("k", items)]


def test_a_value_may_be_changed_after_it_was_yielded():
    def grow(offset, line):
        links, table = [], defaultdict(list)
        for word in line.split():
            links.append(word)
            table["all"].append(word)
            yield "k", (Node(1.0, links), table)
        links.clear()

    expected = [(Node(1.0, list(so_far)), {"all": list(so_far)}) for so_far in ("a", "ab", "abc")]
    assert values_of(Job(mapper=grow).run(InlineText("a b c")).records()) == expected


def test_the_trace_keeps_a_record_as_it_was_read():
    def extend(key, items):
        items.append(2)
        yield key, items

    run = Job(mapper=extend).run(InlineRecords([("k", [1])]))
    assert [record.value for record in run.trace.records][:2] == [[1], [1, 2]]


class Tree(NamedTuple):
    name: str
    children: list["Tree"]


def test_a_class_that_holds_its_own_kind():
    trees = [Tree("a", []), Tree("b", [Tree("c", [Tree("d", [])])])]
    job, text = yielding(trees)
    assert values_of(job.run(text).records()) == trees


def test_a_total_order_is_sampled_with_the_declared_types():
    job = Job(
        mapper=lambda offset, line: [(tuple(line.split()), offset or None)],
        map_output_types=(tuple[str, ...], int | None),
        reducers=2,
    )
    text = InlineText("b\na b\nc a b\na")
    records = job.with_total_order(text).run(text).records()
    assert records == [(("a",), 12), (("a", "b"), 2), (("b",), None), (("c", "a", "b"), 6)]


def test_a_counter_arrives_as_a_counter():
    def add(word, stripes):
        yield word, sum(stripes, Counter())

    job = Job(mapper=lambda offset, line: [(line[0], Counter(line[1:]))], combiner=add, reducer=add)
    assert job.run(InlineText("x\nxab\nxa")).parts[0].read_bytes() == b"x\t{a=2, b=1}\n"


@pytest.mark.parametrize(
    "declared, value, data, text",
    [
        (list[IntWritable], [1, 2], "00000002 00000001 00000002", "[1, 2]"),
        (list[float], [1], "00000001 3ff0000000000000", "[1.0]"),
        (list[FloatWritable], [0.1], "00000001 3dcccccd", "[0.1]"),
        (tuple[str, ...], ("a", "b"), "00000002 0161 0162", "a\tb"),
        (dict[str, IntWritable], {"a": 7}, "00 00000001 8c0161 8500000007", "{a=7}"),
        (Text | None, None, "01", "(null)"),
        (None | float, 1, "01 3ff0000000000000", "1.0"),
        (float | IntWritable, 1, "01 00000001", "1"),
        (tuple[str, str] | tuple[str, bool], ("a", True), "01 0161 01", "a\ttrue"),
    ],
)
def test_bytes_and_text(declared, value, data, text):
    type = writable_for(declared)
    assert (type.to_bytes(value), type.to_text(value)) == (bytes.fromhex(data), text)
    assert type.load([bytes.fromhex(data)]) == [type.admit(value)]


def test_sizes_are_those_of_the_bytes():
    rng, type = random.Random(0), writable_for(dict[str | int, list[str] | float | dict[int, None]])
    for _ in range(100):
        words = [
            rng.choice("a分😀") * rng.choice([0, 1, 31, 32, 43, 127, 128]) for _ in range(rng.randrange(4))
        ]
        value = {
            rng.choice([7, *words]): rng.choice([words, 0.5, {1: None}]) for _ in range(rng.randrange(4))
        }
        assert [type.size(value)] == type.sizes([value]) == [len(type.to_bytes(value))]


def test_a_none_in_a_union_is_left_out_of_a_line():
    job, text = yielding(["a", None], output_types=(str, str | None))
    assert job.run(text).parts[0].read_bytes() == b"0\ta\n1\n"


def test_keys_of_a_union_sort_by_member_and_tuples_of_any_length_item_by_item():
    for declared, keys in [(str | None, ["a", "b", None]), (tuple[int, ...], [(), (1,), (1, 2), (2,)])]:
        records = InlineRecords([(key, 1) for key in keys[::-1]], (declared, int))
        assert [key for key, _ in Job().run(records).records()] == keys


@pytest.mark.parametrize("way", ["one task", "a task each", "no reducers"])
@pytest.mark.parametrize(
    "values, declaration",
    [
        ([Node(1.0, []), 0.5], "Node | float"),
        (["a", None], "str | None"),
        ([0, 0.5], "float"),
        ([[], [1], [0.5]], "list[float]"),
        ([[1, "a"]], "list[int | str]"),
        ([[1], (2, 3)], "list[int]"),
        ([(1, 2), (1, 2, 3), ()], "tuple[int, ...]"),
        ([("L", "oak"), ("R", 3)], "tuple[str, str | int]"),
        ([("L", "oak"), ("R", 3, 0.5)], "tuple[str, str] | tuple[str, int, float]"),
        ([{"a": [1]}, {"a": ["b"]}], "dict[str, list[int | str]]"),
        ([{"a": (1, 2)}, {"a": ("b",)}], "dict[str, tuple[int, int] | tuple[str]]"),
        ([[], "a", 1, {}], "list | str | int | dict"),
        ([[], None, [1], ["a"]], "list[int | str] | None"),
    ],
)
def test_pasting_what_each_error_says_leads_to_a_job_that_runs(values, declaration, way):
    job, text = yielding(values, **WAYS[way])
    pasted = []
    while True:
        try:
            assert values_of(job.run(text).records())[0] == values[0]
            break
        except MRLabError as error:
            pasted.append(re.search(r"declare (\w+=\(.*\))\.", str(error))[1])
        assert len(set(pasted)) == len(pasted)
        job = eval(f"job.replace({pasted[-1]})", globals(), {"job": job})
    assert pasted
    if way == "one task":  # Otherwise the order of a union is that of the tasks.
        assert pasted[-1] == f"map_output_types=(str, {declaration})"


def test_with_no_reducers_the_option_named_is_the_one_that_counts():
    job, text = yielding(["a", None], reducers=0, output_types=(str, str))
    assert "declare output_types=(str, str | None)" in refusal(job.run, text)


def test_a_field_is_mended_in_its_class():
    Pair = namedtuple("Pair", "name size")
    for values, advice in [
        ([Node(None, [])], "in class Node annotate the field as `rank: float | None`"),
        ([Node(1.0, [7])], "`links: list[str | int]`"),
        ([Bag([1]), Bag([0.5])], "`items: list[float]`"),
        ([Pair("a", 1), Pair("b", None)], "`size: int | None`"),
    ]:
        job, text = yielding(values)
        assert advice in refusal(job.run, text)


@pytest.mark.parametrize(
    "value, advice", [({1}, "sorted(...)"), (range(2), "list(...)"), ([2**70], "a float")]
)
def test_no_declaration_is_offered_where_none_would_help(value, advice):
    job, text = yielding([value])
    assert advice in (message := refusal(job.run, text)) and "declare" not in message


@pytest.mark.parametrize("key", [[], ["a"], {"a": 1}, ("a", {})])
def test_a_list_or_dict_is_no_key_to_sort_by(key):
    job = Job(mapper=lambda offset, line: [(key, 1)])
    assert_says(refusal(job.run, InlineText("a")), "WritableComparable", "tuple(")
    assert job.replace(reducers=0).run(InlineText("a")).records() == [(key, 1)]


def test_records_given_inline_are_told_their_own_option():
    assert "declare types=(str, int | None)" in refusal(InlineRecords, [("a", 1), ("b", None)])


def test_a_count_that_cannot_be_true_is_damage(tmp_path):
    write_sequence_file(path := tmp_path / "a.seq", [("k", [None])])
    path.write_bytes(path.read_bytes()[:-4] + b"\x7f\xff\xff\xff")
    assert "damaged" in refusal(list, read_sequence_file(path))


def test_views_and_diagnose_take_them():
    def spread(offset, line):
        page, *links = line.split()
        yield page, Node(1.0, links)
        yield from ((link, {page: 0.5}) for link in links)

    def first(page, values):
        yield page, [str(next(values))]

    job, text = Job(mapper=spread, map_output_types=(str, Node | dict)), InlineText("a\nb a\nc a b")
    assert "{'b': 0.5}" in show.job(text, job).picture.texts
    assert "8c" in show.writables({"a": 1}, {"b": 2}, [], ["a"], ["b"], Bag([1]), Bag([])).picture.texts
    assert not diagnose(
        job.replace(reducer=lambda page, values: [(page, Counter(map(str, values)))]), text
    ).findings
    assert diagnose(job.replace(reducer=first), text).findings


class Reading(NamedTuple):
    station: str
    year: Annotated[int, IntWritable]


@dataclass(frozen=True, order=True)
class Place:
    name: str
    at: tuple[float, float]


def test_files_of_the_first_release_open_and_are_written_the_same(tmp_path):
    records = [(Reading("北京", 1950), Place("a", (1.5, -2.0))), (Reading("b", -1), Place("", (0.0, 1e7)))]
    assert list(read_sequence_file(RELEASED / "classes.seq", types=(Reading, Place))) == records
    assert next(read_sequence_file(RELEASED / "classes.seq"))[1].at == (1.5, -2.0)
    assert list(read_sequence_file(RELEASED / "tuples.seq")) == [
        (("a", (1, None)), b"\xff"),
        (("b", (2, None)), b""),
    ]
    write_sequence_file(tmp_path / "again", records, sync=b"s" * 16)
    assert (tmp_path / "again").read_bytes() == (RELEASED / "classes.seq").read_bytes()


def test_a_dataclass_with_only_generated_methods_is_placed_as_in_the_first_release():
    places = [
        (Place(name, (float(n), 0.5)), n) for n, name in enumerate(["ant", "bee", "cat", "dog", "eel", "fox"])
    ]
    parts = Job(reducers=2).run(InlineRecords(places)).parts
    assert [part.read_bytes() for part in parts] == [
        (RELEASED / f"places-{n}.txt").read_bytes() for n in (0, 1)
    ]
