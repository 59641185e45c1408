"""Screening on the Map page in Chromium, on its example."""

import io
import json
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.live_app import saved, settle
from kpe_core.web.assets import loader

SEARCHES = json.loads((Path(__file__).parents[1] / "collection/cases/searches.json").read_text(encoding="utf-8"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_papers_are_ranked_decided_by_key_restored_and_exported(visit, axe, survives):
    page, errors = visit("Map?view=screening"), []
    page.on("pageerror", lambda error: errors.append(error))
    paper, progress, status = page.locator(".paper"), page.locator(".screening .panel"), page.locator(".status")
    expect(paper).to_contain_text("Nothing guides the ranking yet")
    page.get_by_role("textbox", name="Your question").press_sequentially("Do street trees make sidewalks cooler?")
    press(page, "Rank")
    expect(paper).to_contain_text("The most relevant paper")
    expect(paper).to_contain_text("tree")
    expect(progress).to_contain_text("0 of 160 papers decided")  # The question has a K and a D.
    assert paper.locator("mark").count() and not axe(page)

    titles = []
    for number, key in enumerate("kdk", 1):
        titles.append(paper.locator("h3").inner_text())
        page.keyboard.press(key)
        expect(progress).to_contain_text(f"{number} of 160 papers decided")
    expect(status).to_have_text(f"Kept: {titles[2]}")
    page.keyboard.press("u")
    expect(progress).to_contain_text("1 kept, 1 dropped")
    expect(paper.locator("h3")).to_have_text(titles[2])
    assert len(set(titles)) == 3
    survives(page, lambda: expect(progress).to_contain_text("1 kept, 1 dropped"))

    page.get_by_role("searchbox").fill("mortalit* NOT tree")
    page.keyboard.press("Enter")
    expect(paper).to_contain_text("does not count for the stopping rule")
    expect(paper.locator("u").first).to_contain_text("ortalit")
    press(page, "Clear")
    page.get_by_text("Find search terms").click()
    press(page, "Propose terms")
    expect(page.get_by_text("These terms find 1 of the 1 kept papers")).to_be_visible()

    page.get_by_text("Map of themes", exact=True).click()
    panel = page.locator(".map .panel")
    expect(panel).to_contain_text("159 documents")
    theme = page.locator(".map canvas").evaluate(
        "(canvas, title) => { const { themes, documents } = canvas.stage.view.scene;"
        " return themes.find(({ parent, members }) => !parent && members.every((n) => documents[n].title !== title)) }",
        titles[0],
    )
    panel.get_by_role("button", name=theme["name"]).first.click()
    press(page, "Drop its papers")
    expect(page.get_by_text(f"out of this map and its counts: {len(theme['members']) + 1}.")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    page.get_by_role("textbox", name="Title of the figures").fill("Street trees")
    expect(page.get_by_text("--title 'Street trees'")).to_be_visible()
    settle(page)
    with zipfile.ZipFile(io.BytesIO(saved(page, "Everything for the paper"))) as archive:
        assert b"Street trees" in archive.read("map.svg") and titles[0] in archive.read("kept.ris").decode()
        assert archive.read("command.txt").split()[2].decode() in archive.namelist()
    page.keyboard.press("Escape")

    press(page, "See or restore them")
    press(page, f"Dropped {len(theme['members']) + 1}")
    press(page, "Restore the theme")
    expect(progress).to_contain_text("1 kept, 1 dropped.")
    expect(paper.locator("h3")).to_have_text(titles[1])

    page.evaluate("() => { WebSocket.prototype.send = function () { this.close() } }")  # It is lost on its way.
    press(page, "Restore")
    expect(status).to_contain_text("The connection was lost")
    expect(progress).to_contain_text("1 kept, 1 dropped.")
    assert not errors


def test_the_browser_s_search_agrees_with_the_engine_s(browser):
    script = f"""async ({{ texts, matches }}) => {{
        {loader()}
        const find = (await load("search.js")).searcher(() => texts);
        return Object.fromEntries(Object.keys(matches).map((query) => [query, find(query) && [...find(query)]]));
    }}"""
    with browser.new_context(offline=True) as context:
        assert context.new_page().evaluate(script, SEARCHES) == SEARCHES["matches"]
