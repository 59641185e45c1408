"""What HyperMatch computes for one short text, stage by stage, for lesson 5."""

from typing import Any

import numpy as np
import torch

from kpe_core.disk.one_document import document_picture, in_ball
from kpe_core.disk.picture import DiskLayout
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.geometry import ball
from kpe_core.geometry.angles import around
from kpe_core.geometry.fidelity import measure
from kpe_core.rankers.hypermatch.model import Head
from kpe_core.rankers.hypermatch.ranker import DISTANCE_TERM, LINEAR_TERM
from kpe_core.rankers.hypermatch.second_stage import TERM_MEANINGS, Rescorer
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose, keyphrases

MOST_CHARACTERS = 1_200
_PHRASES_IN_THE_BALL = 8
_LISTED = 10


def opening_of(document: Document) -> Document:
    """As much of a document as the lesson can show word by word."""
    text = document.full_text
    if len(text) <= MOST_CHARACTERS:
        return document
    cut = text.rfind(". ", MOST_CHARACTERS // 2, MOST_CHARACTERS) + 1 or text.rfind(" ", 1, MOST_CHARACTERS) + 1
    return Document(text=text[: cut or MOST_CHARACTERS])


def steps_of(ranking: Ranking, head: Head) -> dict[str, Any]:
    """Plain data for the browser. In `ball`, the words, the best phrases and the document keep their true norms."""
    ranking = in_ball(ranking)
    candidates, c = ranking.candidates, ranking.curvature
    if not len(candidates):
        raise KpeError("The text has no candidate phrase. Give a sentence or more, with at least one noun.")
    best = choose(ranking, Selection(top=_PHRASES_IN_THE_BALL, style=ranking.style))
    words = head.word_points(torch.from_numpy(ranking.mixed)).detach().numpy()
    points = torch.from_numpy(np.vstack([words, ranking.points(best), ranking.document]))
    disk = around(torch.zeros(points.shape[1]), points, c=c)
    fidelity = measure(ball.pairwise_distances(points, points, c=c).numpy(), disk, c=c, exact_radii=True)
    return {
        "words": candidates.words.surfaces,
        "layerWeights": ranking.layer_weights.astype(float).round(4).tolist(),
        "candidates": np.stack([candidates.starts, candidates.lengths], axis=1).tolist(),
        "phrases": [candidates.text(occurrence) for occurrence in best],
        "ball": DiskLayout(disk, fidelity).plain(),
        "architecture": vars(head.architecture),
        "scene": document_picture(ranking, all_views=False).scene(),
        "lists": {each.style: _listed(each) for each in _in_every_style(ranking)},
        "termMeanings": TERM_MEANINGS,
    }


def _in_every_style(ranking: Ranking) -> list[Ranking]:
    rescorer = ranking.restyle
    return list(map(rescorer, rescorer.stage.styles)) if isinstance(rescorer, Rescorer) else [ranking]


def _listed(ranking: Ranking) -> list[dict[str, Any]]:
    """The best phrases, each with the score of the `first` stage and the terms that the second has `added`."""
    rows = []
    for phrase in keyphrases(ranking, choose(ranking, Selection(top=_LISTED, style=ranking.style))):
        added = dict(phrase.terms)
        first = added.pop(DISTANCE_TERM, 0) + added.pop(LINEAR_TERM, 0)
        rows.append({"text": phrase.text, "first": first, "added": added})
    return rows
