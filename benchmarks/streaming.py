"""Time `mrlab streaming` beside madoop, on the same two scripts, and check that their outputs agree.

uv run --group benchmark benchmarks/streaming.py [--repeat N] [--scale X]
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

import inputs
from compare import Work, compare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the input's 40 MB")
    options = parser.parse_args()
    os.environ.pop("PYTHONUNBUFFERED", None)  # It would slow madoop's scripts; mrlab turns it off.
    print("| Work | mrlab | Hadoop | Other peers |\n|---|---|---|---|")
    for language, make_input in ("English", inputs.text), ("Chinese", inputs.chinese_text):
        name = f"Word count, Streaming scripts, {language}, {40 * options.scale:g} MB"
        work = Work(name, make_input, "count", peers=("madoop",), ours="streaming")
        with tempfile.TemporaryDirectory() as scratch:
            (source := Path(scratch, "input")).mkdir()
            make_input(source, random.Random(0), options.scale)
            print(compare(work, source, Path(scratch), options.repeat), flush=True)


if __name__ == "__main__":
    main()
