"""Pictures of real documents, by the small shipped model."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from kpe_core import Extractor, KpeError, disk_figure, hierarchy
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource
from kpe_core.disk.many_documents import MOST_FOR_NEIGHBOURHOODS, draw_corpus
from kpe_core.disk.one_document import document_picture
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.geometry import ball
from kpe_core.geometry.fidelity import disk_distances, nearest
from kpe_core.plotting.disk_file import as_csv, as_html, as_json
from kpe_core.rankers.methods import load_ranker
from kpe_core.rankers.selection import Selection, choose
from kpe_core.text.words import words_of
from kpe_core.ui.examples import example_text

SMALL = "hypermatch-small"
TEXT = example_text("Abstract")


def ranked(text):
    return load_ranker(SMALL).rank(words_of(Document(text=text)))


def test_the_command_draws_each_phrase_at_the_distance_in_its_score(kpe, tmp_path):
    (path := tmp_path / "abstract.txt").write_text(TEXT, encoding="utf-8")
    status, output, _ = kpe("disk", path, "--method", SMALL, "--format", "json")
    points = {point["text"]: point for point in json.loads(output)["points"]}
    assert status == 0
    shape = load_ranker(SMALL).checkpoint.architecture
    for phrase in Extractor(SMALL).extract(TEXT, top=50):
        point = points[phrase.text]
        by_eq_17 = (-phrase.terms["distance term"] * shape.rank**0.5 / shape.relevance) ** 0.5
        assert point["distance"] == pytest.approx(by_eq_17, abs=1e-3)
        assert 2 * np.arctanh(np.hypot(point["x"], point["y"])) == pytest.approx(by_eq_17, abs=1e-3)


def test_listing_fewer_phrases_moves_nothing():
    ranking = ranked(TEXT)
    three, ten = (document_picture(ranking, listed=choose(ranking, Selection(top=top)).tolist()) for top in (3, 10))
    assert np.array_equal(ten.layout.disk, three.layout.disk)
    assert [mark.rank for mark in three.marks if mark.rank] == [1, 2, 3]


def test_a_phrase_has_its_sentence_its_parts_and_its_neighbours_in_meaning():
    picture = document_picture(ranked(TEXT))
    vectors = hierarchy(mark.text for mark in picture.marks[1:]).vectors
    assert any(mark.links for mark in picture.marks)
    for mark, cosines in zip(picture.marks[1:], vectors @ vectors.T, strict=True):
        assert "".join(mark.sentence).strip("… ") in " ".join(TEXT.split())
        assert all(picture.marks[part].text.lower()[:3] in mark.text.lower() for part in mark.links)
        nearest = np.sort(cosines)[-2:-7:-1]
        assert [cosines[number - 1] for number, _ in mark.neighbours] == pytest.approx(nearest)


def test_related_phrases_are_side_by_side_by_rank_and_share_a_branch_by_meaning():
    text = "Birds, eagles, golden eagles and sparrows. Taxes, income taxes, tariffs and inflation. Violins and cellos."
    picture = document_picture(ranked(text))
    number = {mark.text.lower(): number for number, mark in enumerate(picture.marks)}
    subjects = [["birds", "golden eagles", "sparrows"], ["income taxes", "tariffs", "inflation"], ["violins", "cellos"]]
    subject_of = {number[text]: subject for subject, texts in enumerate(subjects) for text in texts}
    for layout in (picture.layout, picture.by_meaning):
        round_the_disk = np.array(
            [subject_of[n] for n in sorted(subject_of, key=lambda n: np.arctan2(*layout.disk[n]))]
        )
        assert (round_the_disk != np.roll(round_the_disk, 1)).sum() == len(subjects)
    parents = picture.by_meaning.tree.parents
    assert (parents[number["income taxes"]], parents[number["golden eagles"]]) == (number["taxes"], number["eagles"])
    assert np.linalg.norm(picture.layout.disk, axis=1) == pytest.approx(
        np.linalg.norm(picture.by_distances.disk, axis=1)
    )


@pytest.mark.parametrize("method", ["hypermatch", SMALL])
def test_the_first_example_has_the_ball_beside_its_geometry(method):
    picture = document_picture(load_ranker(method, precision="float32").rank(words_of(Document(text=TEXT))))
    number = {mark.text: number for number, mark in enumerate(picture.marks)}
    for layout in (picture.layout, picture.by_meaning):
        one, other = (complex(*layout.disk[number[text]]) for text in ("Poincaré ball", "hyperbolic geometry"))
        assert abs(np.angle(one / other, deg=True)) < 45


@pytest.mark.parametrize(("text", "phrases"), [("", 0), ("It is so.", 0), ("Glaciers", 1), ("Glaciers and rivers", 3)])
def test_a_text_with_hardly_any_phrase_is_drawn(text, phrases):
    picture = document_picture(ranked(text))
    assert phrases >= len(picture.marks) - 1 >= min(phrases, 1)
    assert np.isfinite(picture.layout.disk).all()
    assert bool(picture.notices) == (not phrases)


@pytest.mark.parametrize(("count", "layout"), [(1, "keyphrases"), (2, "keyphrases"), (3, "umap"), (12, "tsne")])
def test_any_number_of_documents_is_drawn_with_their_phrases(count, layout):
    documents = [*load_corpus("demo")[:count], Document(text="It is so.")]
    reports = []
    picture = draw_corpus(
        MapRequest(method=SMALL),
        CollectionSource(documents, ""),
        layout=layout,
        progress=lambda *at: reports.append(at),
    )
    assert [mark.whole for mark in picture.marks[:count]] == [document.full_text for document in documents[:count]]
    assert reports[-1][2].startswith("Laying out the disk")
    assert any("no candidate phrase: 1" in notice.message for notice in picture.notices)
    assert (np.linalg.norm(picture.layout.disk, axis=1) < 1).all()
    for phrase in picture.marks[count:]:
        assert phrase.text.lower()[:3] in documents[phrase.links[0]].full_text.lower()


def test_the_command_draws_many_documents_beside_those_of_their_topic(kpe):
    status, output, _ = kpe("disk", "demo", "--method", SMALL)
    found = json.loads(output)
    assert status == 0 and found.keys() >= {"format_version", "curvature", "points", "neighbour_recall", "warnings"}
    assert all(point.keys() >= {"text", "x", "y", "distance", "kind", "columns"} for point in found["points"])
    assert min(found["mean_average_precision"][space] for space in ("disk", "plane")) > 60
    documents = [point for point in found["points"] if point["kind"] == "document"]
    assert [point["id"] for point in documents] == [document.id for document in load_corpus("demo")]
    near = nearest(disk_distances(np.array([[own["x"], own["y"]] for own in documents]), c=1), 3)
    topics = np.array([own["columns"]["topic"] for own in documents])
    assert (topics[near] == topics[:, None]).mean() > 0.8


@pytest.mark.parametrize("text", [example_text("Chinese"), "熊猫", "。"], ids=len)
def test_a_text_in_another_language_has_all_views(text):
    ranking = load_ranker("hypermatch-multilingual").rank(words_of(Document(text=text, language="zh")))
    picture = document_picture(ranking)
    assert len(picture.marks) > min(len(ranking.candidates), 50)
    assert np.isfinite(picture.layout.disk).all() and json.dumps(picture.scene(), allow_nan=False)


def test_the_csv_has_the_disk_and_the_ball_and_no_formula():
    picture = document_picture(ranked(TEXT), title="=1+1")
    rows = list(csv.DictReader(as_csv(picture).decode("utf-8-sig").splitlines()))
    assert rows[0]["text"] == "'=1+1"
    full = torch.tensor([[float(row[f"ball_{axis}"]) for axis in range(picture.full.shape[1])] for row in rows])
    radii = [2 * np.arctanh(np.hypot(float(row["x"]), float(row["y"]))) for row in rows]
    assert ball.distance(full, full[0]).tolist() == pytest.approx(radii, abs=1e-3)


def test_the_notebook_figure_labels_the_best_phrases():
    labels = {note.text for note in disk_figure(TEXT, 5, method=SMALL).layout.annotations if note.ax}
    assert labels == {phrase.text for phrase in Extractor(SMALL).extract(TEXT, top=5)}


def test_a_method_without_a_ball_is_refused():
    with pytest.raises(KpeError, match="Choose a HyperMatch model"):
        disk_figure(TEXT, method="tfidf")


def test_more_documents_than_t_sne_takes_are_refused():
    documents = [Document(id=str(number), text=f"Reef {number}.") for number in range(MOST_FOR_NEIGHBOURHOODS + 1)]
    with pytest.raises(KpeError, match="more than 2,000 documents"):
        draw_corpus(MapRequest(method=SMALL), CollectionSource(documents, ""), layout="tsne")


def test_a_disk_for_sharing_holds_only_the_columns_that_were_chosen():
    columns = {"email": "desk@example.org", "ward": "Geriatrics"}
    documents = [replace(document, columns=columns) for document in load_corpus("demo")[:3]]
    picture = draw_corpus(MapRequest(method=SMALL), CollectionSource(documents, ""))
    assert b"example.org" not in as_html(picture) + as_json(picture) and b"Geriatrics" not in as_html(picture)
    assert b"Geriatrics" in as_html(
        draw_corpus(MapRequest(method=SMALL, columns=["ward"]), CollectionSource(documents, ""))
    )
