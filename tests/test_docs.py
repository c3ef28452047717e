"""The manual's examples run, its links lead somewhere, and its tables match the code."""

import doctest
import re
import tomllib
from pathlib import Path

import pytest

import mrlab
from mrlab.job.settings import CURRENT_NAME

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name in PAGES if "```python" in text_of(name)])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in re.findall(r"^```python\n(.*?)^```", text_of(name), re.DOTALL | re.MULTILINE):
        if ">>>" in block:
            examples = doctest.DocTestParser().get_doctest(block, names, name, name, 0)
            assert not doctest.DocTestRunner().run(examples, clear_globs=False).failed
            names = examples.globs
        else:
            exec(block, names)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(name))
    assert [link for link in links if not (PAGES[name].parent / link).exists()] == []


def test_the_readme_lists_every_page():
    assert [name for name in PAGES if f"(docs/{name})" not in text_of("README.md")] == ["README.md"]


def test_every_public_name_keyword_and_setting_is_documented():
    keywords = [word for name in mrlab.__all__ for word in getattr(getattr(mrlab, name), "keywords", list)()]
    assert [word for word in [*mrlab.__all__, *keywords] if f"`{word}" not in text_of("api.md")] == []
    assert [key for key in CURRENT_NAME if f"`{key}`" not in text_of("settings.md")] == []


def test_conda_has_the_dependencies_that_pip_has():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    conda = (ROOT / "environment.yml").read_text(encoding="utf-8").replace("matplotlib-base", "matplotlib")
    wanted = project["project"]["dependencies"] + project["dependency-groups"]["dev"]
    assert [need for need in wanted if f"- {need.split(';')[0]}" not in conda] == []
