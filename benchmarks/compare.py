"""Time mrlab beside its peers, whole process against whole process, and check that their outputs agree.

uv run --group benchmark benchmarks/compare.py [--only TEXT] [--repeat N] [--scale X] [--seed N]
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import inputs
import psutil

from mrlab import read_sequence_file

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests" / "hadoop"))
from launcher import java_command  # noqa: E402

SMALL_BUFFER = "mapreduce.task.io.sort.mb=1"
COMPRESS = "mapreduce.output.fileoutputformat.compress"
CODECS = {
    "deflate": "Default",
    "gzip": "Gzip",
    "bzip2": "BZip2",
    "snappy": "Snappy",
    "lz4": "Lz4",
    "zstd": "ZStandard",
}


class Work(NamedTuple):
    name: str
    make_input: Any
    job: str
    input_format: str = "Text"
    output_format: str = "Text"
    settings: tuple[str, ...] = ()
    peers: tuple[str, ...] = ("Hadoop",)
    hadoop_settings: tuple[str, ...] = ()
    """Hadoop fills its whole sort buffer with zeros for every task, so tiny tasks are given a tiny one."""
    ours: str = "API"


def sequence_works(codec: str | None) -> list[Work]:
    settings = ["mapreduce.job.reduces=0"]
    if codec:
        java_class = f"org.apache.hadoop.io.compress.{CODECS[codec]}Codec"
        settings += [f"{COMPRESS}=true", f"{COMPRESS}.type=BLOCK", f"{COMPRESS}.codec={java_class}"]
    peers = () if codec == "zstd" else ("Hadoop",)  # Hadoop needs its native library for zstd.
    name, make_file = f"SequenceFile, {codec or 'uncompressed'}", partial(inputs.sequence_file, codec=codec)
    return [
        Work(f"Write {name}", inputs.text, "with-length", "Text", "SequenceFile", tuple(settings), peers),
        Work(f"Read {name}", make_file, "lengths", "SequenceFile", peers=peers),
    ]


ALL_PEERS = ("Hadoop", "PySpark", "mrjob", "madoop")
PACK = {
    "job": "pack",
    "input_format": "WholeFile",
    "output_format": "SequenceFile",
    "hadoop_settings": (SMALL_BUFFER,),
}
WORKS = [
    Work("Word count, 10 KB", inputs.tiny_text, "count", peers=ALL_PEERS, hadoop_settings=(SMALL_BUFFER,)),
    Work(
        "Word count, 10 KB, `mrlab run`",
        inputs.tiny_text,
        "count",
        hadoop_settings=(SMALL_BUFFER,),
        ours="run",
    ),
    Work("Word count with combiner, 40 MB", inputs.text, "count", peers=ALL_PEERS),
    Work("Word count with combiner, 40 MB, `mrlab run`", inputs.text, "count", ours="run"),
    Work("Sort 1,000,000 lines, 100 MB", inputs.random_lines, "sort", peers=ALL_PEERS[:3]),
    Work("Pack 1,000 files, 15 MB", inputs.small_files, peers=ALL_PEERS[:2], **PACK),
    Work("Pack 1,000 files, 15 MB, `mrlab pack`", inputs.small_files, ours="pack", **PACK),
    Work("Pack 10,000 files, 15 MB", inputs.many_small_files, **PACK),
    Work("Word count without combiner, 40 MB", inputs.text, "count-uncombined"),
    Work("Word count, Chinese, 40 MB", inputs.chinese_text, "count"),
    Work("Word count, 1 MB sort buffer, 40 MB", inputs.text, "count", settings=(SMALL_BUFFER,)),
    Work("Word count, Streaming scripts, 40 MB", inputs.text, "count", peers=("madoop",), ours="streaming"),
    Work(
        "Word count, Streaming scripts, Chinese",
        inputs.chinese_text,
        "count",
        peers=("madoop",),
        ours="streaming",
    ),
    Work("Secondary sort, 1,000,000 composite keys", inputs.orders, "dearest"),
    Work("Join, 1,000,000 with 100,000 rows", inputs.orders_and_customers, "join"),
    Work("Stripes, 5 MB", inputs.short_text, "stripes"),
    Work("PageRank, 10 rounds, 1,000,000 edges", inputs.web, "page-rank"),
    Work("KeyValueText, 1,000,000 lines", inputs.orders, "amounts", "KeyValueText"),
    Work(
        "NLine, 40 MB",
        inputs.text,
        "count",
        "NLine",
        settings=("mapreduce.input.lineinputformat.linespermap=100000",),
    ),
    Work(
        "FixedLength, 100 MB",
        inputs.random_lines,
        "first-bytes",
        "FixedLength",
        settings=("fixedlengthinputformat.record.length=100",),
    ),
    Work("CombineText, 1,000 files, 15 MB", inputs.small_files, "count", "CombineText"),
    *(work for codec in [None, *CODECS] for work in sequence_works(codec)),
]


def command(runner: str, work: Work, source: Path, output: Path) -> list[Any]:
    python, peers = sys.executable, HERE / "peers"
    settings = ["mapreduce.job.reduces=2", *work.settings]
    arguments = [work.job, work.input_format, work.output_format, source, output, *settings]
    scripts = ["-input", source, "-output", output, "-numReduceTasks", 2]
    scripts += ["-mapper", peers / "mapper.py", "-reducer", peers / "reducer.py"]
    if runner == "Hadoop":
        return java_command(peers / "Jobs.java", *arguments, *work.hadoop_settings, tuning=())
    mrjob_runner = "inline" if work.make_input is inputs.tiny_text else "local"  # The faster one for each.
    return {
        "API": [python, HERE / "jobs.py", *arguments],
        "run": [python, "-m", "mrlab", "run", HERE / "jobs.py", "-D", settings[0], source, output],
        "pack": [python, "-m", "mrlab", "pack", source, output],
        "streaming": [python, "-m", "mrlab", "streaming", *scripts],
        "madoop": [python, "-m", "madoop", *scripts],
        "PySpark": [python, peers / "on_spark.py", work.job, source, output],
        "mrjob": [
            python,
            peers / "on_mrjob.py",
            "--job",
            work.job,
            "-q",
            "-r",
            mrjob_runner,
            source,
            "-o",
            output,
        ],
    }[runner]


def measure(arguments: list[Any], folder: Path, total: Any = sum) -> tuple[float, int]:
    """Seconds, and the peak of the `total` memory of the process and its children."""
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"PATH": path, "PYTHONUTF8": "1", "SPARK_LOCAL_IP": "127.0.0.1"}
    environment |= {"PYTHONUNBUFFERED": "", "PYTHONDONTWRITEBYTECODE": ""}  # Python as it is installed.
    peak, stop = 0, threading.Event()

    def follow() -> None:
        nonlocal peak
        while not stop.wait(0.1):
            with suppress(psutil.Error):
                peak = max(
                    peak, total(one.memory_info().rss for one in [process, *process.children(recursive=True)])
                )

    start = time.perf_counter()
    process = psutil.Popen(
        list(map(str, arguments)),
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    threading.Thread(target=follow).start()
    log = process.communicate()[0]
    seconds = time.perf_counter() - start
    stop.set()
    if process.returncode:
        raise SystemExit(f"{arguments} failed:\n{log.decode(errors='replace')[-3000:]}")
    return seconds, peak


def contents(output: Path, work: Work) -> list[Any]:
    """All records, sorted: peers partition differently, and Hadoop's order of equal keys is not fixed."""
    parts = [output] if output.is_file() else output.glob("part-*")
    if work.output_format == "SequenceFile":
        return sorted(record for part in parts for record in read_sequence_file(part, raw=True))
    lines = [line for part in parts for line in part.read_bytes().splitlines()]
    if work.job == "stripes":  # Within a HashMap's bucket, the order is that in which the values came.
        return sorted((word, sorted(row[1:-1].split(b", "))) for word, row in map(tab_split, lines))
    return sorted(lines)


def tab_split(line: bytes) -> list[bytes]:
    return line.split(b"\t")


def compare(work: Work, source: Path, scratch: Path, repeat: int) -> str:
    """Run each in turn, again and again, so that a slow minute is slow for all."""
    results: dict[str, list[tuple[float, int]]] = {runner: [] for runner in (work.ours, *work.peers)}
    expected = None
    for round in range(repeat):
        for runner, measured in results.items():
            (folder := scratch / "run").mkdir()
            measured.append(measure(command(runner, work, source, folder / "out"), folder))
            if round == 0:
                found = contents(folder / "out", work)
                if found != (expected := expected or found) or not found:
                    raise SystemExit(f"{work.name}: {runner}'s output is not mrlab's.")
            shutil.rmtree(folder)
    seconds = {runner: statistics.median(s for s, _ in measured) for runner, measured in results.items()}
    memory = {runner: max(peak for _, peak in measured) / 1e6 for runner, measured in results.items()}

    def cell(runner: str) -> str:
        ratio = "" if runner == work.ours else f" (**{seconds[runner] / seconds[work.ours]:.1f}x**)"
        return f"{seconds[runner]:.2f} s{ratio}" + (
            f", {memory[runner]:.0f} MB" if seconds[runner] > 0.5 else ""
        )

    others = "; ".join(f"{peer} {cell(peer)}" for peer in work.peers if peer != "Hadoop")
    return f"| {work.name} | {cell(work.ours)} | {cell('Hadoop') if 'Hadoop' in seconds else ''} | {others} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[""], help="rows whose name holds one of these")
    parser.add_argument("--peers", nargs="*", default=ALL_PEERS, choices=ALL_PEERS)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of each input")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Work | mrlab | Hadoop | Other peers |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        made: dict[Any, Path] = {}
        for work in WORKS:
            if any(text in work.name for text in options.only):
                if work.make_input not in made:
                    made[work.make_input] = folder = Path(tempfile.mkdtemp(prefix="input", dir=scratch))
                    work.make_input(folder, random.Random(options.seed), options.scale)
                work = work._replace(peers=tuple(peer for peer in work.peers if peer in options.peers))
                print(compare(work, made[work.make_input], Path(scratch), options.repeat), flush=True)


if __name__ == "__main__":
    main()
