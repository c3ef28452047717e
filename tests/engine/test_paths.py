"""A path means one thing everywhere, and writing to it harms nothing."""

import os
from pathlib import Path

import pytest

from mrlab import MRLabError
from mrlab.io.paths import local_path, writing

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
