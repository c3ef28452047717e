import bz2
import gzip
import os
import re
import signal
import subprocess
import sys
import time

import pytest
from commands import MRLAB, make_tree, mrlab, mrlab_here, tree

from mrlab import MRLabError, read_sequence_file, write_sequence_file
from mrlab.cli.advice import for_the_command_line
from mrlab.cli.arguments import parse

COMMANDS = ["lab", "run", "streaming", "text", "pack", "unpack", "quiz", "export"]
SMALL_FILES_JOB = """
from enum import Enum
from mrlab import BytesWritable, Job, Mapper, SequenceFileOutputFormat, Text, WholeFileInputFormat

FileCounter = Enum("FileCounter", ["FILENUM"])

class KeyByPath(Mapper):
    def setup(self):
        self.path = self.context.split.path

    def map(self, nothing, content):
        self.context.counter(FileCounter.FILENUM).increment()
        self.context.counter("FileNameList", self.path.name).increment()
        yield str(self.path), content

job = Job(mapper=KeyByPath, input_format=WholeFileInputFormat(), output_format=SequenceFileOutputFormat(),
          output_types=(Text, BytesWritable))

if __name__ == "__main__":
    raise SystemExit("mrlab run must not come here")
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("workers", [1, 2])
def test_small_files_become_sequence_files_with_a_counter_for_each(tmp_path, workers):
    make_tree(tmp_path, {"job.py": SMALL_FILES_JOB, "in/a.txt": "ab", "in/词.txt": b"\xff", "in/_x": ""})
    command = ["run", "job.py", "-D", "mapreduce.job.reduces=2", "in", "out", "--workers", workers]
    done = mrlab(*command)
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-r-00000", "part-r-00001"]
    assert {"FILENUM=2", "FileNameList", "a.txt=1", "词.txt=1", "MAP_INPUT_RECORDS=2"} <= set(
        done.stdout.split()
    )
    assert "Skipped as hidden: _x" in done.stderr
    lines = mrlab("text", "out/part-r-00000", "out/part-r-00001").stdout.splitlines()
    assert sorted(lines) == [f"{tmp_path / 'in' / 'a.txt'}\t61 62", f"{tmp_path / 'in' / '词.txt'}\tff"]

    assert "already exists" in mrlab(*command, code=1).stderr
    mrlab(*command, "--overwrite", "-Dmapred.reduce.tasks=1")  # The later -D wins, even by its old name.
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-r-00000"]
    assert len(list(read_sequence_file("out/part-r-00000"))) == 2


def test_workers_find_a_module_beside_the_job_file(tmp_path):
    job = "from mrlab import Job\nfrom beside import shout\njob = Job(mapper=shout)"
    beside = "def shout(offset, line):\n    yield line.upper(), None"
    make_tree(tmp_path, {"code/job.py": job, "code/beside.py": beside, "a": "x", "b": "y"})
    mrlab("run", "code/job.py", "a", "b", "out", "--workers=2")
    assert mrlab("text", "out").stdout == "X\nY\n"


@pytest.mark.parametrize(
    "source, message",
    [
        ("x = 1", "defines no `job`"),
        ("job = 1", "sets job to 1"),
        ("job = (", "SyntaxError"),
        ("import sys\nsys.exit()", "called sys.exit"),
        ("\njob = 1 / 0", "line 2 of job.py: job = 1 / 0"),
        ("import mrlab\ndef f(k, v):\n    yield k, int(v)\njob = mrlab.Job(mapper=f)", "yield k, int(v)"),
    ],
)
def test_a_bad_job_file_is_explained(tmp_path, source, message):
    make_tree(tmp_path, {"job.py": source, "in": "word"})
    done = mrlab("run", "job.py", "in", "out", code=1)
    assert message in done.stderr and "Traceback" not in done.stderr
    assert sorted(os.listdir()) == ["in", "job.py"]


COPY_JOB = "import mrlab\njob = mrlab.Job()"


def test_run_takes_the_encoding_that_its_error_advises(tmp_path):
    make_tree(tmp_path, {"job.py": COPY_JOB, "in": "分词".encode("gbk")})
    said = mrlab("run", "job.py", "in", "out", code=1).stderr
    assert "--encoding gbk" in said and "encoding=" not in said
    mrlab("run", "job.py", "in", "out", "--encoding", "gbk")
    assert tree(tmp_path / "out")["part-r-00000"].decode() == "0\t分词\n"


def test_the_setting_that_an_error_advises_works(tmp_path):
    make_tree(tmp_path, {"job.py": COPY_JOB, "in/deep/a": "x"})
    advised = re.search(r"-D (\S+)", mrlab("run", "job.py", "in", "out", code=1).stderr)[1]
    mrlab("run", "job.py", "in", "out", "-D", advised)
    assert tree(tmp_path / "out")["part-r-00000"] == b"0\tx\n"


@pytest.mark.parametrize(
    "message, reworded",
    [
        ("Replace it with overwrite=True.", "Replace it with --overwrite."),
        ("Pack it with follow_links=True.", "Pack it with --follow-links."),
        ("Try sort_buffer=2097152.", "Try -D mapreduce.task.io.sort.mb=2."),
        (
            "Give FixedLengthInputFormat(record_length=...).",
            "Give -D fixedlengthinputformat.record.length=....",
        ),
        ("Check it. To give the text itself, use InlineText(...).", "Check it."),
        ("The key 'set workers=1' is in logs/workers=2 or workers=3/a.", None),
        ("It failed.\n  Your code: job = f(a, workers=2)", None),
    ],
)
def test_advice_is_reworded_and_the_users_own_text_is_not(message, reworded):
    options = ["conf", "workers", "overwrite", "follow_links"]
    assert for_the_command_line(MRLabError(message), options) == (reworded or message)


def test_a_mistake_in_the_job_file_is_explained_in_python(tmp_path):
    make_tree(tmp_path, {"job.py": "import mrlab\njob = mrlab.Job(workers=2)", "in": "x"})
    assert "job.run(..., workers=...)" in mrlab("run", "job.py", "in", "out", code=1).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_while_mrlab_is_being_imported_shows_no_traceback(tmp_path):
    make_tree(tmp_path, {"linecache.py": "raise KeyboardInterrupt"})  # The first import of it is mrlab's.
    done = subprocess.run([*MRLAB, "--help"], capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


def test_text_prints_text_of_another_encoding_as_it_is_stored(tmp_path):
    write_sequence_file(path := tmp_path / "a.seq", [("??", 1)])
    path.write_bytes(path.read_bytes().replace(b"\2??", b"\2" + "词".encode("gbk")))
    assert subprocess.check_output([*MRLAB, "text", path.as_uri()]).decode("gbk") == "词\t1\n"


def test_help_lists_every_command():
    assert set(COMMANDS) <= set(mrlab().stdout.split())
    assert mrlab("--version").stdout.startswith("mrlab 0.")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(command):
    assert f"example:\n  mrlab {command} " in mrlab_here(command, "--help").stdout


@pytest.mark.parametrize(
    "line, code, message",
    [
        ("pakc", 2, "Did you mean pack?"),
        ("--nonsense", 2, "usage"),
        ("run job.py", 2, "required"),
        ("run job.py -D oops in out", 2, "KEY=VALUE"),
        ("run job.py in out", 1, "Cannot read the job file"),
        ("run week3.IPYNB in out", 1, "takes a .py file"),
        ("text hdfs:///in", 1, 'scheme "hdfs"'),
        ("text missing", 1, "does not exist"),
        ("pack missing file", 1, "not a folder"),
        ("pack . file --codec rar", 1, "rar"),
        ("unpack missing folder", 1, "missing"),
        ("quiz seven folder", 2, "invalid int"),
    ],
)
def test_a_mistake_gives_a_message_and_a_code_and_leaves_nothing(line, code, message):
    done = mrlab_here(*line.split(), code=code)
    assert message in done.stderr and "Traceback" not in done.stderr
    assert (done.stdout, os.listdir()) == ("", [])


def test_text_reads_every_kind_of_file_and_goes_on_after_a_bad_one(tmp_path):
    files = {"plain": "SEQ 1\n", "zipped": gzip.compress(b"2\n"), "3.bz2": bz2.compress(b"3\n"), "empty": ""}
    make_tree(tmp_path, files | {"cut": gzip.compress(b"")[:-3]})
    write_sequence_file("seq", [("词", 1e7)], compression="block")
    done = mrlab("text", "cut", *files, "seq", code=1, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.stdout == "SEQ 1\n2\n3\n词\t1.0E7\n"
    assert "cut is cut off" in done.stderr


def test_text_stops_quietly_when_its_reader_leaves():
    write_sequence_file("long", ((n, "x" * 50) for n in range(20_000)))
    with subprocess.Popen(
        [*MRLAB, "text", "long"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b"0\tx")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name != "posix", reason="needs preexec_fn")
@pytest.mark.parametrize("closed", [1, 2])
def test_a_closed_stream_is_no_failure(tmp_path, closed):
    make_tree(tmp_path, {"job.py": "import mrlab\njob = mrlab.Job()", "in/a": "x", "in/_hidden": ""})
    done = mrlab("run", "job.py", "in", "out", preexec_fn=lambda: os.close(closed))
    assert "Skipped" not in done.stdout and tree(tmp_path / "out")["part-r-00000"] == b"0\tx\n"


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdin")
def test_text_says_that_it_needs_a_real_file():
    assert "Not a file" in mrlab("text", "/dev/stdin", input="a\n", code=1).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("how, code", [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_stopped_job_leaves_no_output(tmp_path, how, code):
    job = "import mrlab, os, time\ndef f(k, v):\n    os.mkdir('started')\n    yield k, time.sleep(60)\n"
    make_tree(tmp_path, {"job.py": job + "job = mrlab.Job(mapper=f)", "in": "x"})
    with subprocess.Popen(
        [*MRLAB, "run", "job.py", "in", "out"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
    ) as process:
        while not os.path.exists("started") and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(how)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == code
    assert sorted(os.listdir()) == ["in", "job.py", "started"]


def test_lab_copies_what_is_missing_and_keeps_a_students_edits(tmp_path):
    mrlab("lab", "course", "--copy-only")
    fresh = tree(tmp_path / "course")
    first, second = sorted(name for name in fresh if name.endswith(".ipynb"))[:2]
    (tmp_path / "course" / first).write_bytes(b"my work")
    (tmp_path / "course" / second).unlink()
    mrlab("lab", "course", "--copy-only")
    assert tree(tmp_path / "course") == fresh | {first: b"my work"}


@pytest.mark.parametrize(
    "line, folder, passed_on",
    [
        ("course --port 8890", "course", "--port 8890"),
        ("--port 8890", None, "--port 8890"),
        ("--port 8890 course", "course", "--port 8890"),
        ("--no-browser course --port=8890", "course", "--no-browser --port=8890"),
    ],
)
def test_lab_tells_its_folder_from_jupyterlabs_options(line, folder, passed_on):
    _, given = parse(["lab", *line.split()])
    assert (given.folder, given.jupyter_options) == (folder, passed_on.split())


def test_lab_says_when_its_folder_is_a_file(tmp_path):
    make_tree(tmp_path, {"course": "notes"})
    assert "a folder is needed" in mrlab("lab", "course", "--copy-only", code=1).stderr


def test_starting_a_command_loads_no_heavy_library():
    code = "import sys, mrlab.cli.jobs, mrlab.cli.files, mrlab.cli.course; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"numpy", "pandas", "matplotlib", "IPython", "jupyterlab", "loky", "pyspark"} & set(loaded)
