"""State that leaks, attempts that differ, and results that depend on the splits."""

import datetime
import functools
import itertools
import random
import time
import types
import uuid
from collections import Counter

import numpy as np
import pytest
from diagnosed import READINGS, TEXT, add, advice, examined, kinds, mean, report_on, tally_of_a_class, words

from mrlab import (
    CombineTextInputFormat,
    FileInputFormat,
    InlineRecords,
    InlineText,
    Input,
    Job,
    LineRecordReader,
    Mapper,
    NLineInputFormat,
    Reducer,
    TextInputFormat,
    WholeFileInputFormat,
)

LINES = 0
IS_HEADER = True


def with_global():
    global LINES
    LINES = 0

    def mapper(offset, line):
        global LINES
        LINES += 1
        yield LINES, line

    return {"mapper": mapper}


def with_flag():
    global IS_HEADER
    IS_HEADER = True

    def mapper(offset, line):
        global IS_HEADER
        if not IS_HEADER:
            yield line, 1
        IS_HEADER = False

    return {"mapper": mapper}


def with_class_attribute():
    return {"mapper": tally_of_a_class(), "reducer": add}


def with_closure():
    seen = set()

    def mapper(offset, line):
        for word in line.split():
            if word not in seen:
                seen.add(word)
                yield word, None

    return {"mapper": mapper}


def with_default():
    def mapper(offset, line, ids={}):  # noqa: B006
        for word in line.split():
            yield word, ids.setdefault(word, len(ids))

    return {"mapper": mapper, "reducers": 0}


def with_counter_in_a_helper():
    numbers = itertools.count(1)

    def new_id():
        return next(numbers)

    return {"mapper": lambda offset, line: [(new_id(), line)]}


def with_seeded_generator():
    numbers = random.Random(7)
    return {"mapper": lambda offset, line: [(line, numbers.random())]}


def from_mapper_to_reducer():
    totals = {"words": 0}

    def mapper(offset, line):
        totals["words"] += len(line.split())
        yield from words(offset, line)

    def share(word, counts):
        yield word, sum(counts) / totals["words"]

    return {"mapper": mapper, "reducer": share}


def in_a_reducer():
    class Ranking(Reducer):
        rank = 0

        def reduce(self, word, counts):
            type(self).rank += 1
            yield word, self.rank

    return {"mapper": words, "reducer": Ranking}


LEAKY = [
    with_global, with_flag, with_class_attribute, with_closure, with_default, with_counter_in_a_helper,
    with_seeded_generator, from_mapper_to_reducer, in_a_reducer,
]  # fmt: skip


@pytest.mark.parametrize("make", LEAKY)
def test_leaked_state_is_found_and_left_as_it_was(make):
    expected = Job(**make()).run(InlineText(TEXT)).records()
    job = Job(**make())
    [finding] = examined(job, InlineText(TEXT)).findings
    assert finding.kind == "leaked-state"
    assert len(finding.records) <= 2
    assert job.run(InlineText(TEXT)).records() == expected


@pytest.mark.parametrize("make", [make for make in LEAKY if make is not from_mapper_to_reducer])
def test_leaked_state_is_found_after_a_run_has_filled_it(make):
    job = Job(**make())
    job.run(InlineText(TEXT))
    assert [finding.kind for finding in examined(job, InlineText(TEXT)).findings] == ["leaked-state"]


def test_a_total_left_for_the_reducer_is_found_after_a_run_has_filled_it():
    job = Job(**from_mapper_to_reducer())
    job.run(InlineText(TEXT))
    assert [finding.stage for finding in examined(job, InlineText(TEXT)).findings] == ["reducer"]


def test_state_is_found_in_the_second_of_two_lambdas_on_a_line():
    ids = {}
    job = Job(reducer=lambda k, v: [(k, 1)], mapper=lambda at, line: [(ids.setdefault(at, len(ids)), line)])
    job.run(InlineText(TEXT))
    assert [finding.kind for finding in examined(job, InlineText(TEXT)).findings] == ["leaked-state"]


def test_the_finding_names_the_state():
    assert "`seen`" in report_on(**with_closure()).findings[0].detail


@pytest.mark.parametrize("after_a_run", [False, True])
def test_state_that_does_no_harm_is_sound(after_a_run):
    table, lazy, log, buffer = {"cat": "animal"}, {}, [], Counter()

    @functools.cache
    def loaded():
        return {"dog": "animal"}

    class Joining(Mapper):
        def setup(self):
            buffer.clear()

        def map(self, offset, line):
            if not lazy:
                lazy.update(bird="animal")
            log.append(line)
            for word in line.split():
                buffer[table.get(word) or lazy.get(word) or loaded().get(word, word)] += 1

        def cleanup(self):
            yield from buffer.items()

    if after_a_run:
        Job(mapper=Joining).run(InlineText(TEXT))
    assert kinds(mapper=Joining, combiner=add, reducer=add, reducers=2) == []
    assert len(log) == (5 if after_a_run else 0)


VARYING = [
    random.random,
    lambda: random.random() < 0.5,
    lambda: float(np.random.rand()),
    lambda: str(uuid.uuid4()),
    time.time,
    lambda: 1e9 + time.perf_counter() / 1000,  # The attempts differ by less than a sum's rounding might.
    lambda: datetime.datetime.now().strftime("%H:%M:%S"),
    lambda: hash("text") % 2,
    lambda: " ".join(set(["a", "b"])),
    lambda: " ".join(set("abc") - {"a"}),
    lambda: " ".join({"a"} | set("b").union("c")),
    lambda: set("ab").pop(),
]


@pytest.mark.parametrize("value", VARYING)
def test_map_output_that_differs_between_attempts_gives_the_same_report_each_time(value):
    first, second = (report_on(mapper=lambda offset, line: [(line, value())]) for _ in range(2))
    assert [(finding.kind, finding.stage) for finding in first.findings] == [("unrepeatable", "mapper")]
    assert str(first) == str(second)


def test_set_arithmetic_whose_order_does_not_matter_is_sound():
    def mapper(offset, line):
        left = set(line.split()) - {"the"}
        left |= set.intersection(set("ab"), set("bc"))
        while left:
            yield left.pop(), 1

    assert kinds(mapper=mapper, reducer=add) == []


@pytest.mark.parametrize("stage", ["mapper", "reducer"])
def test_code_that_exits_is_a_finding_and_ends_nothing(stage):
    def leave(key, value):
        raise SystemExit(1)

    [finding] = report_on(**{stage: leave}).findings
    assert (finding.kind, finding.stage) == ("error", stage)


def test_a_reducer_that_differs_between_attempts():
    def index(word, offsets):
        yield word, ",".join(set(map(str, offsets)))

    def sorted_index(word, offsets):
        yield word, ",".join(sorted(set(map(str, offsets))))

    def mapper(offset, line):
        for word in set(line.split()):
            yield word, offset

    [finding] = report_on(mapper=mapper, reducer=index).findings
    assert (finding.kind, finding.stage) == ("unrepeatable", "reducer")
    assert kinds(mapper=mapper, reducer=sorted_index) == []


def test_randomness_seeded_by_the_record_is_sound():
    def mapper(offset, line):
        random.seed(offset)
        yield line, random.random()

    before = random.getstate()
    assert kinds(mapper=mapper) == []
    assert random.getstate() == before


class SkipsFirst(Mapper):
    def run(self, records):
        next(records)
        yield from records


class SkipsHeader(Mapper):
    def run(self, records):
        if self.context.split.start == 0:
            next(records)
        yield from records


class Warmest(Mapper):
    def run(self, records):
        for degrees in sorted(float(line.split(",")[2]) for _, line in records)[-3:]:
            yield None, degrees


def test_a_mapper_that_takes_its_split_for_the_whole_file():
    class OwnMean(Mapper):
        def run(self, records):
            yield from mean("all", (float(line.split(",")[2]) for _, line in records))

    assert kinds(mapper=SkipsFirst) == ["split-size"]
    assert kinds(READINGS, mapper=OwnMean, reducer=mean) == ["split-size"]
    assert kinds(mapper=SkipsHeader) == []
    line_each = TextInputFormat(max_split_size=3)
    assert kinds(mapper=SkipsFirst, input_format=line_each) == ["split-size"]
    assert kinds(mapper=SkipsHeader, input_format=line_each) == []


def test_a_top_three_in_each_task_is_sound_if_a_reducer_merges_them():
    def top(key, values):
        yield key, str(sorted(values)[-3:])

    assert advice(READINGS, mapper=Warmest, reducer=top) == []


def test_records_that_the_format_keeps_together_stay_together():
    class Unsplit(TextInputFormat):
        def is_splitable(self, path):
            return False

    for format in Unsplit(), NLineInputFormat(lines_per_split=3), TextInputFormat(min_split_size=2**40):
        assert kinds(mapper=SkipsFirst, input_format=format) == []


@pytest.mark.parametrize("format", [TextInputFormat(max_split_size=20), CombineTextInputFormat()])
def test_keys_made_of_the_file_and_offset_are_sound(format):
    class Places(Mapper):
        def map(self, offset, line):
            yield (self.context.path.name, offset), line

    assert kinds({"a": TEXT, "b": READINGS, "c": ""}, mapper=Places, input_format=format, reducers=0) == []


def test_a_mapper_that_reports_on_its_split_gets_advice():
    class Sizes(Mapper):
        def map(self, offset, line):
            yield str(self.context.split), 1

    assert advice(mapper=Sizes, reducer=add) == ["per-task"]


def test_a_record_reader_must_keep_to_its_split():
    class Careless(FileInputFormat):
        def create_record_reader(self, split, context):
            yield from enumerate(split.path.read_text("utf-8").splitlines())

    class Whole(Careless):
        def is_splitable(self, path):
            return False

    class Numbered(FileInputFormat):
        def create_record_reader(self, split, context):
            return enumerate(line for _, line in LineRecordReader(split, context))

    job = {"mapper": words, "reducer": add}
    assert kinds(input_format=Careless(), **job) == ["record-reader"]
    assert kinds(input_format=Whole(), **job) == kinds(input_format=Numbered(), **job) == []


def test_other_kinds_of_input():
    def sizes(nothing, data):
        yield "bytes", float(len(data))

    files = {"a": b"\xff", "b": b"\0" * 2, "c": b"x" * 6}
    whole = {"mapper": sizes, "reducer": mean, "input_format": WholeFileInputFormat()}
    assert kinds(files, **whole) == []
    assert kinds(files, combiner=mean, **whole) == []  # It only ever gets one value.

    def counts(word, count):
        yield "all", float(count)

    run = Job(mapper=words, reducer=add, reducers=2).run(InlineText(TEXT))
    for inputs in run, InlineRecords([("ant", 1), ("ape", 2), ("asp", 6)]):
        assert examined(Job(mapper=counts, combiner=add, reducer=add), inputs).findings == []
        assert len(examined(Job(mapper=counts, combiner=mean, reducer=mean), inputs).findings) == 1


def test_state_whose_first_value_is_unknown_is_named_in_a_note():
    tally = types.SimpleNamespace(lines=0)

    def mapper(offset, line):
        tally.lines += 1
        yield tally.lines, line

    report = report_on(mapper=mapper)
    assert [finding.kind for finding in report.findings] == ["leaked-state"]
    assert "`tally` holds now" in report.notes[0]
    assert report_on(**with_closure()).notes == []


def test_a_table_that_other_code_has_filled_is_not_emptied():
    table = {}
    for word in TEXT.split():
        table[word] = len(word)

    def mapper(offset, line):
        table.setdefault("", 0)
        yield from ((word, table[word]) for word in line.split())

    assert kinds(mapper=mapper, reducer=add) == []


def test_a_job_with_a_large_table_is_still_tried_in_other_processes():
    table = {str(number): number for number in range(50_000)}
    assert kinds(mapper=lambda offset, line: [(line, table.get(line, 0))]) == []
    assert kinds(mapper=lambda offset, line: [(line, table.get(line, hash(line) % 99))]) == ["unrepeatable"]


def test_each_input_is_tried_with_its_own_mapper():
    def counted(mapper):
        inputs = [Input(InlineText(TEXT), mapper), Input(InlineText("a,b\n"), lambda _, line: [(line[0], 1)])]
        return [finding.kind for finding in examined(Job(reducer=add), inputs).findings]

    assert counted(words) == []
    assert counted(with_class_attribute()["mapper"]) == ["leaked-state"]
    assert counted(SkipsFirstWords) == ["split-size"]


class SkipsFirstWords(Mapper):
    def run(self, records):
        for offset, line in list(records)[1:]:
            yield from words(offset, line)
