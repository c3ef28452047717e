"""Run one case on mrlab, and compare with the answers that Hadoop left in its folder."""

import json
import zlib

import pytest
from hadoop_cases import CODECS, COMPRESS, MAP_COMPRESS, java_class
from hadoop_twins import build

from mrlab import MRLabError, read_sequence_file
from mrlab.cli import main

ABOUT_THE_MACHINE = {"GC_TIME_MILLIS", "COMMITTED_HEAP_BYTES", "SPLIT_RAW_BYTES"}
SPILL_COUNTERS = {"SPILLED_RECORDS", "COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS"}
PACKED_COUNTERS = {"MAP_OUTPUT_MATERIALIZED_BYTES", "REDUCE_SHUFFLE_BYTES"}
# Two libraries may pack the same data differently. Java and most Pythons share the original zlib.
SAME_LIBRARY = (
    [] if hasattr(zlib, "ZLIBNG_VERSION") or "ng" in zlib.ZLIB_RUNTIME_VERSION else list(CODECS)[:2]
)


def mrlab_text(path, capture):
    capture.readouterr()
    assert main(["text", str(path)]) == 0
    return capture.readouterr().out


def packs_alike(conf, switch):
    return switch not in conf or conf[switch + ".codec"] in map(java_class, SAME_LIBRARY)


def header_and_body(data):
    """A SequenceFile with no metadata, around its random marker; any other file as one piece."""
    if not data.startswith(b"SEQ\x06"):
        return [data]
    at = data.index(bytes(4), 6 + data[4] + data[5 + data[4]] + 2) + 4
    return data.split(data[at : at + 16])


def assert_agrees(folder, output, capture):
    spec, expected = (json.loads((folder / name).read_bytes()) for name in ("case.json", "expected.json"))
    if spec.get("print"):
        for path in (folder / "input").iterdir():
            assert mrlab_text(path, capture) == (folder / "printed" / path.name).read_bytes(), path.name
    if "job" in spec:
        assert_job_agrees(spec, expected, folder, output, capture)


def assert_job_agrees(spec, expected, folder, output, capture):
    source, conf = (folder / "input").resolve(), spec["conf"]
    job = build(spec, source)
    if not expected["ok"]:
        with pytest.raises(MRLabError):
            job.run(source, output)
        return
    run = job.run(source, output)

    splits = [
        [[piece.path.relative_to(source).as_posix(), piece.start, piece.length] for piece in split.pieces]
        for split in job.splits(source)
    ]
    assert splits == expected["splits"], (splits, expected["splits"])

    assert sorted(path.name for path in output.iterdir()) == sorted(
        path.name for path in (folder / "expected").iterdir()
    )
    for ours in run.parts:
        theirs = folder / "expected" / ours.name
        our_pieces, their_pieces = (header_and_body(path.read_bytes()) for path in (ours, theirs))
        if packs_alike(conf, COMPRESS):
            assert our_pieces == their_pieces, (ours, theirs)
        elif spec["output_format"] == "sequence":
            assert (our_pieces[0], len(our_pieces)) == (their_pieces[0], len(their_pieces))
            assert list(read_sequence_file(ours, raw=True)) == list(read_sequence_file(theirs, raw=True))
        else:
            assert mrlab_text(ours, capture) == mrlab_text(theirs, capture)

    for group, counters in expected["counters"].items():
        for name in counters.keys() - ABOUT_THE_MACHINE:
            leeway = 0
            if name in SPILL_COUNTERS:  # Hadoop's circular buffer moves a later spill's end by a record.
                leeway = counters["MAP_OUTPUT_RECORDS"] // 20_000
            elif name in PACKED_COUNTERS and not packs_alike(conf, MAP_COMPRESS):
                leeway = counters[name] // 10
            assert (group, name) in run.counters, name
            count = run.counters[group, name]
            assert abs(count - counters[name]) <= leeway, f"{name} is {count}, in Hadoop {counters[name]}"
