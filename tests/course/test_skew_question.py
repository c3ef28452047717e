"""The quiz's question on hot keys, against plain arithmetic."""

import pytest

from mrlab.course.quiz import draw_quiz


@pytest.mark.parametrize("seed", range(3))
def test_a_hot_key_is_whole_then_one_for_each_map_then_shared_among_salts(seed):
    [question] = [question for question in draw_quiz(seed) if question.topic == "Skew"]
    maps, each, salts = question.given.values()
    assert list(question.answers.values()) == [maps * each, maps, maps * each / salts]
