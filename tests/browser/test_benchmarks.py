import csv
import json

from playwright.sync_api import expect

from benchmarks.live_app import settle
from kpe_core.documents.sources import load_corpus

HOSTILE = "<img src=x onerror=document.title='run'> **bold** $5 and $6"


def saved_rows(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").first.click()
    return list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))


def test_it_opens_on_the_papers_tables(visit):
    page = visit("Benchmarks")
    expect(page.get_by_role("heading", name="HyperMatch paper, Table 3: F1 on Inspec")).to_be_visible()
    for view, heading in (
        ("Ablations", "Table 4"),
        ("Quality and cost", "Quality and cost"),
        ("Layer paper", "DUC2001"),
    ):
        page.get_by_role("radio", name=view).click()
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        settle(page)
    rows = {row["Method"]: row for row in saved_rows(page)}
    assert (rows["SingleRank"]["Published @5"], rows["SingleRank"]["Documents"]) == ("20.43", "307")
    assert rows["SIFRank"]["Note"].startswith("Not run")


def test_compare_methods_with_an_uploaded_file(visit):
    page = visit("Benchmarks")
    page.get_by_role("tab", name="Run a comparison").click()
    settle(page)
    page.get_by_role("button", name="Remove HyperMatch").click()
    settle(page)
    lines = [json.dumps({"id": d.id, "keyphrases": [*d.keyphrases[:4], HOSTILE]}) for d in load_corpus("demo")[:8]]
    page.get_by_text("Predictions of another system").click()
    file = {"name": "theirs.jsonl", "mimeType": "application/json", "buffer": "\n".join(lines).encode()}
    page.locator("input[type=file]").set_input_files(file)
    settle(page)
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_role("heading", name="Quality against speed")).to_be_visible()
    page.get_by_role("radio", name="present").click()
    expect(page.get_by_text("demo, present protocol, 8 documents").first).to_be_visible()
    settle(page)
    at_5 = {row["method"]: row for row in saved_rows(page) if row["k"] == "5"}
    assert list(at_5) == ["TF-IDF", "PositionRank", "theirs.jsonl"]
    assert (at_5["theirs.jsonl"]["precision"], at_5["theirs.jsonl"]["protocol"]) == ("80.0", "present")

    page.get_by_role("tab", name="Error analysis").click()
    expect(page.get_by_role("heading", name="What becomes of the gold")).to_be_visible()
    page.get_by_role("tab", name="One document").click()
    page.get_by_role("combobox", name="Beside").click()
    page.get_by_role("option", name="theirs.jsonl").click()
    expect(page.get_by_role("listitem").filter(has_text=HOSTILE)).to_be_visible()
    assert page.get_by_role("list").last.locator("mark").count() == 4
    assert page.title().startswith("Benchmarks")
