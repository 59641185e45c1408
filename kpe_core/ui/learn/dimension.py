"""Lesson 8's collection, and its scores by dimension."""

from typing import TYPE_CHECKING

import streamlit as st

from kpe_core.arrays import Floats
from kpe_core.ui.fields import field
from kpe_core.ui.map.launch import choose_map
from kpe_core.ui.map.viewer import map_with_options
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.widgets import chart

if TYPE_CHECKING:
    from kpe_core.lessons.dimension import DimensionFit


def show() -> None:
    """The Map page's own form and maps, so that a collection is read once for both."""
    with showing_errors(stop=False):
        theme_map = map_with_options(*choose_map(url=None))
        from kpe_core.disk.picture import shortened
        from kpe_core.lessons.dimension import DIMENSIONS, sample_of, worked_precision
        from kpe_core.plotting.lesson_lines import lines_figure

        vectors, links = sample_of(theme_map)
        fits = _fits(vectors, links)
        scores = {name: [round(fit.precision, 1) for fit in row] for name, row in fits.items()}
        left, right = st.columns([3, 2], gap="large")
        with left:
            chart(lines_figure(DIMENSIONS, scores, "Dimensions", "Mean average precision, %"), key="dimension")
        rows = [
            f"| {dimension} | {curved:.1f} | {flat:.1f} | {curved - flat:+.1f} |"
            for dimension, curved, flat in zip(DIMENSIONS, *scores.values(), strict=True)
        ]
        right.markdown("\n".join(["| Dimensions | Ball | Flat space | Lead |", "|--:|--:|--:|--:|", *rows]))
        right.caption(
            f"Fitted to {len(links):,} documents and {links.shape[1]:,} phrases. Another random start moves a score "
            "a little, and a very small collection fits well in any space."
        )

        titles = {
            number: shortened(document.title or document.text, 70)
            for number, document in enumerate(theme_map.collection.documents[: len(links)])
            if links[number].any()
        }
        label, first = "Check one document in two dimensions", next(iter(titles))
        number = field(st.selectbox, label, titles, format_func=titles.get, key="learn.document", default=first)
        for name, row in fits.items():
            ranks = row[0].ranks[number]
            places = ", ".join(map(str, ranks))
            st.markdown(f"**{name}:** its own phrases come in places {places}. {escape(worked_precision(ranks))}")


@st.cache_data(max_entries=32, show_spinner="Fitting the collection eight times")
def _fits(vectors: Floats, links: Floats) -> dict[str, list["DimensionFit"]]:
    from kpe_core.lessons.dimension import DIMENSIONS, fit_in

    return {
        "Ball": [fit_in("ball", dimension, vectors, links) for dimension in DIMENSIONS],
        "Flat space": [fit_in("flat", dimension, vectors, links) for dimension in DIMENSIONS],
    }
