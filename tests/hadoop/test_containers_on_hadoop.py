"""Lists, dicts, unions and a key's own methods, against real Hadoop. Containers.java has the twins."""

import random
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest
from launcher import can_run_hadoop, java_command
from needs import need

from mrlab import Job, read_sequence_file, write_sequence_file
from mrlab.cli.files import printed
from mrlab.io.types import writable_of

WORDS = ["a", "I", "to", "map", "key", "sort", "naïve", "分区", "排序", "😀", "x" * 130]
MAPS = [
    one
    for size in (0, 1, 12, 13, 200)
    for one in ({f"词{n * 7919}": n for n in range(size)}, {-100003 * n: n / 4 for n in range(size)})
]
MAPS.append({"on": True, 1e7: None, "raw": b"\x01\xff", "inner": MAPS[3]})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need(can_run_hadoop(), "Real Hadoop needs a JDK 17 or later and pyspark.")
    folder, rng = tmp_path_factory.mktemp("containers"), random.Random(0)
    lines = ["alone", *(" ".join(rng.choices(WORDS, k=rng.randint(1, 5))) for _ in range(60))]
    (folder / "text").write_bytes("\n".join(lines).encode())
    write_sequence_file(folder / "our-maps", [("k", one) for one in MAPS])
    write_sequence_file(folder / "our-lists", [("none", []), ("two", ["a", "分区"])])
    subprocess.run(java_command(Path(__file__).with_name("Containers.java")), cwd=folder, check=True)
    return folder


def lines_of(path):
    return path.read_text("utf-8").splitlines()


def test_a_dict_has_the_bytes_text_and_hash_of_a_map_writable(folder):
    theirs = zip(read_sequence_file(folder / "their-maps", raw=True), lines_of(folder / "their-maps.txt"))
    for one, ((_, data), line) in zip(MAPS, theirs):
        type = writable_of(one)
        assert type.to_bytes(one).hex() == data.hex()
        assert type.size(one) == len(data)
        assert f"{type.hash_code(one)}\t{type.to_text(one)}" == line


def test_we_read_and_print_hadoops_maps(folder):
    *maps, narrow = (value for _, value in read_sequence_file(folder / "their-maps"))
    assert maps == MAPS
    assert narrow == {7: pytest.approx(0.1), 300: -300}
    assert b"".join(printed(folder / "their-maps")) == (folder / "their-maps.txt").read_bytes()


def test_hadoop_reads_our_maps_and_lists(folder):
    ours, theirs = (
        [line.split("\t")[1] for line in lines_of(folder / name)]
        for name in ("our-maps.txt", "their-maps.txt")
    )
    assert [sorted(line[1:-1].split(", ")) for line in ours] == [
        sorted(line[1:-1].split(", ")) for line in theirs[:-1]
    ]
    assert lines_of(folder / "our-lists.txt") == ["none\t[]", "two\t[a, 分区]"]


def stripes(offset, line):
    first, *others = line.split()
    yield first, {word: count / 2 for word, count in Counter(others).items()}


def add_stripes(word, stripes):
    total = Counter()
    for stripe in stripes:
        total.update(stripe)
    yield word, total


class Word(NamedTuple):
    text: str
    length: int

    def __lt__(self, other):
        return (-self.length, self.text) < (-other.length, other.text)

    def __hash__(self):
        return 163 * hash(self.text) + 1000000007

    def __str__(self):
        return f"{self.text} in {self.length}"


def lengths(offset, line):
    for word in (words := line.split()):
        yield Word(word, len(words)), 1


def links(offset, line):
    page, *others = line.split()
    yield page, others
    yield from ((other, 0.25) for other in others)


def gather(page, values):
    values = list(values)
    count = sum(len(value) for value in values if isinstance(value, list))
    yield page, (count, sum((value for value in values if isinstance(value, float)), 0.0))


JOBS = {
    "stripes": Job(mapper=stripes, combiner=add_stripes, reducer=add_stripes),
    "keys": Job(mapper=lengths, reducer=lambda key, ones: [(key, sum(ones))]),
    "union": Job(mapper=links, reducer=gather, map_output_types=(str, list[str] | float)),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_gives_hadoops_parts_and_counters(folder, name):
    run = JOBS[name].replace(reducers=3).run(folder / "text")
    ours, theirs = (
        [lines_of(part) for part in sorted(out.glob("part-*"))] for out in (run.output, folder / name)
    )
    if name == "stripes":  # Within one bucket of a HashMap, the order is that in which the values came.
        ours, theirs = (
            [[sorted(re.split("[{}]|, ", line)) for line in part] for part in parts]
            for parts in (ours, theirs)
        )
    assert ours == theirs
    counters = dict(map(str.split, lines_of(folder / f"{name}.txt")))
    for counter in "MAP_OUTPUT_BYTES", "MAP_OUTPUT_MATERIALIZED_BYTES", "REDUCE_INPUT_GROUPS":
        assert run.counters[counter] == int(counters[counter])
