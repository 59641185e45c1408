"""Work on each page outlives a killed server. A start is dear, so all pages share one.

Each function of `WORK` is given a fresh browser at the home page, does its work and yields. After the restart it is
sent another fresh browser at the address that the first had, in which it looks for that work.
"""

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import choose, go_to, listed, paste, settle, upload

TEXT = "Coral bleaching\n\nMarine heat waves drive coral bleaching across the tropics."


def extract(page):
    choose(page, "Method", "PositionRank")
    paste(page, TEXT)
    phrases = listed(page)
    page.get_by_role("radio", name="Upload").click()
    upload(page, ("reefs.csv", b"No.,text\n3,Coral reefs.\n1,Heat pumps.\n"))
    page.get_by_role("button", name="Extract", exact=True).click()
    expect(page.get_by_role("heading", name="reefs.csv: 2 documents by PositionRank")).to_be_visible()
    page = yield
    expect(page.get_by_role("heading", name="reefs.csv: 2 documents by PositionRank")).to_be_visible()
    page.get_by_role("radio", name="Paste").click()
    expect(page.get_by_role("textbox", name="Document")).to_have_value(TEXT)
    assert listed(page) == phrases


def train(page):
    go_to(page, "Train")
    choose(page, "Labelled documents", "Your own files…")
    rows = "".join(f"Heat pumps of type {number}.,heat pumps\n" for number in range(20))
    upload(page, ("pumps.csv", f"text,keyphrases\n{rows}".encode()))
    page.get_by_role("textbox", name="Name").fill("Pumps")
    page.keyboard.press("Enter")
    settle(page)
    page = yield
    expect(page.get_by_test_id("stMetric").last).to_contain_text("20 of 20")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Pumps")


def collection_map(page):
    go_to(page, "Map")
    choose(page, "Collection", "Demo", exact=False)
    page.get_by_role("button", name="Map it").click()
    page.locator(".choices button").first.click()
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("My own name")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Undo (1)")).to_be_visible()
    page = yield
    expect(page.locator(".choices button").first).to_contain_text("My own name")


def disk(page):
    go_to(page, "Poincaré disk")
    page.get_by_role("radio", name="Many documents").click()
    choose(page, "Corpus", "reefs.csv", exact=False)
    page.get_by_role("button", name="Draw the corpus").click()
    expect(page.locator(".panel h3")).to_have_text("reefs.csv")
    page = yield
    expect(page.locator(".panel")).to_contain_text("2 documents")


def learn(page):
    pairs = "saw, tool\nawl, tool\nfretsaw, saw"
    go_to(page, "Learn")
    page.get_by_role("radio", name="4 · Trees").click()
    page.get_by_role("radio", name="Your own pairs").click()
    page.get_by_role("textbox", name="A child and its parent").fill(pairs)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("The root is “tool”")).to_be_visible()
    page = yield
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
    page = yield
    expect(page.get_by_role("heading", name="Against TF-IDF")).to_be_visible()
    go_to(page, "Layer sweep")
    expect(page.get_by_text("500 documents, jointgl protocol")).to_be_visible()


WORK = [benchmarks_and_sweep, train, extract, collection_map, disk, learn]


def test_every_page_s_work_outlives_the_server(visit, server):
    begun = {}
    for work in WORK:
        page = visit()
        next(steps := work(page))
        begun[steps] = page.url.removeprefix(f"{server.url}/")
        page.close()
    server.restart()
    for steps, address in begun.items():
        with pytest.raises(StopIteration):
            steps.send(page := visit(address))
        page.close()
