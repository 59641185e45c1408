"""The three protocols on cases worked out by hand."""

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import Gold
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.statistics import holm, interval, paired_difference

DOCUMENT = Document(
    text="Real-time networks route packets.", keyphrases=("real time network", "packet", "latency", "Packets", "out")
)
PREDICTIONS = ["Real-time networks", "real-time network", "route"]


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [("standard", [50, 25, 100 / 3]), ("jointgl", [200 / 3, 50, 400 / 7]), ("present", [20, 50, 200 / 7])],
)
def test_precision_recall_and_f1(protocol, expected):
    assert Gold.of(DOCUMENT, protocol).score(PREDICTIONS, (5,))[:, 0] == pytest.approx(expected)


def test_pretagged_gold_is_not_stemmed_again_and_keeps_its_hyphens():
    document = Document.from_tagged("1", ((("databases", "NNS"),),), ("databas", "real-tim"))
    assert Gold.of(document, "standard").score(["databases", "real time", "Real-time"], (1, 2, 3))[1].tolist() == [
        50,
        50,
        100,
    ]


def test_documents_without_gold_are_skipped_and_counted_and_no_prediction_scores_zero():
    absent = Document(text="Nothing here.", keyphrases=("latency",))
    result = evaluate([DOCUMENT, absent, Document(text="Unlabelled.")], lambda _: [], "present")
    assert (len(result.ids), result.skipped, result.summary()["f1"]["5"]) == (1, 2, 0)
    with pytest.raises(KpeError, match="occurs in its text"):
        evaluate([absent], lambda _: [], "present")


def test_the_bootstrap_interval_is_near_the_normal_one():
    values = np.random.default_rng(1).normal(30, 10, 400)
    half = 1.96 * values.std() / 20
    assert interval(values) == pytest.approx((values.mean() - half, values.mean() + half), abs=0.1)


def test_the_paired_test_matches_the_exact_sign_test():
    assert paired_difference(np.ones(5), np.zeros(5)).p == pytest.approx(2 / 2**5, abs=0.01)
    assert paired_difference(np.ones(5), np.ones(5)).p == 1


def test_holm_steps_down_and_stays_monotonic():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
