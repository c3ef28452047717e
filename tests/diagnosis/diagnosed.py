"""Small jobs and inputs that the tests of `diagnose` share."""

import random
from collections import Counter
from itertools import pairwise

from mrlab import HashPartitioner, InlineText, Job, Mapper, Reducer
from mrlab.diagnosis.examine import TIME_LIMIT, examine
from mrlab.judge.apart import HASH_SEED
from mrlab.judge.process import call_in, other_process

TEXT = "the cat sat on the mat\nthe dog ate the cat\na bird saw the dog\nzebra yak emu\nthe end\n"
_CITIES = ["oslo", "rome", "lima", "北京"]
_random = random.Random(1)
READINGS = "".join(
    f"{_random.choice(_CITIES)},{_random.randrange(1, 29)},{_random.randrange(-90, 350) / 10}\n"
    for _ in range(60)
)
"""City, day and temperature."""


def examined(job, inputs):
    """As `diagnose`, but all tests use the same processes, which are most of its time."""
    return call_in(other_process(HASH_SEED), examine, job, inputs, TIME_LIMIT)[0]


def report_on(text=TEXT, **options):
    return examined(Job(**options), InlineText(text))


def kinds(text=TEXT, **options):
    return [finding.kind for finding in report_on(text, **options).findings]


def advice(text=TEXT, **options):
    report = report_on(text, **options)
    assert report.findings == [], report
    return [one.kind for one in report.advice]


def words(offset, line):
    for word in line.split():
        yield word, 1


def temperatures(offset, line):
    city, _, degrees = line.split(",")
    yield city, float(degrees)


def by_city_and_day(offset, line):
    city, day, degrees = line.split(",")
    yield (city, int(day)), float(degrees)


def add(key, values):
    yield key, sum(values)


def mean(key, values):
    values = list(values)
    yield key, sum(values) / len(values)


def first_field(key):
    return key[0]


def by_first_field(key, value, reducers):
    return HashPartitioner()(key[0], value, reducers)


def neighbours(offset, line):
    for left, right in pairwise(line.split()):
        yield (left, "*"), 1
        yield (left, right), 1


class Share(Reducer):
    def reduce(self, pair, counts):
        if pair[1] == "*":
            self.total = sum(counts)
        else:
            yield pair, sum(counts) / self.total


def tally_of_a_class():
    class Counting(Mapper):
        counts = Counter()

        def map(self, offset, line):
            self.counts.update(line.split())

        def cleanup(self):
            yield from self.counts.items()

    return Counting
