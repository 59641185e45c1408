"""The disk in Chromium: its geometry, its gestures and its exports."""

import csv
import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from PIL import Image
from playwright.sync_api import expect

from benchmarks.live_app import choose, drag, go_to, saved, settle, upload
from kpe_core.disk.one_document import document_picture
from kpe_core.documents.document import Document
from kpe_core.geometry import ball
from kpe_core.geometry.fidelity import disk_distances
from kpe_core.plotting.disk_file import as_html
from kpe_core.rankers.methods import load_ranker
from kpe_core.text.words import words_of
from kpe_core.ui.examples import example_text
from kpe_core.web import assets

DRAWN = """async (canvas) => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame)
    const { camera, view } = canvas.stage
    const { centre, radius } = camera
    const [pixels, labels] = [view.scene.points.map((point) => camera.at(point)), view.labels.placed]
    return { centre, radius, pixels, marks: view.scene.marks, boxes: labels.map(({ box }) => box) }
}"""
WATCH_PROGRESS = """() => {
    window.said = new Set()
    const look = () => document.querySelectorAll("[data-testid=stProgress]").forEach((bar) => said.add(bar.textContent))
    new MutationObserver(look).observe(document.body, { subtree: true, childList: true, characterData: true })
}"""


def canvas_of(page):
    return page.locator(".screen canvas")


def drawn(page):
    """What is on the screen, with `disk` worked back from the pixels."""
    seen = canvas_of(page).evaluate(DRAWN)
    return seen | {"disk": (np.array(seen["pixels"]) - seen["centre"]) / seen["radius"]}


def touch(page, *steps):
    """Put fingers on the picture at the first step's pixels, move them through the other steps, and lift them."""
    box, session = canvas_of(page).bounding_box(), page.context.new_cdp_session(page)
    for kind, fingers in zip(["Start", *["Move"] * (len(steps) - 1), "End"], [*steps, []], strict=True):
        points = [{"x": box["x"] + x, "y": box["y"] + y, "id": id} for id, (x, y) in enumerate(fingers)]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        drawn(page)


@pytest.mark.parametrize("c", [0.0, 0.3, 1.0, 2.0])
def test_the_browsers_geometry_is_the_engines(browser, c):
    vectors = torch.randn(40, 3, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    vectors[0, 0], vectors[1, 0] = 0, torch.tensor([4.0, 0.0])  # The origin, and a point by the rim.
    points = ball.expmap0(vectors, c=c)
    x, y, v = points[:, 0], points[:, 1], vectors[:, 2] / 100
    expected = {
        "mobiusAdd(x, y, c)": ball.mobius_add(x, y, c=c),
        "distance(x, y, c)": ball.distance(x, y, c=c),
        "expmap(x, v, c)": ball.expmap(x, v, c=c),
        "logmap(x, y, c)": ball.logmap(x, y, c=c),
        "expmap0(v, c)": ball.expmap0(v, c=c),
        "logmap0(x, c)": ball.logmap0(x, c=c),
        "toKlein(x, c)": ball.to_klein(x, c=c),
        "toPoincare(y, c)": ball.to_poincare(y, c=c),
        "einsteinMidpoint([x, y], c)": torch.stack([ball.einstein_midpoint(own[:2], c=c) for own in points]),
    }
    with browser.new_page() as page:
        for call, values in expected.items():
            script = f"""async ([rows, c]) => {{ {assets.loader()}
                const main = await load("geometry.js"); return rows.map(([x, y, v]) => main.{call}) }}"""
            found = page.evaluate(script, [torch.stack([x, y, v], dim=1).tolist(), c])
            assert np.array(found) == pytest.approx(values.numpy(), abs=1e-6), call


def test_drag_select_centre_reset_and_the_view_by_meaning(visit):
    page = visit("Poincare_disk")
    before = drawn(page)
    radii = 2 * np.arctanh(np.linalg.norm(before["disk"], axis=1))
    assert radii == pytest.approx([mark["distance"] for mark in before["marks"]], abs=1e-3)
    assert len(before["boxes"]) > 12
    for a, b in combinations(before["boxes"], 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]

    target = np.add(before["centre"], [120, -70])
    drag(canvas_of(page), before["centre"], target)
    after = drawn(page)
    assert after["pixels"][0] == pytest.approx(target, abs=2)
    assert disk_distances(after["disk"], c=1) == pytest.approx(disk_distances(before["disk"], c=1), abs=1e-6)

    page.get_by_role("button", name="Reset").click()
    assert drawn(page)["disk"] == pytest.approx(before["disk"])
    best, position = before["marks"][1], dict(zip("xy", before["pixels"][1], strict=True))
    canvas_of(page).click(position=position)
    expect(page.locator(".panel h3")).to_have_text(best["text"])
    expect(page.locator(".panel .sentence")).to_have_text("".join(best["sentence"]))
    expect(page.locator(".panel")).to_contain_text("linear term")

    page.emulate_media(reduced_motion="reduce")
    canvas_of(page).dblclick(position=position)
    drawn(page)
    assert drawn(page)["disk"][1] == pytest.approx([0, 0], abs=1e-6)

    select = page.get_by_role("combobox", name="View")
    expect(page.locator(".honesty")).to_contain_text("The angles come from the model of terms")
    select.select_option("by meaning")
    expect(page.locator(".honesty")).to_contain_text("Exact. Only the scores and ranks")
    parents = canvas_of(page).evaluate("canvas => canvas.stage.view.scene.tree.parents")
    tree, marks = drawn(page), before["marks"]
    child = next(node for node in range(1, len(marks)) if 0 < parents[node] < len(marks))
    assert np.linalg.norm(tree["disk"][child]) > np.linalg.norm(tree["disk"][parents[child]])
    canvas_of(page).evaluate("(canvas, selected) => canvas.stage.view.change({ selected })", child)
    page.locator(".panel").get_by_role("button", name="↑").click()
    expect(page.locator(".panel h3")).to_have_text(marks[parents[child]]["text"])
    select.select_option("by rank")
    assert drawn(page)["disk"] == pytest.approx(before["disk"])


def test_fingers_and_keys_move_the_disk_of_a_first_visit(visit, axe):
    page = visit(has_touch=True)
    page.get_by_role("link", name="Explore it").click()
    expect(page.get_by_text("Keyphrases by HyperMatch", exact=True)).to_be_visible()
    settle(page)
    before = drawn(page)
    assert len(before["marks"]) > 12 and not axe(page)

    middle, apart = np.array(before["centre"]), np.array([40, 0])
    touch(page, *([middle - spread * apart, middle + spread * apart] for spread in (1, 1.5, 2)))
    after = drawn(page)
    assert after["radius"] == pytest.approx(2 * before["radius"], rel=0.02)
    assert after["pixels"][0] == pytest.approx(middle, abs=3)
    touch(page, *([middle - apart + [0, down], middle + apart + [0, down]] for down in (0, 30, 60)))
    assert drawn(page)["pixels"][0] == pytest.approx(np.add(middle, [0, 60]), abs=5)

    canvas_of(page).press("0")
    assert drawn(page)["disk"] == pytest.approx(before["disk"])
    canvas_of(page).press("ArrowRight")
    assert drawn(page)["pixels"][0] == pytest.approx(np.add(middle, [16, 0]))
    canvas_of(page).press("+")
    assert drawn(page)["radius"] == pytest.approx(1.5 * before["radius"])
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".panel .sentence")).to_be_visible()
    assert not axe(page)
    canvas_of(page).press("Escape")
    expect(page.get_by_text("Keyphrases, best first")).to_be_visible()

    page.get_by_role("button", name="Document and model").click()
    page.get_by_role("textbox", name="Document").fill("Coral bleaching\n\nMarine heat waves bleach coral reefs.")
    page.keyboard.press("Escape")
    expect(page.locator(".panel h3")).to_have_text("Coral bleaching")
    settle(page)
    page.reload()
    expect(page.locator(".panel h3")).to_have_text("Coral bleaching")


def test_the_other_models_of_the_disk_and_every_export(visit, browser):
    page = visit("Poincare_disk")
    poincare = drawn(page)
    marks = poincare["marks"]
    page.get_by_role("button", name="Radius ∝ distance").click()
    ratios = np.linalg.norm(drawn(page)["disk"][1:], axis=1) / [mark["distance"] for mark in marks[1:]]
    assert ratios == pytest.approx(ratios[0])
    page.get_by_role("button", name="Klein").click()
    assert drawn(page)["disk"] == pytest.approx(ball.to_klein(torch.from_numpy(poincare["disk"])).numpy())
    expect(page.get_by_text("chance gives")).to_be_visible()

    assert marks[1]["text"] in set(ElementTree.fromstring(saved(page, "Save as SVG")).itertext())
    picture = Image.open(io.BytesIO(saved(page, "Save as PNG")))
    assert picture.width > 1_000 and picture.getcolors(100) is None
    rows = csv.DictReader(saved(page, "CSV").decode("utf-8-sig").splitlines())
    assert [row["text"] for row in rows] == [mark["text"] for mark in marks]
    page.locator(".choices button").first.click()
    page.get_by_role("button", name="Zoom in").click()
    with browser.new_context(offline=True) as context:
        alone = context.new_page()
        alone.set_content(saved(page, "HTML").decode())
        assert drawn(alone)["disk"] == pytest.approx(drawn(page)["disk"])
        assert canvas_of(alone).evaluate("canvas => canvas.stage.camera.zoom") == 1.5
        expect(alone.locator(".panel h3")).to_have_text(marks[1]["text"])
        expect(alone.get_by_text("Keyphrases by HyperMatch", exact=True)).to_be_visible()


def test_a_users_text_stays_text_in_the_html_file(browser):
    title = "</script></title><img src=x onerror=\"document.title='run'\"> $5 ${a}"
    ranking = load_ranker("hypermatch-small").rank(words_of(Document(text=example_text("News"))))
    with browser.new_page() as page:
        page.set_content(as_html(document_picture(ranking, title=title)).decode())
        expect(page.locator(".panel h3")).to_have_text(title)
        assert page.title() == title and not page.locator("img").count()


def test_many_documents_are_searched_whole_fitted_in_the_plane_too_and_stay_as_they_were_left(visit, axe):
    page = visit("Poincare_disk?view=many&method=hypermatch-small")
    expect(page.locator(".panel")).to_contain_text("160 documents")
    page.evaluate(WATCH_PROGRESS)
    choose(page, "Collection", "Demonstration corpus")
    page.get_by_role("button", name="Map it").click()
    expect(page.locator(".panel")).to_contain_text("40 documents")
    said = page.evaluate("[...window.said]")
    assert said and not [text for text in said if "left" in text and "40 of 40" in text]
    expect(page.get_by_role("combobox", name="Colour")).to_have_value("map theme")

    page.get_by_role("button", name="Plane · MAP").click()
    expect(page.get_by_role("button", name="Klein")).to_have_count(0)
    plane = drawn(page)
    drag(canvas_of(page), plane["centre"], np.add(plane["centre"], [60, 0]))
    assert drawn(page)["pixels"] == pytest.approx(np.add(plane["pixels"], [60, 0]), abs=1)
    page.get_by_role("button", name="Disk · MAP").click()

    page.get_by_role("searchbox", name="Search").fill("sediment")
    page.get_by_role("button", name="Water on ancient Mars").click()
    for name in ("Klein", "Zoom in"):
        page.get_by_role("button", name=name).click()
    left = drawn(page)
    assert not axe(page)

    def as_it_was_left():
        expect(page.get_by_role("searchbox", name="Search")).to_have_value("sediment")
        expect(page.locator(".panel h3")).to_have_text("Water on ancient Mars")
        assert drawn(page)["disk"] == pytest.approx(left["disk"])
        assert canvas_of(page).evaluate("canvas => canvas.stage.camera.zoom") == 1.5

    page.get_by_role("button", name="Open its disk").click()
    expect(page.get_by_text("Keyphrases, best first")).to_be_visible()
    expect(page.locator(".panel h3")).to_have_text("Water on ancient Mars")
    page.get_by_role("radio", name="Many documents").click()
    as_it_was_left()
    page.reload()
    as_it_was_left()
    go_to(page, "Map")
    expect(page.get_by_role("searchbox", name="Search the whole text")).to_have_value("sediment")
    page.get_by_role("radio", name="Documents and keyphrases").click()
    as_it_was_left()

    page.get_by_role("button", name="New map").click()
    choose(page, "Collection", "Your own files…")
    rows = "".join(f"Reef {n} bleaches. {'It is hot. ' * 40}\n" for n in range(2_000))
    upload(page, ("long.csv", f"text\n{rows}".encode()))
    page.get_by_role("button", name="Map it").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    as_it_was_left()


def test_a_map_and_its_disk_share_the_search_and_the_colouring(visit):
    page = visit("Map")
    colour, search = page.get_by_role("combobox", name="Colour"), page.get_by_role("searchbox", name="Search")
    colour.select_option("year")
    search.fill("roof")
    page.get_by_role("radio", name="Documents and keyphrases").click()
    expect(page.get_by_role("button", name="Disk · MAP")).to_be_visible()
    expect(colour).to_have_value("year")
    expect(search).to_have_value("roof")
    expect(page.locator(".panel")).to_contain_text("matches")

    colour.select_option("map theme")
    search.fill("trees")
    page.get_by_role("radio", name="Map of themes").click()
    expect(page.get_by_role("button", name="Vocabulary")).to_be_visible()
    expect(colour).to_have_value("theme")
    expect(search).to_have_value("trees")
