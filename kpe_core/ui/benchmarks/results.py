"""A finished comparison: scores, paired tests, speed and the error analysis."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from kpe_core.documents.sources import as_argument
from kpe_core.errors import KpeError
from kpe_core.evaluation import error_analysis
from kpe_core.evaluation.comparison import Comparison, Focus, records_csv
from kpe_core.evaluation.predictions import CorpusPredictions
from kpe_core.evaluation.protocols import ALL_CUTOFFS, MEASURES, PROTOCOLS, Protocol
from kpe_core.plotting import benchmarks as figures
from kpe_core.rankers.selection import Selection
from kpe_core.ui.benchmarks.document import show_document
from kpe_core.ui.benchmarks.form import JOB
from kpe_core.ui.benchmarks.tables import exports, show_table
from kpe_core.ui.corpus import CorpusChoice, show_command
from kpe_core.ui.fields import field
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.results import StoredResult, result_picker, stored_results
from kpe_core.ui.widgets import PROTOCOLS_HELP, chart

_TABS = ("Scores", "Error analysis", "One document")


def show_results() -> None:
    """A stored comparison: everything that can be read from its predictions, without ranking again."""
    if offered := stored_results(JOB):
        st.divider()
    if result := result_picker(offered, "Comparison"):
        with showing_errors(stop=False):
            _show(result)


def _show(result: StoredResult) -> None:
    with st.container(horizontal=True, gap="medium"):
        protocol = _switch("Protocol", PROTOCOLS, "standard", help=PROTOCOLS_HELP)
        k = _switch("Top k", ALL_CUTOFFS, 10)
        names, index = [CorpusChoice.of(result.workspace, corpus).name for corpus in result.arguments["corpora"]], 0
        if names[1:]:
            index = field(
                st.selectbox,
                "Corpus shown",
                range(len(names)),
                format_func=names.__getitem__,
                width=260,
                key="benchmarks.shown",
                default=0,
                url="shown",
            )
    scored = _scored(result.files[0], protocol, result)
    comparison = scored[index]
    if isinstance(comparison, KpeError):
        raise comparison
    scores, analysis, document = field(st.tabs, _TABS, key="benchmarks.tab", default=_TABS[0], url="part")
    if scores.open:
        with scores:
            focus = _pick_focus(list(comparison.systems), k)
            _show_scores(comparison, focus, [own for own in scored if isinstance(own, Comparison)])
            _show_command(result, index, protocol, focus)
    if analysis.open:
        with analysis:
            _show_errors(comparison, k)
    if document.open:
        with document:
            show_document(comparison, k)


def _switch(label: str, options: Sequence[Any], default: Any, **more: Any) -> Any:
    name = label.split()[-1].lower()
    return field(
        st.segmented_control, label, options, required=True, key=f"benchmarks.{name}", default=default, url=name, **more
    )


@st.cache_resource(max_entries=6, show_spinner="Scoring")
def _scored(file: str, protocol: Protocol, _result: StoredResult) -> list[Comparison | KpeError]:
    scored: list[Comparison | KpeError] = []
    for outputs in map(CorpusPredictions.from_json, _result.value):
        try:
            scored.append(Comparison(outputs, protocol))
        except KpeError as error:
            scored.append(error)
    return scored


def _pick_focus(names: list[str], k: int) -> Focus:
    with st.container(horizontal=True, gap="medium"):
        measure, against = _switch("Measure", list(MEASURES), "f1", format_func=MEASURES.__getitem__), None
        if names[1:]:
            against = field(
                st.selectbox,
                "Test against",
                names,
                width=260,
                key="benchmarks.against",
                default=names[0],
                url="against",
            )
    return Focus(against=against, measure=measure, cutoffs=(k,))


def _show_command(result: StoredResult, index: int, protocol: Protocol, focus: Focus) -> None:
    given = result.arguments
    corpus = CorpusChoice.of(result.workspace, given["corpora"][index])
    words = ["kpe", "benchmark", corpus.data, *corpus.flags]
    words += [word for method in given["chosen"] or ["none"] for word in ("--method", method)]
    words += [word for name in given["files"] for word in ("--predictions", as_argument(name))]
    words += ["--limit", str(given["limit"])] if given["limit"] else []
    if given.get("style", Selection.style) != Selection.style:
        words += ["--style", given["style"]]
    words += ["--protocol", protocol, "--measure", focus.tested, "--at", str(focus.cutoffs[0])]
    show_command(words + ([f"--against={focus.against}"] if focus.against else []), corpus)


def _show_scores(comparison: Comparison, focus: Focus, every_corpus: list[Comparison]) -> None:
    scores, *tests = comparison.tables(focus)
    st.caption(escape(scores.caption))
    show_table(scores, titled=False)
    for table in tests:
        show_table(table)
    tables = [table for own in every_corpus for table in own.tables(focus)]
    exports(tables, "benchmark", partial(records_csv, every_corpus, focus))
    k = focus.cutoffs[0]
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
    chart(figures.label_outcomes(ceilings), key="label_outcomes", file_name="gold")
    show_table(ceilings, titled=False)
    exports(tables, "error-analysis")
