"""Tables on the page, and their downloads."""

import html
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from kpe_core.output.tables import Cell, Table, shown, written
from kpe_core.plotting.style import GREY, translucent
from kpe_core.ui.messages import escape
from kpe_core.ui.widgets import download

_NAMES = {"Method", "Model", "Variant", "Corpus", "Measure"}
_RULE = translucent(GREY, 0.25)
# Streamlit's own grid wraps neither headings nor notes, and so hides why a row is not measured.
_STYLE = f"""<style>
.results {{ overflow-x: auto; font-size: 0.875rem; line-height: 1.3; font-variant-numeric: tabular-nums }}
.results table {{ width: 100%; border-collapse: collapse }}
.results :is(th, td) {{ padding: 0.4rem 0.5rem; border-bottom: 1px solid {_RULE}; text-align: left }}
.results th {{ vertical-align: bottom; font-weight: 600 }}
.results tr:hover td {{ background: {translucent(GREY, 0.1)} }}
.results .figure {{ text-align: right }}
.results td.figure {{ white-space: nowrap }}
.results .name {{ min-width: 6rem }}
.results .note {{ width: 26%; min-width: 11rem; padding-left: 1rem }}
.results td.note {{ font-size: 0.8rem; opacity: 0.75 }}
</style>"""


def show_table(table: Table, *, titled: bool = True) -> None:
    """`table` under its title and caption."""
    if titled:
        st.subheader(escape(table.title), anchor=False)
        st.caption(escape(table.caption))
    kinds = ["note" if name == "Note" else "name" if name in _NAMES else "figure" for name in table.header]

    def line(tag: str, cells: Sequence[Cell]) -> str:
        pairs = zip(kinds, cells, strict=True)
        return "".join(f'<{tag} class="{kind}">{html.escape(shown(cell))}</{tag}>' for kind, cell in pairs)

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in table.rows)
    st.html(f'{_STYLE}<div class="results"><table><tr>{line("th", table.header)}</tr>{body}</table></div>')


def exports(tables: Sequence[Table], name: str, csv: Callable[[], str] | None = None) -> None:
    """Buttons that save `tables`. `csv` makes a CSV file other than those tables."""
    as_csv = csv or partial(written, tables, "csv")
    with st.container(horizontal=True):
        download("CSV", lambda: as_csv().encode("utf-8-sig", errors="replace"), f"{name}.csv")
        download("Markdown", partial(written, tables, "markdown"), f"{name}.md")
        download("LaTeX", partial(written, tables, "latex"), f"{name}.tex")
