"""A collection's documents and commonest keyphrases in one disk."""

from collections.abc import Sequence
from dataclasses import replace

from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.joint_layout import phrase_links
from kpe_core.collection.mapping import encode_collection
from kpe_core.collection.phrases import Phrases, gathered
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.disk.corpus_places import KEYPHRASES, MOST_MEASURED, CorpusPlaces, PlacesRequest
from kpe_core.disk.picture import Mark, Neighbours, Picture, shortened
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.notices import Notice, collecting, tell
from kpe_core.progress import Progress, silent

LAYOUTS = {KEYPHRASES: "By keyphrases", "tsne": "t-SNE", "umap": "UMAP"}
THEME, YEAR = "map theme", "year"  # The columns that a map adds.
MOST_FOR_NEIGHBOURHOODS = 2_000  # Documents, for t-SNE and UMAP.
_FEWEST_FOR_NEIGHBOURHOODS = 8


def draw_corpus(
    request: MapRequest, source: CollectionSource, *, layout: str = KEYPHRASES, progress: Progress = silent
) -> Picture:
    """The use case of the disk of a corpus."""
    with collecting() as notices:
        collection = encode_collection(request, source, check=lambda them: _check(them, layout), progress=progress)
        keyphrases = gathered(collection.listings, collection.phrase_keys, {})
        wanted = places_request(collection, keyphrases, layout)
        places = wanted.places(lambda done, total, stage: progress(done, total, f"Laying out the disk. {stage}"))
        picture = _picture(collection, keyphrases, layout, wanted, places)
        for notice in picture.notices:
            tell(notice)
    return replace(picture, notices=tuple(notices), shared_columns=tuple(request.columns))


def draw_map(theme_map: ThemeMap, layout: str = KEYPHRASES, places: CorpusPlaces | None = None) -> Picture:
    """The same disk for a map: with its edits of phrases, and with each document's theme and year as columns.

    `places` are those of its `places_request`, if they have been fitted already.
    """
    collection = theme_map.collection
    wanted = places_request(collection, theme_map.phrases, layout)
    picture = _picture(collection, theme_map.phrases, layout, wanted, places or wanted.places())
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


def places_request(collection: EncodedCollection, keyphrases: Phrases, layout: str) -> PlacesRequest:
    """What there is to fit. A handful of documents is laid out by keyphrases, whatever the `layout`."""
    _check(collection.documents, layout)
    if not keyphrases.all:
        raise KpeError("No document has a candidate phrase. Give documents of a sentence or more.")
    drawn = drawn_documents(collection)
    if len(drawn) < _FEWEST_FOR_NEIGHBOURHOODS:
        layout = KEYPHRASES
    return PlacesRequest(collection.vectors, phrase_links(keyphrases), drawn, layout)


def _picture(
    collection: EncodedCollection, keyphrases: Phrases, layout: str, request: PlacesRequest, places: CorpusPlaces
) -> Picture:
    drawn, full = request.drawn, request.full
    notices = []
    if left_out := len(collection.documents) - len(drawn):
        notices.append(Notice(f"Documents left out for having no candidate phrase: {left_out:,}."))
    if layout != request.layout:
        notices.append(Notice(f"These are too few documents for {LAYOUTS[layout]}. They are laid out by keyphrases."))
    if request.layout == KEYPHRASES:
        inexact = (
            "Every position is fitted, so that each document lies near its own keyphrases and near its nearest "
            "documents in meaning. Distances have no unit."
        )
    else:
        inexact = (
            f"Every position: {LAYOUTS[layout]} tries to keep neighbours together, and keeps no distance. The centre, "
            "the rim and the gaps between clusters mean nothing. A phrase is drawn amid its documents."
        )
    if len(full) > MOST_MEASURED:
        inexact += f" Neighbour recall is measured among {MOST_MEASURED:,} of the points."

    phrases = keyphrases.all[: request.listed.shape[1]]
    mark_of = {number: mark for mark, number in enumerate(drawn)}
    marks = []
    for number, neighbours in zip(drawn, places.neighbours, strict=False):
        links = [len(drawn) + phrase for phrase in keyphrases.by_document[number] if phrase < len(phrases)]
        marks.append(_document_mark(collection, number, links, neighbours))
    for phrase, neighbours in zip(phrases, places.neighbours[len(drawn) :], strict=True):
        links = sorted(mark_of[number] for number in phrase.listed_by)
        marks.append(Mark(kind="phrase", text=phrase.text, links=tuple(links), neighbours=neighbours))
    return Picture(
        title=collection.title,
        marks=tuple(marks),
        layout=places.in_disk,
        in_plane=places.in_plane,
        full=full,
        curvature=1.0,
        centred=False,
        exact=f"The neighbours listed for a point, and their distances, found in {full.shape[1]} dimensions of "
        "meaning. There, a phrase stands for the mean of the documents that list it.",
        inexact=inexact,
        notices=tuple(notices),
        model=collection.encodings.model,
    )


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
