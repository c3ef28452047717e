"""Run the real `mrlab` command, and compare folder trees."""

import io
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout

from mrlab.cli import main

MRLAB = [sys.executable, "-m", "mrlab"]


def mrlab(*arguments, code=0, **options):
    """The finished command, which must have ended with this code and no traceback of its own."""
    done = subprocess.run(
        [*MRLAB, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )
    assert "mrlab/cli" not in done.stderr.replace("\\", "/"), done.stderr
    return _checked(done, code)


def mrlab_here(*arguments, code=0):
    """The same in this process, which is far quicker. Not for `run`, whose job file would stay imported."""
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        try:
            ended = main(list(map(str, arguments)))
        except SystemExit as exit:
            ended = exit.code
    return _checked(subprocess.CompletedProcess(arguments, ended, stdout.getvalue(), stderr.getvalue()), code)


def _checked(done, code):
    assert done.returncode == code, done.stderr
    done.stderr = re.sub(r"(?m)^(map|reduce) \d+%.*\n", "", done.stderr)  # Only a slow run shows progress.
    return done


def make_tree(root, files):
    """None stands for a folder."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (root / name).mkdir()
        else:
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def tree(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() if path.is_file() else None
        for path in root.rglob("*")
    }
