"""Following one key. The full trace of the same job, which is made another way, is the judge."""

import os
import random
from collections import Counter
from dataclasses import dataclass

import pytest
from drawn_jobs import HOSTILE, WORD_COUNT, add, words

from mrlab import InlineText, Input, Job, Mapper, MRLabError, Reducer, TextInputFormat
from mrlab.views import JobView

pick = random.Random(1)
TEXT = InlineText(
    {
        name: "".join(" ".join(pick.choices("abcdefg", k=pick.randrange(4))) + "\n" for _ in range(30))
        for name in "xy"
    }
)
SMALL = {"sort_buffer": 200, "input_format": TextInputFormat(max_split_size=50)}


class Tally(Mapper):
    def setup(self):
        self.seen = Counter()

    def map(self, offset, line):
        self.seen.update(line.split())
        yield from ()

    def cleanup(self):
        yield from self.seen.items()


class Commonest(Reducer):
    def setup(self):
        self.counts = []

    def reduce(self, word, counts):
        self.counts.append((sum(counts), word))
        yield from ()

    def cleanup(self):
        yield from ((word, count) for count, word in sorted(self.counts)[-1:])


@dataclass
class Word:
    text: str
    size: int


def by_count(word, counts):
    yield sum(counts) % 3, word


def with_offset(offset, line):
    for word in line.split():
        yield (word, offset), offset


JOBS = {
    "word count": WORD_COUNT,
    "spills": WORD_COUNT.replace(combiner=add, **SMALL),
    "map only": WORD_COUNT.replace(reducers=0),
    "a new key": WORD_COUNT.replace(reducer=by_count, combiner=add, **SMALL),
    "mapper's cleanup": WORD_COUNT.replace(mapper=Tally, **SMALL),
    "reducer's cleanup": WORD_COUNT.replace(reducer=Commonest),
    "one reducer's cleanup": WORD_COUNT.replace(reducer=Commonest, reducers=1),
    "secondary sort": Job(mapper=with_offset, group_key=lambda key: key[0], reducer=lambda k, v: [(k[0], next(v))]),
    "unhashable keys": WORD_COUNT.replace(mapper=lambda _, line: [(Word(w, 1), 1) for w in line.split()]),
    "scattered": WORD_COUNT.replace(mapper=lambda at, line: [(w, at) for w in line.split()], reducers=5,
        partitioner=lambda key, value, reducers: value % reducers),
}  # fmt: skip


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_an_untraced_run_finds_the_sources_that_a_trace_does(job):
    trace, run = job.run(TEXT).trace, job.run(TEXT, trace=False)
    for key, _ in run.records()[:: len(run.records()) // 3 + 1]:
        view = run.follow(key)
        assert view.sources == trace.sources(key) != []
        assert f"from {len(view.sources)} input record" in repr(view) and "changed" not in repr(view)


def test_workers_send_their_share_of_the_path_home(monkeypatch):
    monkeypatch.setattr("mrlab.job.submit._worker_count", lambda *sizes: 2)
    job = JOBS["spills"]
    assert job.run(TEXT, trace=False).follow("a").sources == job.run(TEXT, trace=True).trace.sources("a")


def test_the_picture_counts_each_step():
    # A pair takes 16 + 2 + 4 bytes, so a spill holds three: a a b | a b a | a.
    job = Job(mapper=words, combiner=add, reducer=add, sort_buffer=100)
    texts = job.run(InlineText("a a b\na b a\na\n"), trace=False).follow("a").picture.texts
    assert texts[0] == "“a”: 1 output record, from 3 input records in 1 file"
    assert {
        "3 of its 3 records gave 5 pairs",
        "a b a",
        "1 call with 1 value",
        "part-r-00000, record 1",
    } <= set(texts)
    assert {
        "spill 0: 2 pairs → combiner →",
        "+ 2 more spills: 3 pairs",
        "merge: 3 pairs → combiner →",
    } <= set(texts)


def test_a_reducer_that_makes_a_new_key_from_earlier_calls_is_followed_with_its_own_values():
    class Share(Reducer):
        def reduce(self, word, counts):
            if word == "*":
                self.total = sum(counts)
            else:
                yield word.upper(), sum(counts) / self.total

    job = Job(
        mapper=lambda _, line: [(key, 1) for word in line.split() for key in ("*", word)], reducer=Share
    )
    texts = job.run(InlineText("a b\nb\nb\n"), trace=False).follow("B").picture.texts
    assert {"1 call with 3 values", "part-r-00000, record 2", "0.75"} <= set(texts)


def test_what_is_not_drawn_is_counted():
    files = {f"{number}.txt": "ant bee ant\n" * 20 for number in range(10)}
    texts = WORD_COUNT.run(InlineText(files), trace=False).follow("ant").picture.texts
    assert texts.count("ant bee ant") == 6
    assert texts.count("20 of its 20 records gave 40 pairs (18 of those records not drawn)") == 3
    assert {"+ 7 more map tasks: 140 records gave 280 pairs", "1 call with 400 values", "+392 more"} <= set(
        texts
    )


def test_a_long_line_is_drawn_around_its_key():
    line = "far " * 500 + "Havisham" + " away" * 500
    job = WORD_COUNT.replace(mapper=lambda _, line: [(word, 1) for word in line.lower().split()])
    assert any(
        "far Havisham away" in text for text in job.run(InlineText(line)).follow("havisham").picture.texts
    )


def test_a_chain_goes_back_to_the_first_input_by_the_very_records_that_were_read():
    pairs = Job(mapper=lambda _, line: [tuple(line.split())], reducers=0).run(
        text := InlineText("k x\nk y\nj x\n")
    )
    swapped = Job(mapper=lambda key, value: [(value, 1)], reducer=add).run(pairs, trace=False)
    view = Job().run([swapped]).follow("x")
    assert view.sources == [(text.folder / "input.txt", 0), (text.folder / "input.txt", 8)]
    assert {"Job 1 of 3", "Job 3 of 3", "k x", "j x"} <= set(
        view.picture.texts
    ) and "k y" not in view.picture.texts


def test_a_path_goes_through_each_inputs_own_mapper_and_earlier_run():
    first, second = InlineText("a b\nc\n"), InlineText("x\na\n")
    inputs = [
        Input(WORD_COUNT.run(first), mapper=lambda word, count: [(word, count)]),
        Input(second, mapper=Tally),
    ]
    sources = Job(reducer=add).run(inputs, trace=False).follow("a").sources
    assert sorted((path.parent, at) for path, at in sources) == sorted(
        [(first.folder, 0), (second.folder, 0), (second.folder, 2)]
    )


def test_a_key_that_was_not_written_shows_how_far_it_came():
    run = WORD_COUNT.replace(reducer=lambda word, counts: []).run(InlineText("a b a"), trace=False)
    assert "in no output record; the mapper yielded it 2 times" in repr(view := run.follow("a"))
    assert view.sources == [] and "It wrote nothing." in view.picture.texts
    assert "yielded it 0 times" in repr(run.follow("zebra"))
    assert "yielded it 1 time" in repr(JOBS["one reducer's cleanup"].run(InlineText("a b a")).follow("b"))


@pytest.mark.parametrize("what", ["input", "code"])
def test_a_change_since_the_run_is_spoken_of(tmp_path, what):
    (path := tmp_path / "a.txt").write_bytes(b"a b c d e f g ant\n")
    extra = {"g": 0}
    run = Job(mapper=words, reducer=lambda k, v: [(k, sum(v) + extra.get(k, 0))]).run(path, trace=False)
    assert "changed" not in repr(run.follow("g"))
    if what == "input":
        path.write_bytes(b"a b c d e f g cow\n")
        os.utime(path, (1, 1))
    else:
        extra["g"] = 1
    view = run.follow("g")
    said = " ".join(view.picture.texts)
    assert "changed since the run" in repr(view) and "the path as it is now" in said
    assert {"input": "The input has changed", "code": "its code or a variable"}[what] in said


@pytest.mark.parametrize(
    ("key", "typed"),
    [(1950, "1950"), ("1950", "1950"), ((1, "x"), "(1, 'x')"), ((1, "x"), "1 x"), (Word("a", 1), "('a', 1)"),
     (HOSTILE, HOSTILE)],
)  # fmt: skip
def test_the_box_takes_a_key_as_it_is_seen(key, typed):
    view = JobView(Job(mapper=lambda _, line: [(key, line)]).run(InlineText("a\nb\n"), trace=False))
    assert len(view.set(follow=typed).sources) == 2
    with pytest.raises(MRLabError, match="No key is being followed"):
        view.set(follow="").sources  # noqa: B018


def test_every_sampled_record_leads_to_a_key_even_after_blank_lines():
    view = JobView(WORD_COUNT.run(InlineText("\n" * 20 + "    ant bee\ncat\n"), trace=False))
    lane = view.picture.diagram.maps[0]
    for column in "Split", "Read":
        assert [node.leads_to for node in lane.nodes(column) if node.kind != "more"] == [("ant",), ("cat",)]


def test_of_very_many_tasks_those_with_samples_are_drawn():
    files = {
        f"{number:02}": "ant " * (number + 1) for number in range(60)
    }  # The first files get the last tasks.
    lanes = JobView(WORD_COUNT.run(InlineText(files), trace=False)).picture.diagram.maps
    assert [lane.nodes("Read")[0].leads_to for lane in lanes] == [("ant",)] * 4
