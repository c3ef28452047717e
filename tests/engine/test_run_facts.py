"""What every run knows of its tasks, and how much a trace may hold."""

from contextlib import suppress

import pytest
from engine_kit import assert_says, refusal, word_count

from mrlab import InlineText, Job, Mapper, Text


@pytest.mark.parametrize("trace", [True, False])
@pytest.mark.parametrize(
    "text, hot", [("a a a b c", ("a", 3)), ("a b b b b c", ("b", 4)), ("a b c c", ("c", 2)), ("z", ("z", 1))]
)
def test_a_reducer_names_its_hottest_key_even_if_it_reads_no_value(text, hot, trace):
    job = word_count.replace(reducer=lambda word, counts: [(word, 0)])
    mapper, reducer = job.run(InlineText(text), trace=trace).tasks().itertuples()
    assert (reducer.task, reducer.hot_key, reducer.hot_key_records) == ("r_000000", *hot)
    assert (mapper.records_in, mapper.records_out) == (1, len(text.split()))
    assert (reducer.records_in, reducer.records_out) == (len(text.split()), len(set(text.split())))
    assert 0 == mapper.start < mapper.seconds


def test_a_hot_key_keeps_its_type_beside_an_empty_reducer():
    job = Job(mapper=lambda offset, line: [(2**60 + 1, None)], reducers=2)
    assert list(job.run(InlineText("a\nb")).tasks().hot_key) == [None, None, 2**60 + 1]


def test_a_mapper_that_stops_early_counts_what_it_took():
    class First(Mapper):
        def run(self, records):
            yield next(records)

    assert Job(mapper=First).run(InlineText("a\nb\nc")).counters["MAP_INPUT_RECORDS"] == 1


def test_a_trace_of_fat_records_gives_up_and_the_job_goes_on():
    job = Job(mapper=lambda offset, line: [(number % 9, line) for number in range(400)])
    run = job.replace(reducer=lambda key, lines: [(key, sum(map(len, lines)))]).run(InlineText("x" * 100_000))
    assert not run.trace.complete
    assert sum(total for _, total in run.records()) == 400 * 100_000


def test_the_default_mapper_is_named_when_its_types_do_not_fit():
    assert "No mapper was given" in refusal(Job(output_types=(Text, Text)).run, InlineText("elm"))


def test_a_counter_group_alone_is_answered_with_its_counters():
    class Counts(Mapper):
        def setup(self):
            self.context.counter("Lines", "blank").increment()

    counters = Job(mapper=Counts).run(InlineText("elm")).counters
    assert_says(refusal(counters.__getitem__, "Lines"), "group", "counters['Lines', 'blank']")


@pytest.mark.parametrize("show", [str, repr, "{}".format])
def test_values_cannot_be_made_into_text(show):
    job = word_count.replace(reducer=lambda word, counts: [(word, show(counts))])
    assert "list(values)" in refusal(job.run, InlineText("elm"))


@pytest.mark.parametrize("role", ["combiner", "reducer"])
def test_one_pass_may_go_on_from_an_iterator_that_is_still_held(role):
    def all_but_one(word, counts):
        held = iter(counts)
        next(held)
        yield word, sum(counts)

    assert word_count.replace(**{role: all_but_one}).run(InlineText("a a a")).records() == [("a", 2)]


def test_a_bad_pair_is_not_lost_in_the_learners_own_except():
    def careless(offset, line):
        try:
            yield line, 1 if offset == 0 else "one"
        except Exception:
            return

    assert "Type mismatch" in refusal(Job(mapper=careless).run, InlineText("a\nb"))


def test_an_error_in_the_input_is_not_lost_in_the_learners_own_except():
    class Forgiving(Mapper):
        def run(self, records):
            with suppress(Exception):
                yield from records

    def total(word, counts):
        with suppress(Exception):
            yield word, sum(counts)

    assert "not valid UTF-8" in refusal(Job(mapper=Forgiving).run, InlineText(b"oak\n\xff\nelm"))
    job = word_count.replace(reducer=total, group_key=lambda word: word[1])
    assert "Stage: group_key" in refusal(job.run, InlineText("ab b cb"), trace=False)
