"""Whether the geometry does the work: the ranking by distance alone, and the share of points on the rim."""

from dataclasses import replace

from kpe_core.geometry import ball
from kpe_core.rankers.hypermatch.ranker import DISTANCE_TERM, BallRanking

RIM_POOL = 50


def by_distance_alone(ranking: BallRanking) -> BallRanking:
    """The ranking without Eq. 17's linear term."""
    return replace(ranking, scores=ranking.terms[DISTANCE_TERM])


def rim_share(ranking: BallRanking) -> float:
    """The share, from 0 to 1, of the top 50 phrases with √c‖x‖ > 0.99."""
    top = ranking.best[:RIM_POOL]
    return float(ball.on_rim(ranking.points(top), c=ranking.curvature).double().mean()) if len(top) else 0.0
