"""A batch of the Extract page."""

from dataclasses import replace

import pytest

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.extraction import batch as engine
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.summary import commonest
from kpe_core.rankers.selection import Selection
from kpe_core.workspace import batches
from kpe_core.workspace.job_queue import Cancelled, Job

TEXTS = ["The cats.", "refused", "A cat.", "The dog."]
DOCUMENTS = [Document(id=text, text=text) for text in TEXTS]
REQUEST = ExtractionRequest(method="singlerank")


def test_a_cancelled_batch_goes_on_where_it_stopped_and_a_bad_row_costs_no_other(workspace, monkeypatch):
    job, seen = Job(workspace=workspace, kind="batch", title="", work=None), []
    job.record()

    def counted(document, real=engine.words_of):
        seen.append(document.text)
        job.cancelled = len(seen) == 3
        if document.text == "refused":
            raise KpeError("Not this one.")
        return real(document)

    monkeypatch.setattr(engine, "words_of", counted)
    with pytest.raises(Cancelled):
        batches.run_batch(job, REQUEST, DOCUMENTS)
    job.cancelled = False
    batches.run_batch(job, REQUEST, DOCUMENTS)
    records = [record for _, record in batches.results_of(job.kept(), DOCUMENTS, 2)]
    assert seen == TEXTS
    assert [[phrase["text"] for phrase in record["keyphrases"]] for record in records] == [
        ["cats"],
        [],
        ["cat"],
        ["dog"],
    ]
    assert records[1]["warnings"] == ["Not this one."]
    assert commonest(records, 2) == [("cats", 2), ("dog", 1)]
    assert commonest([*records, records[3] | {"duplicate_of": "The dog."}], 2) == [("cats", 2), ("dog", 1)]


def test_a_run_answers_for_a_somewhat_longer_list_but_for_no_other_option():
    selections = [Selection(top=2), Selection(top=20), Selection(top=21), Selection(exclude=("cat",))]
    asked = [*(replace(REQUEST, selection=selection) for selection in selections), replace(REQUEST, language="fr")]
    made = batches.arguments_of(REQUEST)
    assert [batches.answers(made, request) for request in asked] == [True, True, False, False, False]


def test_stored_results_find_their_documents_when_an_upload_is_read_otherwise():
    stored = {"outcomes": [{"id": "2", "keyphrases": [], "warnings": []}, {"where": "document 3", "message": "No."}]}

    def texts(*ids):
        documents = [Document(id=id, text=f"row {row}") for row, id in enumerate(ids, 1)]
        return [document.text for document, _ in batches.results_of(stored, documents, 10)]

    assert texts("1", "2", "3") == ["row 2", "row 3"]
    assert texts("doi-a", "doi-b") == ["row 1", "row 2"]
