"""Corrections take effect, in other documents too."""

from dataclasses import replace

import numpy as np
import pytest

from kpe_core import Extractor, KpeError, read
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.protocols import Gold
from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection, choose, spellings
from kpe_core.text.words import split_words, words_of
from kpe_core.training.corrections import CorrectedDocument, learn_corrections

MODEL = "hypermatch-small"
UNSEEN = "Mars once had lakes. Rovers on Mars have found clay minerals, sulfates and old river beds in a crater."


def left_as_listed(document, method=MODEL):
    ranking = methods.load_ranker(method).rank(words_of(document))
    return CorrectedDocument(ranking, kept=tuple(spellings(ranking, choose(ranking, Selection()))))


@pytest.fixture
def corrected():
    """Five lists without their last phrase, and the first without "Mars" as well."""
    documents = []
    for document in map(left_as_listed, read("demo")[:5]):
        rejected = tuple(phrase for phrase in document.kept if phrase in ("Mars", document.kept[-1]))
        kept = tuple(phrase for phrase in document.kept if phrase not in rejected)
        documents.append(replace(document, kept=kept, rejected=rejected))
    assert "Mars" in documents[0].rejected
    return documents


def test_a_rejected_phrase_is_demoted_in_another_document_and_confidences_hold(corrected, tmp_path):
    report = learn_corrections(MODEL, corrected, tmp_path / "mine")
    before, after = (Extractor(method).extract(UNSEEN, 30) for method in (MODEL, tmp_path / "mine"))
    places = [[phrase.text for phrase in phrases].index("Mars") for phrases in (before, after)]
    assert places[0] == 0
    assert places[1] > 2
    assert after[0].confidence > 0.5
    assert after[places[1]].terms["corrections"] < 0
    assert report.documents == 5
    assert methods.styles_of(str(tmp_path / "mine")) == ["keywords", "terms"]


def test_learning_again_replaces_the_corrections(corrected, tmp_path):
    first = learn_corrections(MODEL, corrected, tmp_path)
    stored = (tmp_path / "second-stage.safetensors").read_bytes()
    ranker = methods.load_ranker(str(tmp_path))
    again = [
        replace(one, ranking=ranker.rank(words_of(text))) for one, text in zip(corrected, read("demo"), strict=False)
    ]
    assert learn_corrections(str(tmp_path), again, tmp_path) == first
    assert (tmp_path / "second-stage.safetensors").read_bytes() == stored


def test_what_cannot_be_learned_is_refused_and_no_other_model_is_overwritten(corrected, tmp_path):
    empty = CorrectedDocument(methods.load_ranker(MODEL).rank(split_words("")), added=("reefs",))
    with pytest.raises(KpeError, match="takes 5 corrected documents, and there are 4"):
        learn_corrections(MODEL, [*corrected[:4], empty], tmp_path)
    with pytest.raises(KpeError, match="cannot learn from corrections"):
        learn_corrections("tfidf", corrected, tmp_path)
    assert not list(tmp_path.iterdir())
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(KpeError):
        learn_corrections(MODEL, corrected, tmp_path)
    assert (tmp_path / "config.json").read_text() == "{}"


def test_ten_documents_corrected_to_an_indexers_taste_help_on_others(kpe_data, tmp_path):
    def indexed(document):
        shown, gold = left_as_listed(document), Gold.of(document, "standard")
        rejected = tuple(phrase for phrase in shown.kept if gold.key(phrase) not in gold.keys)
        added = tuple(label for label in document.keyphrases if gold.key(label) not in map(gold.key, shown.kept))
        return replace(shown, kept=tuple(set(shown.kept) - set(rejected)), rejected=rejected, added=added)

    def f1(method):
        others = load_corpus("inspec.validation")[:40]
        return np.mean([Gold.of(one, "standard").score(left_as_listed(one, method).kept)[2, 1] for one in others])

    learn_corrections(MODEL, list(map(indexed, load_corpus("inspec.train")[:10])), tmp_path)
    assert f1(str(tmp_path)) > f1(MODEL) + 3
