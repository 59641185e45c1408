"""Where a collection's documents and phrases lie in the disk. It is the slow part of their picture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.joint_layout import joint_layout
from kpe_core.collection.meaning import unit
from kpe_core.disk.picture import DiskLayout, Neighbours
from kpe_core.geometry import ball
from kpe_core.geometry.fidelity import NEIGHBOURS, compare
from kpe_core.geometry.neighbourhoods import tsne_disk, umap_disk
from kpe_core.progress import Progress, silent
from kpe_core.storage.digests import digest

KEYPHRASES = "keyphrases"
MOST_MEASURED = 3_000  # Points, since their distances take memory with the square of this.
_STEP = 0.04
_SHELL = 0.5  # Where directions of meaning stand in the ball. On one shell, distance keeps the cosine's order.


@dataclass(frozen=True, eq=False)
class CorpusPlaces:
    """The drawn documents and then the phrases: their places, and each one's `neighbours` in meaning."""

    in_disk: DiskLayout
    in_plane: DiskLayout | None
    neighbours: list[Neighbours]


@dataclass(frozen=True, eq=False)
class PlacesRequest:
    """All documents' `vectors`, the phrases that they have `listed`, and the numbers of those that are `drawn`."""

    vectors: Floats
    listed: sparse.csr_array
    drawn: list[int]
    layout: str

    @cached_property
    def key(self) -> str:
        """Differs whenever the places do."""
        links = [self.listed.indptr.tolist(), self.listed.indices.tolist()]
        return digest(self.vectors.tobytes(), [links, self.drawn, self.layout])

    @cached_property
    def full(self) -> Floats:
        """The points in the ball of meaning. A phrase stands for the mean of the documents that list it."""
        return _SHELL * np.concatenate([self.vectors[self.drawn], unit(self.listed.T @ self.vectors)])

    def places(self, progress: Progress = silent) -> CorpusPlaces:
        """Fit the layout, and measure how faithful it is."""
        if self.layout != KEYPHRASES:
            progress(0, 0, "UMAP first compiles for minutes" if self.layout == "umap" else "Running t-SNE")
            documents = self.full[: len(self.drawn)]
            disk = umap_disk(_distances(documents, c=1)) if self.layout == "umap" else tsne_disk(documents)
            points = np.concatenate([disk, _amid(disk, self.listed[self.drawn])])
            return CorpusPlaces(self._measured(points, c=1), None, _neighbours(self.full))
        fits = [joint_layout(self.vectors, self.listed, space, progress=progress) for space in ("ball", "flat")]
        progress(0, 0, "Measuring the pictures")
        disk, flat = (np.concatenate([fit.documents[self.drawn], fit.phrases]) for fit in fits)
        return CorpusPlaces(
            self._measured(disk, c=1, precision=fits[0].precision),
            self._measured(flat / np.linalg.norm(flat, axis=1).max(), c=0, precision=fits[1].precision),
            _neighbours(self.full),
        )

    def _measured(self, points: Floats, *, c: float, precision: float | None = None) -> DiskLayout:
        some = np.sort(np.random.default_rng(0).permutation(len(points))[:MOST_MEASURED])
        fidelity = compare(_distances(self.full[some], c=1), _distances(points[some], c=c))
        return DiskLayout(points, fidelity, keeps="distances" if precision is None else "links", precision=precision)


def _distances(points: Floats, *, c: float) -> Floats:
    return ball.pairwise_distances(torch.from_numpy(points), torch.from_numpy(points), c=c).numpy()


def _neighbours(full: Floats) -> list[Neighbours]:
    points, others = torch.from_numpy(full), nearest_others(full, NEIGHBOURS)
    lengths = np.stack([ball.distance(points, points[column]).numpy() for column in others.T], axis=1).round(4)
    return [tuple(zip(*row, strict=True)) for row in zip(others.tolist(), lengths.tolist(), strict=True)]


def _amid(disk: Floats, listed: sparse.csr_array) -> Floats:
    """Each phrase a step from its documents' midpoint, to hide none. Laid out with them, it would part them."""
    points = torch.from_numpy(disk)
    middles = torch.stack([ball.einstein_midpoint(points[documents]) for documents in listed.T.tolil().rows])
    turns = torch.arange(len(middles), dtype=torch.float64) * 2.4
    return np.asarray(ball.mobius_add(middles, _STEP * torch.stack([turns.cos(), turns.sin()], dim=1)))
