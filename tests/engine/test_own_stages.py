"""A learner's own split, read, sort, merge and group: right ones change nothing, and wrong ones show."""

import gzip
import random

import pytest
from engine_kit import add, assert_says, contents, random_text, refusal, word_count

from mrlab import InlineText, Job, KeyValueTextInputFormat, TextInputFormat


def split(file_size, split_size):
    starts = [0]
    while file_size - starts[-1] > 1.1 * split_size:
        starts.append(starts[-1] + split_size)
    return [(start, end - start) for start, end in zip(starts, [*starts[1:], file_size])]


def read(file, start, length):
    file.seek(start)
    if start:
        file.readline()
    while (offset := file.tell()) <= start + length and (line := file.readline()):
        yield offset, line.decode().rstrip("\r\n")


def sort(items, key):
    items.sort(key=key)
    return items


def merge(runs, key):
    return sorted([item for run in runs for item in run], key=key)


def group(items, key):
    runs = []
    for item in items:
        if not runs or runs[-1][0] != key(item):
            runs.append((key(item), []))
        runs[-1][1].append(item)
    return runs


RIGHT = {"split": split, "read": read, "sort": sort, "merge": merge, "group": group}
TEXT = InlineText({
    "a.txt": "\ufeff" + random_text(random.Random(1), 30),
    "b.txt": random_text(random.Random(2), 20).replace("\n", "\r\n"),
    "c.gz": gzip.compress(random_text(random.Random(3), 20).encode()),
    "empty.txt": "",
})  # fmt: skip
SMALL = Job(input_format=TextInputFormat(max_split_size=150), reducers=2, sort_buffer=200, merge_factor=2)


def places(offset, line):
    for word in line.split():
        yield (word, offset % 3 / 2), offset


def listed(key, offsets):
    yield key[0], ",".join(map(str, offsets))


JOBS = {
    "combiner": SMALL.replace(mapper=word_count.mapper, combiner=add, reducer=add),
    "secondary sort": SMALL.replace(
        mapper=places,
        reducer=listed,
        partitioner=lambda key, offset, reducers: len(key[0]) % reducers,
        sort_key=lambda key: (key[0], -key[1]),
        group_key=lambda key: key[0],
    ),
    "keys and values": SMALL.replace(input_format=KeyValueTextInputFormat(separator=" ", max_split_size=99)),
}


@pytest.mark.parametrize("names", [*([name] for name in RIGHT), list(RIGHT)], ids="+".join)
@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_right_stages_give_the_same_bytes_counters_and_lineage(job, names):
    ours, theirs = job.run(TEXT), job.replace(stages={name: RIGHT[name] for name in names}).run(TEXT)
    assert (contents(theirs.output), theirs.counters) == (contents(ours.output), ours.counters)
    assert theirs.trace.records == ours.trace.records


def test_own_stages_run_in_workers():
    job = JOBS["combiner"]
    assert job.replace(stages=RIGHT).run(TEXT, workers=2).records() == job.run(TEXT).records()
    assert job.replace(stages={"sort": lambda items, key: []}).run(TEXT, workers=2).records() == []


def test_a_read_that_stops_at_the_cut_breaks_a_line():
    def naive(file, start, length):
        file.seek(start)
        for line in file.read(length).splitlines(keepends=True):
            yield start, line.decode().strip()
            start += len(line)

    job = word_count.replace(input_format=TextInputFormat(max_split_size=6), stages={"read": naive})
    run = job.run(InlineText("ant\nbeetle\n"))
    assert run.records() == [("ant", 1), ("be", 1), ("etle", 1)]
    assert [(one.place.start, one.place.end) for one in run.trace.records if one.place] == [
        (0, 4),
        (4, 6),
        (6, 11),
    ]


@pytest.mark.parametrize(
    "stages, expected",
    [
        ({"sort": lambda items, key: items}, [("a", 1), ("b", 1), ("a", 1), ("b", 1)]),
        (
            {"merge": lambda runs, key: [x for run in runs for x in run]},
            [("a", 1), ("b", 1), ("a", 1), ("b", 1)],
        ),
        (
            {"group": lambda items, key: [(key(x), [x]) for x in items]},
            [("a", 1), ("a", 1), ("b", 1), ("b", 1)],
        ),
        ({"group": lambda items, key: [(0, []), (0, items)]}, [("a", 4)]),
        ({"group": lambda items, key: group(items, key)[:-1]}, [("a", 2)]),
        ({"sort": lambda items, key: sorted(items * 2, key=key)}, [("a", 4), ("b", 4)]),
        ({"merge": lambda runs, key: runs[0]}, [("a", 1), ("b", 1)]),
        ({"split": lambda size, most: [(0, size), (0, size)]}, [("a", 4), ("b", 4)]),
    ],
)
def test_a_wrong_stage_gives_its_wrong_result_with_a_trace(stages, expected):
    run = word_count.replace(stages=stages).run(InlineText({"1.txt": "b a", "2.txt": "a b"}))
    assert sorted(run.records()) == sorted(expected)
    assert {path.name for path, _ in run.trace.sources("a")} <= {"1.txt", "2.txt"}
    assert [
        (run.trace.records[id].key, run.trace.records[id].value) for id in run.trace.outputs
    ] == run.records()


@pytest.mark.parametrize("name", RIGHT)
@pytest.mark.parametrize("trace", [True, False])
def test_a_stage_that_raises_shows_the_learners_line(name, trace):
    def broken(*arguments):
        yield from RIGHT[name](*arguments)
        raise IndexError("one too far")

    message = refusal(word_count.replace(stages={name: broken}).run, TEXT, trace=trace)
    assert_says(message, "IndexError", f"Stage: {name}", 'raise IndexError("one too far")')


@pytest.mark.parametrize(
    "name, stage, phrase",
    [
        ("split", lambda size, most: [0, size], "(start, length)"),
        ("split", lambda size, most: [(0, size / 2)], "whole numbers"),
        ("split", lambda size, most: [(0, -1)], "negative"),
        ("read", lambda file, start, length: enumerate(file), "as a str"),
        ("sort", lambda items, key: items.sort(key=key), "gave None"),
        ("sort", lambda items, key: sorted(map(key, items)), "the very items"),
        ("merge", lambda runs, key: runs, "one by one"),
        ("group", lambda items, key: [(key(item), [item[1]]) for item in items], "the very items"),
        ("sort", lambda items: items, "(items, key)"),
        ("sort", "sorted", "takes a function"),
    ],
)
def test_a_stage_of_the_wrong_shape_is_told_what_to_give(name, stage, phrase):
    assert_says(refusal(word_count.replace(stages={name: stage}).run, TEXT), name, phrase)


def test_a_split_that_never_ends_is_stopped():
    def endless(file_size, split_size):
        while True:
            yield 0, split_size

    assert "limit" in refusal(word_count.replace(stages={"split": endless}).run, TEXT)


def test_only_five_stages_can_be_replaced():
    assert_says(refusal(Job, stages={"sorting": sort}), "Did you mean sort?", "partitioner=")


def test_a_jobs_stages_do_not_follow_its_format_into_another_job():
    halves = Job(stages={"split": lambda size, most: [(0, 1), (1, size - 1)]})
    text = InlineText("ant")
    assert len(halves.splits(text)) == 2
    assert len(Job(input_format=halves.input_format).splits(text)) == 1
    assert len(halves.replace(stages={}).splits(text)) == 1
