"""The Train page, with a real model and the least that it will train on."""

import json
import shlex
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.live_app import choose, listed, settle, upload
from kpe_core.documents.corpora.named import load_named
from kpe_core.rankers import methods
from kpe_core.training import own_models

TRAINING_MS = 900_000  # Seconds of work, but it imports transformers, and other tests share the cores.


def test_a_model_is_trained_on_an_upload_judged_renamed_used_and_deleted(visit, kpe, tmp_path, monkeypatch):
    rows = [{"text": own.text[:200], "keyphrases": own.text.split()[1:4]} for own in load_named("demo")[:34]]
    page = visit("Train")
    expect(page.get_by_test_id("stMetric").last).to_contain_text("of 40")
    choose(page, "Labelled documents", "Your own files…")
    upload(page, ("papers (1).json", json.dumps(rows).encode()))
    page.get_by_role("button", name="Settings").click()
    choose(page, "Start from", "HyperMatch small")
    page.get_by_role("spinbutton", name="Epochs").fill("8")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Start from: HyperMatch small")).to_be_visible()
    name, train = page.get_by_role("textbox", name="Name"), page.get_by_role("button", name="Train", exact=True)
    name.fill("HyperMatch")
    train.click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("comes with Keyphrase Lab")
    name.clear()
    train.click()
    verdict = page.get_by_text("present protocol")
    expect(verdict).to_be_visible(timeout=TRAINING_MS)

    page.reload()
    expect(page.get_by_role("combobox", name="Labelled documents")).to_have_value("papers (1).json · yours")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("My papers 1 model")
    expect(verdict).to_be_visible()
    expect(page.get_by_text("Validation F1@5")).to_be_visible()
    command = page.get_by_test_id("stCode").inner_text()
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="New name").fill("Kitchen and sky")
    page.get_by_role("button", name="Rename it").click()
    expect(page.get_by_role("combobox", name="Model")).to_have_value("Kitchen and sky")
    monkeypatch.chdir(tmp_path)
    status, output, _ = kpe(*shlex.split(command)[1:], "--format=jsonl")
    assert (status, load_named("demo")[0].id in output) == (0, True)

    page.get_by_role("button", name="Use it on the Extract page").click()
    expect(page.get_by_role("combobox", name="Method")).to_have_value("Kitchen and sky")
    assert len(listed(page)) == 10
    page.go_back()
    expect(page.get_by_role("heading", name="Your models")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this model").click()
    expect(page.get_by_role("heading", name="Your models")).to_be_hidden()
    assert methods.trained_models() == []
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("combobox", name="Model")).to_have_value("Kitchen and sky")
    own_models.delete(Path(methods.trained_models()[0]))  # Other tests share this server.
