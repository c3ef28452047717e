import random
import subprocess
from itertools import product
from pathlib import Path

import pytest
from hadoop.launcher import can_run_hadoop, java_command
from needs import need

from mrlab import MRLabError
from mrlab.streaming import KeyFieldBasedComparator, KeyFieldBasedPartitioner

OPTIONS = [
    "", "-r", "-k1,1", "-k1,1r", "-k2", "-k 3,3 -k1,1", "-k2,2n", "-k2,2nr", "-k2n,2r -k3r", "-k2,2 -k4,4r -n",
    "-k1,2", "-k1.2,1.3", "-k1.2,3.1", "-k3,9", "-k4,4", "-k9", "-k2.1,2.0nr -k1,1", "-k3,3 -r", "-k1,1.40",
]  # fmt: skip


def test_partitions_and_order_are_those_of_hadoops_classes(tmp_path):
    need(can_run_hadoop(), "needs pyspark's jars and a JDK")
    rng = random.Random(0)
    words = ["a", "ab", "abc", "B", "é", "词语", "😀", "a b", "zz"]
    numbers = [
        "0",
        "7",
        "008",
        "10",
        "9.5",
        "9.50",
        "-3",
        "-12.25",
        "-0.0",
        "0.001",
        "1" * 30,
        "1" * 29 + "2",
    ]
    rows = ([rng.choice(pool) for pool in (words, numbers, [*words, ""], numbers)] for _ in range(80))
    keys = ["", *(",".join(row[: rng.choice([1, 2, 3, 4, 4, 4])]) for row in rows)]
    (tmp_path / "keys").write_bytes("".join(key + "\n" for key in keys).encode())
    command = java_command(Path(__file__).with_name("KeyFields.java"), tmp_path / "keys", *OPTIONS)
    lines = [list(map(int, line.split())) for line in subprocess.check_output(command).splitlines()]

    for options, partitions, signs in zip(OPTIONS, lines[::2], lines[1::2], strict=True):
        partitioner, rank = KeyFieldBasedPartitioner(options, ","), KeyFieldBasedComparator(options, ",")
        assert [partitioner(key, "", 1009) for key in keys] == partitions, options
        hadoop = dict(zip(product(keys, keys), signs, strict=True))
        for (a, b), sign in hadoop.items():
            if sign == -hadoop[b, a]:  # Where both keys lack a field, Hadoop calls each the smaller.
                first, second = (rank(a), rank(b)) if options else (a, b)
                assert (first > second) - (first < second) == sign, (options, a, b)


def test_what_is_no_number_sorts_as_zero():
    keys = ["1e3", "x", "-1", "2"]
    assert sorted(keys, key=KeyFieldBasedComparator("-n")) == ["-1", "x", "1e3", "2"]


@pytest.mark.parametrize("options", ["-k", "-k0", "-k1,x", "k1", "-rn", "-k1 -f"])
def test_an_option_that_means_nothing_is_an_error(options):
    with pytest.raises(MRLabError, match="Invalid -k argument"):
        KeyFieldBasedComparator(options)
