import csv
import json
import socket

import pytest
from playwright.sync_api import expect

from benchmarks import live_app
from benchmarks.live_app import choose, listed, paste, serving, settle
from kpe_core import Extractor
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


def upload(page, *files):
    page.get_by_role("radio", name="Upload").click()
    live_app.upload(page, *files)


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).first.click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_paste_a_document_and_read_the_result(visit):
    page = visit()
    assert len(listed(page)) == 10  # An example's, before any click.
    paste(page, ABSTRACT)
    expected = Extractor().extract(ABSTRACT)
    assert listed(page) == [phrase.text for phrase in expected]
    assert "coral bleaching" in listed(page)
    assert page.locator("td.score").first.inner_text() == f"{expected[0].confidence:.0%}"
    first_weak = next(phrase.text for phrase in expected if phrase.confidence < 0.095)
    expect(page.locator("tr.turn + tr button")).to_have_text(first_weak)

    page.get_by_role("button", name=expected[2].text, exact=True).click()
    expect(page.get_by_role("heading", name=f"Why “{expected[2].text}” is number 3")).to_be_visible()
    values = [float(value) for value in page.get_by_test_id("stMetricValue").all_inner_texts()]
    assert values == pytest.approx(list(expected[2].terms.values()), rel=0.01)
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


def test_the_document_and_the_method_follow_to_another_page_and_back(visit):
    page = visit()
    choose(page, "Method", "HyperMatch small")
    page.get_by_text("Law", exact=True).click()
    box = page.get_by_role("textbox", name="Document")
    expect(box).to_have_value(example_text("Law"))

    def go_to(title):
        page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        settle(page)

    go_to("Poincaré disk")
    page.get_by_role("button", name="Document and model").click()
    expect(box).to_have_value(example_text("Law"))
    expect(page.get_by_role("combobox", name="Model")).to_have_value("HyperMatch small")
    page.get_by_text("News", exact=True).click()
    expect(box).to_have_value(example_text("News"))
    go_to("Extract")
    expect(box).to_have_value(example_text("News"))
    expect(page.get_by_role("combobox", name="Method")).to_have_value("HyperMatch small")


def test_a_user_s_text_stays_text(visit):
    page = visit()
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
    assert main.locator("a[href], img, strong, .katex").count() == 0
    assert page.title() == "Extract · Keyphrase Lab"
    assert downloaded(page, "CSV").splitlines()[1].startswith("'=1+1,1,")


def test_a_table_is_asked_about_extracted_row_by_row_and_kept_over_a_reload(visit):
    texts = ["Café owners fear coral bleaching.", "Coral bleaching harms reef fish.", "Heat pumps warm houses."]
    table = "Report;Site\r\n" + "".join(f"{text};Station on the northern reef\r\n" for text in texts)
    page = visit()
    upload(page, ("REEFS.CSV", table.encode("cp1252")))
    choose(page, "Which column of REEFS.CSV holds the text?", "Report")
    page.get_by_role("button", name="Extract", exact=True).click()
    expect(page.get_by_role("heading", name="REEFS.CSV: 3 documents by HyperMatch")).to_be_visible()
    page.reload()
    page.get_by_role("radio", name="Upload").click()
    records = map(json.loads, downloaded(page, "JSON Lines").splitlines())
    assert [[phrase["text"] for phrase in record["keyphrases"]] for record in records] == [
        [phrase.text for phrase in Extractor().extract(text)] for text in texts
    ]
    settle(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 88})  # The second row's tick box.
    expect(page.get_by_role("region", name="Highlighted text")).to_have_text(texts[1])

    page.locator("input[type=file]").set_input_files(
        {"name": "reef.txt", "mimeType": "text/plain", "buffer": ABSTRACT.encode("utf-16")}
    )
    expect(page.get_by_role("region", name="Highlighted text")).to_have_text(ABSTRACT)


def test_columns_are_shown_and_chosen_and_the_table_comes_back(visit):
    table = "Paper,Summary,Full report\n104,Of it.,The dog (Brandvold et al. 2020).\n87,Of them.,The cat.\n"
    page = visit()
    choose(page, "Method", "SingleRank")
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
    page.get_by_role("button", name="Refine").click()
    page.get_by_text("Keep all the text").click()
    expect(page.locator("mark", has_text="Brandvold")).to_be_visible()


def test_classroom_visitors_see_only_their_own_work_and_cannot_train(visit, classroom_server):
    first = visit(at=classroom_server)
    upload(first, ("a.txt", b"Secret recipes."), ("b.txt", b"Secret plans."))
    expect(first.get_by_text("2 documents are ready")).to_be_visible()
    first.get_by_role("button", name="Extract", exact=True).click()
    expect(first.get_by_role("heading", name="2 files: 2 documents")).to_be_visible()
    first.reload()
    second = visit(at=classroom_server)
    for page, batches in ((first, 1), (second, 0)):
        page.get_by_role("radio", name="Upload").click()
        expect(page.locator("input[type=file]")).to_be_attached()
        settle(page)
        assert page.get_by_role("heading", name="2 files: 2 documents").count() == batches

    assert second.get_by_role("link", name="Train").count() == 0
    second.goto(f"{classroom_server.url}/Train")
    expect(second.get_by_text("Training is off in a classroom")).to_be_visible()
    settle(second)
    assert second.get_by_test_id("stMain").locator("input, button").count() == 0


def test_a_failed_download_says_how_to_use_a_local_folder(visit, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path),
            "KPE_MODELS": "",
            "no_proxy": "127.0.0.1",
        }
        with serving(environment=environment) as server:
            page = visit(at=server)
            error = page.get_by_test_id("stAlertContentError")
            expect(error).to_contain_text("Could not download the encoder")
            expect(error).to_contain_text("KPE_MODELS")
            expect(page.get_by_role("textbox", name="Document")).to_have_value(example_text("Abstract"))
