"""MultipleOutputs: which files appear, and that nothing else is touched."""

import gzip
import random

import pytest
from engine_kit import assert_says, posix_only, refusal, run_script

from mrlab import (
    FileOutputFormat,
    InlineRecords,
    InlineText,
    Job,
    MultipleOutputs,
    SequenceFileOutputFormat,
    TextInputFormat,
    diagnose,
    read_sequence_file,
)

READINGS = InlineRecords([("oslo", 3), ("北京", 20), ("oslo", 1), ("?", 0)])
by_station = Job(output_format=MultipleOutputs(lambda station, degrees: None if station == "?" else station))
by_folder = Job(output_format=MultipleOutputs(lambda station, degrees: f"{degrees % 2}/n/{degrees}"))


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "_SUCCESS")
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


@pytest.mark.parametrize("options", [{}, {"workers": 2}, {"fail": ["r_000000"] * 2}, {"keep_records": False}])
def test_each_name_gets_a_file_and_only_the_usual_part_is_counted(options):
    run = by_station.run(READINGS, **options)
    wanted = {"oslo-r-00000": "oslo\t3\noslo\t1\n", "part-r-00000": "?\t0\n", "北京-r-00000": "北京\t20\n"}
    assert tree(run.output) == wanted and [part.name for part in run.parts] == list(wanted)
    assert run.counters["REDUCE_OUTPUT_RECORDS"] == 1 and "4 out" in repr(run)
    assert run.tasks().records_out.tolist() == [4, 4]


def test_no_file_is_empty():
    assert len(by_station.replace(reducers=9).run(READINGS).parts) == 3
    run = by_station.run(InlineText(""))
    assert run.parts == [] and [path.name for path in run.output.iterdir()] == ["_SUCCESS"]


def test_a_next_job_reads_every_file():
    run = by_folder.replace(reducers=0).run(READINGS)
    assert sorted(tree(run.output)) == ["0/n/0-m-00000", "0/n/20-m-00000", "1/n/1-m-00000", "1/n/3-m-00000"]
    assert sorted(Job().run(run).records()) == sorted(READINGS.records)
    assert len(Job(input_format=TextInputFormat(recursive=True)).run(run.output).records()) == 4


def test_conf_and_a_learners_format_apply_to_each_file(tmp_path):
    conf = {"mapred.output.compress": True, "mapred.output.compression.codec": "gzip"}
    job = by_station.replace(conf=conf)
    assert (
        gzip.decompress((job.run(READINGS).output / "oslo-r-00000.gz").read_bytes()) == b"oslo\t3\noslo\t1\n"
    )

    class Total(FileOutputFormat):
        extension = ".sum"

        def write(self, file, records, context):
            file.write(b"%d" % sum(value for _, value in records))

    job = Job(output_format=MultipleOutputs(lambda station, degrees: str(len(station)), Total()))
    for _ in range(2):
        job.run(READINGS, tmp_path / "out", overwrite=True)
    assert tree(tmp_path / "out") == {"1-r-00000.sum": "0", "2-r-00000.sum": "20", "4-r-00000.sum": "4"}


def test_interleaved_names_keep_their_order_past_what_is_held_in_memory(monkeypatch):
    monkeypatch.setattr("mrlab.formats.multiple_outputs.HELD_BYTES", 500)
    rng = random.Random(1)
    pairs = [(rng.choice("abcdefg"), [n] * (n // 100)) for n in range(600)]  # At first the lists are empty.
    format = MultipleOutputs(lambda key, value: key, SequenceFileOutputFormat(compression="block"))
    run = Job(reducers=0, output_format=format).run(InlineRecords(pairs))
    found = [pair for part in run.parts for pair in read_sequence_file(part)]
    assert found == sorted(pairs, key=lambda pair: pair[0])


@posix_only
def test_more_names_than_files_may_be_open(tmp_path):
    script = """
        import resource
        from mrlab import *
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
        for format in TextOutputFormat(codec="gzip"), SequenceFileOutputFormat(compression="block"):
            job = Job(reducers=0, output_format=MultipleOutputs(lambda n, _: str(n % 200), format))
            print(len(job.run(InlineRecords((n, n) for n in range(600))).parts))
    """
    assert run_script(tmp_path, script).split() == ["200", "200"]


@pytest.mark.parametrize(
    "name", ["../a", "a/../../b", "..\\a", "C:/a", "", "a/", "a\0", "a\nb", 7, ["a"], "ABSOLUTE"]
)
def test_a_name_cannot_leave_the_output_folder(tmp_path, name):
    name = str(tmp_path / "a") if name == "ABSOLUTE" else name
    job = Job(output_format=MultipleOutputs(lambda key, value: name))
    assert_says(refusal(job.run, READINGS, tmp_path / "out"), "inside the output folder", "'?'", "Your code")
    assert not list(tmp_path.iterdir())


def test_a_name_that_the_disk_cannot_hold_leaves_nothing(tmp_path):
    for name in lambda key, value: "x" * 300, lambda key, value: "a" if value else "a-r-00000/b":
        refusal(Job(output_format=MultipleOutputs(name)).run, READINGS, tmp_path / "out")
        assert not list(tmp_path.iterdir())


def test_wrong_arguments():
    assert "(key, value)" in refusal(MultipleOutputs, "oslo")
    assert "(key, value)" in refusal(Job(output_format=MultipleOutputs(lambda key: key)).run, READINGS)
    assert "an instance" in refusal(MultipleOutputs, max, SequenceFileOutputFormat)
    assert "MultipleOutputs(" in refusal(Job, output_format=MultipleOutputs)


def test_overwrite_replaces_the_jobs_own_folders(tmp_path):
    by_folder.run(READINGS, out := tmp_path / "out")
    (out / "0" / ".DS_Store").touch()
    by_station.run(READINGS, out, overwrite=True)
    assert sorted(path.name for path in out.iterdir()) == [
        "_SUCCESS",
        "oslo-r-00000",
        "part-r-00000",
        "北京-r-00000",
    ]


@pytest.mark.parametrize("mine", ["0/n/notes.txt", "backup/part-r-00000", "0/backup/3-r-00000"])
def test_overwrite_spares_what_a_user_put_among_them(tmp_path, mine):
    by_folder.run(READINGS, out := tmp_path / "out")
    (out / mine).parent.mkdir(exist_ok=True)
    (out / mine).write_text("mine")
    assert "which no job wrote" in refusal(by_folder.run, READINGS, out, overwrite=True)
    assert tree(out)[mine] == "mine"


def test_overwrite_spares_an_input_in_a_subfolder(tmp_path):
    run = by_folder.run(READINGS, tmp_path / "out")
    for given in run, run.output / "1" / "n":
        assert "holds this job's input" in refusal(Job().run, given, run.output, overwrite=True)


def test_diagnose_finds_a_bad_name():
    assert diagnose(by_station, READINGS).findings == []
    [finding] = diagnose(Job(output_format=MultipleOutputs(lambda key, value: value)), READINGS).findings
    assert "MultipleOutputs got the name" in repr(finding)
