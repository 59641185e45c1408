"""What the Map and disk pages keep in a workspace."""

import json
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.collection import listing
from kpe_core.collection.edits import MapEdit
from kpe_core.disk.many_documents import restored
from kpe_core.documents.document import Document
from kpe_core.workspace.maps import edits_of, keep_edits
from kpe_core.collection.stored import is_current, read_in, survey_of
from kpe_core.workspace import library, results
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.job_queue import Cancelled, Job
from kpe_core.workspace.store import Workspace

FORMATS = Path(__file__).parents[1] / "formats"
TWO = [Document(id="1", text="Coral reefs bleach."), Document(id="2", text="Heat pumps save gas.")]


def test_a_map_and_a_disk_of_version_1_still_open_and_later_ones_are_refused():
    kept, disk = (json.loads((FORMATS / name).read_text()) for name in ("map-survey-1.json", "disk-1.json"))
    survey = survey_of(kept, TWO, "Two")
    assert [list(survey.listings[own].phrases) for own in survey.places.argsort()] == [["Coral reefs"], ["Heat pumps"]]
    assert [mark.text for mark in restored(disk).marks[:3]] == [TWO[0].text, TWO[1].text, "Coral reefs"]
    with pytest.raises(KpeError, match="no longer read as it was"):
        survey_of(kept, TWO[::-1], "Two")
    with pytest.raises(KpeError, match="newer"):
        survey_of(kept | {"format_version": 2}, TWO, "Two")
    with pytest.raises(KpeError, match="newer"):
        restored(disk | {"format_version": 2})


def test_a_cancelled_map_goes_on_where_it_was(tmp_path, monkeypatch):
    job = Job(workspace=Workspace(tmp_path), kind="map", title="", work=None)
    documents, seen = [Document(text=f"Reef {number} of a cancelled map.") for number in range(4)], []
    job.record()

    def counting(ranker, method, document, real=listing._listing):
        seen.append(document)
        job.cancelled = len(seen) == 2
        return real(ranker, method, document)

    monkeypatch.setattr(listing, "_listing", counting)
    with pytest.raises(Cancelled):
        read_in(job, documents, "tfidf")
    job.cancelled = False
    job.keep(read_in(job, documents, "tfidf"))
    [result] = results.of_kind(job.workspace, "map")
    assert [own.text for own in seen] == [own.text for own in documents] and len(result.value["listings"]) == 4
    assert is_current(result, documents, "tfidf")
    assert not is_current(result, documents[:3], "tfidf") and not is_current(result, documents, "textrank")


def test_edits_stay_with_their_collection_and_are_deleted_with_it(tmp_path):
    workspace = Workspace(tmp_path)
    item = library.add_collection(workspace, [("two.csv", b"text\nReefs.\nPumps.\n")])
    keep_edits(
        CorpusChoice.of_item(workspace, item, labelled=False), edits := (MapEdit("drop phrase", phrases=("a",)),)
    )
    again = CorpusChoice.of_item(Workspace(tmp_path), item, labelled=False)
    assert edits_of(again) == edits and edits_of(CorpusChoice(workspace=workspace, name="demo")) == ()
    library.delete(again.workspace, item)
    assert edits_of(again) == () and not list((tmp_path / "files").iterdir())
