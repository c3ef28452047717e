"""Seeded fuzzing of the SequenceFile and line readers. Set MRLAB_FUZZ_ROUNDS for a longer run."""

import os
import random
import re
from typing import NamedTuple

import pytest
from engine_kit import CODECS, SEQUENCE_KINDS, WORDS, compressed, random_text, read_in_order

from mrlab import (
    FileSplit,
    MRLabError,
    SequenceFileRecordReader,
    TextInputFormat,
    VLongWritable,
    read_sequence_file,
    write_sequence_file,
)

ROUNDS = int(os.environ.get("MRLAB_FUZZ_ROUNDS", 200))
EDGES = [
    b"\0",
    b"\x7f",
    b"\x80",
    b"\x87",
    b"\x88",
    b"\x8f",
    b"\xff",
    b"\xff" * 4,
    b"\x7f\xff\xff\xff",
    bytes(4),
]


class Reading(NamedTuple):
    station: str
    degrees: float


def mutated(rng, data):
    """One to three edits: a flipped bit, a telling number, a gap, a repeat or a cut."""
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        before, after, edge, some = data[:at], data[at:], rng.choice(EDGES), rng.randint(1, 30)
        flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in after[:1]) + after[1:]
        data = before + rng.choice(
            [
                flipped,
                flipped,
                edge + after[len(edge) :],
                edge + after,
                after[some:],
                after[:some] + after,
                b"",
            ]
        )
    return data


def outcome(read, path, *arguments):
    """The records, or None after an error that names the file."""
    try:
        return list(read(path, *arguments))
    except MRLabError as error:
        assert path.name in str(error)
        assert not isinstance(error.__cause__, MemoryError)
        return None


def read_halves(path, cut):
    for split in FileSplit(path, 0, cut), FileSplit(path, cut, path.stat().st_size):
        yield from SequenceFileRecordReader(split)


@pytest.mark.parametrize("compression, codec", SEQUENCE_KINDS)
def test_a_mutated_sequence_file_gives_records_or_our_error(tmp_path, compression, codec):
    rng, path, originals = random.Random(f"{compression} {codec}"), tmp_path / "a.seq", []
    options = dict(
        compression=compression, codec=codec, sync=bytes(range(16)), sync_interval=60, block_size=40
    )
    for records, types in [
        ([(word, word.encode() * 9) for word in WORDS], None),
        ([(Reading(word, 0.5), None) for word in WORDS], None),
        ([(-(7**power), power > 4) for power in range(20)], (VLongWritable, bool)),
    ]:
        write_sequence_file(path, records, types=types, metadata={"a": "b"}, overwrite=True, **options)
        originals.append(path.read_bytes())
    refused = 0
    for _ in range(ROUNDS):
        path.write_bytes(data := mutated(rng, rng.choice(originals)))
        cut = rng.randint(1, len(data) + 1)
        whole, halves = outcome(read_sequence_file, path), outcome(read_halves, path, cut)
        refused += whole is None
        # Splitting must not hide damage that a single reader would report.
        assert (halves is None) >= (whole is None), (data, cut)
    assert refused > ROUNDS / 2


@pytest.mark.parametrize("codec, suffix", CODECS.items())
def test_mutated_compressed_text_gives_lines_or_our_error(tmp_path, codec, suffix):
    rng, path = random.Random(codec), tmp_path / f"a{suffix}"
    original, refused = compressed(random_text(rng, 20), codec), 0
    for _ in range(ROUNDS):
        path.write_bytes(mutated(rng, original))
        refused += outcome(read_in_order, path, TextInputFormat()) is None
    assert refused > ROUNDS / 2


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "gb18030", "cp1252", "shift_jis", "utf-16-le"])
def test_mutated_text_is_read_as_python_decodes_it(tmp_path, encoding):
    rng, path = random.Random(encoding), tmp_path / "a.txt"
    for _ in range(ROUNDS):
        text = "".join(rng.choices([*WORDS, "\n", "\r", "\r\n", "||", "|", "\ufeff"], k=rng.randint(0, 30)))
        data = text.encode(encoding, "ignore")
        path.write_bytes(data := mutated(rng, data) if rng.random() < 0.6 else data)
        delimiter = rng.choice([None, None, "||", "\n"])
        try:
            expected = re.split(
                re.escape(delimiter or "") or "\r\n|\r|\n", data.decode(encoding).removeprefix("\ufeff")
            )
            expected = expected if expected[-1] else expected[:-1]
        except UnicodeDecodeError:
            expected = None
        format = TextInputFormat(encoding=encoding, delimiter=delimiter, max_split_size=rng.randint(2, 60))
        found = outcome(read_in_order, path, format)
        assert (found and [line for _, line in found]) == expected, (data, format)
