"""Random jobs give what a few lines of plain Python give, traced or not, and the trace tells the truth."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pytest
from engine_kit import CODECS, WORDS, add, contents, java_hash, random_text, refusal, word_count

from mrlab import (
    CombineTextInputFormat,
    InlineRecords,
    InlineText,
    Job,
    Mapper,
    NLineInputFormat,
    SequenceFileOutputFormat,
    TextInputFormat,
    TextOutputFormat,
)


class Place(NamedTuple):
    word: str
    offset: int


@dataclass(frozen=True)
class Word:
    size: float
    text: str


def random_settings(rng):
    return dict(
        reducers=rng.randint(1, 4),
        sort_buffer=rng.choice([1, 40, 100, 300, 10**6]),
        spill_percent=rng.choice([0.3, 0.8, 1]),
        merge_factor=rng.choice([2, 3, 10]),
        min_spills_for_combine=rng.choice([0, 3, 99]),
        map_output_codec=rng.choice([None, None, None, rng.choice(list(CODECS))]),
        input_format=rng.choice(
            [
                TextInputFormat(max_split_size=rng.randint(30, 200)),
                CombineTextInputFormat(max_split_size=rng.randint(30, 200)),
                NLineInputFormat(lines_per_split=rng.randint(3, 9)),
            ]
        ),
        output_format=rng.choice(
            [TextOutputFormat(), SequenceFileOutputFormat(sync=bytes(16), codec="gzip")]
        ),
    )


def random_input(rng):
    """Some files, and the (word, path, line offset) of every word in them."""
    files = {f"{number}.txt": random_text(rng, rng.randint(0, 14)) for number in range(rng.randint(1, 3))}
    source, found = InlineText(files), []
    for name, text in files.items():
        offset = 0
        for line in text.splitlines(keepends=True):
            found += [(word, source.folder / name, offset) for word in line.split()]
            offset += len(line.encode())
    return source, found


def run_both_ways(job, source):
    traced, untraced = job.run(source, trace=True), job.run(source, trace=False)
    assert (traced.trace.complete, untraced.trace.complete) == (True, False)
    assert contents(traced.output) == contents(untraced.output)
    assert traced.counters == untraced.counters
    assert traced.records() == untraced.records()
    check_trace(traced)
    return traced


def check_trace(run):
    """The trace accounts for every record that the counters counted, and none appears or vanishes."""
    trace, counters = run.trace, run.counters
    pairs = [(record.key, record.value) for record in trace.records]
    assert [pairs[id] for id in trace.outputs] == run.records()
    made = Counter(record.stage for record in trace.records)
    for stage, counter in {"read": "MAP_INPUT", "mapper": "MAP_OUTPUT", "combiner": "COMBINE_OUTPUT"}.items():
        assert made[stage] == counters[f"{counter}_RECORDS"]
    for task in trace.maps:
        assert [id for spill in task.spills for id in spill.records] == task.outputs
        for spill in task.spills:
            assert sorted(id for segment in spill.segments for id in segment.sorted) == sorted(spill.records)
    for number, task in enumerate(trace.reduces):
        fetched = [id for map in trace.maps for id in map.segments[number].records]
        assert sorted(task.inputs) == sorted(fetched)
        assert {trace.records[id].partition for id in fetched} <= {number}
        assert [id for call in task.calls if call.method == "reduce" for id in call.inputs] == task.inputs


@pytest.mark.parametrize("seed", range(40))
def test_word_count(seed):
    rng = random.Random(seed)
    source, found = random_input(rng)
    job = word_count.replace(combiner=rng.choice([None, add]), **random_settings(rng))
    run = run_both_ways(job, source)
    counts = Counter(word for word, _, _ in found)
    in_order = sorted(counts, key=lambda word: ((java_hash(word) & 0x7FFFFFFF) % job.reducers, word.encode()))
    assert run.records() == [(word, counts[word]) for word in in_order]
    assert run.counters["MAP_OUTPUT_BYTES"] == sum(1 + len(word.encode()) + 8 for word, _, _ in found)
    for word in counts:
        assert run.trace.sources(word) == sorted({(path, at) for other, path, at in found if other == word})
    for record in run.trace.records:
        if record.stage in ("combiner", "reducer"):
            parents = [run.trace.records[id] for id in record.parents]
            assert {parent.key for parent in parents} == {record.key}
            assert sum(parent.value for parent in parents) == record.value


@pytest.mark.parametrize("seed", range(20))
def test_secondary_sort(seed):
    def mapper(offset, line):
        for word in line.split():
            yield Place(word, offset), Word(len(word) / 2, word)

    def reducer(first, values):
        yield first.word, " ".join(f"{key.offset}{value.text}" for key, value in values.with_keys())

    rng = random.Random(seed)
    source, found = random_input(rng)
    job = Job(
        mapper=mapper,
        reducer=reducer,
        partitioner=lambda key, value, reducers: len(key.word) % reducers,
        sort_key=lambda key: (key.word, -key.offset),
        group_key=lambda key: key.word,
        **random_settings(rng),
    )
    found.sort(key=lambda entry: (len(entry[0]) % job.reducers, entry[0], -entry[2]))
    groups = groupby(found, lambda entry: entry[0])
    expected = [(word, " ".join(f"{offset}{word}" for _, _, offset in group)) for word, group in groups]
    assert run_both_ways(job, source).records() == expected


class Numbering(Mapper):
    """Each word, with its task and its place among that task's words."""

    def setup(self):
        self.count = 0

    def map(self, offset, line):
        for word in line.split():
            self.count += 1
            yield word, (self.context.task_id, self.count)


@pytest.mark.parametrize("seed", range(20))
def test_equal_keys_keep_task_order_then_emission_order(seed):
    rng = random.Random(seed)
    source, found = random_input(rng)
    records = run_both_ways(Job(mapper=Numbering, **random_settings(rng) | {"reducers": 1}), source).records()
    assert len(set(records)) == len(found)
    assert records == sorted(records)


@pytest.mark.parametrize("merge_factor", [2, 10])
def test_order_holds_when_segments_are_too_large_to_hold_at_once(merge_factor):
    rng = random.Random(0)
    text = "".join(f"{rng.choice(['hot', rng.randrange(999)])}{'.' * 200}\n" for _ in range(20_000))
    job = Job(mapper=Numbering, sort_buffer=500_000, merge_factor=merge_factor)
    job = job.replace(input_format=TextInputFormat(max_split_size=1_500_000))
    records = job.run(InlineText(text), workers=1).records()
    assert len(set(records)) == 20_000
    assert records == sorted(records)
    firsts = job.replace(reducer=lambda key, values: [(key, next(values))]).run(InlineText(text), workers=1)
    assert firsts.records() == [next(group) for _, group in groupby(records, lambda pair: pair[0])]
    assert firsts.counters["REDUCE_INPUT_RECORDS"] == 20_000


@pytest.mark.parametrize("seed", range(10))
def test_a_combiner_that_changes_the_key_loses_no_count(seed):
    def backwards(word, counts):
        yield word[::-1].swapcase(), sum(counts)

    rng = random.Random(seed)
    source, found = random_input(rng)
    run = run_both_ways(word_count.replace(combiner=backwards, **random_settings(rng)), source)
    assert sum(count for _, count in run.records()) == len(found)


@pytest.mark.parametrize("sort_key", [None, len, lambda word: [-ord(letter) for letter in word]])
@pytest.mark.parametrize("reducers", [1, 2, 5])
def test_total_order(reducers, sort_key):
    source = InlineText(text := random_text(random.Random(reducers), 60))
    job = word_count.replace(reducers=reducers, sort_key=sort_key).with_total_order(source)
    run = run_both_ways(job, source)
    assert [word for word, _ in run.records()] == sorted(sorted(set(text.split())), key=sort_key)
    assert all(part.stat().st_size for part in run.parts)


@pytest.mark.parametrize("keys", ["", "a", "aaaaaaab", "abbbbbbbbbbbc", "abcccccccccccc"])
def test_total_order_with_few_or_skewed_keys(keys):
    job, source = word_count.replace(reducers=3), InlineText(" ".join(keys))
    if len(set(keys)) < 2:
        assert "fewer reducers" in refusal(job.with_total_order, source)
    else:
        assert job.with_total_order(source).run(source).records() == sorted(Counter(keys).items())


def test_keys_that_tie_in_the_sort_order_share_a_call_only_under_group_key():
    job, source = word_count.replace(sort_key=str.lower), InlineText("b a A")
    assert job.run(source).records() == [("A", 1), ("a", 1), ("b", 1)]
    assert job.replace(group_key=str.lower).run(source).records() == [("A", 2), ("b", 1)]


def test_what_cleanup_yields_descends_from_the_tasks_input():
    class Longest(Mapper):
        def setup(self):
            self.best = ""

        def map(self, offset, line):
            self.best = max(self.best, line, key=len)

        def cleanup(self):
            yield self.best, None

    run = run_both_ways(Job(mapper=Longest), InlineText("ox\nzebra\n"))
    assert run.records() == [("zebra", None)]
    assert [offset for _, offset in run.trace.sources("zebra")] == [0, 3]


def test_sources_through_a_reducer_that_leaves_values_unread_and_renames_the_key():
    job = word_count.replace(reducer=lambda word, counts: [(word.upper(), 0)])
    run = run_both_ways(job, source := InlineText("a\nb\na\n"))
    assert run.trace.sources("A") == [(source.folder / "input.txt", 0), (source.folder / "input.txt", 4)]
    assert run.trace.sources("a") == []


def test_a_small_input_that_explodes_is_not_followed_but_is_right():
    job = Job(mapper=lambda key, many: ((word, 1) for word in WORDS for _ in range(many)), reducer=add)
    run = job.run(InlineRecords([(0, 45_000)]))
    assert dict(run.records()) == dict.fromkeys(WORDS, 45_000)
    assert "run.follow" in refusal(run.trace.sources, "a")
