"""Mentions, labels, the regression and the network, each against what it must equal."""

from collections import Counter

import numpy as np
import pytest

from kpe_core.documents.document import Document
from kpe_core.documents.readers.vocabularies import Label
from kpe_core.documents.reference import Reference
from kpe_core.evaluation.generation import GeneratedLists, generation_scores
from kpe_core.subjects import examples as examples_module
from kpe_core.subjects.embedding import normalized
from kpe_core.subjects.examples import Examples, indicator_rows
from kpe_core.subjects.labels import with_subject_labels
from kpe_core.subjects.network import SubjectNetwork
from kpe_core.subjects.term_space import is_english
from kpe_core.terms.vocabulary.mentions import mentions_in
from kpe_core.terms.vocabulary.vocabulary import load_vocabulary, vocabulary_of
from kpe_core.text.words import words_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Patients with type 2 diabetes mellitus play soccer.", ["Diabetes Mellitus, Type 2", "Football"]),
        ("We saw aspirin-induced asthma after vitamin A.", ["Aspirin", "Vitamin A"]),
        ("An ion struck the pet. It hurt its foot. Ball games stopped.", []),
        ("The PET scan showed anions.", ["PET", "Anions"]),
    ],
)
def test_mentions(thesaurus, text, expected):
    vocabulary = load_vocabulary(thesaurus)
    mentions = mentions_in(words_of(Document(text=text, language="en")), vocabulary)
    assert [vocabulary.index.terms[mention.concept] for mention in mentions] == expected


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("Football;Bread;Taxation", True),
        ("Sauropoda;Theropoda;Dinosaurs;Fossils", True),
        ("Fußball;Brot;Steuern;Gesundheit", False),
        ("Santé;Agriculture;Transport;Éducation;Économie", False),
        ("足球;面包", False),
    ],
)
def test_the_language_of_a_vocabulary(terms, expected):
    assert is_english(vocabulary_of([Label(term, term) for term in terms.split(";")])) is expected


def test_an_export_s_headings_lose_their_subheadings_and_our_own_marks_teach_nothing():
    headings = ("Aspirin/adverse effects/*therapeutic use", "Humans", "I/O", "Bread (assigned)")
    reference = Reference(index_terms=headings, identifiers={"pmid": "1"})
    [labelled] = with_subject_labels([Document(text="A trial.", keyphrases=("painkillers",), reference=reference)])
    assert labelled.keyphrases == ("Aspirin", "Humans", "I/O")


@pytest.mark.parametrize("largest_block", [100, 4])
def test_leaving_an_example_out_equals_solving_without_it(monkeypatch, largest_block):
    monkeypatch.setattr(examples_module, "_LARGEST_BLOCK", largest_block)
    random = np.random.default_rng(0)
    counts = [Counter(random.choice(list("abcdefgh"), 9).tolist()) for _ in range(8)]
    vectors, labels = normalized(random.normal(size=(8, 5))), indicator_rows([[0]] * 8, 1)
    examples = Examples.of([Document(text=str(row)) for row in range(8)], counts, vectors, labels, labels)
    kernel = np.array([examples.votes(counts[row], examples.vectors[row]).similarity for row in range(8)])
    blocks = [np.arange(8)] if largest_block == 100 else [np.arange(0, 8, 2), np.arange(1, 8, 2)]
    expected = np.zeros(8)
    for rows in (block[block != 3] for block in blocks):
        regularized = kernel[np.ix_(rows, rows)] + examples_module._RIDGE * np.eye(len(rows))
        expected[rows] = np.linalg.solve(regularized, kernel[3, rows]) / len(blocks)
    assert examples.votes(counts[3], examples.vectors[3], left_out=3).ridge == pytest.approx(expected, abs=2e-3)
    assert examples.tallies(np.array([0]), 3).tolist() == [[7], [7], [7]]


def test_an_example_that_is_left_out_cannot_match_a_word_that_a_new_document_could_not():
    counts = [Counter(words.split()) for words in ("common rare", "common rare", "common", "other", "other")]
    vectors, labels = np.zeros((5, 2), np.float32), indicator_rows([[0]] * 5, 1)
    examples = Examples.of([Document(text=str(row)) for row in range(5)], counts, vectors, labels, labels)
    with_rare, without = (examples.votes(counts[row], vectors[0], left_out=0).similarity for row in (0, 2))
    assert with_rare[1] > 0
    assert with_rare == pytest.approx(without)


def test_the_network_learns_calibrated_chances_of_what_no_line_parts():
    random = np.random.default_rng(0)
    features = random.choice([-1, 1], (4000, 2)).astype(np.float32)
    chances = np.where(features[:, 0] == features[:, 1], 0.8, 0.1)
    network = SubjectNetwork.untrained(features).fitted(features, random.random(4000) < chances, pull=0.1, steps=200)
    assert network.confidences(features) == pytest.approx(chances, abs=0.04)


def test_the_generation_protocol_by_hand():
    first = Document(text="Neural networks learn graphs.", keyphrases=("neural network", "graphs", "deep learning"))
    second = Document(text="Solar panels.", keyphrases=("solar panels",))
    scores = generation_scores(
        [
            GeneratedLists(first, ["neural networks", "neural network", "learn", "deep learning"], ["neural networks"]),
            GeneratedLists(second, ["solar panel", "energy"], ["solar panel", "solar", "energy"]),
        ]
    )
    present, absent = scores["present"]["all"], scores["absent"]
    assert (present["precision"]["5"], present["recall"]["5"], present["f1"]["5"]) == (20, 75, 31.58)
    assert (present["precision"]["M"], present["f1"]["M"]) == (75, 75)
    assert (absent["all"]["recall"]["10"], absent["with_labels"]["recall"]["10"]) == (50, 100)
    assert (absent["with_labels"]["documents"], absent["all"]["f1"]["M"]) == (1, 0)
