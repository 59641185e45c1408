"""Many documents and their commonest keyphrases in one disk, each near those that mean the like."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from kpe_core.arrays import Floats
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.mapping import encode_collection
from kpe_core.collection.meaning import unit
from kpe_core.collection.phrases import Phrase, gathered
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource
from kpe_core.disk.one_document import require_ball
from kpe_core.disk.picture import DiskLayout, Mark, Neighbours, Picture, neighbours_of, shortened
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.geometry import ball
from kpe_core.geometry.angles import around
from kpe_core.geometry.fidelity import Fidelity, measure
from kpe_core.geometry.neighbourhoods import tsne_disk, umap_disk
from kpe_core.notices import Notice, collecting, warn
from kpe_core.progress import Progress, silent
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 2
LAYOUTS = ("tsne", "umap")
MOST_DOCUMENTS = 2_000
MOST_PHRASES = 1_000
_FEWEST_PHRASES = 30
_FEWEST_FOR_NEIGHBOURHOODS = 8  # Documents.
_STEP = 0.04
_SHELL = 0.5  # Where directions of meaning stand in the ball. On one shell, distance keeps the cosine's order.


def draw_corpus(
    request: MapRequest, source: CollectionSource, *, layout: str = LAYOUTS[0], progress: Progress = silent
) -> Picture:
    """The use case of the disk of a corpus."""
    require_ball(request.method)
    with collecting() as notices:
        collection = encode_collection(request, source, check=_check_size, progress=progress)
        picture = _corpus_picture(collection, layout == "umap", progress)
    return replace(picture, notices=tuple(notices), shared_columns=tuple(request.columns))


def _check_size(documents: Sequence[Document]) -> None:
    if len(documents) > MOST_DOCUMENTS:
        raise KpeError(f"There are more than {MOST_DOCUMENTS:,} documents, a disk's limit. Draw a part, or make a map.")


def _corpus_picture(collection: EncodedCollection, umap: bool, progress: Progress) -> Picture:
    """The documents in the order of the input, then the phrases, each in the mean direction of those that list it."""
    drawn = [n for n in collection.places.argsort().tolist() if collection.listings[n].phrases]
    if not drawn:
        raise KpeError("No document has a candidate phrase. Give documents of a sentence or more.")
    few = len(drawn) < _FEWEST_FOR_NEIGHBOURHOODS
    progress(0, 0, "Laying out the disk (the first time, UMAP compiles for minutes)" if umap else "Laying out the disk")
    keyphrases = gathered([collection.listings[n] for n in drawn], [collection.phrase_keys[n] for n in drawn], {})
    phrases = keyphrases.all[: min(MOST_PHRASES, max(_FEWEST_PHRASES, len(drawn)))]
    vectors = collection.vectors[drawn]
    full = _SHELL * np.concatenate([vectors, unit(keyphrases.listed[:, : len(phrases)].T @ vectors)])
    points = torch.from_numpy(full)
    true = ball.pairwise_distances(points, points).numpy()
    if few:
        disk = around(ball.einstein_midpoint(points[: len(drawn)]), points, c=1)
    else:
        disk = umap_disk(true[: len(drawn), : len(drawn)]) if umap else tsne_disk(vectors)
        disk = np.concatenate([disk, _amid(disk, phrases)])
    near = neighbours_of(true)
    marks = [
        _document_mark(collection, n, [len(drawn) + n for n in listed if n < len(phrases)], others)
        for n, listed, others in zip(drawn, keyphrases.by_document, near, strict=False)
    ]
    marks += [
        Mark(kind="phrase", text=phrase.text, links=phrase.documents, neighbours=others)
        for phrase, others in zip(phrases, near[len(drawn) :], strict=True)
    ]
    if left_out := len(collection.documents) - len(drawn):
        warn(f"Documents left out for having no candidate phrase: {left_out:,}.")
    return Picture(
        title=collection.title,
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
        model=collection.encodings.model,
    )


def _amid(disk: Floats, phrases: Sequence[Phrase]) -> Floats:
    """Each phrase a step from its documents' midpoint, to hide none. Laid out with them, it would part them."""
    points = torch.from_numpy(disk)
    middles = torch.stack([ball.einstein_midpoint(points[list(phrase.documents)]) for phrase in phrases])
    turns = torch.arange(len(phrases), dtype=torch.float64) * 2.4
    return np.asarray(ball.mobius_add(middles, _STEP * torch.stack([turns.cos(), turns.sin()], dim=1)))


def _document_mark(collection: EncodedCollection, number: int, links: list[int], neighbours: Neighbours) -> Mark:
    document = collection.documents[number]
    return Mark(
        kind="document",
        text=shortened(document.title or document.text, 90),
        sentence=(shortened(document.text, 220), "", ""),
        columns={"id": document.id} | {name: shortened(value, 60) for name, value in document.columns.items()},
        whole=document.full_text,
        records=collection.selection.ids_of(document.id),
        links=tuple(links),
        neighbours=neighbours,
    )


def stored(picture: Picture) -> dict[str, Any]:
    """A picture of many documents, ready for JSON."""
    full = base64.b64encode(picture.full.astype("<f8").tobytes()).decode()
    notices = list(map(vars, picture.notices))
    return {"format_version": FORMAT_VERSION, **picture.scene(every_column=True), "notices": notices, "full": full}


def restored(content: Mapping[str, Any]) -> Picture:
    """The picture that was `stored`."""
    check_version(content["format_version"], FORMAT_VERSION, "This disk")
    points, fidelity = (content["layouts"][0][name] for name in ("points", "fidelity"))
    marks = [Mark(**mark) for mark in content["marks"]]
    if content["format_version"] == 1:
        marks, notices = list(map(_without_cells, marks)), list(map(Notice, content["warnings"]))
    else:
        notices = [Notice(**notice) for notice in content["notices"]]
    return Picture(
        marks=tuple(marks),
        layout=DiskLayout(
            np.array(points), fidelity and Fidelity(**fidelity | {"shepard": np.array(fidelity["shepard"])})
        ),
        full=np.frombuffer(base64.b64decode(content["full"]), "<f8").reshape(len(points), -1),
        notices=tuple(notices),
        **{name: content[name] for name in ("title", "curvature", "centred", "exact", "inexact", "model")},
    )


def _without_cells(mark: Mark) -> Mark:
    """In format 1, a document's whole text is followed by its cells, each from a new line."""
    if mark.whole is None or not mark.columns:
        return mark
    lines = mark.whole.split("\n")
    for value in reversed(list(mark.columns.values())[1:]):
        cell = lines.pop()
        while len(lines) > 1 and shortened(cell, 60) != value:
            cell = f"{lines.pop()}\n{cell}"
    return replace(mark, whole="\n".join(lines))
