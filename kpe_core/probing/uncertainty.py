"""Intervals and paired tests, or none where a run has too few documents to resample."""

import math
from collections.abc import Iterable

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.evaluation import statistics
from kpe_core.evaluation.statistics import Difference

FEWEST_DOCUMENTS = 5
_RESAMPLES = 2_000
TOO_FEW = f"With fewer than {FEWEST_DOCUMENTS} documents there is no interval or test."


def interval(values: Floats) -> tuple[Floats, Floats]:
    """The 95% interval of the mean of [documents, ...]. Its ends are NaN if there are too few."""
    if len(values) < FEWEST_DOCUMENTS:
        return np.full(values.shape[1:], np.nan), np.full(values.shape[1:], np.nan)
    return statistics.interval(values)


def interval_over_seeds(values: Floats) -> tuple[Floats, Floats]:
    """Likewise for [documents, seeds, ...]. Each resample draws the documents and the seeds, independently."""
    documents, seeds, *shape = values.shape
    if documents < FEWEST_DOCUMENTS:
        return np.full(shape, np.nan), np.full(shape, np.nan)
    random = np.random.default_rng(0)
    document_weights = random.multinomial(documents, np.full(documents, 1 / documents), _RESAMPLES) / documents
    seed_weights = random.multinomial(seeds, np.full(seeds, 1 / seeds), _RESAMPLES) / seeds
    by_seed = (document_weights @ values.reshape(documents, -1)).reshape(_RESAMPLES, seeds, -1)
    low, high = np.percentile((seed_weights[..., None] * by_seed).sum(axis=1), [2.5, 97.5], axis=0)
    return low.reshape(shape), high.reshape(shape)


def paired_differences(pairs: Iterable[tuple[Floats, Floats]]) -> list[Difference]:
    """Each pair's difference, with Holm's correction. With too few documents, all but the means are NaN."""
    pairs = list(pairs)
    if len(pairs[0][0]) < FEWEST_DOCUMENTS:
        return [Difference(float(np.mean(first - second)), math.nan, math.nan, math.nan) for first, second in pairs]
    return statistics.paired_differences(pairs)


def with_interval(mean: float, low: float, high: float, *, signed: bool = False) -> str:
    """A mean, followed by its interval if it has one."""
    if math.isnan(low):
        return f"{mean:+.1f}" if signed else f"{mean:.1f}"
    return statistics.with_interval(mean, low, high, signed=signed)


def rounded(value: float) -> float | None:
    """A figure for JSON or CSV, which have no NaN."""
    return None if math.isnan(value) else round(float(value), 4)
