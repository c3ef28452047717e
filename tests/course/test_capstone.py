"""The capstone's medals are won by the steps that its hints name."""

import re
from collections import Counter, defaultdict

import pytest
from mrlab.course.exercises.common import add
from mrlab.course.exercises.lesson15 import PLAIN

from mrlab import Job, Mapper
from mrlab.course import exercise
from mrlab.course.kinds import starting_names


def solution():
    names = starting_names()
    exec(exercise("lean-index").solution_code(), names)
    return names["jobs"][0]


@pytest.mark.parametrize(
    ("jobs", "medal"),
    [
        (lambda: PLAIN, "No medal yet"),
        (lambda: [job.replace(map_output_codec="gzip") for job in PLAIN], "100.0%"),
        (lambda: [PLAIN[0].replace(combiner=add), PLAIN[1]], "Bronze"),
        (lambda: [solution().replace(map_output_types=None)], "Silver"),
        (lambda: [solution()], "Gold"),
    ],
)
def test_each_lever_wins_the_next_medal(jobs, medal):
    verdict = exercise("lean-index").check(jobs())
    assert verdict.passed
    assert medal in verdict.text


def test_shuffling_nothing_does_not_pass():
    assert not exercise("lean-index").check([solution().replace(reducers=0)]).passed


def test_counts_that_travel_in_a_variable_win_no_medal():
    shared = defaultdict(Counter)

    class Smuggle(Mapper):
        def map(self, offset, line):
            for word in line.split():
                shared[word][self.context.split.name] += 1
                yield word, None

    def entry(word, nothings):
        yield word, " ".join(f"{name}:{count}" for name, count in sorted(shared.pop(word, {}).items()))

    text = exercise("lean-index").check([Job(mapper=Smuggle, reducer=entry)]).text
    assert "builds another index" in text and "shuffles" not in text


def test_the_solution_can_be_beaten_by_naming_each_document_once():
    class OneRecord(Mapper):
        def run(self, lines):
            counts = Counter(word for _, line in lines for word in line.split())
            yield None, (self.context.split.name, " ".join(f"{word} {n}" for word, n in counts.items()))

    def unpack(nothing, records):
        index = defaultdict(Counter)
        for document, text in records:
            for word, count in re.findall(r"(\S+) (\d+)", text):
                index[word][document] += int(count)
        for word, postings in index.items():
            yield word, " ".join(f"{document}:{count}" for document, count in sorted(postings.items()))

    def score(job):
        text = exercise("lean-index").check([job]).text
        return int(re.search(r"shuffles ([\d,]+)", text)[1].replace(",", ""))

    assert score(Job(mapper=OneRecord, reducer=unpack)) < score(solution())
