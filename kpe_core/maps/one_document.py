"""One document at the centre of the disk, and its phrases at their exact distance from it."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import torch

from kpe_core.extraction.extractor import extraction_of
from kpe_core.geometry import ball
from kpe_core.geometry.angles import Keep, around
from kpe_core.geometry.fidelity import measure
from kpe_core.maps.picture import Layout, Mark, Picture, neighbours_of, shortened
from kpe_core.rankers.hypermatch.ranker import BallRanking
from kpe_core.rankers.methods import checkpoint_folder
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose, keyphrases
from kpe_core.runtime.errors import KpeError
from kpe_core.text.candidates import Candidates

POOL = 50
_CONTEXT_WORDS = 30
_NO_BALL = (
    "This method places no phrases in a Poincaré ball, so there is no disk to draw. "
    "Choose a HyperMatch model with a curvature above 0."
)


def require_ball(method: str) -> None:
    """Refuse a method that is no HyperMatch model, before its encoder is downloaded in vain."""
    if checkpoint_folder(method) is None:
        raise KpeError(_NO_BALL)


def in_ball(ranking: Ranking) -> BallRanking:
    """The ranking of a method that has a Poincaré ball to draw."""
    if not isinstance(ranking, BallRanking) or not ranking.curvature:
        raise KpeError(_NO_BALL)
    return ranking


def document_picture(ranking: Ranking, *, title: str = "", listed: Sequence[int] | None = None) -> Picture:
    """The best `POOL` keyphrases and their sub-phrases, each at its best occurrence.

    The pool is fixed, so that showing more or fewer phrases moves nothing. If the occurrences of a person's own list
    are `listed`, they take the ranks, and those that the pool lacks are added.
    """
    ranking = in_ball(ranking)
    candidates, c = ranking.candidates, ranking.curvature
    best = choose(ranking, Selection(top=POOL)).tolist()
    listed = best if listed is None else listed
    ranks = {occurrence: rank for rank, occurrence in enumerate(listed, start=1)}
    best_of = dict(zip(candidates.phrases[ranking.best].tolist(), ranking.best.tolist(), strict=True))

    def parts(occurrence: int) -> list[int]:
        return [best_of[phrase] for phrase in _phrases_inside(candidates, occurrence)]

    pool = dict.fromkeys([*best, *(part for occurrence in best for part in parts(occurrence)), *listed])
    numbers = {occurrence: number for number, occurrence in enumerate(pool, start=1)}
    occurrences = np.array(list(pool), dtype=np.int64)
    points = ranking.points(occurrences)
    true = ball.pairwise_distances(points, points, c=c).numpy()
    distances = ball.distance(points, ranking.document, c=c).tolist()
    phrases = [
        Mark(
            kind="phrase",
            text=phrase.text,
            distance=distance,
            rank=ranks.get(occurrence),
            score=phrase.score,
            terms=phrase.terms,
            sentence=sentence_of(candidates, occurrence),
            links=tuple(numbers[part] for part in parts(occurrence) if part in numbers),
            neighbours=neighbours,
        )
        for occurrence, phrase, distance, neighbours in zip(
            pool, keyphrases(ranking, occurrences), distances, neighbours_of(true, first=1), strict=True
        )
    ]

    def layout(keep: Keep) -> Layout:
        disk = around(ranking.document, points, c=c, keep=keep)
        return Layout(np.concatenate([np.zeros((1, 2)), disk]), measure(true, disk, c=c, exact_radii=True))

    name = shortened(title or candidates.words.text.strip().partition("\n\n")[0], 90)
    return Picture(
        title=name,
        marks=(Mark(kind="document", text=name, distance=0.0), *phrases),
        layout=layout("neighbours"),
        by_distances=layout("distances"),
        full=torch.cat([ranking.document[None], points]).numpy(),
        curvature=c,
        centred=True,
        exact="Each phrase's distance to the document, its score, and the neighbours listed for it, "
        f"which are found in the model's {points.shape[1]} dimensions.",
        inexact="The angles, and so the distances between phrases, are only fitted. Angles that keep neighbours spread "
        "the phrases farther apart than they are. Radius is not rank either: the score has a second term.",
        warnings=extraction_of(ranking, Selection(top=1)).warnings,
    )


def sentence_of(candidates: Candidates, occurrence: int) -> tuple[str, str, str]:
    """The text of an occurrence's sentence before it, the occurrence, and the text after it."""
    words = candidates.words
    start, end = int(candidates.starts[occurrence]), int(candidates.ends[occurrence])
    opening = words.sentences[bisect_right(words.sentence_starts, start) - 1][0]
    closing = words.sentences[bisect_right(words.sentence_starts, end - 1) - 1][1]
    first, last = max(opening, start - _CONTEXT_WORDS), min(closing, end + _CONTEXT_WORDS)
    phrase = words.phrase(start, end)
    before = ("… " if first > opening else "") + words.phrase(first, end).removesuffix(phrase)
    after = words.phrase(start, last).removeprefix(phrase) + (" …" if last < closing else "")
    return before, phrase, after


def _phrases_inside(candidates: Candidates, occurrence: int) -> list[int]:
    start, end = candidates.starts[occurrence], candidates.ends[occurrence]
    inside = (candidates.starts >= start) & (candidates.ends <= end) & (candidates.lengths < end - start)
    return list(dict.fromkeys(candidates.phrases[inside].tolist()))
