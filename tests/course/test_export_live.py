"""What a live site holds, and what writing one may replace. tests/browser/test_live_site.py runs one."""

import zipfile

import pytest

from mrlab import MRLabError
from mrlab.course import export_live as live
from mrlab.course.handout import files_under

PACKAGES = live._PACKAGES


@pytest.fixture(autouse=True)
def quick_build(monkeypatch):
    """JupyterLite takes seconds. This stands in for it, and passes on what it was given."""
    monkeypatch.setattr(live, "find_spec", bool)
    monkeypatch.setattr(live, "_build", files_under)
    monkeypatch.setattr(live, "_PACKAGES", ["comm"])


@pytest.fixture
def lessons(tmp_path):
    for name in "1.ipynb", "2.ipynb", "数据/诗.txt", ".ipynb_checkpoints/1.ipynb", ".env", "Thumbs.db":
        (path := tmp_path / "lessons" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"{}")
    return tmp_path / "lessons"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_site_has_the_lessons_and_their_data_but_nothing_hidden(lessons):
    for _ in range(2):  # The second time, the first site is in the lessons' folder.
        live.export_live(lessons / "site", lessons)
    names = {path.name for path in contents(lessons / "site" / "files")}
    assert names == {"1.ipynb", "2.ipynb", "诗.txt", "glossary.md", "rules.md"}


def test_the_wheels_are_pure_and_do_not_tell_where_they_were_installed(lessons, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "_PACKAGES", PACKAGES)
    live.export_live(tmp_path / "site", lessons)
    wheels = (tmp_path / "site" / "wheels").rglob("*.whl")
    names = {name for wheel in wheels for name in zipfile.ZipFile(wheel).namelist()}
    assert names >= {
        "mrlab/__init__.py",
        "mrlab/views/view.js",
        "ipywidgets/__init__.py",
        "typing_extensions.py",
    }
    assert not [name for name in names if name.endswith((".so", ".pyd", ".pyc", "direct_url.json", "RECORD"))]


def test_a_second_export_renews_the_site_and_leaves_other_files(lessons, tmp_path):
    live.export_live(site := tmp_path / "site", lessons)
    (site / "CNAME").write_bytes(b"mine")
    (lessons / "1.ipynb").write_bytes(b"{ }")
    (lessons / "2.ipynb").unlink()
    live.export_live(site, lessons)
    assert (site / "files" / "1.ipynb").read_bytes() == b"{ }"
    assert not (site / "files" / "2.ipynb").exists()
    assert (site / "CNAME").read_bytes() == b"mine"


@pytest.mark.parametrize("name", ["files/1.ipynb", "mrlab-site.json"])
@pytest.mark.parametrize("was_a_site", [False, True])
def test_a_users_own_or_edited_file_stops_the_export(lessons, tmp_path, name, was_a_site):
    (site := tmp_path / "site").joinpath("files").mkdir(parents=True)
    if was_a_site:
        live.export_live(site, lessons)
    (site / name).write_bytes(b"mine")
    before = contents(site)
    with pytest.raises(MRLabError, match="already (holds|exists)"):
        live.export_live(site, lessons)
    assert contents(site) == before


def test_an_export_that_was_cut_short_can_be_repeated(lessons, tmp_path, monkeypatch):
    def stop_at_the_second(built, file):
        if built.name.endswith("2.ipynb"):
            raise KeyboardInterrupt
        file.write(built.read())

    live.export_live(site := tmp_path / "site", lessons)
    for name in "1.ipynb", "2.ipynb":
        (lessons / name).write_bytes(b"{ }")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(live.shutil, "copyfileobj", stop_at_the_second)
        live.export_live(site, lessons)
    assert [(site / "files" / name).read_bytes() for name in ("1.ipynb", "2.ipynb")] == [b"{ }", b"{}"]
    live.export_live(site, lessons)
    assert (site / "files" / "2.ipynb").read_bytes() == b"{ }"


def test_pyodide_comes_the_usual_way_unless_a_release_is_named(lessons, tmp_path):
    live.export_live(site := tmp_path / "site", lessons)
    assert "pyodideUrl" not in (site / "jupyter-lite.json").read_text("utf-8")
    with pytest.raises(MRLabError, match="has no pyodide.mjs"):
        live.export_live(site, lessons, pyodide=lessons)


def test_without_jupyterlite_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "find_spec", lambda name: None)
    with pytest.raises(MRLabError, match=r"\[live\]"):
        live.export_live(tmp_path / "site")
    assert not list(tmp_path.iterdir())
