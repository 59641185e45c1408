"""One server and one Chromium for all browser tests, and a classroom server for those that ask."""

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import chromium, serving, settle

PATIENCE_MS = 180_000  # The first use of a model prepares it for this machine.
expect.set_options(timeout=PATIENCE_MS / 3)


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(kpe_home):
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def classroom_server(kpe_home):
    with serving(classroom=True) as running:
        yield running


@pytest.fixture
def visit(browser, request):
    """visit("Learn") -> the page, drawn, in a browser profile of its own. `at` names another server than `server`.

    The test fails if a page asks another host for anything, or is left showing a traceback.
    """
    contexts, strays = [], []

    def open_page(path="", *, at=None, wait=True, **options):
        url = (at or request.getfixturevalue("server")).url
        context = browser.new_context(**{"viewport": {"width": 1400, "height": 1000}, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda sent: sent.url.startswith((url, "data:", "blob:")) or strays.append(sent.url))
        contexts.append(context)
        page = context.new_page()
        page.goto(f"{url}/{path}")
        page.get_by_role("heading", level=1).first.wait_for()
        if wait:
            settle(page)
        return page

    yield open_page
    pages = [page for context in contexts for page in context.pages]
    tracebacks = [text for page in pages for text in page.get_by_test_id("stException").all_inner_texts()]
    for context in contexts:
        context.close()
    assert not tracebacks
    assert not strays
