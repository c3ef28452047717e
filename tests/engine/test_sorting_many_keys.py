"""However many keys there are, and of whatever kind, their order must agree with Python's own `sorted`."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from functools import cmp_to_key
from string import ascii_letters
from zoneinfo import ZoneInfo

import pytest
from engine_kit import add, java_hash, refusal, words

from mrlab import InlineText, Job

ONE_RECORD = InlineText("x")


def text(rng):
    """Often alike for as many bytes as fit in one or two numbers, with zeros that look like padding."""
    start = rng.choice(["", "", "prefix"[: rng.randint(0, 6)], "x" * rng.randint(5, 16), "分区" * 2])
    return start + "".join(rng.choices("\0\1a\x7f\x80ÿｚ😀", k=rng.randint(0, 3)))


def whole(rng):
    return rng.choice([-(2**63) + 9, -(2**31), 0, 2**53, 2**63 - 9]) + rng.randint(-8, 8) * rng.randint(0, 1)


DRAWS = {
    "text": text,
    "bytes": lambda rng: text(rng).encode().replace(b"a", b"\xff"),
    "int": whole,
    "float": lambda rng: (
        rng.choice([1, -1]) * rng.choice([5e-324, rng.randint(1, 99) / 7, 1e308, float("inf")])
    ),
    "tuple": lambda rng: (rng.random() < 0.5, text(rng)[:8], None, whole(rng)),
    "nested": lambda rng: ((rng.randrange(3), text(rng).encode()), rng.randrange(9) / 2),
}
SPILLS = pytest.mark.parametrize("sort_buffer", [10**6, 30_000], ids=["one spill", "merged"])


@SPILLS
@pytest.mark.parametrize("kind", DRAWS)
def test_keys_are_in_order_and_equal_keys_as_emitted(kind, sort_buffer):
    rng = random.Random(kind)
    pairs = [(DRAWS[kind](rng), number) for number in range(3000)]
    job = Job(mapper=lambda *record: pairs, sort_buffer=sort_buffer)
    assert job.run(ONE_RECORD, trace=False).records() == sorted(pairs)


class Descending:
    """Only `<`, which is all that `sorted` asks for."""

    def __init__(self, value):
        self.value = value

    def __lt__(self, other):
        return other.value < self.value


SORT_KEYS = {
    "ties": len,
    "reversed text": lambda key: key[::-1],
    "huge ints": lambda key: int.from_bytes(key.encode()),
    "ints and floats": lambda key: len(key) if key < "p" else len(key) + 0.5,
    "ints and floats in a tuple": lambda key: (len(key) if key < "p" else len(key) + 0.5, key),
    "both zeros": lambda key: 0.0 if len(key) % 2 else -0.0,
    "lists": lambda key: [-ord(letter) for letter in key],
    "ragged tuples": tuple,
    "tagged": lambda key: (0, len(key)) if key < "p" else (1, key),
    "bytearrays": lambda key: bytearray(key.encode()[::-1]),
    "none": lambda key: (None, len(key)),
    "comparator": cmp_to_key(lambda left, right: len(right) - len(left)),
    "only less than": Descending,
    "only less than, with ties": lambda key: Descending(len(key)),
}


@SPILLS
@pytest.mark.parametrize("name", SORT_KEYS)
def test_any_sort_key_that_python_can_sort_by(name, sort_buffer):
    rng = random.Random(name)
    keys = [text(rng) for _ in range(3000)]
    job = Job(mapper=lambda *record: [(key, 1) for key in keys], reducer=add, sort_buffer=sort_buffer)
    counts = Counter(keys)
    expected = [(key, counts[key]) for key in sorted(sorted(counts), key=SORT_KEYS[name])]
    assert job.replace(sort_key=SORT_KEYS[name]).run(ONE_RECORD, trace=False).records() == expected


def test_many_keys_go_to_the_partitions_of_their_java_hashes():
    rng = random.Random(0)
    keys = {text(rng) + str(rng.randrange(99)) * rng.choice([0, 1, 200]) for _ in range(9000)}
    job = Job(mapper=lambda *record: [(key, None) for key in keys], reducers=7)
    expected = sorted(keys, key=lambda key: ((java_hash(key) & 0x7FFFFFFF) % 7, key))
    assert [key for key, _ in job.run(ONE_RECORD, trace=False).records()] == expected


def test_very_long_keys_go_to_the_partitions_of_their_java_hashes():
    keys = ["分" * 600_000, "ab" * 550_001, *(letter * 300_000 for letter in "cdef")]
    job = Job(mapper=lambda *record: [(key, None) for key in keys], reducers=101)
    parts = job.run(ONE_RECORD, trace=False).parts
    for key in keys:
        assert key in parts[(java_hash(key) & 0x7FFFFFFF) % 101].read_text(encoding="utf-8")


@pytest.mark.parametrize("sort_buffer", [10**6, 60], ids=["one spill", "merged"])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: ("same", x), lambda x: [(x, 1)]])
def test_a_nan_from_sort_key_comes_last_and_parts_no_group(wrap, sort_buffer):
    marks = {"bo": 7.0, "al": float("nan"), "di": 9.5, "cy": float("nan"), "ed": 2.0}
    job = Job(mapper=words, reducer=add, sort_key=lambda name: wrap(-marks[name]), sort_buffer=sort_buffer)
    names = InlineText({"a": "bo al ed cy di", "b": "cy ed al bo bo"})
    assert job.run(names).records() == [("di", 1), ("bo", 3), ("ed", 2), ("al", 2), ("cy", 2)]


def test_a_set_from_sort_key_is_refused():
    job = Job(mapper=words, reducer=add, sort_key=frozenset)
    assert "no order" in refusal(job.run, InlineText("ab cd ab"))


@pytest.mark.parametrize("combiner", [None, add])
@pytest.mark.parametrize("partitioner", [None, lambda key, value, reducers: value % reducers])
@pytest.mark.parametrize("distinct", [90, 9000])
def test_items_that_wait_on_disk_change_nothing(monkeypatch, combiner, partitioner, distinct):
    rng = random.Random(distinct)
    pairs = [((f"k{rng.randrange(distinct)}", 0.5), number) for number in range(20_000)]
    job = Job(mapper=lambda *record: pairs, combiner=combiner, partitioner=partitioner, reducers=2)
    job = job.replace(sort_buffer=500_000, sort_key=lambda key: key[0][::-1])
    whole = job.run(ONE_RECORD, trace=False)
    monkeypatch.setattr("mrlab.runtime.sort_buffer.MOST_ITEMS", 64 if distinct < 100 else 2048)
    monkeypatch.setattr("mrlab.runtime.filling.MOST_ITEMS", 2048)
    monkeypatch.setattr("mrlab.runtime.filling.AT_A_TIME", 512)
    in_pieces = job.run(ONE_RECORD, trace=False)
    assert (in_pieces.records(), in_pieces.counters) == (whole.records(), whole.counters)
    assert sum(number for _, number in whole.records()) == sum(range(20_000))


PILED = {
    "by first letter": lambda rng: rng.choice([*ascii_letters, "", "~", "分"]) * rng.randint(1, 9),
    "text with one start": lambda rng: f"k{text(rng)}",
    "ints": lambda rng: rng.randint(-200, 200),
    "tuples": lambda rng: (rng.randrange(40), rng.choice("分区abc")),
}


@pytest.mark.parametrize("sort_key", [None, lambda key: repr(key)[::-1]])
@pytest.mark.parametrize("kind", PILED)
def test_repeated_keys_that_wait_in_piles_keep_their_values_in_order(monkeypatch, kind, sort_key):
    monkeypatch.setattr("mrlab.runtime.filling.AT_A_TIME", 512)
    monkeypatch.setattr("mrlab.runtime.filling.LARGE_BUFFER", 0)
    rng = random.Random(kind)
    pairs = [(PILED[kind](rng), number) for number in range(6000)]
    job = Job(mapper=lambda *record: pairs, sort_key=sort_key, sort_buffer=100_000)
    expected = sorted(pairs, key=lambda pair: sort_key(pair[0]) if sort_key else pair[0])
    assert job.run(ONE_RECORD, trace=False).records() == expected


def test_a_learners_sort_gets_the_pairs_as_they_came_however_many(monkeypatch):
    monkeypatch.setattr("mrlab.runtime.filling.AT_A_TIME", 512)
    rng = random.Random(0)
    pairs = [(PILED["by first letter"](rng), number) for number in range(2000)]
    job = Job(mapper=lambda *record: pairs, stages={"sort": lambda items, key: items})
    assert job.run(ONE_RECORD, trace=False).records() == pairs


@pytest.mark.parametrize("reducers", [1, 3])
@pytest.mark.parametrize("combiner", [None, add])
def test_the_hour_that_repeats_in_autumn_is_two_keys(reducers, combiner):
    start = datetime(2021, 11, 7, tzinfo=UTC)
    hours = [(start + timedelta(hours=n)).astimezone(ZoneInfo("America/New_York")) for n in range(12)]
    job = Job(mapper=lambda *record: [(hour, 1) for hour in hours * 2], reducer=add, combiner=combiner)
    counts = job.replace(reducers=reducers).run(ONE_RECORD).records()
    assert sorted((hour.timestamp(), n) for hour, n in counts) == [(hour.timestamp(), 2) for hour in hours]


def test_times_keep_their_zones_however_many(monkeypatch):
    monkeypatch.setattr("mrlab.runtime.filling.AT_A_TIME", 512)
    zones = [None, UTC, timezone(timedelta(hours=8))]
    times = [datetime.fromtimestamp(10**9 + n // 6, zones[n % 3]) for n in range(1200)]
    job = Job(mapper=lambda *record: zip(times, range(1200)))
    records = job.run(ONE_RECORD, trace=False).records()
    assert all(str(time) == str(times[number]) for time, number in records)
    assert [number for _, number in records] == sorted(range(1200), key=lambda n: n % 3 > 0)
