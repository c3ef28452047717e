import os
import random
from pathlib import Path

import pytest
from commands import make_tree, mrlab, tree

from mrlab import MRLabError, read_sequence_file, write_sequence_file
from mrlab.packing import EMPTY_FOLDERS, is_safe, pack, unpack

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or limits")
FILES = {
    "a/same.txt": b"one\r\n",
    "b/same.txt": b"two",
    "a/__init__.py": b"",
    ".hidden/_SUCCESS": b"",
    "数据/词 频[1].bin": random.Random(0).randbytes(300_000),
}


@pytest.mark.parametrize("options", [[], ["--codec", "gzip"], ["--compression", "block", "--codec", "zstd"]])
def test_a_tree_comes_back_byte_for_byte(tmp_path, options):
    source = make_tree(tmp_path / "source", FILES | {"empty/inner": None})
    assert (
        mrlab("pack", "source", "all.seq", *options, cwd=tmp_path).stdout == "Packed 5 files into all.seq\n"
    )
    assert list(read_sequence_file(tmp_path / "all.seq")) == sorted(FILES.items())
    mrlab("unpack", "all.seq", "back", cwd=tmp_path)
    assert tree(tmp_path / "back") == tree(source)
    assert sorted(os.listdir(tmp_path)) == ["all.seq", "back", "source"]


def test_an_empty_folder_comes_back(tmp_path):
    assert pack(make_tree(tmp_path, {"source": None}) / "source", tmp_path / "all.seq") == 0
    assert unpack(tmp_path / "all.seq", tmp_path / "back") == 0
    assert os.listdir(tmp_path / "back") == []


def test_a_pack_inside_its_folder_does_not_hold_itself_and_is_replaced_only_on_request(tmp_path):
    make_tree(tmp_path, {"a": "1"})
    pack(tmp_path, tmp_path / "all.seq")
    with pytest.raises(MRLabError, match="already exists"):
        pack(tmp_path, tmp_path / "all.seq")
    pack(tmp_path, tmp_path / "all.seq", overwrite=True)
    assert list(read_sequence_file(tmp_path / "all.seq")) == [("a", b"1")]


def test_overwrite_spares_a_file_that_is_no_sequence_file(tmp_path):
    make_tree(tmp_path, files := {"a": b"1", "essay.txt": b"my only copy"})
    with pytest.raises(MRLabError, match="is not a SequenceFile"):
        pack(tmp_path, tmp_path / "essay.txt", overwrite=True)
    assert tree(tmp_path) == files


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(make_tree(tmp_path, {"source/a": "1"})))
    pack("~/source", "~/all.seq")
    unpack("~/all.seq", "~/back")
    assert tree(tmp_path / "back") == {"a": b"1"}


def test_unpack_adds_to_a_folder_that_exists(tmp_path):
    write_sequence_file(tmp_path / "all.seq", [("a/new", b"2"), ("b/new", b"3")])
    target = make_tree(tmp_path / "target", {"a/old": "1"})
    unpack(tmp_path / "all.seq", target)
    assert tree(target) == {"a": None, "b": None, "a/old": b"1", "a/new": b"2", "b/new": b"3"}


def refused(tmp_path, names, problem, **options):
    """Unpacking must fail, and change nothing anywhere."""
    write_sequence_file(tmp_path / "all.seq", [(name, b"new") for name in ["0-fine", *names]], **options)
    before = tree(tmp_path)
    with pytest.raises(MRLabError, match=problem):
        unpack(tmp_path / "all.seq", tmp_path / "target")
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    "name",
    [
        "../x",
        "a/../../x",
        "{}/x",
        "..\\x",
        "a\\..\\..\\x",
        "C:\\x",
        "C:/x",
        "\\x",
        "",
        ".",
        "a//b",
        "a/",
        "a\0",
    ],
)
def test_a_name_that_could_leave_the_folder_is_refused(tmp_path, name):
    refused(tmp_path, [name.format(tmp_path)], "not a plain relative path")


@pytest.mark.parametrize("name", ["C:x", "a\\b", "a.txt:stream", "NUL", "a/con.txt", "a./b", ".. /x", "a "])
def test_what_windows_would_misread_is_refused_only_there(name):
    assert is_safe(name, windows=False) and not is_safe(name, windows=True)


@pytest.mark.parametrize(
    "listed, problem", [('["../x"]', "relative path"), ("[1]", "damaged"), ("{", "damaged")]
)
def test_the_list_of_empty_folders_is_checked_too(tmp_path, listed, problem):
    refused(tmp_path, [], problem, metadata={EMPTY_FOLDERS: listed})


@pytest.mark.parametrize("names", [["a", "a"], ["a", "a/b"], ["a/b", "a"], ["a", "a/b/c"]])
def test_two_records_cannot_have_one_place(tmp_path, names):
    refused(tmp_path, names, "clashes|Cannot unpack" if os.name == "nt" else "clashes")


@pytest.mark.parametrize("name", ["a/old", "a", "a/old/deeper"])
def test_nothing_is_replaced(tmp_path, name):
    make_tree(tmp_path / "target", {"a/old": "mine"})
    refused(tmp_path, [name], "already exists")


@posix_only
@pytest.mark.parametrize("points_to, name", [("outside", "link/x"), ("outside/missing", "link")])
def test_nothing_is_written_through_a_link(tmp_path, points_to, name):
    make_tree(tmp_path, {"outside": None, "target": None})
    (tmp_path / "target/link").symlink_to(tmp_path / points_to)
    refused(tmp_path, [name], "already exists")


def test_a_failure_while_moving_takes_back_what_was_moved(tmp_path, monkeypatch):
    rename = Path.rename

    def failing(path, target):
        if target.name == "b":
            raise PermissionError(13, "Permission denied")
        return rename(path, target)

    make_tree(tmp_path, {"target": None})
    write_sequence_file(tmp_path / "ab.seq", [("a", b"1"), ("b", b"2")])
    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(MRLabError, match="Permission denied"):
        unpack(tmp_path / "ab.seq", tmp_path / "target")
    assert tree(tmp_path / "target") == {}


@pytest.mark.parametrize("lost", [1, 8 + 2 + 5])  # Part of the last record, and exactly all of it.
def test_a_cut_off_file_unpacks_nothing(tmp_path, lost):
    pack(make_tree(tmp_path / "source", {"a": "1", "b": "2"}), file := tmp_path / "all.seq")
    file.write_bytes(file.read_bytes()[:-lost])
    assert "cut off" in mrlab("unpack", file, tmp_path / "back", code=1).stderr
    assert sorted(os.listdir(tmp_path)) == ["all.seq", "source"]


def test_other_types_are_refused(tmp_path):
    write_sequence_file(tmp_path / "counts.seq", [("a", 1)])
    with pytest.raises(MRLabError, match="Text names with BytesWritable"):
        unpack(tmp_path / "counts.seq", tmp_path / "back")


@posix_only
def test_links_are_packed_only_on_request_and_loops_and_pipes_never(tmp_path):
    source, file = make_tree(tmp_path, {"source/a": "1", "secret": "2"}) / "source", tmp_path / "all.seq"
    (source / "b").symlink_to(tmp_path / "secret")
    with pytest.raises(MRLabError, match="follow_links=True"):
        pack(source, file)
    pack(source, file, follow_links=True)
    (source / "loop").symlink_to(source)
    with pytest.raises(MRLabError, match="links back"):
        pack(source, file, follow_links=True, overwrite=True)
    (source / "loop").unlink()
    os.mkfifo(source / "pipe")
    with pytest.raises(MRLabError, match="a pipe"):
        pack(source, file, follow_links=True, overwrite=True)
    assert list(read_sequence_file(file)) == [("a", b"1"), ("b", b"2")]


@posix_only
@pytest.mark.parametrize("arguments", [["pack", "source", "new"], ["unpack", "all.seq", "new"]])
def test_a_full_disk_leaves_nothing_half_written(tmp_path, arguments):
    import resource

    pack(make_tree(tmp_path / "source", FILES), tmp_path / "all.seq")
    done = mrlab(
        *arguments,
        code=1,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5)),
    )
    assert "free space" in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["all.seq", "source"]
