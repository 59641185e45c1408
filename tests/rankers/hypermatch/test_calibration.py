import numpy as np
import pytest

from kpe_core.rankers.hypermatch.calibration import Calibration


def rows(count, seed=0):
    draw = np.random.default_rng(seed)
    return np.stack([np.ones(count), draw.uniform(-6, 0, count), draw.normal(0, 1, count)], axis=1), draw


def test_fitting_finds_the_chances_that_made_the_choices():
    true, (evidence, draw) = Calibration(1.8, 0.7, -0.3), rows(20_000)
    fitted = Calibration.fit(evidence, draw.random(len(evidence)) < true.confidence(evidence))
    assert fitted.confidence(evidence) == pytest.approx(true.confidence(evidence), abs=0.03)


def test_a_few_contrary_documents_cannot_turn_the_order_round_or_give_certainty():
    evidence, _ = rows(60)
    assert Calibration.fit(evidence, evidence[:, 1] < -3).share > 0
    assert 0 < Calibration.fit(evidence, evidence[:, 1] > -1).confidence(evidence).max() < 0.99
