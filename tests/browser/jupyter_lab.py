"""Real JupyterLab on loopback, in headless Chromium. Playwright is imported late: users need not have it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from urllib.parse import quote

import nbformat

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SCREEN = {"width": 1280, "height": 720}
PATIENCE = 120
"""Seconds. A cold JupyterLab on a busy machine is slow."""

_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},  # So a page's colour scheme picks the theme.
    "notebook-extension/tracker": {"windowingMode": "none", "scrollPastEnd": False},
    "docmanager-extension/plugin": {"autosave": False},
}
_NEW_CELLS = """async sources => {
    const panel = jupyterapp.shell.currentWidget, cells = panel.content.model.sharedModel;
    await panel.sessionContext.session.kernel.requestExecute({code: "%reset -f", store_history: false}).done;
    const old = cells.cells.length;
    cells.insertCells(old, sources.map(source => ({cell_type: "code", source, metadata: {trusted: true}})));
    cells.deleteCellRange(0, old);
    jupyterapp.shell.collapseLeft();
}"""


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def jupyter_lab(browser, folder):
    """A server whose notebooks, settings and secrets are all under `folder`."""
    names = [
        f"JUPYTER{part}_DIR" for part in ("_CONFIG", "_DATA", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES")
    ]
    own = {name: folder / name.lower() for name in [*names, "IPYTHONDIR"]}
    for plugin, settings in _SETTINGS.items():
        path = own["JUPYTERLAB_SETTINGS_DIR"] / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings), encoding="utf-8")
    (root := folder / "notebooks").mkdir(exist_ok=True)
    token = secrets.token_hex()
    command = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0",
        "--expose-app-in-browser", "--JupyterNotebookApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly", f"--ServerApp.root_dir={root}",
    ]  # fmt: skip
    environment = os.environ | {name: str(path) for name, path in own.items()} | {"JUPYTER_TOKEN": token}
    with (folder / "server.log").open("wb") as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while not list(own["JUPYTER_RUNTIME_DIR"].glob("jpserver-*-open.html")):
            assert server.poll() is None and time.monotonic() < deadline, f"See {log.name}"
            time.sleep(0.1)
        about = json.loads(next(own["JUPYTER_RUNTIME_DIR"].glob("jpserver-*.json")).read_bytes())
        yield Lab(browser, root, f"http://127.0.0.1:{about['port']}", token)
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


class Lab:
    def __init__(self, browser, root, url, token):
        self.browser, self.root, self.url, self.token = browser, root, url, token
        self.pages, self._running = [], None
        self._numbers = count()

    def run(self, *cells, dark=False):
        """A page on which only these code cells stand, and have been run. Page and kernel are slow to
        start, so the next call takes them over, without their cells or variables."""
        if not self._running:
            self._running = self.open(self.write("pass"), dark=dark)
            self.pages.remove(self._running)
        page = self._running
        page.emulate_media(color_scheme="dark" if dark else "light")
        self._wait_for_theme(page, dark)
        page.evaluate(_NEW_CELLS, cells)
        self.command(page, "notebook:run-all-cells")
        return page

    def write(self, *cells):
        """The name of a new notebook of these code cells."""
        name = f"notebook{next(self._numbers)}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel)
        nbformat.write(notebook, self.root / name)
        return name

    def visit(self, address, dark=False, scale=1):
        scheme = "dark" if dark else "light"
        page = self.browser.new_page(viewport=SCREEN, color_scheme=scheme, device_scale_factor=scale)
        self.pages.append(page)
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{self.url}/{quote(address)}?token={self.token}")
        return page

    def open(self, name, dark=False, scale=1):
        """A page that shows a notebook in `root`, with its kernel ready and nothing run."""
        page = self.visit(f"lab/workspaces/w{next(self._numbers)}/tree/{name}", dark, scale)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self._wait_for_theme(page, dark)
        page.evaluate("jupyterapp.shell.collapseLeft()")
        return page

    def _wait_for_theme(self, page, dark):
        page.wait_for_selector(f"body[data-jp-theme-light={str(not dark).lower()}]", state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")

    def command(self, page, name):
        """Run one of JupyterLab's commands, such as "docmanager:save", to its end."""
        page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def close_pages(self):
        """All but that of `run`. Their kernels end with them."""
        while self.pages:
            page = self.pages.pop()
            page.evaluate("window.jupyterapp?.shell.currentWidget?.sessionContext?.shutdown()")
            page.context.close()
