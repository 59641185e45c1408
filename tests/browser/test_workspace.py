"""Nothing that was typed, uploaded or waited for is lost, until its owner deletes it."""

import json
import re

from playwright.sync_api import expect

from benchmarks.live_app import choose, downloaded, listed, paste, settle, upload
from kpe_core.storage.cache import Cache
from kpe_core.storage.files import data_dir
from kpe_core.ui.examples import example_text

TEXT = "Plum jam\n\nRipe plums and cane sugar make plum jam. Lemon juice sets it, and glass jars keep it."


def copies(words):
    return [path for path in data_dir().glob("workspace/files/*") if words in path.read_bytes()]


def test_work_outlives_other_work_and_is_renamed_deleted_and_forgotten(visit, survives):
    page = visit("?method=tfidf")
    box, recent = page.get_by_role("textbox", name="Document"), page.locator(".st-key-recent")
    extract = page.get_by_role("button", name="Extract", exact=True)
    choose(page, "Method", "PositionRank")
    page.get_by_role("spinbutton", name="Phrases").fill("4")
    paste(page, TEXT)
    page.wait_for_url(lambda url: "document=Abstract" not in url)
    phrases = listed(page)
    page.get_by_text("Law", exact=True).click()
    expect(box).to_have_value(example_text("Law"))
    page.wait_for_url(lambda url: "document=Law" in url)
    page.go_back()
    expect(box).to_have_value(TEXT)
    page.get_by_role("radio", name="Upload").click()
    upload(page, ("reefs.csv", b"Submission ID,text\n3,Coral reefs.\n1,Heat pumps.\n2,Solar panels.\n"))
    extract.click()
    batch = page.get_by_role("heading", name="reefs.csv: 3 documents by PositionRank")
    expect(batch).to_be_visible()
    survives(page, lambda: expect(batch).to_be_visible())
    assert [json.loads(line)["id"] for line in downloaded(page, "JSON Lines").splitlines()] == ["3", "1", "2"]

    choose(page, "Method", "TextRank")
    expect(page.get_by_text("Press Extract to apply")).to_be_visible()
    extract.click()
    expect(page.get_by_role("heading", name="reefs.csv: 3 documents by TextRank")).to_be_visible()
    choose(page, "Run", "PositionRank", exact=False)
    expect(batch).to_be_visible()
    choose(page, "Method", "PositionRank")
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 53})  # The first row's tick box.
    expect(page.get_by_role("region", name="Highlighted text")).to_have_text("Coral reefs.")
    recent.get_by_role("button", name="Plum jam").click()
    expect(box).to_have_value(TEXT)
    page.reload()
    expect(box).to_have_value(TEXT)
    assert (listed(page), len(phrases)) == (phrases, 4)

    Cache("predictions").put("plums", b"plum jam")
    page.get_by_role("button", name="Your workspace").click()
    dialog = page.get_by_role("dialog", name="Your workspace")
    expect(dialog.locator("code")).to_have_text(str(data_dir() / "workspace"))
    dialog.get_by_role("textbox", name="Its name").fill("Recipe")
    dialog.get_by_role("button", name="Rename").click()
    expect(recent).to_contain_text("Recipe")
    choose(page, "Document or collection", "reefs.csv", exact=False)
    dialog.get_by_role("button", name="Delete").first.click()
    expect(page.get_by_role("listitem").filter(has_text=re.compile("Batch: .*Rank"))).to_have_count(2)
    page.get_by_role("button", name="Delete it", exact=True).click()
    expect(recent).not_to_contain_text("reefs.csv")
    dialog.get_by_role("button", name="Delete for good").click()
    expect(dialog).not_to_contain_text("reefs.csv")
    assert (len(copies(b"Coral")), len(copies(b"plums"))) == (0, 1)
    settle(page)
    dialog.get_by_role("button", name="Forget everything").click()
    page.get_by_role("button", name="Forget it all for good").click()
    expect(box).to_have_value(example_text("Abstract"))
    expect(page.get_by_role("spinbutton", name="Phrases")).to_have_value("10")
    expect(dialog).to_be_hidden()
    assert (copies(b"plums"), Cache("predictions").get("plums")) == ([], None)


def test_a_refused_upload_gets_advice_and_no_place_and_a_phone_s_sidebar_closes_after_a_choice(visit):
    page = visit("?method=tfidf&source=Upload", viewport={"width": 390, "height": 800})
    upload(page, ("old.xls", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)))
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("xlsx", ignore_case=True)
    page.get_by_test_id("stExpandSidebarButton").click()
    assert page.locator(".st-key-recent button").count() == 0
    page.locator(".st-key-navigation").get_by_role("link", name="Train").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Train")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
