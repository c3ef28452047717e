"""Run the real `mrlab` command, and compare folder trees."""

import re
import subprocess
import sys

MRLAB = [sys.executable, "-m", "mrlab"]


def mrlab(*arguments, code=0, **options):
    """The finished command, which must have ended with this code and no traceback of its own."""
    done = subprocess.run(
        [*MRLAB, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )
    assert done.returncode == code, done.stderr
    assert "mrlab/cli" not in done.stderr.replace("\\", "/"), done.stderr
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
