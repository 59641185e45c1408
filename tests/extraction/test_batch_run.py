import json

import numpy as np
import pytest

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.extraction.batch_run import BatchRun, answers, commonest, with_room
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.progress import silent
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection
from kpe_core.text.candidates import ngrams

TEXTS = ["Cats; dogs; birds", "refused", "cat; fish", "dog; cats"]
DOCUMENTS = [Document(id=text, text=text) for text in TEXTS]


class InOrder:
    def __init__(self):
        self.texts = []

    def rank(self, words):
        self.texts.append(words.text)
        if words.text == "refused":
            raise KpeError("Not this one.")
        candidates = ngrams(words, 1)
        return Ranking(candidates=candidates, scores=-np.arange(len(candidates), dtype=float))


def test_a_cancelled_batch_goes_on_where_it_stopped_and_a_bad_row_costs_no_other(monkeypatch):
    def cancel_at_three(done, total, stage):
        if done == 3:
            raise KeyboardInterrupt

    ranker, first = InOrder(), BatchRun(DOCUMENTS, "tfidf", Selection())
    monkeypatch.setattr(ExtractionRequest, "ranker", lambda _: ranker)
    with pytest.raises(KeyboardInterrupt):
        first.finish(cancel_at_three)
    run = BatchRun.restored(DOCUMENTS, "tfidf", Selection(), json.loads(json.dumps(first.stored)))
    run.finish(silent)
    assert ranker.texts == TEXTS
    assert run.results(2)[1][1]["warnings"] == ["Not this one."]
    assert {document.id: [p["text"] for p in record["keyphrases"]] for document, record in run.results(2)} == {
        "Cats; dogs; birds": ["Cats", "dogs"],
        "refused": [],
        "cat; fish": ["cat", "fish"],
        "dog; cats": ["dog", "cats"],
    }
    assert commonest([record for _, record in run.results(2)], 2) == [("Cats", 3), ("dogs", 2)]


def test_a_run_answers_for_a_somewhat_longer_list_but_for_no_other_option():
    asked = [Selection(top=2), Selection(top=20), Selection(top=21), Selection(exclude=("cat",))]
    assert [answers(with_room(Selection()), selection) for selection in asked] == [True, True, False, False]
