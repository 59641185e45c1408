"""Whether the geometry does the work: the ranking by distance alone, and the share of points on the rim."""

from dataclasses import replace

import numpy as np

from kpe_core.rankers.hypermatch.ranker import DISTANCE_TERM, BallRanking

RIM_POOL = 50
_RIM = 0.99


def by_distance_alone(ranking: BallRanking) -> BallRanking:
    """The ranking without Eq. 17's linear term."""
    return replace(ranking, scores=ranking.terms[DISTANCE_TERM])


def rim_share(ranking: BallRanking) -> float:
    """The share, from 0 to 1, of the top 50 phrases with √c‖x‖ > 0.99."""
    top = ranking.best[:RIM_POOL]
    norms = ranking.curvature**0.5 * np.linalg.norm(ranking.points(top), axis=1)
    return float((norms > _RIM).mean()) if len(top) else 0.0
