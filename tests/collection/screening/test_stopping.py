"""The stopping rule."""

from math import comb, floor

import numpy as np
import pytest

from kpe_core.collection.screening.stopping import p_value, stopping_test


def published_p(sample, kept, undecided):
    """Callaghan and Müller-Hansen's formula, on every stretch at the end of the sample."""
    chances = []
    for drawn in range(1, len(sample) + 1):
        relevant_drawn, urn = sum(sample[-drawn:]), undecided + drawn
        relevant = floor(kept / 0.95 - (kept - relevant_drawn) + 1)
        ways = sum(comb(relevant, k) * comb(urn - relevant, drawn - k) for k in range(relevant_drawn + 1))
        chances.append(ways / comb(urn, drawn))
    return min(chances)


@pytest.mark.parametrize("seed", range(5))
def test_p_is_the_published_one(seed):
    sample = list(np.random.default_rng(seed).random(200) < 0.9 * 0.98 ** np.arange(200))
    kept = int(sum(sample)) + 3
    assert p_value(sample, kept, 60) == pytest.approx(published_p(sample, kept, 60))


def test_nothing_is_claimed_without_a_sample_and_all_once_nothing_is_left():
    assert p_value([], 30, 100) == 1
    assert stopping_test([], 30, 0).is_met


def test_the_rule_is_met_after_just_the_drops_that_it_says_it_needs():
    sample = [True] * 40 + [False] * 10
    needed = stopping_test(sample, 40, 500).drops_needed
    assert stopping_test(sample + [False] * needed, 40, 500 - needed).is_met
    assert not stopping_test(sample + [False] * (needed - 1), 40, 501 - needed).is_met
