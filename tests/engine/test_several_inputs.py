"""Input, side files, frames as input, and one class called alone."""

import datetime
import math
import subprocess
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest
from engine_kit import add, assert_says, refusal, several_cores, words

from mrlab import (
    CombineTextInputFormat,
    InlineRecords,
    InlineText,
    Input,
    Job,
    KeyValueTextInputFormat,
    Mapper,
    Reducer,
    SequenceFileOutputFormat,
    TextInputFormat,
    call_alone,
    diagnose,
    read_sequence_file,
)
from mrlab.judge import Bench, differences
from mrlab.judge.schedule import Schedule

ORDERS, NAMES = InlineText({"orders": "1,jam\n2,tea\n1,egg\n"}), InlineText({"names": "1\tAnn\n2\t波\n"})


def order(offset, line):
    number, item = line.split(",")
    yield number, ("order", item)


class Name(Mapper):
    def map(self, number, name):
        yield number, ("name", name)


def join(number, tagged):
    (_, name), *orders = sorted(tagged)
    yield from ((name, item) for _, item in orders)


BOTH = [Input(ORDERS, order), Input(NAMES, Name, KeyValueTextInputFormat())]
JOINED = [("Ann", "egg"), ("Ann", "jam"), ("波", "tea")]


@pytest.mark.parametrize("options", [{}, {"workers": 2}, {"fail": ["m_000000", "m_000001"]}])
def test_each_input_has_its_own_mapper_and_format(options):
    assert Job(reducer=join).run(BOTH, **options).records() == JOINED


def test_what_an_input_leaves_out_comes_from_the_job():
    job = Job(mapper=Name, input_format=KeyValueTextInputFormat(), reducer=join)
    for names in NAMES, Input(NAMES), Input([NAMES]), Job(input_format=job.input_format).run(NAMES):
        assert job.run([names, Input(ORDERS, order, TextInputFormat())]).records() == JOINED


def test_an_inputs_format_follows_conf_and_the_jobs_split_size():
    conf = {"mapreduce.input.keyvaluelinerecordreader.key.value.separator": ","}
    job = Job(conf=conf, input_format=TextInputFormat(max_split_size=6), reducers=0)
    given = Input(ORDERS, input_format=KeyValueTextInputFormat())
    assert job.run(given).records() == [("1", "jam"), ("2", "tea"), ("1", "egg")]
    assert [split.length for split in job.splits(given)] == [6, 6, 6]
    assert len(job.splits(Input(ORDERS, input_format=TextInputFormat(max_split_size=9)))) == 2
    assert job.ignored == list(conf) and job.run(given).ignored == []


def test_one_file_can_go_to_two_mappers_and_packed_files_keep_theirs():
    two = InlineText({"a": "x\n", "b": "y\n"})
    upper = Input(two, lambda offset, line: [(line.upper(), 1)], CombineTextInputFormat())
    assert Job(mapper=words).run([upper, two]).records() == [("X", 1), ("Y", 1), ("x", 1), ("y", 1)]


def test_total_order_samples_each_inputs_own_keys():
    inputs = [
        Input(InlineText("a b c"), words),
        Input(InlineRecords([("x y z", 0)]), lambda k, v: words(v, k)),
    ]
    run = Job(reducers=2).with_total_order(inputs).run(inputs)
    assert [part.read_text().split()[::2] for part in run.parts] == [list("abc"), list("xyz")]


def test_a_wrong_input_is_refused_where_it_is_made():
    assert "(key, value)" in refusal(Input, ORDERS, lambda line: [])
    assert "the class itself" in refusal(Input, ORDERS, Name())
    assert "TextInputFormat()" in refusal(Input, ORDERS, order, TextInputFormat)
    assert "side by side" in refusal(Input, BOTH)
    assert "pairs already" in refusal(Input, InlineRecords([(1, 2)]), None, TextInputFormat())
    assert_says(refusal(Job().run, [BOTH[0], Input(NAMES, words)]), "orders", "names", "map_output_types=")


@several_cores
def test_an_inputs_mapper_that_keeps_state_is_not_spread(monkeypatch, capsys):
    monkeypatch.setattr("mrlab.job.submit.PARALLEL_BYTES", 1)
    seen = []

    def number(offset, line):
        seen.append(line)
        yield len(seen), line

    run = Job().run(Input(InlineText({"a": "x\n", "b": "y\n"}), number), trace=False)
    assert run.records() == [(1, "x"), (2, "y")]
    assert "`seen`" in capsys.readouterr().err


def test_follow_goes_back_through_both_inputs_and_an_earlier_run():
    names = Job(input_format=KeyValueTextInputFormat()).run(NAMES)
    run = Job(reducer=join).run([BOTH[0], Input(names, Name)])
    found = sorted((path.name, offset) for path, offset in run.follow("Ann").sources)
    assert found == [("names", 0), ("orders", 0), ("orders", 12)]


def test_the_judge_runs_each_input_with_its_own_mapper():
    def name_first(number, tagged):
        yield number, next(tagged)[1]

    assert list(differences(Bench(Job(reducer=join), BOTH))) == []
    assert next(differences(Bench(Job(reducer=name_first), BOTH))).kind == "value-order"


def test_the_judge_keeps_each_inputs_own_types():
    inputs = [Input(InlineRecords([(1.5, "a b")]), words), InlineRecords([("a", 2)])]
    bench = Bench(Job(reducer=add), inputs)
    assert bench.under(Schedule(), bench.records).pairs == [("a", 3), ("b", 1)]


def test_diagnose_names_the_mapper_of_the_input_that_fails():
    [finding] = diagnose(Job(reducer=join), [BOTH[1], Input(InlineText("1;jam"), order)]).findings
    assert finding.stage == "mapper" and "order" in repr(finding)


class Unless(Mapper):
    def setup(self):
        self.stop = self.context.files["stop"].read_text("utf-8").split()

    def map(self, offset, line):
        for word in line.split():
            if word in self.stop:
                self.context.counter("Words", "stopped").increment()
            else:
                yield word, 1


TEXT = InlineText("to be or not to be")


@pytest.mark.parametrize(
    "options",
    [
        {"files": "stop"},
        {"files": [Path("stop")]},
        {"files": ["st*"]},
        {"files": ["词 表.txt#stop"]},
        {"files": InlineText({"stop": "to or"})},
        {"conf": {"mapreduce.job.cache.files": "词 表.txt,stop"}},
    ],
)
def test_each_way_to_give_a_side_file(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    job = Job(mapper=Unless, reducer=add, **options)
    for name in "stop", "词 表.txt":  # They need to exist only when the job runs.
        (tmp_path / name).write_text("to\nor\n")
    assert job.run(TEXT).records() == [("be", 2), ("not", 1)] and not job.ignored


def test_side_files_reach_workers_diagnose_and_the_sampler():
    job = Job(mapper=Unless, reducer=add, files=InlineText({"stop": "to or"}))
    assert job.run(TEXT, workers=2).records() == [("be", 2), ("not", 1)]
    assert len(job.replace(reducers=2).with_total_order(TEXT).run(TEXT).parts) == 2
    assert diagnose(job, TEXT).findings == []


def test_a_wrong_side_file_is_named(tmp_path):
    assert "does not exist" in refusal(Job(files=[tmp_path / "none"]).run, TEXT)
    assert "list of paths" in refusal(Job, files=[open])
    assert "#NEW_NAME" in refusal(Job(files=[InlineText("a"), InlineText("b")]).run, TEXT)
    assert_says(
        refusal(Job(mapper=Unless, files=InlineText({"stop.txt": ""})).run, TEXT), "'stop'", "stop.txt"
    )


def test_the_command_line_adds_side_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = """
        import mrlab
        class Both(mrlab.Mapper):
            def map(self, offset, line):
                yield line, "".join(path.read_text() for path in self.context.files.values())
        job = mrlab.Job(mapper=Both, files=["a"])
    """
    for name, text in {"job.py": textwrap.dedent(source), "a": "1", "b": "2", "in": "x"}.items():
        Path(name).write_text(text, "utf-8")
    subprocess.run([sys.executable, "-m", "mrlab", "run", "job.py", "-files", "b#c", "in", "out"], check=True)
    assert Path("out/part-r-00000").read_text("utf-8") == "x\t12\n"


def test_overwrite_spares_a_side_file(tmp_path):
    first = Job().run(TEXT, tmp_path / "out")
    for side in first.parts, first.output:
        assert "input" in refusal(Job(files=side).run, TEXT, first.output, overwrite=True)


def readings():
    when = pd.to_datetime([None, "2021-03-28 01:30:00.000000001", "1901-01-01 00:00:00.0"])
    return pd.DataFrame({
        "station": [None, "北京", "Oslo"], "when": when, "local": when.tz_localize("Europe/Oslo"),
        "degrees": [math.nan, 1.5, -3.0], "count": pd.array([None, 2, 3], "Int64"), "ok": [True, False, True],
        "lasted": pd.to_timedelta([None, "1ns", "-36h"]), "kind": pd.Categorical(["a", None, "a"]),
        "wind speed": [[], [1], [2, 3]], "mixed": [1, "two", 3.0],
    }, index=[10, 20, 30])  # fmt: skip


@pytest.mark.parametrize("workers", [1, 2])
def test_a_frames_rows_are_those_of_itertuples(workers):
    frame = readings()
    records = Job(mapper=lambda index, row: [(index, row)]).run(frame, workers=workers).records()
    assert [index for index, _ in records] == [10, 20, 30]
    for (_, row), wanted in zip(records, frame.itertuples(index=False), strict=True):
        for name, ours, theirs in zip(wanted._fields, row, wanted, strict=True):
            if not isinstance(theirs, list) and pd.isna(theirs):
                assert math.isnan(ours) if name == "degrees" else ours is None
            else:
                assert ours == theirs and str(ours) == str(theirs)
        assert row._fields == wanted._fields
    assert str(records[1][1].local + pd.Timedelta("1h")).endswith("03:30:00.000000001+02:00")


def test_times_are_keys_that_sort_group_and_read_back():
    stamps = ["2020-01-02 00:30+01:00", "2019-05-05 00:00Z", "2020-01-01 23:30Z"]
    job = Job(reducer=add, reducers=3, output_format=SequenceFileOutputFormat())
    run = job.run(InlineRecords((pd.Timestamp(stamp), 1) for stamp in stamps))
    assert dict(read_sequence_file(run.output)) == {pd.Timestamp(stamps[1]): 1, pd.Timestamp(stamps[2]): 2}
    frame = pd.DataFrame({"n": [1, 2, 4]}, index=pd.to_datetime(stamps, utc=True, format="mixed"))
    days = Job(mapper=lambda when, row: [(when.date(), row.n)], reducer=add).run(frame)
    assert days.parts[0].read_text() == "2019-05-05\t2\n2020-01-01\t5\n"
    assert Job().run(days).records()[0] == (datetime.date(2019, 5, 5), 2)


def test_a_csv_with_a_header_and_quoted_line_ends_goes_through_a_frame(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b'\xef\xbb\xbfwho,said\r\nAnn,"to be,\nor"\r\nBo,\r\n')
    job = Job(mapper=lambda index, row: [(row.who, len((row.said or "").split()))])
    assert job.run(pd.read_csv(path)).records() == [("Ann", 3), ("Bo", 0)]


def test_odd_frames():
    frame = pd.DataFrame({"a": ["x"], "b": [1], "c": [2.5]})
    assert Job().run(frame.set_index(["a", "b"])).records() == [(("x", 1), (2.5,))]
    assert Job().run(frame[:0]).records() == []
    assert Job().run(pd.DataFrame([[1, 2]])).records()[0][1]._fields == ("_0", "_1")
    assert "no columns" in refusal(Job().run, frame[[]])
    assert "DataFrame" in refusal(Job().run, frame.a)
    assert_says(refusal(Job().run, frame.assign(band=pd.cut(frame.b, 2))), "column 'band'", "astype(str)")


def test_a_frame_is_followed_and_diagnosed_as_it_was_when_given():
    frame = pd.DataFrame({"word": ["a", "b", "a"], "when": pd.to_datetime(["2020", None, "2021"])})
    job, given = Job(reducer=add), Input(frame, lambda index, row: [(row.word, 1)])
    run = job.run(given)
    assert diagnose(job.replace(mapper=given.mapper), frame).checked == 3
    frame["word"] = "c"
    assert len(run.follow("a").sources) == 2


def test_a_mapper_alone_with_its_counters_and_side_file():
    pairs, counters = call_alone(Unless, [(0, "to be"), (6, "or")], files=InlineText({"stop": "to or"}))
    assert pairs == [("be", 1)] and counters["Words", "stopped"] == 2


def test_a_reducer_alone_is_treated_as_in_a_job():
    class Top(Reducer):
        def setup(self):
            self.best = self.context.conf["least"], ""

        def reduce(self, key, values):
            self.best = max(self.best, (sum(values), key))

        def cleanup(self):
            yield self.best

    class Twice(Reducer):
        def reduce(self, key, values):
            yield key, sum(values) / len(values)

    assert call_alone(Top, {"a": [1, 2], "b": [2]}, conf={"least": 0}).pairs == [(3, "a")]
    assert "one-pass" in refusal(call_alone, Twice, [("a", [1])])
    assert "(key, [values])" in refusal(call_alone, Top, [("a", "bc")])
    assert "(key, value)" in refusal(call_alone, Name, ["to be"])
    assert "the class itself" in refusal(call_alone, Name(), [])


@pytest.mark.parametrize("fate", ["kept", "replaced", "removed"])
def test_a_next_job_reads_a_runs_own_pairs_whatever_became_of_its_sequence_files(tmp_path, fate):
    job = Job(output_format=SequenceFileOutputFormat())
    first = job.run(InlineRecords([("a", 1)]), tmp_path / "out")
    if fate == "replaced":
        job.run(InlineRecords([("b", 2)]), tmp_path / "out", overwrite=True)
    elif fate == "removed":
        first.parts[0].unlink()
    assert Job().run(first).records() == [("a", 1)]
