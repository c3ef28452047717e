"""The phase views draw lists, dicts, unions, keys with their own methods, and several inputs and outputs."""

from dataclasses import dataclass
from xml.etree import ElementTree

import pytest
from drawn_jobs import add, words
from test_phase_facts import said

from mrlab import InlineText, Input, Job, MultipleOutputs, NLineInputFormat, SequenceFileOutputFormat, show
from mrlab.views.palette import light


@dataclass(frozen=True)
class Score:
    name: str
    points: int

    def __lt__(self, other):
        return (self.name, -self.points) < (other.name, -other.points)

    def __str__(self):
        return f"{self.name}#{self.points}"

    def __hash__(self):
        return hash(self.name)


def scores(offset, line):
    for points, name in enumerate(line.split()):
        yield Score(name, points), [name] if points else {name: 0.5}


JOB = Job(mapper=scores, reducers=2, map_output_types=(Score, list[str] | dict[str, float]))


def in_hex(view):
    """The bytes of a view of values, with the grey ones in brackets."""
    groups = ElementTree.fromstring(view.picture.markup()).iterfind(".//{*}g")
    boxes = [(group[0].text, group[1].get("fill")) for group in groups if not group.get("data-tags")]
    return " ".join(f"[{text}]" if fill == light("shade") else text for text, fill in boxes)


@pytest.mark.parametrize(
    ("value", "declared", "expected"),
    [
        (["a", ""], None, "[00] [00] [00] [02] [01] 61 [00]"),
        ([], None, "[00] [00] [00] [00]"),
        ("a", str | None, "[00] [01] 61"),
        # MapWritable: no new classes, two entries, and Text is class -116. "a" hashes to bucket 0, "b" to 1.
        (
            {"b": "", "a": "x"},
            None,
            "[00] [00] [00] [00] [02] [8c] [01] 61 [8c] [01] 78 [8c] [01] 62 [8c] [00]",
        ),
        ((True, [False]), None, "01 [00] [00] [00] [01] 00"),
    ],
)
def test_counts_lengths_and_tags_are_grey(value, declared, expected):
    assert in_hex(show.writables(value, type=declared)) == expected


def test_lists_have_no_order_and_a_key_class_has_its_own():
    text = said(show.writables([1], [2], Score("a", 1), Score("a", 2)))
    assert text.endswith("|they sort in this order:|Score(Text, LongWritable)|a#2|a#1|")


@pytest.mark.parametrize("view", [show.sort, show.shuffle, show.group, show.sequence_file])
def test_records_of_any_type_are_drawn(view):
    job = JOB.replace(reducers=1, output_types=JOB.map_output_types, output_format=SequenceFileOutputFormat())
    text = said(view(job.run(InlineText("a a"))))
    assert "['a']" in text and "{'a': 0.5}" in text


@pytest.mark.parametrize("trace", [True, False])
def test_a_key_class_is_partitioned_by_its_own_hash_and_grouped_in_its_own_order(trace):
    run = JOB.replace(output_types=JOB.map_output_types).run(InlineText("a a b"), trace=trace)
    assert "|a#1|1|01 61 00 00 00 00 00 00 00 01|128|128|0|0|" in said(show.partition(run))
    assert "by range" in show.partition(run, by="both").picture.title
    grouped = said(show.group(run))
    assert grouped.index("a#1") < grouped.index("a#0")


def shouted(offset, line):
    yield line.upper(), 1


def two_inputs(trace=True):
    lines = Input(InlineText({"b.txt": "x\ny\n"}), shouted, NLineInputFormat())
    by_key = MultipleOutputs(lambda key, count: f"key{ord(key)}", SequenceFileOutputFormat())
    job = Job(mapper=words, combiner=add, reducer=add, reducers=2, output_format=by_key)
    return job.run([InlineText({"a.txt": "a a\n"}), lines], trace=trace)


def test_each_input_is_split_by_its_own_formats_rule():
    text = said(show.splits(two_inputs()))
    steps = [
        "3 splits",
        "|TextInputFormat|split size =",
        "|a.txt|",
        "|NLineInputFormat|A split for every",
        "|b.txt|",
    ]
    assert sorted(steps, key=text.index) == steps


@pytest.mark.parametrize("trace", [True, False])
@pytest.mark.parametrize("view", [show.partition, show.group])
def test_each_inputs_mapper_gives_its_keys(view, trace):
    assert {"a", "X", "Y"} <= set(view(two_inputs(trace)).set(reducers=3).picture.texts)


@pytest.mark.parametrize(
    "view", [show.splits, show.read, show.sort, show.combine, show.shuffle, show.sequence_file]
)
def test_several_inputs_and_outputs_draw_along_every_control(view):
    drawn = view(two_inputs())
    assert [drawn.error for _ in drawn.sweep(most=2) if drawn.error or drawn.warning] == []
