import numpy as np
import pytest

from kpe_core.documents.document import Document
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection
from kpe_core.runtime.errors import KpeError
from kpe_core.text.candidates import ngrams
from kpe_core.ui.extract.batch_run import BatchRun, commonest
from kpe_core.ui.job_queue import Cancelled
from kpe_core.ui.upload import Upload

TEXTS = ["Cats; dogs; birds", "refused", "cat; fish", "dog; cats"]
UPLOAD = Upload(name="pets", key="k", documents=[Document(id=text, text=text) for text in TEXTS], problems=[])


class InOrder:
    def __init__(self):
        self.texts = []

    def rank(self, words):
        self.texts.append(words.text)
        if words.text == "refused":
            raise KpeError("Not this one.")
        candidates = ngrams(words, 1)
        return Ranking(candidates=candidates, scores=-np.arange(len(candidates), dtype=float))


def test_a_cancelled_batch_goes_on_where_it_stopped_and_a_bad_row_costs_no_other():
    def cancel_at_three(done, total):
        if done == 3:
            raise Cancelled

    ranker, first = InOrder(), BatchRun.of(UPLOAD, "m", Selection(), None)
    with pytest.raises(Cancelled):
        first.finish(ranker, cancel_at_three)
    run = BatchRun.of(UPLOAD, "m", Selection(top=2), first)
    run.finish(ranker, lambda done, total: None)
    assert ranker.texts == TEXTS
    assert [str(problem) for problem in run.problems] == ["document refused: Not this one."]
    assert {document.id: [p["text"] for p in record["keyphrases"]] for document, record in run.results(2)} == {
        "Cats; dogs; birds": ["Cats", "dogs"],
        "cat; fish": ["cat", "fish"],
        "dog; cats": ["dog", "cats"],
    }
    assert commonest([record for _, record in run.results(2)], 2) == [("Cats", 3), ("dogs", 2)]


@pytest.mark.parametrize(
    ("method", "selection"), [("other", Selection()), ("m", Selection(top=21)), ("m", Selection(exclude=("cat",)))]
)
def test_another_question_starts_afresh(method, selection):
    first = BatchRun.of(UPLOAD, "m", Selection(), None)
    first.finish(InOrder(), lambda done, total: None)
    assert BatchRun.of(UPLOAD, method, selection, first).outcomes == []
