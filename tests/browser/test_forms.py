"""A form that is opened before its page has loaded, on a slow browser, holds the defaults or what the user chose.

``KPE_TEST_ROUNDS=20`` opens each form twenty times.
"""

import os

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import settle
from kpe_core.storage.files import data_dir
from kpe_core.workspace.store import Workspace

ROUNDS = int(os.environ.get("KPE_TEST_ROUNDS", "1"))
SLOW_NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 2e6, "uploadThroughput": 5e5}
# Each form's page, the text that opens it, a value that the user chose earlier, and the number that shows it.
FORMS = {
    "sweep": ("Layer_sweep", "New sweep", {"sweep.β": 0.3}, {"α": 1.2, "β": 0.3}),
    "extract": ("", "Refine", {"extract.top": 4, "method.name": "tfidf"}, {"Phrases": 4}),
    "train": ("Train", "Settings", {"train.epochs": 7}, {"Epochs": 7}),
    "comparison": ("Benchmarks", "Run a comparison", {"benchmarks.limit": 30}, {"Documents of each corpus": 30}),
    "map": ("Map", "Options", {"Map.method": "tfidf"}, {}),
    "disk": ("Poincare_disk", "Many documents", {}, {}),
}
VIEWS = {"sweep.form", "benchmarks.page", "disk.view"}  # What the opening click itself stores.
POPOVERS = {"extract", "train", "map"}  # A click on anything else closes them.


def numbers_in(page, labels):
    return {label: float(page.get_by_role("spinbutton", name=label, exact=True).input_value()) for label in labels}


@pytest.mark.parametrize("form", FORMS)
def test_an_early_click_changes_no_value(visit, server, form):
    path, opener, chosen, shown = FORMS[form]
    workspace = Workspace(data_dir() / "workspace")
    for key, value in chosen.items():
        workspace.values.put(key, value)
    page = visit("Train", wait=False)
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    tools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": 2})
    button = page.get_by_test_id("stMain").get_by_text(opener, exact=True).first
    for _ in range(ROUNDS):
        tools.send("Network.clearBrowserCache")
        page.goto(f"{server.url}/{path}", wait_until="commit")
        button.click()
        settle(page)
        assert numbers_in(page, shown) == shown
        page.locator(".st-key-connection button").dispatch_event("click")  # The browser sends every widget's value.
        settle(page)
        if form in POPOVERS:
            expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()
            button.click()
        assert numbers_in(page, shown) == shown
        assert {key: value for key, value in workspace.values.all().items() if key not in VIEWS} == chosen
        for key in VIEWS:
            workspace.values.remove(key)
