"""mrlab against real Hadoop, run here and now. Set MRLAB_HADOOP_SEED for other random cases."""

import json
import os
import random

import pytest
from hadoop_cases import (
    CODECS,
    KINDS,
    MAX_SPLIT,
    METADATA,
    REDUCES,
    case,
    java_class,
    long_records,
    random_cases,
    typed_records,
)
from hadoop_compare import assert_agrees
from hadoop_twins import PARSERS
from launcher import can_run_hadoop
from needs import need
from record_hadoop import ask_hadoop

import mrlab

SEED = os.environ.get("MRLAB_HADOOP_SEED", "live")
CASES = random_cases(SEED, repeats=3, large=True)
LONG_TYPES, LONG_RECORDS = long_records(random.Random(SEED))
LONG_TEXT = "".join(f"{key}\t{value}\n" for key, value in LONG_RECORDS).encode()


def our_sequence_files(folder, compression, codec, contents):
    for number, (types, records) in enumerate(contents):
        mrlab.write_sequence_file(
            folder / f"{number}.seq",
            [tuple(PARSERS[type](text) for type, text in zip(types, pair)) for pair in records],
            types=[getattr(mrlab, type) for type in types],
            compression=compression,
            codec=codec,
            metadata=METADATA,
            block_size=30_000,
        )
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def our_compressed_text(codec):
    job = mrlab.Job(
        output_format=mrlab.TextOutputFormat(codec=codec), reducers=2, partitioner=lambda *pair: 0
    )
    files = {part.name: part.read_bytes() for part in job.run(mrlab.InlineRecords(LONG_RECORDS)).parts}
    return case("identity", files, {REDUCES: 0}, print=True)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    need(can_run_hadoop(), "Real Hadoop needs a JDK 17 or later and pyspark.")
    cases = {name: make() for name, make in CASES.items()}
    for compression, codec in KINDS:
        long = [(LONG_TYPES, LONG_RECORDS), (LONG_TYPES, [])]
        files = our_sequence_files(tmp_path_factory.mktemp("long"), compression, codec, long)
        conf = {MAX_SPLIT: 102_400, REDUCES: 0}
        cases[f"ours-{compression}-{codec}"] = case("identity", files, conf, "sequence", print=True)
        typed = typed_records(random.Random(SEED))
        files = our_sequence_files(tmp_path_factory.mktemp("typed"), compression, codec, typed)
        cases[f"our-types-{compression}-{codec}"] = dict(files=files, conf={}, print=True)
    cases |= {f"ours-text-{codec}": our_compressed_text(codec) for codec in CODECS}
    ask_hadoop(cases, root := tmp_path_factory.mktemp("hadoop"))
    return root


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_hadoop(answers, name, tmp_path, capsysbinary):
    assert_agrees(answers / name, tmp_path / "ours", capsysbinary)


@pytest.mark.parametrize("compression, codec", KINDS)
def test_hadoop_reads_our_sequence_files(answers, compression, codec, tmp_path, capsysbinary):
    folder = answers / f"ours-{compression}-{codec}"
    answer = json.loads((folder / "expected.json").read_bytes())
    assert answer["ok"]
    assert (folder / "printed" / "0.seq").read_bytes() == LONG_TEXT
    header = {
        "compression": compression.upper(),
        "codec": java_class(codec) if codec else "",
        "metadata": METADATA,
    }
    assert list(answer["headers"].values()) == [header] * 2
    assert len(answer["splits"]) > 2
    assert answer["counters"]["Map-Reduce Framework"]["MAP_INPUT_RECORDS"] == len(LONG_RECORDS)
    assert_agrees(folder, tmp_path / "ours", capsysbinary)


@pytest.mark.parametrize("compression, codec", KINDS)
def test_hadoop_prints_each_of_our_types_as_we_do(answers, compression, codec, tmp_path, capsysbinary):
    folder = answers / f"our-types-{compression}-{codec}"
    assert [path.read_bytes().count(b"\n") for path in (folder / "printed").iterdir()] == [12] * 10
    assert_agrees(folder, tmp_path / "ours", capsysbinary)


@pytest.mark.parametrize("codec", CODECS)
def test_hadoop_reads_our_compressed_text(answers, codec, tmp_path, capsysbinary):
    folder = answers / f"ours-text-{codec}"
    assert json.loads((folder / "expected.json").read_bytes())["ok"]
    assert [path.read_bytes() for path in sorted((folder / "printed").iterdir())] == [LONG_TEXT, b""]
    assert_agrees(folder, tmp_path / "ours", capsysbinary)
