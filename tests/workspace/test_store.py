import inspect
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.workspace import labels, library, results, store, visitors
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.job_queue import JobQueue
from kpe_core.workspace.store import Workspace

FORMATS = Path(__file__).parents[1] / "formats"
FIRST = FORMATS / "workspace-1"
FULL = FORMATS / "workspace-1-every-kind"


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


def json_records(folder):
    return {
        (path.parent.name, (record := json.loads(path.read_bytes()))["key"]): record["value"]
        for path in folder.glob("*/*.json")
    }


def stored_records(workspace):
    shelves = (workspace.values, workspace.items, workspace.labels, workspace.jobs, workspace.results)
    return {(shelf.name, key): value for shelf in shelves for key, value in shelf.all().items()}


def test_migration_keeps_every_record_and_file_and_each_kind_of_job_can_resume(tmp_path):
    folder = shutil.copytree(FULL, tmp_path / "workspace")
    Workspace(folder)
    workspace = Workspace(folder)
    assert stored_records(workspace) == json_records(FULL)
    assert (workspace.troubles, json_records(folder)) == ({}, {})
    assert all(workspace.file(path.name) == path.read_bytes() for path in FULL.glob("files/*"))
    jobs = JobQueue().jobs(workspace)
    assert sorted(job.state for job in jobs) == ["cancelled"] + ["interrupted"] * 8
    for job in jobs:
        assert job.work, job.kind
        inspect.signature(job.work).bind(job, **job.arguments)


def test_a_migration_that_cannot_write_or_read_removes_nothing(tmp_path, monkeypatch):
    folder = shutil.copytree(FULL, tmp_path / "workspace")
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", no_space)
        assert stored_records(Workspace(folder)) == json_records(folder) == json_records(FULL)
    (torn := folder / "values" / "torn.json").write_text('{"format_ver')
    workspace = Workspace(folder)
    assert (stored_records(workspace), list(workspace.troubles)) == (json_records(FULL), ["values/torn.json"])
    assert torn.exists()


def test_the_second_format_opens_whole(tmp_path):
    workspace = Workspace(shutil.copytree(FORMATS / "workspace-2", tmp_path / "workspace"))
    assert stored_records(workspace) == json_records(FIRST)


@pytest.mark.parametrize("damage", [{"nmae": "a"}, {"used": "yesterday"}, {"files": None}])
def test_a_record_with_a_wrong_key_is_named_and_left_out(workspace, damage):
    damaged, whole = (library.add_document(workspace, Document(text=text)) for text in ("One.", "Two."))
    record = workspace.items.get(damaged.id) | damage
    if "nmae" in damage:
        del record["name"]
    workspace.items.put(damaged.id, record)
    workspace.items.put(whole.id, workspace.items.get(whole.id) | {"unknown": 1})
    assert [item.id for item in library.recent(workspace)] == [whole.id]
    assert [damaged.id in trouble for trouble in workspace.troubles.values()] == [True]


def test_a_newer_or_unreadable_database_is_refused_and_left_as_it_is(workspace):
    workspace.values.put("key", 1)
    path = workspace.folder / "records.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")
    for content, message in ((path.read_bytes(), "newer Keyphrase Lab"), (b"torn" * 999, "Nothing was deleted")):
        path.write_bytes(content)
        with pytest.raises(KpeError, match=message):
            Workspace(workspace.folder).values.put("key", 2)
        assert path.read_bytes() == content


COUNT = """
import sys, pathlib
from kpe_core.workspace.store import Workspace
workspace = Workspace(pathlib.Path(sys.argv[1]))
for _ in range(40):
    with workspace.transaction():
        workspace.values.put("count", workspace.values.get("count", 0) + 1)
"""


def test_processes_that_migrate_and_write_at_once_lose_nothing(tmp_path):
    folder = shutil.copytree(FULL, tmp_path / "workspace")
    processes = [subprocess.Popen([sys.executable, "-c", COUNT, folder]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert stored_records(Workspace(folder)) == json_records(FULL) | {("values", "count"): 120}


def test_two_servers_keep_each_other_s_corrections(workspace):
    other, document = Workspace(workspace.folder), Document(text="Heat pumps, coral reefs and plum jam.")
    choices = {"Heat pumps": "accepted", "coral reefs": "rejected", "plum jam": "accepted"}
    for server, choice in zip((workspace, other, workspace), choices.items(), strict=True):
        labels.update(server, document, lambda corrections, choice=choice: corrections.changed(*choice))
    assert labels.corrections_of(other, document).choices == choices


def no_space(*arguments, **options):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("failing", [(store, "write_atomically"), (sqlite3, "connect")])
def test_on_a_full_disk_the_work_goes_on_in_memory_and_is_saved_once_there_is_space(tmp_path, monkeypatch, failing):
    workspace = visitors.workspace_in(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(*failing, no_space)
        library.add_collection(workspace, [("a.txt", b"Heat pumps.")])
        assert library.files_of(workspace, *library.recent(workspace)) == [("a.txt", b"Heat pumps.")]
        assert "No space left on device" in workspace.troubles["writing"]
    visitors.note_visit(tmp_path, expires=False)
    restarted = Workspace(workspace.folder)
    assert (library.files_of(restarted, *library.recent(restarted)), workspace.troubles) == (
        [("a.txt", b"Heat pumps.")],
        {},
    )


def test_a_passing_read_error_deletes_nothing(workspace, monkeypatch):
    def too_many_open_files(path):
        raise OSError(24, "Too many open files")

    name = workspace.add_file(b"Heat pumps.")
    with monkeypatch.context() as patch, pytest.raises(KpeError, match="Too many open files"):
        patch.setattr(Path, "read_bytes", too_many_open_files)
        workspace.file(name)
    assert workspace.file(name) == b"Heat pumps."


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
