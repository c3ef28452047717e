"""What Hadoop accepts is read off StreamJob and GenericOptionsParser; the class names are checked in its jars."""

import os
import shlex
import zipfile

import pytest
from commands import make_tree, mrlab_here
from hadoop.launcher import hadoop_jars
from needs import need

from mrlab.streaming.classes import CLASSES, PACKAGE

OLD = "org.apache.hadoop.mapred."
ENDS = "-input in -output out"


@pytest.fixture
def objection(tmp_path, monkeypatch):
    """What is said of Hadoop when these flags are run."""
    copy = "#!/usr/bin/env python\nimport sys\nsys.stdout.write(sys.stdin.read())"
    monkeypatch.chdir(make_tree(tmp_path, {"in": "LongValueSum:a\t1\n", "cat": copy, "x": "", "y": ""}))

    return lambda flags: mrlab_here("streaming", *shlex.split(flags), "--overwrite").stderr


@pytest.mark.parametrize(
    "given, accepted",
    [
        (f"{ENDS} -Dn=1 -files x --workers 1", f"-D n=1 -files x {ENDS}"),
        (f"-files x -files y {ENDS}", f"-files x,y {ENDS}"),
        (f"{ENDS} -file x,y", f"-files x,y {ENDS}"),
        (f"{ENDS} -cacheFile x", f"-files x {ENDS}"),
        (f"-files x y {ENDS} -cmdenv 'A=1 2'", f"-files x,y {ENDS} -cmdenv 'A=1 2'"),
        ("-input=in -output out", ENDS),
        (f"{ENDS} -outputformat TextOutputFormat", f"{ENDS} -outputformat {OLD}TextOutputFormat"),
        (
            f"{ENDS} -inputformat org.apache.hadoop.mapreduce.lib.input.TextInputFormat",
            f"{ENDS} -inputformat {OLD}TextInputFormat",
        ),
        (
            f"-D mapred.output.key.comparator.class=KeyFieldBasedComparator {ENDS} -mapper cat",
            f"-D mapred.output.key.comparator.class={OLD}lib.KeyFieldBasedComparator {ENDS} -mapper cat",
        ),
        (f"{ENDS} -mapper {OLD}lib.IdentityMapper -reducer cat", f"{ENDS} -mapper cat -reducer cat"),
        (
            f"{ENDS} -inputformat KeyValueTextInputFormat -reducer aggregate",
            f"{ENDS} -mapper cat -reducer aggregate -inputformat KeyValueTextInputFormat",
        ),
        (
            f"{ENDS} -mapper cat -outputformat SequenceFileOutputFormat",
            f"{ENDS} -mapper cat -reducer cat -outputformat {OLD}SequenceFileOutputFormat",
        ),
        (
            f"{ENDS} -mapper cat -reducer aggregate -outputformat {OLD}SequenceFileOutputFormat",
            "-D mapreduce.job.output.key.class=org.apache.hadoop.io.Text "
            f"{ENDS} -mapper cat -reducer aggregate -outputformat {OLD}SequenceFileOutputFormat",
        ),
    ],
)
def test_one_line_gives_the_form_that_hadoop_accepts(objection, given, accepted):
    (line,) = objection(given).splitlines()
    assert line.startswith("Hadoop would reject") and line.endswith(
        f"It accepts: mapred streaming {accepted}"
    )
    assert os.path.exists("out/part-00000")
    assert objection(accepted) == ""


@pytest.mark.parametrize(
    "flags",
    [
        "-file x y -jobconf n=1 -cacheFile x#z -cmdenv A=-b",
        "-reducer cat -numReduceTasks 0",
        f"-jobconf c={OLD}lib.KeyFieldBasedComparator -jobconf mapred.output.key.comparator.class=${{c}}",
        "-inputformat KeyValueTextInputFormat -reducer cat",
        f"-mapper cat -reducer NONE -outputformat {OLD}SequenceFileOutputFormat",
    ],
)
def test_nothing_is_said_of_what_hadoop_accepts(objection, flags):
    assert objection(f"{ENDS} {flags}") == ""


def test_each_full_name_is_a_class_of_hadoops():
    need(hadoop_jars(), "needs pyspark's jars")
    with zipfile.ZipFile(next(jar for jar in hadoop_jars() if "client-api" in jar.name)) as jar:
        names = [PACKAGE + name for of_a_kind in CLASSES.values() for name in of_a_kind]
        assert {name.replace(".", "/") + ".class" for name in names} <= set(jar.namelist())
