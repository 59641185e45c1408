"""The Map page in Chromium: one walk through a collection, its edits and its exports."""

import csv
import io
import json
from itertools import combinations
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import choose, drag, saved, settle, upload
from kpe_core import read

NAME = "<img src=x> $5 & co"
DRAWN = """async (canvas) => {
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame)
    const { camera, view } = canvas.stage
    const { documents, themes } = view.scene
    const named = [...view.drawn.cards, ...view.labels.placed].map(({ box, choice }) => ({ ...box, ...choice }))
    const mars = documents.find(({ title }) => title === "Water on ancient Mars")
    const circle = view.drawn.circles.find(({ number }) => number === mars.theme)?.circle
    return { centre: camera.centre, named, circle, mars: camera.at(mars.point), theme: themes[mars.theme] }
}"""


def papers():
    """The demo corpus, in which only astronomy is recent."""
    csv.writer(table := io.StringIO()).writerows(
        [["No.", "Title", "Abstract", "Year", "Field"]]
        + [
            [90 - number, own.title, own.text, 2024 if topic == "Astronomy" else 2020 + number % 2, topic]
            for number, own in enumerate(read("demo"))
            for topic in [own.columns["topic"]]
        ]
    )
    return "papers.csv", table.getvalue().encode()


def drawn(page):
    return page.locator(".map canvas").evaluate(DRAWN)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_collection_is_mapped_walked_edited_and_exported(visit, axe, survives, browser):
    page, errors = visit("Map?method=positionrank", reduced_motion="reduce"), []
    page.on("pageerror", lambda error: errors.append(error))
    expect(page.locator(".panel")).to_contain_text("160 documents")
    expect(page.get_by_text("model-written for demonstration")).to_be_visible()
    upload(page, papers())
    press(page, "Map it")
    canvas, panel, heading = page.locator(".map canvas"), page.locator(".panel"), page.locator(".panel h3")
    expect(panel).to_contain_text("40 documents")
    choose(page, "Themes", "5")
    expect(panel).to_contain_text("40 documents in 5 themes")
    expect(panel).to_contain_text("Rising since 2024")
    before = drawn(page)
    assert sum(own["kind"] == "theme" for own in before["named"]) == 5 and not axe(page)
    for a, b in combinations(before["named"], 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]

    drag(canvas, before["circle"], before["centre"])
    opened = drawn(page)
    assert opened["circle"][2] > 1.2 * before["circle"][2]
    assert {own["number"] for own in opened["named"] if own["kind"] == "phrase"} & set(opened["theme"]["phrases"])
    canvas.click(position=dict(zip("xy", opened["mars"], strict=True)))
    expect(heading).to_have_text("Water on ancient Mars")
    assert panel.locator(".body mark").count() and drawn(page)["mars"] == opened["mars"] and not axe(page)

    page.get_by_role("searchbox").fill("SEDIMENT mars")
    expect(heading).to_have_text("1 document matches")
    page.get_by_role("button", name="Water on ancient Mars").click()
    press(page, "Open its disk")
    expect(page.get_by_text("Keyphrases, best first")).to_be_visible()
    page.go_back()
    expect(panel.locator("u").last).to_be_visible()
    assert drawn(page)["circle"] == pytest.approx(opened["circle"], abs=1)
    press(page, "Reset")
    expect(page.get_by_role("searchbox")).to_have_value("")

    page.get_by_role("combobox", name="Group").select_option(label="Astronomy (8)")
    expect(panel).to_contain_text("Themes it has more of")
    panel.locator(".choices button").first.press("Enter")
    expect(heading).to_have_text(before["theme"]["name"])
    expect(panel).to_contain_text("Rising. 0% of the documents before 2024, 100% since")
    press(page, "Rename")
    page.get_by_role("textbox", name="Name").fill(NAME)
    assert not axe(page)
    page.keyboard.press("Enter")
    expect(heading).to_have_text(NAME)
    press(page, "Split")
    expect(page.get_by_role("button", name="Undo (2)")).to_be_visible()
    press(page, "Undo (2)")
    expect(page.get_by_role("button", name="Undo (1)")).to_be_visible()
    press(page, "Merge")
    press(page, "Take it in")
    expect(page.get_by_role("button", name="Undo (2)")).to_be_visible()
    expect(heading).to_have_text(NAME)
    press(page, "Vocabulary")
    phrase = panel.locator(".chips button").first.inner_text()
    panel.locator(".chips button").first.click()
    assert any(own["kind"] == "phrase" for own in drawn(page)["named"])
    press(page, "Merge into…")
    page.get_by_role("combobox", name="The phrase to keep").fill("unicorns")
    press(page, "Merge")
    expect(panel.get_by_role("status")).to_have_text("The map has no phrase 'unicorns'.")
    press(page, "Drop")
    expect(page.get_by_role("button", name="Undo (3)")).to_be_visible()
    press(page, "Themes")
    expect(panel).to_contain_text("in 4 themes")
    survives(page, lambda: expect(panel.get_by_role("button", name=NAME).first).to_be_visible())

    assert NAME[:11] in " ".join(ElementTree.fromstring(saved(page, "Save as SVG")).itertext())
    with browser.new_context(offline=True) as context:
        alone = context.new_page()
        alone.set_content(content := saved(page, "Save as HTML").decode())
        assert '"Field"' not in content
        alone.get_by_role("button", name=NAME).first.click()
        expect(alone.locator(".panel h3")).to_have_text(NAME)
        assert not alone.locator("img").count() and not alone.get_by_role("button", name="Rename").count()
    page.get_by_role("button", name="Export").click()
    settle(page)
    rows = list(csv.DictReader(saved(page, "themes (CSV)").decode("utf-8-sig").splitlines()))
    assert (rows[0]["No."], rows[0]["Field"], rows[0]["theme name"]) == ("90", "Astronomy", NAME)
    assert phrase not in [own["text"] for own in json.loads(saved(page, "JSON"))["phrases"]]
    expect(page.get_by_text("kpe map papers.csv --method positionrank --themes 5 --edits edits.json")).to_be_visible()
    assert not errors


def test_back_returns_to_a_sub_theme_and_an_edit_without_a_connection_says_so(visit):
    page = visit("Map", reduced_motion="reduce")
    panel, heading = page.locator(".panel"), page.locator(".panel h3")
    themes = page.locator(".map canvas").evaluate("canvas => canvas.stage.view.scene.themes")
    sub_theme = next(theme for theme in themes if "." in theme["id"])
    for theme in (themes[sub_theme["parent"]], sub_theme):
        panel.get_by_role("button", name=theme["name"]).first.click()
        expect(heading).to_have_text(theme["name"])
    panel.locator(".choices button").first.click()
    expect(heading).not_to_have_text(sub_theme["name"])
    panel.get_by_role("button", name="←").click()
    expect(heading).to_have_text(sub_theme["name"])

    press(page, "Rename")
    page.get_by_role("textbox", name="Name").fill("Unsaved")
    page.evaluate("() => { WebSocket.prototype.send = function () { this.close() } }")  # The edit is lost on its way.
    page.keyboard.press("Enter")
    expect(panel.locator("[role=status]")).to_contain_text("The connection was lost, so this may not be saved")
    expect(panel.locator("input")).to_have_value("Unsaved")


def test_papers_are_moved_sorted_into_categories_and_crossed(visit, axe):
    page = visit("Map", reduced_motion="reduce")
    panel, heading = page.locator(".panel"), page.locator(".panel h3")
    panel.get_by_role("button", name="asphalt").first.click()
    expect(panel).to_contain_text("Its stability")
    panel.locator(".choices button").first.click()
    press(page, "Move to…")
    press(page, "Move")
    expect(page.get_by_role("button", name="Undo (1)")).to_be_visible()
    press(page, "Reset")
    assert not axe(page)
    panel.locator(".merge button").first.click()
    expect(page.get_by_role("button", name="Undo (2)")).to_be_visible()

    page.get_by_role("button", name="Categories").click()
    page.get_by_role("textbox", name="Sort the papers into").fill("Only one")
    press(page, "Sort")
    expect(page.get_by_text("There must be from 2 to 200")).to_be_visible()
    page.get_by_role("textbox", name="Sort the papers into").fill(f"Trees and parks\n{NAME} | roofs\nMedieval poetry")
    page.get_by_role("textbox", name="Cross the themes with").fill("Satellite images\nSimulation")
    press(page, "Sort")
    expect(page.get_by_text("Gaps, in red")).to_be_visible()
    assert "Medieval poetry,0,0," in saved(page, "The table (CSV)").decode()
    grid = page.get_by_test_id("stDataFrame")
    grid.hover(position={"x": 300, "y": 50})
    grid.click(position={"x": 305, "y": 52}, delay=100)
    expect(page.get_by_role("heading", name="Trees and parks × Satellite images")).to_be_visible()
    page.get_by_text("Map of themes").click()
    panel.get_by_role("button", name=NAME).first.click()
    expect(heading).to_have_text(NAME)


def test_an_updated_search_keeps_its_names_and_marks_the_new_papers(visit):
    page, (_, table) = visit("Map?method=positionrank", reduced_motion="reduce"), papers()
    panel = page.locator(".panel")
    csv.writer(fewer := io.StringIO()).writerows(list(csv.reader(io.StringIO(table.decode())))[:-4])
    upload(page, ("earlier.csv", fewer.getvalue().encode()))
    press(page, "Map it")
    expect(panel).to_contain_text("36 documents")
    panel.locator(".choices button").first.click()
    press(page, "Rename")
    page.get_by_role("textbox", name="Name").fill("My theme")
    page.keyboard.press("Enter")
    expect(page.locator(".panel h3")).to_have_text("My theme")
    page.get_by_role("button", name="New map").click()
    choose(page, "Collection", "Your own files", exact=False)
    upload(page, ("later.csv", table))
    choose(page, "It updates", "earlier", exact=False)
    press(page, "Map it")
    expect(panel).to_contain_text("4 documents are new")
    expect(panel.get_by_role("button", name="My theme").first).to_be_visible()
