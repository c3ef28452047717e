"""A group's values can be read once, during its call. Anything else is an error, never a short answer."""

from itertools import islice

import pytest
from engine_kit import refusal, word_count

from mrlab import InlineText, Reducer

TEXT = InlineText("a a a b c c")
BOTH_WAYS = pytest.mark.parametrize("trace", [True, False])


@BOTH_WAYS
def test_a_pass_can_be_made_in_parts(trace):
    def reducer(word, counts):
        first, second = next(iter(counts)), sum(islice(counts, 0))
        yield word, first + second + sum(counts)

    assert word_count.replace(reducer=reducer).run(TEXT, trace=trace).records() == [
        ("a", 3),
        ("b", 1),
        ("c", 2),
    ]


@BOTH_WAYS
@pytest.mark.parametrize("word", "abc")
def test_values_kept_for_later_are_refused(trace, word):
    class Later(Reducer):
        def run(self, groups):
            yield word, sum(dict(groups)[word])

    assert "kept after their call" in refusal(word_count.replace(reducer=Later).run, TEXT, trace=trace)


def test_an_iterator_kept_for_later_is_never_cut_short():
    class Later(Reducer):
        def run(self, groups):
            yield "a", sum({word: iter(counts) for word, counts in groups}["a"])

    job = word_count.replace(reducer=Later, sort_buffer=10**7)
    assert "kept after their call" in refusal(job.run, InlineText("a " * 100_000), trace=False)


@BOTH_WAYS
def test_asking_whether_a_value_is_among_them_is_a_pass(trace):
    def reducer(word, counts):
        if 1 in counts:
            yield word, sum(counts)

    assert "one-pass" in refusal(word_count.replace(reducer=reducer).run, TEXT, trace=trace)
