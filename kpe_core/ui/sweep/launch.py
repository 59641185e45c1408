"""Start or resume a sweep, and watch it."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Protocol
from kpe_core.plotting.sweep import curves_figure
from kpe_core.probing import saved
from kpe_core.probing.curves import curves
from kpe_core.probing.mixes import SELECT_ON, Selective
from kpe_core.probing.models import download_of
from kpe_core.probing.report import SweepReport
from kpe_core.probing.request import SweepRequest
from kpe_core.probing.run import Run, read_header
from kpe_core.probing.scorers import JOINTGL, SCORERS
from kpe_core.probing.settings import SweepSettings
from kpe_core.probing.sweep import finish_sweep, sweep_layers
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.ranking import fetch_encoder
from kpe_core.ui.state import kept
from kpe_core.ui.widgets import chart, encoder_picker

LATEST = "sweep.latest"
CORPUS_OF = "sweep.corpus-of."
_KIND = "sweep"
_OWN = "own"
_SELECTIVE = {
    "": "Only the corpus's published one",
    _OWN: "Choose K and γ",
    "duc2001": "As published for DUC2001: γ = 0.95; layers 12, 8, 6, 7",
    "inspec": "As published for Inspec: γ = 0.9; layers 12, 3, 2, 1 (inferred)",
    "semeval2010": "As published for SemEval2010: γ = 0.5; the test set's best 4",
}
_SCORERS_HELP = "\n".join(f"- **{scorer.label}**: {scorer.how}." for scorer in SCORERS.values())
_SELECT_ON = {
    None: "Validation split, or else cross-validation",
    "cross-validation": "Cross-validation",
    "test": "The test set, as in the paper (optimistic)",
}


def new_sweep() -> None:
    """The settings of a sweep, and the button that starts it."""
    with st.expander("New sweep", icon=":material/play_circle:", **kept("sweep.form", False)):
        left, middle, right = st.columns([5, 4, 5], gap="medium")
        with left:
            corpus = corpus_picker(key="sweep.corpus")
        with middle:
            encoder = encoder_picker(key="sweep.encoder")
            first_window = st.checkbox(
                "First window only",
                help="The paper reads only the first 510 pieces of a document.",
                **kept("sweep.first_window", False),
            )
            graph = _graph()
        with right:
            scorers = st.multiselect(
                "Scorers",
                list(SCORERS),
                format_func=lambda name: SCORERS[name].label,
                placeholder="JointGL",
                help=_SCORERS_HELP,
                **kept("sweep.scorers", [JOINTGL], among=SCORERS),
            )
            heads = st.checkbox("Every attention head", **kept("sweep.with_heads", False))
            mixes = st.text_input(
                "Your own mixes",
                placeholder="3-6; 12:0.9,3:0.1",
                help="Layers or ranges, each with an optional weight. Semicolons part one mix from the next.",
                **kept("sweep.mixes", ""),
            )
            selective = _selective()
        with st.container(horizontal=True, vertical_alignment="center"):
            clicked = st.button("Run the sweep", type="primary", disabled=corpus is None)
            st.caption("States are cached, so other settings for the same corpus and encoder need no encoding.")
        if clicked and corpus:
            with showing_errors(stop=False):
                settings = SweepRequest.of(
                    corpus.data,
                    encoder=hub.full_name(encoder),
                    first_window=first_window,
                    **graph,
                    scorer=scorers,
                    heads=heads,
                    mixes=[mix for mix in mixes.split(";") if mix.strip()],
                    selective=selective,
                    **corpus.options,
                ).settings
                start_job(
                    _KIND, settings.title, sweep_corpus, {"settings": settings.to_json(), "corpus": corpus.reference}
                )


def _graph() -> dict[str, float]:
    def number(symbol: str, lowest: float, highest: float, usual: float, meaning: str) -> float:
        typed = st.number_input(symbol, lowest, highest, step=0.05, help=meaning, **kept(f"sweep.{symbol}", usual))
        return round(float(typed), 6)

    with st.container(horizontal=True, wrap=False):
        return {
            "alpha": number("α", 0.01, 100.0, PhraseGraph.alpha, "Tilts the boundary distance toward the start."),
            "beta": number("β", 0.0, 0.99, PhraseGraph.beta, "The threshold under which an edge is dropped."),
            "lam": number("λ", 0.0, 1.0, PhraseGraph.lam, "The weight of an edge toward a boundary."),
        }


def _selective() -> list[str]:
    kind = st.selectbox(
        "Selective aggregation (Eq. 1)",
        list(_SELECTIVE),
        format_func=_SELECTIVE.__getitem__,
        **kept("sweep.selective", "", among=_SELECTIVE),
    )
    if kind != _OWN:
        return [kind] if kind else []
    with st.container(horizontal=True, wrap=False):
        k = st.number_input("K", 1, 48, **kept("sweep.k", Selective.k))
        gamma = st.number_input("γ", 0.05, 1.0, step=0.05, **kept("sweep.gamma", Selective.gamma))
    ways = list(_SELECT_ON.values())
    way = st.selectbox("Choose the layers on", ways, **kept("sweep.on", ways[0], among=ways))
    on = next((on for on in SELECT_ON if _SELECT_ON.get(on) == way), None)
    return [str(Selective(k=k, gamma=round(gamma, 6), on=on))]


def resume(path: Path, title: str) -> None:
    """Run an interrupted sweep again, or a complete one for its transforms. What it had encoded is in the cache."""
    with showing_errors(stop=False):
        start_job(_KIND, title, sweep_again, {"run": path.stem})
        st.rerun()


def sweep_corpus(job: Job, settings: dict[str, Any], corpus: dict[str, Any]) -> None:
    """The work of a new sweep."""
    request = SweepRequest(settings=SweepSettings.from_json(settings))

    def show(run: Run) -> None:
        job.partial = run
        if corpus["item"]:
            job.workspace.values.put(CORPUS_OF + run.header.id, corpus["item"])

    _prepare(job, request.settings)
    load = CorpusChoice.of(job.workspace, corpus).load
    _announce(job, sweep_layers(request, _folder(job).parent, load=load, progress=job.report, show=show).report.run)


def sweep_again(job: Job, run: str) -> None:
    """The work of finishing a saved run."""
    path = _folder(job) / f"{run}.npz"
    _prepare(job, read_header(path).settings)
    _announce(job, finish_sweep(path, progress=job.report, show=partial(setattr, job, "partial")))


def _prepare(job: Job, settings: SweepSettings) -> None:
    fetch_encoder(*download_of(settings.encoder), job=job)
    job.report(0, 0, note="Loading the corpus and the encoder")


def _announce(job: Job, run: Run) -> None:
    if not saved.is_complete(_folder(job), run.header.id):
        raise KpeError("The sweep could not be saved. Free some disk space and run it again.")
    job.partial = None
    job.workspace.values.put(LATEST, {"job": job.id, "run": run.header.id})


def _folder(job: Job) -> Path:
    return saved.runs_folder(job.workspace.folder.parent)


def watch(protocol: Protocol, measure: str) -> Job | None:
    """The visitor's latest sweep; while it runs, its progress and its curve so far."""

    def so_far(job: Job) -> None:
        if (run := job.partial) and len(run.scored(protocol)):
            asked = (name for name in run.header.settings.scorers if name in run.header.scorers)
            report = SweepReport(run, protocol, "none", next(asked, JOINTGL))  # Probes are trained last.
            chart(curves_figure(curves([report], measure)), key="sweep.live")
            st.caption(escape(report.caption))

    if job := current_job(_KIND):
        show_job(job, so_far)
    return job
