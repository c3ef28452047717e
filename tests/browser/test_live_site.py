"""The live site as a student meets it: from a plain file server, under a path, with no other host."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest
from fetch_pyodide import PYODIDE
from jupyter_lab import PATIENCE, SCREEN
from needs import need

from mrlab.cli import main

UNTIL_SAVED = """async text => {
    const [{ name }] = (await indexedDB.databases()).filter(one => one.name.startsWith("JupyterLite"));
    const result = request => new Promise(done => request.onsuccess = () => done(request.result));
    const storage = await result(indexedDB.open(name));
    const files = () => result(storage.transaction("files").objectStore("files").getAll());
    for (let tries = 0; tries < 1200 && !JSON.stringify(await files()).includes(text); tries++) {
        await new Promise(done => setTimeout(done, 100));
    }
}"""
ENDLESS = """
def cut(file_size, split_size):
    while True:
        pass

exercise("cut-a-file").check(cut)"""


@pytest.fixture
def link(tmp_path, monkeypatch):
    need(
        find_spec("jupyterlite_pyodide_kernel") and PYODIDE.exists(),
        "The live site's test needs the extra `live`, and one run of tests/browser/fetch_pyodide.py.",
    )
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    assert main(["export", "--live", "--pyodide", str(PYODIDE), str(tmp_path / "course")]) == 0
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


def run_in(cell, code):
    cell.locator(".cm-content").fill(code)
    cell.locator(".cm-content").press("Control+Enter")


def test_a_student_runs_clicks_slides_answers_and_comes_back(browser, link, expect):
    with browser.new_context(viewport=SCREEN) as context:
        context.set_default_timeout(PATIENCE * 1000)
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        page = context.new_page()
        page.goto(link)
        job = page.locator(".jp-CodeCell").first

        expect(page.get_by_text("Python (Pyodide) | Idle")).to_be_visible()
        job.locator(".cm-content").press("Control+Enter")
        job.locator("[data-node]", has_text="cat").last.click()
        expect(job.locator(".mr-sentence")).to_contain_text("(“cat”, 2)")

        run_in(job, 'from mrlab import show; show.read("ant\\nbee\\ncat\\n", split_size=5)')
        expect(job.locator(".mr-live svg")).to_contain_text("owns 5")
        job.locator(".noUi-handle").first.press("ArrowLeft")
        expect(job.locator(".mr-live svg")).to_contain_text("owns 4")

        run_in(job, ENDLESS)
        expect(job.locator(".jp-OutputArea")).to_contain_text("was still running")

        run_in(job, 'exercise("first-try").check(5)  # 我的答案')  # the, cat, sees, dog and 猫
        expect(job.locator(".jp-OutputArea")).to_contain_text("Right")
        page.evaluate(UNTIL_SAVED, "我的答案")  # Nobody presses Ctrl+S.
        page.reload()
        expect(job).to_contain_text("我的答案")

    assert {urlsplit(url).hostname for url in asked if url.startswith("http")} == {"127.0.0.1"}
    assert [url for url in asked if "pandas" in url or "numpy" in url or "matplotlib-3" in url] == []
