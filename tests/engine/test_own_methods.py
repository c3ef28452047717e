"""A key class's own __lt__, __str__ and __hash__."""

import random
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import pytest
from engine_kit import add, assert_says, java_hash, refusal

from mrlab import InlineRecords, InlineText, Job, NLineInputFormat, diagnose, show
from mrlab.io.types import writable_of


@dataclass
class Flow:
    phone: str
    total: int

    def __lt__(self, other):
        return self.total > other.total

    def __str__(self):
        return f"{self.phone} used {self.total}"

    def __hash__(self):
        return hash(self.phone.lower())


def flows(offset, line):
    for word in line.split():
        yield Flow(word[0], int(word[1:])), 1


RNG = random.Random(0)
WORDS = [f"{RNG.choice('abcD')}{RNG.randrange(12)}" for _ in range(200)]
TEXT = InlineText("\n".join(" ".join(WORDS[at : at + 40]) for at in range(0, 200, 40)))
COUNTS = sorted(Counter(WORDS).items(), key=lambda item: (-int(item[0][1:]), item[0]))
LINES = [f"{word[0]} used {word[1:]}\t{count}" for word, count in COUNTS]
job = Job(mapper=flows, reducer=add)


def lines_of(run):
    return [part.read_text("utf-8").splitlines() for part in run.parts]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"sort_buffer": 400, "merge_factor": 2, "combiner": add},
        {"input_format": NLineInputFormat()},
        {"sort_key": lambda key: 0},
        {"sort_key": lambda key: key, "sort_buffer": 400},
        {"stages": {"sort": lambda items, key: sorted(items, key=key)}},
    ],
)
def test_keys_are_ordered_and_printed_their_own_way_and_ties_stay_apart(settings):
    assert lines_of(job.replace(**settings).run(TEXT)) == [LINES]


def test_a_total_order_follows_it():
    parts = lines_of(job.replace(reducers=3).with_total_order(TEXT).run(TEXT))
    assert all(parts) and sum(parts, []) == LINES


def test_it_holds_inside_a_tuple_and_in_a_chained_run():
    pairs = InlineRecords([((Flow("a", 1), 2), 0), ((Flow("a", 9), 3), 0), ((Flow("a", 1), 1), 0)])
    assert lines_of(Job().run(Job().run(pairs))) == [["a used 9\t3\t0", "a used 1\t1\t0", "a used 1\t2\t0"]]


def test_hash_of_a_str_is_javas_so_that_every_process_agrees():
    parts = lines_of(job.replace(reducers=3).run(TEXT))
    assert parts == [[line for line in LINES if java_hash(line[0].lower()) % 3 == n] for n in range(3)]


def test_hash_of_a_tuple_is_javas_objects_hash():
    class Visit(NamedTuple):
        flow: Flow
        day: int
        note: str

        def __hash__(self):
            return hash((self.flow, self.day))

    visit = Visit(Flow("A", 1), -5, "ignored")
    assert writable_of(visit).hash_code(visit) == 31 * (31 + 128) - 5


def test_workers_use_all_three():
    class Flow(NamedTuple):
        phone: str
        total: int

        def __lt__(self, other):
            return self.total > other.total

        def __str__(self):
            return f"{self.phone}:{self.total}"

        def __hash__(self):
            return hash(self.phone)

    job = Job(mapper=lambda at, line: [(Flow(line, at), None)], reducers=2, input_format=NLineInputFormat())
    assert lines_of(job.run(InlineText("a\nb\na"), workers=2)) == [["a:4", "a:0"], ["b:2"]]  # 128 and 129


@pytest.mark.parametrize("options", [{"frozen": True, "order": True}, {"unsafe_hash": True}, {}])
def test_what_dataclass_generates_is_not_its_own(options):
    @dataclass(**options)
    class Key:
        note: str = field(compare=False)
        size: int

    assert writable_of(Key("a", 2)).hash_code(Key("a", 2)) == 31 * (31 + 128) + 2
    run = Job().run(InlineRecords([(Key("b", 1), None), (Key("a", 2), None)]))
    assert lines_of(run) == [["a\t2", "b\t1"]]


@pytest.mark.parametrize("method", ["__lt__", "__str__", "__hash__"])
def test_a_method_that_fails_is_named(method):
    def broken(self, *other):
        return self.phone + 1

    Broken = type("Broken", (Flow,), {method: broken})
    job = Job(mapper=lambda offset, line: [(Broken("a", offset), 1)], reducers=2)
    message = refusal(job.run, InlineText("a\nb\nc"))
    assert_says(message, f"Broken.{method}", "return self.phone + 1", "Broken(")


def test_an_order_that_would_be_lost_is_refused():
    class Backwards(int):
        def __lt__(self, other):
            return self > other

    class Plain:
        def __lt__(self, other):
            return False

    for key in Backwards(1), Plain():
        job = Job(mapper=lambda offset, line, key=key: [(key, 1)])
        assert_says(refusal(job.run, InlineText("a")), type(key).__name__, "@dataclass")


def test_views_and_diagnose_use_them():
    text = InlineText("a1 b9")
    for view in show.job(text, job), show.writables(Flow("a", 1), Flow("b", 9)):
        drawn = [one for one in view.picture.texts if " used " in one]
        assert [one[:8] for one in drawn[-2:]] == ["b used 9", "a used 1"]
    assert not diagnose(job.replace(reducers=2), TEXT).findings
