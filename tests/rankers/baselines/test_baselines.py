import math

import numpy as np
import pytest
import torch

from kpe_core import Extractor, KpeError
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.rankers import methods
from kpe_core.rankers.baselines import embedrank, mderank, pagerank, peers, topic_graphs, word_graphs
from kpe_core.rankers.baselines.phrases import FIRST_WINDOW_WORDS
from kpe_core.rankers.baselines.tfidf import TfIdf
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import split_words, words_of
from scripts.count_frequencies import write_frequencies

MODEL_FREE = ["tfidf", "textrank", "singlerank", "positionrank", "topicrank", "multipartiterank"]
ENCODED = ["embedrank", "mderank"]


def tagged(text):
    """Words in which "red" and "big" are adjectives, "of" and "and" are neither, and all others are nouns."""
    tags = {"red": "JJ", "big": "JJ", "of": "IN", "and": "CC"}
    return words_of(Document.from_tagged("", (tuple((word, tags.get(word, "NN")) for word in text.split()),), ()))


def scores(ranker, words):
    ranking = ranker.rank(words)
    return {ranking.candidates.text(best): ranking.scores[best] for best in ranking.best}


def stationary(weights, restart=None):
    """PageRank by solving its linear system."""
    weights = np.array(weights, dtype=float)
    restart = np.full(len(weights), 1 / len(weights)) if restart is None else np.array(restart) / sum(restart)
    steps = weights / weights.sum(axis=1, keepdims=True)
    return np.linalg.solve(np.eye(len(weights)) - 0.85 * steps.T, 0.15 * restart)


@pytest.fixture
def load(tiny_encoder):
    return lambda method: methods.load_ranker(method, encoder=tiny_encoder if method in ENCODED else None)


@pytest.mark.parametrize("method", MODEL_FREE + ENCODED)
@pytest.mark.parametrize(
    ("text", "count"), [("", 0), ("of and", 0), ("cat", 1), ("cat and cat", 1), ("cat and dog", 2)]
)
def test_few_candidates_are_all_ranked(load, method, text, count):
    for first_window in (False, True):
        ranking = load(method).rank(tagged(text), first_window=first_window)
        assert len(ranking.best) == count
        assert np.isfinite(ranking.scores).all()


@pytest.mark.parametrize("method", MODEL_FREE + ENCODED)
def test_the_first_window_leaves_out_the_end(load, method):
    words = tagged("cat and " * FIRST_WINDOW_WORDS + "dog")
    assert load(method).rank(words, first_window=True).candidates.keys == ("cat",)
    assert load(method).rank(words).candidates.keys == ("cat", "dog")


@pytest.mark.parametrize("method", [*MODEL_FREE, "embedrank"])
def test_a_real_document_gives_some_of_its_labels(method):
    document = load_corpus("demo")[0]
    found = {phrase.text.lower() for phrase in Extractor(method).extract(document.text, title=document.title)}
    assert found & {label.lower() for label in document.keyphrases}


def test_tfidf_is_a_phrases_count_times_the_weight_of_its_words(tmp_path):
    texts = ["cat Cats"] * 9 + ["red"] * 49 + ["dog"] * 2 + ["other"] * 39  # "dog" is too rare to be kept.
    write_frequencies(map(split_words, texts), tmp_path / "counts")
    ranker = TfIdf(tmp_path / "counts")
    red, cat, dog = (1 + math.log(2)) * math.log(2), (1 + math.log(3)) * math.log(10), math.log(100)
    expected = {"red cat": 2 * (red + cat), "dog": dog / 2, "cats": cat / 2}
    assert scores(ranker, tagged("red cat and dog and cats and red cat")) == pytest.approx(expected)


def test_tfidf_puts_a_recurring_phrase_above_a_long_run_of_common_words():
    text = "The kelp forest is in the sea. " * 8 + "We ran a kelp forest sea urchin survey."
    assert Extractor("tfidf").extract(text)[0].text == "kelp forest"


def test_textrank_joins_only_neighbours_and_only_once():
    red, cat, big, dog = stationary([[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]])
    found = scores(word_graphs.text_rank(), tagged("red cat and big cat and big dog and red cat"))
    assert found == pytest.approx({"red cat": red + cat, "big cat": big + cat, "big dog": big + dog}, abs=1e-5)


@pytest.mark.parametrize(
    ("make", "restart"), [(word_graphs.single_rank, None), (word_graphs.position_rank, [1 + 1 / 5, 1 / 3, 1 / 13])]
)
def test_weighted_graphs_count_meetings_within_ten_words(make, restart):
    words = tagged("cat of dog of cat of of of of of of of hen")  # The hen is 8 from a cat and 10 from the dog.
    expected = dict(zip(["cat", "dog", "hen"], stationary([[0, 2, 1], [2, 0, 0], [1, 0, 0]], restart), strict=True))
    assert scores(make(), words) == pytest.approx(expected, abs=1e-5)


TWO_CATS = "red cat of dog of big cat of hen"
CLOSENESS = np.array([[0, 1 / 2, 0, 1 / 7], [1 / 2, 0, 1 / 2, 1 / 5], [0, 1 / 2, 0, 1 / 2], [1 / 7, 1 / 5, 1 / 2, 0]])


def test_topicrank_names_a_topic_by_its_first_phrase():
    cats, dog, hen = stationary([[0, 1, 1 / 7 + 1 / 2], [1, 0, 1 / 5], [1 / 7 + 1 / 2, 1 / 5, 0]])
    expected = {"red cat": cats, "dog": dog, "hen": hen, "big cat": 0}
    assert scores(topic_graphs.TopicRank(), tagged(TWO_CATS)) == pytest.approx(expected, abs=1e-5)


def test_multipartiterank_promotes_a_topics_first_phrase():
    weights = CLOSENESS.copy()
    weights[:, 0] += 1.1 * math.e * CLOSENESS[:, 2]
    expected = dict(zip(["red cat", "dog", "big cat", "hen"], stationary(weights), strict=True))
    assert scores(topic_graphs.MultipartiteRank(), tagged(TWO_CATS)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("ranker", [topic_graphs.TopicRank(), topic_graphs.MultipartiteRank()])
def test_a_bounded_topic_graph_keeps_the_most_frequent_phrases(ranker, monkeypatch):
    monkeypatch.setattr(topic_graphs, "MOST_PHRASES", 2)
    found = scores(ranker, tagged("ant of cat of dog of hen of dog of cat"))
    assert found == pytest.approx({"cat": 0.5, "dog": 0.5, "ant": 0, "hen": 0})


def last_layer(folder, text):
    from transformers import AutoModel, AutoTokenizer

    with torch.no_grad():
        return AutoModel.from_pretrained(folder)(**AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt"))[0][
            0
        ]


def test_embedrank_is_the_cosine_of_mean_embeddings(load, tiny_encoder):
    text = "red cat of dog"
    document = last_layer(tiny_encoder, text).mean(dim=0)
    expected = {
        phrase: float(torch.cosine_similarity(last_layer(tiny_encoder, phrase).mean(dim=0), document, dim=0))
        for phrase in ("red cat", "dog")
    }
    assert scores(load("embedrank"), tagged(text)) == pytest.approx(expected, abs=1e-4)


def test_mderank_masks_every_piece_of_every_occurrence(load, tiny_encoder):
    text = "cat of ox and cat"
    masked = {"cat": "[MASK] [MASK] of ox and [MASK] [MASK]", "ox": "cat of [MASK] and cat"}
    document = last_layer(tiny_encoder, text).amax(dim=0)
    expected = {
        phrase: 1 - float(torch.cosine_similarity(last_layer(tiny_encoder, rest).amax(dim=0), document, dim=0))
        for phrase, rest in masked.items()
    }
    assert scores(load("mderank"), tagged(text)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("method", "module", "limit"),
    [
        ("singlerank", pagerank, "MOST_EDGES"),
        ("embedrank", embedrank, "MOST_PHRASES"),
        ("mderank", mderank, "MOST_PASSES"),
    ],
)
def test_a_document_over_a_limit_is_refused_by_that_limit(load, monkeypatch, method, module, limit):
    words = tagged("cat of dog of hen")
    monkeypatch.setattr(module, limit, 3)
    assert len(load(method).rank(words).best) == len(noun_phrases(words)) == 3
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(KpeError, match=r"limit is 2\b"):
        load(method).rank(words)


def test_a_peers_phrases_are_found_in_the_text_or_left_out():
    words = split_words("Deep-sea vents, and more deep-sea vents. Vents feed worms.")
    ranking = peers.locate(words, [("worms", 3.0), ("deep sea vents", 2.0), ("vents vents", 1.5), ("squid", 1.0)])
    assert [ranking.candidates.text(best) for best in ranking.best] == ["worms", "Deep-sea vents"]
    assert ranking.scores.tolist() == [2.0, 2.0, 3.0]


@pytest.mark.parametrize("peer", ["keybert", "yake"])
def test_a_peer_is_a_method(peer, monkeypatch):
    extractor = Extractor(peer)
    assert "coral" in extractor.extract("Coral reefs are dying. Warm water bleaches coral reefs.")[0].text.lower()
    assert not extractor.extract("")
    assert not extractor.extract("of the")
    monkeypatch.setattr(peers, "MOST_WORDS", 2)
    with pytest.raises(KpeError, match=r"is 2\b"):
        extractor.extract("one two three")
