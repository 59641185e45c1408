"""The form of a new sweep."""

from contextlib import suppress
from typing import Any

import streamlit as st

from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.probing.mixes import Selective
from kpe_core.probing.request import SweepRequest
from kpe_core.probing.scorers import DISTANCE, JOINTGL, SCORERS
from kpe_core.probing.settings import GEOMETRIES, DistanceSettings, SweepSettings
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.duplicates import duplicates_panel
from kpe_core.ui.fields import field, reset_button, show_changed
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.sweep.launch import start_sweep
from kpe_core.ui.widgets import encoder_picker
from kpe_core.workspace.duplicates import decisions_of

_FORM = "sweep"
_FIRST_CORPUS = "demo"
_CUSTOM = "own"  # As the workspace stores it.
_SELECTIVE = {
    "": "Only the corpus's published one",
    _CUSTOM: "Choose K and γ",
    "duc2001": "As published for DUC2001: γ = 0.95; layers 12, 8, 6, 7",
    "inspec": "As published for Inspec: γ = 0.9; layers 12, 3, 2, 1 (inferred)",
    "semeval2010": "As published for SemEval2010: γ = 0.5; the test set's best 4",
}
_SELECT_ON = {
    "": "Validation split, or else cross-validation",
    "cross-validation": "Cross-validation",
    "test": "The test set, as in the paper (optimistic)",
}
_SCORERS_HELP = "\n".join(f"- **{scorer.label}**: {scorer.how}." for scorer in SCORERS.values())


def new_sweep() -> None:
    """The settings of a sweep and the button that starts it. Changed settings show even while the form is closed."""
    with field(st.expander, "New sweep", icon=":material/play_circle:", key="sweep.form", default=False):
        left, middle, right = st.columns([5, 4, 5], gap="medium")
        with left:
            corpus = corpus_picker(key="sweep.corpus", default=_FIRST_CORPUS, form=_FORM)
            options = _reading_options(corpus) if corpus and corpus.uploaded else {}
        with middle:
            options |= _encoder_options() | _graph_options()
        with right:
            options |= _scorer_options() | _mix_options()
        with st.container(horizontal=True, vertical_alignment="center"):
            clicked = st.button("Run the sweep", type="primary", disabled=corpus is None)
            reset_button(_FORM)
            st.caption("States are cached, so other settings for the same corpus and encoder need no encoding.")
        if clicked and corpus:
            with showing_errors(stop=False):
                start_sweep(SweepRequest.of(corpus.data, **options), corpus)
    if not (corpus and _is_default(corpus, options)):
        st.caption("For the next sweep:")
    show_changed(_FORM)


def _is_default(corpus: CorpusChoice, options: dict[str, Any]) -> bool:
    with suppress(KpeError):
        return SweepRequest.of(corpus.data, **options).settings == SweepSettings(data=_FIRST_CORPUS)
    return False


def _option(widget: Any, *arguments: Any, name: str, default: Any, **keywords: Any) -> Any:
    return field(widget, *arguments, key=f"sweep.{name}", default=default, form=_FORM, **keywords)


def _reading_options(corpus: CorpusChoice) -> dict[str, Any]:
    meaning = "Otherwise records of the same work are merged, and scored once."
    keep_duplicates = _option(st.checkbox, "Keep duplicates", help=meaning, name="keep_duplicates", default=False)
    if keep_duplicates:
        return {**corpus.options, "keep_duplicates": True}
    duplicates_panel(corpus, key="sweep")
    return {**corpus.options, "decisions": decisions_of(corpus)}


def _encoder_options() -> dict[str, Any]:
    encoder = encoder_picker(key="sweep.encoder", form=_FORM)
    meaning = "The paper reads only the first 510 pieces of a document."
    first_window = _option(st.checkbox, "First window only", help=meaning, name="first_window", default=False)
    return {"encoder": hub.full_name(encoder), "first_window": first_window}


def _graph_options() -> dict[str, Any]:
    def number(symbol: str, url: str, limits: tuple[float, float], default: float, meaning: str) -> float:
        typed = _option(
            st.number_input, symbol, *limits, step=0.05, help=meaning, name=symbol, default=default, url=url
        )
        return round(float(typed), 6)

    with st.container(horizontal=True, wrap=False):
        return {
            "alpha": number(
                "α", "alpha", (0.01, 100.0), PhraseGraph.alpha, "Tilts the boundary distance to the start."
            ),
            "beta": number("β", "beta", (0.0, 0.99), PhraseGraph.beta, "The threshold under which an edge is dropped."),
            "lam": number("λ", "lambda", (0.0, 1.0), PhraseGraph.lam, "The weight of an edge toward a boundary."),
        }


def _scorer_options() -> dict[str, Any]:
    scorers = _option(
        st.multiselect,
        "Scorers",
        list(SCORERS),
        format_func=lambda name: SCORERS[name].label,
        placeholder="JointGL",
        help=_SCORERS_HELP,
        name="scorers",
        default=[JOINTGL],
    )
    heads = _option(st.checkbox, "Every attention head", name="with_heads", default=False)
    return {"scorer": scorers, "heads": heads} | (_distance_options() if DISTANCE in scorers else {})


def _distance_options() -> dict[str, Any]:
    geometries = list(GEOMETRIES)
    geometry = _option(
        st.multiselect, "Geometry", geometries, format_func=GEOMETRIES.get, name="geometry", default=geometries
    )
    with st.container(horizontal=True, wrap=False):
        usual = ",".join(map(str, DistanceSettings.dimensions))
        dimensions = _option(st.text_input, "Dimensions", name="dimensions", default=usual)
        seeds = _option(st.number_input, "Seeds", 1, 20, name="seeds", default=DistanceSettings.seeds)
    return {"geometry": geometry, "dimensions": dimensions, "seeds": seeds}


def _mix_options() -> dict[str, Any]:
    mixes = _option(
        st.text_input,
        "Your own mixes",
        placeholder="3-6; 12:0.9,3:0.1",
        help="Layers or ranges, each with an optional weight. Semicolons part one mix from the next.",
        name="mixes",
        default="",
    )
    selective = _option(
        st.selectbox,
        "Selective aggregation (Eq. 1)",
        list(_SELECTIVE),
        format_func=_SELECTIVE.__getitem__,
        name="selective",
        default="",
    )
    if selective == _CUSTOM:
        with st.container(horizontal=True, wrap=False):
            k = _option(st.number_input, "K", 1, 48, name="k", default=Selective.k)
            gamma = _option(st.number_input, "γ", 0.05, 1.0, step=0.05, name="gamma", default=Selective.gamma)
        ways = list(_SELECT_ON)
        on = _option(st.selectbox, "Choose the layers on", ways, format_func=_SELECT_ON.get, name="on", default="")
        selective = str(Selective(k=k, gamma=round(gamma, 6), on=on or None))
    return {"mixes": [mix for mix in mixes.split(";") if mix.strip()], "selective": selective or ()}
