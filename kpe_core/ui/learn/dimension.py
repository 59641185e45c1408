"""Lesson 8's tree or collection, and its scores by dimension."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import streamlit as st

from kpe_core.lessons.trees import BUILT_IN
from kpe_core.ui.computed import computed
from kpe_core.ui.fields import field
from kpe_core.ui.learn.trees import PAIRS, typed_pairs
from kpe_core.ui.map.launch import choose_map
from kpe_core.ui.map.viewer import map_with_options
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.widgets import chart

if TYPE_CHECKING:
    from kpe_core.lessons.dimension import DimensionFit

_COLLECTION = "A collection"
_SOURCES = (*BUILT_IN, PAIRS, _COLLECTION)
_Fits = Mapping[str, Sequence["DimensionFit"]]


def show() -> None:
    """The choice, the job that fits it eight times, and then the scores."""
    source = field(
        st.pills,
        "Fit",
        _SOURCES,
        required=True,
        label_visibility="collapsed",
        key="learn.dimension",
        default=_SOURCES[0],
        url="fit",
    )
    from kpe_core.lessons.dimension import collection_trial, tree_trial

    with showing_errors(stop=False):
        if source == _COLLECTION:  # The Map page's own form and maps, so that a collection is read once for both.
            trial = collection_trial(map_with_options(*choose_map(url=None)))
            size = f"{trial.links.shape[0]:,} documents and {trial.links.shape[1]:,} phrases"
            source_name, own_name = "document", "own phrases"
        else:
            trial = tree_trial(typed_pairs() if source == PAIRS else BUILT_IN[source]())
            size = f"{len(trial.names):,} nodes"
            source_name, own_name = "node", "parents and children"
        with st.container(gap=None):
            by_space = computed("dimension", "Fitting eight times", trial.key, trial.fits)
        if by_space:
            fits = {"Ball": by_space["ball"], "Flat space": by_space["flat"]}
            _show_scores(fits, size)
            _show_worked_sums(fits, trial.names, source_name, own_name, key=f"learn.checked.{trial.key[:8]}")


def _show_scores(fits: _Fits, size: str) -> None:
    from kpe_core.lessons.dimension import DIMENSIONS
    from kpe_core.plotting.lesson_lines import lines_figure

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
        f"Fitted to {size}. Both spaces get the same start and the same number of steps. Another start can move a "
        "score by a point or two, and a very small example fits well in any space."
    )


def _show_worked_sums(fits: _Fits, names: Mapping[int, str], source_name: str, own_name: str, *, key: str) -> None:
    from kpe_core.lessons.dimension import worked_precision

    label = f"Check one {source_name} in two dimensions"
    curved, flat = (row[0].ranks for row in fits.values())
    first_to_differ = next((number for number in names if curved[number] != flat[number]), next(iter(names)))
    number = field(st.selectbox, label, names, format_func=names.get, key=key, default=first_to_differ)
    for name, row in fits.items():
        ranks = row[0].ranks[number]
        places = ", ".join(map(str, ranks))
        st.markdown(f"**{name}:** the places of its {own_name} are {places}. {escape(worked_precision(ranks))}")
