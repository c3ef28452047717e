"""Run this once, and the live site can be tested with no network. It needs npm.

It makes build/pyodide: the interpreter from npm, and the pure wheels that a kernel starts with from PyPI.
Pyodide's own builds of pandas and matplotlib are in neither place.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

PYODIDE = Path(__file__).parents[2] / "build" / "pyodide"
WANTED = ["micropip", "ipython", "jedi", "cloudpickle"]


def with_dependencies(names, packages):
    names = {name.replace("_", "-") for name in names}
    return names.union(*(with_dependencies(packages[name]["depends"], packages) for name in names))


def fetch(work):
    from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION

    subprocess.run(
        [shutil.which("npm"), "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"], cwd=work, check=True
    )
    with tarfile.open(next(work.glob("*.tgz"))) as archive:
        archive.extractall(work, filter="data")
    folder = work / "package"
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    entries = [lock["packages"][name] for name in with_dependencies(WANTED, lock["packages"])]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", f"--dest={folder}"]
    download += ["--platform=any", f"--python-version={PYODIDE_PYTHON_VERSION}"]
    subprocess.run([*download, *(f"{entry['name']}=={entry['version']}" for entry in entries)], check=True)
    wheels = {path.name.lower().split("-")[0]: path for path in folder.glob("*.whl")}
    for entry in entries:  # Pyodide packs them again, so its digests are of other bytes.
        wheel = wheels[entry["file_name"].lower().split("-")[0]]
        entry.update(file_name=wheel.name, sha256=hashlib.sha256(wheel.read_bytes()).hexdigest())
    (folder / "pyodide-lock.json").write_text(json.dumps(lock), encoding="utf-8")
    return folder


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        fetched = fetch(Path(work))
        shutil.rmtree(PYODIDE, ignore_errors=True)
        shutil.copytree(fetched, PYODIDE)
