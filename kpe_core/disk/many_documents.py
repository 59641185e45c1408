"""Many documents and their commonest keyphrases in one disk, each near those that mean the like."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from kpe_core.arrays import Floats
from kpe_core.collection.meaning import unit
from kpe_core.collection.phrases import Phrase, gathered
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.disk.picture import DiskLayout, Mark, Neighbours, Picture, neighbours_of, shortened
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.geometry import ball
from kpe_core.geometry.angles import around
from kpe_core.geometry.fidelity import Fidelity, measure
from kpe_core.geometry.neighbourhoods import tsne_disk, umap_disk
from kpe_core.progress import Progress, silent
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 1
MOST_DOCUMENTS = 2_000
MOST_PHRASES = 1_000
_FEWEST_PHRASES = 30
_FEWEST_FOR_NEIGHBOURHOODS = 8  # Documents.
_STEP = 0.04
_SHELL = 0.5  # Where directions of meaning stand in the ball. On one shell, distance keeps the cosine's order.


def corpus_picture(
    survey: EncodedCollection, *, out_of: int = 0, umap: bool = False, progress: Progress = silent
) -> tuple[Picture, list[int]]:
    """The picture, and the places in the input of the documents that its first marks stand for.

    A phrase stands in the mean direction of the documents that list it. The input had `out_of` documents in all.
    """
    drawn = [own for own in survey.places.argsort().tolist() if survey.listings[own].phrases]
    if not drawn:
        raise KpeError("No document has a candidate phrase. Give documents of a sentence or more.")
    few = len(drawn) < _FEWEST_FOR_NEIGHBOURHOODS
    progress(0, 0, "Laying out the disk" + " (the first time, UMAP compiles for minutes)" * (umap and not few))
    found = gathered([survey.listings[own] for own in drawn], [survey.phrase_keys[own] for own in drawn], {})
    phrases = found.all[: min(MOST_PHRASES, max(_FEWEST_PHRASES, len(drawn)))]
    vectors = survey.vectors[drawn]
    full = _SHELL * np.concatenate([vectors, unit(found.listed[:, : len(phrases)].T @ vectors)])
    points = torch.from_numpy(full)
    true = ball.pairwise_distances(points, points).numpy()
    if few:
        disk = around(ball.einstein_midpoint(points[: len(drawn)]), points, c=1)
    else:
        disk = umap_disk(true[: len(drawn), : len(drawn)]) if umap else tsne_disk(vectors)
        disk = np.concatenate([disk, _amid(disk, phrases)])
    near = neighbours_of(true)
    marks = [
        _document_mark(survey.documents[own], [len(drawn) + n for n in listed if n < len(phrases)], others)
        for own, listed, others in zip(drawn, found.own, near, strict=False)
    ]
    marks += [
        Mark(kind="phrase", text=phrase.text, links=phrase.documents, neighbours=others)
        for phrase, others in zip(phrases, near[len(drawn) :], strict=True)
    ]
    taken, warnings = len(survey.documents), []
    if out_of > taken:
        warnings.append(f"Only the first {taken:,} of {out_of:,} documents are drawn. A map takes more: kpe map.")
    if taken > len(drawn):
        warnings.append(f"Documents left out for having no candidate phrase: {taken - len(drawn):,}.")
    picture = Picture(
        title=survey.title,
        marks=tuple(marks),
        layout=DiskLayout(disk, measure(true, disk, c=1, exact_radii=few)),
        full=full,
        curvature=1.0,
        centred=False,
        exact=f"The neighbours listed for a point, and their distances, found in {full.shape[1]} dimensions of meaning."
        + (" Each point's distance from the documents' midpoint, where the view starts." if few else ""),
        inexact=(
            "The angles, which are fitted to keep neighbours together."
            if few
            else f"Every position: {'UMAP' if umap else 't-SNE'} tries to keep neighbours together, and keeps no "
            "distance. The centre, the rim and the gaps between clusters mean nothing."
        )
        + " A phrase stands for the mean of the documents that list it, so one that a single document lists is at "
        "distance 0 from it.",
        warnings=tuple(warnings),
        model=survey.model,
    )
    return picture, survey.places[drawn].tolist()


def _amid(disk: Floats, phrases: Sequence[Phrase]) -> Floats:
    """Each phrase a step from its documents' midpoint, to hide none. Laid out with them, it would part them."""
    points = torch.from_numpy(disk)
    middles = torch.stack([ball.einstein_midpoint(points[list(phrase.documents)]) for phrase in phrases])
    turns = torch.arange(len(phrases), dtype=torch.float64) * 2.4
    return np.asarray(ball.mobius_add(middles, _STEP * torch.stack([turns.cos(), turns.sin()], dim=1)))


def _document_mark(document: Document, links: list[int], neighbours: Neighbours) -> Mark:
    return Mark(
        kind="document",
        text=shortened(document.title or document.text, 90),
        sentence=(shortened(document.text, 220), "", ""),
        columns={"id": document.id} | {name: shortened(value, 60) for name, value in document.columns.items()},
        whole="\n".join([document.full_text, *document.columns.values()]),
        links=tuple(links),
        neighbours=neighbours,
    )


def stored(picture: Picture) -> dict[str, Any]:
    """A picture of many documents, ready for JSON."""
    full = base64.b64encode(picture.full.astype("<f8").tobytes()).decode()
    return {"format_version": FORMAT_VERSION, **picture.scene(), "warnings": picture.warnings, "full": full}


def restored(kept: Mapping[str, Any]) -> Picture:
    """The picture that was `stored`."""
    check_version(kept["format_version"], FORMAT_VERSION, "This disk")
    points, fidelity = (kept["layouts"][0][name] for name in ("points", "fidelity"))
    return Picture(
        marks=tuple(Mark(**mark) for mark in kept["marks"]),
        layout=DiskLayout(
            np.array(points), fidelity and Fidelity(**fidelity | {"shepard": np.array(fidelity["shepard"])})
        ),
        full=np.frombuffer(base64.b64decode(kept["full"]), "<f8").reshape(len(points), -1),
        warnings=tuple(kept["warnings"]),
        **{name: kept[name] for name in ("title", "curvature", "centred", "exact", "inexact", "model")},
    )
