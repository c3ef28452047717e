"""Unless workers are asked for, a job gives what it gives in the kernel's own process, at any size."""

import json

import pytest
from engine_kit import run_script, several_cores

HELPERS = """
import threading
RATES = {"tea": 1}
seen = []

def rate(word):
    return RATES.get(word, 0)

def remember(word):
    seen.append(word)
    return len(seen)
"""
RELATIVE_IMPORT = """
def tea():
    from .rates import TEA
    return TEA
"""
LIBRARY = """
import threading

class Cutter:
    def __init__(self):
        self.lock, self.words = threading.Lock(), set()

    def add(self, word):
        self.words.add(word)

    def knows(self, word):
        return word in self.words

cutter = Cutter()
add, knows = cutter.add, cutter.knows
"""
SCRIPT = """
import collections, dataclasses, decimal, enum, functools, itertools, json, os, random, re, sys, typing
sys.path.append("site-packages")
import cutting, helpers
import mrlab.job.submit
from mrlab import InlineText, Job, Mapper

{setup}

def mapper(offset, line):
    word = line.split()[0]
    yield word, str({expression})

def joined(word, texts):
    yield word, ",".join(texts)

rng = random.Random(int(sys.argv[2]))
words = lambda: "".join(rng.choice(["tea", "jam", "茶", "oat"]) + " x\\n" for _ in range(rng.randint(5, 40)))
text = InlineText({{f"{{number}}.txt": words() for number in range(rng.randint(3, 6))}})
if sys.argv[1] == "large":
    mrlab.job.submit.PARALLEL_BYTES, mrlab.job.submit.TRACED_BYTES = 1, 0
run = Job(mapper=mapper, reducer=joined, reducers=rng.randint(1, 3)).run(text)
print(json.dumps([run.records(), len({{task.worker for task in run.trace.maps + run.trace.reduces}})]))
"""
READS = {
    "a table": ("TABLE = {'tea': [1, {2}]}; PATTERN = re.compile('a')", "TABLE.get(word), PATTERN.findall(word)"),
    "a changed module": ("helpers.RATES['jam'] = 5", "helpers.rate(word) + helpers.RATES['tea']"),
    "a module imported late": (
        "helpers.RATES['oat'] = 3\ndef late(w):\n    import helpers as h\n    return h.rate(w)",
        "late(word)",
    ),
    "decimal's context": ("decimal.getcontext().prec = 3", "decimal.Decimal(len(word)) / 7"),
    "a cached function": ("double = functools.cache(lambda word: word * 2)", "double(word)"),
    "an attribute named as an unused global": ("upper = helpers.threading.Lock()", "word.upper()"),
    "a package's relative import": ("import kit.code, kit.rates; kit.rates.TEA = 9", "kit.code.tea()"),
    "a dotted import": (
        "import kit.rates as r; r.TEA = 7\ndef f():\n    import kit.rates\n    return kit.rates.TEA",
        "f()",
    ),
    "the command line": ("", "sys.argv[2]"),
    "classes": (
        "class P(typing.NamedTuple):\n    w: str\n@dataclasses.dataclass\nclass Q:\n    p: P\nE = enum.Enum('E', 'A')",
        "Q(P(word)), E.A",
    ),
    "a generator of its own": ("", "random.Random(offset).random()"),
}  # fmt: skip
CHANGES = {
    "`total`": ("total = 0\ndef more():\n    global total\n    total += 1\n    return total", "more()"),
    "`ids`": ("ids = collections.defaultdict(itertools.count().__next__)", "ids[word]"),
    "`seen`": ("", "helpers.remember(word)"),
    "`Box.items`": ("class Box:\n    items = []", "Box.items.append(word) or len(Box.items)"),
    "`dice`": ("dice = random.Random(4)", "dice.random()"),
    "`choice`": ("from random import choice; random.seed(9)", "choice('abcdef')"),
    "`random`": ("random.seed(9)", "random.random()"),
    "random": ("import numpy as np; np.random.seed(2)", "np.random.permutation(3)"),
    "default argument of `note`": ("def note(w, log=[]):\n    log.append(w)\n    return len(log)", "note(word)"),
    "`log`": ("def make():\n    log = []\n    return lambda: log.append(0) or len(log)\nturn = make()", "turn()"),
    "`box`": ("@functools.cache\ndef box():\n    return []", "box().append(word) or len(box())"),
    "`globals`": ("LIMIT = 5", "globals().get('LIMIT')"),
    "`door`": ("door = helpers.threading.Lock()", "door.locked()"),
    "`cutting.knows`": ("cutting.add('茶')", "cutting.knows(word)"),
}  # fmt: skip


def answers(folder, seed, setup, expression):
    """What a small run gives, what a large one gives, its number of processes, and what it says."""
    (folder / "helpers.py").write_text(HELPERS, encoding="utf-8")
    (folder / "kit").mkdir()
    for name, code in ("__init__", ""), ("rates", "TEA = 1"), ("code", RELATIVE_IMPORT):
        (folder / "kit" / f"{name}.py").write_text(code, encoding="utf-8")
    (folder / "site-packages").mkdir()
    (folder / "site-packages" / "cutting.py").write_text(LIBRARY, encoding="utf-8")
    script = "import sys; sys.stderr = sys.stdout\n" + SCRIPT.format(
        setup=setup, expression=f"({expression})"
    )
    small, large = (run_script(folder, script, size, seed).splitlines() for size in ("small", "large"))
    said = [line for line in large[:-1] if not line.startswith("map ")]
    return json.loads(small[-1])[0], *json.loads(large[-1]), said


@several_cores
@pytest.mark.parametrize("seed, name", list(enumerate(READS)))
def test_a_job_that_only_reads_is_spread_and_sees_what_the_kernel_has(tmp_path, seed, name):
    small, large, processes, said = answers(tmp_path, seed, *READS[name])
    assert (large, said) == (small, [])
    assert processes > 1


@several_cores
@pytest.mark.parametrize("seed, name", list(enumerate(CHANGES)))
def test_a_job_that_changes_a_variable_runs_in_one_process_and_says_so_once(tmp_path, seed, name):
    small, large, processes, said = answers(tmp_path, seed, *CHANGES[name])
    assert (large, processes) == (small, 1)
    assert len(said) == 1
    assert name in said[0]


def test_the_kernel_sees_what_a_large_job_left_and_each_print_once(tmp_path):
    script = """
        from mrlab import InlineText, Job
        lengths = []

        def measure(offset, line):
            lengths.append(len(line))
            print(line[0])
            yield line[0], 1

        Job(mapper=measure).run(InlineText({"a": "a" * 3_000_000, "b": "b" * 2_000_000}))
        print(lengths)
    """
    assert run_script(tmp_path, script).split("\n") == ["a", "b", "[3000000, 2000000]", ""]


def test_a_change_is_noticed_before_the_task_ends(tmp_path):
    script = """
        import os, time
        from mrlab import InlineText, Job
        kernel, calls = os.getpid(), []

        def slow_in_a_worker(offset, line):
            calls.append(offset)
            time.sleep(0 if os.getpid() == kernel else 600)
            yield len(calls), 1

        print(Job(mapper=slow_in_a_worker).run(InlineText(dict.fromkeys("ab", "x" * 3_000_000))).records())
    """
    assert run_script(tmp_path, script) == "[(1, 1), (2, 1)]\n"


def test_pythons_hash_sends_a_key_to_one_reducer(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    script = """
        from mrlab import InlineText, Job
        job = Job(
            mapper=lambda offset, line: [(line[:2], 1)],
            reducer=lambda key, ones: [(key, sum(ones))],
            partitioner=lambda key, one, reducers: hash(key) % reducers,
            reducers=5,
        )
        lines = "".join(f"{number:02}{'.' * 30_000}\\n" for number in range(40))
        print(sorted(job.run(InlineText(dict.fromkeys("abcd", lines))).records()))
    """
    assert run_script(tmp_path, script) == f"{[(f'{number:02}', 4) for number in range(40)]}\n"


def test_a_type_error_is_never_hidden_by_running_the_task_again(tmp_path):
    script = """
        from mrlab import InlineText, Job, MRLabError
        done = set()

        def once(offset, line):
            if line not in done:
                done.add(line)
                yield line, 2**70 if line == "39999" else 1

        try:
            Job(mapper=once).run(InlineText("\\n".join(map(str, range(60_000)))))
        except MRLabError as error:
            print(len(done), error)
    """
    assert run_script(tmp_path, script).startswith("40000 Type mismatch in value from map")
