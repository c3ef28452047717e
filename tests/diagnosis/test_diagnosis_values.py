"""Combiners, the order of values, and rounding."""

import math
import random
import statistics
from collections import Counter
from dataclasses import dataclass

import pytest
from diagnosed import (
    READINGS,
    TEXT,
    add,
    by_first_field,
    first_field,
    kinds,
    mean,
    report_on,
    temperatures,
    words,
)

from mrlab import FloatWritable, Reducer, Text


def reducing(function):
    def reducer(key, values):
        yield key, function(list(values))

    return reducer


def test_a_mean_of_means_shrinks_to_three_records_and_shows_both_answers():
    text = "rome,1,30\noslo,1,1\noslo,2,2\nlima,1,20\noslo,3,6\n"
    [finding] = report_on(text, mapper=temperatures, combiner=mean, reducer=mean).findings
    assert (finding.kind, finding.stage) == ("combiner-result", "combiner")
    assert finding.records == [(10, "oslo,1,1"), (19, "oslo,2,2"), (38, "oslo,3,6")]
    # (1 + 2 + 6) / 3, against (1 + (2 + 6) / 2) / 2
    assert [answer.lines for answer in finding.answers] == [["('oslo', 3.0)"], ["('oslo', 2.5)"]]


def test_a_mean_of_means_is_found_with_only_two_values_for_a_key():
    assert kinds("a,1,1\na,2,5\n", mapper=temperatures, combiner=mean, reducer=mean) == ["combiner-result"]


@pytest.mark.parametrize(
    "function",
    [
        statistics.median,
        lambda values: max(values) - min(values),
        lambda values: sum(value * value for value in values),
        lambda values: float(len(set(values))),
        lambda values: round(sum(values) / len(values), 1),
        lambda values: sum(values) + 1,
    ],
)
def test_a_reducer_that_cannot_be_its_own_combiner(function):
    code = reducing(function)
    assert kinds(READINGS, mapper=temperatures, reducer=code) == []
    assert kinds(READINGS, mapper=temperatures, combiner=code, reducer=code) == ["combiner-result"]


def test_a_combiner_that_is_wrong_only_when_run_twice():
    [finding] = report_on(mapper=words, combiner=reducing(len), reducer=add).findings
    assert "twice" in finding.answers[1].label


def test_a_combiner_on_which_the_job_depends():
    def frequent(word, counts):
        if (total := sum(counts)) > 1:
            yield word, total

    assert kinds(mapper=words, combiner=frequent, reducer=add) == ["combiner-result"]
    assert kinds(mapper=words, combiner=frequent, reducer=frequent) == ["combiner-result"]
    assert kinds(mapper=words, combiner=add) == ["combiner-result"]
    assert kinds(mapper=words, combiner=add, reducer=frequent) == []


def test_a_combiner_that_changes_the_key_even_if_the_reducer_hides_it():
    def shout(word, counts):
        yield word.upper(), sum(counts)

    assert kinds(mapper=words, combiner=shout, reducer=shout) == ["combiner-key"]


@pytest.mark.parametrize("combiner", [mean, reducing(str), reducing(lambda v: (sum(v), len(v)))])
def test_a_combiner_that_changes_the_types(combiner):
    assert kinds(mapper=words, combiner=combiner, reducer=add) == ["combiner-types"]


@dataclass
class Total:
    sum: float
    count: int


def test_a_mean_from_sums_and_counts_is_sound_even_if_the_values_are_changed_in_place():
    def mapper(offset, line):
        for city, degrees in temperatures(offset, line):
            yield city, Total(degrees, 1)

    def merge(city, totals):
        first = next(totals)
        for total in totals:
            first.sum += total.sum
            first.count += total.count
        yield city, first

    def divide(city, totals):
        for _, total in merge(city, totals):
            yield city, f"{total.sum / total.count:.1f}"

    assert kinds(READINGS, mapper=mapper, combiner=merge, reducer=divide, reducers=3) == []


def test_combiners_that_keep_several_values_are_sound():
    def top(city, values):
        for value in sorted(values)[-3:]:
            yield city, value

    class Buffered(Reducer):
        def setup(self):
            self.totals = {}

        def reduce(self, key, values):
            self.totals[key] = sum(values)

        def cleanup(self):
            yield from self.totals.items()

    assert kinds(READINGS, mapper=temperatures, combiner=top, reducer=top) == []
    assert kinds(mapper=words, combiner=Buffered, reducer=Buffered, reducers=2) == []


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "finish",
    [
        sum,
        lambda values: f"total\t{sum(values)}",
        lambda values: round(sum(values) / 2, 1),
        lambda values: int(sum(values)),
        lambda values: sum(values) > 0,
    ],
)
def test_float_sums_that_differ_by_rounding_are_sound(finish, seed):
    numbers = random.Random(seed)
    text = "".join(f"k{numbers.randrange(60)},1,{numbers.randrange(-9, 10) / 10}\n" for _ in range(400))
    assert kinds(text, mapper=temperatures, combiner=add, reducer=reducing(finish)) == []


def test_rounding_is_also_allowed_for_in_text_products_and_32_bit_floats():
    def as_text(offset, line):
        yield line.split(",")[0], line.split(",")[2]

    rounded_mean = reducing(lambda texts: round(sum(map(float, texts)) / len(texts), 2))
    assert kinds(READINGS, mapper=as_text, reducer=rounded_mean) == []
    product = reducing(math.prod)
    assert kinds(READINGS, mapper=temperatures, combiner=product, reducer=product) == []
    types = Text, FloatWritable
    assert kinds(READINGS, mapper=temperatures, combiner=add, reducer=add, output_types=types) == []
    assert kinds("a,1,1e16\na,1,1\na,1,-1e16\n", mapper=temperatures, combiner=add, reducer=add) == []


@pytest.mark.parametrize("unit", [1e-20, 1e-3, 1e12])
def test_a_fault_is_found_at_any_scale(unit):
    text = "".join(f"a,1,{n * unit}\n" for n in (1001, 1002, 1006))
    assert kinds(text, mapper=temperatures, combiner=mean, reducer=mean) == ["combiner-result"]


@pytest.mark.parametrize(
    "function",
    [
        lambda values: values[0],
        lambda values: values[-1] - values[0],
        lambda values: ",".join(map(str, values)),
        lambda values: math.fsum(abs(a - b) for a, b in zip(values, values[1:])),  # The same in reverse.
        lambda values: max(values, key=lambda degrees: degrees // 20),
    ],
)
def test_a_reducer_that_relies_on_the_order_of_values(function):
    [finding] = report_on(READINGS, mapper=temperatures, reducer=reducing(function)).findings
    assert finding.kind == "value-order"
    assert 2 <= len(finding.records) <= 4
    in_order = reducing(lambda values: function(sorted(values)))
    assert kinds(READINGS, mapper=temperatures, reducer=in_order) == []


def test_a_secondary_sort_is_sound_only_if_it_leaves_no_ties():
    def keyed_by(field):
        def mapper(offset, line):
            city, day, degrees = line.split(",")
            yield (city, float(degrees) if field == "degrees" else int(day) // 10), float(degrees)

        return mapper

    job = {"reducer": reducing(lambda v: v[0]), "group_key": first_field, "partitioner": by_first_field}
    assert kinds(READINGS, mapper=keyed_by("degrees"), reducers=2, **job) == []
    assert kinds(READINGS, mapper=keyed_by("decade"), reducers=2, **job) == ["value-order"]


def test_keys_that_tie_in_sort_key_keep_the_order_of_the_whole_key():
    job = {"mapper": lambda offset, line: [((line[0], line[2:]), line[2:])], "partitioner": by_first_field}
    assert (
        kinds("a x\na y\n", reducer=reducing(" ".join), sort_key=first_field, group_key=first_field, **job)
        == []
    )


def test_a_join_that_expects_one_side_first():
    def tagged(offset, line):
        yield tuple(line.split(",", 1))

    def join(key, values):
        name = next(values).removeprefix("name,")
        for value in values:
            yield name, int(value)

    assert kinds("1,name,ant\n1,5\n1,7\n", mapper=tagged, reducer=join) == ["value-order"]


def test_passing_values_on_in_any_order_is_sound():
    def each(key, values):
        for value in values:
            yield key, value

    assert kinds(READINGS, mapper=temperatures, reducer=each) == []
    assert kinds(TEXT) == []


def test_stripes_are_sound_whatever_the_order_inside_them():
    def stripes(offset, line):
        for word in line.split():
            yield word, Counter(line.split())

    def merge(word, stripes):
        yield word, sum(map(Counter, stripes), Counter())

    def last_wins(word, stripes):
        yield word, {other: count for stripe in stripes for other, count in stripe.items()}

    assert kinds(mapper=stripes, combiner=merge, reducer=merge) == []
    assert kinds(mapper=stripes, combiner=last_wins, reducer=merge) == ["combiner-result"]


def test_a_list_has_an_order():
    job = {"mapper": lambda offset, line: [(word, [offset]) for word in line.split()]}
    assert kinds(reducer=reducing(lambda lists: sum(lists, [])), **job) == ["value-order"]
    assert kinds(reducer=reducing(lambda lists: sorted(sum(lists, []))), **job) == []


def test_values_of_two_types():
    def mapper(offset, line):
        yield line[0], line[2:] if line[2:].isalpha() else int(line[2:])

    def add_numbers(key, values):
        values = list(values)
        yield from ((key, value) for value in values if isinstance(value, str))
        yield key, sum(value for value in values if isinstance(value, int))

    job = {"mapper": mapper, "combiner": add_numbers, "output_types": (str, str | int)}
    assert kinds("1 ant\n1 5\n1 7\n", reducer=add_numbers, **job) == []
    assert "value-order" in kinds("1 ant\n1 5\n1 7\n", reducer=reducing(lambda values: values[0]), **job)


@dataclass
class Reading:
    city: str
    degrees: float

    def __lt__(self, other):
        return (self.city, -self.degrees) < (other.city, -other.degrees)


def test_keys_with_an_order_of_their_own():
    def mapper(offset, line):
        for city, degrees in temperatures(offset, line):
            yield Reading(city, degrees), degrees

    def first(key, values):
        yield key.city, next(values)

    warmest = {
        "mapper": mapper,
        "combiner": reducing(max),
        "reducer": first,
        "group_key": lambda key: key.city,
    }
    assert kinds(READINGS, **warmest) == ["scattered-group"]
    assert kinds(READINGS, partitioner=lambda key, value, reducers: len(key.city) % reducers, **warmest) == []
