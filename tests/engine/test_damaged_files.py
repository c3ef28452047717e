"""A cut-off or damaged file is an error with its offset, and a wild length is refused, not allocated."""

import gzip
import json
import re
import struct
import sys
import zlib

import pytest
from engine_kit import CODECS, SEQUENCE_KINDS, assert_says, compressed, linux_only, read, refusal, run_script

from mrlab import (
    FixedLengthInputFormat,
    InlineText,
    Job,
    MRLabError,
    SequenceFileInputFormat,
    TextInputFormat,
    VLongWritable,
    read_sequence_file,
    write_sequence_file,
)

MARKER = b"0123456789abcdef"
SYNC = b"\xff\xff\xff\xff" + MARKER
RECORDS = [(f"key {number}", number) for number in range(6)]
HADOOP = "org.apache.hadoop.io."
vint = VLongWritable.to_bytes


def text(string):
    return vint(len(string.encode())) + string.encode()


def header(key=HADOOP + "Text", value=HADOOP + "Text", flags=b"\0\0", codec="Default", metadata=None):
    entries = b"".join(text(name) + text(entry) for name, entry in (metadata or {}).items())
    codec_class = text(f"{HADOOP}compress.{codec}Codec") if flags[0] else b""
    return (
        b"SEQ\6"
        + text(key)
        + text(value)
        + flags
        + codec_class
        + len(metadata or {}).to_bytes(4)
        + entries
        + MARKER
    )


def record(key, value):
    return struct.pack(">ii", len(key + value), len(key)) + key + value


def block(count, *columns):
    return SYNC + vint(count) + b"".join(vint(len(packed)) + packed for packed in map(zlib.compress, columns))


def offset_in(message):
    return int(re.search(r"offset (\d+)", message)[1])


@pytest.fixture
def load(tmp_path):
    def load(data, **options):
        (tmp_path / "a.seq").write_bytes(data)
        return list(read_sequence_file(tmp_path / "a.seq", **options))

    return load


@pytest.mark.parametrize("compression, codec", SEQUENCE_KINDS)
def test_a_sequence_file_cut_off_at_every_byte(tmp_path, load, compression, codec):
    path = tmp_path / "whole"
    write_sequence_file(path, RECORDS, compression=compression, codec=codec, block_size=28)
    data, unnoticed = path.read_bytes(), []
    for length in range(len(data)):
        try:
            unnoticed.append(load(data[:length]))
        except MRLabError as error:
            assert "a.seq" in str(error)
            assert offset_in(str(error)) <= length
    # The format has no end mark, so a cut exactly between records or blocks cannot be told.
    assert unnoticed == [RECORDS[:count] for count in range(0, 6, 2 if compression == "block" else 1)]


@pytest.mark.parametrize(
    "damage",
    [
        struct.pack(">ii", -2, 0), struct.pack(">ii", 4, 5) + b"\1a\1b", struct.pack(">ii", 4, -1) + b"\1a\1b",
        struct.pack(">ii", 2**31 - 1, 2), SYNC[:-1] + b"!", record(b"\5a", b"\1b"), record(b"\1a", b"\0b"),
        record(b"\xfba", b"\1b"), record(b"", b""), record(b"\x8e\1", b"\1b"), bytes(64),
    ],
    ids=lambda data: data[:12].hex(),
)  # fmt: skip
def test_damage_is_reported_at_its_own_record(load, damage):
    good = header() + record(b"\1a", b"\1b") * 3
    assert offset_in(refusal(load, good + damage + record(b"\1a", b"\1b"))) == len(good)


@pytest.mark.parametrize(
    "damage",
    [
        block(2, b"\2", b"\1a", b"\2", b"\1b"), block(0, b"\2", b"\1a", b"\2", b"\1b"),
        block(-1, b"", b"", b"", b""), block(1, b"\3", b"\1a", b"\2", b"\1b"),
        block(2, b"\3\xff", b"\1a", b"\1\1", b"\0\0"), block(1, b"\2", b"\1a", b"\2", b"\1b")[20:],
    ],
    ids="more fewer negative-count long negative-length no-sync".split(),  # noqa: SIM905
)  # fmt: skip
def test_damage_is_reported_at_its_own_block(load, damage):
    good = header(flags=b"\1\1") + block(1, b"\2", b"\1a", b"\2", b"\1b")
    assert load(good) == [("a", "b")]
    assert offset_in(refusal(load, good + damage)) == len(good)


@pytest.mark.parametrize("version", [1, 4, 5, 7])
def test_other_versions_are_refused_by_name(load, version):
    assert f"version {version}" in refusal(load, b"SEQ" + bytes([version]) + header()[4:])


def test_an_unknown_codec_is_named_with_its_file(load):
    assert_says(refusal(load, header(flags=b"\1\0", codec="Lzo")), "LzoCodec", "a.seq")


def test_text_that_is_not_utf_8_can_be_read_raw(load):
    """Hadoop's Text does not check its bytes, so a job on GBK lines writes such a file."""
    data = header() + record(b"\1a", b"\2\xb7\xd6")
    assert_says(refusal(load, data), f"offset {len(header())}", "raw=True")
    assert load(data, raw=True) == [(b"\1a", b"\2\xb7\xd6")]


def test_the_wrong_format_for_a_file_is_pointed_out():
    assert_says(
        refusal(read, InlineText("plain"), SequenceFileInputFormat()), "not a SequenceFile", "TextInputFormat"
    )
    packed = InlineText(header() + SYNC + record(b"\1a", b"\1b"))
    assert "SequenceFileInputFormat" in refusal(read, packed, TextInputFormat())


@pytest.mark.parametrize("name", ["planted", "planted.Key", "mrlab.planted"])
def test_a_class_name_never_causes_an_import(tmp_path, monkeypatch, load, name):
    (tmp_path / "planted.py").write_bytes(b"class Key: pass")
    monkeypatch.syspath_prepend(tmp_path)
    assert load(header(name, name) + record(b"k", b"v")) == [(b"k", b"v")]
    fields = {"mrlab.key.fields": json.dumps({"class": name, "names": ["a"], "types": [name]})}
    assert "a.seq" in refusal(load, header("mrlab.Key", metadata=fields))
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    "fields", ["", "null", "[]", "{}", '"Text"', "[" * 100_000], ids=lambda text: text[:6]
)
def test_damaged_field_metadata(load, fields):
    assert "a.seq" in refusal(load, header("mrlab.Key", metadata={"mrlab.key.fields": fields}))


@pytest.mark.parametrize("codec, suffix", CODECS.items())
def test_compressed_text_cut_off_at_every_byte(tmp_path, codec, suffix):
    data = compressed("to be or not to be\nthat is the question\n", codec)
    for length in range(1, len(data)):
        (tmp_path / f"a{suffix}").write_bytes(data[:length])
        message = refusal(read, tmp_path, TextInputFormat())
        assert_says(message, f"a{suffix}", "cut off")
        assert offset_in(message) <= length


@pytest.mark.parametrize("codec", ["deflate", "gzip", "bzip2", "zstd"])
def test_a_codec_with_a_checksum_never_gives_wrong_lines(tmp_path, codec):
    data = compressed("to be or not to be\n", codec)
    for at in range(len(data)):
        (tmp_path / f"a{CODECS[codec]}").write_bytes(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
        try:
            assert read(tmp_path, TextInputFormat()) == [(0, "to be or not to be")]
        except MRLabError as error:
            assert "offset" in str(error)


@pytest.mark.parametrize("suffix", CODECS.values())
def test_plain_text_with_a_codecs_suffix(suffix):
    assert_says(
        refusal(read, InlineText({"a" + suffix: "plain text\n"}), TextInputFormat()), "a" + suffix, "suffix"
    )


def test_gzip_without_its_suffix():
    assert ".gz" in refusal(read, InlineText({"a.txt": gzip.compress(b"ant")}), TextInputFormat())


@pytest.mark.parametrize("size", [1, 4, 100])
def test_a_partial_fixed_length_record(tmp_path, size):
    job = Job(input_format=FixedLengthInputFormat(record_length=3, max_split_size=size))
    message = refusal(job.run, InlineText("antbeec"), tmp_path / "out")
    assert message.startswith("Partial record(length = 1) found at the end of split")
    assert offset_in(message) == 6
    assert list(tmp_path.iterdir()) == []


def test_a_missing_record_length():
    assert "record_length=" in refusal(read, InlineText("ant"), FixedLengthInputFormat())


def zeros_deflated(mebibytes):
    """The start of a deflate stream of that many zeros."""
    packer = zlib.compressobj()
    first, again = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + again * (mebibytes - 1)


UNDER_A_CAP = """
    import gc, json, pathlib, resource
    import cramjam, numpy, psutil
    from mrlab import Job, MRLabError, SequenceFileInputFormat, TextInputFormat, WholeFileInputFormat

    cap = psutil.Process().memory_info().vms + 600 * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    outcomes = {}
    for path in pathlib.Path("files").iterdir():
        format = {".seq": SequenceFileInputFormat, ".whole": WholeFileInputFormat}.get(path.suffix, TextInputFormat)
        try:
            Job(input_format=format(), mapper=lambda key, value: [], reducers=0).run(path, workers=1)
        except MRLabError as error:
            outcomes[path.name] = str(error)
        gc.collect()
    print(json.dumps(outcomes))
"""


@linux_only
def test_lengths_past_the_limit_are_refused_under_a_memory_cap(tmp_path):
    huge, bomb = 2**31 - 1, zeros_deflated(1024)
    null, many = HADOOP + "NullWritable", 2**24
    files = {
        "class-name.seq": b"SEQ\6" + vint(huge),
        "metadata.seq": header()[:-20] + (1).to_bytes(4) + vint(huge) + MARKER,
        "record.seq": header() + struct.pack(">ii", huge, 2),
        "column.seq": header(flags=b"\1\1") + SYNC + vint(1) + vint(huge),
        "record-bomb.seq": header(flags=b"\1\0") + record(b"\0", bomb),
        "block-bomb.seq": header(flags=b"\1\1") + SYNC + vint(1) + vint(len(bomb)) + bomb,
        "block-of-nothing.seq": header(null, null, b"\1\1") + block(many, bytes(many), b"", bytes(many), b""),
        "frame.snappy": struct.pack(">ii", huge, 1) + b"\0",
        "frame.lz4": struct.pack(">ii", 1, huge),
        "line.deflate": bomb,
        "wide-line.gz": gzip.compress("😀".encode()) + gzip.compress(bytes(2**20)) * 1024,
        "chinese-line.gz": gzip.compress("分".encode() * 2**20) * 300,
    }
    (tmp_path / "files").mkdir()
    for name, data in files.items():
        (tmp_path / "files" / name).write_bytes(data)
    for name in "sparse.txt", "sparse.whole":
        with (tmp_path / "files" / name).open("wb") as file:
            file.truncate(2**29)
    outcomes = json.loads(run_script(tmp_path, UNDER_A_CAP))
    past_the_end = {"class-name.seq", "metadata.seq", "record.seq", "column.seq", "frame.snappy"}
    assert {name for name, message in outcomes.items() if "limit" not in message} == past_the_end
    assert all("damaged" in outcomes[name] for name in past_the_end)
    # Millions of empty records break no rule, so that file may be read instead.
    assert {*files, "sparse.txt", "sparse.whole"} - set(outcomes) <= {"block-of-nothing.seq"}


def test_a_large_record_is_within_the_limit(tmp_path):
    value = bytes(40 * 2**20)
    write_sequence_file(tmp_path / "a.seq", [("video", value)], codec="lz4")
    assert list(read_sequence_file(tmp_path / "a.seq")) == [("video", value)]


def test_absurd_task_counts_are_refused():
    assert "limit" in refusal(Job(reducers=10**9).run, InlineText("ant"))
    assert "Sizes are in bytes" in refusal(read, InlineText("x" * 300_000), TextInputFormat(max_split_size=1))
