import random
import subprocess
import sys
from pathlib import Path

import pytest
from hadoop.launcher import can_run_hadoop, java_command
from needs import need

from mrlab import InlineText, MRLabError
from mrlab.streaming import streaming_job
from mrlab.streaming.aggregate import aggregate, combine

COPY = [sys.executable, "-c", "import sys; sys.stdout.write(sys.stdin.read())"]


def test_combining_and_reducing_are_those_of_hadoops_classes(tmp_path):
    need(can_run_hadoop(), "needs pyspark's jars and a JDK")
    rng = random.Random(0)
    whole, words = ["0", "-4", "+7", "012", "3000000000"], ["a", "B", "ab", "词", "，", "😀", "a b"]
    pools = {
        "LongValueSum": whole, "LongValueMin": whole, "LongValueMax": whole,
        "DoubleValueSum": ["0.1", "-2.5", "1e7", "3", "0.0001"],
        "StringValueMin": words, "StringValueMax": words, "UniqValueCount": words,
        "ValueHistogram": [*words, "a\t5", "x\ty\t2"],
    }  # fmt: skip
    groups = [
        (f"{kind}:id:{size}", rng.choices(pool, k=size))
        for kind, pool in pools.items()
        for size in (1, 2, 5, 12)
    ]
    (tmp_path / "groups").write_text(
        "".join("|".join([key, *values]) + "\n" for key, values in groups), "utf-8"
    )
    command = java_command(Path(__file__).with_name("Aggregates.java"), tmp_path / "groups")
    ours = ["|".join(pair) for step in (combine, aggregate) for group in groups for pair in step(*group)]
    assert sorted(ours) == sorted(subprocess.check_output(command, encoding="utf-8").splitlines())


def test_a_job_aggregates_across_its_map_tasks():
    text = (
        "LongValueMax:top\t{}\nUniqValueCount:users\tann\nUniqValueCount:users\t{}\nDoubleValueSum:kg\t0.25\n"
    )
    job = streaming_job(mapper=COPY, reducer="aggregate")
    run = job.run(InlineText({"a": text.format(9, "ann"), "b": text.format(10, "bo")}))
    assert run.records() == [("kg", "0.5"), ("top", "10"), ("users", "2")]
    assert run.counters["COMBINE_OUTPUT_RECORDS"] == 7


def test_a_value_that_is_no_number_is_named():
    with pytest.raises(MRLabError, match="LongValueSum needs numbers.*LongValueSum:kg.*2.5"):
        streaming_job(mapper=COPY, reducer="aggregate").run(InlineText("LongValueSum:kg\t2.5"))
