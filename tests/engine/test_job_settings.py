"""Keywords and Hadoop's keys set the same knobs, and a slip in either is caught."""

import pytest
from engine_kit import assert_says, refusal, word_count

from mrlab import (
    FixedLengthInputFormat,
    InlineText,
    Job,
    KeyValueTextInputFormat,
    Mapper,
    NLineInputFormat,
    TextInputFormat,
    TextOutputFormat,
)

TEXT = InlineText("ant bee\n")
MAX_SIZE = "mapreduce.input.fileinputformat.split.maxsize"


@pytest.mark.parametrize(
    "size, options, lengths",
    [
        (0, {}, [0]),
        (110, {"block_size": 100}, [110]),
        (111, {"block_size": 100}, [100, 11]),
        (210, {"max_split_size": 100}, [100, 110]),
        (210, {"block_size": 50, "max_split_size": 100}, [50, 50, 50, 50, 10]),
        (210, {"max_split_size": 50, "min_split_size": 150}, [150, 60]),
    ],
)
def test_split_sizes(size, options, lengths):
    splits = Job(input_format=TextInputFormat(**options)).splits(InlineText("x" * size))
    assert [split.length for split in splits] == lengths


@pytest.mark.parametrize("conf", [{"mapreduce.job.reduces": 3}, {"mapred.reduce.tasks": "3"}])
def test_a_key_or_its_old_name_sets_the_keyword(conf):
    assert len(Job(conf=conf).run(TEXT).parts) == 3
    assert "Keep one" in refusal(Job, reducers=2, conf=conf)


def test_the_later_setting_wins_and_the_first_job_is_unchanged():
    first = Job(conf={"mapreduce.job.reduces": 3, MAX_SIZE: 4})
    second = first.replace(reducers=2, input_format=TextInputFormat(max_split_size=100))
    third = second.replace(conf={"mapreduce.job.reduces": 5, MAX_SIZE: 2})
    assert [(job.reducers, len(job.splits(TEXT))) for job in (first, second, third)] == [
        (3, 2),
        (2, 1),
        (5, 4),
    ]
    assert len(Job().splits(TEXT)) == 1


def test_a_key_reaches_a_format_that_is_given_later():
    job = Job(conf={"fixedlengthinputformat.record.length": "4"}).replace(
        input_format=FixedLengthInputFormat()
    )
    assert job.run(TEXT).records() == [(0, b"ant "), (4, b"bee\n")]


def test_a_job_cannot_be_changed():
    job = Job(conf={"mine": 1})
    assert "replace(reducers=" in refusal(setattr, job, "reducers", 2)
    assert "replace(conf=" in refusal(job.conf.update, mine=2)


def test_the_default_format_cannot_be_changed_for_all_other_jobs():
    try:
        refusal(setattr, Job().input_format, "max_split_size", 2)
        assert len(Job().splits(TEXT)) == 1
    finally:
        vars(Job().input_format).pop("max_split_size", None)


def test_near_misses_ignored_keys_and_own_keys():
    class Greets(Mapper):
        def map(self, offset, line):
            yield self.context.conf["my.greeting"], None

    assert "mapreduce.job.reduces?" in refusal(Job, conf={"mapreduce.job.reducers": 2})
    job = Job(mapper=Greets, conf={"mapreduce.map.java.opts": "-Xmx1g", "my.greeting": "hi"})
    assert job.ignored == ["mapreduce.map.java.opts"]
    assert job.run(TEXT).records() == [("hi", None)]


@pytest.mark.parametrize(
    "maker, keyword, value",
    [
        (Job, "reducers", -1), (Job, "reducers", "2"), (Job, "reducers", 1.5), (Job, "reducers", None),
        (Job, "sort_buffer", 0), (Job, "merge_factor", 1), (Job, "spill_percent", 80), (Job, "maper", len),
        (Job, "input_format", TextInputFormat), (Job, "output_format", "text"), (Job, "conf", ["a"]),
        (TextInputFormat, "max_split_size", 0), (TextInputFormat, "max_split_size", "64MB"),
        (TextInputFormat, "delimiter", b"|"), (TextInputFormat, "encoding", "hex"),
        (TextInputFormat, "recursive", "false"), (KeyValueTextInputFormat, "separator", ""),
        (KeyValueTextInputFormat, "separator", b","), (NLineInputFormat, "lines_per_split", 0),
        (TextOutputFormat, "separator", None), (TextOutputFormat, "codec", "rar"),
    ],
    ids=lambda value: getattr(value, "__name__", str(value)),
)  # fmt: skip
def test_a_bad_value_is_refused_by_its_keyword(maker, keyword, value):
    def run():
        made = maker(**{keyword: value})
        role = "output_format" if maker is TextOutputFormat else "input_format"
        (made if maker is Job else Job(**{role: made})).run(TEXT)

    message = refusal(run)
    assert keyword in message
    assert "Your code" not in message and "Mend the line" not in message


@pytest.mark.parametrize(
    "keyword, value", [("workers", 0), ("workers", "2"), ("output", 7), ("output", "a\0b")]
)
def test_a_bad_argument_of_run(keyword, value):
    assert keyword in refusal(word_count.run, TEXT, **{keyword: value}).lower()


def test_counters_are_kept_past_hadoops_limits():
    class Many(Mapper):
        def map(self, offset, line):
            for number in range(200):
                self.context.counter("g", "x" * 70 + str(number)).increment(number)

    counters = Job(mapper=Many).run(InlineText({"a": "1", "b": "2"})).counters
    assert counters.groups()["g"] == {"x" * 70 + str(number): 2 * number for number in range(200)}
    assert_says(refusal(counters.__getitem__, "MAP_INPUT_RECORD"), "MAP_INPUT_RECORDS?")


def test_a_frame_of_the_output_is_not_typeset_as_mathematics():
    frame = word_count.run(InlineText("$x^$ $x^$")).to_frame()
    assert frame.values.tolist() == [["$x^$", 2]]
    assert "tex2jax_ignore" in frame.head()._repr_html_()
