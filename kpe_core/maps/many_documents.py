"""Many documents and their commonest keyphrases in one disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.geometry import ball
from kpe_core.geometry.angles import around
from kpe_core.geometry.fidelity import measure
from kpe_core.geometry.hyperboloid import umap_disk
from kpe_core.maps.one_document import in_ball
from kpe_core.maps.picture import Layout, Mark, Neighbours, Picture, neighbours_of, shortened
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import Selection, choose, keyphrases
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.progress import Progress, counted, silent
from kpe_core.text.words import words_of

MOST_DOCUMENTS = 2_000
MOST_PHRASES = 1_000
_FEWEST_PHRASES = 30
_FEWEST_FOR_UMAP = 8  # Documents. Fewer have no neighbourhoods to keep, and two points give NaN.
_PHRASES_A_DOCUMENT = 10


@dataclass(eq=False)
class _Phrase:
    """A keyphrase across documents: where it was listed, and its point there."""

    text: str
    best_rank: int
    documents: list[int] = field(default_factory=list)
    points: list[Tensor] = field(default_factory=list)


def corpus_picture(
    documents: Sequence[Document], ranker: Ranker, *, title: str = "", progress: Progress = silent
) -> tuple[Picture, tuple[Document, ...]]:
    """The picture, and the documents that its first marks stand for.

    A phrase stands at the Einstein midpoint of the documents that list it among their best ten. Its own points lie
    far from every document's, so with them UMAP would draw one island of documents and another of phrases. Only
    beside a few documents, which need no UMAP, does it stand at the midpoint of its own points.
    """
    taken = documents[:MOST_DOCUMENTS]
    drawn: list[Document] = []
    centres: list[Tensor] = []
    found: dict[str, _Phrase] = {}
    c = 1.0
    for document in counted(taken, progress, "Encoding the documents"):
        ranking = in_ball(ranker.rank(words_of(document)))
        best = choose(ranking, Selection(top=_PHRASES_A_DOCUMENT))
        if not len(best):
            continue
        c, candidates = ranking.curvature, ranking.candidates
        for rank, (keyphrase, point) in enumerate(zip(keyphrases(ranking, best), ranking.points(best), strict=True)):
            phrase = found.setdefault(candidates.keys[candidates.phrases[best[rank]]], _Phrase(keyphrase.text, rank))
            phrase.best_rank = min(phrase.best_rank, rank)
            phrase.documents.append(len(drawn))
            phrase.points.append(point)
        drawn.append(document)
        centres.append(ranking.document)
    if not drawn:
        raise KpeError("No document has a candidate phrase. Give documents of a sentence or more.")

    progress(0, 0, "Laying out the disk (the first time, UMAP compiles for a minute or two)")
    commonest = sorted(found.values(), key=lambda phrase: (-len(phrase.documents), phrase.best_rank))
    phrases = commonest[: min(MOST_PHRASES, max(_FEWEST_PHRASES, len(drawn)))]
    few = len(drawn) < _FEWEST_FOR_UMAP
    groups = (phrase.points if few else [centres[number] for number in phrase.documents] for phrase in phrases)
    points = torch.stack([*centres, *(ball.einstein_midpoint(torch.stack(group), c=c) for group in groups)])
    true = ball.pairwise_distances(points, points, c=c).numpy()
    disk = around(ball.einstein_midpoint(torch.stack(centres), c=c), points, c=c) if few else umap_disk(true)
    warnings = []
    if len(documents) > len(taken):
        warnings.append(f"Only the first {len(taken):,} of {len(documents):,} documents are drawn.")
    if len(taken) > len(drawn):
        warnings.append(f"Documents left out for having no candidate phrase: {len(taken) - len(drawn):,}.")
    picture = Picture(
        title=title,
        marks=_marks(drawn, phrases, neighbours_of(true)),
        layout=Layout(disk, measure(true, disk, c=c, exact_radii=few)),
        full=points.numpy(),
        curvature=c,
        centred=False,
        exact=f"The neighbours listed for a point, and their distances, found in the model's {points.shape[1]} "
        "dimensions." + (" Each point's distance from the documents' midpoint, where the view starts." if few else ""),
        inexact="The angles, which are fitted to keep neighbours together: these documents are too few for UMAP."
        if few
        else "Every position: UMAP tries to keep neighbours together, and keeps no distance. "
        "The centre, the rim and the gaps between clusters mean nothing. A phrase stands for the midpoint of the "
        "documents that list it, so one that a single document lists is at distance 0 from it.",
        warnings=tuple(warnings),
    )
    return picture, tuple(drawn)


def _marks(documents: list[Document], phrases: list[_Phrase], neighbours: list[Neighbours]) -> tuple[Mark, ...]:
    links: list[list[int]] = [[] for _ in documents]
    for number, phrase in enumerate(phrases, start=len(documents)):
        for document in phrase.documents:
            links[document].append(number)
    marks = [
        Mark(
            kind="document",
            text=shortened(document.title or document.text, 90),
            sentence=(shortened(document.text, 220), "", ""),
            columns={"id": document.id} | {name: shortened(value, 60) for name, value in document.columns.items()},
            links=tuple(own),
            neighbours=near,
        )
        for document, own, near in zip(documents, links, neighbours, strict=False)
    ]
    marks += [
        Mark(kind="phrase", text=phrase.text, links=tuple(phrase.documents), neighbours=near)
        for phrase, near in zip(phrases, neighbours[len(documents) :], strict=True)
    ]
    return tuple(marks)
