"""The capstone's medals are won by the steps that its hints name, and only within its rules."""

import re

import pytest
from cells import run_cells

from mrlab.course import exercise

# Every entry is written below the solution, and may use its names.
START = f"""
{exercise("lean-index").solution_code()}
[gold] = jobs

import zlib
from collections import defaultdict

from mrlab.course.exercises.common import add
from mrlab.course.exercises.lesson15 import PLAIN


class Counts(Mapper):
    def run(self, lines):
        for word, count in Counter(word for _, line in lines for word in line.split()).items():
            yield word, (self.context.split.name, count)


def one_record(pack, unpack):
    class OneRecord(Mapper):
        def run(self, lines):
            counts = Counter(word for _, line in lines for word in line.split())
            yield None, (self.context.split.name, pack(" ".join(f"{{w}}:{{n}}" for w, n in counts.items())))

    def index(nothing, records):
        postings = defaultdict(list)
        for document, packed in records:
            for word, count in (item.split(":") for item in unpack(packed).split()):
                postings[word].append((document, int(count)))
        for word in postings:
            yield from entry(word, postings[word])

    return Job(mapper=OneRecord, reducer=index)


class OpensTheFolder(Mapper):
    def run(self, lines):
        paths, postings = sorted(self.context.path.parent.iterdir()), defaultdict(list)
        if self.context.split.start == 0 and self.context.path == next(p for p in paths if p.stat().st_size):
            for path in paths:
                for word in path.read_text("utf-8").split():
                    postings[word].append((path.name, 1))
        for word in postings:
            yield from entry(word, postings[word])


shared = defaultdict(list)


class Smuggle(Mapper):
    def map(self, offset, line):
        for word in line.split():
            shared[word].append((self.context.split.name, 1))
            yield word, None
"""

SCORED = {
    "PLAIN": "100.0%.*No medal yet",
    "[job.replace(map_output_codec='gzip') for job in PLAIN]": "100.0%",
    "[PLAIN[0].replace(combiner=add), PLAIN[1]]": "Bronze",
    "[gold.replace(map_output_types=None)]": "Silver",
    "[gold.replace(map_output_types=None, conf={'mapreduce.input.fileinputformat.split.minsize': 10**9})]": "Silver",
    "[Job(mapper=Counts, reducers=0), Job(reducer=entry)]": "Silver",
    "[gold]": "Gold",
    "[one_record(str, str)]": "Gold",
}
REFUSED = {
    "[gold.replace(reducers=0)]": "something else",
    "[Job(mapper=OpensTheFolder, reducers=0)]": "something else",
    "[Job(mapper=OpensTheFolder)]": "something else",
    "[Job(mapper=Smuggle, reducer=lambda word, _: entry(word, shared.pop(word, [])))]": "something else",
    "[one_record(lambda text: zlib.compress(text.encode()), lambda z: zlib.decompress(z).decode())]": "no compression",
    "[gold.replace(partitioner=lambda key, value, n: hash(key) % n)]": "Python's hash",
    "[Job(mapper=Counts, reducers=0), Job(reducer=lambda word, some: entry(word, dict(list(some)).items()))]": "else",
    "[]": "a list of jobs",
}


@pytest.fixture(scope="module")
def verdicts():
    entries = [*SCORED, *REFUSED]
    return dict(
        zip(entries, run_cells([f'{START}\nexercise("lean-index").check({jobs})' for jobs in entries]))
    )


@pytest.mark.parametrize("jobs", SCORED)
def test_each_lever_wins_the_next_medal_and_hints_show_until_gold(verdicts, jobs):
    verdict = verdicts[jobs]
    assert verdict and re.search(SCORED[jobs], verdict.text), verdict
    assert ("Hint 3 of 3" in verdict._repr_html_()) == (SCORED[jobs] != "Gold")


@pytest.mark.parametrize("jobs", REFUSED)
def test_what_is_wrong_or_against_the_rules_has_no_score(verdicts, jobs):
    verdict = verdicts[jobs]
    assert not verdict and REFUSED[jobs] in verdict.text and "shuffles" not in verdict.text, verdict


def test_the_solution_can_be_beaten_by_naming_each_document_once(verdicts):
    def score(jobs):
        return int(re.search(r"shuffles ([\d,]+)", verdicts[jobs].text)[1].replace(",", ""))

    assert score("[one_record(str, str)]") < score("[gold]")
