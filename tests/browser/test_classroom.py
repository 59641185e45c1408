import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from playwright.sync_api import expect

from benchmarks.app_load import texts
from benchmarks.headless_tab import headless_tab
from benchmarks.live_app import paste, settle, upload
from kpe_core import Extractor
from kpe_core.storage.files import data_dir
from kpe_core.ui.examples import example_text


def test_twenty_tabs_at_once_get_their_own_answers_while_a_sweep_runs(classroom_server):
    own = texts(20)

    def extract(tab, text):
        tab.run({"Method": "HyperMatch small", "Document": text}, press="Extract")
        return tab.listed()

    with ExitStack() as stack, ThreadPoolExecutor(len(own)) as pool:
        tabs = [stack.enter_context(headless_tab(classroom_server)) for _ in own]
        sweep = stack.enter_context(headless_tab(classroom_server, "Layer_sweep"))
        sweep.run({"Corpus": "Demonstration corpus", "Encoder": "MiniLM-L6"}, press="Run the sweep")
        assert sweep.drawn("progress")
        answers = list(pool.map(extract, tabs, own))
    extractor = Extractor("hypermatch-small")
    assert answers == [[phrase.text for phrase in extractor.extract(text)] for text in own]
    assert len(set(map(tuple, answers))) == len(own)


def test_a_visitor_s_work_is_theirs_alone_even_by_its_address_and_ends_at_the_stated_time(visit, classroom_server):
    first = visit("?method=positionrank", at=classroom_server)
    expect(first.get_by_text("Yours alone, for 24 hours after your last visit.")).to_be_visible()
    paste(first, "Secret recipes for plum jam.")
    first.get_by_role("radio", name="Upload").click()
    upload(first, ("a.txt", b"Secret recipes."), ("b.txt", b"Secret plans."))
    first.get_by_role("button", name="Extract", exact=True).click()
    batch = first.get_by_role("heading", name="2 files: 2 documents")
    expect(batch).to_be_visible()
    first.reload()
    expect(batch).to_be_visible()
    first.wait_for_url(lambda url: all(f"{name}=" in url for name in ("document", "files", "result")))

    second = visit(first.url.removeprefix(f"{classroom_server.url}/"), at=classroom_server)
    assert "2 files" not in second.locator("body").inner_text()
    second.get_by_role("radio", name="Paste").click()
    expect(second.get_by_role("textbox", name="Document")).to_have_value(example_text("Abstract"))
    assert "Secret" not in second.locator("body").inner_text()
    assert second.get_by_role("link", name="Train").count() == 0
    second.goto(f"{classroom_server.url}/Train")
    expect(second.get_by_text("Training is off in a classroom")).to_be_visible()
    settle(second)
    assert second.get_by_test_id("stMain").locator("input, button").count() == 0

    def copies():
        return [path for path in data_dir().glob("visitors/*/workspace/files/*") if b"Secret" in path.read_bytes()]

    os.utime(copies()[0].parents[2] / "last-visit", (0, 0))
    first.get_by_role("radio", name="Paste").click()
    expect(first.get_by_role("textbox", name="Document")).to_have_value(example_text("Abstract"))
    assert not copies()
