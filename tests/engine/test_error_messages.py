"""A beginner's mistake is named with its stage, task, record, place, line and fix."""

import statistics
from dataclasses import dataclass
from functools import cmp_to_key

import numpy as np
import pytest
from engine_kit import add, assert_says, refusal, word_count, words

from mrlab import (
    FileInputFormat,
    FileOutputFormat,
    InlineText,
    IntWritable,
    Job,
    Mapper,
    MRLabError,
    Reducer,
    Text,
    TotalOrderPartitioner,
)

TEXT = InlineText({"zoo.txt": "ant\nbee\ncat\n"})
LONG_TEXT = InlineText({"zoo.txt": "ant\n" * 3000 + "bee\n" + "cat\n" * 3000})
either_way = pytest.mark.parametrize("trace", [True, False], ids=["traced", "untraced"])


def yielding(wrong, right=("ok", 1)):
    def mapper(offset, line):
        if line == "bee":
            yield wrong
        else:
            yield right

    return mapper


@either_way
def test_an_exception_names_the_stage_task_record_place_and_line(trace):
    def invert(offset, line):
        yield line, 1 / (offset - 4)

    with pytest.raises(MRLabError) as caught:
        Job(mapper=invert).run(TEXT, trace=trace)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert_says(
        str(caught.value),
        *("ZeroDivisionError", "mapper", "m_000000", "'bee'", "zoo.txt, offset 4"),
        "yield line, 1 / (offset - 4)",
    )


def test_jupyter_shows_no_engine_frames():
    with pytest.raises(MRLabError) as caught:
        Job(mapper=lambda offset, line: [(int(line), 1)]).run(TEXT)
    shown = "\n".join(caught.value._render_traceback_())
    assert "int(line)" in shown
    assert "emit.py" not in shown


def test_a_failure_inside_a_library_points_at_the_learners_call():
    def middle(offset, line):
        yield line, statistics.median([])

    assert "yield line, statistics.median([])" in refusal(Job(mapper=middle).run, TEXT)


@pytest.mark.parametrize("stage", ["combiner", "reducer"])
def test_a_failed_group_is_followed_back_to_its_input(stage):
    def fussy(word, counts):
        yield word, {"ant": 1, "cat": 1}[word]

    message = refusal(Job(mapper=words, **{stage: fussy}).run, TEXT)
    task = "m_000000" if stage == "combiner" else "r_000000"
    assert_says(message, "KeyError", f"Stage: {stage}", task, "'bee'", "zoo.txt, offset 4", '"cat": 1}[word]')


@pytest.mark.parametrize("stage", ["partitioner", "sort_key", "group_key"])
def test_a_failed_key_function_names_its_record_and_place(stage):
    def fussy(word, *rest):
        return 1 // (word != "bee")

    message = refusal(word_count.replace(reducers=2, **{stage: fussy}).run, TEXT)
    assert_says(message, f"Stage: {stage}", "return 1 //", "'bee'", "zoo.txt, offset 4")


@pytest.mark.parametrize("method", ["setup", "cleanup"])
def test_a_failure_outside_map_blames_no_record(method):
    def broken(self):
        raise ValueError("no dictionary")

    message = refusal(Job(mapper=type("Broken", (Mapper,), {method: broken})).run, TEXT)
    assert_says(message, "no dictionary", "m_000000", "raise ValueError")
    assert "Record:" not in message
    assert "skip such records" not in message


@either_way
@pytest.mark.parametrize("stage", ["mapper", "combiner", "reducer"])
def test_return_for_yield(stage, trace):
    def returns(key, value):
        return key, 1

    message = refusal(word_count.replace(**{stage: returns}).run, TEXT, trace=trace)
    assert_says(message, "yield key, value", "`return`", f"Stage: {stage}", "returns")


@either_way
def test_return_for_yield_in_one_branch_is_not_dropped_in_silence(trace):
    def mostly_yields(offset, line):
        if line == "bee":
            return line, 1
        yield line, 1

    assert_says(refusal(Job(mapper=mostly_yields).run, LONG_TEXT, trace=trace), "`return`", "offset 12000")


def test_return_for_yield_in_a_method():
    class Returns(Mapper):
        def map(self, offset, line):
            return line, 1

    assert "`return`" in refusal(Job(mapper=Returns).run, TEXT)


def test_a_function_that_never_yields():
    def prints(offset, line):
        print(line, 1)

    assert "yield key, value" in refusal(Job(mapper=prints).run, TEXT)


@either_way
@pytest.mark.parametrize(
    "wrong", ["bee", "ox", b"ox", 7, None, ("bee",), ("bee", 1, 2), {"bee": 1}, {"b": 1, "e": 2}], ids=repr
)
def test_yielding_what_is_not_a_pair(wrong, trace):
    message = refusal(Job(mapper=yielding(wrong, ("o", "k"))).run, LONG_TEXT, trace=trace)
    assert_says(message, repr(wrong), "(key, value) pair", "zoo.txt, offset 12000", "yield wrong")


@pytest.mark.parametrize(
    "role, code, wanted",
    [
        ("mapper", lambda line: [], "(key, value)"),
        ("mapper", lambda self, key, value: [], "(key, value)"),
        ("reducer", lambda key, values, context: [], "(key, values)"),
        ("combiner", lambda values: [], "(key, values)"),
        ("partitioner", lambda key, reducers: 0, "(key, value, reducers)"),
        ("sort_key", lambda left, right: 0, "(key)"),
        ("mapper", type("NoSelf", (Mapper,), {"map": lambda key, value: []}), "(self, key, value)"),
        ("mapper", words(0, "called too soon"), "takes a function"),
        ("mapper", "words", "takes a function"),
        ("mapper", Mapper(), "the class itself"),
        ("reducer", Mapper, "subclass of Reducer"),
    ],
)
def test_wrong_arguments(role, code, wanted):
    assert_says(refusal(lambda: Job(**{role: code}).run(TEXT)), role, wanted)


@pytest.mark.parametrize("method", ["__init__", "setup", "cleanup"])
def test_a_context_argument_as_in_java(method):
    def takes_context(self, context):
        pass

    message = refusal(lambda: Job(mapper=type("Java", (Mapper,), {method: takes_context})).run(TEXT))
    assert_says(message, method, "(self)", "self.context", "def takes_context")


@pytest.mark.parametrize("base, role, slip", [(Mapper, "mapper", "mapper"), (Reducer, "reducer", "reducer")])
def test_a_misnamed_method_does_not_quietly_become_the_identity(base, role, slip):
    def method(self, key, value):
        yield "never", 1

    message = refusal(lambda: Job(**{role: type("Slip", (base,), {slip: method})}).run(TEXT))
    assert_says(message, "Slip", role.removesuffix("per").removesuffix("r"))


@either_way
@pytest.mark.parametrize(
    "use",
    [
        lambda values: sum(values) / len(values),
        lambda values: sum(values) / len(list(values)),
        lambda values: max(values) - min(values),
        lambda values: values[0],
        lambda values: sum(reversed(values)),
        lambda values: sum(values) + len(list(values.with_keys())),
        lambda values: sum(values) + next(values, 0),
        lambda values: values.count(1),
        lambda values: values.sort(),
        lambda values: np.mean(values),
        lambda values: len([(left, right) for left in values for right in values]),
    ],
    ids="len second-pass max-min index reversed with-keys next count sort numpy nested".split(),  # noqa: SIM905
)
def test_values_are_not_a_list(use, trace):
    def reducer(word, values):
        yield word, use(values)

    message = refusal(word_count.replace(reducer=reducer).run, TEXT, trace=trace)
    assert_says(message, "list(values)", "r_000000", "'ant'", "lambda values")


def test_values_kept_past_their_call_are_right_or_refused():
    class Hoards(Reducer):
        def setup(self):
            self.kept = {}

        def reduce(self, word, counts):
            self.kept[word] = counts

        def cleanup(self):
            for word, counts in self.kept.items():
                yield word, sum(counts)

    try:
        records = word_count.replace(reducer=Hoards).run(TEXT).records()
    except MRLabError as error:
        assert "list(values)" in str(error)
    else:
        assert records == [("ant", 1), ("bee", 1), ("cat", 1)]


def test_yielding_the_values_themselves():
    def reducer(word, counts):
        yield word, counts

    assert_says(refusal(word_count.replace(reducer=reducer).run, TEXT), "yield word, counts", "sum(", "join")


@either_way
@pytest.mark.parametrize(
    "wrong, start",
    [
        ((7, 1), "Type mismatch in key from map: expected Text"),
        ((None, 1), "Type mismatch in key from map: expected Text"),
        (("bee", 0.5), "Type mismatch in value from map: expected LongWritable"),
        (("bee", True), "Type mismatch in value from map: expected LongWritable"),
        (("bee", 2**63), "Type mismatch in value from map: expected LongWritable"),
        (("\ud800", 1), "Type mismatch in key from map"),
    ],
    ids=ascii,
)
def test_mixed_types_start_with_hadoops_phrase(wrong, start, trace):
    message = refusal(Job(mapper=yielding(wrong)).run, LONG_TEXT, trace=trace)
    assert message.startswith(start)
    assert_says(message, "zoo.txt, offset 12000", "yield wrong")


@either_way
@pytest.mark.parametrize("wrong", [("a", "b"), ("a",), ("a", 1, 2), ("a", 2**70)], ids=repr)
def test_a_tuple_key_keeps_its_shape(wrong, trace):
    message = refusal(Job(mapper=yielding((wrong, 1), (("a", 1), 1))).run, LONG_TEXT, trace=trace)
    assert_says(message, "Type mismatch in key from map", "offset 12000", "yield wrong")


def test_tasks_that_disagree_on_types():
    def parse(offset, line):
        yield (int(line) if line.isdigit() else line), 1

    message = refusal(Job(mapper=parse).run, InlineText({"a.txt": "ant", "b.txt": "7"}))
    assert_says(message, "Type mismatch", "m_000000", "m_000001", "Text", "LongWritable", "a.txt", "b.txt")


@either_way
@pytest.mark.parametrize("key", [["b", "e"], {"b"}, {"b": 1}], ids=repr)
@pytest.mark.parametrize("first", [True, False])
def test_a_list_as_a_key(key, first, trace):
    mapper = yielding((key, 1), (key, 1) if first else (("b", "e"), 1))
    assert_says(refusal(Job(mapper=mapper).run, TEXT, trace=trace), repr(key), "tuple", "offset", "yield ")


@either_way
def test_an_overflowing_int_in_a_mapper(trace):
    job = Job(mapper=yielding(("bee", 2**31)), output_types=(Text, IntWritable))
    message = refusal(job.run, LONG_TEXT, trace=trace)
    assert_says(message, "2147483648 overflows IntWritable", "LongWritable", "offset 12000", "yield wrong")


@either_way
@pytest.mark.parametrize("stage", ["combiner", "reducer"])
def test_an_overflowing_sum(stage, trace):
    job = Job(mapper=yielding(("small", 1), ("big", 2**30)), output_types=(Text, IntWritable), **{stage: add})
    message = refusal(job.run, TEXT, trace=trace)
    assert_says(message, "overflows IntWritable", f"Stage: {stage}", "'big'", "yield key, sum(counts)")


def test_a_combiner_that_changes_the_type():
    def mean(word, counts):
        yield word, statistics.fmean(counts)

    message = refusal(word_count.replace(combiner=mean).run, TEXT)
    assert message.startswith("wrong value class")
    assert_says(message, "Stage: combiner", "fmean")


def test_wrapping_a_value_as_in_java():
    def mapper(offset, line):
        yield Text(line), IntWritable(1)

    assert_says(refusal(Job(mapper=mapper).run, TEXT), "plain value", "yield Text(line)")


@pytest.mark.parametrize("answer", [3, -1, 1.0, "0", None], ids=repr)
def test_an_illegal_partition(answer):
    def by_word(word, count, reducers):
        return answer if word == "bee" else 0

    message = refusal(word_count.replace(partitioner=by_word, reducers=3).run, TEXT)
    assert message.startswith(f"Illegal partition for 'bee' ({answer!r})")
    assert_says(
        message,
        "returned nothing" if answer is None else "% reducers",
        "by_word",
        "m_000000",
        "zoo.txt, offset 4",
    )


def test_sort_keys_that_cannot_be_compared():
    def rank(word):
        return 0 if word == "bee" else word

    assert_says(refusal(word_count.replace(sort_key=rank).run, TEXT), "cannot be ordered", "sort_key", "rank")


@pytest.mark.parametrize(
    "cuts, phrase",
    [(["m"], "Wrong number of partitions"), (["m", "c"], "out of order"), ([1, 2], "Text")],
)
def test_bad_cut_keys(cuts, phrase):
    job = word_count.replace(partitioner=TotalOrderPartitioner(cuts), reducers=3)
    assert phrase in refusal(job.run, TEXT)


def test_a_failure_in_a_learners_reader():
    class Numbers(FileInputFormat):
        def create_record_reader(self, split, context):
            yield 0, int(split.path.read_bytes())

    message = refusal(Job(input_format=Numbers()).run, TEXT)
    assert_says(message, "ValueError", "record reader", "zoo.txt", "int(split.path.read_bytes())")


def test_a_reader_that_gives_no_pairs():
    class Lines(FileInputFormat):
        def create_record_reader(self, split, context):
            yield from split.path.read_bytes().split()

    assert_says(refusal(Job(input_format=Lines()).run, TEXT), "(key, value)", "create_record_reader")


def test_a_failure_in_a_learners_output_format():
    class Careless(FileOutputFormat):
        def write(self, file, records, context):
            file.write("text, not bytes")

    message = refusal(Job(output_format=Careless()).run, TEXT)
    assert_says(message, "TypeError", "output format", 'file.write("text, not bytes")')


def test_a_huge_record_is_cut_short_in_the_message():
    message = refusal(Job(mapper=lambda offset, line: [(line, 1, 2)]).run, InlineText("x" * 100_000))
    assert len(message) < 1000


@dataclass
class Tally:
    word: str
    count: int


@either_way
@pytest.mark.parametrize("reducers", [0, 1])
def test_the_output_holds_what_an_object_was_when_yielded(reducers, trace):
    def reuses(offset, line):
        tally, buffer = Tally(line, 0), bytearray(b"-")
        for tally.count in range(2):
            buffer[0] = tally.count
            yield tally, (buffer, 0)
        tally.word = "changed"

    run = Job(mapper=reuses, reducers=reducers).run(InlineText("ant"), trace=trace)
    assert run.records() == [(Tally("ant", 0), (b"\0", 0)), (Tally("ant", 1), (b"\1", 0))]
    assert run.parts[0].read_bytes() == b"ant\t0\t00\t0\nant\t1\t01\t0\n"


@either_way
def test_a_reducer_may_change_the_objects_that_it_is_given(trace):
    def mapper(offset, line):
        yield Tally(line, 0), Tally(line, 1)

    def running_total(key, tallies):
        for tally in tallies:
            key.count += tally.count
            yield key, None

    job = Job(mapper=mapper, reducer=running_total)
    assert [key.count for key, _ in job.run(InlineText("a\n" * 9000), trace=trace).records()] == [
        *range(1, 9001)
    ]


@pytest.mark.parametrize("role", ["partitioner", "sort_key", "group_key"])
def test_a_search_that_finds_nothing_is_an_error_and_not_the_end_of_the_keys(role):
    def place(word, *rest):
        return next(number for number, known in enumerate(["ant", "cat"]) if known == word)

    job = Job(mapper=lambda offset, line: [(line, 1)], reducers=2, **{role: place})
    assert_says(refusal(job.run, InlineText("ant\nbee\ncat\n")), "StopIteration", f"Stage: {role}", "'bee'")


def test_a_comparator_that_fails_is_blamed_on_the_sort_key():
    job = Job(mapper=lambda offset, line: [(line, 1)], sort_key=cmp_to_key(lambda a, b: int(a) - int(b)))
    assert_says(refusal(job.run, InlineText("1\nx\n")), "ValueError", "Stage: sort_key")
