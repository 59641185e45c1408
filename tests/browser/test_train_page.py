"""The Train page, with a real model."""

from playwright.sync_api import expect

from benchmarks.live_app import choose


def test_a_model_is_trained_compared_and_then_used_for_extraction(visit):
    page = visit("Train")
    expect(page.get_by_test_id("stMetric").first).to_contain_text("40")
    choose(page, "Start from", "HyperMatch small", exact=False)
    page.get_by_role("textbox", name="Name").fill("Kitchen and sky")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("F1@5 changed by")).to_contain_text("6 documents")
    expect(page.get_by_text("Validation F1@5")).to_be_visible()
    page.get_by_role("button", name="Use it on the Extract page").click()
    expect(page.get_by_role("heading", level=1).first).not_to_have_text("Train")
    expect(page.get_by_role("combobox", name="Method").first).to_have_value("Kitchen and sky")
