"""Intervals and paired tests over documents. All are seeded, so a figure can be reproduced."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kpe_core.arrays import Floats

_RESAMPLES = 2_000
_SIGN_FLIPS = 10_000
_DRAWS_AT_ONCE = 500


@dataclass(frozen=True)
class Difference:
    """A mean difference with its 95% interval, and the two-sided p-value of its being 0."""

    mean: float
    low: float
    high: float
    p: float


def interval(values: Floats) -> tuple[Floats, Floats]:
    """The 95% percentile bootstrap interval of the mean over the first axis: [documents, ...] -> two of [...]."""
    count = len(values)
    random = np.random.default_rng(0)
    flat = values.reshape(count, -1)
    means = [
        random.multinomial(count, np.full(count, 1 / count), size=_DRAWS_AT_ONCE) @ flat / count
        for _ in range(_RESAMPLES // _DRAWS_AT_ONCE)
    ]
    low, high = np.percentile(np.concatenate(means), [2.5, 97.5], axis=0)
    return low.reshape(values.shape[1:]), high.reshape(values.shape[1:])


def paired_difference(first: Floats, second: Floats) -> Difference:
    """`first` minus `second`, [documents] each: a bootstrap interval, and a sign-flip permutation test."""
    differences = first - second
    random = np.random.default_rng(0)
    observed = abs(differences.sum()) - 1e-9
    as_large = sum(
        int((abs(random.choice([-1.0, 1.0], (_DRAWS_AT_ONCE, len(differences))) @ differences) >= observed).sum())
        for _ in range(_SIGN_FLIPS // _DRAWS_AT_ONCE)
    )
    low, high = interval(differences)
    return Difference(float(differences.mean()), float(low), float(high), (as_large + 1) / (_SIGN_FLIPS + 1))


def paired_differences(pairs: Iterable[tuple[Floats, Floats]]) -> list[Difference]:
    """The `paired_difference` of each pair, with p corrected for their number."""
    tests = [paired_difference(*pair) for pair in pairs]
    return [replace(test, p=p) for test, p in zip(tests, holm([test.p for test in tests]), strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for the number of comparisons, in the order given."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]


def with_interval(mean: float, low: float, high: float, *, signed: bool = False) -> str:
    """A mean, followed by its interval."""
    form = "+.1f" if signed else ".1f"
    return f"{mean:{form}} ({low:{form}} to {high:{form}})"


def p_value(p: float) -> str:
    """A p-value to the precision that its permutations give."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
