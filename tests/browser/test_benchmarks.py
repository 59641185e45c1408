import csv
import json
import shlex

from playwright.sync_api import expect

from benchmarks.live_app import choose, go_to, settle, upload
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
    assert rows["EmbedRank, doc2vec"]["Note"].startswith("Not run")


def test_a_comparison_is_kept_and_its_page_files_and_command_agree(visit, survives, axe, kpe, tmp_path, monkeypatch):
    page = visit()
    go_to(page, "Benchmarks")
    page.get_by_role("tab", name="Run a comparison").click()
    settle(page)
    page.get_by_role("button", name="Remove HyperMatch").click()
    settle(page)
    rows = [
        {"id": d.id, "text": d.title, "body": d.full_text, "keyphrases": d.keyphrases} for d in load_corpus("demo")[:9]
    ]
    (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, rows)))
    choose(page, "Corpus", "Your own files", exact=False)
    upload(page, ("mine.jsonl", (tmp_path / "mine.jsonl").read_bytes()))
    choose(page, "Which column", "body")
    lines = [json.dumps({"id": d.id, "keyphrases": [*d.keyphrases[:4], HOSTILE]}) for d in load_corpus("demo")[:8]]
    page.get_by_text("Predictions of another system").click()
    (tmp_path / "theirs.jsonl").write_text("\n".join(lines))
    upload(page, ("theirs.jsonl", (tmp_path / "theirs.jsonl").read_bytes()))
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_role("heading", name="Quality against speed")).to_be_visible()
    page.get_by_role("radio", name="present").click()
    expect(page.get_by_text("mine.jsonl, present protocol, 8 documents").first).to_be_visible()
    page.get_by_role("radio", name="Precision").click()
    choose(page, "Test against", "PositionRank")

    def is_as_it_was_left():
        expect(page.get_by_role("columnheader", name="Difference in Precision@10")).to_be_visible()
        expect(page.get_by_role("heading", name="Against PositionRank")).to_be_visible()
        expect(page.get_by_role("button", name="Remove theirs.jsonl")).to_be_visible()
        expect(page.get_by_text("With keyphrases: 9")).to_be_visible()

    survives(page, is_as_it_was_left)
    assert not axe(page)
    monkeypatch.chdir(tmp_path)
    command = shlex.split(page.get_by_test_id("stCode").inner_text())[1:]
    assert list(csv.DictReader(kpe(*command, "--format", "csv")[1].splitlines())) == saved_rows(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Markdown").click()
    assert download.value.path().read_text() == kpe(*command, "--format", "markdown")[1]
    tested = next(row for row in saved_rows(page) if (row["method"], row["k"]) == ("theirs.jsonl", "10"))
    expect(page.get_by_role("cell", name=f"{float(tested['difference_mean']):+.1f} (")).to_be_visible()
    at_5 = {row["method"]: row for row in saved_rows(page) if row["k"] == "5"}
    assert list(at_5) == ["TF-IDF", "PositionRank", "theirs.jsonl"]
    assert (at_5["theirs.jsonl"]["precision"], at_5["theirs.jsonl"]["protocol"]) == ("80.0", "present")

    page.get_by_role("tab", name="Error analysis").click()
    expect(page.get_by_role("heading", name="What becomes of the gold")).to_be_visible()
    page.get_by_role("tab", name="One document").click()
    choose(page, "Beside", "theirs.jsonl")
    expect(page.get_by_role("listitem").filter(has_text=HOSTILE)).to_be_visible()
    assert page.get_by_role("list").last.locator("mark").count() == 4
    assert page.title().startswith("Benchmarks")
