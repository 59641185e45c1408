import pytest

from benchmarks.measuring import against_authors
from kpe_core.documents.document import Document
from kpe_core.evaluation import error_analysis
from kpe_core.evaluation.comparison import Comparison
from kpe_core.evaluation.predictions import CorpusPredictions, Prediction
from kpe_core.evaluation.protocols import Gold

TEXT = "Red cats chase mice near old stone barns"
GOLD = ("red cat", "mice", "old stone barn", "farming")


def comparison(protocol="standard", copies=1, **systems):
    documents = [Document(id=str(n), text=TEXT, keyphrases=GOLD) for n in range(copies)]
    predictions = {name: {document.id: own for document in documents} for name, own in systems.items()}
    return Comparison(CorpusPredictions("barn", documents, predictions), protocol)


@pytest.mark.parametrize(("protocol", "f1"), [("standard", 2 / 6), ("jointgl", 4 / 7), ("present", 2 / 8)])
def test_one_prediction_serves_every_protocol(protocol, f1):
    prediction = Prediction(phrases=["mice", "chase"], repeats=["mice", "mice", "chase"])
    assert comparison(protocol, a=prediction).systems["a"].f1_estimate(5)[0] == pytest.approx(100 * f1)


def test_differences_are_paired_signed_and_corrected():
    good, bad = Prediction(phrases=["mice"]), Prediction(phrases=["chase"])
    alone = comparison(copies=5, base=bad, good=good).differences("base", 5)["good"]
    among = comparison(copies=5, base=bad, good=good, same=bad).differences("base", 5)
    assert (alone.mean, alone.low, alone.high) == pytest.approx((40, 40, 40))
    assert alone.p == pytest.approx(2 / 32, abs=0.01)
    assert among["good"].p == pytest.approx(2 * alone.p)
    assert (among["same"].mean, among["same"].p) == (0, 1)


def test_the_outcomes_of_the_gold_and_the_ceilings():
    ranked = Prediction(phrases=["mice", "chase", "near", "red cats"], reachable=["mice", "red cat"])
    table = error_analysis.ceilings(comparison(ranked=ranked, file=Prediction(phrases=ranked.phrases)), 3)
    assert table.rows[0][1:] == pytest.approx([25, 25, 25, 25, 200 / 7, 400 / 7, 600 / 7])
    assert table.rows[1][1:] == pytest.approx([25, 50, None, 25, 200 / 7, None, 600 / 7])


def test_f1_by_phrase_length_pools_predictions_and_gold_of_that_length():
    table = error_analysis.by_phrase_length(
        comparison(a=Prediction(phrases=["mice", "red cats", "Red cat", "stone barns"])), 5
    )
    assert [row[:2] for row in table.rows] == [["1", 2], ["2", 1], ["3", 1]]
    assert [row[2] for row in table.rows] == pytest.approx([200 / 3, 200 / 3, 0])


def test_f1_by_document_length_goes_from_short_to_long():
    documents = [Document(id=str(n), text="mice " * n, keyphrases=("mice",)) for n in range(8, 0, -1)]
    predictions = {item.id: Prediction(phrases=["mice"] if int(item.id) < 4 else []) for item in documents}
    table = error_analysis.by_document_length(
        Comparison(CorpusPredictions("", documents, {"a": predictions}), "standard"), 5
    )
    assert table.rows == [["1 to 2", 2, 100], ["3 to 4", 2, 50], ["5 to 6", 2, 0], ["7 to 8", 2, 0]]


def test_gold_is_marked_wherever_the_protocol_would_match_it():
    spans = error_analysis.gold_spans(TEXT, Gold.of(Document(text=TEXT, keyphrases=GOLD), "standard"))
    assert [TEXT[start:end] for start, end in spans] == ["Red cats", "mice", "old stone barns"]


def test_the_authors_are_not_charged_for_phrases_outside_our_text():
    documents = [Document(id=id, text=TEXT, keyphrases=GOLD) for id in "ab"]
    ours = dict.fromkeys("ab", Prediction(phrases=["mice", "red cats"]))
    standing = against_authors(documents, ours, {"a": ["v", "w", "x", "y", "z", "mice"]})
    assert standing["documents"] == 1
    assert [standing["5"][part] for part in ("ours", "theirs", "mean")] == [50, 25, 25]
