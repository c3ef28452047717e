"""A learner's code means the same in a worker, and is unchanged by having been there."""

from engine_kit import run_script

START = """
        import dataclasses, functools, os, threading
        from mrlab import InlineText, Job
"""


def test_a_key_class_still_sees_its_globals_after_a_run(tmp_path):
    script = """
        RATE = 1

        @dataclasses.dataclass
        class Item:
            name: str

            def price(self):
                return RATE

        run = Job(mapper=lambda offset, line: [(Item(line), 1)]).run(InlineText("tea"), workers=2)
        RATE = 2
        print(Item("jam").price(), run.records()[0][0].price())
    """
    assert run_script(tmp_path, START + script) == "2 2\n"


def test_a_cached_function_can_be_used(tmp_path):
    script = """
        @functools.cache
        def shout(word):
            return word.upper()

        print(Job(mapper=lambda offset, line: [(shout(line), 1)]).run(InlineText("tea"), workers=2).records())
    """
    assert run_script(tmp_path, START + script) == "[('TEA', 1)]\n"


def test_what_a_worker_prints_reaches_a_pipe(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    script = """
        Job(mapper=lambda offset, line: print(line) or []).run(InlineText("tea"), workers=2)
    """
    assert run_script(tmp_path, START + script) == "tea\n"


def test_a_large_job_that_cannot_be_sent_runs_here(tmp_path):
    script = """
        lock = threading.Lock()
        job = Job(mapper=lambda offset, line: [(lock.locked(), os.getpid())], reducers=2)
        print(job.run(InlineText("x" * 2**23)).records() == [(False, os.getpid())])
    """
    assert run_script(tmp_path, START + script) == "True\n"
