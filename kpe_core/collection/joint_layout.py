"""Documents and their commonest keyphrases as points of one space, each document near its own phrases."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.meaning import unit
from kpe_core.collection.phrases import Phrases
from kpe_core.geometry import ball
from kpe_core.geometry.link_fits import FitSettings, fit_links, mean_average_precision
from kpe_core.geometry.link_loss import Links
from kpe_core.progress import Progress, silent

Space = Literal["ball", "flat"]

CURVATURES: dict[Space, float] = {"ball": 1.0, "flat": 0.0}
# The learning rate and first temperature with 2, 3, and more dimensions. Each space took the best of one grid, on
# training topics (``benchmarks.joint_layout``). With more dimensions the ball does best where it is nearly flat.
_RATES_AND_TEMPERATURES: dict[Space, list[tuple[float, float]]] = {
    "ball": [(0.6, 0.5), (0.3, 0.25), (0.06, 0.1)],
    "flat": [(0.6, 0.5), (0.15, 0.25), (0.3, 0.25)],
}
MOST_PHRASES = 1_000
_FEWEST_PHRASES = 100
_NEIGHBOURS = 10
_DOCUMENTS_A_NEIGHBOUR = 8  # A small collection has fewer neighbours that are really alike.
_NEIGHBOUR_WEIGHT, _NEIGHBOUR_ROBUSTNESS, _NEIGHBOUR_NEGATIVES = 0.3, 0.5, 64
_COMPONENTS = 32
_ENOUGH_FOR_PHRASES = 150  # Documents. Fewer share few phrases, so their neighbours count for more.
_MOST_FOR_ALL_STEPS = 2_000  # Documents. With more, each phrase has more links, and settles in fewer steps.
_START_SPREAD = 0.1
_START_NOISE = 0.01


@dataclass(frozen=True, eq=False)
class JointLayout:
    """The points of the `documents` and of the `phrases`. `precision` is the MAP of each document's own, in percent."""

    documents: Floats
    phrases: Floats
    precision: float


def phrase_links(phrases: Phrases) -> sparse.csr_array:
    """[documents, drawn phrases]: 1 where a document lists one. Those that recur are drawn, and one a document."""
    recurring = sum(len(phrase.listed_by) > 1 for phrase in phrases.all)
    return phrases.listed[:, : min(MOST_PHRASES, max(_FEWEST_PHRASES, recurring, len(phrases.by_document)))]


def joint_layout(
    vectors: Floats,
    listed: sparse.csr_array,
    space: Space,
    *,
    dimension: int = 2,
    seed: int = 0,
    settings: FitSettings | None = None,
    progress: Progress = silent,
) -> JointLayout:
    """Link each document to the phrases that it has `listed`, and to its nearest others by their `vectors` of meaning.

    The phrases end up centred on the origin, each weighted by its number of documents.
    """
    settings, count = settings or settings_for(space, dimension), len(vectors)
    if count > _MOST_FOR_ALL_STEPS:
        settings = replace(settings, steps=round(settings.steps * (_MOST_FOR_ALL_STEPS / count) ** 0.25))
    components = _principal_components(vectors, max(dimension, _COMPONENTS))
    links = [Links(listed, first_target=count)]
    if near_count := min(_NEIGHBOURS, count // _DOCUMENTS_A_NEIGHBOUR):
        near = nearest_others(vectors, near_count)
        pairs = np.repeat(np.arange(count), near_count), near.ravel()
        neighbours = sparse.csr_array((np.ones(near.size), pairs), shape=(count, count))
        weight = _NEIGHBOUR_WEIGHT * max(1, _ENOUGH_FOR_PHRASES / count) ** 0.5
        links.append(
            Links(
                neighbours,
                first_target=0,
                weight=weight,
                robustness=_NEIGHBOUR_ROBUSTNESS,
                negatives=_NEIGHBOUR_NEGATIVES,
                meanings=unit(components[:, :_COMPONENTS]),
            )
        )
    start = _start(components[:, :dimension], listed, seed)
    points = torch.from_numpy(fit_links(start, links, settings, seed, progress))
    c = settings.curvature
    centred = ball.mobius_add(-ball.einstein_midpoint(points[count + listed.indices], c=c), points, c=c).numpy()
    documents, phrases = centred[:count], centred[count:]
    return JointLayout(documents, phrases, 100 * mean_average_precision(documents, phrases, listed, c=c))


def settings_for(space: Space, dimension: int) -> FitSettings:
    """The settings that were chosen for a space of two or more dimensions."""
    rate, temperature = _RATES_AND_TEMPERATURES[space][min(dimension, 4) - 2]
    return FitSettings(curvature=CURVATURES[space], rate=rate, temperature=temperature)


def _principal_components(vectors: Floats, dimension: int) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimension]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])  # The library chooses signs.
    # Rounded, because the fit would magnify the last digits, which depend on the number of threads.
    return np.pad(centred @ axes, [(0, 0), (0, dimension - axes.shape[1])]).round(4)


def _start(components: Floats, listed: sparse.csr_array, seed: int) -> Floats:
    """The documents on their principal `components`, and each phrase amid its documents, all close to the origin."""
    documents = _START_SPREAD * components / max(components.std(), 1e-6)
    points: Floats = np.vstack([documents, listed.T @ documents / listed.sum(axis=0)[:, None]])
    return points + np.random.default_rng(seed).normal(scale=_START_NOISE, size=points.shape)
