"""The shipped checkpoints, on validation data and on awkward texts."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from kpe_core import Extractor, KpeError
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.predictions import predict
from kpe_core.evaluation.protocols import Gold
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.training.labels import LabelCount

TEXTS = [json.loads(line) for line in Path(__file__).with_name("texts.jsonl").read_text(encoding="utf-8").splitlines()]
TWO_LINES = "Malaria is spreading to higher ground, since climate change now lets it last through the year."


@pytest.mark.parametrize(
    ("method", "floor"),
    [("hypermatch", 37), ("hypermatch-small", 37), ("hypermatch-fast", 34), ("hypermatch-roberta", 31)],
)
def test_f1_on_100_validation_documents_is_above_its_floor(kpe_data, method, floor):
    documents = [
        document
        for corpus in ("kp20k-2k", "stackexchange-everyday")
        for document in LabelCount.of(load_corpus(f"{corpus}.validation")[:60]).usable[:50]
    ]
    predictions = predict(ExtractionRequest(method=method), documents)
    f1 = np.mean([Gold.of(d, "present").score(predictions[d.id].phrases, (5,))[2, 0] for d in documents])
    assert f1 > floor


def test_the_multilingual_models_f1_on_60_validation_documents_is_above_its_floor(kpe_data):
    corpora = ("taln-fr.validation", "psychology-es.validation", "csl-zh.validation")
    documents = [document for corpus in corpora for document in load_corpus(corpus)[:20]]
    predictions = predict(ExtractionRequest(method="hypermatch-multilingual"), documents)
    f1 = np.mean([Gold.of(d, "present").score(predictions[d.id].phrases, (5,))[2, 0] for d in documents])
    assert f1 > 29


@pytest.mark.parametrize("case", TEXTS, ids=lambda case: case["kind"])
def test_the_default_lists_an_awkward_texts_subject_once_and_none_of_its_noise(case):
    phrases = [phrase.text for phrase in Extractor().extract(case["text"], 15, title=case["title"])]

    def matches(pattern):
        return sum(bool(re.fullmatch(pattern, phrase)) for phrase in phrases)

    assert [pattern for pattern in case["must"] if not matches(pattern)] == [], phrases
    assert [pattern for pattern in case.get("once", ()) if matches(pattern) > 1] == [], phrases
    assert [phrase for phrase in phrases for pattern in case["must_not"] if re.search(pattern, phrase)] == []


@pytest.mark.parametrize("method", ["hypermatch", "hypermatch-small", "hypermatch-fast", "hypermatch-roberta"])
def test_a_cut_by_confidence_keeps_the_top_of_the_list(method):
    whole = Extractor(method).extract(TEXTS[0]["text"])
    confidences = [phrase.confidence for phrase in whole]
    assert 1 > confidences[0] > confidences[-1] > 0
    assert confidences == sorted(confidences, reverse=True)
    assert tuple(Extractor(method).extract(TEXTS[0]["text"], min_confidence=confidences[2])) == whole[:3]


def test_two_lines_give_two_phrases(kpe, tmp_path):
    (tmp_path / "a.txt").write_text(TWO_LINES)
    status, out, _ = kpe("extract", tmp_path / "a.txt", "--min-confidence", 0.25, "--format", "csv")
    header, *rows = (line.split(",") for line in out.splitlines())
    assert status == 0
    assert "confidence" in header
    assert {row[2].lower() for row in rows} == {"malaria", "climate change"}
    assert "Ask for less" in Extractor().extract(TWO_LINES, min_confidence=1).warnings[0]


def test_a_method_without_confidence_says_so_once(kpe):
    assert Extractor("tfidf").extract(TWO_LINES)[0].confidence is None
    with pytest.raises(KpeError, match="gives no confidence"):
        Extractor("tfidf").extract(TWO_LINES, min_confidence=0.2)
    status, out, errors = kpe("extract", "demo", "--method", "tfidf", "--min-confidence", 0.2)
    assert (status, out, errors.count("gives no confidence")) == (1, "", 1)
