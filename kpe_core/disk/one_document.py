"""One document at the centre of the disk, and its phrases at their exact distance from it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.meaning import unit
from kpe_core.collection.request import MapRequest
from kpe_core.disk import by_meaning
from kpe_core.disk.picture import DiskLayout, Mark, Picture, neighbours_of, shortened
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.extraction.result import extraction_of
from kpe_core.geometry import ball
from kpe_core.geometry.angles import around
from kpe_core.geometry.fidelity import measure
from kpe_core.notices import Notice, tell
from kpe_core.rankers.hypermatch.ranker import BallRanking
from kpe_core.rankers.methods import DEFAULT, ENGLISH_MODEL, is_hypermatch, label_for, load_ranker
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose, keyphrases
from kpe_core.terms.hierarchy import MAX_TERM_CHARACTERS, hierarchy
from kpe_core.text.candidates import Candidates
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import words_of

POOL = 50
_CONTEXT_WORDS = 30
_LEAST_CONFIDENCE = 0.4  # Above a thesaurus's, since most phrases of a text have no broader one in it.
_NO_BALL = (
    "This method places no phrases in a Poincaré ball, so there is no disk to draw. "
    "Choose a HyperMatch model with a curvature above 0."
)


def require_ball(method: str) -> None:
    """Refuse a method that is no HyperMatch model, before its encoder is downloaded in vain."""
    if not is_hypermatch(method):
        raise KpeError(_NO_BALL)


def in_ball(ranking: Ranking) -> BallRanking:
    """The ranking of a method that has a Poincaré ball to draw."""
    if not isinstance(ranking, BallRanking) or not ranking.curvature:
        raise KpeError(_NO_BALL)
    return ranking


def draw_document(request: MapRequest, document: Document) -> Picture:
    """The picture of one document, by the request's method."""
    require_ball(request.method)
    ranking = load_ranker(request.method, device=request.device).rank(words_of(document))
    picture = document_picture(ranking, title=document.title)
    for notice in picture.notices:
        tell(notice)
    return replace(picture, model=label_for(request.method, [document]))


def document_picture(
    ranking: Ranking, *, title: str = "", listed: Sequence[int] | None = None, all_views: bool = True
) -> Picture:
    """The best `POOL` keyphrases and their sub-phrases, each at its best occurrence.

    The pool is fixed, so that showing more or fewer phrases moves nothing. If the occurrences of a person's own list
    are `listed`, they take the ranks, and those that the pool lacks are added. Without `all_views` there is only
    the view by rank.
    """
    ranking = in_ball(ranking)
    candidates, c = ranking.candidates, ranking.curvature
    best = choose(ranking, Selection(top=POOL, style=ranking.style)).tolist()
    listed = best if listed is None else listed
    ranks = {occurrence: rank for rank, occurrence in enumerate(listed, start=1)}
    best_of = dict(zip(candidates.phrases[ranking.best].tolist(), ranking.best.tolist(), strict=True))

    def parts(occurrence: int) -> list[int]:
        return [best_of[phrase] for phrase in _phrases_inside(candidates, occurrence)]

    pool = dict.fromkeys([*best, *(part for occurrence in best for part in parts(occurrence)), *listed])
    numbers = {occurrence: number for number, occurrence in enumerate(pool, start=1)}
    occurrences = np.array(list(pool), dtype=np.int64)
    points, document = torch.from_numpy(ranking.points(occurrences)), torch.from_numpy(ranking.document)
    distances = ball.distance(points, document, c=c).tolist()
    scored = keyphrases(ranking, occurrences)
    meanings, parents, confidences, sources = (
        _meanings(tuple(phrase.text[:MAX_TERM_CHARACTERS] for phrase in scored))
        if candidates.words.language is ENGLISH
        else _meanings_in_context(ranking, occurrences)
    )
    sentences = _sentences(candidates, occurrences)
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
            pool, scored, distances, neighbours_of(by_meaning.apart(meanings), first=1), strict=True
        )
    ]
    extraction = extraction_of(
        ranking, Selection(top=1, style=ranking.style), ENGLISH_MODEL if candidates.words.misread else DEFAULT
    )
    name = shortened(title or candidates.words.text.strip().partition("\n\n")[0], 90)
    return Picture(
        title=name,
        marks=(Mark(kind="document", text=name, distance=0.0), *phrases),
        layout=by_meaning.round_the_rings(np.tanh(c**0.5 * np.array(distances) / 2), meanings, sentences),
        by_distances=_by_distances(document, points, c) if all_views else None,
        by_meaning=by_meaning.as_a_tree(parents, confidences, sources, meanings, sentences) if all_views else None,
        full=torch.cat([document[None], points]).numpy(),
        curvature=c,
        centred=True,
        exact="Each phrase's distance to the document, and its score.",
        inexact=f"The angles are only fitted to the distances between phrases in the model's {points.shape[1]} "
        "dimensions, which tell how key a phrase is and not what it means. Radius is not rank either: the score has "
        "further terms.",
        notices=tuple(map(Notice, extraction.warnings)),
    )


def _by_distances(document: torch.Tensor, points: torch.Tensor, c: float) -> DiskLayout:
    disk, true = around(document, points, c=c, keep="distances"), ball.pairwise_distances(points, points, c=c).numpy()
    return DiskLayout(np.concatenate([np.zeros((1, 2)), disk]), measure(true, disk, c=c, exact_radii=True))


@lru_cache(maxsize=16)  # Listing other phrases seldom changes the pool.
def _meanings(texts: tuple[str, ...]) -> tuple[Floats, Indices, Floats, list[str]]:
    """Each text's direction in the model of terms, its parent, and that edge's confidence and source. ."""
    # In a thesaurus "documents and labels" may head "labels". In a text it is only a longer run of words.
    forest = hierarchy((text for text in texts if " and " not in text), min_confidence=_LEAST_CONFIDENCE)
    joined = hierarchy((text for text in texts if " and " in text), min_confidence=1)
    terms = forest.terms + joined.terms
    vectors = np.vstack([forest.vectors, joined.vectors])[[terms.index(text) for text in texts]]
    edges = {
        child: (texts.index(parent), confidence)
        for child, parent, confidence in forest.edges
        if len(parent.split()) <= len(child.split())
    }
    parents, confidences = np.array([edges.get(text, (-1, 0.0)) for text in texts]).reshape(-1, 2).T
    sources = [str(forest.sources[terms.index(text)]) if text in edges else "" for text in texts]
    return vectors, parents.astype(np.int64), confidences, sources


def _meanings_in_context(ranking: BallRanking, occurrences: Indices) -> tuple[Floats, Indices, Floats, list[str]]:
    """The model of terms is English. Elsewhere a phrase is the mean of its words' vectors, and has no parent."""
    ranges = zip(ranking.candidates.starts[occurrences], ranking.candidates.ends[occurrences], strict=True)
    means = np.array([ranking.mixed[start:end].mean(axis=0) for start, end in ranges], dtype=np.float64)
    vectors = unit(means.reshape(len(occurrences), -1)) if len(occurrences) else np.zeros((0, 1))
    return vectors, np.full(len(occurrences), -1), np.zeros(len(occurrences)), [""] * len(occurrences)


def _sentences(candidates: Candidates, occurrences: Indices) -> Floats:
    """[occurrences, the sentences that have any of their phrases]: 1 where a phrase is in a sentence."""
    phrases = candidates.phrases[occurrences]
    everywhere = np.flatnonzero(np.isin(candidates.phrases, phrases))
    rows, places = np.nonzero(phrases[:, None] == candidates.phrases[everywhere])
    sentences = np.searchsorted(candidates.words.sentence_starts, candidates.starts[everywhere[places]], side="right")
    distinct, columns = np.unique(sentences, return_inverse=True)
    in_sentence = np.zeros((len(occurrences), len(distinct)))
    in_sentence[rows, columns] = 1
    return in_sentence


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
