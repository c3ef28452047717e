"""A lesson's cells, run in this process."""

import ast
import io
import linecache
import re
from contextlib import redirect_stdout
from pathlib import Path

import nbformat

from mrlab.course.lessons import lessons_folder


def read_lesson(number):
    [path] = lessons_folder().glob(f"{number}*.ipynb")
    return nbformat.read(path, 4)


def blocks(lesson, language):
    """The code in that language that the lesson's text shows."""
    return re.findall(f"(?s)```{language}\n(.*?)```", "\n".join(cell.source for cell in lesson.cells))


def code_cells(lesson):
    """Their sources, but for the Spark cells, and with no exercise's last line, which would check it."""
    cells = [cell for cell in lesson.cells if cell.cell_type == "code"]
    sources = [cell.source for cell in cells if "nbval-skip" not in cell.metadata.get("tags", [])]
    return [re.sub(r"(?m)^exercise\(.*", "", source) for source in sources]


def run_cell(source, names):
    """What the cell prints, and then its last value."""
    if source.startswith("%%writefile"):
        magic, _, text = source.partition("\n")
        Path(magic.split()[1]).write_text(text + "\n", encoding="utf-8")
        return ""
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)  # As Jupyter does.
    code = ast.parse(source)
    last = code.body.pop().value if code.body and isinstance(code.body[-1], ast.Expr) else None
    with redirect_stdout(io.StringIO()) as shown:
        exec(compile(code, file, "exec"), names)
        if last:
            value = eval(compile(ast.Expression(last), file, "eval"), names)
            print(value.picture.texts if hasattr(value, "picture") else repr(value))
    return shown.getvalue()


def names_after(lesson, last):
    """The lesson's variables, once it has run up to the first cell that holds this text."""
    names = {"__name__": "__main__"}
    for source in code_cells(lesson):
        run_cell(source, names)
        if last in source:
            return names
    raise LookupError(last)
