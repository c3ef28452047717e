"""Jobs on two executor processes of a real Spark, against the same jobs run locally."""

import decimal
import importlib
import ipaddress
import os
import random
import sys
from typing import NamedTuple

import pandas as pd
import psutil
import pytest
from commands import make_tree, tree
from needs import need
from quick_spark import use_quick_spark

from mrlab import (
    InlineText,
    Input,
    IntWritable,
    Job,
    Mapper,
    MRLabError,
    MultipleOutputs,
    Reducer,
    SequenceFileInputFormat,
    SequenceFileOutputFormat,
    Text,
    TextInputFormat,
)
from mrlab.streaming import streaming_job


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    need(os.name == "posix", "on Windows Spark needs winutils.exe")
    with pytest.MonkeyPatch.context() as patch:
        use_quick_spark(patch, tmp_path_factory.mktemp("spark"))
        from pyspark.sql import SparkSession

        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {"spark.ui.enabled": False, "spark.task.maxFailures": 2, "spark.log.level": "OFF"}
        settings["spark.locality.wait"] = 0  # Or a task waits seconds for the executor that has its input.
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    rng = random.Random(0)
    lines = [" ".join(f"词{rng.randrange(40_000)}" for _ in range(10)) for _ in range(9000)]
    files = {"a.txt": "\n".join(lines[:8000]), "b.txt": "\n".join(lines[8000:]), "empty.txt": ""}
    return make_tree(tmp_path_factory.mktemp("books"), files)


def word_count():
    """Defined in here, as in a notebook, so that they travel by value: workers cannot import this file."""

    def words(offset, line):
        for word in line.split():
            yield word, 1

    def add(word, counts):
        yield word, sum(counts)

    return Job(mapper=words, combiner=add, reducer=add, reducers=3)


def variant(name):
    class Entry(NamedTuple):
        first: str
        length: int

    def entries(offset, line):
        yield Entry(line[:2], len(line)), offset

    count = word_count()
    return {
        "count": count,
        "spills": count.replace(sort_buffer=200_000, merge_factor=2, map_output_codec="gzip"),
        "map-only": count.replace(reducers=0),
        "order of values": Job(
            mapper=lambda offset, line: [(word, offset) for word in line.split()],
            input_format=TextInputFormat(max_split_size=400_000),
        ),
        "composite": Job(mapper=entries, reducers=2, output_format=SequenceFileOutputFormat(sync=b"s" * 16)),
        "empty partitions": Job(mapper=lambda offset, line: [("one key", 1)], reducers=3),
        "no pairs": Job(mapper=lambda offset, line: [], reducers=2),
        "streaming": streaming_job(mapper=[sys.executable, "-c", "print(len(open(0, 'rb').read()))"]),
    }[name]


@pytest.mark.parametrize(
    "name",
    [
        "count",
        "spills",
        "map-only",
        "order of values",
        "composite",
        "empty partitions",
        "no pairs",
        "streaming",
    ],
)
def test_parts_counters_and_records_equal_the_local_runs(spark, books, tmp_path, name):
    job = variant(name)
    local, remote = job.run(books), job.run(books, tmp_path / "out", engine=spark)
    assert tree(remote.output) == tree(local.output)
    assert remote.counters == local.counters
    assert remote.records() == local.records()
    assert os.listdir(tmp_path) == ["out"]


def test_spark_and_mrlab_read_each_others_dicts(spark, tmp_path):
    pairs = [("a", {}), ("b", {"size": 7, "far": 2**40, "词": 0.5}), ("c", {1: None, 2: {"on": True}})]
    spark.sparkContext.parallelize(pairs, 2).saveAsSequenceFile(str(tmp_path / "saved"))
    job = Job(input_format=SequenceFileInputFormat(), output_format=SequenceFileOutputFormat())
    run = job.run(tmp_path / "saved", engine=spark)
    assert run.records() == pairs
    assert spark.sparkContext.sequenceFile(str(run.output)).collect() == pairs


def test_this_cluster_listens_on_loopback_only(spark):
    Job().run(InlineText("a"), engine=spark)
    javas = [child for child in psutil.Process().children(recursive=True) if child.name() == "java"]
    sockets = [one for java in javas for one in java.net_connections()]
    addresses = {one.laddr.ip.removeprefix("::ffff:") for one in sockets if one.status == "LISTEN"}
    assert addresses and all(ipaddress.ip_address(address).is_loopback for address in addresses)


def test_a_folder_with_no_files_still_gives_parts(spark, tmp_path):
    run = word_count().run(tmp_path, engine=spark.sparkContext)
    assert [part.read_bytes() for part in run.parts] == [b""] * 3


def test_spark_retries_a_task_that_fails_once_and_it_counts_once(spark):
    driver = os.getpid()

    class Words(Mapper):
        def map(self, offset, line):
            assert os.getpid() != driver
            self.context.counter("lines", "read").increment()
            yield from ((word, 1) for word in line.split())
            if self.context.attempt == 0 and self.context.path.name == "a":
                raise OSError("a bad disk")

    class Add(Reducer):
        def reduce(self, word, counts):
            if self.context.attempt == 0:
                os._exit(1)
            yield word, sum(counts)

    text = InlineText({"a": "to be or", "b": "not to"})
    run = Job(mapper=Words, reducer=Add).run(text, engine=spark, fail="m_000001")
    assert run.parts[0].read_bytes() == b"be\t1\nnot\t1\nor\t1\nto\t2\n"
    assert (run.counters["lines", "read"], run.counters["MAP_OUTPUT_RECORDS"]) == (2, 5)
    assert [len(task.failures) for task in run.trace.maps] == [1, 1]


def test_a_task_that_always_fails_gives_the_usual_error_and_no_output(spark, tmp_path):
    def numbers(offset, line):
        yield int(line), 1

    with pytest.raises(MRLabError, match=r"(?s)invalid literal.*offset 2.*yield int\(line\), 1") as caught:
        Job(mapper=numbers).run(InlineText("1\nx"), tmp_path / "out", engine=spark)
    assert isinstance(caught.value.__cause__, ValueError)
    assert os.listdir(tmp_path) == []


def test_a_relative_path_starts_from_the_drivers_folder_of_the_moment(spark, tmp_path, monkeypatch):
    def read(name):
        with open(name, encoding="utf-8") as file:
            return file.read()

    job = Job(
        mapper=lambda offset, line: [(line, read("m"))], reducer=lambda key, values: [(*values, read("r"))]
    )
    for week in "1", "2":
        monkeypatch.chdir(make_tree(tmp_path / week, {"in": "a", "m": f"map {week}", "r": f"reduce {week}"}))
        assert job.run("in", "out", engine=spark).records() == [(f"map {week}", f"reduce {week}")]


def test_every_stage_may_read_a_broadcast_variable(spark):
    prices, rate = spark.sparkContext.broadcast({"tea": 3, "jam": 5}), spark.sparkContext.broadcast(10)
    job = Job(
        mapper=lambda offset, line: [(line, prices.value[line])],
        reducer=lambda item, costs: [(item, sum(costs) * rate.value)],
        reducers=2,
    )
    for _ in range(2):
        assert sorted(job.run(InlineText("tea\njam\ntea"), engine=spark).records()) == [
            ("jam", 50),
            ("tea", 60),
        ]


def test_decimals_round_as_in_the_driver(spark):
    job = Job(mapper=lambda offset, line: [(line, str(decimal.Decimal(2) / 3))])
    with decimal.localcontext(prec=3, rounding=decimal.ROUND_DOWN):
        assert job.run(InlineText("a"), engine=spark).records() == [("a", "0.666")]


def test_tasks_that_disagree_on_types_are_an_error(spark):
    job = Job(mapper=lambda offset, line: [("key", 1 if line == "a" else 1.5)])
    with pytest.raises(MRLabError, match="Type mismatch between tasks"):
        job.run(InlineText({"a": "a", "b": "b"}), engine=spark)


@pytest.mark.parametrize(
    "hidden, message", [("in", "cannot see the input"), ("disk", "cannot see the output")]
)
def test_storage_that_workers_cannot_see_is_named(spark, tmp_path, monkeypatch, hidden, message):
    make_tree(tmp_path, {"in/a": "word", "disk": None})
    collect = type(spark.sparkContext.emptyRDD()).collect

    def collect_while_hidden(rdd):
        (tmp_path / hidden).rename(tmp_path / "elsewhere")
        try:
            return collect(rdd)
        finally:
            (tmp_path / "elsewhere").rename(tmp_path / hidden)

    monkeypatch.setattr(type(spark.sparkContext.emptyRDD()), "collect", collect_while_hidden)
    with pytest.raises(
        MRLabError, match=f"^The Spark worker on .* {message}.*storage that every worker sees"
    ):
        word_count().run(tmp_path / "in", tmp_path / "disk/out", engine=spark)
    assert os.listdir(tmp_path / "disk") == []


def test_a_module_that_workers_lack_is_named(spark, tmp_path, monkeypatch):
    installed = make_tree(tmp_path / "site-packages", {"only_here.py": "def same(k, v):\n    yield k, v"})
    monkeypatch.syspath_prepend(installed)  # A module of the user's own would be sent along.
    with pytest.raises(MRLabError, match="(?s)No module named 'only_here'.*PYSPARK_PYTHON"):
        Job(mapper=importlib.import_module("only_here").same).run(InlineText("a"), engine=spark)


@pytest.mark.parametrize("compression", ["none", "record", "block"])
def test_spark_reads_our_sequence_files(spark, tmp_path, compression):
    format = SequenceFileOutputFormat(compression=compression)
    run = (
        word_count()
        .replace(output_format=format, output_types=(Text, IntWritable))
        .run(InlineText("词 a 词"), tmp_path / "my counts")
    )
    assert sorted(spark.sparkContext.sequenceFile(str(run.output)).collect()) == [("a", 1), ("词", 2)]


@pytest.mark.parametrize("codec", [None, "org.apache.hadoop.io.compress.SnappyCodec"])
def test_we_read_sparks_sequence_files(spark, tmp_path, codec):
    pairs = [("a", 1.5), ("b", -2.0), ("词", 1e9)]
    spark.sparkContext.parallelize(pairs, 2).saveAsSequenceFile((tmp_path / "saved").as_uri(), codec)
    assert Job(input_format=SequenceFileInputFormat()).run(tmp_path / "saved").records() == pairs


def test_an_engine_that_is_not_spark_is_refused():
    with pytest.raises(MRLabError, match="SparkSession or SparkContext"):
        Job().run(InlineText("a"), engine="spark")


def test_a_browser_is_told_in_one_line_that_it_has_no_spark(monkeypatch):
    text = InlineText("a")
    with monkeypatch.context() as patch, pytest.raises(MRLabError, match="^Spark .* browser [^\\n]*$"):
        patch.setattr(sys, "platform", "emscripten")
        Job().run(text, engine=object())


def test_inputs_side_files_and_named_outputs(spark):
    class Greet(Mapper):
        def map(self, offset, line):
            yield line, self.context.files["word"].read_text()

    frame = pd.DataFrame({"who": ["ann", "bo"], "born": pd.to_datetime(["2001-02-03", None])})
    inputs = [Input(InlineText("bo\ncy"), Greet), Input(frame, lambda index, row: [(row.who, str(row.born))])]
    by_name = MultipleOutputs(lambda who, text: f"people/{who}")
    job = Job(files=InlineText({"word": "hello"}), output_format=by_name)
    run = job.run(inputs, engine=spark, fail="r_000000")
    assert {
        part.relative_to(run.output).as_posix(): sorted(part.read_text().splitlines()) for part in run.parts
    } == {
        "people/ann-r-00000": ["ann\t2001-02-03 00:00:00"],
        "people/bo-r-00000": ["bo\tNone", "bo\thello"],
        "people/cy-r-00000": ["cy\thello"],
    }
    assert sorted(path.name for path in run.output.iterdir()) == ["_SUCCESS", "people"]
