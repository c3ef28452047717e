"""The lessons as a JupyterLite site, in which Python runs in the student's browser."""

import hashlib
import inspect
import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from jupyter_core.paths import jupyter_path

from mrlab.course.export_pages import check_free
from mrlab.course.handout import course_files, files_under, notebooks_among
from mrlab.course.lessons import lessons_folder
from mrlab.errors import MRLabError
from mrlab.io.paths import explained, local_path, writing

_PACKAGES = ["mrlab", "anywidget", "comm", "ipywidgets", "psygnal", "typing_extensions"]
"""What Pyodide lacks. They are copied from this Python, as the widgets' scripts are, so the two match."""
_EXTENSIONS = ["@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager", "anywidget"]
_FROM_KERNEL = "../../../../"
"""The site's top, from the kernel's script, which is where Pyodide starts a relative address."""
_RECEIPT = "mrlab-site.json"
_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {
        "autosaveInterval": 1,
        "defaultViewers": {"markdown": "Markdown Preview"},
    },
}


def export_live(
    folder: str | Path, source: str | Path | None = None, pyodide: str | Path | None = None
) -> None:
    """Write a site with the notebooks and other files in `source` (by default, the course).

    The site holds the Pyodide release in the folder `pyodide`. Without one, browsers fetch it from its makers.
    """
    if not find_spec("jupyterlite_pyodide_kernel"):
        raise MRLabError(
            "A live site needs JupyterLite. Install mrlab with its extra `live`. "
            'In mrlab\'s own folder, that is: pip install ".[live]"'
        )
    folder = local_path(folder).resolve()
    with tempfile.TemporaryDirectory() as work, explained(f"Cannot write a site in {folder}"):
        lite = Path(work)
        lessons = course_files(source)
        if (folder / _RECEIPT).exists():  # An earlier site, among the lessons, is no lesson.
            lessons = {name: path for name, path in lessons.items() if folder not in path.resolve().parents}
        for name, path in lessons.items():
            _write(lite / "files" / name, path.read_bytes())
        extras = _pyodide_files(pyodide) if pyodide else {}
        wheels = dict(_wheel(name, lite) for name in _PACKAGES)
        _configure(lite, notebooks_among(lessons)[0], list(wheels), own_pyodide=bool(pyodide))
        _publish(_build(lite) | wheels | extras, folder)


def _pyodide_files(given: str | Path) -> dict[str, Path]:
    if not ((folder := local_path(given)) / "pyodide.mjs").is_file():
        raise MRLabError(f"{folder} has no pyodide.mjs. Name the folder of an unpacked Pyodide release.")
    return {f"pyodide/{name}": path for name, path in files_under(folder).items()}


def _wheel(name: str, lite: Path) -> tuple[str, Path]:
    """Pack an installed package again, less any compiled code. Return its place in the site, and the file."""
    installed, module = distribution(name), Path(inspect.getfile(import_module(name)))
    stem = f"{name}-{installed.version}"
    members = {module.name: module}
    if module.parent.name == name:
        members = {f"{name}/{inner}": path for inner, path in files_under(module.parent).items()}
    if name == "mrlab":
        members |= {f"mrlab/notebooks/{inner}": path for inner, path in files_under(lessons_folder()).items()}
    for about in installed.files or ():
        if about.parts[0].endswith(".dist-info") and about.name.startswith(("METADATA", "LICENSE")):
            members[about.as_posix()] = Path(about.locate())
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as wheel:
        for inner, path in members.items():
            if path.suffix not in (".so", ".pyd", ".ipynb"):
                wheel.writestr(zipfile.ZipInfo(inner), path.read_bytes(), zipfile.ZIP_DEFLATED)
    file = _write(lite / f"{stem}-py3-none-any.whl", packed.getvalue())
    # New contents get a new address, or a browser would go on using the copy that it has.
    return f"wheels/{_digest(file)[:8]}/{file.name}", file


def _configure(lite: Path, first: str, wheels: list[str], own_pyodide: bool) -> None:
    """Have every kernel start with mrlab in it, and the site open at the `first` notebook."""
    packages = ["micropip", "ipython", "jedi", *(_FROM_KERNEL + wheel for wheel in wheels)]
    kernel = {"loadPyodideOptions": {"packages": packages}} | (
        {"pyodideUrl": "./pyodide/pyodide.mjs"} if own_pyodide else {}
    )
    site = {
        "appName": "mrlab",
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    tab = f"notebook:{first}"
    layout = {"main": {"dock": {"type": "tab-area", "currentIndex": 0, "widgets": [tab]}, "current": tab}}
    opened = {"layout-restorer:data": layout, tab: {"data": {"path": first, "factory": "Notebook"}}}
    for name, content in {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": site},
        "overrides.json": _SETTINGS,
        "workspaces/default.jupyterlab-workspace": {"data": opened, "metadata": {"id": "default"}},
    }.items():
        _write(lite / name, json.dumps(content).encode())


def _build(lite: Path) -> dict[str, Path]:
    # Left to itself, JupyterLite would take every extension of this Python, and none that `pip --user` put in.
    places = [Path(place) for place in jupyter_path("labextensions")]
    extensions = [next((at / name for at in places if (at / name).exists()), name) for name in _EXTENSIONS]
    build = {"ignore_sys_prefix": ["federated_extensions"], "federated_extensions": [*map(str, extensions)]}
    _write(lite / "jupyter_lite_config.json", json.dumps({"LiteBuildConfig": build}).encode())
    options = "--lite-dir=. --output-dir=_site --apps=lab --no-sourcemaps --no-unused-shared-packages"
    command = [sys.executable, "-X", "utf8", "-m", "jupyterlite_core", "build", *options.split()]
    done = subprocess.run(command, cwd=lite, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise MRLabError(f"JupyterLite could not build the site:\n{done.stderr[-2000:]}")
    site = lite / "_site"
    (site / ".nojekyll").touch()  # GitHub Pages would leave out the files whose names start with "_".
    return _all_files(site)


def _all_files(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def _publish(site: dict[str, Path], folder: Path) -> None:
    """Replace an earlier site, whose receipt has each file's digest. All else in `folder` stays."""
    receipt = folder / _RECEIPT
    earlier = {}
    with suppress(FileNotFoundError, ValueError, KeyError):  # `_save_receipt` refuses a file that is not one.
        earlier = json.loads(receipt.read_bytes())["mrlab"]
    present = _all_files(folder)
    ours = {present[name] for name in earlier.keys() & present if _digest(present[name]) in earlier[name]}
    check_free(folder, site, ours.__contains__)
    now = {name: [_digest(path)] for name, path in site.items()}
    # Until the end the receipt names both sites, so that an export that was cut short can be repeated.
    _save_receipt(receipt, {name: earlier.get(name, []) + now.get(name, []) for name in earlier | now})
    for name, path in site.items():
        with writing(folder / name, "part of a site", b"") as file, path.open("rb") as built:
            shutil.copyfileobj(built, file)
    for path in ours - {folder / name for name in site}:
        path.unlink()
    _save_receipt(receipt, now)


def _save_receipt(path: Path, digests: dict[str, list[str]]) -> None:
    with writing(path, "a list of a site's files", rb'\A\{"mrlab"') as file:
        file.write(json.dumps({"mrlab": digests}).encode())


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path
