"""Where the lesson notebooks are."""

from pathlib import Path


def lessons_folder() -> Path:
    """A wheel holds the notebooks inside the package; a checkout has them beside it."""
    package = Path(__file__).parent.parent
    return package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
