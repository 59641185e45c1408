"""Which themes are found, what they are called, and where they lie."""

import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score, silhouette_score

from kpe_core import KpeError, read
from kpe_core.collection import clusters, consensus
from kpe_core.collection.listing import Listing
from kpe_core.collection.meaning import encoded, unit
from kpe_core.collection.records import document_records, theme_records
from kpe_core.collection.request import MOST_DOCUMENTS, MapRequest
from kpe_core.documents.document import Document
from kpe_core.geometry.fidelity import disk_distances, nearest
from kpe_core.plotting.map_scene import scene_of


def subjects_by_theme(found):
    return {(own["theme"], own["id"].partition("-")[0]) for own in document_records(found)}


def test_the_planted_subjects_are_found_and_named_by_what_sets_them_apart(planted):
    assert subjects_by_theme(planted) == {("1", "reefs"), ("2", "banks"), ("3", "stars"), ("4", "bread")}
    names = {own["id"]: own["name"].lower() for own in theme_records(planted)}
    for id, start in {"1": "coral reef", "2": "central bank", "3": "neutron star", "4": "sourdough"}.items():
        assert names[id].startswith(start) and "case study" not in names[id]
    assert {names[id].partition(",")[0] for id in ("1.1", "1.2")} == {"bleaching", "overfishing"}


@pytest.mark.parametrize("count", [1, 2, 7, 150])
def test_exactly_as_many_themes_as_are_asked_for_share_all_documents(rows, mapped, count):
    found = mapped(rows, count)
    documents, themes = document_records(found), theme_records(found)
    assert {own["theme"] for own in documents} == {own["id"] for own in themes if not own["parent"]}
    assert len({own["theme"] for own in documents}) == count and len(documents) == 150
    assert all(np.hypot(own["x"], own["y"]) < 1 for own in documents + themes)


def test_shuffled_rows_give_the_same_map(planted, rows, mapped):
    again = mapped(shuffled := random.Random(0).sample(rows, len(rows)))
    before = {own["id"]: own for own in document_records(planted)}
    assert theme_records(again) == theme_records(planted)
    assert document_records(again) == [before[document.id] for document, _, _ in shuffled]


def test_each_document_lies_in_its_own_theme_s_circle_and_in_no_other(planted):
    layout, ends = planted.layout, np.flatnonzero(planted.layout.radii)
    gaps = disk_distances(np.concatenate([layout.tree.disk[ends], layout.documents]), c=1)[: len(ends), len(ends) :]
    assert ((gaps < layout.radii[ends, None]) == (planted.homes == ends[:, None])).all()


def test_a_stray_is_marked_an_empty_text_is_left_out_and_kept_copies_stay_together(rows, mapped):
    stray = Document(id="stray", text="Knitting socks."), Listing({}, {}), np.eye(24)[20]
    empty = Document(id="empty", text=""), Listing({}, {}), np.zeros(24)
    copies = [(replace(rows[0][0], id=f"copy{number}"), *rows[0][1:]) for number in range(40)]
    records = {
        own["id"]: own for own in document_records(mapped([*rows, stray, empty, *copies], 4, keep_duplicates=True))
    }
    assert [id for id, own in records.items() if own["fits_badly"]] == ["stray"] and "empty" not in records
    assert {records[f"copy{number}"]["subtheme"] for number in range(40)} == {records["reefs-0"]["subtheme"]}


@pytest.mark.parametrize("count", [1, 2, 3, 5])
@pytest.mark.parametrize("phrases", [True, False])
def test_the_smallest_collections_are_mapped(rows, mapped, count, phrases):
    some = [(document, listing if phrases else Listing({}, {}), vector) for document, listing, vector in rows[::30]]
    scene = scene_of(mapped(some[:count]))
    assert len(scene["documents"]) == count and bool(scene["phrases"]) == phrases
    assert np.isfinite([own["point"] for own in scene["documents"] + scene["trees"]["vocabulary"]]).all()


def test_documents_past_those_that_are_linked_join_their_subject(planted, rows, mapped, monkeypatch):
    monkeypatch.setattr(consensus, "_MOST_LINKED", 60)
    assert subjects_by_theme(mapped(rows, 4)) == subjects_by_theme(planted)


def test_the_silhouette_is_the_library_s():
    generator = np.random.default_rng(0)
    vectors, labels = unit(generator.normal(size=(50, 5))), generator.integers(3, size=50)
    assert clusters.silhouette(vectors, labels) == pytest.approx(silhouette_score(vectors, labels, metric="cosine"))


def test_variants_and_abbreviations_are_one_phrase(planted):
    phrases = {phrase.text: (len(phrase.documents), phrase.variants) for phrase in planted.phrases.all}
    assert phrases["coral reefs"] == (60, ("Coral reef",))
    assert phrases["gravitational waves"] == (30, ("GW",))


def test_a_narrower_phrase_hangs_from_the_broader_one_and_the_others_from_their_theme(planted):
    texts, vocabulary = [phrase.text for phrase in planted.phrases.all], planted.vocabulary
    assert texts[vocabulary.broader[texts.index("coral reefs")]] == "reef"
    for number, broader in enumerate(vocabulary.broader):
        assert (broader >= 0) == (vocabulary.confidences[number] >= 0.3)
        parent = vocabulary.parents[vocabulary.first + number]
        assert parent == (vocabulary.first + broader if broader >= 0 else 1 + planted.phrase_homes[number])


def test_what_is_past_a_limit_is_refused_before_any_model_runs():
    document = Document(text="Reefs.")
    for documents, themes, message in [
        ([], None, "no documents"),
        ([document] * (MOST_DOCUMENTS + 1), None, "more than 20,000"),
        ([Document(text="x" * 2_000_000)] * 41, None, "82,000,000 characters"),
        ([document, document], 2, "from 1 to 1"),
        ([document], 0, "from 1 to 1"),
    ]:
        with pytest.raises(KpeError, match=message):
            MapRequest(themes=themes).check(documents)


def test_real_abstracts_fall_into_their_topics(kpe_data, mapped):
    documents = read(kpe_data / "corpora" / "journals-en.test.jsonl.gz", limit=200)
    rows = list(zip(documents, [Listing({}, {})] * 200, encoded(documents), strict=True))
    records = document_records(mapped(rows, 10))
    topics = np.array([document.columns["topic"] for document in documents])
    near = nearest(disk_distances(np.array([[own["x"], own["y"]] for own in records]), c=1))
    assert normalized_mutual_info_score(topics, [own["theme"] for own in records]) > 0.93
    assert (topics[near] == topics[:, None]).mean() > 0.95


def test_a_true_subject_is_stable_and_a_part_of_noise_is_not(planted, mapped):
    assert all(theme["stability"] > 0.95 for theme in theme_records(planted) if not theme["parent"])
    vectors = np.random.default_rng(0).normal(size=(150, 24))
    noise = [(Document(id=str(n), text=f"text{n}"), Listing({}, {}), vector) for n, vector in enumerate(vectors)]
    assert max(theme["stability"] for theme in theme_records(mapped(noise, 8)) if not theme["parent"]) < 0.6


def test_only_a_document_between_two_themes_has_a_second_one(rows, mapped):
    between = (
        Document(id="between", text="Neither."),
        Listing({}, {}),
        np.eye(24)[2] + np.eye(24)[3] + np.eye(24)[8] / 2,
    )
    records = [record for record in document_records(mapped([*rows, between], 4)) if record["second_theme"]]
    assert [(record["id"], {record["theme"], record["second_theme"]}) for record in records] == [
        ("between", {"3", "4"})
    ]
