"""Expected results are worked out from Hadoop's Streaming guide, and its examples are run as they stand."""

import gzip
import json
import os
import shutil
import sys
import tarfile

import psutil
import pytest
from commands import make_tree, mrlab, mrlab_here, tree

from mrlab import (
    CombineTextInputFormat,
    FloatWritable,
    InlineRecords,
    InlineText,
    MRLabError,
    NLineInputFormat,
    read_sequence_file,
    write_sequence_file,
)
from mrlab.streaming import streaming_job

SCRIPTS = {
    "mapper.py": """#!/usr/bin/env python3\r
import sys
for line in sys.stdin:
    print("reporter:counter:Words,lines,1", file=sys.stderr)
    for word in line.split():
        print(word, 1, sep="\\t")
""",
    "reducer.py": """import itertools, sys
for word, rows in itertools.groupby((line.split("\\t") for line in sys.stdin), lambda row: row[0]):
    print(word, sum(int(count) for _, count in rows), sep="\\t")
""",
    "cat.py": "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())",
}
ADDRESSES = "11.12.1.2\n11.14.2.3\n11.11.4.1\n11.12.1.1\n11.14.2.2\n"
FIELDS = "stream.num.map.output.key.fields"
LIBRARY = "org.apache.hadoop.mapred.lib."


@pytest.fixture(autouse=True)
def beside_the_scripts(tmp_path, monkeypatch):
    monkeypatch.chdir(make_tree(tmp_path, SCRIPTS | {"in/a": "a b a\n", "in/b": "词 a", "ip": ADDRESSES}))


def python(code):
    return [sys.executable, "-c", "import os, sys\n" + code]


def parts(tmp_path):
    return [
        content.decode() for name, content in sorted(tree(tmp_path / "out").items()) if name != "_SUCCESS"
    ]


@pytest.mark.parametrize("workers", [1, 2])
def test_word_count_from_the_command_line(tmp_path, workers):
    line = "-input in/a,in/b -output out -mapper mapper.py -combiner ./reducer.py -numReduceTasks 2 -reducer"
    done = mrlab("streaming", *line.split(), "python reducer.py", "--workers", workers)
    # The hashes of Text a, b and 词 are 128, 129 and 29791 - 24*961 - 81*31 - 115 = 4101.
    assert tree(tmp_path / "out") == {
        "_SUCCESS": b"",
        "part-00000": b"a\t3\n",
        "part-00001": "b\t1\n词\t1\n".encode(),
    }
    assert {"lines=2", "COMBINE_INPUT_RECORDS=5", "COMBINE_OUTPUT_RECORDS=4"} <= set(done.stdout.split())
    assert done.stderr == ""


def test_the_guides_partitioner_example(tmp_path):
    line = f"""-D stream.map.output.field.separator=. -D stream.num.map.output.key.fields=4
        -D map.output.key.field.separator=. -D mapreduce.partition.keypartitioner.options=-k1,2
        -D mapreduce.job.reduces=12 -input ip -output out -mapper cat.py -reducer cat.py
        -partitioner {LIBRARY}KeyFieldBasedPartitioner"""
    assert mrlab_here("streaming", *line.split()).stderr == ""
    found = sorted(part.split() for part in parts(tmp_path) if part)
    assert found == [["11.11.4.1"], ["11.12.1.1", "11.12.1.2"], ["11.14.2.2", "11.14.2.3"]]


def test_the_guides_comparator_example(tmp_path):
    line = f"""-D mapreduce.job.output.key.comparator.class={LIBRARY}KeyFieldBasedComparator
        -D stream.map.output.field.separator=. -D stream.num.map.output.key.fields=4
        -D mapreduce.map.output.key.field.separator=. -D mapreduce.partition.keycomparator.options=-k2,2nr
        -input ip -output out -mapper cat.py -reducer cat.py"""
    mrlab_here("streaming", *line.split())
    # The guide has each tie the other way round: Hadoop's sort is not stable.
    assert parts(tmp_path) == ["11.14.2.2\t\n11.14.2.3\t\n11.12.1.1\t\n11.12.1.2\t\n11.11.4.1\t\n"]


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("-input in -mapper cat.py -reducer NONE", ["a b a\t\n", "词 a\t\n"]),
        (f"-input in/a -mapper {LIBRARY}IdentityMapper -reducer cat.py", ["0\ta b a\n"]),
        (f"-input in/a -mapper cat.py -inputformat {LIBRARY}NLineInputFormat", ["0\ta b a\n"]),
        ("-input in/a -mapper cat.py -D stream.map.input.ignoreKey=false", ["0\ta b a\n"]),
        (
            "-input in/a -mapper cat.py -inputformat KeyValueTextInputFormat "
            "-D key.value.separator.in.input.line=b -jobconf stream.map.input.field.separator=::",
            ["a :: a\t\n"],
        ),
        ("-input gbk --encoding gbk -mapper cat.py", ["词\t\n"]),
    ],
)
def test_what_a_mapper_is_given(tmp_path, flags, expected):
    make_tree(tmp_path, {"gbk": "词".encode("gbk")})
    mrlab_here("streaming", "-output", "out", *flags.split())
    assert parts(tmp_path) == expected


def test_other_outputs_keep_the_old_names():
    line = "streaming -input in/a -output seq -mapper mapper.py -outputformat SequenceFileOutputFormat"
    mrlab_here(*line.split())
    assert list(read_sequence_file("seq/part-00000")) == [("a", "1"), ("a", "1"), ("b", "1")]
    line = """streaming -input seq -inputformat SequenceFileAsTextInputFormat -mapper cat.py -reducer reducer.py
        -output zip -D mapred.output.compress=true
        -D mapred.output.compression.codec=org.apache.hadoop.io.compress.GzipCodec"""
    mrlab_here(*line.split())
    mrlab_here(*line.split(), "--overwrite")
    with gzip.open("zip/part-00000.gz") as file:
        assert file.read() == b"a\t2\nb\t1\n"


@pytest.mark.parametrize(
    "flags, code, message",
    [
        ("-archives ip -mapper cat.py", 1, "Cannot unpack"),
        ("-archives in/a#x -files in/b#x", 1, "both called"),
        ("-files hdfs://cluster/ip#x", 1, 'scheme "hdfs"'),
        ("-D a=${a}", 1, "name itself"),
        ("-lazyOutput", 2, "-lazyOutput"),
        ("-conf site.xml", 2, "-conf"),
        ("-inputreader x", 2, "-inputreader"),
        ("-cmdenv oops", 2, "KEY=VALUE"),
        ("-cmdenv A=1 B=2", 2, "B=2"),
        ("-inputformat com.example.TextInputFormat", 1, "class not found"),
        ("-partitioner Mine", 1, "class not found"),
        ("-mapper mapper.py -reducer aggregate", 1, "keys such as LongValueSum:"),
        ("-numReduceTasks two", 1, "number"),
        ("-mapper missing.py", 1, "Cannot run program 'missing.py'"),
        ("-mapper ip", 1, "Cannot run program `ip`"),
        ("-files missing", 1, "does not exist"),
        ("-files ip#../up", 1, "cannot be called"),
        ("-files in/a#x,in/b#x", 1, "cannot be called"),
        ("-D stream.map.input=typedbytes", 1, "no Streaming setting"),
        ("-D stream.num.reduce.output.fields=2", 1, "Did you mean stream.num.reduce.output.key.fields?"),
        ("-D stream.num.map.output.key.fields=0", 1, "1 or more"),
        ("-D mapreduce.partition.keypartitioner.option=-k1", 1, "Did you mean"),
    ],
)
def test_what_cannot_be_followed_is_an_error(flags, code, message):
    done = mrlab_here("streaming", "-input", "in", "-output", "out", *flags.split(), code=code)
    assert message in done.stderr.split("error:")[-1] and not os.path.exists("out")


def test_an_empty_path_such_as_an_unset_variable_is_an_error():
    assert "does not exist" in mrlab_here("streaming", "-input", "", "-output", "out", code=1).stderr


def test_options_whose_class_is_not_named_are_shown_as_ignored():
    job = streaming_job(conf={"mapreduce.partition.keycomparator.options": "-r"})
    assert job.ignored == ["mapreduce.partition.keycomparator.options"]


def test_there_is_no_shell():
    with pytest.raises(MRLabError, match="no shell"):
        streaming_job(mapper="python cat.py | sort")
    job = streaming_job(mapper="""python -c "import sys; print(sys.argv[1:])" '|' '$HOME *'""")
    assert job.run("in/a").records() == [("['|', '$HOME *']", "")]


@pytest.mark.parametrize(
    "written, conf, pairs",
    [
        (b"a\t1\t2\nb\n", {}, [("a", "1\t2"), ("b", "")]),
        (b"a\t1\r\nb\t\rc\t3", {}, [("a", "1"), ("b", ""), ("c", "3")]),
        (b"\n\t\na\x0cb\t1\n", {}, [("", ""), ("", ""), ("a\x0cb", "1")]),
        (b"a::b::c\nd::e\n", {"stream.map.output.field.separator": "::"}, [("a", "b::c"), ("d", "e")]),
        (b"a\tb\tc\td\ne\tf\n", {"stream.num.map.output.key.fields": 2}, [("a\tb", "c\td"), ("e\tf", "")]),
    ],
)
def test_how_lines_are_cut_into_pairs(written, conf, pairs):
    job = streaming_job(mapper=python(f"sys.stdout.buffer.write({written})"), reducers=0, conf=conf)
    assert job.run("in/a").records() == pairs


@pytest.mark.parametrize(
    "text, conf, totals",
    [
        ("x\t7\tmay\t2\nx\t7\tjune\t3\n", {FIELDS: 3}, "x\t7\tjune\t6\nx\t7\tmay\t4\n"),
        ("x.7.2\nx.8.3\n", {FIELDS: 2, "stream.map.output.field.separator": "."}, "x.7\t4\nx.8\t6\n"),
        ("x\t2\ny\t3\n", {"stream.num.reduce.output.key.fields": 2}, "x\t4\t\ny\t6\t\n"),
        ("x\nx\ty\t3\n", {FIELDS: 2}, "x\t2\nx\ty\t6\n"),
    ],
)
def test_a_combiner_keeps_its_keys_whole(text, conf, totals):
    add = python(
        "import itertools\n"
        "rows = (line[:-1].rsplit('\\t', 1) for line in sys.stdin)\n"
        "for key, some in itertools.groupby(rows, lambda row: row[0]):\n"
        "    print(key, sum(int(count or 1) for _, count in some), sep='\\t')"
    )
    job = streaming_job(mapper="cat.py", combiner=add, reducer=add, conf=conf)
    run = job.run(InlineText({"a": text, "b": text}))
    assert run.parts[0].read_bytes().decode() == totals
    assert run.counters["REDUCE_INPUT_GROUPS"] == 2


def test_scripts_read_a_pipe():
    tell = python("import stat; print(stat.S_ISFIFO(os.fstat(0).st_mode))")
    assert streaming_job(mapper=tell).run("ip").records() == [("True", "")]
    assert streaming_job(mapper="cat.py", reducer=tell).run("ip").records() == [("True", "")]


@pytest.mark.parametrize(
    "format, line",
    [("SequenceFileInputFormat", "0.1\tA\tB\n"), ("SequenceFileAsTextInputFormat", "0.1\t41 09 42\n")],
)
def test_a_sequence_file_gives_hadoops_text(tmp_path, format, line):
    write_sequence_file("readings", [(0.1, b"A\tB")], types=(FloatWritable, bytes))
    mrlab_here(*f"streaming -input readings -inputformat {format} -mapper cat.py -output out".split())
    assert parts(tmp_path) == [line]


def test_a_reducer_reads_a_float_with_a_floats_digits():
    job = streaming_job(
        mapper=lambda offset, line: [("third", 1 / 3)],
        map_output_types=(str, FloatWritable),
        reducer="cat.py",
    )
    assert job.run("in/a").records() == [("third", "0.33333334")]


def test_settings_are_filled_in_and_an_empty_one_is_unset(monkeypatch):
    monkeypatch.setenv("TERM_NAME", "spring")
    conf = {
        "mapred.job.queue.name": "${env.TERM_NAME} ${year} ${unknown}", "year": 2, "note": "",
        "mapreduce.job.reduces": "${year}", "stream.map.output.field.separator": "",
    }  # fmt: skip
    names = "mapreduce_job_queuename mapred_job_queue_name note"
    job = streaming_job(mapper=python(f"print(*map(os.getenv, {names.split()}), sep='\\t')"), conf=conf)
    assert job.run("ip").records() == [("spring 2 ${unknown}", "spring 2 ${unknown}\tNone")]
    assert job.reducers == 2


def test_a_combined_split_names_its_first_file():
    tell = python("print(os.environ['mapreduce_map_input_file'][-4:], len(list(sys.stdin)))")
    job = streaming_job(mapper=tell, input_format=CombineTextInputFormat())
    assert job.run("in").records() == [("in/a 2", "")]


@pytest.mark.parametrize("kind, name", [("zip", "kit.jar"), ("gztar", "kit.tgz"), ("tar", "kit.tar")])
def test_an_archive_is_a_folder_that_may_hold_the_script(tmp_path, kind, name):
    make_tree(
        tmp_path, {"source/bin/tell.py": "print(open('kit/词').read(), open('a').read(1))", "source/词": "hi"}
    )
    os.rename(shutil.make_archive("made", kind, "source"), name)
    shipping = ["-cacheArchive", f"{name}#kit", "-cacheFile", (tmp_path / "in/b").as_uri() + "#a"]
    line = "streaming -input ip -output out -mapper kit/bin/tell.py"
    assert mrlab_here(*line.split(), *shipping).stderr == ""
    assert parts(tmp_path) == ["hi 词\t\n"]


def test_a_side_files_path_means_what_any_other_does(tmp_path, monkeypatch):
    make_tree(tmp_path, {"lib/deep/x.dat": "", "lib/y.dat": "", "lib/.ipynb_checkpoints/z.dat": ""})
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "in"))
    job = streaming_job(
        mapper=python("print(*sorted(os.listdir()))"),
        files=["lib/**/*.dat", "~/a#first"],
        conf={"mapred.cache.files": "ip,in/b#second"},
    )
    assert job.run("ip").records() == [("first ip second x.dat y.dat", "")]


def test_an_archive_may_not_point_outside_its_folder():
    with tarfile.open("odd.tar", "w") as archive:
        archive.add("ip", "../ip")
    with pytest.raises(MRLabError, match="Cannot unpack .*odd.tar.*outside"):
        streaming_job(mapper="cat.py", archives="odd.tar").run("ip")


@pytest.mark.parametrize(
    "code, advice",
    [
        ("open('in/b')", r"'in/b'\nOnly \['try.py'\] was shipped.*-files"),
        ("import shared", r"'shared'\nOnly .* was shipped.*-files"),
        ("{}['ip']", r"'ip'\n  Stage"),
        ("for n in xrange(3): pass", "Python 2"),
        ("{}.has_key(1)", "Python 2"),
        ("print 'a', 1", "Python 2"),
    ],
)
def test_a_failure_names_its_cause_where_that_is_known(tmp_path, code, advice):
    make_tree(tmp_path, {"code/try.py": code, "code/shared.py": ""})
    with pytest.raises(MRLabError, match=advice):
        streaming_job(mapper="try.py", files="code/try.py").run("ip")


def test_a_browser_is_told_in_one_line_that_it_cannot_stream(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(MRLabError, match="^Streaming .* browser [^\\n]*$"):
        patch.setattr(sys, "platform", "emscripten")
        streaming_job(mapper="cat.py")


def test_the_reducer_has_separators_of_its_own():
    conf = {"stream.reduce.input.field.separator": ",", "stream.reduce.output.field.separator": ","}
    job = streaming_job(mapper=lambda offset, line: [("x,y", 1e7)], reducer="cat.py", conf=conf)
    assert job.run("in/a").records() == [("x", "y,1.0E7")]


def test_typed_input_keeps_its_keys():
    assert streaming_job(mapper="cat.py").run(InlineRecords([(1, b"raw")])).records() == [("1", "raw")]


def test_a_reducer_with_no_input_leaves_an_empty_part():
    run = streaming_job(mapper="mapper.py", reducer=python("print('total')"), reducers=2).run(InlineText("a"))
    assert [part.read_bytes() for part in run.parts] == [b"total\t\n", b""]


def test_the_number_of_maps_is_a_hint_for_the_split_size():
    assert [split.length for split in streaming_job(conf={"mapred.map.tasks": 2}).splits("ip")] == [25, 25]
    job = streaming_job(conf={"mapreduce.job.maps": 2}, input_format=NLineInputFormat())
    assert len(job.splits("ip")) == 5


def test_a_task_finds_its_facts_in_the_environment(tmp_path):
    show = python("import json; print(json.dumps({k.lower(): v for k, v in os.environ.items()}))")
    options = {"cmdenv": {"TOWN": "New York"}, "conf": {"my.top-n": 3}}
    seen = json.loads(streaming_job(mapper=show, **options).run("in/a", fail="m_000000").records()[0][0])
    expected = {
        "town": "New York", "my_top_n": "3", "mapreduce_job_reduces": "1", "mapreduce_task_ismap": "true",
        "mapreduce_map_input_start": "0", "mapreduce_map_input_length": "6", "mapred_task_partition": "0",
    }  # fmt: skip
    assert expected.items() <= seen.items()
    assert seen["map_input_file"] == seen["mapreduce_map_input_file"]
    assert seen["map_input_file"].startswith("file:/") and seen["map_input_file"].endswith("/in/a")
    assert seen["mapreduce_task_attempt_id"].endswith("_m_000000_1")
    seen = json.loads(streaming_job(mapper="mapper.py", reducer=show, reducers=2).run("in/a").records()[1][0])
    assert (seen["mapreduce_task_ismap"], seen["mapreduce_task_partition"]) == ("false", "1")


def test_a_setting_that_a_format_follows_is_in_the_environment_too():
    tell = python(
        "print(os.environ['mapreduce_output_textoutputformat_separator'], os.environ['io_sort_mb'])"
    )
    conf = {"mapred.textoutputformat.separator": ";", "io.sort.mb": 2}
    job = streaming_job(mapper=tell, conf=conf).replace(conf={"mapreduce.task.io.sort.mb": 3})
    assert job.run("ip").records() == [("; 3", "")]


def test_a_reducer_reads_values_of_several_types_under_one_key():
    job = streaming_job(
        mapper=lambda offset, line: [("key", "text"), ("key", 1e7)],
        map_output_types=(str, str | float),
        reducer="cat.py",
    )
    assert job.run("in/a").records() == [("key", "text"), ("key", "1.0E7")]


def test_files_are_copies_in_a_folder_of_the_tasks_own(tmp_path):
    script = "import os\nprint(*sorted(os.listdir()), open('names').read(2), len(os.listdir('in')))"
    make_tree(tmp_path, {"look.py": script + "\nos.remove('names')"})
    line = "streaming -files ip#names,in -file cat.py -input in -output out -mapper"
    mrlab_here(*line.split(), "python look.py")
    assert parts(tmp_path) == ["cat.py in look.py names 11 2\t\n" * 2]
    assert (tmp_path / "ip").exists()


@pytest.mark.parametrize("command", ["code/tell.py", "python code/tell.py", "tell.py"])
def test_a_shipped_script_runs_beside_the_other_shipped_files(tmp_path, command):
    make_tree(tmp_path, {"code/tell.py": "import shared\nprint(shared.WORD)", "lib/shared.py": "WORD = 'hi'"})
    job = streaming_job(mapper=command, files=["code/tell.py", "lib/shared.py"])
    assert job.run("ip").records() == [("hi", "")]


@pytest.mark.skipif(os.name != "posix", reason="needs sh")
def test_a_shell_script_needs_no_chmod_and_may_reopen_standard_error(tmp_path):
    count = "echo reporter:counter:a,b,2 > /dev/stderr\n"
    make_tree(tmp_path, {"bin/up.sh": "#!/bin/sh -e\n" + count * 2 + "tr a-z A-Z"})
    run = streaming_job(mapper="up.sh", reducer="cut -f1", files=["bin/up.sh"]).run("in/a")
    assert (run.records(), run.counters["a", "b"]) == ([("A B A", "")], 4)


def test_standard_error_holds_counters_statuses_and_messages(capsys):
    lines = "reporter:counter:组,a b,5\r\nreporter:counter:组,a b,-2\nreporter:status:busy\nreporter:counter:x\nhello"
    run = streaming_job(mapper=python(f"sys.stderr.buffer.write({lines.encode()})")).run("in/a")
    assert run.counters["组", "a b"] == 3
    assert capsys.readouterr().err == (
        "Cannot parse counter line: reporter:counter:x. Give a group, a name and a whole number, "
        "with no other comma: reporter:counter:GROUP,NAME,1\nhello\n"
    )


@pytest.mark.parametrize("role", ["mapper", "combiner", "reducer"])
def test_a_failing_script_shows_its_standard_error(role):
    job = streaming_job(**{"mapper": "mapper.py", role: python("print('a', flush=True); int('oops')")})
    with pytest.raises(MRLabError, match=f"(?s)failed with code 1.*ValueError.*oops.*Stage: {role}"):
        job.run("in", "out")
    assert not os.path.exists("out")
    assert job.replace(conf={"stream.non.zero.exit.is.failure": "false"}).run("in/a").records() == [("a", "")]


def test_a_combiner_that_breaks_the_order_loses_no_record():
    backwards = python("sys.stdout.writelines(reversed(sys.stdin.readlines()))")
    job = streaming_job(mapper="mapper.py", combiner=backwards, sort_buffer=10**6)
    words = [f"w{number}" for number in range(100_000)]
    run = job.run(InlineText({"a": " ".join(words[::2]), "b": " ".join(words[1::2])}))
    assert sorted(word for word, _ in run.records()) == sorted(words)


def test_a_script_may_leave_its_input_unread():
    first = python("print(sys.stdin.readline().strip())")
    assert streaming_job(mapper=first).run(InlineText("line\n" * 200_000)).records() == [("line", "")]


def test_a_script_may_write_a_lot_before_it_reads(capsys):
    flood = python(
        "sys.stderr.write('noise\\n' * 10**5); print('key\\tvalue\\n' * 10**5, len(sys.stdin.read()))"
    )
    run = streaming_job(mapper=flood).run(InlineText("line\n" * 100_000))
    assert run.records() == [(" 500000", ""), *[("key", "value")] * 10**5]
    assert "[98970 lines left out]" in capsys.readouterr().err


def test_output_that_is_not_utf8_is_an_error_and_the_script_is_stopped():
    before = set(psutil.Process().children())
    with pytest.raises(MRLabError, match="not UTF-8"):
        streaming_job(mapper=python("while True: sys.stdout.buffer.write(b'\\xff\\n')")).run("in/a")
    assert set(psutil.Process().children()) <= before


def test_a_streaming_run_is_traced_and_drawn(tmp_path):
    run = streaming_job(mapper="mapper.py", combiner="reducer.py", reducer="reducer.py", reducers=2).run("in")
    assert run.trace.sources("a") == [(tmp_path / "in/a", 0), (tmp_path / "in/b", 0)]
    run.save_html("job.html")
    assert "词" in (tmp_path / "job.html").read_text("utf-8")
