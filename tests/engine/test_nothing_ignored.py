"""What would silently have no effect is followed or refused, and what is sound is not blamed."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrlab import (
    InlineText,
    IntWritable,
    Job,
    Mapper,
    MRLabError,
    Reducer,
    SequenceFileInputFormat,
    Text,
    read_sequence_file,
    write_sequence_file,
)
from mrlab.io import codecs, sequence_header, sequence_reader


@pytest.mark.parametrize("role, base", [("mapper", Mapper), ("reducer", Reducer)])
@pytest.mark.parametrize(
    "name, hook",
    [
        ("cleanUp", "cleanup"), ("claenup", "cleanup"), ("_cleanup", "cleanup"), ("close", "cleanup"),
        ("mapper_final", "cleanup"), ("setUp", "setup"), ("set_up", "setup"), ("configure", "setup"),
    ],
)  # fmt: skip
def test_a_misnamed_hook_is_refused(role, base, name, hook):
    method = "map" if base is Mapper else "reduce"
    code = type("Mine", (base,), {name: lambda self: None, method: lambda self, key, value: None})
    with pytest.raises(MRLabError, match=f"Mine.{name} would never be called. Name it `{hook}`"):
        Job(**{role: code}).run(InlineText("a"))


def test_a_helper_may_have_any_name():
    class Tidy(Mapper):
        def map(self, offset, line):
            yield from [(word, self.finish()) for word in line.split()]

        def finish(self):
            return 1

        def clean(self, text):
            return text.strip()

        def setup(self):
            pass

        def setup2(self):
            """An earlier try, kept beside the real one."""

    assert Job(mapper=Tidy).run(InlineText("a")).records() == [("a", 1)]


@pytest.mark.parametrize(
    "key",
    [
        "mapred.input.pathFilter.class", "mapreduce.job.map.output.collector.class", "sequencefile.filter.class",
        "mapred.map.runner.class", "mapreduce.output.lazyoutputformat.outputformat", "mapred.input.dir.mappers",
        "mapreduce.input.multipleinputs.dir.formats", "mapreduce.join.keycomparator",
    ],
)  # fmt: skip
def test_a_key_that_names_a_class_is_refused(key):
    with pytest.raises(MRLabError, match=f"cannot follow {key}"):
        Job(conf={key: "org.example.Mine"})


def test_other_keys_about_classes_are_accepted():
    job = Job(
        conf={"school.class": "3B", "mapreduce.job.classloader": "true", "keep.failed.task.files": "true"}
    )
    assert job.ignored == ["mapreduce.job.classloader", "keep.failed.task.files"]


def test_a_real_key_is_not_taken_for_a_slip():
    assert Job(conf={"mapreduce.am.max-attempts": 2}).ignored == ["mapreduce.am.max-attempts"]


def test_the_old_name_of_the_spill_share():
    assert Job(conf={"io.sort.spill.percent": 0.25}).spill_percent == 0.25


@pytest.mark.parametrize("keyword", ["trace", "workers", "output"])
def test_a_keyword_of_run_that_is_given_to_the_job_points_there(keyword):
    with pytest.raises(MRLabError, match=rf"job.run\(..., {keyword}="):
        Job(**{keyword: 1})


def test_a_codec_that_another_thread_is_loading_is_waited_for(tmp_path, monkeypatch):
    """A stand-in for bz2 goes on loading until the second thread has come back, or is plainly waiting."""
    loading, asked = threading.Event(), threading.Event()
    monkeypatch.setattr(sys, "events", (loading, asked), raising=False)
    source = "import sys\nsys.events[0].set()\nsys.events[1].wait(0.2)\nfrom _bz2 import BZ2Compressor\n"
    (tmp_path / "bz2.py").write_text(source, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "bz2", None)  # So that the real one is put back.
    del sys.modules["bz2"]
    compress = codecs.codec_named("bzip2").compress
    with ThreadPoolExecutor() as threads:
        first = threads.submit(compress, b"a")
        loading.wait(60)
        try:
            assert compress(b"a") == first.result()
        finally:
            asked.set()


def complaint(path, **options):
    with pytest.raises(MRLabError) as caught:
        list(read_sequence_file(path, **options))
    assert "damaged" not in str(caught.value).replace(str(path), "")
    return str(caught.value)


def test_text_in_another_encoding_is_named(tmp_path):
    write_sequence_file(path := tmp_path / "a.seq", [("a", "tea"), ("b", "????")], metadata={"by": "!!!!"})
    gbk = "分词".encode("gbk")
    path.write_bytes(path.read_bytes().replace(b"????", gbk).replace(b"!!!!", gbk))
    assert f"not valid UTF-8 at offset {path.stat().st_size - 15}" in complaint(path)  # 4 + 4 + 2 + 5 bytes.
    assert list(read_sequence_file(path, raw=True))[1] == (b"\1b", b"\4" + gbk)
    with pytest.raises(MRLabError, match="not valid UTF-8"):
        Job(input_format=SequenceFileInputFormat()).run(path)


def test_the_wrong_types_are_named(tmp_path):
    write_sequence_file(path := tmp_path / "a.seq", [("a", 2**40)])
    assert "holds LongWritable" in complaint(path, types=(Text, IntWritable))


@pytest.mark.parametrize(
    "module, limit, compression",
    [(sequence_header, "LARGEST_RECORD", None), (codecs, "LARGEST_RECORD", "record"),
     (sequence_reader, "MOST_IN_BLOCK", "block")],
)  # fmt: skip
def test_a_limit_of_mrlabs_is_named(tmp_path, monkeypatch, module, limit, compression):
    write_sequence_file(path := tmp_path / "a.seq", [("a", bytes(200))] * 200, compression=compression)
    monkeypatch.setattr(module, limit, 100)
    assert "mrlab's limit" in complaint(path)
