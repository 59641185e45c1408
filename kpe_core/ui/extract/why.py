"""Why a phrase ranks where it does."""

import streamlit as st

from kpe_core.extraction.explanation import layer_mix, terms_of
from kpe_core.plotting.extraction import layer_mix_figure
from kpe_core.rankers.hypermatch.second_stage import TERM_MEANINGS, change_of
from kpe_core.rankers.ranking import Ranking
from kpe_core.ui.messages import escape
from kpe_core.ui.widgets import chart

_MEANINGS = {
    **TERM_MEANINGS,
    "distance term": "How near the phrase lies to the document in the model's space; 0 is nearest.",
    "linear term": "How much it looks like a keyphrase, wherever the document lies. The score is the terms' sum.",
    "global relevance": "How near its embedding lies to the document's.",
    "local salience": "How strongly it resembles the other candidates.",
    "position weight": "Higher for an earlier occurrence. The score is the product of the three.",
}


def show_why(ranking: Ranking, occurrence: int, *, phrase: str, place: int | None, key: str) -> None:
    """The terms of the score at `occurrence`, the best of the phrase listed at `place`, and its layer weights."""
    st.subheader(escape(f"Why “{phrase}” " + (f"is number {place}" if place else "was listed")), anchor=False)
    candidates = len(ranking.candidates.keys)
    # A step of the second stage that did not touch this phrase explains nothing.
    terms = [term for term in terms_of(ranking, occurrence) if term.value or term.name not in TERM_MEANINGS]
    with st.container(horizontal=True):
        for term in terms:
            st.metric(
                escape(term.name.capitalize()),
                f"{term.value:.3g}",
                f"number {term.place:,} of {candidates:,}",
                delta_color="off",
                delta_arrow="off",
                help=_MEANINGS.get(term.name),
            )
    if change := change_of(ranking, occurrence):
        st.markdown(escape(change))
    if terms:
        st.caption("Below each term: the phrase's place among all candidates by that term alone.")
    else:
        st.caption(f"This method's score, {ranking.scores[occurrence]:.3g}, has no separate terms.")
    if mix := layer_mix(ranking, occurrence):
        chart(layer_mix_figure(mix), key=f"{key}.layers", file_name="layer-weights")
