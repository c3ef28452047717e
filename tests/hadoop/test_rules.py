"""The examples of docs/rules.md, which were worked out by hand, hold in mrlab and in real Hadoop."""

import json
import re
from pathlib import Path

import pytest
from hadoop_cases import MAX_SPLIT, REDUCES, case
from launcher import can_run_hadoop
from needs import need
from record_hadoop import ask_hadoop

import mrlab
from mrlab import InlineText, Job, LongWritable, Text

PAGE = Path(__file__).parents[2] / "docs" / "rules.md"
HADOOPS_FORMATS = {"Text": "text", "NLine": "nline", "CombineText": "combine", "FixedLength": "fixed"}
HADOOPS_SETTINGS = {
    "block_size": "fs.local.block.size",
    "max_split_size": MAX_SPLIT,
    "min_split_size": "mapreduce.input.fileinputformat.split.minsize",
    "lines_per_split": "mapreduce.input.lineinputformat.linespermap",
    "delimiter": "textinputformat.record.delimiter",
    "record_length": "fixedlengthinputformat.record.length",
}


def examples():
    """Each row of each table, by the names of its columns."""
    for table in re.findall(r"(?m)(?:^\|.*\n)+", PAGE.read_text("utf-8")):
        names, _, *rows = (line[2:-2].split(" | ") for line in table.replace("`", "").splitlines())
        yield from (dict(zip(names, row, strict=True)) for row in rows)


def each_with(column):
    rows = [row for row in examples() if column in row]
    assert rows
    return pytest.mark.parametrize("row", rows, ids=name_of)


def name_of(row):
    return f"example{list(examples()).index(row)}"


def files_of(row):
    contents = eval(f"[{row.get('Files') or row['File sizes']}]")
    texts = ("x" * content if isinstance(content, int) else content for content in contents)
    return {name: text.encode() for name, text in zip("abcd", texts)}


def format_of(row):
    name, _, options = row["Format"].partition("(")
    return name, eval(f"dict({options}")


def our_job(row):
    name, options = format_of(row)
    return Job(input_format=getattr(mrlab, f"{name}InputFormat")(**options), reducers=0)


def hadoops_job(row):
    if "Key" in row:
        key = eval(row["Key"])
        conf = {"case.key.type": "Text" if isinstance(key, str) else "LongWritable", REDUCES: 5}
        return case("count-keys", {"a": f"{key}\n".encode()}, conf)
    name, options = format_of(row)
    conf = {HADOOPS_SETTINGS[option]: value for option, value in options.items()}
    return case("identity", files_of(row), conf | {REDUCES: 0}, HADOOPS_FORMATS[name])


def keys_by_split(splits, parts):
    """Part files are numbered from the longest split to the shortest."""
    tasks = sorted(splits, key=lambda split: -int(split.partition("+")[2]))
    lines = (parts[tasks.index(split)].read_bytes().splitlines() for split in splits)
    return " ".join(str([int(line.split(b"\t")[0]) for line in some]) for some in lines)


@each_with("Splits")
def test_splits(row):
    assert " ".join(map(repr, our_job(row).splits(InlineText(files_of(row))))) == row["Splits"]


@each_with("Keys read from each")
def test_who_reads_a_record(row):
    parts = our_job(row).run(InlineText(files_of(row))).parts
    assert keys_by_split(row["Splits"].split(), parts) == row["Keys read from each"]


@each_with("Hash")
def test_bytes_hash_and_partition(row):
    key = eval(row["Key"])
    writable = Text if isinstance(key, str) else LongWritable
    assert writable.to_bytes(key).hex(" ") == row["Bytes"]
    assert writable.hash_code(key) == int(row["Hash"])
    assert mrlab.HashPartitioner()(key, None, 5) == int(row["Partition, of 5"])


@each_with("Spills")
def test_spills_and_counters(row):
    def add(word, counts):
        yield word, sum(counts)

    run = Job(
        mapper=lambda offset, line: [(line, 1)],
        combiner={"yes": add, "no": None}[row["Combiner"]],
        sort_buffer=int(row["Buffer"]),
        merge_factor=int(row["F"]),
    ).run(InlineText("owl\n" * int(row["Records"])))
    assert len(run.trace.maps[0].spills) == int(row["Spills"])
    for counter in "COMBINE_INPUT_RECORDS", "SPILLED_RECORDS", "REDUCE_SHUFFLE_BYTES":
        assert run.counters[counter] == eval(row[counter]), counter


def test_a_record_larger_than_the_buffer_meets_the_combiner_only_at_the_merge():
    def stamp(word, stamps):
        yield word, max(stamps) + 1

    job = Job(mapper=lambda offset, line: [(line, 0)], combiner=stamp, sort_buffer=140)
    large = "x" * 200
    assert dict(job.run(InlineText(f"a\n{large}\n")).records()) == {"a": 1, large: 0}
    assert dict(job.run(InlineText(f"a\n{large}\nb\n")).records()) == {"a": 2, "b": 2, large: 1}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    need(can_run_hadoop(), "Real Hadoop needs a JDK 17 or later and pyspark.")
    # Hadoop's buffer is at least 1 MiB, so it cannot run the examples of spills.
    cases = {name_of(row): hadoops_job(row) for row in examples() if "Spills" not in row}
    ask_hadoop(cases, root := tmp_path_factory.mktemp("rules"))
    return root


@each_with("Splits")
def test_hadoop_splits_and_reads_as_the_page_says(answers, row):
    folder = answers / name_of(row)
    splits = [
        ", ".join(f"{name}:{start}+{length}" for name, start, length in pieces)
        for pieces in json.loads((folder / "expected.json").read_bytes())["splits"]
    ]
    form = "[{}]" if row["Format"].startswith("Combine") else "{}"
    assert " ".join(map(form.format, splits)) == row["Splits"]
    if "Keys read from each" in row:
        assert keys_by_split(splits, sorted(folder.glob("expected/part-*"))) == row["Keys read from each"]


@each_with("Hash")
def test_hadoop_partitions_as_the_page_says(answers, row):
    filled = [part.name for part in (answers / name_of(row)).glob("expected/part-*") if part.stat().st_size]
    assert filled == [f"part-r-0000{row['Partition, of 5']}"]
