"""SequenceFiles, spelled out byte by byte, and the two programs that pack small files into them."""

import enum
import random
import zlib

import pytest
from engine_kit import SEQUENCE_KINDS, contents, read, refusal

from mrlab import (
    BytesWritable,
    FileInputFormat,
    FileOutputFormat,
    InlineText,
    IntWritable,
    Job,
    Mapper,
    SequenceFileInputFormat,
    SequenceFileOutputFormat,
    Text,
    WholeFileInputFormat,
    read_sequence_file,
    write_sequence_file,
)

MARKER = b"0123456789abcdef"
CLASSES = b"SEQ\x06\x19org.apache.hadoop.io.Text\x20org.apache.hadoop.io.IntWritable"
DEFLATE = b"\x2aorg.apache.hadoop.io.compress.DefaultCodec"
ONE = b"\0\0\0\1"


def written(path, **options):
    write_sequence_file(path, [("a", 1)], types=(Text, IntWritable), sync=MARKER, **options)
    return path.read_bytes()


def test_the_bytes_of_an_uncompressed_file(tmp_path):
    assert written(tmp_path / "a", metadata={"z": "1", "b": "2"}) == (
        CLASSES + b"\0\0" + b"\0\0\0\2\1b\x012\1z\x011" + MARKER + b"\0\0\0\6" + b"\0\0\0\2" + b"\1a" + ONE
    )


def test_the_bytes_of_a_compressed_record(tmp_path):
    value = zlib.compress(ONE)
    assert written(tmp_path / "a", compression="record") == (
        CLASSES
        + b"\1\0"
        + DEFLATE
        + bytes(4)
        + MARKER
        + (2 + len(value)).to_bytes(4)
        + b"\0\0\0\2\1a"
        + value
    )


def test_the_bytes_of_a_block(tmp_path):
    columns = b"".join(
        bytes([len(packed)]) + packed for packed in map(zlib.compress, [b"\2", b"\1a", b"\4", ONE])
    )
    assert written(tmp_path / "a", compression="block") == (
        CLASSES + b"\1\1" + DEFLATE + bytes(4) + MARKER + b"\xff" * 4 + MARKER + b"\1" + columns
    )


@pytest.mark.parametrize("compression, codec", SEQUENCE_KINDS)
def test_what_is_written_is_read_back(tmp_path, compression, codec):
    rng = random.Random(0)
    sizes = [0, 1, 123, 124, 218_418, 261_096, 2**18 - 4, 600_000]  # Around each codec's chunk size.
    records = [("键" * (size % 200), (rng.randbytes(999) * 601)[:size]) for size in sizes]
    for some in records, []:
        write_sequence_file(tmp_path / "a.gz", some, compression=compression, codec=codec, overwrite=True)
        assert list(read_sequence_file(tmp_path / "a.gz")) == some
        assert sorted(read(tmp_path, SequenceFileInputFormat(max_split_size=1))) == sorted(some)


def test_each_file_gets_a_new_marker():
    job = Job(output_format=SequenceFileOutputFormat(), reducers=2)
    assert len({part.read_bytes() for part in job.run(InlineText("")).parts}) == 2


def test_an_unknown_class_comes_as_raw_bytes(tmp_path):
    (tmp_path / "a").write_bytes(written(tmp_path / "a").replace(b"IntWritable", b"OwnWritable"))
    assert (
        list(read_sequence_file(tmp_path / "a")) == read(tmp_path, SequenceFileInputFormat()) == [("a", ONE)]
    )
    assert list(read_sequence_file(tmp_path / "a", types=(Text, IntWritable))) == [("a", 1)]


@pytest.mark.parametrize(
    "options, phrase",
    [
        ({"compression": "gzip"}, "'block'"), ({"codec": "zip"}, "gzip"), ({"sync": b"short"}, "16 bytes"),
        ({"metadata": {"n": 1}}, "str"), ({"metadata": ["n"]}, "str"), ({"sync_interval": "1"}, "sync_interval"),
        ({"compression": "block", "block_size": None}, "block_size"),
    ],
    ids=str,
)  # fmt: skip
def test_bad_options(tmp_path, options, phrase):
    assert phrase in refusal(write_sequence_file, tmp_path / "a", [("a", 1)], **options)
    assert phrase in refusal(
        lambda: Job(output_format=SequenceFileOutputFormat(**options)).run(InlineText("a"))
    )


FILES = {
    "a.txt": b"ant\nbee\n",
    "empty": b"",
    "photo.gz": bytes(range(256)),
    "数据.txt": "分区".encode("gbk"),
}


def test_packing_small_files_with_an_input_format_of_ones_own():
    class PackageInputFormat(FileInputFormat):
        def is_splitable(self, path):
            return False

        def create_record_reader(self, split, context):
            yield split.path.name, split.path.read_bytes()

    job = Job(input_format=PackageInputFormat(max_split_size=2), output_format=SequenceFileOutputFormat())
    run = job.run(InlineText(FILES))
    assert sorted(contents(run.output)) == ["_SUCCESS", "part-r-00000"]
    assert list(read_sequence_file(run.output / "part-r-00000")) == list(FILES.items())
    assert run.types == (Text, BytesWritable)


def test_packing_small_files_with_a_mapper_that_counts_them():
    class Files(enum.Enum):
        FILENUM = 1

    class NameFiles(Mapper):
        def setup(self):
            self.name = str(self.context.split.path)

        def map(self, key, content):
            self.context.counter(Files.FILENUM).increment()
            self.context.counter("FileNameList", self.name).increment(1)
            yield self.name, content

    source = InlineText(FILES)
    run = Job(
        input_format=WholeFileInputFormat(),
        mapper=NameFiles,
        output_format=SequenceFileOutputFormat(),
        conf={"mapreduce.job.reduces": "2"},
    ).run(source)
    expected = [(str(source.folder / name), content) for name, content in FILES.items()]
    assert sorted(contents(run.output)) == ["_SUCCESS", "part-r-00000", "part-r-00001"]
    assert sorted(pair for part in run.parts for pair in read_sequence_file(part)) == expected
    assert run.counters[Files.FILENUM] == run.counters["Files", "FILENUM"] == 4
    assert run.counters.groups()["FileNameList"] == {path: 1 for path, _ in expected}


def test_an_output_format_of_ones_own():
    class Arrows(FileOutputFormat):
        def write(self, file, records, context):
            file.write(b"#\n" + "".join(f"{key}->{value}\n" for key, value in records).encode())

    run = Job(output_format=Arrows(extension=".txt"), reducers=2).run(InlineText("ant"))
    assert contents(run.output) == {
        "_SUCCESS": b"",
        "part-r-00000.txt": b"#\n0->ant\n",
        "part-r-00001.txt": b"#\n",
    }
