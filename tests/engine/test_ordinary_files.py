"""Files as people save them give the right records."""

import bz2
import gzip
import os
import zlib

import pytest
from engine_kit import CODECS, assert_says, compressed, posix_only, read, refusal, word_count

from mrlab import (
    CombineTextInputFormat,
    FixedLengthInputFormat,
    InlineText,
    Job,
    KeyValueTextInputFormat,
    NLineInputFormat,
    TextInputFormat,
    TextOutputFormat,
)

LINE_FORMATS = [TextInputFormat, NLineInputFormat, CombineTextInputFormat]


def lines(inputs, format=TextInputFormat, **options):
    return sorted(line for _, line in read(inputs, format(**options)))


def names(inputs, **options):
    return [split.path.name for split in Job(input_format=TextInputFormat(**options)).splits(inputs)]


@pytest.mark.parametrize("format", LINE_FORMATS)
@pytest.mark.parametrize("text", ["a\n分\n", "a\n分", "a\r\n分\r\n", "a\r分\r", "\ufeffa\r\n分"], ids=ascii)
def test_line_ends_and_bom(format, text):
    assert lines(InlineText(text), format) == ["a", "分"]


def test_a_bom_counts_in_offsets_and_is_not_part_of_a_key():
    source = InlineText("\ufeffk\tv\nx\ty")
    assert read(source, TextInputFormat()) == [(0, "k\tv"), (7, "x\ty")]
    assert read(source, KeyValueTextInputFormat()) == [("k", "v"), ("x", "y")]


@pytest.mark.parametrize("format", [*LINE_FORMATS, KeyValueTextInputFormat])
@pytest.mark.parametrize(
    "files", [{}, {"a": ""}, {"a": "\ufeff"}, {"a.gz": gzip.compress(b"")}, {"a.gz": ""}]
)
def test_empty_files_and_folders_give_empty_parts(format, files):
    run = word_count.replace(input_format=format(), reducers=2).run(InlineText(files))
    assert [part.read_bytes() for part in run.parts] == [b"", b""]
    assert run.counters["MAP_INPUT_RECORDS"] == 0
    assert (run.output / "_SUCCESS").exists()


@pytest.mark.parametrize(
    "name",
    ["my books", "a [1]", "a (copy)", "a,b", "{a,b}", "数据 集", "100%", "a#b&c", "it's", "-a", "$HOME"],
)
def test_awkward_names(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    (folder / f"{name}.txt").write_bytes(b"ant\n")
    for given in folder, str(folder), folder / f"{name}.txt", f"{folder}/*.txt", f"{folder}{os.sep}":
        assert lines(given) == ["ant"]
    run = word_count.run(folder, tmp_path / f"{name} out")
    assert (tmp_path / f"{name} out" / "part-r-00000").read_bytes() == b"ant\t1\n"
    assert run.trace.sources("ant") == [(folder / f"{name}.txt", 0)]


def test_relative_paths_from_a_hidden_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "_drafts").mkdir()
    (folder / "a.txt").write_bytes(b"ant\n")
    monkeypatch.chdir(folder)
    assert lines("a.txt") == lines("./a.txt") == lines("*.txt") == ["ant"]
    assert Job().splits("a.txt")[0].path.is_absolute()


@pytest.mark.parametrize("separator", ["::", "，", ", ", "|", ".", "\\"])
def test_a_separator_is_used_whole_and_once(separator):
    text = InlineText(f"a:b{separator}c{separator}d\nalone\n{separator}e\n")
    expected = [("a:b", f"c{separator}d"), ("alone", ""), ("", "e")]
    assert read(text, KeyValueTextInputFormat(separator=separator)) == expected


@pytest.mark.parametrize("format", LINE_FORMATS)
@pytest.mark.parametrize(
    "name, pack",
    [
        ("a.gz", gzip.compress),
        ("A.TXT.GZ", gzip.compress),
        ("a.Bz2", bz2.compress),
        ("a.deflate", zlib.compress),
    ],
)
def test_compressed_text_from_other_tools(format, name, pack):
    data = pack("\ufeffant\r\nb".encode()) + pack(b"ee\n")  # As `cat` joins them.
    assert lines(InlineText({name: data}), format, max_split_size=5) == ["ant", "bee"]


def test_gzip_padded_with_zeros_as_tape_tools_leave_it():
    data = gzip.compress(b"ant\n") + bytes(100)
    assert lines(InlineText({"a.gz": data})) == gzip.decompress(data).decode().split()


@pytest.mark.parametrize("codec, suffix", CODECS.items())
def test_compressed_output_is_input_again(codec, suffix):
    text = "".join(f"{number:09}\n" for number in range(60_000))
    source = InlineText({"a" + suffix.upper(): compressed(text, codec)})
    assert read(source, TextInputFormat(max_split_size=999)) == list(zip(range(0, 600_000, 10), text.split()))


def test_compressed_fixed_length_records():
    source = InlineText({"a.gz": gzip.compress(b"antbee")})
    assert read(source, FixedLengthInputFormat(record_length=3, max_split_size=2)) == [
        (0, b"ant"),
        (3, b"bee"),
    ]


@pytest.mark.parametrize("format", LINE_FORMATS)
@pytest.mark.parametrize(
    "saved_as, named, word",
    [
        ("gbk", "GBK", "分区"), ("gb18030", "gb18030", "😀"), ("big5", "big5", "許功"),
        ("cp1252", "windows-1252", "€é"),
        ("utf-16", "utf-16", "分区"), ("utf-16", "UTF16", "😀"), ("utf-8-sig", "utf-8-sig", "分区"),
        ("utf-8", "utf-8-sig", "分区"),
    ],
)  # fmt: skip
def test_a_named_encoding(format, saved_as, named, word):
    data = f"a\r\n{word}\r\n".encode(saved_as)
    source = InlineText({"a.txt": data, "b.txt.gz": gzip.compress(data), "empty.txt": b""})
    assert lines(source, format, encoding=named, max_split_size=3) == ["a", "a", word, word]


@pytest.mark.parametrize("saved_as", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("told", [True, False])
def test_utf_16_offsets_count_bytes(saved_as, told):
    source = InlineText("\ufeffab\r\n分\nc".encode(saved_as))
    assert read(source, TextInputFormat(encoding=saved_as if told else "utf-16")) == [
        (0, "ab"),
        (10, "分"),
        (14, "c"),
    ]


def test_utf_16_without_a_bom_asks_for_the_byte_order():
    message = refusal(lines, InlineText("ant\n".encode("utf-16-le")), encoding="utf-16")
    assert_says(message, "input.txt", "utf-16-le")


def test_keys_and_values_in_gbk():
    source = InlineText("分区，排序\r\n".encode("gbk"))
    assert read(source, KeyValueTextInputFormat(separator="，", encoding="gbk")) == [("分区", "排序")]


@pytest.mark.parametrize("format", [*LINE_FORMATS, KeyValueTextInputFormat])
@pytest.mark.parametrize(
    "data, offset",
    [
        ("ok\n分区".encode("gbk"), 3),
        ("ok\ncafé au lait".encode("cp1252"), 6),
        ("ok\n分".encode()[:-1], 3),
        (b"\xef\xbb\xbfok\n\xff", 6),
        (b"x" * 299_999 + b"\n\xff", 300_000),
    ],
    ids=["gbk", "cp1252", "cut", "bom", "far"],
)
def test_no_encoding_is_guessed(format, data, offset):
    message = refusal(read, InlineText({"书.txt": data}), format(max_split_size=len(data) // 2))
    assert_says(message, "书.txt", f"offset {offset}.", "encoding=")


def test_an_unknown_encoding():
    assert_says(refusal(lines, InlineText("a"), encoding="ansi-ish"), "ansi-ish", "gbk")


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_output_in_a_named_encoding(encoding):
    text = "".join(f"分{number:04}\n" for number in range(5000))
    run = word_count.replace(output_format=TextOutputFormat(encoding=encoding)).run(InlineText(text))
    assert run.parts[0].read_bytes() == text.replace("\n", "\t1\n").encode(encoding)


def test_output_that_the_encoding_cannot_hold():
    job = word_count.replace(output_format=TextOutputFormat(encoding="cp1252"))
    assert_says(refusal(job.run, InlineText("分")), "cp1252", "分", "utf-8")


def test_a_run_says_which_files_it_skipped():
    source = InlineText({"a.txt": "ant", "_notes.txt": "no", ".DS_Store": b"\xff", "_logs/b.txt": "no"})
    run = word_count.run(source)
    assert run.records() == [("ant", 1)]
    assert sorted(run.skipped) == [".DS_Store", "_logs", "_notes.txt"]
    assert "_notes.txt" in repr(run)
    assert "_notes.txt" in word_count.run(f"{source.folder}/*.txt").skipped
    assert_says(refusal(word_count.run, source.folder / "_notes.txt"), "does not exist", "hides")


@pytest.mark.parametrize(
    "pattern, expected",
    [
        ("*", "a1 a2 b1 c1"), ("a?", "a1 a2"), ("[a-b]1", "a1 b1"), ("[^a]1", "b1 c1"), ("{c,a}1", "a1 c1"),
        ("{a{1,2},b*}", "a1 a2 b1"),
    ],
)  # fmt: skip
def test_globs(pattern, expected):
    source = InlineText(dict.fromkeys(["c1", "a2", "b1", "a1", "_a1"], "x"))
    assert names(f"{source.folder}/{pattern}") == expected.split()


def test_inputs_keep_their_order_and_their_repeats():
    folder = InlineText({"a": "x", "b": "x"}).folder
    assert names([folder / "b", folder]) == ["b", "a", "b"]


def test_a_folder_inside_the_input():
    source = InlineText({"a": "x", "m/b": "x", "m/_no/c": "x", "z": "x"})
    assert_says(refusal(names, source), "recursive=True")
    assert names(source, recursive=True) == ["a", "b", "z"]
    assert names(source, ignore_folders=True) == ["a", "z"]


@pytest.mark.parametrize(
    "given, phrase",
    [
        ("missing", "Input path does not exist"), ("missing/*.txt", "matches 0 files"), ("", "does not exist"),
        ("to be\nor not?", "InlineText"), ("x" * 5000, "InlineText"), ("a\0b", "does not exist"),
        ("To be, or not to be?", "InlineText"), ([], "No input paths"), (None, "No input paths"),
        ([("key", 1)], "InlineRecords"), (b"bytes", "InlineText"),
    ],
    ids=lambda value: ascii(value)[:24],
)  # fmt: skip
def test_input_that_is_not_there(tmp_path, monkeypatch, given, phrase):
    monkeypatch.chdir(tmp_path)
    assert phrase in refusal(word_count.run, given, "out")
    assert os.listdir() == []


@posix_only
def test_links_and_pipes(tmp_path):
    (tmp_path / "link").symlink_to(InlineText("ant").folder / "input.txt")
    assert lines(tmp_path) == ["ant"]
    (tmp_path / "loop").symlink_to(tmp_path)
    assert "links back" in refusal(names, tmp_path, recursive=True)
    os.mkfifo(tmp_path / "pipe")
    assert "Not a file" in refusal(names, tmp_path / "pipe")
