"""PageRank of a weighted graph."""

import networkx as nx
import numpy as np
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.errors import KpeError

MOST_EDGES = 500_000
_DAMPING = 0.85


def pagerank(weights: sparse.sparray | Floats, *, directed: bool = False, restart: Floats | None = None) -> Floats:
    """Each node's share of a random walk's time. ``weights[i, j]`` is the edge from i to j.

    An undirected graph gives each edge once. The walk restarts at a node in proportion to `restart`, or else evenly.
    """
    edges = sparse.coo_array(weights)
    edges.sum_duplicates()
    if edges.nnz > MOST_EDGES:
        raise KpeError(
            f"The document's graph has {edges.nnz:,} edges; the limit is {MOST_EDGES:,}. "
            "Split the document, or choose tfidf or hypermatch."
        )
    graph = nx.from_scipy_sparse_array(edges, create_using=nx.DiGraph if directed else nx.Graph)
    start = None if restart is None else dict(enumerate(restart))
    ranks = nx.pagerank(graph, alpha=_DAMPING, personalization=start, max_iter=200, tol=1e-6 / max(1, len(graph)))
    return np.array([ranks[node] for node in range(len(graph))], dtype=np.float64)
