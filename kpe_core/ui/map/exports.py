"""The menu of a map's exports, and the command that repeats it."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from kpe_core.collection import example
from kpe_core.collection.review.command import EDITS_FILE, edits_file, map_command
from kpe_core.documents.sources import as_argument
from kpe_core.output.shell import command_line
from kpe_core.output.tables import printable
from kpe_core.plotting.map_file import map_file
from kpe_core.plotting.review import LONGEST_TITLE, review_files
from kpe_core.ui.corpus import CorpusChoice, show_command
from kpe_core.ui.fields import field
from kpe_core.ui.widgets import download
from kpe_core.workspace import library
from kpe_core.workspace.maps import EXAMPLE

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

_EXPORTS = (
    ("Documents with their themes (Excel)", "xlsx", "themes", "themes.xlsx"),
    ("Documents with their themes (CSV)", "csv", "themes", "themes.csv"),
    ("Poster of the themes (SVG)", "svg", "themes", "themes.svg"),
    ("Poster of the vocabulary (SVG)", "svg", "vocabulary", "vocabulary.svg"),
    ("VOSviewer's map and network", "vosviewer", "themes", "vosviewer.zip"),
    ("GraphML", "graphml", "themes", "map.graphml"),
    ("SKOS", "skos", "themes", "map.rdf"),
    ("JSON", "json", "themes", "map.json"),
)
_MOST_NAMED_FILES = 20
_FOR_THE_PAPER = (
    "The map, the themes by year and the PRISMA flow as SVG, PNG and PDF; a workbook; the kept records as RIS; "
    "a methods paragraph; and the command that repeats it."
)


def offer_exports(theme_map: "ThemeMap", corpus: CorpusChoice) -> None:
    """Each file is made when its button is pressed."""
    with st.popover("Export", icon=":material/download:"), st.container(width=420):
        title = field(
            st.text_input,
            "Title of the figures",
            max_chars=LONGEST_TITLE,
            live=True,  # Otherwise a click on a download would come before the title is sent.
            key=library.key_for(corpus.item or corpus.name, "title"),
            default="",
        ).strip()
        download("Everything for the paper (ZIP)", partial(review_archive, theme_map, corpus, title), "review.zip")
        st.caption(_FOR_THE_PAPER)
        st.caption("Or one file. All have your edits. The buttons over the picture save the view as it stands.")
        for label, format, view, name in _EXPORTS:
            download(label, partial(map_file, theme_map, format, view, title), name)
        st.caption("The same map from a terminal:")
        if _is_example(corpus):
            download("The example's abstracts", example.RECORDS.read_bytes, example.RECORDS.name)
        download("Edits", partial(edits_file, theme_map), EDITS_FILE)
        show_command([*map_command(theme_map, _source(corpus), EDITS_FILE, title), "--output", "map.html"], corpus)


def _is_example(corpus: CorpusChoice) -> bool:
    return not corpus.uploaded and corpus.name == EXAMPLE


def _source(corpus: CorpusChoice) -> list[str]:
    return [example.RECORDS.name] if _is_example(corpus) else [corpus.data, *corpus.flags]


def review_archive(theme_map: "ThemeMap", corpus: CorpusChoice, title: str) -> bytes:
    """The export for a paper as one file. It holds the input too, unless its command can name the user's own files."""
    from kpe_core.plotting.study import zipped

    item = library.find(corpus.workspace, corpus.item or "")
    names = item.file_names if item else ()
    source, inputs, note = _source(corpus), {}, ""
    if _is_example(corpus):
        inputs = {example.RECORDS.name: example.RECORDS.read_bytes()}
    elif len(names) > _MOST_NAMED_FILES or len(set(names)) < len(names):
        inputs = {corpus.data: corpus.archive()}
    elif names:
        source = [*map(as_argument, names), *corpus.flags]  # Their order decides which copy of a work comes first.
        note = f"\n# Run it in this folder, after copying {printable(', '.join(names))} into it."
    if vocabulary := theme_map.request.vocabulary_name:
        note += f"\n# It also needs your vocabulary, {printable(vocabulary)}."
    command = command_line([*map_command(theme_map, source, EDITS_FILE, title), "--export", "repeated"])
    return zipped(review_files(theme_map, title, command + note) | inputs)
