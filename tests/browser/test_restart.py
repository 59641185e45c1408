"""Work on each page outlives a killed server, in the tab that was open. A start is dear, so all pages share one.

Each function of `WORK` is given a fresh browser at the home page, does its work and yields. After the restart it goes
on in the same tab, which nobody has reloaded by hand.
"""

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import choose, downloaded, go_to, listed, paste, settle, upload
from kpe_core.storage.files import data_dir
from kpe_core.workspace import labels
from kpe_core.workspace.store import Workspace

TEXT = "Coral bleaching\n\nMarine heat waves drive coral bleaching across the tropics."


def extract(page):
    paste(page, TEXT)
    phrases = listed(page)
    page.get_by_role("radio", name="Upload").click()
    upload(page, ("reefs.csv", b"No.,text\n3,Coral reefs.\n1,Heat pumps.\n"))
    page.get_by_role("button", name="Extract", exact=True).click()
    expect(page.get_by_role("heading", name="reefs.csv: 2 documents by PositionRank")).to_be_visible()
    yield
    expect(page.get_by_role("heading", name="reefs.csv: 2 documents by PositionRank")).to_be_visible()
    page.get_by_role("radio", name="Paste").click()
    expect(page.get_by_role("textbox", name="Document")).to_have_value(TEXT)
    assert listed(page) == phrases
    paste(page, "Plum jam\n\nRipe plums and cane sugar make a jam.")
    page.get_by_role("checkbox", name="Reject cane sugar").click()
    expect(page.get_by_role("checkbox", name="Reject cane sugar")).to_be_checked()
    settle(page)
    assert '"rejected"' in downloaded(page, "JSON")
    assert [corrections.rejected for _, corrections in labels.corrected(Workspace(data_dir() / "workspace"))] == [
        ("cane sugar",)
    ]


def typing(page):
    page.get_by_role("radio", name="Paste").click()
    box = page.get_by_role("textbox", name="Document")
    # No pause ends, so the text is still unsent when the server goes.
    page.evaluate(
        "() => { const wait = setTimeout; setTimeout = (f, ms, ...rest) => ms === 1000 || wait(f, ms, ...rest) }"
    )
    box.select_text()
    box.press_sequentially("Unsent tidal power")
    yield
    expect(box).to_have_value("Unsent tidal power")
    expect(page.locator(".st-key-recent")).to_contain_text("Unsent tidal power")


def train(page):
    go_to(page, "Train")
    choose(page, "Labelled documents", "Your own files…")
    rows = "".join(f"Heat pumps of type {number}.,heat pumps\n" for number in range(40))
    upload(page, ("pumps.csv", f"text,keyphrases\n{rows}".encode()))
    page.get_by_role("textbox", name="Name").fill("Pumps")
    page.keyboard.press("Enter")
    settle(page)
    yield
    expect(page.get_by_role("combobox", name="Labelled documents")).to_have_value("pumps.csv · yours")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Pumps")


def collection_map(page):
    go_to(page, "Map")
    page.locator(".choices button").first.click()
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("My own name")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Undo (1)")).to_be_visible()
    yield
    expect(page.locator(".panel h3")).to_have_text("My own name")
    expect(page.get_by_role("button", name="Undo (1)")).to_be_visible()


def disk(page):
    go_to(page, "Poincaré disk")
    page.get_by_role("radio", name="Many documents").click()
    page.get_by_role("searchbox", name="Search").fill("roof")
    expect(page.locator(".panel")).to_contain_text("matches")
    yield
    expect(page.get_by_role("searchbox", name="Search")).to_have_value("roof")


def learn(page):
    pairs = "saw, tool\nawl, tool\nfretsaw, saw"
    go_to(page, "Learn")
    page.get_by_role("radio", name="4 · Trees").click()
    page.get_by_role("radio", name="Your own pairs").click()
    page.get_by_role("textbox", name="A child and its parent").fill(pairs)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("The root is “tool”")).to_be_visible()
    yield
    expect(page.get_by_role("textbox", name="A child and its parent")).to_have_value(pairs)
    expect(page.get_by_text("4 nodes · ")).to_be_visible()


def benchmarks_and_sweep(page):
    go_to(page, "Layer sweep")
    page.get_by_role("radio", name="jointgl").click()
    settle(page)
    go_to(page, "Benchmarks")
    page.get_by_role("tab", name="Run a comparison").click()
    page.get_by_role("button", name="Remove HyperMatch").click()
    settle(page)
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_role("heading", name="Against TF-IDF")).to_be_visible()
    yield
    expect(page.get_by_role("heading", name="Against TF-IDF")).to_be_visible()
    go_to(page, "Layer sweep")
    expect(page.get_by_text("500 documents, jointgl protocol")).to_be_visible()


WORK = [benchmarks_and_sweep, train, extract, collection_map, disk, learn, typing]


def test_every_page_says_that_the_server_is_gone_and_goes_on_with_its_work_when_it_is_back(visit, server):
    tabs = {}
    for work in WORK:
        page = visit("?method=positionrank")
        next(steps := work(page))
        tabs[steps] = page
    server.kill()
    for page in tabs.values():
        expect(page.get_by_role("alertdialog", name="The connection to the app is lost")).to_be_visible()
    server.restart()
    for steps, page in tabs.items():
        expect(page.get_by_role("alertdialog")).to_be_hidden()
        with pytest.raises(StopIteration):
            next(steps)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        page.close()
