"""From each term's likely parents to a forest."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from kpe_core.arrays import Floats, Indices


def forest(candidates: Indices, chances: Floats, least: float) -> tuple[Indices, Floats]:
    """Each term's parent, or -1, and that edge's chance. Both arguments are [terms, candidates].

    The surest edge is taken first. One that would close a cycle is passed over, so its child may get its next best.
    """
    parents, confidences = np.full(len(candidates), -1), np.zeros(len(candidates))
    trees = DisjointSet(range(len(candidates)))
    children, places = np.nonzero(chances >= max(least, np.finfo(float).tiny))
    for edge in np.argsort(-chances[children, places], kind="stable").tolist():
        child, place = int(children[edge]), places[edge]
        if parents[child] < 0 and trees.merge(child, int(candidates[child, place])):
            parents[child], confidences[child] = candidates[child, place], chances[child, place]
    return parents, confidences
