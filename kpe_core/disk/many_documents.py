"""A collection's documents and commonest keyphrases in one disk."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from kpe_core.arrays import Floats
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.joint_layout import joint_layout, phrase_links
from kpe_core.collection.mapping import encode_collection
from kpe_core.collection.meaning import unit
from kpe_core.collection.phrases import Phrases, gathered
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.disk.picture import DiskLayout, Mark, Neighbours, Picture, shortened
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.geometry import ball
from kpe_core.geometry.fidelity import NEIGHBOURS, compare
from kpe_core.geometry.neighbourhoods import tsne_disk, umap_disk
from kpe_core.notices import Notice, collecting, tell
from kpe_core.progress import Progress, silent

KEYPHRASES = "keyphrases"
LAYOUTS = {KEYPHRASES: "By keyphrases", "tsne": "t-SNE", "umap": "UMAP"}
THEME, YEAR = "map theme", "year"  # The columns that a map adds.
MOST_FOR_NEIGHBOURHOODS = 2_000  # Documents, for t-SNE and UMAP.
_FEWEST_FOR_NEIGHBOURHOODS = 8
_MOST_MEASURED = 3_000  # Points, since their distances take memory with the square of this.
_STEP = 0.04
_SHELL = 0.5  # Where directions of meaning stand in the ball. On one shell, distance keeps the cosine's order.


def draw_corpus(
    request: MapRequest, source: CollectionSource, *, layout: str = KEYPHRASES, progress: Progress = silent
) -> Picture:
    """The use case of the disk of a corpus."""
    with collecting() as notices:
        collection = encode_collection(request, source, check=lambda them: _check(them, layout), progress=progress)
        progress(0, 0, f"Laying out the disk{' (UMAP first compiles for minutes)' if layout == 'umap' else ''}")
        picture = _picture(collection, gathered(collection.listings, collection.phrase_keys, {}), layout)
        for notice in picture.notices:
            tell(notice)
    return replace(picture, notices=tuple(notices), shared_columns=tuple(request.columns))


def draw_map(theme_map: ThemeMap, layout: str = KEYPHRASES) -> Picture:
    """The same disk for a map: with its edits of phrases, and with each document's theme and year as columns."""
    collection = theme_map.collection
    _check(collection.documents, layout)
    picture = _picture(collection, theme_map.phrases, layout)
    marks = list(picture.marks)
    for place, number in enumerate(drawn_documents(collection)):
        theme = theme_map.themes[theme_map.themes[theme_map.homes[number]].top]
        added = {THEME: f"{theme.id} {theme.name}"}
        if theme_map.trends:
            added[YEAR] = str(collection.documents[number].year or "")
        marks[place] = replace(marks[place], columns={**(marks[place].columns or {}), **added})
    return replace(picture, marks=tuple(marks), shared_columns=(*theme_map.request.columns, *added))


def drawn_documents(collection: EncodedCollection) -> list[int]:
    """The numbers of the documents that have a phrase, in the order of the input. They are a picture's first marks."""
    return [number for number in collection.places.argsort().tolist() if collection.listings[number].phrases]


def _check(documents: Sequence[Document], layout: str) -> None:
    if layout not in LAYOUTS:
        raise KpeError(f"There is no layout {layout!r}. Choose from: {', '.join(LAYOUTS)}.")
    if layout != KEYPHRASES and len(documents) > MOST_FOR_NEIGHBOURHOODS:
        raise KpeError(
            f"There are more than {MOST_FOR_NEIGHBOURHOODS:,} documents, the limit of {LAYOUTS[layout]}. "
            "Draw a part, or choose the layout by keyphrases."
        )


def _picture(collection: EncodedCollection, keyphrases: Phrases, layout: str) -> Picture:
    drawn = drawn_documents(collection)
    if not keyphrases.all:
        raise KpeError("No document has a candidate phrase. Give documents of a sentence or more.")
    notices = []
    if left_out := len(collection.documents) - len(drawn):
        notices.append(Notice(f"Documents left out for having no candidate phrase: {left_out:,}."))
    if layout != KEYPHRASES and len(drawn) < _FEWEST_FOR_NEIGHBOURHOODS:
        notices.append(Notice(f"These are too few documents for {LAYOUTS[layout]}. They are laid out by keyphrases."))
        layout = KEYPHRASES
    listed = phrase_links(keyphrases)
    places = {number: place for place, number in enumerate(drawn)}
    members = [sorted(map(places.__getitem__, phrase.listed_by)) for phrase in keyphrases.all[: listed.shape[1]]]
    full = _SHELL * np.concatenate([collection.vectors[drawn], unit(listed.T @ collection.vectors)])

    plane = None
    if layout == KEYPHRASES:
        fits = [joint_layout(collection.vectors, listed, space) for space in ("ball", "flat")]
        disk, flat = (np.concatenate([fit.documents[drawn], fit.phrases]) for fit in fits)
        in_disk = _measured(disk, full, c=1, precision=fits[0].precision)
        plane = _measured(flat / np.linalg.norm(flat, axis=1).max(), full, c=0, precision=fits[1].precision)
        inexact = (
            "Every position is fitted, so that each document lies near its own keyphrases and near its nearest "
            "documents in meaning. Distances have no unit."
        )
    else:
        documents = full[: len(drawn)]
        disk = umap_disk(_distances(documents, c=1)) if layout == "umap" else tsne_disk(documents)
        in_disk = _measured(np.concatenate([disk, _amid(disk, members)]), full, c=1)
        inexact = (
            f"Every position: {LAYOUTS[layout]} tries to keep neighbours together, and keeps no distance. The centre, "
            "the rim and the gaps between clusters mean nothing. A phrase is drawn amid its documents."
        )
    if len(full) > _MOST_MEASURED:
        inexact += f" Neighbour recall is measured among {_MOST_MEASURED:,} of the points."

    near = _neighbours(full)
    marks = []
    for place, number in enumerate(drawn):
        links = [len(drawn) + phrase for phrase in keyphrases.by_document[number] if phrase < len(members)]
        marks.append(_document_mark(collection, number, links, near[place]))
    for phrase, links, others in zip(keyphrases.all, members, near[len(drawn) :], strict=False):
        marks.append(Mark(kind="phrase", text=phrase.text, links=tuple(links), neighbours=others))
    return Picture(
        title=collection.title,
        marks=tuple(marks),
        layout=in_disk,
        in_plane=plane,
        full=full,
        curvature=1.0,
        centred=False,
        exact=f"The neighbours listed for a point, and their distances, found in {full.shape[1]} dimensions of "
        "meaning. There, a phrase stands for the mean of the documents that list it.",
        inexact=inexact,
        notices=tuple(notices),
        model=collection.encodings.model,
    )


def _distances(points: Floats, *, c: float) -> Floats:
    return ball.pairwise_distances(torch.from_numpy(points), torch.from_numpy(points), c=c).numpy()


def _measured(points: Floats, full: Floats, *, c: float, precision: float | None = None) -> DiskLayout:
    some = np.sort(np.random.default_rng(0).permutation(len(points))[:_MOST_MEASURED])
    fidelity = compare(_distances(full[some], c=1), _distances(points[some], c=c))
    return DiskLayout(points, fidelity, keeps="distances" if precision is None else "links", precision=precision)


def _neighbours(full: Floats) -> list[Neighbours]:
    points, others = torch.from_numpy(full), nearest_others(full, NEIGHBOURS)
    lengths = np.stack([ball.distance(points, points[column]).numpy() for column in others.T], axis=1).round(4)
    return [tuple(zip(*row, strict=True)) for row in zip(others.tolist(), lengths.tolist(), strict=True)]


def _amid(disk: Floats, members: Sequence[list[int]]) -> Floats:
    """Each phrase a step from its documents' midpoint, to hide none. Laid out with them, it would part them."""
    points = torch.from_numpy(disk)
    middles = torch.stack([ball.einstein_midpoint(points[documents]) for documents in members])
    turns = torch.arange(len(members), dtype=torch.float64) * 2.4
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
