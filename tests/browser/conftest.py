"""One server and one Chromium for all browser tests, and a classroom server for those that ask."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.live_app import STILL, chromium, go_to, serving, settle
from kpe_core.storage.files import data_dir

# The first use of a model prepares it for this machine. Set a lower one to see a failure sooner.
PATIENCE_MS = 1000 * int(os.environ.get("KPE_TEST_PATIENCE_SECONDS", "180"))
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    # Pages live too briefly to repay the dearest compiler, frequent collections or an emulated GPU.
    with chromium("--js-flags=--max-opt=2 --min-semi-space-size=32", "--disable-gpu") as running:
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

    Each test begins with an empty workspace, and fails if a page asks another host for anything, or shows a traceback.
    """
    contexts, strays = [], []

    def open_page(path="", *, at=None, wait=True, **options):
        url = (at or request.getfixturevalue("server")).url
        context = browser.new_context(**{"viewport": {"width": 1400, "height": 1000}, **options})
        context.add_init_script(STILL)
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
    shutil.rmtree(data_dir() / "workspace", ignore_errors=True)
    assert not tracebacks
    assert not strays


@pytest.fixture
def survives():
    """survives(page, check): ``check()`` holds after another page and the sidebar's link back, a reload, and Back.

    For a restart of the server, add the page's work to ``test_restart.py``.
    """

    def run(page, check):
        title = page.get_by_role("heading", level=1).first.inner_text()
        other = "Learn" if title == "Train" else "Train"  # The cheapest to draw.
        for step in ("link", "reload", "back"):
            if step != "reload":
                go_to(page, other)
            {"link": lambda: go_to(page, title), "reload": page.reload, "back": page.go_back}[step]()
            expect(page.get_by_role("heading", level=1).first).to_have_text(title)
            settle(page)
            check()

    return run


@pytest.fixture
def axe():
    """axe(page) -> axe-core's serious and critical findings in our own components, each as "rule: element"."""

    def findings(page):
        ours = "[data-testid^=stBidiComponent], [data-testid=stHtml]"
        found = Axe().run(page, context=ours, options={"resultTypes": ["violations"]}).response["violations"]
        grave = [rule for rule in found if rule["impact"] in ("serious", "critical")]
        return [f"{rule['id']}: {node['html'][:150]}" for rule in grave for node in rule["nodes"]]

    return findings
