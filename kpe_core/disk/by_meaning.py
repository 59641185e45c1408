"""One document's phrases placed by the model of terms: round the rings of their exact distances, or as a tree."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.meaning import unit
from kpe_core.disk.picture import DiskLayout, Tree
from kpe_core.disk.term_tree import forest_places, tops_of
from kpe_core.geometry.fidelity import compare, disk_distances
from kpe_core.geometry.trees import alike_in_turn

_LEADING = 15  # The first phrases get the labels, and so more room.
_LEADING_ROOM = 0.5
_MOST_BRANCHES = 7
_SENTENCES_IN_A_TREE = 0.5  # Their weight, beside that of a phrase's own words.
_SENTENCES_IN_A_RING = 0.7  # With less, jargon that the encoder does not know lands anywhere.


def apart(vectors: Floats) -> Floats:
    """[n, n]: one minus the cosine of unit vectors."""
    return np.asarray((1 - vectors @ vectors.T).clip(0))


def _related(vectors: Floats, sentences: Floats, weight: float) -> Floats:
    """Phrases are related by their `vectors`, and less by the `sentences` they are in: [phrases, sentences], 0 or 1."""
    return np.hstack([_distinctive(vectors), weight * _distinctive(unit(sentences))])


def round_the_rings(radii: Floats, vectors: Floats, sentences: Floats) -> DiskLayout:
    """The phrases at their `radii` in the unit disk, in an order in which each is related to the next.

    The angle between two neighbours grows with how unlike they are, so a change of subject shows as a gap.
    """
    related = unit(_related(vectors, sentences, _SENTENCES_IN_A_RING))
    unlike, order = apart(related), np.array(alike_in_turn(related), dtype=np.int64)
    room = np.where(order < _LEADING, _LEADING_ROOM, 0.02)
    gaps = unlike[order, np.roll(order, 1)] ** 2 + (room + np.roll(room, 1)) / 2
    angles = np.zeros(len(order))
    angles[order] = 2 * np.pi * gaps.cumsum() / max(gaps.sum(), 1e-9)
    between = np.arccos(np.cos(angles[:, None] - angles).clip(-1, 1))
    return DiskLayout(
        _with_document(radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)),
        compare(apart(vectors), between),
        keeps="angles",
        exact="Each phrase's distance to the document, and its score.",
        inexact="The angles come from the model of terms, not from the ranking: phrases that are alike or share "
        "sentences are side by side, and a gap marks a change of subject. Distances between phrases mean no more than "
        "that. Radius is not rank either: the score has further terms.",
    )


def as_a_tree(
    parents: Indices, confidences: Floats, sources: Sequence[str], vectors: Floats, sentences: Floats
) -> DiskLayout:
    """Narrower phrases hang from broader ones, and related trees from one joint, which hangs from the document."""
    count, tops = len(parents), tops_of(parents)
    roots = np.flatnonzero(parents < 0)
    related = _related(vectors, sentences, _SENTENCES_IN_A_TREE)
    weighed = related / np.sqrt(1 + np.arange(count))[:, None]  # A tree is about its best phrases.
    for root in roots:
        related[root] = unit(weighed[tops == root].sum(axis=0))
    groups = _groups(related[roots])
    shared = [roots[groups == group] for group in np.unique(groups) if (groups == group).sum() > 1]
    nodes = np.concatenate([parents, np.full(len(shared), -1)])
    for joint, joined in enumerate(shared, start=count):
        nodes[joined] = joint
    meanings = np.vstack([related, *(unit(weighed[np.isin(tops, joined)].sum(axis=0)) for joined in shared)])
    shares = np.concatenate([np.where(np.arange(count) < _LEADING, 5.0, 1.0), np.zeros(len(shared))])
    disk = forest_places(nodes, meanings, shares=shares, room=0.1, step=0.6)
    return DiskLayout(
        _with_document(disk[:count]),
        compare(apart(vectors), disk_distances(disk[:count], c=1.0)),
        keeps="branches",
        exact="Only the scores and ranks. A phrase's distance from the centre is not its distance to the document.",
        inexact="A phrase hangs from a broader one (a solid line, the fainter the less sure) by WordNet or MeSH, or "
        "else by the model of terms, which often errs. Dotted lines join phrases that are alike or share sentences. "
        "The lengths are chosen to give each branch room.",
        tree=Tree(
            parents=[-1, *(nodes + 1).tolist()],
            confidences=[0.0, *confidences.tolist()],
            sources=["", *sources],
            joints=disk[count:],
        ),
    )


def _groups(vectors: Floats) -> Indices:
    if len(vectors) < 3:
        return np.arange(len(vectors))
    branches = min(_MOST_BRANCHES, round(1.3 * len(vectors) ** 0.5))
    return np.asarray(fcluster(linkage(vectors, "ward"), branches, "maxclust"))


def _distinctive(vectors: Floats) -> Floats:
    """Less what all have in common, by which the means of large trees would all be alike."""
    return unit(vectors - vectors.sum(axis=0) / max(1, len(vectors)))


def _with_document(disk: Floats) -> Floats:
    return np.concatenate([np.zeros((1, 2)), disk])
