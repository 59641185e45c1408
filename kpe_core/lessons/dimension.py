"""Lesson 8: one collection fitted in the ball and in flat space, with few dimensions and with many."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.collection.joint_layout import SETTINGS, Space, joint_layout, phrase_links
from kpe_core.collection.phrases import gathered
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.errors import KpeError
from kpe_core.geometry import ball

DIMENSIONS = (2, 3, 8, 32)
MOST_DOCUMENTS = 200


@dataclass(frozen=True)
class DimensionFit:
    """The MAP in percent, and for each document the `ranks` of its own phrases among all, nearest first, from 1."""

    precision: float
    ranks: list[list[int]]


def sample_of(theme_map: ThemeMap) -> tuple[Floats, Floats]:
    """The first documents' vectors, and [documents, phrases] their links. A map's order is as good as random."""
    collection = theme_map.collection
    phrases = gathered(collection.listings[:MOST_DOCUMENTS], collection.phrase_keys[:MOST_DOCUMENTS], {})
    if not phrases.all:
        raise KpeError("No document has a candidate phrase. Give documents of a sentence or more.")
    return collection.vectors[:MOST_DOCUMENTS], phrase_links(phrases).toarray()


def fit_in(space: Space, dimension: int, vectors: Floats, links: Floats) -> DimensionFit:
    """The fit of a sample."""
    layout = joint_layout(vectors, sparse.csr_array(links), space, dimension=dimension)
    documents, phrases = torch.from_numpy(layout.documents), torch.from_numpy(layout.phrases)
    distances = ball.pairwise_distances(documents, phrases, c=SETTINGS[space].curvature).numpy()
    is_listed = np.take_along_axis(links, distances.argsort(axis=1), axis=1)
    return DimensionFit(layout.precision, [(np.flatnonzero(row) + 1).tolist() for row in is_listed])


def worked_precision(ranks: list[int]) -> str:
    """One document's average precision, as a sum to check by hand."""
    shares = " + ".join(f"{count}/{rank}" for count, rank in enumerate(ranks, start=1))
    mean = np.mean([count / rank for count, rank in enumerate(ranks, start=1)])
    return f"({shares}) / {len(ranks)} = {mean:.1%}"
