"""Lesson 8: a tree or a collection fitted in the ball and in flat space, with few dimensions and with many."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.collection.joint_layout import CURVATURES, Space, joint_layout, phrase_links
from kpe_core.collection.phrases import gathered
from kpe_core.disk.picture import shortened
from kpe_core.errors import KpeError
from kpe_core.geometry import ball
from kpe_core.geometry.link_fits import FitSettings, fit_links
from kpe_core.geometry.link_loss import Links
from kpe_core.geometry.trees import tree_layout
from kpe_core.lessons.trees import LessonTree
from kpe_core.progress import Progress, silent
from kpe_core.storage.digests import digest

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

DIMENSIONS = (2, 3, 8, 32)
MOST_DOCUMENTS = 200
# For trees. Of four settings that were tried on the built-in ones, these were the best for both spaces.
_RATE, _TEMPERATURE, _STEPS = 0.05, 0.2, 300
_ROBUSTNESS = 0.01  # No edge of a tree is given up.
_START_EDGE, _START_NOISE = 0.5, 0.01
_FARTHEST_START = 5.0


@dataclass(frozen=True)
class DimensionFit:
    """For each node or document, the `ranks` of its own neighbours or phrases among all, nearest first, from 1."""

    ranks: list[list[int]]

    @property
    def precision(self) -> float:
        """The mean average precision, in percent."""
        return 100 * fmean(_average_precision(ranks) for ranks in self.ranks if ranks)


@dataclass(frozen=True, eq=False, kw_only=True)
class DimensionTrial:
    """`links` is [sources, targets], and `names` has the sources that have any. `key` differs whenever the fits do.

    ``distances(space, dimension, progress)`` fits the points, and gives [sources, targets] their distances.
    """

    names: dict[int, str]
    links: sparse.csr_array
    key: str
    distances: Callable[[Space, int, Progress], Floats]

    def fits(self, progress: Progress = silent) -> dict[Space, list[DimensionFit]]:
        """Each space's fit in each of the `DIMENSIONS`."""
        cases = list(product(CURVATURES, DIMENSIONS))
        fits: dict[Space, list[DimensionFit]] = {space: [] for space in CURVATURES}
        for number, (space, dimension) in enumerate(cases):
            distances = self.distances(space, dimension, partial(_report_case, progress, number, len(cases)))
            is_own = np.take_along_axis(self.links.toarray(), distances.argsort(axis=1), axis=1)
            fits[space].append(DimensionFit([(np.flatnonzero(row) + 1).tolist() for row in is_own]))
        return fits


def _report_case(progress: Progress, number: int, count: int, done: int, total: int, stage: str) -> None:
    progress(number, count, stage)


def tree_trial(tree: LessonTree) -> DimensionTrial:
    """Each node is linked with its parents and its children."""
    count, (children, parents) = len(tree.names), np.array(tree.edges).T
    upward = sparse.csr_array((np.ones(len(children)), (children, parents)), shape=(count, count))
    links = sparse.csr_array(upward + upward.T)
    return DimensionTrial(
        names={number: name or f"node {number}" for number, name in enumerate(tree.names)},
        links=links,
        key=digest(["tree", tree.edges]),
        distances=partial(_tree_distances, tree, links),
    )


def _tree_distances(
    tree: LessonTree, links: sparse.csr_array, space: Space, dimension: int, progress: Progress
) -> Floats:
    """Both spaces start from the same drawing, in which each level of the tree is a ring."""
    parents, depths = [-1] * len(tree.names), np.zeros(len(tree.names))
    for child, parent in tree.edges:
        if parents[child] < 0:  # Its first parent comes before it.
            parents[child], depths[child] = parent, depths[parent] + 1
    radii, angles = depths * min(_START_EDGE, _FARTHEST_START / depths.max()), tree_layout(parents).angles
    start = np.random.default_rng(0).normal(scale=_START_NOISE, size=(len(parents), dimension))
    start[:, :2] += radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    c = CURVATURES[space]
    settings = FitSettings(curvature=c, rate=_RATE, temperature=_TEMPERATURE, steps=_STEPS)
    points = fit_links(start, [Links(links, first_target=0, robustness=_ROBUSTNESS)], settings, progress=progress)
    distances = ball.pairwise_distances(torch.from_numpy(points), torch.from_numpy(points), c=c).numpy()
    np.fill_diagonal(distances, np.inf)
    return distances


def collection_trial(theme_map: "ThemeMap") -> DimensionTrial:
    """The first documents, each linked with its keyphrases. A map's order is as good as random."""
    collection = theme_map.collection
    phrases = gathered(collection.listings[:MOST_DOCUMENTS], collection.phrase_keys[:MOST_DOCUMENTS], {})
    if not phrases.all:
        raise KpeError("No document has a candidate phrase. Give documents of a sentence or more.")
    vectors, links = collection.vectors[:MOST_DOCUMENTS], phrase_links(phrases)
    linked = {int(number): collection.documents[number] for number in np.flatnonzero(links.sum(axis=1))}
    return DimensionTrial(
        names={number: shortened(document.title or document.text, 70) for number, document in linked.items()},
        links=links,
        key=digest(vectors.tobytes(), links.toarray().tobytes()),
        distances=partial(_collection_distances, vectors, links),
    )


def _collection_distances(
    vectors: Floats, links: sparse.csr_array, space: Space, dimension: int, progress: Progress
) -> Floats:
    layout = joint_layout(vectors, links, space, dimension=dimension, progress=progress)
    documents, phrases = torch.from_numpy(layout.documents), torch.from_numpy(layout.phrases)
    return ball.pairwise_distances(documents, phrases, c=CURVATURES[space]).numpy()


def worked_precision(ranks: list[int]) -> str:
    """One average precision, as a sum to check by hand."""
    shares = " + ".join(f"{count}/{rank}" for count, rank in enumerate(ranks, start=1))
    return f"({shares}) / {len(ranks)} = {_average_precision(ranks):.1%}"


def _average_precision(ranks: list[int]) -> float:
    return fmean(count / rank for count, rank in enumerate(ranks, start=1))
