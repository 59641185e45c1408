"""The Subjects panel: from suggestions to a vocabulary, and on to a batch and its table."""

import csv

from playwright.sync_api import expect

from benchmarks.live_app import paste, settle

MATCH = (
    "Arsenal beat Chelsea 2-1 on Saturday. The striker scored twice in the second half, and the goalkeeper saved a "
    "late penalty. The coach praised his players, who now lead the league."
)
DOUGH = "Knead the dough for the rye loaf, let it rise overnight, and bake it on a stone."


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def test_subjects_for_a_text_and_for_a_batch(visit):
    page = visit()
    paste(page, MATCH)
    expect(page.get_by_text("football ·")).to_be_visible()
    page.get_by_text("Add your own terms").click()
    expect(page.get_by_text("Learn from them")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(file("terms.txt", "Soccer\nBread\nTaxation\nVolcanoes\n"))
    expect(page.get_by_text("Soccer ·")).to_be_visible()
    settle(page)
    page.get_by_text("Add your own terms").click()
    settle(page)
    page.get_by_text("Reject", exact=True).last.click()
    expect(page.locator("del")).to_have_text("Soccer")

    page.get_by_role("radio", name="Upload").click()
    expect(page.get_by_text("One document, several")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(file("two.csv", f'id,text\na,"{MATCH}"\nb,"{DOUGH}"\n'))
    expect(page.get_by_text("Press Extract")).to_be_visible()
    page.get_by_role("button", name="Extract", exact=True).click()
    page.get_by_role("button", name="Assign subjects for all 2 documents").click()
    expect(page.get_by_text("to accept and reject its subjects")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Download subjects").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Your table with keyphrases and subjects (CSV)").click()
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert [row["assigned subjects"] for row in rows] == ["", "Bread"]  # Soccer was rejected for the first text.
    assert all(row["keyphrases"] for row in rows)
