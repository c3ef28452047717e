"""What holds for every lesson: cells may be run again, and links lead somewhere."""

import re
from collections import defaultdict

import pytest
from lesson_cells import code_cells, read_lesson, run_cell

from mrlab import show
from mrlab.course.lessons import lessons_folder

LESSONS = sorted(path.stem for path in lessons_folder().glob("*.ipynb"))


class Variables(dict):
    """A notebook's variables, which note the cells that set each, and those that one cell takes from another."""

    def __init__(self):
        super().__init__(__name__="__main__")
        self.cell, self.setters, self.shared = None, defaultdict(list), set()

    def __setitem__(self, name, value):
        self.setters[name].append(self.cell)
        super().__setitem__(name, value)

    def __getitem__(self, name):
        if self.setters[name][-1:] != [self.cell]:
            self.shared.add(name)
        return super().__getitem__(name)


def traps(cells):
    """The ways in which running one of these cells again could change what another shows."""
    names, shown = Variables(), []
    for names.cell, source in enumerate(cells):
        shown.append(run_cell(source, names))
    found = [f"several cells set {name}" for name in names.shared if len(set(names.setters[name])) > 1]
    # That leaves what is not in a name: a list that grows, a file, the current folder.
    for number, source in enumerate(cells):
        run_cell(source, names)
        if run_cell(source, names) != shown[number]:
            found.append(f"this shows something else: {source}")
    return found


@pytest.mark.parametrize("name", LESSONS)
def test_any_cell_can_be_run_again_without_changing_what_another_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    # These two are slow, and work in a process of their own, where they can change nothing.
    monkeypatch.setattr("mrlab.diagnose", lambda *arguments: None)
    monkeypatch.setattr("mrlab.course.Write.check", lambda *arguments: False)
    assert traps(code_cells(read_lesson(name))) == []


def test_both_kinds_of_trap_are_found():
    assert traps(["n = 1", "n = 2", "print(n)"]) == ["several cells set n"]
    assert traps(["seen = []", "seen.append(1)", "seen"]) == ["this shows something else: seen"]
    assert traps(["n = 1\nn", "n = 2\nn"]) == []


@pytest.mark.parametrize("name", LESSONS)
def test_links_lead_to_what_a_copied_folder_holds(name):
    text = "\n".join(cell.source for cell in read_lesson(name).cells if cell.cell_type == "markdown")
    copied = {f"{lesson}.ipynb" for lesson in LESSONS} | {"rules.md", "glossary.md"}
    assert set(re.findall(r"\]\(([\w./-]+\.\w+)\)", text)) <= copied


@pytest.mark.parametrize("name", LESSONS)
def test_the_source_that_a_lesson_names_is_there_and_is_short(name):
    for named in re.findall(r'show\.source\("(.*)"\)', "\n".join(code_cells(read_lesson(name)))):
        shown = repr(show.source(named))
        assert shown.startswith(f"def {named.rpartition('.')[2]}(") and shown.count("\n") <= 30, named
