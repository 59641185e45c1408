"""The Layer sweep page without a browser."""

import time
from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.probing import saved
from kpe_core.probing.heads import Heads
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run
from kpe_core.storage.files import data_dir
from kpe_core.ui import jobs
from kpe_core.ui.sweep import launch
from kpe_core.workspace.job_queue import Cancelled, JobQueue

APP = Path(__file__).parents[2] / "app.py"
FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture
def visit(kpe_home, monkeypatch, tmp_path):
    (tmp_path / "cache").symlink_to(kpe_home / "cache")
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.setattr(jobs, "_queue", JobQueue())

    def open_page(**address):
        app = AppTest.from_file(APP, default_timeout=300).switch_page("pages/1_Layer_sweep.py")
        app.query_params.update(address)
        assert not app.run().exception
        return app

    return open_page


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def text(app):
    return " ".join(element.value for element in [*app.markdown, *app.caption, *app.warning]).replace("\\", "")


def until(app, shown):
    deadline = time.monotonic() + 300
    while shown not in text(app.run()):
        assert not app.exception and not app.error and time.monotonic() < deadline
        time.sleep(0.2)


def test_changed_options_show_beside_the_closed_form_and_reset_and_the_run_shows_its_own(visit):
    app = visit(run="7-bert-duc2001-beta", alpha="2.5", mixes="3-6")
    assert [labelled(app.number_input, symbol).value for symbol in "αβλ"] == [2.5, 0.1, 0.9]
    assert {"α: 2.5", "Your own mixes: 3-6"} < {button.label.replace("\\", "") for button in app.button}
    assert "settings:** first window · β=0.2" in text(app)
    assert "For the next sweep" in text(app)
    labelled(app.button, "Reset").click().run()
    assert "For the next sweep" not in text(app)
    assert (labelled(app.number_input, "α").value, labelled(app.text_input, "Your own mixes").value) == (1.2, "")


def test_the_learned_distance_has_its_own_view_and_its_options_only_when_it_is_chosen(visit):
    app = visit(run="distance-bert-inspec", scorers="distance", seeds="5")
    assert labelled(app.number_input, "Seeds").value == 5
    assert "200 documents, 3 seeds, standard protocol" in text(app)
    assert "--scorer distance" in app.code[-1].value
    labelled(app.selectbox, "Shown scorer").select("probe").run()
    assert "Linear probe, BERT on inspec: 200 documents" in text(app)
    labelled(app.button, "Reset").click().run()
    assert "Seeds" not in [widget.label for widget in app.number_input]


def test_a_link_to_a_run_that_is_gone_says_so(visit):
    assert "has been deleted" in text(visit(run="0123456789abcdef"))
    assert "It is left out" in text(visit(run="2-bert-duc2001", overlay="0123456789abcdef"))
    assert "has been deleted" not in text(visit(run="2-bert-duc2001", overlay=""))


def test_a_deleted_run_comes_back_whole(visit):
    (folder := saved.runs_folder(data_dir())).mkdir(parents=True)
    files = {folder / name: (FORMATS / name).read_bytes() for name in ("sweep-1.npz", "sweep-1.jsonl")}
    for path, content in files.items():
        path.write_bytes(content)
    app = visit(run="sweep-1", tab="Export")
    assert "First copy three.jsonl into the folder" in text(app)
    labelled(app.button, "Delete it").click().run()
    assert not list(folder.iterdir())
    labelled(app.button, "Undo").click().run()
    assert {path: path.read_bytes() for path in folder.iterdir()} == files
    assert labelled(app.selectbox, "Run").value == "sweep-1"


def test_a_sweep_that_is_resumed_from_its_run_is_no_longer_announced_as_cancelled(visit, tiny_encoder, monkeypatch):
    def cancel(job, run):
        replace(run, header=replace(run.header, complete=False)).save(launch._folder(job) / f"{run.header.id}.npz")
        raise Cancelled

    app = visit(encoder=str(tiny_encoder))
    with monkeypatch.context() as patch:
        patch.setattr(launch, "_announce", cancel)
        labelled(app.button, "Run the sweep").click().run()
        until(app, "cancelled")
    [path] = saved.listed(saved.runs_folder(data_dir()))
    app = visit(run=path.stem)
    [button for button in app.button if button.label == "Resume"][-1].click().run()
    while not Run.load(path).header.complete:
        time.sleep(0.2)
    monkeypatch.setattr(jobs, "_queue", JobQueue())  # As after a restart.
    assert "cancelled" not in text(visit())


def test_a_sweep_of_distances_and_heads_runs_from_the_form_and_opens_on_its_own_best_head(visit, tiny_encoder):
    app = visit(encoder=str(tiny_encoder), scorers="distance", dimensions="2", seeds="1", with_heads="True")
    labelled(app.button, "Run the sweep").click().run()
    until(app, "40 documents, 1 seed, standard protocol")
    [path] = saved.listed(saved.runs_folder(data_dir()))
    best = Heads(SweepReport(Run.load(path), "standard", "none")).chosen[0]
    app = visit(run=path.stem, scorer="attention", tab="Heads")
    assert (labelled(app.selectbox, "Layer").value, labelled(app.selectbox, "Head").value) == best
