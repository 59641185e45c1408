"""Documents and their commonest keyphrases as points of one space, each document near its own phrases."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.phrases import Phrases
from kpe_core.geometry import ball
from kpe_core.geometry.link_fits import FitSettings, Links, fit_links, mean_average_precision

Space = Literal["ball", "flat"]

# For two dimensions. Both were chosen from one grid, on training topics, by ``benchmarks.joint_layout``.
SETTINGS: dict[Space, FitSettings] = {
    "ball": FitSettings(curvature=1.0, rate=0.75, temperature=0.4),
    "flat": FitSettings(curvature=0.0, rate=0.75, temperature=0.4),
}
MOST_PHRASES = 1_000
_FEWEST_PHRASES = 100
_NEIGHBOURS = 10
_DOCUMENTS_A_NEIGHBOUR = 8  # A small collection has fewer neighbours that are really alike.
_NEIGHBOUR_WEIGHT = 0.2
_ENOUGH_FOR_PHRASES = 150  # Documents. Fewer share few phrases, so their neighbours count for more.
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
) -> JointLayout:
    """Link each document to the phrases that it has `listed`, and to its nearest others by their `vectors` of meaning.

    The phrases end up centred on the origin, each weighted by its number of documents.
    """
    settings, count = settings or _settings_for(space, dimension), len(vectors)
    links = [Links(listed, first_target=count)]
    if near_count := min(_NEIGHBOURS, count // _DOCUMENTS_A_NEIGHBOUR):
        near = nearest_others(vectors, near_count)
        pairs = np.repeat(np.arange(count), near_count), near.ravel()
        neighbours = sparse.csr_array((np.ones(near.size), pairs), shape=(count, count))
        weight = _NEIGHBOUR_WEIGHT * max(1, _ENOUGH_FOR_PHRASES / count) ** 0.5
        links.append(Links(neighbours, first_target=0, weight=weight))
    points = torch.from_numpy(fit_links(_start(vectors, listed, dimension, seed), links, settings, seed))
    c = settings.curvature
    centred = ball.mobius_add(-ball.einstein_midpoint(points[count + listed.indices], c=c), points, c=c).numpy()
    documents, phrases = centred[:count], centred[count:]
    return JointLayout(documents, phrases, 100 * mean_average_precision(documents, phrases, listed, c=c))


def _settings_for(space: Space, dimension: int) -> FitSettings:
    """With more dimensions, the ball fits better with shorter steps and nearer its origin, where it is flatter."""
    if dimension == 3:
        return replace(SETTINGS[space], rate=0.1, temperature=0.2)
    if dimension > 3 and space == "ball":
        return replace(SETTINGS[space], rate=0.05, temperature=0.1)
    return SETTINGS[space]


def _start(vectors: Floats, listed: sparse.csr_array, dimension: int, seed: int) -> Floats:
    """The documents on their principal components, and each phrase amid its documents, all close to the origin."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimension]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])  # The library chooses signs.
    documents = np.pad(centred @ axes, [(0, 0), (0, dimension - axes.shape[1])])
    # Rounded, because the fit would magnify the last digits, which depend on the number of threads.
    documents = (_START_SPREAD * documents / max(documents.std(), 1e-6)).round(4)
    points: Floats = np.vstack([documents, listed.T @ documents / listed.sum(axis=0)[:, None]])
    return points + np.random.default_rng(seed).normal(scale=_START_NOISE, size=points.shape)
