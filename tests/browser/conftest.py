from importlib.util import find_spec

import pytest
from jupyter_lab import CHROMIUM, SCREEN, chromium, jupyter_lab
from measure import with_only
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


@pytest.fixture(scope="module", params=["DejaVu", "Liberation"])
def font_page(request, browser, tmp_path_factory):
    """A blank page in a browser whose only Latin fonts are of one family."""
    with with_only(request.param, browser, tmp_path_factory.mktemp("fonts")) as other:
        yield other.new_page(viewport=SCREEN)
