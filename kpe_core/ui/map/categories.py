"""The user's own categories: the form for the two lists, and their table of evidence and gaps."""

from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from kpe_core.collection.categories import Category, as_lines, read_categories, typed_categories
from kpe_core.plotting.map_file import map_file
from kpe_core.storage.digests import digest
from kpe_core.ui import state
from kpe_core.ui.messages import cell, escape, showing_errors
from kpe_core.ui.widgets import download
from kpe_core.workspace.map_lists import keep_lists, lists_of, uploaded_file
from kpe_core.workspace.maps import StoredMap

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

EVIDENCE_VIEW = "evidence"
OWN_CATEGORIES = -1  # In the place of a number of themes.
_HOW = "A name a line. After a | may come a description, and after another the titles, DOIs or ids of example papers."
_SAMPLE = (
    "Trees and parks\nRoofs | green roofs, white roofs and coatings\nHealth | illness and deaths | 10.1000/182; 17"
)
_GAP_STYLE = "background-color: rgba(232, 93, 85, 0.16)"


def count_key(map_id: str) -> str:
    """Where a map's choice of themes is remembered."""
    return f"map.themes.{map_id}"


def offer_categories(stored: StoredMap) -> None:
    """A menu with both lists. A list that cannot be read stays in its box, and changes nothing."""
    lists = lists_of(stored.corpus)
    version = digest([stored.id, as_lines(lists.categories), as_lines(lists.cross)])[:12]
    with (
        st.popover("Categories", icon=":material/category:", key=f"map.categories.{version}"),
        st.form(f"map.lists.{version}", border=False, width=460),
    ):
        st.caption(escape(_HOW))
        typed = st.text_area("Sort the papers into", as_lines(lists.categories), placeholder=_SAMPLE, height=130)
        typed_cross = st.text_area(
            "Cross the themes with",
            as_lines(lists.cross),
            placeholder="A second list, for a table of evidence and gaps",
            height=100,
        )
        with st.expander("Take a list from a file"):
            st.caption("Such lines, or a table with the columns name, description and examples.")
            uploads = [st.file_uploader(label) for label in ("The categories", "The second list")]
        if not st.form_submit_button("Sort", type="primary"):
            return
        with showing_errors(stop=False):
            first, second = ((upload.name, upload.getvalue()) if upload else None for upload in uploads)
            categories, cross = _list_of(typed, first, lists.categories), _list_of(typed_cross, second, lists.cross)
            keep_lists(stored.corpus, replace(lists, categories=categories, cross=cross))
            if categories or lists.categories:
                state.remember(count_key(stored.id), OWN_CATEGORIES if categories else 0)
            state.remember("map.view", EVIDENCE_VIEW if cross else "themes")
            st.rerun()


def _list_of(typed: str, upload: tuple[str, bytes] | None, earlier: tuple[Category, ...]) -> tuple[Category, ...]:
    if upload:
        return read_categories(uploaded_file(*upload))
    if typed == as_lines(earlier):
        return earlier
    return typed_categories(typed) if typed.strip() else ()


def show_evidence(theme_map: "ThemeMap") -> None:
    """The counts, darker where there are more, and the papers of the cell that is chosen."""
    import pandas as pd

    table = theme_map.evidence
    assert table is not None
    counts, names = table.counts, list(map(cell, table.columns))
    st.caption(
        f"Each paper counts once. Gaps, in red: {len(table.gaps()):,}. The sorting is "
        "automatic, so search the papers for a gap before you report it. Choose a cell to see its papers."
    )

    gaps = set(table.gaps())

    def shade(row: int, column: int) -> str:
        if (table.rows[row], table.columns[column]) in gaps:
            return _GAP_STYLE
        return f"background-color: rgba(63, 143, 224, {0.55 * counts[row, column] / counts.max():.2f})"

    shades = [[shade(row, column) for column in range(len(names))] for row in range(len(counts))]
    frame = pd.DataFrame(counts, columns=names)
    frame.insert(0, " ", list(map(cell, table.rows)))
    chosen = st.dataframe(
        frame.style.apply(lambda _: pd.DataFrame(shades, columns=names), axis=None, subset=names),
        hide_index=True,
        height="content",
        column_config={" ": st.column_config.TextColumn("Theme", pinned=True)},
        on_select="rerun",
        selection_mode="single-cell",
        key=f"map.evidence.{digest([table.rows, table.columns])[:12]}",
    )
    download("The table (CSV)", lambda: map_file(theme_map, "gaps"), "gaps.csv")
    for row, name in chosen.selection.get("cells", ()):
        if name in names:
            _show_cell(theme_map, row, names.index(name))


def _show_cell(theme_map: "ThemeMap", row: int, column: int) -> None:
    table = theme_map.evidence
    assert table is not None
    documents = [theme_map.collection.documents[number] for number in table.members(row, column)]
    st.subheader(escape(f"{table.rows[row]} × {table.columns[column]}: {len(documents):,}"), anchor=False)
    rows = [
        {
            "Paper": cell(document.title or document.text[:200]),
            "Year": str(document.year or ""),
            "Id": cell(document.id),
        }
        for document in documents
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
