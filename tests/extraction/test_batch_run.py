import numpy as np
import pytest

from kpe_core.documents.document import Document
from kpe_core.extraction.batch_run import BatchRun, commonest
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.progress import silent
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


def test_a_cancelled_batch_goes_on_where_it_stopped_and_a_bad_row_costs_no_other():
    def cancel_at_three(done, total, stage):
        if done == 3:
            raise KeyboardInterrupt

    ranker, first = InOrder(), BatchRun.of(DOCUMENTS, "m", Selection(), None)
    with pytest.raises(KeyboardInterrupt):
        first.finish(ranker, cancel_at_three)
    run = BatchRun.of(DOCUMENTS, "m", Selection(top=2), first)
    run.finish(ranker, silent)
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
    first = BatchRun.of(DOCUMENTS, "m", Selection(), None)
    first.finish(InOrder(), silent)
    BatchRun.of(DOCUMENTS, method, selection, first).finish(ranker := InOrder(), silent)
    assert ranker.texts == TEXTS
