"""Small jobs and helpers that the engine's tests share."""

import os
import subprocess
import sys
import textwrap
import time

import pytest

from mrlab import InlineText, Job, MRLabError

CODECS = {
    "deflate": ".deflate", "gzip": ".gz", "bzip2": ".bz2", "snappy": ".snappy", "lz4": ".lz4", "zstd": ".zst",
}  # fmt: skip
SEQUENCE_KINDS = [("none", None), *((kind, codec) for kind in ("record", "block") for codec in CODECS)]
WORDS = ["a", "I", "to", "map", "key", "sort", "Reduce", "naïve", "分区", "排序", "😀", "ｚ", "42"]

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, links or limits")
several_cores = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="workers are used only with two cores")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a memory cap")


def words(offset, line):
    for word in line.split():
        yield word, 1


def add(key, counts):
    yield key, sum(counts)


word_count = Job(mapper=words, reducer=add)


def java_hash(word):
    code = 1
    for byte in word.encode():
        code = (31 * code + byte - 256 * (byte > 127)) % 2**32
    return code


def random_text(rng, lines, most=6):
    return "".join(" ".join(rng.choices(WORDS, k=rng.randint(0, most))) + "\n" for _ in range(lines))


def read(inputs, input_format, **options):
    """The records that a mapper would get."""
    return Job(input_format=input_format, reducers=0).run(inputs, **options).records()


def read_in_order(inputs, input_format):
    """The same, split by split in file order, without the cost of a job."""
    pieces = [piece for split in Job(input_format=input_format).splits(inputs) for piece in split.pieces]
    return [pair for piece in pieces for pair in input_format.create_record_reader(piece, None)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def compressed(text, codec):
    """These lines as a text file of this codec."""
    job = Job(mapper=lambda offset, line: [(line, None)], reducers=0)
    job = job.replace(output_format=job.output_format.replace(codec=codec))
    return job.run(InlineText(text)).parts[0].read_bytes()


def refusal(call, *arguments, **options):
    """The text of the MRLabError that this call must raise."""
    with pytest.raises(MRLabError) as caught:
        call(*arguments, **options)
    return str(caught.value)


def assert_says(message, *phrases):
    missing = [phrase for phrase in phrases if phrase not in message]
    assert not missing, f"{missing} not in:\n{message}"


def start_script(folder, source, *arguments):
    """Start a learner's script in `folder`, with `folder/tmp` for its temporary files."""
    (folder / "tmp").mkdir(exist_ok=True)
    (folder / "script.py").write_text(textwrap.dedent(source), encoding="utf-8")
    settings = dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(folder / "tmp"))
    return subprocess.Popen(
        [sys.executable, "script.py", *map(str, arguments)],
        cwd=folder,
        env=os.environ | settings | {"PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def finish(process):
    """What the process printed, and what it wrote to standard error."""
    try:
        return process.communicate(timeout=180)
    finally:
        process.kill()


def run_script(folder, source, *arguments):
    process = start_script(folder, source, *arguments)
    printed, errors = finish(process)
    assert process.returncode == 0, errors
    return printed


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
