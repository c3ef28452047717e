"""No script, child of a script or copy of the input outlives its run."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from commands import MRLAB, make_tree

from mrlab import MRLabError
from mrlab.streaming import streaming_job

FAMILY = """import os, subprocess, sys, time
quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], **quiet)
with open("new", "w") as file:
    print(os.getpid(), child.pid, file=file)
os.rename("new", "pids")
print("key\\tvalue\\n" * int(sys.argv[1]), flush=True)
time.sleep(int(sys.argv[2]))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(make_tree(tmp_path, {"family.py": FAMILY, "in": "a secret\n" * 20_000, "temp": None}))
    return tmp_path


def survivors(folder):
    """Those of the family that are still there when they have had ample time to go."""
    alive = []
    for pid in map(int, (folder / "pids").read_text("utf-8").split()):
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            for _ in range(2000):
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.01)
            else:
                alive.append(pid)
                process.kill()
    return alive


@pytest.mark.parametrize("ending, workers", [("terminate", 1), ("kill", 1), ("kill", 2)])
def test_nothing_outlives_a_parent_that_is_ended(folder, ending, workers):
    flags = f"streaming -input in -output out --workers {workers} -mapper".split()
    temporary = dict.fromkeys(["TMPDIR", "TEMP"], str(folder / "temp"))
    with subprocess.Popen([*MRLAB, *flags, "family.py 1 600"], env=os.environ | temporary) as parent:
        while not os.path.exists("pids") and parent.poll() is None:
            time.sleep(0.01)
        getattr(parent, ending)()
    assert survivors(folder) == []
    files = [path for path in (folder / "temp").rglob("*") if path.is_file()]
    assert [path for path in files if b"secret" in path.read_bytes()] == []


def test_a_child_does_not_outlive_a_script_that_succeeds(folder):
    streaming_job(mapper=[sys.executable, "family.py", 1, 0]).run("in")
    assert survivors(folder) == []


def test_a_script_ends_with_a_task_that_fails_elsewhere(folder):
    job = streaming_job(mapper="family.py 200000 600", partitioner=lambda key, value, n: -1, reducers=2)
    with pytest.raises(MRLabError, match="Illegal partition") as kept_as_a_kernel_would:
        job.run("in")
    assert survivors(folder) == [], kept_as_a_kernel_would
