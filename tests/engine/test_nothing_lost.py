"""Output appears whole or not at all, and replaces only what it may."""

import os
import signal

import psutil
import pytest
from engine_kit import (
    add,
    assert_says,
    contents,
    finish,
    posix_only,
    refusal,
    run_script,
    several_cores,
    start_script,
    wait_until,
    word_count,
    words,
)

from mrlab import (
    InlineText,
    Mapper,
    MRLabError,
    Reducer,
    TextInputFormat,
    TextOutputFormat,
    read_sequence_file,
    write_sequence_file,
)

TEXT = InlineText("ant bee\ncat ant\n")
EARLIER = {"_SUCCESS": b"", "part-r-00000": b"earlier\t1\n"}


def folder_of(path, files):
    path.mkdir()
    for name, data in files.items():
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_bytes(data)
    return path


def raising(error):
    """With two reducers, the first has finished its part when the second fails."""

    def reducer(word, counts):
        if word == "cat":
            raise error
        yield word, sum(counts)

    return word_count.replace(reducer=reducer, reducers=2, partitioner=lambda word, *_: int(word == "cat"))


@pytest.mark.parametrize("error", [ValueError, StopIteration, MemoryError, KeyboardInterrupt, SystemExit])
def test_a_failed_job_leaves_nothing_and_keeps_the_earlier_output(tmp_path, error):
    out = folder_of(tmp_path / "out", EARLIER)
    for output in out, tmp_path / "new":
        with pytest.raises(error if error is KeyboardInterrupt else MRLabError):
            raising(error).run(TEXT, output, overwrite=True)
    assert os.listdir(tmp_path) == ["out"]
    assert contents(out) == EARLIER


def test_a_failed_job_leaves_no_folders_above_its_output(tmp_path):
    refusal(raising(ValueError).run, TEXT, tmp_path / "results" / "monday" / "out")
    assert os.listdir(tmp_path) == []


def test_output_is_not_there_until_the_job_has_succeeded(tmp_path):
    def reducer(word, counts):
        yield word, (tmp_path / "out").exists()

    run = word_count.replace(reducer=reducer, reducers=2).run(TEXT, tmp_path / "out")
    assert dict(run.records()) == {"ant": False, "bee": False, "cat": False}
    assert sorted(os.listdir(run.output)) == ["_SUCCESS", "part-r-00000", "part-r-00001"]


@pytest.mark.parametrize("files", [{}, EARLIER])
def test_an_existing_output_is_refused_before_any_work(tmp_path, files):
    out = folder_of(tmp_path / "out", files)
    assert_says(
        refusal(raising(SystemExit).run, TEXT, out), "Output directory", "already exists", "overwrite=True"
    )
    assert contents(out) == files


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"_SUCCESS": b"", "part-m-00000": b"x", "part-m-00001.gz": b"x"},
        {**EARLIER, "._SUCCESS.crc": b"crc", ".part-r-00000.crc": b"crc"},
    ],
    ids=["empty", "ours", "hadoops"],
)
def test_overwrite_replaces_all_of_an_earlier_output(tmp_path, files):
    word_count.run(TEXT, out := folder_of(tmp_path / "out", files), overwrite=True)
    assert contents(out) == {"_SUCCESS": b"", "part-r-00000": b"ant\t2\nbee\t1\ncat\t1\n"}
    assert os.listdir(tmp_path) == ["out"]


def test_overwrite_replaces_parts_that_have_the_formats_own_extension(tmp_path):
    job = word_count.replace(output_format=TextOutputFormat(extension=".tsv"))
    for reducers in 2, 1:
        job.replace(reducers=reducers).run(TEXT, tmp_path / "out", overwrite=True)
    assert sorted(os.listdir(tmp_path / "out")) == ["_SUCCESS", "part-r-00000.tsv"]


@pytest.mark.parametrize(
    "other", ["thesis.txt", ".gitignore", "_notes", "part-r-00000.bak", "part-one", "part-r-00001/thesis.txt"]
)
def test_overwrite_spares_a_folder_with_other_files(tmp_path, other):
    out = folder_of(tmp_path / "out", {**EARLIER, other: b"mine"})
    assert other.split("/")[0] in refusal(word_count.run, TEXT, out, overwrite=True)
    assert (out / other).read_bytes() == b"mine"


def test_overwrite_spares_a_file_and_parts_of_unknown_origin(tmp_path):
    out = folder_of(tmp_path / "out", {"part-00000": b"mine"})
    assert "_SUCCESS" in refusal(word_count.run, TEXT, out, overwrite=True)
    assert "is a file" in refusal(word_count.run, TEXT, out / "part-00000", overwrite=True)
    assert "part-00000" in refusal(word_count.run, TEXT, out / "part-00000" / "below", overwrite=True)
    assert contents(out) == {"part-00000": b"mine"}


@pytest.mark.parametrize("given", ["out", "out/", "out/part-r-00000", "out/part-*", "o*", "out/../out"])
def test_overwrite_spares_the_input(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    out = folder_of(tmp_path / "out", EARLIER)
    assert "input" in refusal(word_count.run, given, out, overwrite=True)
    assert contents(out) == EARLIER


def test_overwrite_spares_an_earlier_run_that_is_the_input(tmp_path):
    first = word_count.run(TEXT, tmp_path / "out")
    before = contents(first.output)
    assert "input" in refusal(word_count.replace(mapper=None).run, first, first.output, overwrite=True)
    assert contents(first.output) == before


@posix_only
def test_overwrite_spares_the_input_behind_a_link(tmp_path):
    out = folder_of(tmp_path / "out", EARLIER)
    (tmp_path / "alias").symlink_to(out)
    (tmp_path / "file").symlink_to(out / "part-r-00000")
    for given, output in ("alias", "out"), ("out", "alias"), ("file", "out"):
        assert "input" in refusal(word_count.run, tmp_path / given, tmp_path / output, overwrite=True)


def test_overwrite_spares_a_file_saved_while_the_job_ran(tmp_path):
    out = folder_of(tmp_path / "out", EARLIER)

    def reducer(word, counts):
        (out / "notes.txt").write_bytes(b"mine")
        yield word, 1

    assert "notes.txt" in refusal(word_count.replace(reducer=reducer).run, TEXT, out, overwrite=True)
    assert contents(out) == {**EARLIER, "notes.txt": b"mine"}


def test_the_current_folder_is_not_pulled_from_under_the_process(tmp_path, monkeypatch):
    monkeypatch.chdir(folder_of(tmp_path / "here", {}))
    for output in "", ".":
        refusal(word_count.run, TEXT, output, overwrite=True)
    assert os.path.samefile(".", tmp_path / "here")


def test_an_earlier_run_keeps_its_records_when_its_folder_is_replaced(tmp_path):
    first = word_count.run(InlineText("old"), tmp_path / "out")
    word_count.run(InlineText("new"), tmp_path / "out", overwrite=True)
    assert first.records() == [("old", 1)]


def test_a_sequence_file_is_written_whole_or_not_at_all(tmp_path):
    write_sequence_file(path := tmp_path / "a.seq", [("old", 1)])
    assert "overwrite=True" in refusal(write_sequence_file, path, [("new", 1)])
    refusal(write_sequence_file, path, [("new", 1)] * 9000 + [("bad", "type")], overwrite=True)
    assert list(read_sequence_file(path)) == [("old", 1)]
    write_sequence_file(path, read_sequence_file(path), codec="gzip", overwrite=True)
    assert list(read_sequence_file(path)) == [("old", 1)]
    assert os.listdir(tmp_path) == ["a.seq"]


class CountingMapper(Mapper):
    def map(self, offset, line):
        self.context.counter("mine", "lines").increment()
        yield from words(offset, line)


class CountingReducer(Reducer):
    def reduce(self, word, counts):
        self.context.counter("mine", "groups").increment()
        yield from add(word, counts)


COUNTING = word_count.replace(
    mapper=CountingMapper,
    combiner=CountingReducer,
    reducer=CountingReducer,
    reducers=2,
    sort_buffer=64,
    merge_factor=2,
    input_format=TextInputFormat(max_split_size=64),
)
MORE_TEXT = InlineText("ant bee\ncat ant\n" * 8)


@pytest.mark.parametrize("options", [{"trace": True}, {"trace": False}, {"workers": 2}], ids=str)
@pytest.mark.parametrize("reducers", [0, 2])
def test_a_task_that_is_made_to_fail_is_retried_and_counted_once(reducers, options):
    job = COUNTING.replace(reducers=reducers)
    plain = job.run(MORE_TEXT)
    retried = job.run(MORE_TEXT, fail=["m_000001", "m_000001", "r_000000"][: 2 + reducers], **options)
    assert [len(task.failures) for task in retried.trace.maps + retried.trace.reduces] == [0, 2, 1, 0][
        : 2 + reducers
    ]
    assert contents(retried.output) == contents(plain.output)
    assert retried.records() == plain.records()
    assert retried.counters == plain.counters
    if retried.trace.complete:
        assert retried.trace.sources("bee") == plain.trace.sources("bee")
        assert len(retried.trace.records) == len(plain.trace.records)


@pytest.mark.parametrize("trace", [True, False])
@pytest.mark.parametrize("role", ["mapper", "combiner", "reducer"])
def test_code_that_fails_at_first_is_retried_and_counted_once(role, trace):
    class Flaky(getattr(COUNTING, role)):
        def cleanup(self):
            if self.context.attempt < 2:
                raise ConnectionError("try again")

    job, plain = COUNTING.replace(**{role: Flaky}), COUNTING.run(MORE_TEXT)
    assert "try again" in refusal(job.replace(max_attempts=2).run, MORE_TEXT, trace=trace)
    retried = job.replace(max_attempts=3).run(MORE_TEXT, trace=trace)
    assert contents(retried.output) == contents(plain.output)
    assert retried.counters == plain.counters


def test_failing_a_task_that_does_not_exist():
    assert_says(refusal(word_count.run, TEXT, fail="m_000007"), "m_000007", "m_000000")


STALLING = """
    import os, pathlib, signal, sys, time
    from mrlab import InlineText, Job, MRLabError

    def reducer(offset, lines):
        if sys.argv[2] == "stall":
            pathlib.Path(f"stalled-{os.getpid()}").touch()
            time.sleep(600)
        yield offset, next(lines)

    if __name__ == "__main__":
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            job = Job(reducer=reducer, reducers=2)
            job.run(InlineText("ab\\nc"), "results/out", overwrite=True, workers=int(sys.argv[1]))
        except (KeyboardInterrupt, MRLabError) as error:
            print(type(error).__name__, error)
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix_only
@pytest.mark.parametrize(
    "blow, workers", [("interrupt", 1), ("interrupt", 2), ("kill", 1), ("kill", 2), ("kill a worker", 2)]
)
def test_a_job_that_is_stopped_from_outside(tmp_path, blow, workers):
    (results := tmp_path / "results").mkdir()
    folder_of(results / "out", EARLIER)
    process = start_script(tmp_path, STALLING, workers, "stall")
    try:
        wait_until(lambda: len(list(tmp_path.glob("stalled-*"))) == workers or process.poll() is not None)
        children = psutil.Process(process.pid).children(recursive=True)
        if blow == "kill a worker":
            next(child for child in children if (tmp_path / f"stalled-{child.pid}").exists()).kill()
        else:
            process.send_signal(signal.SIGINT if blow == "interrupt" else signal.SIGKILL)
    finally:
        printed, _ = finish(process)
    wait_until(lambda: all(map(has_ended, children)))
    assert contents(results / "out") == EARLIER
    if blow != "kill":
        assert ("KeyboardInterrupt" if blow == "interrupt" else "A worker process died") in printed
        assert (os.listdir(results), os.listdir(tmp_path / "tmp")) == (["out"], [])

    assert run_script(tmp_path, STALLING, 1, "go") == ""
    assert contents(results / "out") == {
        "_SUCCESS": b"",
        "part-r-00000": b"0\tab\n",
        "part-r-00001": b"3\tc\n",
    }
    assert (os.listdir(results), os.listdir(tmp_path / "tmp")) == (["out"], [])


STALLS_IN_A_SPILL = """
    import os, pathlib, signal, time
    from mrlab import InlineText, Job, MRLabError

    def stall(key):
        pathlib.Path(f"stalled-{os.getpid()}").touch()
        time.sleep(600)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        Job(sort_key=stall, sort_buffer=2**20, reducers=2).run(InlineText(("x" * 999 + "\\n") * 5000), "out")
    except (KeyboardInterrupt, MRLabError):
        pass
"""


@posix_only
@several_cores
@pytest.mark.parametrize("blow", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_a_job_that_is_stopped_while_spilling(tmp_path, blow):
    process = start_script(tmp_path, STALLS_IN_A_SPILL)
    try:
        wait_until(lambda: len(list(tmp_path.glob("stalled-*"))) == 2 or process.poll() is not None)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, blow))
    finally:
        _, errors = finish(process)
    wait_until(lambda: all(map(has_ended, children)))
    assert not (tmp_path / "out").exists()
    assert [path for path in tmp_path.glob("tmp/**/*") if path.is_file()] == []
    if blow == "SIGINT":
        assert os.listdir(tmp_path / "tmp") == []
        assert [line for line in errors.splitlines() if not line.startswith("map ")] == []


STOPS_WHILE_COMMITTING = """
    import os, sys
    from mrlab import InlineText, Job, MRLabError

    renames = 0

    def stop_at_a_rename(event, arguments):
        global renames
        if event == "os.rename" and "results" in str(arguments[1]):
            if (renames := renames + 1) == int(sys.argv[1]):
                if sys.argv[2] == "killed":
                    os._exit(0)
                raise KeyboardInterrupt if sys.argv[2] == "interrupted" else PermissionError("in use")

    sys.addaudithook(stop_at_a_rename)
    try:
        Job().run(InlineText("new"), "results/out", overwrite=True)
    except (KeyboardInterrupt, MRLabError):
        pass
"""


@pytest.mark.parametrize("how", ["killed", "interrupted", "refused"])
@pytest.mark.parametrize("rename", [1, 2])
def test_a_stop_between_old_and_new_output_loses_neither(tmp_path, rename, how):
    (results := tmp_path / "results").mkdir()
    folder_of(results / "out", EARLIER)
    run_script(tmp_path, STOPS_WHILE_COMMITTING, rename, how)
    if how == "killed":  # Only the next run can tidy up.
        assert "already exists" in refusal(word_count.run, TEXT, results / "out")
    assert os.listdir(results) == ["out"]
    assert contents(results / "out") == EARLIER


FULL_DISK = """
    import resource
    from mrlab import FileOutputFormat, InlineText, Job, MRLabError
    from mrlab import SequenceFileOutputFormat, TextOutputFormat, write_sequence_file

    class Own(FileOutputFormat):
        def write(self, file, records, context):
            for key, value in records:
                file.write(value.encode())

    def swell(key, values):
        yield key, "x" * 200_000

    small, large = InlineText("x"), InlineText("x" * 200_000)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    options = dict(output="results/out", overwrite=True)
    for attempt in [
        lambda: Job().run(large, **options),
        lambda: Job().run(large, workers=2, **options),
        lambda: Job(reducer=swell).run(small, **options),
        *(
            lambda format=format: Job(reducer=swell, output_format=format).run(small, keep_records=False, **options)
            for format in (TextOutputFormat(), SequenceFileOutputFormat(), Own())
        ),
        lambda: write_sequence_file("results/a.seq", swell(0, [])),
        lambda: InlineText("x" * 200_000),
    ]:
        try:
            attempt()
            print("no error")
        except Exception as error:
            print(isinstance(error, MRLabError), repr(str(error)))
"""


@posix_only
def test_a_full_disk(tmp_path):
    (results := tmp_path / "results").mkdir()
    folder_of(results / "out", EARLIER)
    outcomes = run_script(tmp_path, FULL_DISK).splitlines()
    assert contents(results / "out") == EARLIER
    assert (os.listdir(results), os.listdir(tmp_path / "tmp")) == (["out"], [])
    assert len(outcomes) == 8
    assert [line for line in outcomes if not (line.startswith("True") and "free space" in line)] == []


def test_temporary_files_do_not_pile_up_in_a_long_lived_process(tmp_path):
    script = """
        import gc, pathlib
        from mrlab import InlineText, Job, MRLabError

        def paths():
            gc.collect()
            return len(list(pathlib.Path("tmp").rglob("*")))

        text = InlineText("ant")
        before = paths()
        for _ in range(5):
            Job().run(Job().run(text, "first", overwrite=True), "second", overwrite=True)
            try:
                Job(reducer=lambda key, values: 1 / 0).run(text)
            except MRLabError:
                pass
        print(paths() - before)
    """
    assert run_script(tmp_path, script) == "0\n"
    assert os.listdir(tmp_path / "tmp") == []


@pytest.mark.parametrize(
    "name, replaced", [("part-r-00000-checkpoint", True), ("notes-checkpoint.txt", False)]
)
def test_overwrite_after_jupyterlab_has_shown_a_file(tmp_path, name, replaced):
    out = word_count.run(TEXT, tmp_path / "out").output
    (out / ".ipynb_checkpoints").mkdir()
    (out / ".ipynb_checkpoints" / name).touch()
    if replaced:
        word_count.run(TEXT, out, overwrite=True)
    else:
        assert "which no job wrote" in refusal(word_count.run, TEXT, out, overwrite=True)
    assert (out / ".ipynb_checkpoints").exists() != replaced
