import json
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.documents.readers.files import on_disk
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.comparison import Comparison
from kpe_core.evaluation.predictions import CorpusPredictions, predict
from kpe_core.evaluation.request import EvaluationRequest, evaluate_systems
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers import methods


class Counting:
    """TF-IDF, which counts the demo documents that it ranks and refuses after `most` of them."""

    def __init__(self, most=99):
        self.ranked, self.most = 0, most

    def rank(self, words, *, first_window=False):
        self.ranked += len(words) > 50
        if self.ranked > self.most:
            raise KpeError("Too long.")
        return methods.load_ranker("tfidf").rank(words)


@pytest.fixture
def documents(tmp_path, monkeypatch):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    return load_corpus("demo")[:4]


def predicted(method, documents, ranker):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ExtractionRequest, "ranker", lambda _: ranker or pytest.fail("It was loaded."))
        return predict(ExtractionRequest(method=method), documents)


def ranked(documents, method="tfidf"):
    predicted(method, documents, ranker := Counting())
    return ranker.ranked


def test_a_stopped_run_names_its_document_and_goes_on_from_there(documents):
    with pytest.raises(KpeError, match=r"TF-IDF cannot rank the document 'astronomy-4'\. Too long"):
        predicted("tfidf", documents, Counting(most=3))
    assert ranked(documents) == 1
    assert predicted("tfidf", documents, None).keys() == {document.id for document in documents}


def test_another_text_label_or_method_is_not_served_from_the_cache(documents):
    assert ranked(documents) == 4
    assert ranked([replace(documents[0], id="renamed")]) == 0
    assert ranked([replace(documents[0], title="Other"), replace(documents[1], keyphrases=("ice",))]) == 2
    assert ranked(documents, "textrank") == 4


def test_another_version_of_the_text_pipeline_is_not_served_from_the_cache(documents, monkeypatch):
    ranked(documents)
    monkeypatch.setattr(methods, "PIPELINE_VERSION", methods.PIPELINE_VERSION + 1)
    assert ranked(documents) == 4


def test_methods_are_scored_on_the_documents_that_a_file_covers(documents, tmp_path):
    (file := tmp_path / "TF-IDF").write_text(
        '{"id": "astronomy-3", "keyphrases": ["a"]}\n{"id": "other", "keyphrases": []}'
    )
    request = EvaluationRequest(methods=(ExtractionRequest(method="tfidf"),), files=(on_disk(file),))
    outputs = evaluate_systems(request, "demo", documents)
    assert (outputs.documents, outputs.uncovered) == ([replace(documents[2], language="en")], 3)
    assert {name: list(own) for name, own in outputs.systems.items()} == {
        "TF-IDF": ["astronomy-3"],
        "TF-IDF (2)": ["astronomy-3"],
    }


def test_a_comparison_stored_in_a_workspace_of_format_1_opens_whole():
    stored = json.loads((Path(__file__).parent.parent / "formats" / "comparison-1.json").read_bytes())
    outputs = CorpusPredictions.from_json(stored)
    assert json.loads(json.dumps(outputs.to_json())) == stored
    assert Comparison(outputs, "standard").systems["theirs"].f1(5).round(1).tolist() == [66.7]
