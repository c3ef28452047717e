"""mrlab at both ends: start-up and a lesson-sized job, then 100 MB and 1 GB with the largest process's memory.

uv run --group benchmark benchmarks/scaling.py
"""

import gzip
import random
import shutil
import statistics
import sys
import tempfile
import timeit
from pathlib import Path

import inputs
import jobs
from compare import HERE, measure

from mrlab import InlineText, TextInputFormat


def small(scratch: Path) -> None:
    def starting(code: str) -> float:
        return statistics.median(measure([sys.executable, "-c", code], scratch)[0] for _ in range(21))

    print(f"import mrlab: {1000 * (starting('import mrlab') - starting('pass')):.0f} ms")
    text = InlineText("\n".join(inputs.prose(random.Random(0), 400)))
    job = jobs.job.replace(reducers=2, input_format=TextInputFormat(max_split_size=128), sort_buffer=400)
    seconds = timeit.repeat(lambda: job.run(text).trace, number=1, repeat=51)
    print(
        f"A traced word count of 400 bytes, 4 maps, 2 reducers: {1000 * statistics.median(seconds):.1f} ms\n"
    )


def large(scratch: Path) -> None:
    """The text is 100 MB, once or ten times over. The lines to sort are all different."""
    text = "".join(line + "\n" for line in inputs.prose(random.Random(0), 100e6)).encode()
    for copies in 1, 10:
        (folder := scratch / str(copies)).mkdir()
        (folder / "text.txt").write_bytes(text * copies)
        (folder / "text.gz").write_bytes(gzip.compress(text, 1) * copies)
        inputs.random_lines(folder, random.Random(0), copies)
        pairs = (f"{n * 7919 % 10_000_019:x}\t{n}" for n in range(int(6.9e6 * copies)))
        inputs.save(folder / "pairs.txt", pairs)
    print(
        "| Work, with one reducer | 100 MB | 1 GB | Ratio | Largest process at 1 GB |\n|---|---|---|---|---|"
    )
    for name, job, file in [
        ("Word count", "count", "text.txt"),
        ("Word count of a gzip file", "count", "text.gz"),
        ("Sort", "sort", "lines.txt"),
        ("Distinct tuple keys under a `sort_key`", "dearest", "pairs.txt"),
        ("Every line under one key", "hot-key", "text.txt"),
    ]:
        results = []
        for copies in "1", "10":
            arguments = [
                sys.executable,
                HERE / "jobs.py",
                job,
                "Text",
                "Text",
                scratch / copies / file,
                "out",
            ]
            results.append(measure(arguments, scratch, total=max))
            shutil.rmtree(scratch / "out")
        (short, _), (long, peak) = results
        print(
            f"| {name} | {short:.1f} s | {long:.1f} s | {long / short:.1f} | {peak / 1e6:.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small(Path(folder))
        large(Path(folder))
