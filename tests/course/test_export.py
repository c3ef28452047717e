"""The lessons as web pages."""

import json
import re
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from mrlab import MRLabError
from mrlab.course.export import export_lessons
from mrlab.course.lessons import lessons_folder

WIDGET = "application/vnd.jupyter.widget-view+json"


def soups(paths):
    return {path.name: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return soups(export_lessons(tmp_path_factory.mktemp("site") / "课程"))


@pytest.fixture
def source(tmp_path):
    """A course of one small notebook."""
    outputs = [
        {"text": ["<b>猫</b>\n"]},
        {"traceback": ["\x1b[31mOops\x1b[0m"]},
        {"data": {"text/html": ['<i>still</i><script src="x.js"></script>'], "text/plain": "unseen"}},
        {"data": {WIDGET: {}, "text/plain": "unseen"}},
        {"data": {"image/png": "AAAA", "text/plain": '"chart"'}},
        {"data": {"image/svg+xml": ["<svg/>"]}},
    ]
    cells = [
        {
            "cell_type": "markdown",
            "source": ["# A < B\n", "[words](../docs/glossary.md#The-job) [gone](x.py)"],
        },
        {"cell_type": "code", "source": ["print('<b>猫</b>')"], "outputs": outputs},
    ]
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "one.ipynb").write_text(json.dumps({"cells": cells}), encoding="utf-8")
    return tmp_path / "source"


def test_the_index_lists_every_lesson_and_the_glossary(site):
    lessons = sorted(f"{path.stem}.html" for path in lessons_folder().glob("*.ipynb"))
    assert len(lessons) >= 15
    listed = [link["href"] for link in site["index.html"].select("li a")]
    assert listed == [*lessons, "glossary.html", "rules.html"]
    terms = {cell.text for cell in site["glossary.html"].select("td")}
    assert terms >= {"切片", "分区", "排序", "合并", "分组", "溢写", "归并"}


def test_no_page_needs_anything_from_outside_itself(site):
    for name, soup in site.items():
        assert not soup.select("script, link, iframe, object, embed"), name
        assert all(tag["src"].startswith("data:") for tag in soup.select("[src]")), name
        assert not re.search(r"@import|url\((?!['\"]?(data:|#))", str(soup)), name


def test_every_link_between_pages_leads_somewhere(site):
    for name, soup in site.items():
        for address in (urlsplit(link["href"]) for link in soup.select("a[href]")):
            if not address.scheme:
                target = site[address.path or name]
                assert not address.fragment or target.find(id=unquote(address.fragment)), (name, address)


def test_every_view_is_shown_as_a_still(site):
    for path in lessons_folder().glob("*.ipynb"):
        views = path.read_text("utf-8").count(WIDGET)
        assert len(site[f"{path.stem}.html"].select(".output img")) >= views, path.name
    assert site["08-spill-and-merge.html"].select(".output img")


def test_text_stays_text_and_each_output_takes_its_richest_form(source, tmp_path):
    page = soups(export_lessons(tmp_path / "site", source))["one.html"]
    assert page.title.text == "A < B"
    assert page.select_one(".highlight").text.strip() == "print('<b>猫</b>')"
    assert [output.text for output in page.select(".output")] == ["<b>猫</b>\n", "Oops", "still", "", ""]
    assert [(image["alt"], image["src"]) for image in page.select("img")] == [
        ('"chart"', "data:image/png;base64,AAAA"),
        ("", "data:image/svg+xml;base64,PHN2Zy8+"),
    ]
    assert not page.select("script, b")
    assert [link["href"] for link in page.select("p a")] == ["glossary.html#The-job"]
    assert "gone" in page.text


def test_a_second_export_renews_its_own_pages_and_leaves_other_files(source, tmp_path):
    folder = tmp_path / "site"
    export_lessons(folder, source)
    (folder / "notes.html").write_bytes(b"mine")
    (source / "one.ipynb").write_bytes((source / "one.ipynb").read_bytes().replace(b"A < B", b"Renamed"))
    export_lessons(folder, source)
    assert b"Renamed" in (folder / "index.html").read_bytes()
    assert (folder / "notes.html").read_bytes() == b"mine"
    assert {path.name for path in folder.iterdir()} == {
        "glossary.html",
        "index.html",
        "notes.html",
        "one.html",
        "rules.html",
    }


@pytest.mark.parametrize("content", [b"", b"<h1>My home page</h1>"])
def test_a_users_own_page_stops_the_export_before_anything_is_written(source, tmp_path, content):
    (folder := tmp_path / "site").mkdir()
    (folder / "index.html").write_bytes(content)
    with pytest.raises(MRLabError, match="already holds index.html"):
        export_lessons(folder, source)
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("index.html", content)]


def test_a_lesson_named_like_a_page_of_the_manual_is_not_lost(source, tmp_path):
    (source / "one.ipynb").rename(source / "rules.ipynb")
    assert soups(export_lessons(tmp_path / "site", source))["rules.html"].title.text == "A < B"


def test_a_folder_without_notebooks_is_a_clear_error(tmp_path):
    with pytest.raises(MRLabError, match="no notebooks"):
        export_lessons(tmp_path / "site", str(tmp_path / "misspelt"))
    assert not list(tmp_path.iterdir())


def exported(tmp_path, text, **cell):
    """The page of a notebook that has one cell of prose."""
    cells = [{"cell_type": "markdown", "source": text, **cell}]
    (tmp_path / "第 1 课.ipynb").write_text(json.dumps({"cells": cells}), encoding="utf-8-sig")
    return soups(export_lessons(tmp_path / "site", tmp_path))["第 1 课.html"]


def test_formulas_are_set_and_their_text_stays_text(tmp_path):
    page = exported(tmp_path, r"$r = Mr$, $$\frac{a}{b} < \text{<b>}$$ and `$code$`, but $x^$.")
    inline, block = page.select("math")
    assert (inline.text, inline["display"]) == ("r=Mr", "inline")
    assert (block.mfrac.text, block.text, block["display"]) == ("ab", "ab<<b>", "block")
    assert page.select_one("p code").text == "$code$"
    assert "but $x^$." in page.text and not page.select("b")


def test_a_teachers_pictures_are_inside_the_page(tmp_path):
    (tmp_path / "beside.png").write_bytes(b"abc")
    pasted = {"pasted.png": {"image/png": "AAAA"}}
    page = exported(tmp_path, "![a](attachment:pasted.png) ![b](beside.png)", attachments=pasted)
    assert [image["src"][14:] for image in page.select("img")] == [";base64,AAAA", ";base64,YWJj"]


def test_a_link_to_a_lesson_with_a_chinese_name_is_kept(tmp_path):
    link = exported(tmp_path, "[again](<第 1 课.ipynb#开始>)").select_one("p a")
    assert unquote(link["href"]) == "第 1 课.html#开始"


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff\xfe{"])
def test_a_broken_notebook_is_named(source, tmp_path, content):
    (source / "two.ipynb").write_bytes(content)
    with pytest.raises(MRLabError, match="Cannot read .*two.ipynb"):
        export_lessons(tmp_path / "site", source)
    assert not (tmp_path / "site").exists()
