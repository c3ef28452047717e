"""A BOM names its file's encoding, and what is no text is refused by name."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
from engine_kit import assert_says, read, refusal, word_count

from mrlab import CombineTextInputFormat, InlineText, Job, NLineInputFormat, TextInputFormat

POEM = "床前 明月\r\n\r\nlight\u0a0a 上\r\n"
LINES = ["床前 明月", "", "light\u0a0a 上"]
FORMATS = pytest.mark.parametrize("format", [TextInputFormat, NLineInputFormat, CombineTextInputFormat])


@FORMATS
@pytest.mark.parametrize("stated", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_bom_wins_over_the_stated_encoding(format, stated, saved):
    data = ("\ufeff" + POEM).encode(saved)
    records = sorted(read(InlineText(data), format(encoding=stated, max_split_size=7)))
    assert [line for _, line in records] == LINES
    assert [offset for offset, _ in records] == [
        0,
        *(len(("\ufeff" + POEM[:n]).encode(saved)) for n in (7, 9)),
    ]


def test_files_of_one_folder_may_differ():
    files = {
        "a.txt": "茶 tea".encode("utf-16"),
        "b.txt": "茶",
        "c.gz": gzip.compress("茶\r\n".encode("utf-16")),
    }
    assert word_count.run(InlineText(files)).records() == [("tea", 1), ("茶", 3)]


def archive(kind):
    data = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(data, "w") as zipped:
            zipped.writestr("a.txt", "oak elm")
    else:
        with tarfile.open(fileobj=data, mode=f"w:{kind}") as tar:
            tar.addfile(tarfile.TarInfo("a.txt"))
    return data.getvalue()


@FORMATS
@pytest.mark.parametrize(
    "name, data, cause",
    [
        ("trees.zip", archive("zip"), "zip archive"),
        ("trees.tar", archive(""), "tar archive"),
        ("trees.tar.bz2", archive("bz2"), "tar archive"),
        ("trees.tgz", archive("gz"), "archive"),
        ("trees.xz", lzma.compress(b"oak"), "compressed with xz"),
        ("trees.txt", bz2.compress(b"oak"), "compressed with bzip2"),
        ("trees.txt", "oak\n".encode("utf-16-be"), "UTF-16 with no BOM"),
        ("trees.txt", "elm".encode("utf-16-le"), "UTF-16 with no BOM"),
        ("trees.txt", "橡树\r\n".encode("utf-16-le"), "UTF-16 with no BOM"),
        ("trees.txt", b"oak\r\n" * 20_000 + "榆\r\n".encode("utf-16-le"), "PowerShell"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_text_is_named(format, name, data, cause):
    assert_says(refusal(read, InlineText({name: data}), format()), name, cause)


def test_utf_16_with_no_bom_reads_once_it_is_named():
    source = InlineText(POEM.encode("utf-16-be"))
    assert [line for _, line in read(source, TextInputFormat(encoding="utf-16-be"))] == LINES
    assert "utf-16-le" in refusal(read, source, TextInputFormat(encoding="utf-16"))


def test_zeros_are_still_text_as_a_delimiter_or_one_by_one():
    assert read(InlineText("a\0b\0c\0d\0"), TextInputFormat(delimiter="\0"))[3] == (6, "d")
    assert read(InlineText("name\0age\n"), TextInputFormat()) == [(0, "name\0age")]


@pytest.mark.parametrize("delimiter", [None, "##"])
def test_splits_inside_one_long_line_do_not_each_read_to_its_end(monkeypatch, delimiter):
    from mrlab.io import text_files

    read_chunks, sizes = text_files.read_chunks, []
    noting = lambda *arguments: (sizes.append(len(chunk)) or chunk for chunk in read_chunks(*arguments))  # noqa: E731
    monkeypatch.setattr(text_files, "read_chunks", noting)
    format = TextInputFormat(max_split_size=200_000, delimiter=delimiter)
    job = Job(mapper=lambda offset, line: [(offset, len(line))], input_format=format)
    assert job.run(InlineText("y" * 4_000_000), workers=1).records() == [(0, 4_000_000)]
    assert sum(sizes) < 4 * 4_000_000
