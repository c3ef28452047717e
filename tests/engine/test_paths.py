"""A path means one thing everywhere, and writing to it harms nothing."""

import errno
import glob
import os
from pathlib import Path

import pytest

from mrlab import (
    CombineTextInputFormat,
    InlineRecords,
    InlineText,
    Job,
    MRLabError,
    SequenceFileOutputFormat,
    read_sequence_file,
    write_sequence_file,
)
from mrlab.io.paths import local_path, writing
from mrlab.packing import pack, unpack

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The current folder is empty, and `~` is another, with a space and Chinese in its name."""
    (home := tmp_path / "李 home").mkdir()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    usual = os.umask(0o022)
    yield home
    os.umask(usual)


def mode(path):
    return os.stat(path).st_mode & 0o777


def save_note(path, text, **options):
    with writing(path, "a note", rb"\ANOTE", **options) as file:
        file.write(b"NOTE " + text)


@pytest.mark.parametrize(
    "given, meant",
    [
        ("file:/srv/a", "/srv/a"),
        ("FILE://localhost/srv/a", "/srv/a"),
        ("file:///srv/day-?#1", "/srv/day-?#1"),
        ("file:///C:/My%20Data", "C:/My Data"),
        ("C:/data", "C:/data"),
        ("12:30.log", "12:30.log"),
        ("notes:old", "notes:old"),
    ],
)
def test_what_a_path_means(given, meant):
    assert local_path(given) == Path(meant)


def test_a_file_replaces_only_its_own_kind():
    save_note("a", b"one")
    save_note("a", b"two")
    Path("b").write_bytes(b"a thesis, with a NOTE")
    with pytest.raises(MRLabError, match="is not a note"):
        save_note("b", b"three")
    assert [Path(name).read_bytes() for name in "ab"] == [b"NOTE two", b"a thesis, with a NOTE"]


def test_a_write_that_fails_leaves_what_was_there():
    save_note("a", b"one")
    for path in "a", "new/folder/b":
        with pytest.raises(TypeError):
            save_note(path, "not bytes")
    assert os.listdir() == ["a"] and Path("a").read_bytes() == b"NOTE one"


@posix
def test_a_replaced_file_stays_private_and_a_link_stays_a_link():
    save_note("a", b"one")
    os.chmod("a", 0o640)
    os.symlink("a", "link")
    save_note("link", b"two")
    assert (mode("a"), Path("a").read_bytes(), os.readlink("link")) == (0o640, b"NOTE two", "a")


def make(*names):
    """Files that each hold their own name."""
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_text(name.name, "utf-8")


def lines(inputs, **options):
    return sorted(line for _, line in Job(**options).run(inputs).records())


@pytest.mark.parametrize("form", ["tilde", "uri", "uri in a Path"])
def test_every_reader_and_writer_takes_each_form_of_path(home, form):
    def at(name):
        uri = f"{home.as_uri()}/{name}"
        return {"tilde": f"~/{name}", "uri": uri, "uri in a Path": Path(uri)}[form]

    make(home / "in/elm")
    Job().run(at("in/e*"), at("out"))
    write_sequence_file(at("a.seq"), [("ash", 1)])
    pack(at("in"), at("in.seq"))
    unpack(at("in.seq"), at("again"))
    assert (home / "out/part-r-00000").read_bytes() == b"0\telm\n"
    assert list(read_sequence_file(at("a.seq"))) == [("ash", 1)]
    assert (home / "again/elm").read_bytes() == b"elm"
    assert os.listdir() == []


@pytest.mark.parametrize("uri", ["hdfs://namenode:9000/x", "s3a://bucket/x", Path("hdfs:///x")])
def test_another_file_system_is_refused_by_name(uri):
    source, scheme = InlineText("elm"), str(uri).split(":")[0]
    for use in [
        lambda: Job().run(uri),
        lambda: Job().run(source, uri),
        lambda: read_sequence_file(uri),
        lambda: write_sequence_file(uri, []),
        lambda: pack(uri, "a.seq"),
        lambda: pack(source, uri),
        lambda: unpack(uri, "a"),
    ]:
        with pytest.raises(MRLabError, match=f'No FileSystem for scheme "{scheme}"'):
            use()
    assert os.listdir() == []


def test_a_file_uri_with_two_slashes_is_not_taken_for_a_folder_at_the_root():
    with pytest.raises(MRLabError, match="names a computer, data"):
        local_path("file://data/in")


@pytest.mark.parametrize(
    "pattern, expected",
    [
        ("logs/**/*.log", "a.log b.log d.log"),
        ("logs/**", "a.log b.log c.txt d.log"),
        ("logs/**/*", "a.log b.log c.txt d.log"),
        ("**/**/b.log", "b.log"),
        ("logs/**/may", "c.txt d.log"),
        ("logs/*/*.log", "b.log e.log"),  # As in Hadoop, * enters a folder that starts with _.
        ("logs/.ipynb_checkpoints/*", "a-checkpoint.log"),
    ],
)
def test_wildcards_reach_each_file_once_and_no_checkpoint(pattern, expected):
    make("logs/a.log", "logs/2026/b.log", "logs/2026/may/c.txt", "logs/2026/may/d.log", "logs/_old/e.log")
    make("logs/.ipynb_checkpoints/a-checkpoint.log", "logs/__MACOSX/f.log")
    assert lines(pattern) == expected.split()


def test_braces_may_hold_whole_paths(home):
    make("a", home / "b")
    assert lines(f"{{a,{home.as_posix()}/b}}") == ["a", "b"]


@posix
def test_two_stars_do_not_go_round_a_link():
    make("logs/a")
    os.symlink("..", "logs/up")
    with pytest.raises(MRLabError, match="links back"):
        lines("logs/**/a")


def test_a_star_means_the_same_once_a_shell_has_expanded_it():
    make("out/part-00000", "out/part-00001", "out/_SUCCESS", "out/_logs/history", "out/Desktop.ini")
    assert lines(glob.glob("out/*")) == lines("out/*") == ["part-00000", "part-00001"]


def test_a_hidden_file_that_was_picked_by_name_is_never_dropped():
    make("in/a", "in/b", "in/_c")
    with pytest.raises(MRLabError, match="hides names"):
        lines(["in/a", "in/_c"])


@pytest.mark.parametrize(
    "name", ["DESKTOP.INI", "ehthumbs.db", "._part-r-00000", "~$marks.xlsx", ".DS_Store"]
)
def test_the_systems_litter_is_no_input_and_never_blocks_overwrite(name):
    make("in/oak", f"in/{name}", f"out/{name}")
    for _ in "into a folder of only litter", "over a job's output":
        run = Job().run("in", "out", overwrite=True)
        assert (run.records(), run.skipped) == ([(0, "oak")], [name])
        make(f"out/{name}")


def test_a_combine_format_drops_no_folder_unasked():
    make("in/a", "in/more/b")
    with pytest.raises(MRLabError, match="more is a folder inside the input"):
        lines("in", input_format=CombineTextInputFormat())
    assert lines("in", input_format=CombineTextInputFormat(recursive=True)) == ["a", "b"]
    assert lines("in", input_format=CombineTextInputFormat(ignore_folders=True)) == ["a"]


def test_a_folder_or_glob_of_parts_reads_as_one_sequence_file():
    pairs = [("a", b"1"), ("b", b"2")]  # Their hashes are 128 and 129.
    Job(reducers=2, output_format=SequenceFileOutputFormat()).run(InlineRecords(pairs), "out")
    assert list(read_sequence_file("out")) == list(read_sequence_file("out/*")) == pairs
    assert (unpack("out", "files"), sorted(os.listdir("files"))) == (2, ["a", "b"])
    os.renames("out/part-r-00001", "out/rest/part-r-00001")
    assert list(read_sequence_file("out")) == pairs
    write_sequence_file("_partition.lst", pairs)
    assert list(read_sequence_file("_partition.lst")) == pairs


@pytest.mark.parametrize("answer", ["no", "False", [False]])
def test_only_true_allows_overwriting(answer):
    source = InlineText("new")
    Job().run(InlineText("old"), "out")
    write_sequence_file("a.seq", [("old", 1)])
    for use in [
        lambda: Job().run(source, "out", overwrite=answer),
        lambda: write_sequence_file("a.seq", [], overwrite=answer),
        lambda: pack(source, "a.seq", overwrite=answer),
    ]:
        with pytest.raises(MRLabError, match="overwrite takes True or False"):
            use()
    assert (lines("out"), list(read_sequence_file("a.seq"))) == (["0\told"], [("old", 1)])


def test_a_sequence_file_never_replaces_text():
    make("SEQUEL")
    with pytest.raises(MRLabError, match="is not a SequenceFile"):
        write_sequence_file("SEQUEL", [], overwrite=True)
    assert Path("SEQUEL").read_bytes() == b"SEQUEL"


@posix
def test_overwritten_output_is_no_more_open_than_it_was():
    Job().run(InlineText("a"), "out")
    os.chmod("out", 0o750)
    os.chmod("out/part-r-00000", 0o600)
    Job(reducers=2).run(InlineText("b"), "out", overwrite=True)
    assert [mode(path) for path in ("out", "out/part-r-00000", "out/part-r-00001")] == [0o750, 0o600, 0o600]


@posix
@pytest.mark.parametrize(
    "closed, bits, file, folder",
    [
        ("in/exam/key", 0o644, 0o644, 0o755),
        ("in/exam/key", 0o640, 0o640, 0o750),
        ("in/exam/key", 0o400, 0o600, 0o700),
        ("in/exam", 0o744, 0o600, 0o700),
        ("in", 0o750, 0o640, 0o750),
    ],
)
def test_what_was_private_stays_private_through_pack_and_unpack(closed, bits, file, folder):
    make("in/notes", "in/exam/key")
    os.chmod(closed, bits)
    pack("in", "in.seq")
    unpack("in.seq", "out")
    assert (mode("in.seq"), mode("out/exam/key"), mode("out/exam")) == (file, file, folder)


@pytest.mark.parametrize(
    "number, advice, not_advice",
    [(errno.EACCES, "permissions", "space"), (errno.ENOSPC, "space", "permissions")],
)
def test_advice_fits_the_reason_why_output_cannot_be_written(monkeypatch, number, advice, not_advice):
    def refuse(*arguments, **options):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(Path, "rename", refuse)
    with pytest.raises(MRLabError) as caught:
        Job().run(InlineText("a"), "out")
    assert advice in str(caught.value) and not_advice not in str(caught.value)
