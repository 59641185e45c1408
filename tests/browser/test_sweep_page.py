import csv
import io
import json
import re
import shlex
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import choose, go_to, settle, upload
from kpe_core.documents.corpora.named import load_named
from kpe_core.probing import saved
from kpe_core.probing.run import Run
from kpe_core.storage.files import data_dir

PAGE = "Layer_sweep"


def curve(page):
    """The y values of each named line of the main chart."""
    chart = page.locator(".js-plotly-plot").first
    return chart.evaluate("chart => Object.fromEntries(chart.data.map(line => [line.name, line.y]))")


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    settle(page)


def click_point(page, trace, index, chart=0):
    line = page.locator(".js-plotly-plot").nth(chart).locator(".scatterlayer .trace").nth(trace)
    point = line.locator(".point").nth(index)
    point.hover(force=True)
    expect(page.locator(".hoverlayer .hovertext").first).to_be_visible()  # Plotly selects what it has seen hovered.
    point.click(force=True)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def test_shipped_results_show_the_collapse_and_every_view_follows_the_switches(visit, survives):
    page = visit()
    go_to(page, "Layer sweep")
    name = "BERT on inspec-pretagged, first window (500 documents)"
    expect(page.get_by_text("Layer 11 collapses")).to_be_visible()
    before = curve(page)[name]
    click(page, "Standardize each dimension")
    after = curve(page)[name]
    assert before[11] < before[12] - 5 < after[12] - 1 < after[11]
    click(page, "Remove the transform")
    click(page, "jointgl", "radio")
    assert curve(page)["published"] == [39.81, 40.17]
    choose(page, "Overlay", "MiniLM on inspec-pretagged", exact=False)
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_have_count(0)
    assert len(curve(page)["MiniLM on inspec-pretagged, first window (500 documents)"]) == 7

    row = page.get_by_role("combobox", name="Compare with layer 12")
    for trace, index, name in ((1, 9, "layer 9"), (-1, 0, "sum 1-4")):
        click_point(page, trace, index)
        expect(row).to_have_value(name)
        settle(page)
    click(page, "Table", "tab")
    expect(page.get_by_text("Published is the paper's")).to_be_visible()
    expect(page.get_by_role("heading", name="A against B, at equal relative depth")).to_be_visible()
    click(page, "R", "radio")

    def shows_recall_under_jointgl():
        expect(page.get_by_role("columnheader").nth(2)).to_have_text("R@10")
        expect(page.get_by_text("500 documents, jointgl protocol. The band")).to_be_visible()

    survives(page, shows_recall_under_jointgl)
    assert all(part in page.url for part in ("protocol=jointgl", "measure=recall", "tab=Table"))
    click(page, "Export", "tab")
    expect(page.get_by_text("--protocol jointgl").first).to_be_visible()
    expect(page.get_by_text("--measure recall@10").first).to_be_visible()
    for button, part in {"SVG figure": "<svg", "Per-document CSV": "id,embedding", "LaTeX tables": "R@15"}.items():
        assert part in downloaded(page, button).read_text("utf-8-sig")
    assert "A against B" in downloaded(page, "LaTeX tables").read_text("utf-8")

    page.set_viewport_size({"width": 390, "height": 800})
    settle(page)
    assert page.get_by_text("Layer 11 collapses").locator("..").bounding_box()["width"] > 250
    button = page.get_by_role("button", name="Drop the 3 largest").bounding_box()
    assert button["x"] + button["width"] < 390


def test_an_upload_is_swept_resumed_drilled_into_and_repeated_by_its_command(
    visit, tiny_decoder, kpe, tmp_path, monkeypatch
):
    documents = load_named("demo")[:12]
    files = []
    for name, some in {"a.csv": documents[:6], "b.csv": documents[6:]}.items():
        rows = [(one.id, one.text[:200], one.text, ";".join(one.keyphrases)) for one in some]
        csv.writer(content := io.StringIO()).writerows([("id", "Summary", "Full report", "keyphrases"), *rows])
        files.append((name, content.getvalue().encode()))
    page = visit(PAGE)
    page.get_by_text("New sweep").click()
    choose(page, "Corpus", "Your own files", exact=False)
    upload(page, *files)
    page.get_by_text("Columns").first.click()
    choose(page, "Text", "Full report")
    page.keyboard.press("Escape")
    expect(page.get_by_text("With keyphrases: 12")).to_be_visible()
    choose(page, "Encoder", tiny_decoder, exact=False)
    choose(page, "Scorers", "Linear probe")
    page.keyboard.press("Escape")
    page.get_by_text("Every attention head").click()
    page.get_by_role("textbox", name="Your own mixes").fill("0-1")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Run the sweep").click()
    caption = page.get_by_text("on documents.zip: 12 documents, standard protocol, the document as the mean")
    expect(caption).to_be_visible()
    expect(page).to_have_url(re.compile(r"run=[0-9a-f]{16}"))

    path = saved.runs_folder(data_dir()) / f"{page.url.partition('run=')[2][:16]}.npz"
    run = Run.load(path)
    replace(run, header=replace(run.header, complete=False)).save(path)
    page.reload()
    page.get_by_role("button", name="Resume").click()
    expect(caption).to_be_visible()
    assert Run.load(path).header.complete

    click(page, "Documents", "tab")
    choose(page, "Compare with layer 2", "layer 0")
    movers = page.locator(".st-key-sweep-gain, .st-key-sweep-lose").get_by_role("button")
    for mover in (movers.first, movers.last, movers.first):
        mover.click()
        expect(page.get_by_role("combobox", name="Document")).to_have_value(mover.inner_text().split(" · ")[1])
        settle(page)
    expect(page.locator(".ytick").get_by_text("★").first).to_be_visible()
    expect(page.locator(".xtick, .x2tick").get_by_text("mix 0:1,1:1")).to_have_count(2)
    click(page, "Your document", "tab")
    page.get_by_role("textbox", name="Document").fill("Glacier retreat feeds alpine lakes with <b>meltwater</b>.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".ytick").get_by_text("alpine lakes")).to_be_visible()

    click(page, "Heads", "tab")
    expect(page.get_by_text("each is scored with the head that is best on the others")).to_be_visible()
    click_point(page, 0, 2, chart=1)
    expect(page.get_by_role("heading", name="Layer 2, head 1")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="alpine lakes")).to_be_visible()
    ring = "chart => chart.layout.shapes.filter(shape => shape.name == 'shown').map(s => [s.y0, s.x0].map(Math.round))"
    assert page.locator(".js-plotly-plot").nth(1).evaluate(ring)[0] == [2, 1]

    choose(page, "Shown scorer", "Linear probe")
    click(page, "Export", "tab")
    with zipfile.ZipFile(downloaded(page, "The whole study")) as study:
        assert "Linear probe, " in study.read("figure.csv").decode().splitlines()[1]
        assert "Selectivity" in study.read("table.tex").decode()
    (tmp_path / "documents.zip").write_bytes(downloaded(page, "as documents.zip").read_bytes())
    model = Path(tiny_decoder).name
    expect(page.get_by_text(f"First copy documents.zip and {model} into the folder")).to_be_visible()
    shutil.copytree(tiny_decoder, tmp_path / model)
    monkeypatch.chdir(tmp_path)
    again = json.loads(kpe(*shlex.split(page.get_by_test_id("stCode").last.inner_text())[1:], "--format", "json")[1])
    drawn = next(values for name, values in curve(page).items() if name and name.startswith("Linear probe"))
    assert [layer["f1"]["10"] for layer in again["scorers"]["probe"]["layers"]] == pytest.approx(drawn, abs=0.006)


def test_a_running_sweep_survives_a_reload_and_a_second_run_can_be_resumed_and_is_its_visitors_own(
    visit, classroom_server
):
    page = visit(PAGE, at=classroom_server)
    page.get_by_text("New sweep").click()
    choose(page, "Corpus", "Your own files", exact=False)
    texts = [one.text for one in load_named("demo")]
    rows = [json.dumps({"text": f"Report {n}. {texts[n % 40]}", "keyphrases": ["report"]}) for n in range(600)]
    upload(page, ("long.jsonl", "\n".join(rows).encode()))
    choose(page, "Encoder", "BERT base", exact=False)
    page.get_by_role("button", name="Run the sweep").click()
    expect(page.get_by_text("so far, of 600").first).to_be_visible()
    page.reload()
    expect(page.get_by_text("so far, of 600").first).to_be_visible()
    page.get_by_text("First window only").click()
    page.get_by_role("button", name="Run the sweep").click()
    expect(page.get_by_text("waiting in the queue")).to_be_visible()
    for left in (1, 0):
        page.get_by_role("button", name="Cancel").last.click()
        expect(page.get_by_role("button", name="Cancel")).to_have_count(left)
    expect(page.get_by_text("BERT on long.jsonl: cancelled after")).to_be_visible()
    expect(page.get_by_role("button", name="Resume")).to_have_count(2)
    choose(page, "Run", "BERT on long.jsonl", exact=False)
    other = visit(f"{PAGE}?{page.url.partition('?')[2]}", at=classroom_server)
    expect(other.get_by_text("BERT on inspec-pretagged, first window: 500 documents")).to_be_visible()
    expect(other.get_by_text("The run in this link has been deleted, or is another visitor's.")).to_be_visible()
