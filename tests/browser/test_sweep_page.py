import json
from dataclasses import replace

from playwright.sync_api import expect

from benchmarks.live_app import choose, settle
from kpe_core.documents.corpora.named import load_named
from kpe_core.probing import saved
from kpe_core.probing.run import Run
from kpe_core.runtime.storage import data_dir

PAGE = "Layer_sweep"


def curve(page):
    """The y values of each named line of the main chart."""
    chart = page.locator(".js-plotly-plot").first
    return chart.evaluate("chart => Object.fromEntries(chart.data.map(line => [line.name, line.y]))")


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    settle(page)


def test_shipped_results_show_the_collapse_and_a_click_undoes_it(visit):
    page = visit(PAGE)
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

    point = page.locator(".js-plotly-plot").first.locator(".points path").nth(9)
    point.hover(force=True)
    expect(page.locator(".hoverlayer .hovertext").first).to_be_visible()  # Plotly selects what it has seen hovered.
    point.click(force=True)
    expect(page.get_by_role("heading", name="Lose most")).to_be_visible()
    expect(page.get_by_role("combobox", name="Compare with layer 12")).to_have_value("layer 9")
    click(page, "Table", "tab")
    expect(page.get_by_text("Published is the paper's")).to_be_visible()
    click(page, "Export", "tab")
    expect(page.get_by_text("--protocol jointgl")).to_be_visible()
    for button, opening in {
        "SVG figure": "<?xml",
        "Per-document CSV": "id,embedding",
        "LaTeX table": r"\begin",
    }.items():
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        assert download.value.path().read_text("utf-8-sig").startswith(opening)


def test_an_upload_is_swept_saved_resumed_and_drilled_into(visit, tiny_encoder):
    rows = [{"id": one.id, "text": one.text, "keyphrases": one.keyphrases} for one in load_named("demo")[:5]]
    page = visit(PAGE)
    page.get_by_text("New sweep").click()
    choose(page, "Corpus", "Your own files", exact=False)
    upload = {"name": "mine.jsonl", "mimeType": "text/plain", "buffer": "\n".join(map(json.dumps, rows)).encode()}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("With keyphrases: 5")).to_be_visible()
    choose(page, "Encoder", tiny_encoder, exact=False)
    page.get_by_role("button", name="Run the sweep").click()
    caption = page.get_by_text("on mine.jsonl: 5 documents, standard protocol. The band")
    expect(caption).to_be_visible()

    path = saved.runs_folder(data_dir()) / f"{page.url.partition('run=')[2][:16]}.npz"
    run = Run.load(path)
    replace(run, header=replace(run.header, complete=False)).save(path)
    page.reload()
    page.get_by_role("button", name="Resume").click()
    expect(caption).to_be_visible()
    assert Run.load(path).header.complete

    click(page, "Documents", "tab")
    choose(page, "Document", "astronomy-2")
    expect(page.get_by_text("the gold ones")).to_be_visible()
    expect(page.locator(".ytick").get_by_text("★").first).to_be_visible()
    click(page, "Your document", "tab")
    page.get_by_role("textbox", name="Document").fill("Glacier retreat feeds alpine lakes with <b>meltwater</b>.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".ytick").get_by_text("alpine lakes")).to_be_visible()


def test_a_running_sweep_survives_a_reload_can_be_cancelled_and_is_its_visitors_own(visit, classroom_server):
    page = visit(PAGE, at=classroom_server)
    page.get_by_text("New sweep").click()
    choose(page, "Encoder", "BERT base", exact=False)
    page.get_by_role("button", name="Run the sweep").click()
    expect(page.get_by_text("so far, of 40").first).to_be_visible()
    page.reload()
    expect(page.get_by_text("so far, of 40").first).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("cancelled after")).to_be_visible()
    choose(page, "Run", "BERT on demo", exact=False)
    expect(page.get_by_role("button", name="Resume").first).to_be_visible()
    other = visit(f"{PAGE}?{page.url.partition('?')[2]}", at=classroom_server)
    expect(other.get_by_text("BERT on inspec-pretagged, first window: 500 documents")).to_be_visible()
