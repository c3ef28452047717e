"""Ask real Hadoop. As a script, record the answers that the tests use where there is no Java.

python tests/hadoop/record_hadoop.py
"""

import json
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

from hadoop_cases import random_cases
from launcher import java_command

RECORDED = Path(__file__).with_name("recorded.tar.xz")


def ask_hadoop(cases, root):
    """Give each case a folder in `root`, with its input and Hadoop's answers, in one start of Java."""
    for name, spec in cases.items():
        (source := root / name / "input").mkdir(parents=True)
        for file, data in spec.pop("files").items():
            (source / file).parent.mkdir(exist_ok=True)
            (source / file).write_bytes(data)
        (root / name / "case.json").write_text(json.dumps(spec), encoding="utf-8")
    command = java_command(Path(__file__).with_name("Oracle.java"), root)
    command.insert(1, "-XX:TieredStopAtLevel=1")  # The jobs are too short to repay the slower compiler.
    subprocess.run(command, check=True, timeout=1800, env=os.environ | {"LC_ALL": "C.UTF-8"})


def record():
    with tempfile.TemporaryDirectory() as scratch:
        cases = random_cases("recorded", repeats=2, large=False)
        ask_hadoop({name: make() for name, make in cases.items()}, root := Path(scratch))
        with tarfile.open(RECORDED, "w:xz") as archive:
            for path in sorted(filter(Path.is_file, root.rglob("*"))):
                entry = tarfile.TarInfo(path.relative_to(root).as_posix())  # With no owner or date.
                entry.size = path.stat().st_size
                with path.open("rb") as file:
                    archive.addfile(entry, file)


if __name__ == "__main__":
    record()
