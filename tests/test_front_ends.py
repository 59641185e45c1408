"""The same request gives the same result and the same notices through the command, the library and the pages."""

import json
import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import kpe_core
from kpe_core.collection.records import document_records
from kpe_core.collection.request import MapRequest
from kpe_core.evaluation.comparison import Comparison
from kpe_core.evaluation.predictions import CorpusPredictions
from kpe_core.notices import collecting
from kpe_core.probing import saved
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run
from kpe_core.storage.files import app_folder, data_dir
from kpe_core.ui import jobs
from kpe_core.ui.extract import batch
from kpe_core.workspace import library, results
from kpe_core.workspace.job_queue import JobQueue
from kpe_core.workspace.maps import StoredMap
from kpe_core.workspace.store import Workspace

FILE = "search.jsonl"
FRENCH = "Les panneaux solaires alimentent le réseau électrique, et les batteries gardent leur énergie pour la nuit."
NO_TAGGER = "There is no tagger for French"
COPY = "duplicate"


@pytest.fixture
def upload(kpe_home, monkeypatch, tmp_path):
    """The id of a search that is both on disk and in the workspace. It has a copy, a French text and a citation."""
    (tmp_path / "cache").symlink_to(kpe_home / "cache")
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jobs, "_queue", JobQueue())
    rows = [
        {
            "id": paper.id,
            "title": paper.title,
            "text": f"{paper.text} (Smith et al. 2020)",
            "keyphrases": paper.keyphrases,
        }
        for paper in kpe_core.read("demo", limit=11)
    ]
    rows += [rows[0] | {"id": "copy"}, {"id": "fr", "title": "", "text": FRENCH, "keyphrases": ["panneaux solaires"]}]
    Path(FILE).write_text("\n".join(map(json.dumps, rows)))
    return library.add_collection(workspace(), [(FILE, Path(FILE).read_bytes())]).id


def workspace():
    return Workspace(data_dir() / "workspace")


def on_page(script, button, values, address):
    """The page after a click on `button` and the end of its job."""
    for key, value in values.items():
        workspace().values.put(key, value)
    app = AppTest.from_file(app_folder() / "app.py", default_timeout=300).switch_page(script)
    app.query_params.update(address)
    next(widget for widget in app.run().button if widget.label == button).click().run()
    while app.run().main.get("progress"):
        time.sleep(0.2)
    assert not app.run().exception and not app.error
    return app


def shown(app):
    return " ".join(part.value for part in [*app.warning, *app.caption]).replace("\\", "").replace("\u2060", "")


def assert_all_say(notices, *texts):
    """Each front end has its own word for an option, and a page names the file above its notes."""
    for notice in notices:
        assert all(notice.message.removeprefix(f"{FILE}: ").partition("`")[0] in text for text in texts), notice


def test_extraction(kpe, upload, monkeypatch):
    _, out, err = kpe("extract", FILE, "--method", "tfidf", "--top", 4, "--exclude", "model", "--format", "json")
    documents = kpe_core.read(FILE)
    with collecting() as notices:
        extractions = list(kpe_core.Extractor("tfidf").extract_many(documents, 4, exclude=["model"]))
    downloads = []
    monkeypatch.setattr(batch, "offer_downloads", lambda offered, **_: downloads.append(offered))
    address = {"source": "Upload", "files": upload, "method": "tfidf", "phrases": "4", "exclude": "model"}
    app = on_page("app.py", "Extract", {}, address)

    records = json.loads(out)
    assert [record for _, record in downloads[-1]] == records
    assert [
        ([(phrase.text, phrase.score) for phrase in result], list(result.warnings), result.duplicate_of)
        for result in extractions
    ] == [
        (
            [(phrase["text"], phrase["score"]) for phrase in record["keyphrases"]],
            record["warnings"],
            record.get("duplicate_of"),
        )
        for record in records
    ]
    assert records[-2]["duplicate_of"] == records[0]["id"] and NO_TAGGER in records[-1]["warnings"][0]
    assert len(notices) == 2  # The copy, and the citations.
    assert_all_say(notices, err, shown(app))


def test_mapping(kpe, upload):
    _, out, err = kpe("map", FILE, "--method", "tfidf", "--format", "json")
    from_library = kpe_core.collection_map(FILE, method="tfidf")
    app = on_page("pages/6_Map.py", "Map it", {"map.corpus": upload}, {"method": "tfidf"})
    from_page = StoredMap.of(results.of_kind(workspace(), "map")[0]).opened(MapRequest(method="tfidf"))

    assert json.loads(out)["documents"] == from_library.documents == document_records(from_page)
    assert any(COPY in notice.message.lower() for notice in from_library.notices)
    assert_all_say(from_library.notices, err, shown(app))


def test_evaluation(kpe, upload):
    _, out, err = kpe("evaluate", FILE, "--method", "tfidf", "--format", "json")
    address = {"tab": "Run a comparison", "corpus1": upload, "methods": "tfidf"}
    app = on_page("pages/4_Benchmarks.py", "Compare", {}, address)
    [stored] = results.of_kind(workspace(), "benchmark")
    [scored] = Comparison(CorpusPredictions.from_json(stored.value[0]), "standard").systems.values()

    assert (json.loads(out)["f1"], json.loads(out)["documents"]) == (
        scored.evaluation.at([5, 10, 15]).summary()["f1"],
        12,
    )
    assert any(NO_TAGGER in notice.message for notice in stored.notices)
    assert_all_say(stored.notices, err, shown(app))


def test_a_sweep(kpe, upload, tiny_encoder):
    app = on_page("pages/1_Layer_sweep.py", "Run the sweep", {}, {"corpus": upload, "encoder": tiny_encoder})
    [path] = saved.listed(saved.runs_folder(data_dir()))
    from_page = Run.load(path)
    _, out, err = kpe("sweep", FILE, "--encoder", tiny_encoder, "--format", "json")
    from_library = kpe_core.sweep(FILE, encoder=tiny_encoder)

    layers = json.loads(out)["layers"]
    assert SweepReport(from_page, "standard", "none").to_json()["layers"] == layers
    assert from_library.table()["f1@10"].round(2).tolist()[: len(layers)] == [layer["f1"]["10"] for layer in layers]
    assert any(NO_TAGGER in notice.message for notice in from_library.notices)
    assert_all_say(from_library.notices, err, shown(app))
