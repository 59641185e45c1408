"""What the Map and disk pages keep in a workspace."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core import KpeError, collection_map
from kpe_core.collection import listing, stored
from kpe_core.collection.edit_files import MapEdit, SavedEdits, read_edits
from kpe_core.collection.encoded import encode
from kpe_core.collection.records import document_records, theme_records
from kpe_core.collection.request import MapRequest
from kpe_core.corpus.runner import text_key
from kpe_core.disk.stored import restored
from kpe_core.documents.document import Document
from kpe_core.plotting.disk_file import as_html
from kpe_core.progress import silent
from kpe_core.workspace import deletion, library, results
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.maps import StoredMap, carry_over, edits_of, encode_for_map, keep_edits
from kpe_core.workspace.store import Workspace

FORMATS = Path(__file__).parents[1] / "formats"
TWO = [Document(id="1", text="Coral reefs bleach."), Document(id="2", text="Heat pumps save gas.")]
EDITS = SavedEdits((MapEdit("drop phrase", phrases=("a",)),))


def test_a_map_and_a_disk_of_version_1_still_open_and_later_ones_are_refused():
    kept, disk = (json.loads((FORMATS / name).read_text()) for name in ("map-survey-1.json", "disk-1.json"))
    encodings = stored.restored(kept, TWO, "Two")
    assert [list(encodings.by_text[text_key(own)][0].phrases) for own in TWO] == [["Coral reefs"], ["Heat pumps"]]
    assert [mark.text for mark in restored(disk).marks[:3]] == [TWO[0].text, TWO[1].text, "Coral reefs"]
    with pytest.raises(KpeError, match="newer"):
        stored.restored(kept | {"format_version": 3}, TWO, "Two")
    with pytest.raises(KpeError, match="newer"):
        restored(disk | {"format_version": 3})


def test_a_cancelled_map_goes_on_where_it_was(monkeypatch):
    documents, seen = [Document(text=f"Reef {number} of a cancelled map.") for number in range(4)], []

    def counting(ranker, method, prepare, document, real=listing._listing):
        seen.append(document)
        return real(ranker, method, prepare, document)

    def cancel(done, total, stage):
        if done == 2 and stage == "Extracting keyphrases":
            raise KeyboardInterrupt

    monkeypatch.setattr(listing, "_listing", counting)
    with pytest.raises(KeyboardInterrupt):
        encode(MapRequest(method="tfidf"), documents, progress=cancel)
    assert len(encode(MapRequest(method="tfidf"), documents).by_text) == 4
    assert [document.text for document in seen] == [document.text for document in documents]


def test_edits_that_cannot_be_read_for_a_while_are_not_deleted(tmp_path, monkeypatch):
    def fail(_):
        raise KpeError("Too many open files.")

    corpus = CorpusChoice(workspace=Workspace(tmp_path), name="demo")
    keep_edits(corpus, EDITS)
    with monkeypatch.context() as patch, pytest.raises(KpeError, match="kept as they are"):
        patch.setattr(results.StoredResult, "value", property(fail))
        edits_of(corpus)
    assert edits_of(corpus) == EDITS


def test_edits_stay_with_their_collection_and_are_deleted_with_it(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    item = library.add_collection(workspace, [("two.csv", b"text\nReefs.\nPumps.\n")])
    keep_edits(CorpusChoice.of_item(workspace, item, labelled=False), EDITS)
    again = CorpusChoice.of_item(Workspace(tmp_path), item, labelled=False)
    assert edits_of(again) == EDITS and edits_of(CorpusChoice(workspace=workspace, name="demo")) == SavedEdits()
    deletion.carry_out(again.workspace, deletion.of_item(again.workspace, item))
    monkeypatch.setattr(deletion, "DAYS_KEPT", 0)
    deletion.remove_expired(again.workspace)
    assert edits_of(again) == SavedEdits() and not list((tmp_path / "files").iterdir())


def released(name):
    """``map-1`` has a search with five duplicates, of which release 0.1.0 read neither the titles nor one row."""
    return json.loads(gzip.decompress((FORMATS / "map-1" / name).read_bytes()))


def assert_the_released_themes(documents, themes):
    saved = json.loads((FORMATS / "map-1" / "saved.json").read_text())
    earlier_names, names = ({theme["id"]: theme["name"] for theme in listed} for listed in (saved["themes"], themes))
    now = {id: names[document["theme"]] for document in documents for id in document["records"]}
    for name in ("Trees", "Roofs", "Deaths"):
        members = {document["id"] for document in saved["documents"] if earlier_names[document["theme"]] == name}
        assert {id for id in now if now[id] == name} - {"W99"} == members
    assert sum(len(document["records"]) - 1 for document in documents) == 5


def test_a_released_map_opens_with_its_names_on_the_same_papers(tmp_path):
    workspace = Workspace(tmp_path)
    item = library.add_collection(workspace, [("search.csv", (FORMATS / "map-1" / "search.csv").read_bytes())])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    about = {"title": "", "arguments": {"corpus": corpus.reference, "method": "positionrank"}, "finished": True}
    results.keep(workspace, "map", released("map.json.gz"), kind="map", **about)
    edits = replace(read_edits(FORMATS / "map-1" / "saved.json"), theme_sizes=())
    theme_map = StoredMap.of(results.of_kind(workspace, "map")[0]).opened(
        MapRequest(method="positionrank", themes=5, edits=edits)
    )
    assert_the_released_themes(document_records(theme_map), theme_records(theme_map))
    keep_edits(corpus, theme_map.edited("drop phrase", phrases=["mortality"]).edits)
    again = StoredMap.of(results.of_kind(workspace, "map")[0]).opened(
        MapRequest(method="positionrank", edits=edits_of(corpus))
    )
    assert_the_released_themes(document_records(again), theme_records(again))


def test_a_released_map_s_json_gives_its_number_of_themes_and_its_names():
    folder = FORMATS / "map-1"
    theme_map = collection_map(folder / "search.csv", method="positionrank", edits=folder / "saved.json")
    assert_the_released_themes(theme_map.documents, theme_map.themes)


def test_a_released_disk_opens_whole_and_shares_no_column():
    picture = restored(released("disk.json.gz")["picture"])
    documents = [mark for mark in picture.marks if mark.kind == "document"]
    assert len(documents) == 29 and documents[0].whole.endswith("cross to the planted side.")
    assert documents[0].columns["contact"] == "reader0@example.org" and b"example.org" not in as_html(picture)


def test_the_command_the_library_and_the_page_s_job_give_one_map_and_the_same_notices(kpe, tmp_path, monkeypatch):
    monkeypatch.chdir(FORMATS / "map-1")
    from_command = json.loads(kpe("map", "search.csv", "--method", "tfidf", "--format", "json")[1])
    from_library = collection_map("search.csv", method="tfidf")
    workspace = Workspace(tmp_path)
    item = library.add_collection(workspace, [("search.csv", Path("search.csv").read_bytes())])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    about = {"title": "", "arguments": {"corpus": corpus.reference, "method": "tfidf"}, "finished": True}
    results.keep(workspace, "map", encode_for_map(corpus, "tfidf", silent), kind="map", **about)
    on_page = StoredMap.of(results.of_kind(workspace, "map")[0]).opened(MapRequest(method="tfidf"))
    assert from_command["documents"] == from_library.documents == document_records(on_page)
    assert from_command["warnings"] == from_library.warnings != [] and from_library.notices == on_page.notices


def test_a_job_hands_over_the_final_themes_before_it_extracts_any_keyphrase(tmp_path):
    workspace, stages, early = Workspace(tmp_path), [], []
    item = library.add_collection(workspace, [("search.csv", (FORMATS / "map-1" / "search.csv").read_bytes())])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)

    def note_stage(done, total, stage):
        stages.append((stage, len(early)))

    about = {"title": "", "arguments": {"corpus": corpus.reference, "method": "tfidf"}, "finished": True}
    results.keep(workspace, "map", encode_for_map(corpus, "tfidf", note_stage, early.append), kind="map", **about)
    final = StoredMap.of(results.of_kind(workspace, "map")[0]).opened(MapRequest(method="tfidf"))
    assert ("Extracting keyphrases", 1) in stages and ("Extracting keyphrases", 0) not in stages
    assert early[0].homes.tolist() == final.homes.tolist() and not early[0].phrases.all
    keep_edits(other := replace(corpus, item="other"), EDITS)
    for target, message in [(corpus, "the earlier map"), (other, "would be lost")]:
        with pytest.raises(KpeError, match=message):
            carry_over(final, corpus, target)
