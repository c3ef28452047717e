"""The files that a student is given: by `mrlab lab`, as web pages, or in a live site."""

from pathlib import Path

from mrlab.course.lessons import lessons_folder
from mrlab.errors import MRLabError
from mrlab.io.paths import is_litter, local_path

MANUAL = ["glossary.md", "rules.md"]
"""The manual's pages that lessons link to."""


def course_files(source: str | Path | None = None) -> dict[str, Path]:
    """By name: the files in `source` (by default, the lessons), and the `MANUAL`."""
    course = lessons_folder()
    # The folders beside the notebooks are mrlab's to read, and it reads them where it was installed.
    found = (
        files_under(local_path(source)) if source else {path.name: path for path in course.glob("*.ipynb")}
    )
    if not notebooks_among(found):
        raise MRLabError(
            f"There are no notebooks in {source or course}. Name the folder that holds the lessons."
        )
    return {name: course.parent / "docs" / name for name in MANUAL} | found


def notebooks_among(files: dict[str, Path]) -> list[str]:
    return sorted(name for name in files if name.endswith(".ipynb") and "/" not in name)


def files_under(folder: Path) -> dict[str, Path]:
    """Each file by its relative name, but for hidden ones and those that Python or the desktop leaves about."""
    names = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return {
        name.as_posix(): folder / name
        for name in names
        if not any(part.startswith((".", "__pycache__")) or is_litter(part) for part in name.parts)
    }
