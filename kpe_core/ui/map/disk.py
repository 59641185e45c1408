"""A map's documents and keyphrases in one disk, for the Map page and the Disk page."""

from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.documents.document import Document
from kpe_core.ui import current
from kpe_core.ui.computed import computed
from kpe_core.ui.corpus import CorpusChoice
from kpe_core.ui.disk.views import show_one_document, show_picture
from kpe_core.ui.fields import field
from kpe_core.ui.page import script_of
from kpe_core.ui.results import StoredResult
from kpe_core.workspace import library

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap
    from kpe_core.disk.picture import Picture

COLUMNS_HELP = "A saved HTML file holds each document's title, text, year and DOI, and only these other columns."
_pictures: "WeakKeyDictionary[ThemeMap, dict[str, Picture]]" = WeakKeyDictionary()


def show_disk(theme_map: "ThemeMap", corpus: CorpusChoice, bar: DeltaGenerator) -> None:
    """The disk of a map, in the colours of its themes. Its controls go in `bar`."""
    from kpe_core.disk.corpus_places import KEYPHRASES
    from kpe_core.disk.many_documents import LAYOUTS, THEME, draw_map, drawn_documents, places_request
    from kpe_core.plotting.map_scene import colours_of

    layout = field(
        bar.selectbox,
        "Layout",
        LAYOUTS,
        format_func=LAYOUTS.__getitem__,
        help="By keyphrases, each document is fitted near its own. t-SNE and UMAP keep like documents together, and "
        "take up to 2,000. UMAP first compiles for minutes.",
        width=170,
        key="map.layout",
        default=KEYPHRASES,
        form="disk layout",
    )
    pictures = _pictures.setdefault(theme_map, {})
    with st.container(gap=None):
        if layout not in pictures:
            request = places_request(theme_map.collection, theme_map.phrases, layout)
            if not (places := computed("places", "Laying out the disk", request.key, request.places)):
                return
            pictures[layout] = draw_map(theme_map, layout, places)
    themes = zip(theme_map.themes, colours_of(theme_map), strict=True)
    colours = {f"{theme.id} {theme.name}": colour for theme, colour in themes if theme.parent == 0}
    opened = show_picture(pictures[layout], bar, key="many_documents", extra={"palettes": {THEME: colours}})
    if opened is not None and opened in range(len(drawn := drawn_documents(theme_map.collection))):
        open_document(theme_map.collection.documents[drawn[opened]], corpus)


def show_stored_disk(result: StoredResult, bar: DeltaGenerator) -> None:
    """A disk that the workspace keeps as a finished picture."""
    from kpe_core.disk.stored import restored

    picture = restored(result.value["picture"])
    corpus = CorpusChoice.of(result.workspace, result.arguments["corpus"])
    names = list(dict.fromkeys(name for mark in picture.marks for name in mark.columns or ()))
    with bar.popover("Options", icon=":material/tune:"), st.container(width=300):
        key = library.key_for(result.id, "disk.columns")
        columns = field(st.multiselect, "Columns in saved HTML", names, help=COLUMNS_HELP, key=key, default=[])
    opened = show_picture(replace(picture, title=corpus.name, shared_columns=tuple(columns)), bar, key="stored_disk")
    if opened is not None and opened in range(len(picture.marks)) and (text := picture.marks[opened].whole):
        same = (document for document in corpus.load() if document.full_text == text)
        open_document(next(same, Document(text=text)), corpus)


def open_document(document: Document, corpus: CorpusChoice) -> None:
    """Go to the disk of one of a collection's documents."""
    current.set_document(document, part_of=corpus)
    show_one_document()
    st.switch_page(script_of("Poincaré disk"))
