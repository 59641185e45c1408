"""Tables on the page, and their downloads."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from kpe_core.benchmarking.table import Table, shown, written
from kpe_core.ui.messages import escape
from kpe_core.ui.widgets import download

_TEXT_COLUMNS = {"Method", "Model", "Variant", "Corpus", "Measure", "Note", "Words"}


def show_table(table: Table, *, titled: bool = True) -> None:
    """`table` at its full height, under its title and caption."""
    if titled:
        st.subheader(escape(table.title), anchor=False)
        st.caption(escape(table.caption))
    columns = {name: [shown(row[index]) for row in table.rows] for index, name in enumerate(table.header)}
    config = {name: st.column_config.TextColumn(alignment="right") for name in columns if name not in _TEXT_COLUMNS}
    st.dataframe(columns, hide_index=True, height="content", column_config=config)


def exports(tables: Sequence[Table], name: str, csv: Callable[[], str] | None = None) -> None:
    """Buttons that save `tables`. `csv` makes a CSV file other than those tables."""
    as_csv = csv or partial(written, tables, "csv")
    with st.container(horizontal=True):
        download("CSV", lambda: as_csv().encode("utf-8-sig", errors="replace"), f"{name}.csv")
        download("Markdown", partial(written, tables, "markdown"), f"{name}.md")
        download("LaTeX", partial(written, tables, "latex"), f"{name}.tex")
