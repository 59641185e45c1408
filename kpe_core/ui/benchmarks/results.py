"""A finished comparison: scores, paired tests, speed and the error analysis."""

from functools import partial

import streamlit as st

from kpe_core.evaluation import error_analysis
from kpe_core.evaluation.comparison import Comparison, Focus, records_csv
from kpe_core.evaluation.protocols import ALL_CUTOFFS, MEASURES, PROTOCOLS, Protocol
from kpe_core.figures import benchmarks as figures
from kpe_core.runtime.errors import KpeError
from kpe_core.ui.benchmarks.document import show_document
from kpe_core.ui.benchmarks.form import Finished
from kpe_core.ui.benchmarks.tables import exports, show_table
from kpe_core.ui.messages import escape, show_error
from kpe_core.ui.widgets import PROTOCOLS_HELP, chart


def show_results(finished: Finished, job_id: object) -> None:
    """Everything that can be read from the predictions, without ranking again."""
    st.divider()
    with st.container(horizontal=True, gap="medium"):
        protocol = st.segmented_control(
            "Protocol", PROTOCOLS, default="standard", required=True, help=PROTOCOLS_HELP, key="benchmarks.protocol",
            persist_state="session",
        )  # fmt: skip
        k = st.segmented_control(
            "Top k", ALL_CUTOFFS, default=10, required=True, key="benchmarks.k", persist_state="session"
        )
        index = 0
        if len(finished.outputs) > 1:
            names = [outputs.corpus for outputs in finished.outputs]
            index = st.selectbox("Corpus shown", range(len(names)), format_func=names.__getitem__, width=260)
    scored = _scored(finished, job_id, protocol)
    comparison = scored[index]
    if isinstance(comparison, KpeError):
        show_error(comparison)
        return
    scores, analysis, document = st.tabs(
        ["Scores", "Error analysis", "One document"], key="benchmarks.tab", on_change="rerun"
    )
    if scores.open:
        with scores:
            _show_scores(comparison, k, [own for own in scored if isinstance(own, Comparison)])
            st.code(f"{finished.command} --protocol {protocol}", language="bash", wrap_lines=True)
    if analysis.open:
        with analysis:
            _show_errors(comparison, k)
    if document.open:
        with document:
            show_document(comparison, k)


def _scored(finished: Finished, job_id: object, protocol: Protocol) -> list[Comparison | KpeError]:
    if st.session_state.get("benchmarks.scored", (None,))[0] != job_id:
        st.session_state["benchmarks.scored"] = (job_id, {})
    kept: dict[Protocol, list[Comparison | KpeError]] = st.session_state["benchmarks.scored"][1]
    if protocol not in kept:
        scored: list[Comparison | KpeError] = []
        for outputs in finished.outputs:
            try:
                scored.append(Comparison(outputs, protocol))
            except KpeError as error:
                scored.append(error)
        kept[protocol] = scored
    return kept[protocol]


def _show_scores(comparison: Comparison, k: int, every_corpus: list[Comparison]) -> None:
    names = list(comparison.systems)
    with st.container(horizontal=True, gap="medium"):
        measure = st.segmented_control(
            "Measure", MEASURES, default="f1", required=True, format_func=MEASURES.__getitem__
        )
        against = st.selectbox("Test against", names, width=260) if names[1:] else names[0]
    table = comparison.scores_table([measure])
    st.caption(escape(table.caption))
    show_table(table, titled=False)
    tables = [own.scores_table() for own in every_corpus]
    if names[1:]:
        show_table(comparison.tests_table(Focus(against=against, cutoffs=(k,))))
        tables += [own.tests_table(Focus(against=against, cutoffs=(k,))) for own in every_corpus]
    exports(tables, "benchmark", partial(records_csv, every_corpus))
    if timed := {n: (own.seconds, own.f1_estimate(k)) for n, own in comparison.systems.items() if own.seconds}:
        st.subheader("Quality against speed", anchor=False)
        st.caption("Times are by the clock, from when each document was first ranked. Other work slows them.")
        chart(
            figures.quality_against_speed(timed, k, "Time a document, ms"), key="speed", file_name="quality-and-speed"
        )


def _show_errors(comparison: Comparison, k: int) -> None:
    tables = by_document, by_phrase, ceilings = error_analysis.analysis(comparison, k)
    st.caption(escape(comparison.caption))
    axes = ("Words in the document", "Words in the phrase")
    for column, table, axis in zip(st.columns(2, gap="medium"), (by_document, by_phrase), axes, strict=True):
        with column:
            st.subheader(table.title, anchor=False)
            chart(figures.by_group(table, axis, k), key=axis, file_name="f1-by-length")
    st.subheader("What becomes of the gold", anchor=False)
    st.caption(
        "No ranking can find a phrase that is not a candidate, and no extractor one that is absent from the text. "
        "A ceiling is the F1 of a perfect ranking. The candidates of a predictions file, KeyBERT and YAKE are not "
        "known, so all that they miss in the text counts as ranked too low."
    )
    chart(figures.fates(ceilings), key="fates", file_name="gold")
    show_table(ceilings, titled=False)
    exports(tables, "error-analysis")
