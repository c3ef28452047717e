"""The questions on lessons 17 to 20, each worked out again without the engine."""

from itertools import groupby
from random import Random

import pytest

from mrlab.course.questions import lesson17_to_20


def wrong_merge(tasks):
    end_to_end = [word for words in tasks for word in sorted(words)]
    return [len(set(end_to_end)), len(list(groupby(end_to_end)))]


def pairs_and_stripes(baskets):
    pairs = [(one, other) for basket in baskets for one in basket for other in basket if one != other]
    return [len(pairs), len(set(pairs)), sum(map(len, baskets))]


def search_rounds(links):
    reached, newest, rounds = set(), {"home"}, 0
    while newest:
        reached |= newest
        newest, rounds = {link for page in newest for link in links[page]} - reached, rounds + 1
    return [rounds, len(links) + sum(len(links[page]) for page in reached)]


def named_outputs(names, reducers):
    return [sorted({f"{name}-r-0000{(31 + ord(key)) % reducers}" for key, name in names.items()})]


@pytest.mark.parametrize("make", lesson17_to_20.QUESTIONS)
def test_answers_follow_the_rules_and_vary_with_the_seed(make):
    questions = [make(Random(seed)) for seed in range(12)]
    for question in questions:
        assert list(question.answers.values()) == globals()[make.__name__](**question.given), question.text
    assert len({str(question.answers) for question in questions}) >= 3
