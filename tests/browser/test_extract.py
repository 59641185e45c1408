import csv
import json
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from benchmarks import live_app
from benchmarks.live_app import choose, downloaded, go_to, listed, paste, settle
from kpe_core import Extractor, read
from kpe_core.rankers.methods import models_dir
from kpe_core.ui.examples import example_text

ABSTRACT = (
    "Coral bleaching under marine heat waves 🐠\n\nMarine heat waves drive coral bleaching across the tropics. We "
    "combine sea surface temperature with reef surveys, and find that coral bleaching is rarer where ocean currents "
    "bring up cold water. Such reefs deserve priority in marine protected areas."
)
HOSTILE = (
    "<img src=x onerror=document.title='run'> <b>bold markets</b> cost $5 and $6 a share. ![logo](/x.png) "
    "[stock link](/y) **stars** :red[colour] :smile: `code` -> www.example.org and snake_case_name win the stock link."
)
QUICK = "?method=singlerank"  # No model, chart or disk.
# Where some words begin and end on the screen.
ENDS = """(text, words) => [0, words.length].map(offset => {
    const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT)
    let at = text.textContent.indexOf(words) + offset
    while (walker.nextNode().length < at) at -= walker.currentNode.length
    const range = new Range()
    range.setStart(walker.currentNode, at)
    const {x, y, height} = range.getBoundingClientRect()
    return [x, y + height / 2]
})"""


def upload(page, *files):
    page.get_by_role("radio", name="Upload").click()
    live_app.upload(page, *files)


def test_paste_a_document_and_read_the_result(visit, axe):
    page = visit()
    assert len(listed(page)) == 10  # An example's, before any click.
    paste(page, ABSTRACT)
    expected = Extractor().extract(ABSTRACT)
    assert listed(page) == [phrase.text for phrase in expected]
    assert "coral bleaching" in listed(page)
    assert page.locator("td.score").first.inner_text() == f"{expected[0].confidence:.0%}"
    first_weak = next(phrase.text for phrase in expected if phrase.confidence < 0.095)
    expect(page.locator("tr.turn + tr .name")).to_have_text(first_weak)

    page.get_by_role("button", name=expected[2].text, exact=True).click()
    expect(page.get_by_role("heading", name=f"Why “{expected[2].text}” is number 3")).to_be_visible()
    values = [float(value) for value in page.get_by_test_id("stMetricValue").all_inner_texts()]
    assert values == pytest.approx([value for value in expected[2].terms.values() if value], rel=0.01)
    assert "".join(page.locator("mark.picked").all_inner_texts()) == "".join(
        ABSTRACT[a:b] for a, b in expected[2].spans
    )
    expect(page.get_by_text("Layer weight", exact=True)).to_be_visible()

    spans = [phrase["spans"] for phrase in json.loads(downloaded(page, "JSON"))["keyphrases"]]
    assert spans == [list(map(list, phrase.spans)) for phrase in expected]
    assert [row["text"] for row in csv.DictReader(downloaded(page, "CSV").splitlines())] == listed(page)

    choose(page, "Compare with", "HyperMatch small")
    assert listed(page, 1) == [phrase.text for phrase in Extractor("hypermatch-small").extract(ABSTRACT)]
    assert page.locator(".shared").count() >= 2 * len(set(listed(page, 0)) & set(listed(page, 1))) > 0
    assert axe(page) == []

    choose(page, "Method", "HyperMatch small")
    go_to(page, "Poincaré disk")
    page.get_by_role("button", name="Document and model").click()
    box = page.get_by_role("textbox", name="Document")
    expect(box).to_have_value(ABSTRACT)
    expect(page.get_by_role("combobox", name="Model")).to_have_value("HyperMatch, any language")  # Its own.
    page.get_by_text("Abstract", exact=True).click()
    expect(box).to_have_value(example_text("Abstract"))
    go_to(page, "Extract")
    expect(box).to_have_value(example_text("Abstract"))
    expect(page.get_by_role("combobox", name="Method")).to_have_value("HyperMatch small")


def test_corrections_by_mouse_and_keyboard_reach_the_downloads_and_the_train_page(visit, axe):
    page = visit(QUICK)
    paste(page, ABSTRACT)
    phrases, text = listed(page), page.get_by_role("region", name="Highlighted text")
    text.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    second = text.locator("mark").nth(1)
    expect(second).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=f"Why “{second.inner_text()}”")).to_be_visible()
    expect(second).to_be_focused()

    page.get_by_role("checkbox", name=f"Reject {phrases[0]}", exact=True).click()
    page.get_by_role("checkbox", name=f"Accept {phrases[1]}", exact=True).press("Space")
    start, end = text.evaluate(ENDS, "eserve priori")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    expect(page.get_by_role("textbox", name="Phrase to add")).to_have_value("deserve priority")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("checkbox", name="Accept deserve priority")).to_be_checked()
    assert axe(page) == []
    page.reload()
    expect(page.get_by_role("checkbox", name=f"Reject {phrases[0]}", exact=True)).to_be_checked()
    rows = list(csv.DictReader(downloaded(page, "CSV").splitlines()))
    assert [row["text"] for row in rows] == [*phrases[1:], "deserve priority"]
    assert [row["choice"] for row in rows if row["choice"]] == ["accepted", "added"]

    page.get_by_role("link", name="Train on your 1 corrected document").click()
    expect(page.get_by_role("combobox", name="Labelled documents")).to_have_value("Your corrections (1)")
    expect(page.get_by_text("Label at least 20")).to_be_visible()
    assert json.loads(downloaded(page, "JSON Lines"))["keyphrases"] == [*phrases[1:], "deserve priority"]


def test_a_user_s_text_stays_text(visit):
    breakout = quote("');document.title='run'</script><img src=x>")
    page = visit(f"{QUICK}&document={breakout}&{breakout}={breakout}")
    main = page.get_by_test_id("stMain")
    paste(page, HOSTILE)
    assert page.get_by_role("region", name="Highlighted text").inner_text() == HOSTILE

    rows = [{"id": "=1+1", "text": HOSTILE}, {"id": "b", "text": HOSTILE}]
    name = "$a$ **b** :smile: www.example.org -> [c](d) :red[e] a@b.org.jsonl"
    upload(page, (name, "\n".join([*map(json.dumps, rows), "{broken"]).encode()))
    expect(page.get_by_text("2 documents are ready")).to_be_visible()
    page.get_by_role("button", name="Extract", exact=True).click()
    expect(page.get_by_role("heading", name="Commonest phrases")).to_be_visible()
    for shown in (main.get_by_role("heading", name="2 documents by"), main.get_by_test_id("stAlertContentWarning")):
        assert name in shown.inner_text().replace("\u2060", "")
    recent = page.locator(".st-key-recent")
    assert name in recent.inner_text().replace("\u2060", "")
    assert main.or_(recent).locator("a[href], img, b, strong, .katex").count() == 0
    assert page.title() == "Extract · Keyphrase Lab"
    assert downloaded(page, "CSV").splitlines()[1].startswith("'=1+1,1,")


def test_columns_are_asked_about_shown_and_chosen_and_the_table_comes_back(visit):
    texts = ["Café owners fear coral bleaching.", "Coral bleaching harms reef fish.", "Heat pumps warm houses."]
    table = "Report;Site\r\n" + "".join(f"{text};Station on the northern reef\r\n" for text in texts)
    page = visit(QUICK)
    upload(page, ("REEFS.CSV", table.encode("cp1252")))
    choose(page, "Which column of REEFS.CSV holds the text?", "Report")
    page.get_by_role("button", name="Extract", exact=True).click()
    expect(page.get_by_role("heading", name="REEFS.CSV: 3 documents by SingleRank")).to_be_visible()
    records = map(json.loads, downloaded(page, "JSON Lines").splitlines())
    assert [[phrase["text"] for phrase in record["keyphrases"]] for record in records] == [
        [phrase.text for phrase in Extractor("singlerank").extract(text)] for text in texts
    ]
    upload(page, ("reef.txt", ABSTRACT.encode("utf-16")))
    expect(page.get_by_role("region", name="Highlighted text")).to_have_text(ABSTRACT)

    table = "Paper,Summary,Full report\n104,Of it.,The dog (Brandvold et al. 2020).\n87,Of them.,The cat.\n"
    upload(page, ("papers.csv", table.encode()))
    expect(page.get_by_text("Read text from 'Summary'. No column is the id")).to_be_visible()
    for part, column in (("Text", "Full report"), ("Id", "Paper")):
        if not page.get_by_role("combobox", name=part, exact=True).is_visible():
            page.get_by_role("button", name="Columns").click()
        choose(page, part, column)
    expect(page.get_by_text("Read text from 'Full report', id from 'Paper'.")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Extract", exact=True).click()
    page.get_by_role("button", name="More formats").click()
    rows = list(csv.reader(downloaded(page, "Your table with keyphrases (CSV)").splitlines()))
    assert [(row[0], row[-1]) for row in rows] == [("Paper", "keyphrases"), ("104", "dog"), ("87", "cat")]

    page.keyboard.press("Escape")
    settle(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 53})  # The first row's tick box.
    expect(page.locator(".left-out")).to_have_text("Brandvold et al. 2020")
    page.get_by_role("radio", name="Paste").click()
    expect(page.get_by_role("textbox", name="Document")).to_have_value(example_text("Abstract"))
    paste(page, "The dog (Brandvold et al. 2020).")
    page.get_by_role("button", name="Refine").click()
    page.get_by_text("Keep all the text").click()
    expect(page.locator("mark", has_text="Brandvold")).to_be_visible()


def test_arabic_is_ranked_by_its_own_model_and_runs_right_to_left(visit):
    page = visit("?document=Arabic")
    assert listed(page) == [phrase.text for phrase in Extractor().extract(example_text("Arabic"))]
    expect(page.get_by_text("Arabic, by HyperMatch multilingual.")).to_be_visible()
    text = page.get_by_label("Highlighted text")
    (start, _), (end, _) = text.evaluate(ENDS, "مياه البحر")
    box = text.bounding_box()
    assert box["x"] + box["width"] / 2 < end < start


def test_selecting_in_chinese_takes_words_and_an_absent_phrase_is_called_so(visit):
    page = visit(QUICK)
    paste(page, "我们研究城市交通的问题，并且提出新的方法。")
    start, end = page.get_by_role("region", name="Highlighted text").evaluate(ENDS, "城市交通")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    box = page.get_by_role("textbox", name="Phrase to add")
    expect(box).to_have_value("城市交通")
    box.fill("足球")
    box.press("Enter")
    expect(page.get_by_role("row", name="足球")).to_contain_text("not in the text")


def test_the_style_switch_and_learning_from_five_corrected_documents(visit):
    page = visit()
    paste(page, ABSTRACT)
    page.get_by_role("radio", name="Specific terms").click()
    settle(page)
    assert listed(page) == [phrase.text for phrase in Extractor().extract(ABSTRACT, style="terms")]
    assert "style=terms" in page.url
    page.get_by_role("button", name="Style: Specific terms").click()
    for document in read("demo", limit=5):
        expect(page.get_by_role("button", name="Use my corrections")).to_have_count(0)
        paste(page, f"{document.full_text} Coral bleaching is a study of coral bleaching.")
        box = page.get_by_role("checkbox", name="Reject coral bleaching", exact=True)
        box.click()
        expect(box).to_be_checked()
    paste(page, ABSTRACT)
    assert "coral bleaching" in listed(page)[:2]
    page.get_by_role("button", name="Use my corrections").click()
    expect(page.get_by_text("Scored on each of your 5 documents")).to_be_visible()
    settle(page)
    assert "coral bleaching" not in listed(page)[:3]
    shutil.rmtree(models_dir())


def test_a_list_can_be_copied_and_a_chart_saved(visit):
    page = visit()
    expect(page.locator(".modebar-btn[data-title*='Download plot']")).to_have_count(1)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_test_id("stCode").get_by_role("button", include_hidden=True)).to_have_count(1)
