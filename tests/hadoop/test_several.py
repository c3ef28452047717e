"""Input, MultipleOutputs and files= against Hadoop's MultipleInputs, MultipleOutputs and distributed cache."""

import random
import subprocess
import zlib
from pathlib import Path

import pytest
from launcher import can_run_hadoop, java_command
from needs import need

import mrlab

CASES = ["text", "deflate", "sequence", "map-only"]
CONF = {
    "mapreduce.input.fileinputformat.split.maxsize": 900,
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator": "=",
}


class ByCity:
    def setup(self):
        self.cities = dict(map(str.split, self.context.files["cities"].read_text().splitlines()))

    def placed(self, station, text):
        return station, f"{self.cities.get(station, '?')} {text}"


class Join(ByCity, mrlab.Reducer):
    def reduce(self, station, values):
        yield self.placed(station, "|".join(sorted(values)))


class Deal(ByCity, mrlab.Mapper):
    def map(self, station, note):
        yield self.placed(station, note)


def readings(offset, line):
    station, degrees = line.split(";")
    yield station, f"r{degrees}"


def notes(station, note):
    yield station, f"n{note}"


def city(station, text):
    return None if text.startswith("?") else text.split()[0]


@pytest.fixture(scope="module")
def hadoop(tmp_path_factory):
    """The folder with the input and Hadoop's outputs, and the counters that it printed."""
    need(can_run_hadoop(), "Real Hadoop needs a JDK 17 or later and pyspark.")
    folder, rng = tmp_path_factory.mktemp("several"), random.Random(0)
    files = {
        "readings": [f"s{rng.randrange(14)};{rng.randint(-30, 30)}" for _ in range(400)],
        "notes": [f"s{rng.randrange(14)}={rng.choice(['rain', '多云', 'a=b'])}" for _ in range(150)],
        "table.txt": [
            f"s{n} {rng.choice(['oslo', 'asia/beijing', 'asia/xi-an', '2020/part'])}" for n in range(12)
        ],
    }
    for name, lines in files.items():
        (folder / name).write_bytes("\n".join(lines).encode())
    command = java_command(Path(__file__).with_name("Several.java"), *CASES)
    printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    return folder, {(case, name): int(n) for case, name, n in map(str.split, printed.splitlines())}


def parts(folder, case):
    def content(path):
        data = path.read_bytes()
        if case == "sequence":  # Its sync marker is random.
            return len(data), list(mrlab.read_sequence_file(path, raw=True))
        return zlib.decompress(data) if case == "deflate" else data

    return {path.relative_to(folder): content(path) for path in folder.rglob("[!._]*") if path.is_file()}


@pytest.mark.parametrize("case", CASES)
def test_files_and_counters_are_hadoops(hadoop, case):
    folder, counters = hadoop
    each = mrlab.SequenceFileOutputFormat() if case == "sequence" else mrlab.TextOutputFormat()
    job = mrlab.Job(
        reducer=Join,
        reducers=0 if case == "map-only" else 3,
        files=[f"{folder / 'table.txt'}#cities"],
        output_format=mrlab.MultipleOutputs(city, each),
        conf=CONF | {"mapreduce.output.fileoutputformat.compress": case == "deflate"},
    )
    inputs = [mrlab.Input(folder / "notes", notes if job.reducers else Deal, mrlab.KeyValueTextInputFormat())]
    run = job.run(inputs + [mrlab.Input(folder / "readings", readings)] * bool(job.reducers))
    assert parts(run.output, case) == parts(folder / case, case) and len(run.parts) > 6
    assert dict(run.counters) == {(group, name): counters[case, name] for group, name in run.counters}
