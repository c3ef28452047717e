"""Code that is run apart always comes back, and a job is put to each of Hadoop's choices."""

import itertools
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import psutil
import pytest
from diagnosed import TEXT, add, words

from mrlab import InlineText, Job, Mapper, diagnose
from mrlab.judge import Bench, apart, differences


def endless():
    yield "first"
    while True:
        print("again")


def endless_in_a_built_in():
    yield "first"
    sum(itertools.count())


def asleep():
    yield "first"
    time.sleep(1000)


def greedy():
    yield "first"
    kept = []
    while True:
        kept.append([len(kept)])


def leaving():
    yield "first"
    sys.exit()


def crashing():
    yield "first"
    os._exit(1)


def asking():
    yield "first"
    input()


@pytest.fixture
def browser(monkeypatch):
    monkeypatch.setattr(sys, "platform", "emscripten")
    monkeypatch.setitem(sys.modules, "psutil", None)
    monkeypatch.delattr(subprocess.Popen, "__init__")
    monkeypatch.delattr(threading.Thread, "start")


@pytest.mark.parametrize(
    "work, stopped",
    [
        (endless, "was still running after 0.5 s"),
        (endless_in_a_built_in, "was still running after 0.5 s"),
        (asleep, "was still running after 0.5 s"),
        (leaving, "called exit()"),
        (crashing, "ended its process"),
        (asking, "raised EOFError: EOF when reading a line"),
    ],
)
def test_work_that_does_not_end_well_comes_back_with_what_it_had_yielded(work, stopped):
    before = psutil.Process().children()
    outcome = apart(work, seconds=0.5)
    assert (outcome.yielded, outcome.stopped, outcome.unchecked) == (["first"], stopped, "")
    assert len(outcome.printed) <= 4000
    assert psutil.Process().children() == before


def test_a_python_that_prints_as_it_starts_still_answers(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_bytes(b"print('Welcome to the lab', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    assert apart(leaving).yielded == ["first"]


def test_runaway_memory_is_stopped():
    assert apart(greedy, seconds=60, megabytes=100).stopped == "took more than 100 MB of memory"


def test_in_a_browser_work_is_still_stopped_and_the_outcome_says_what_was_not_checked(browser):
    outcome = apart(endless, seconds=0.1)
    assert (outcome.yielded, outcome.stopped) == (["first"], "was still running after 0.1 s")
    assert outcome.line.startswith("endless, line") and outcome.printed.startswith("again")
    assert "hash seed" in outcome.unchecked
    assert apart(greedy, seconds=60, megabytes=5).stopped == "took more than 5 MB of memory"
    assert apart(leaving).stopped == "called exit()"


def test_in_a_browser_a_bare_except_does_not_keep_a_loop_alive(browser):
    def stubborn():
        while True:
            try:
                int("x")
                yield
            except:  # noqa: E722
                pass

    assert apart(stubborn, seconds=0.05).stopped == "was still running after 0.05 s"


def test_diagnose_works_in_a_browser_and_leaves_the_learners_variables_alone(browser):
    seen = {}
    job = Job(mapper=words, reducer=add, reducers=2)
    job = job.replace(partitioner=lambda word, one, n: seen.setdefault(word, len(seen) % n))
    numbers = random.getstate()
    report = diagnose(job, InlineText(TEXT))
    assert [finding.kind for finding in report.findings] == ["partition-unrepeatable"]
    assert "hash seed" in report.notes[0]
    assert (seen, random.getstate()) == ({}, numbers)


def test_what_cannot_be_sent_is_run_here():
    lock = threading.Lock()
    outcome = apart(lambda: iter([lock.locked()]))
    assert (outcome.yielded, outcome.stopped) == ([False], "")
    assert "lock" in outcome.unchecked


def started(tmp_path):
    """A program whose endless work has begun, and every process that it has made."""
    code = (
        "import pathlib, signal\n"
        # A shell's background job starts with interrupts ignored.
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from mrlab.judge import apart\n"
        "from mrlab.judge.process import other_process\n"
        "def work():\n"
        "    other_process(2)\n"
        f"    pathlib.Path({str(tmp_path / 'begun')!r}).touch()\n"
        "    while True: pass\n"
        "    yield\n"
        "try: apart(work, seconds=600)\n"
        "except KeyboardInterrupt: print('passed on')"
    )
    program = psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    while not (tmp_path / "begun").exists():
        assert program.poll() is None
        time.sleep(0.02)
    return program, program.children(recursive=True)


def are_gone(processes):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(3000):
        if not any(map(is_alive, processes)):
            return True
        time.sleep(0.02)
    return False


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send an interrupt to one process")
def test_an_interrupt_is_passed_on_and_ends_the_work(tmp_path):
    program, made = started(tmp_path)
    program.send_signal(signal.SIGINT)
    assert program.communicate()[0] == b"passed on\n"
    assert len(made) >= 2 and are_gone(made)


def test_nothing_outlives_a_caller_that_is_killed(tmp_path):
    program, made = started(tmp_path)
    program.kill()
    program.communicate()
    assert len(made) >= 2 and are_gone(made)


def test_a_notebooks_exit_does_not_end_it_and_its_cells_are_quoted():
    cells = [
        "from mrlab import *; from mrlab.judge import apart",
        "def work():\n    exit()\n    yield",
        "outcome = apart(work); print(outcome.stopped, '|', outcome.line)",
        "numbered = {'so far': 0}",
        "def number(offset, line):\n    numbered['so far'] += 1\n    yield numbered['so far'], line",
        "job, text = Job(mapper=number), InlineText('a\\nb\\n'); run = job.run(text)",
        "print(diagnose(job, text).findings[0].answers[0].lines, numbered, get_ipython().exit_now)",
    ]
    code = (
        "from IPython.terminal.interactiveshell import TerminalInteractiveShell as Shell\n"
        "from traitlets.config import Config\n"
        "shell = Shell.instance(config=Config(HistoryManager={'enabled': False}))\n"
        f"for cell in {cells!r}: shell.run_cell(cell).raise_error()"
    )
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert lines[-2].endswith("called exit() | work, line 2: exit()")
    assert lines[-1] == """["(1, 'a')", "(1, 'b')"] {'so far': 2} False"""


def test_a_job_is_right_only_under_every_schedule():
    class Tally(Mapper):
        counts = Counter()

        def map(self, offset, line):
            if offset == 0:
                self.counts.clear()
            self.counts.update(line.split())

        def cleanup(self):
            yield from self.counts.items()

    class ByAttempt(Mapper):
        def map(self, offset, line):
            yield line, self.context.attempt

    def kinds(jobs, text):
        for job in jobs:
            found = next(differences(Bench(job, text)), None)
            yield found and found.kind

    def code(word):
        return hash(word)

    seen = {}
    count = Job(mapper=words, reducer=add, reducers=2)
    jobs = [
        (count.replace(combiner=add), None),
        (count.replace(combiner=lambda word, ones: [(word, len(list(ones)))]), "combiner-result"),
        (count.replace(combiner=add, reducer=lambda word, ones: [(word, max(ones))]), "combiner-result"),
        (count.replace(partitioner=lambda word, one, n: code(word) % n), "partition-hash"),
        (
            count.replace(partitioner=lambda w, one, n: seen.setdefault(w, len(seen) % n)),
            "partition-unrepeatable",
        ),
        (count.replace(mapper=Tally), "leaked-state"),
        (count.replace(mapper=ByAttempt), "unrepeatable"),
    ]
    outcome = apart(kinds, [job for job, _ in jobs], InlineText(TEXT), seconds=60)
    assert outcome.yielded == [kind for _, kind in jobs]


def test_the_bench_gives_each_reducers_pairs():
    job = Job(mapper=words, reducer=add, reducers=2, partitioner=lambda word, one, reducers: len(word) % 2)
    assert Bench(job, InlineText("ox ant ox\n")).run().parts == [[("ox", 2)], [("ant", 1)]]
