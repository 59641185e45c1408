"""A simulated reviewer, who reads papers in a ranker's order. It needs only NumPy, so that a peer can run it too."""

from collections.abc import Callable, Sequence

import numpy as np

BATCH_SHARE = 0.04

# From the numbers of the papers that have been read to all papers' numbers, the most relevant first.
Ranking = Callable[[list[int]], Sequence[int]]


def priors(included: Sequence[bool], start: int) -> list[int]:
    """One included and one excluded paper, drawn at random."""
    random, labels = np.random.default_rng(start), np.array(included)
    return [int(random.choice(np.flatnonzero(labels))), int(random.choice(np.flatnonzero(~labels)))]


def reading_order(rank: Ranking, included: Sequence[bool], start: int, batch_share: float) -> list[int]:
    """All papers. The ranker is fitted again after `batch_share` of the number read so far, and at least after one."""
    order = priors(included, start)
    while len(order) < len(included):
        read = set(order)
        unread = [int(paper) for paper in rank(order) if paper not in read]
        is_all_found = not any(included[paper] for paper in unread)  # The order of the rest changes no figure.
        order += unread if is_all_found else unread[: max(1, int(batch_share * len(order)))]
    return order
