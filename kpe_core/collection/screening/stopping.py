"""When screening may stop: the hypergeometric test of Callaghan and Müller-Hansen (2020), Systematic Reviews 9, 273."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

TARGET_RECALL_PERCENT = 95
SIGNIFICANCE = 0.05
CLAIM = f"at least {TARGET_RECALL_PERCENT}% of the relevant papers are found, with {1 - SIGNIFICANCE:.0%} confidence"
ASSUMPTIONS = (
    "The ranking does better than chance. If the kept papers do not thin out as you read, the rule can stop too early.",
    "The decisions are right, and the criteria did not change along the way.",
    "It covers the papers of this search only, and none that was dropped unread with its theme.",
)


@dataclass(frozen=True)
class StoppingTest:
    """`p` tests the hypothesis that the recall is below its target.

    `drops_needed` is the number of further papers that would all have to be dropped for the rule to be met.
    """

    p: float
    drops_needed: int

    @property
    def is_met(self) -> bool:
        """Whether the hypothesis is rejected."""
        return self.p < SIGNIFICANCE


def stopping_test(sample: Sequence[bool], kept: int, undecided: int) -> StoppingTest:
    """The test after a `sample` of proposed papers, with `kept` papers in all and `undecided` ones still unread."""

    def is_met_after(drops: int) -> bool:
        return p_value([*sample, *[False] * drops], kept, undecided - drops) < SIGNIFICANCE

    return StoppingTest(p_value(sample, kept, undecided), bisect_left(range(undecided), True, key=is_met_after))


def p_value(sample: Sequence[bool], kept: int, undecided: int) -> float:
    """The smallest of P(X ≤ k) over the latest stretches of the `sample`, with X ~ Hypergeometric(N, K, n).

    A stretch has n papers, of which k were kept. It was drawn from N = n + `undecided` papers. For the recall to be
    below its target, at least K = k + floor(`kept` / target) + 1 - `kept` of those must have been relevant.
    """
    from scipy.stats import hypergeom

    missed = 100 * kept // TARGET_RECALL_PERCENT + 1 - kept
    if missed > undecided:
        return 0.0
    # Of the stretches with the same k, the longest has the smallest p. It begins right after a kept paper.
    latest_first = np.array(sample, dtype=bool)[::-1]
    lengths = np.append(np.flatnonzero(latest_first), len(sample))
    kept_in_stretch = np.arange(len(lengths))
    return float(hypergeom.cdf(kept_in_stretch, lengths + undecided, kept_in_stretch + missed, lengths).min())
