"""Every record is read exactly once, wherever the splits fall."""

import random
import re

import pytest
from engine_kit import SEQUENCE_KINDS, WORDS, read, read_in_order

from mrlab import (
    CombineTextInputFormat,
    FileSplit,
    FixedLengthInputFormat,
    KeyValueTextInputFormat,
    LineRecordReader,
    NLineInputFormat,
    SequenceFileInputFormat,
    SequenceFileRecordReader,
    TextInputFormat,
    WholeFileInputFormat,
    write_sequence_file,
)

BOM = b"\xef\xbb\xbf"


def lines_of(data, delimiter=None, encoding="utf-8"):
    """The records of a whole file, found with no thought of splits."""
    found, at = [], 0
    for end in re.finditer(re.escape(delimiter.encode()) if delimiter else rb"\r\n|\r|\n", data):
        found.append((at, data[at : end.start()]))
        at = end.end()
    if at < len(data) and data != BOM:
        found.append((at, data[at:]))
    return [(at, (line if at else line.removeprefix(BOM)).decode(encoding)) for at, line in found]


def awkward_text(rng, extra=()):
    pieces = ["\n", "\n", "\r", "\r\n", "a", "\t", "é", "分", "😀", "\u2028", "\x0b", "\x85", "\0", *extra]
    return rng.choice([b"", b"", BOM]) + "".join(rng.choices(pieces, k=rng.randint(0, 20))).encode()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "input"


@pytest.mark.parametrize("seed", range(20))
def test_lines(file, seed):
    file.write_bytes(data := awkward_text(random.Random(seed)))
    for size in range(1, len(data) + 2):
        assert read_in_order(file, TextInputFormat(max_split_size=size)) == lines_of(data), size


@pytest.mark.parametrize("delimiter", ["|", "\n\n", "\r\n", "aa", "aba", "aaa", "abab", "。", "。。", "</r>"])
def test_lines_with_a_delimiter_that_may_overlap_itself(file, delimiter):
    rng = random.Random(delimiter)
    for _ in range(6):
        file.write_bytes(data := awkward_text(rng, [delimiter, *delimiter] * 6))
        for size in range(1, 12):
            found = read_in_order(file, TextInputFormat(max_split_size=size, delimiter=delimiter))
            assert found == lines_of(data, delimiter), (data, size)


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "<>", "||"])
@pytest.mark.parametrize("buffer", [2**12, 2**16, 2**18])
def test_a_line_end_on_the_edge_of_a_read_buffer(file, end, buffer):
    delimiter = None if end.isspace() else end
    for length in range(buffer - 4, buffer + 3):
        file.write_bytes(data := ("x" * length + end + "分" + end * 3 + "z").encode())
        for cut in 1, length, len(data):
            splits = FileSplit(file, 0, cut), FileSplit(file, cut, len(data) - cut)
            found = [pair for split in splits for pair in LineRecordReader(split, delimiter=delimiter)]
            assert found == lines_of(data, delimiter), (length, cut)


@pytest.mark.parametrize("encoding, text", [("gbk", "分区\r\n亅|倈\n排序"), ("cp1252", "café\r\n€|5\n…")])
def test_lines_in_other_encodings(file, encoding, text):
    file.write_bytes(data := text.encode(encoding))
    for size in range(1, len(data) + 1):
        format = TextInputFormat(max_split_size=size, encoding=encoding)
        assert read_in_order(file, format) == lines_of(data, encoding=encoding)
        # In GBK, the second byte of 亅 and of 倈 is that of "|".
        assert [line for _, line in read_in_order(file, format.replace(delimiter="|"))] == text.split("|")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_characters_that_hold_the_byte_of_a_line_end(file, encoding):
    file.write_bytes("上\n不\r\n😀".encode(encoding))  # U+4E0A and U+4E0D
    for size in range(1, 12):
        found = read_in_order(file, TextInputFormat(max_split_size=size, encoding=encoding))
        assert [line for _, line in found] == ["上", "不", "😀"]


@pytest.mark.parametrize("seed", range(8))
def test_keys_and_values(file, seed):
    file.write_bytes(data := awkward_text(random.Random(seed), ["::", ":"] * 3))
    expected = [line.partition("::")[::2] for _, line in lines_of(data)]
    for size in range(1, 12):
        assert read_in_order(file, KeyValueTextInputFormat(max_split_size=size, separator="::")) == expected


@pytest.mark.parametrize("seed", range(30))
def test_n_lines_for_each_map(file, seed):
    rng = random.Random(seed)
    file.write_bytes(data := rng.choice([b"", b"\n", b"\n\n", b"\r\n"]) + awkward_text(rng))
    expected = lines_of(data)
    for n in 1, 2, 3:
        format = NLineInputFormat(lines_per_split=n)
        by_split = [
            list(LineRecordReader(split)) for split in format.get_splits(format.list_files([file]).files)
        ]
        assert by_split == [expected[at : at + n] for at in range(0, len(expected), n)]


@pytest.mark.parametrize("seed", range(10))
def test_combined_files(tmp_path, seed):
    rng = random.Random(seed)
    files = {f"{number}.txt": rng.choice([b"", awkward_text(rng), awkward_text(rng)]) for number in range(5)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    expected = [pair for data in files.values() for pair in lines_of(data)]
    for size in None, 1, 2, 3, 7, 20, 50:
        assert read_in_order(tmp_path, CombineTextInputFormat(max_split_size=size)) == expected
    assert sorted(read(tmp_path, CombineTextInputFormat(max_split_size=20))) == sorted(expected)


@pytest.mark.parametrize("length", [1, 2, 5, 13])
def test_fixed_length_records(file, length):
    file.write_bytes(data := random.Random(length).randbytes(4 * length))
    expected = [(at, data[at : at + length]) for at in range(0, len(data), length)]
    for size in range(1, len(data) + 2):
        assert (
            read_in_order(file, FixedLengthInputFormat(record_length=length, max_split_size=size)) == expected
        )


@pytest.mark.parametrize("compression, codec", SEQUENCE_KINDS)
def test_a_sequence_file_cut_at_every_byte(file, compression, codec):
    records = [(word, b"\xff" * number) for number, word in enumerate(WORDS[:6])]
    write_sequence_file(file, records, compression=compression, codec=codec, sync_interval=30, block_size=20)
    size = file.stat().st_size
    for cut in range(1, size, 1 if codec in (None, "deflate") else 7):
        splits = FileSplit(file, 0, cut), FileSplit(file, cut, size - cut)
        assert [pair for split in splits for pair in SequenceFileRecordReader(split)] == records, cut


@pytest.mark.parametrize("compression", ["none", "record", "block"])
def test_a_sequence_file_that_holds_sequence_files(tmp_path, file, compression):
    rng = random.Random(0)
    write_sequence_file(tmp_path / "inner", [(n, rng.randbytes(900)) for n in range(30)], sync_interval=100)
    records = [(number, (tmp_path / "inner").read_bytes()) for number in range(20)]
    write_sequence_file(file, records, compression=compression, block_size=20_000)
    assert sorted(read(file, SequenceFileInputFormat(max_split_size=102_400))) == records


def test_a_whole_file_is_one_record_however_small_the_splits(tmp_path):
    for name, data in {"a": b"one\ntwo\n", "b": b"", "c.gz": b"\xff"}.items():
        (tmp_path / name).write_bytes(data)
    found = read_in_order(tmp_path, WholeFileInputFormat(max_split_size=1))
    assert found == [(None, b"one\ntwo\n"), (None, b""), (None, b"\xff")]
