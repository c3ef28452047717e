from importlib.util import find_spec

import pytest
from jupyter_lab import CHROMIUM, chromium, jupyter_lab
from needs import need


@pytest.fixture(scope="module")
def browser():
    need(find_spec("playwright") and CHROMIUM, "Browser tests need Playwright, and chromium on the PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with jupyter_lab(browser, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def lab(server):
    yield server
    server.close_pages()
