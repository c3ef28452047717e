"""Partitioners, groups, sort orders and reducer counts."""

import builtins
import functools
import heapq
import itertools
import os
import random
import time
import zlib
from dataclasses import dataclass

import pytest
from diagnosed import (
    READINGS,
    TEXT,
    Share,
    add,
    advice,
    by_city_and_day,
    by_first_field,
    examined,
    first_field,
    kinds,
    neighbours,
    report_on,
    temperatures,
    words,
)

from mrlab import InlineText, Job, Mapper, Reducer


def count_with(partitioner, reducers=3, text="the cat sat on the mat\nzebra ate the cat\n"):
    return kinds(text, mapper=words, reducer=add, partitioner=partitioner, reducers=reducers)


@pytest.mark.parametrize("reducers", [1, 3])
def test_a_scattered_group_is_a_finding_even_with_one_reducer(reducers):
    job = {"mapper": by_city_and_day, "reducer": add, "group_key": first_field, "reducers": reducers}
    [finding] = report_on(READINGS, **job).findings
    assert (finding.kind, len(finding.records)) == ("scattered-group", 2)
    assert [len(answer.lines) for answer in finding.answers] == [1, 2]
    assert kinds(READINGS, partitioner=by_first_field, **job) == []


def test_routing_by_value_is_sound_only_if_the_reducer_takes_each_value_alone():
    job = {"mapper": temperatures, "partitioner": lambda key, degrees, n: int(degrees > 9), "reducers": 2}
    assert kinds(READINGS, reducer=add, **job) == ["scattered-group"]
    assert kinds(READINGS, **job) == []


def test_a_group_that_the_sort_order_breaks():
    job = {"mapper": by_city_and_day, "reducer": add, "group_key": first_field, "partitioner": by_first_field}
    [finding] = report_on(READINGS, sort_key=lambda key: key[1], **job).findings
    assert (finding.kind, len(finding.records)) == ("broken-group", 3)
    assert kinds(READINGS, sort_key=lambda key: (key[0], -key[1]), **job) == []


def test_groups_need_not_be_neighbours_if_a_fixed_partitioner_parts_them():
    def odd(word):
        return len(word) % 2

    job = {"mapper": words, "reducer": add, "group_key": odd, "partitioner": lambda k, v, n: odd(k) % n}
    assert kinds(reducers=2, **job) == []
    assert kinds(reducers=1, **job) == ["broken-group"]


@pytest.mark.parametrize("reducers", [1, 3])
@pytest.mark.parametrize(
    "partitioner",
    [
        lambda word, one, reducers: len(word) % reducers + 1,
        lambda word, one, reducers: len(word) % (reducers + 1),
        lambda word, one, reducers: ord(word[0]) - ord("c"),
        lambda word, one, reducers: len(word) / reducers,
        lambda word, one, reducers: 0 if word < "z" else None,
    ],
)
def test_a_partitioner_out_of_range(partitioner, reducers):
    assert count_with(partitioner, reducers) == ["partition-range"]


def test_a_fixed_partitioner_is_sound_with_the_count_made_for_it():
    def thirds(word, one, reducers):
        return (word >= "i") + (word >= "r")

    def strict(word, one, reducers):
        assert reducers == 3
        return thirds(word, one, reducers)

    assert count_with(thirds, 3) == count_with(strict, 3) == count_with(thirds, 1) == []
    assert count_with(thirds, 2) == ["partition-range"]


def bucket(text):
    return abs(hash(text))


@dataclass(frozen=True)
class Word:
    text: str


class Hashing:
    def __call__(self, key, value, reducers):
        return self.code(key) % reducers

    @staticmethod
    def code(key):
        return bucket(key)


@pytest.mark.parametrize(
    "partitioner",
    [
        lambda word, one, reducers: bucket(word[0]) % reducers,
        lambda word, one, reducers, code=hash: code((word, 1)) % reducers,
        lambda word, one, reducers: hash(Word(word)) % 2,
        lambda word, one, reducers: word.__hash__() % reducers,
        functools.cache(lambda word, one, reducers: hash(word) % reducers),
        functools.partial(lambda code, word, one, reducers: code(word) % reducers, bucket),
        Hashing(),
        lambda word, one, reducers: builtins.hash(word) % reducers,
    ],
)
def test_a_partitioner_that_uses_pythons_hash(partitioner):
    assert count_with(partitioner, 2, "ant\n") == ["partition-hash"]


@pytest.mark.parametrize(
    "partitioner", [lambda word, one, n: hash(word) % n, lambda word, *_: hash(word) % 2]
)
def test_pythons_hash_is_found_even_with_one_reducer(partitioner):
    assert count_with(partitioner, 1, "ant\n") == ["partition-hash"]


def test_hashes_that_are_the_same_in_every_process_are_sound():
    table = {Word("the"): 1}
    assert count_with(lambda word, one, reducers: zlib.crc32(word.encode()) % reducers) == []
    assert count_with(lambda word, one, reducers: hash(len(word)) % reducers) == []
    assert count_with(lambda word, one, reducers: table.get(Word(word), 0)) == []
    assert count_with(lambda word, one, reducers: random.Random(word).randrange(reducers)) == []


def test_a_partitioner_that_is_random_or_remembers():
    turn, seen = itertools.count(), {}

    def first_come(word, one, reducers):
        return seen.setdefault(word, len(seen) % reducers)

    for partitioner in (lambda w, v, n: random.randrange(n), lambda w, v, n: next(turn) % n, first_come):
        assert count_with(partitioner) == ["partition-unrepeatable"]
    assert (next(turn), seen) == (0, {})
    Job(mapper=words, partitioner=first_come, reducers=3).run(InlineText(TEXT))
    assert count_with(first_come) == ["partition-unrepeatable"]


@pytest.mark.parametrize("number", [lambda: os.getpid(), lambda: int(time.time())])
def test_a_partitioner_that_asks_the_machine(number):
    assert count_with(lambda word, one, reducers: number() % reducers) == ["partition-unrepeatable"]


def test_a_partitioner_may_use_what_the_mappers_setup_left_in_their_process():
    settings = {}

    class Configuring(Mapper):
        def setup(self):
            settings["cut"] = self.context.conf["cut"]

        def map(self, offset, line):
            return words(offset, line)

    def halves(word, one, reducers):
        return int(word > settings["cut"])

    assert kinds(mapper=Configuring, reducer=add, partitioner=halves, reducers=2, conf={"cut": "m"}) == []


def test_a_sort_order_that_differs_between_tasks():
    assert kinds(mapper=words, reducer=add, sort_key=hash) == ["sort-unrepeatable"]
    assert kinds(mapper=words, reducer=add, sort_key=len) == []


def test_a_total_order_is_sound():
    job = Job(mapper=words, reducer=add, reducers=3, sort_key=lambda word: word[::-1])
    assert examined(job.with_total_order(InlineText(TEXT)), InlineText(TEXT)).findings == []


class TopThree(Reducer):
    def setup(self):
        self.totals = []

    def reduce(self, word, counts):
        self.totals.append((sum(counts), word))

    def cleanup(self):
        for total, word in heapq.nlargest(3, self.totals):
            yield word, total


def test_a_global_result_gets_advice_with_one_reducer_and_a_finding_with_more():
    assert advice(mapper=words, reducer=TopThree) == ["single-reducer"]
    assert kinds(mapper=words, reducer=TopThree, reducers=2) == ["reducer-count"]
    halves = {"partitioner": lambda word, one, reducers: int(word > "m"), "reducers": 2}
    assert advice(mapper=words, reducer=TopThree, **halves) == ["per-task"]


def test_order_inversion_needs_its_partitioner():
    job = {"mapper": neighbours, "combiner": add, "reducer": Share, "reducers": 3}
    assert kinds(partitioner=by_first_field, **job) == []
    assert kinds(**job) == ["reducer-count"]
