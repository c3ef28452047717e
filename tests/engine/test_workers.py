"""Worker processes change nothing but the time that a job takes."""

import json
import os
import random
import re
import threading

import pytest
from engine_kit import (
    add,
    assert_says,
    contents,
    finish,
    posix_only,
    random_text,
    refusal,
    run_script,
    several_cores,
    start_script,
    word_count,
)

from mrlab import InlineText, Job, MRLabError, Reducer, SequenceFileOutputFormat, TextInputFormat
from mrlab.runtime.child import Child
from mrlab.runtime.shared_map_task import LEAST_BYTES

TEXT = InlineText({f"{number}.txt": random_text(random.Random(number), 60) for number in range(3)})
SPLITTING = word_count.replace(input_format=TextInputFormat(max_split_size=300), reducers=3)


def positions(offset, line):
    for word in line.split():
        yield (word, len(line) % 2 * -0.0), offset


@pytest.mark.parametrize(
    "job",
    [
        SPLITTING.replace(combiner=add, sort_buffer=200, merge_factor=2, map_output_codec="snappy"),
        SPLITTING.replace(
            mapper=positions, reducer=None, output_format=SequenceFileOutputFormat(sync=bytes(16))
        ),
        SPLITTING.replace(reducers=0),
    ],
    ids=["spills", "value order", "map only"],
)
def test_any_number_of_workers_gives_the_same_output_and_counters(job):
    alone = job.run(TEXT, workers=1)
    for workers in 2, 3:
        run = job.run(TEXT, workers=workers)
        assert contents(run.output) == contents(alone.output)
        assert run.counters == alone.counters
        assert run.records() == alone.records()


ONE_LARGE_SPLIT = InlineText("".join(f"{number * 7 % 101:0999}\n" for number in range(5000)))
"""One map task that leaves a core idle, so that a second process makes its spills."""


class Least(Reducer):
    def reduce(self, line, offsets):
        self.context.counter("mine", "calls").increment()
        yield line, min(offsets)


SWAPPING = Job(mapper=lambda offset, line: [((line, None), offset)], sort_buffer=2**20, reducers=2)


@pytest.mark.parametrize(
    "job",
    [
        SWAPPING.replace(
            partitioner=lambda line, offset, reducers: offset // 1000 % reducers, merge_factor=2
        ),
        SWAPPING.replace(
            sort_buffer=7 * 10**6,
            partitioner=lambda line, offset, reducers: offset // 1000 % reducers,
            sort_key=lambda key: key[0][::-1],
            combiner=Least,
            reducers=5,
        ),
        SWAPPING.replace(combiner=Least, reducer=Least, map_output_codec="lz4"),
    ],
    ids=["value order", "one large spill", "combiner"],
)
def test_spilling_in_a_second_process_changes_nothing(job):
    alone, shared = job.run(ONE_LARGE_SPLIT, workers=1), job.run(ONE_LARGE_SPLIT, fail="m_000000")
    assert len(spills(alone)) > 3 or job.sort_key
    assert spills(shared) == spills(alone)
    assert contents(shared.output) == contents(alone.output)
    assert shared.counters == alone.counters


class Counted(Least):
    def setup(self):
        self.context.counter("mine", "instances").increment()


def many_words(offset, line):
    for number in range(offset // 25, offset // 25 + 40):
        yield f"{number * 7919 % 5003}", offset % 11


@several_cores
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"combiner": add, "map_output_codec": "gzip"},
        {"combiner": Counted},
        {"sort_key": lambda key: key[::-1]},
    ],
    ids=["plain", "combined", "combiner class", "sort key"],
)
def test_one_spill_of_many_keys_is_the_same_in_two_halves(options):
    job = Job(mapper=many_words, reducers=2, **options)
    alone, shared = job.run(ONE_LARGE_SPLIT, workers=1), job.run(ONE_LARGE_SPLIT)
    assert (contents(shared.output), shared.counters) == (contents(alone.output), alone.counters)
    assert spills(shared) == spills(alone) and spills(alone)[0][1] > LEAST_BYTES


def spills(run):
    return [(spill.count, spill.used) for spill in run.trace.maps[0].spills]


@several_cores
@pytest.mark.parametrize("sort_buffer, percent", [(700_000, 0.8), (300_007, 1), (90_000, 0.37)])
def test_a_second_process_ends_each_spill_at_the_same_record(sort_buffer, percent):
    def uneven(offset, line):
        for number in range(offset % 7):
            yield offset % 1013, line[: number * 50] * (900 if offset % 999_000 == 0 else 1)

    class Where(Reducer):
        def reduce(self, key, lines):
            self.context.counter("process", os.getpid()).increment()
            yield key, max(lines)

    job = Job(mapper=uneven, combiner=Where, reducers=2, sort_buffer=sort_buffer, spill_percent=percent)
    alone, shared = job.run(ONE_LARGE_SPLIT, workers=1), job.run(ONE_LARGE_SPLIT)
    assert len(shared.counters.groups()["process"]) == 2
    assert (spills(shared), shared.records()) == (spills(alone), alone.records())


def test_an_error_while_spilling_shows_the_learners_line():
    def by_inverse(key):
        return 1 / int(key[0])

    with pytest.raises(MRLabError) as caught:
        SWAPPING.replace(sort_key=by_inverse).run(ONE_LARGE_SPLIT)
    assert_says(str(caught.value), "Stage: sort_key", "m_000000", "return 1 / int(key[0])")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_large_job_uses_workers_and_a_small_one_does_not():
    job = Job(mapper=lambda offset, line: [(os.getpid(), None)], reducers=0)
    assert {pid for pid, _ in job.run(TEXT).records()} == {os.getpid()}
    large = InlineText(dict.fromkeys("ab", ("x" * 9999 + "\n") * 800))
    assert os.getpid() not in {pid for pid, _ in job.run(large).records()} or os.cpu_count() == 1


LEARNERS_CODE = """
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple
from mrlab import FileInputFormat, InlineText, Job, Mapper, MRLabError

STOP_WORDS = {"the"}

class Seen(Enum):
    WORDS = 1

class Key(NamedTuple):
    word: str
    file: str

@dataclass(frozen=True)
class Total:
    count: int

class Files(FileInputFormat):
    def create_record_reader(self, split, context):
        yield split.path.name, split.path.read_bytes().decode()

class Words(Mapper):
    def map(self, name, text):
        for word in set(text.split()) - STOP_WORDS:
            self.context.counter(Seen.WORDS).increment()
            yield Key(word, name), 1

def total(key, counts):
    yield key, Total(sum(counts))

def invert(offset, line):
    yield line, 1 / offset

job = Job(input_format=Files(), mapper=Words, reducer=total, reducers=2, group_key=lambda key: key.word,
          partitioner=lambda key, count, reducers: len(key.word) % reducers)
text = InlineText({"a": "the ox ant", "b": "ant"})
run = job.run(text, workers=2)
assert run.records() == [(Key("ox", "a"), Total(1)), (Key("ant", "a"), Total(2))]
assert type(run.records()[0][0]) is Key
assert run.counters[Seen.WORDS] == 3
try:
    Job(mapper=invert).run(text, workers=2)
except MRLabError as error:
    print(type(error.__cause__).__name__, error)
"""


def test_code_from_a_script_with_no_main_guard(tmp_path):
    printed = run_script(tmp_path, LEARNERS_CODE)
    assert printed.startswith("ZeroDivisionError")
    assert_says(printed, "script.py: yield line, 1 / offset", "offset 0", "Stage: mapper")
    assert printed.count("Stage:") == 1


def test_code_from_a_cell(tmp_path):
    script = f"""
        import os
        os.environ["IPYTHONDIR"] = os.getcwd()
        from IPython.core.interactiveshell import InteractiveShell
        InteractiveShell.instance().run_cell({LEARNERS_CODE!r}, store_history=True).raise_error()
    """
    assert_says(run_script(tmp_path, script), "ZeroDivisionError", ": yield line, 1 / offset")


def test_an_exception_that_cannot_be_pickled_still_arrives():
    class Awkward(Exception):
        def __init__(self, what, why):
            super().__init__(f"{what} is {why}")
            self.lock = threading.Lock()

    def mapper(offset, line):
        raise Awkward("the line", "odd")
        yield

    assert_says(refusal(Job(mapper=mapper).run, TEXT, workers=2), "the line is odd", "raise Awkward")


@pytest.mark.parametrize("workers", [1, 2])
def test_code_that_calls_exit_is_an_error_like_any_other(workers):
    def mapper(offset, line):
        raise SystemExit(0)
        yield

    with pytest.raises(MRLabError, match="raise SystemExit"):
        Job(mapper=mapper).run(TEXT, workers=workers)


def test_a_job_that_cannot_be_sent_to_workers():
    lock = threading.Lock()
    job = Job(mapper=lambda offset, line: [(line, lock.locked())])
    assert_says(refusal(job.run, TEXT, workers=2), "setup()", "workers=1")


def test_a_short_run_prints_nothing(capfd):
    SPLITTING.run(TEXT)
    SPLITTING.run(TEXT, workers=2)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("workers, size", [(1, 300_000), (2, 300_000)])
def test_a_long_run_shows_progress_on_standard_error(tmp_path, workers, size):
    script = f"""
        import os, time
        from mrlab import InlineText, Job

        def slow(key, values):
            deadline = time.monotonic() + 15
            while not os.path.exists("seen") and time.monotonic() < deadline:
                time.sleep(0.02)
            yield key, 1

        Job(reducer=slow).run(InlineText("x" * {size}), workers={workers})
    """
    process = start_script(tmp_path, script)
    first = process.stderr.readline()
    (tmp_path / "seen").touch()
    rest = process.stderr.read()
    assert finish(process)[0] == ""
    assert re.fullmatch(r"map \d+% reduce \d\d?%\n", first)
    assert rest.endswith("map 100% reduce 100%\n")


@posix_only
def test_open_files_stay_bounded(tmp_path):
    script = """
        import resource
        from mrlab import CombineTextInputFormat, InlineText, Job

        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))
        files = InlineText({f"{number}.txt": "ant\\n" for number in range(150)})
        for job in [
            Job(),
            Job(reducers=0),
            Job(input_format=CombineTextInputFormat(), reducers=100, mapper=lambda *_: zip(range(100), range(100))),
            Job(input_format=CombineTextInputFormat(), sort_buffer=20, merge_factor=1000),
        ]:
            print(len(Job().run(job.run(files)).records()))
    """
    assert run_script(tmp_path, script).split() == ["150", "150", "15000", "150"]


def test_importing_and_running_load_nothing_heavy(tmp_path):
    script = """
        import json, sys
        import mrlab
        print(json.dumps(list(sys.modules)))
        text = mrlab.InlineText(" ".join(f"word{number}" for number in range(1500)))
        mrlab.Job(mapper=lambda offset, line: [(word, 0.5) for word in line.split()], reducers=2).run(text).trace
        print(json.dumps(list(sys.modules)))
    """
    imported, ran = (set(json.loads(line)) for line in run_script(tmp_path, script).splitlines())
    heavy = {"pandas", "matplotlib", "ipywidgets", "anywidget", "IPython", "pyspark", "numpy"}
    assert not imported & {*heavy, "cramjam", "cloudpickle", "psutil"}
    assert not ran & heavy


def hold_a_file(next_request, answer):
    with open(next_request(), "wb"):
        answer("open")
        sum(range(10**9))  # No other thread gets a turn, so it cannot notice that its parent has gone.


def have_a_file_held(next_request, answer):
    (second := Child(hold_a_file, 1)).send(next_request())
    answer(second.receive())
    next_request()


@pytest.mark.skipif(os.name != "nt", reason="only Windows cannot remove an open file")
def test_a_stopped_worker_and_its_second_process_have_let_go_of_their_files(tmp_path):
    (worker := Child(have_a_file_held, 1)).send(tmp_path / "spill")
    assert worker.receive() == "open"
    worker.stop()
    (tmp_path / "spill").unlink()
