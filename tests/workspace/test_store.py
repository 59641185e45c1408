import inspect
import json
import shutil
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.workspace import labels, library, results, store
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.job_queue import JobQueue
from kpe_core.workspace.store import Workspace

FIRST = Path(__file__).parents[1] / "formats" / "workspace-1"


def test_the_first_format_opens_whole(tmp_path):
    workspace = Workspace(shutil.copytree(FIRST, tmp_path / "workspace"))
    assert not workspace.troubles
    assert (workspace.values.get("method.name"), workspace.values.get("extract.top")) == ("positionrank", 4)
    (text,), (files,) = (library.recent(workspace, kind) for kind in ("document", "collection"))
    document = library.stored_document(workspace, text.files[0])
    assert (text.name, document.text) == ("Coral bleaching", "Coral bleaching\n\nHeat waves drive coral bleaching.")
    assert labels.corrections_of(workspace, document).choices == {"Heat waves": "accepted", "drive": "rejected"}
    corpus = CorpusChoice.of_item(workspace, files, labelled=False)
    assert [(one.id, one.text) for one in corpus.load()] == [
        ("3", "Coral reefs are dying."),
        ("1", "Heat pumps are cheap."),
    ]
    (batch,) = results.of_kind(workspace, "batch")
    assert CorpusChoice.of(workspace, batch.arguments["corpus"]).key == corpus.key
    assert [record["keyphrases"][0]["text"] for record in batch.value["outcomes"]] == ["Coral reefs", "Heat pumps"]
    queue = JobQueue()
    (job,) = queue.jobs(workspace)
    assert job.state == "interrupted"
    assert inspect.signature(job.work).bind(job, **job.arguments)


def test_a_damaged_or_newer_record_costs_no_other_and_is_never_overwritten(workspace):
    for key in ("torn", "newer", "whole"):
        workspace.values.put(key, 1)
    paths = {json.loads(path.read_bytes())["key"]: path for path in workspace.folder.glob("values/*")}
    paths["torn"].write_text('{"format_ver')
    paths["newer"].write_text(newer := json.dumps({"format_version": 2}))
    again = Workspace(workspace.folder)
    assert (again.values.all(), set(again.troubles)) == ({"whole": 1}, {"damaged", "newer"})
    again.values.put("newer", 2)
    assert (again.values.get("newer"), paths["newer"].read_text()) == (2, newer)


def test_two_servers_on_one_folder_lose_none_of_each_other_s_work(workspace):
    other = Workspace(workspace.folder)
    for own, name in ((workspace, "a.txt"), (other, "b.txt")):
        library.add_collection(own, [(name, name.encode())])
    assert [item.name for item in library.recent(Workspace(workspace.folder))] == ["b.txt", "a.txt"]


def test_on_a_full_disk_the_work_goes_on_in_memory_with_a_warning(workspace, monkeypatch):
    def full(path, content):
        raise KpeError("Cannot write.") from OSError(28, "No space left on device")

    monkeypatch.setattr(store, "write_atomically", full)
    item = library.add_collection(workspace, [("a.txt", b"Heat pumps.")])
    assert CorpusChoice.of_item(workspace, item, labelled=False).load()[0].text == "Heat pumps."
    assert "No space left on device" in workspace.troubles["writing"]


def test_a_damaged_file_is_refused_and_bringing_it_again_mends_it(workspace):
    name = workspace.add_file(b"Heat pumps.")
    (workspace.folder / "files" / name).write_bytes(b"Heat")
    with pytest.raises(KpeError, match="missing or damaged"):
        workspace.file(name)
    assert workspace.file(workspace.add_file(b"Heat pumps.")) == b"Heat pumps."


def test_an_upload_past_the_limit_is_refused_whole(tmp_path):
    workspace = Workspace(tmp_path / "workspace", most_bytes=15)
    with pytest.raises(KpeError, match="Delete something"):
        library.add_collection(workspace, [("a.txt", b"Heat pumps."), ("b.txt", b"Coral reefs.")])
    assert (workspace.size(), library.recent(workspace)) == (0, [])
