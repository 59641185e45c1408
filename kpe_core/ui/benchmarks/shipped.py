"""The shipped results: published beside measured here."""

from collections.abc import Sequence

import streamlit as st

from kpe_core.evaluation.results import paper_figures, shipped
from kpe_core.plotting import benchmarks as figures
from kpe_core.plotting import paper_tables, shipped_tables
from kpe_core.plotting.paper_tables import PaperTable, Results, corpus_label
from kpe_core.ui.benchmarks.tables import exports, show_table
from kpe_core.ui.fields import field
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.widgets import chart

_WHY_THEY_DIFFER = (
    "The paper names no implementation of its baselines, and ours all rank the same noun phrases. The largest gaps "
    "come from that, and from whether a phrase scores the sum of its words. "
    "`docs/results/keyphrases.md` goes through each gap."
)


def show_shipped() -> None:
    """One view of the shipped results at a time."""
    views = {
        "HyperMatch paper": _hypermatch_paper,
        "Layer paper": _layer_paper,
        "Ablations": _ablations,
        "Quality and cost": _quality_and_cost,
    }
    view = _choice("Results", list(views), "benchmarks.view")
    with showing_errors(stop=False):
        views[view](shipped.read_results())
    st.caption(f"Nothing here is computed now. In a checkout, `{shipped.COMMAND}` regenerates the measured figures.")


def _choice(label: str, options: Sequence[str], key: str, *, corpora: bool = False) -> str:
    chosen = field(
        st.segmented_control,
        label,
        options,
        required=True,
        format_func=corpus_label if corpora else str,
        label_visibility="collapsed",
        key=key,
        default=options[0],
        url=label.lower(),
    )
    return str(chosen)


def _show_paper(paper: PaperTable, name: str) -> None:
    table = paper.table()
    show_table(table)
    exports([table], f"{name}-{paper.corpus}")
    chart(figures.published_and_measured(paper, 5), key=f"{name}.chart", file_name=f"{name}-{paper.corpus}")
    st.caption(_WHY_THEY_DIFFER)


def _hypermatch_paper(results: Results) -> None:
    corpus = _choice("Corpus", paper_figures.HYPERMATCH_CORPORA, "benchmarks.hypermatch", corpora=True)
    _show_paper(paper_tables.hypermatch_paper(corpus, results), "hypermatch-paper")
    more = [
        shipped_tables.authors_table(results),
        shipped_tables.geometry_table(results),
        shipped_tables.openkp_table(),
    ]
    for table, name in zip(more, ("against-the-authors", "geometry", "openkp"), strict=True):
        show_table(table)
        exports([table], name)


def _layer_paper(results: Results) -> None:
    corpus = _choice("Corpus", paper_figures.LAYER_PAPER_CORPORA, "benchmarks.layers", corpora=True)
    _show_paper(paper_tables.layer_paper(corpus, results), "layer-paper")


def _ablations(results: Results) -> None:
    ablations = shipped.read_ablations()
    table = shipped_tables.ablations_table(ablations)
    show_table(table)
    exports([table], "ablations")
    if ablations and (rows := shipped_tables.margin_rows(ablations)):
        st.subheader("HyperMatch paper, Figure 3: the margin", anchor=False)
        st.caption("The paper finds δ = 1 best on OpenKP, and prints no figures. Bars are 95% intervals.")
        chart(figures.margins(rows), key="margins", file_name="margins")


def _quality_and_cost(results: Results) -> None:
    table = shipped_tables.common_table(results)
    show_table(table)
    exports([table], "quality-and-cost")
    points = {
        name: (own.cpu_seconds or 0, own.f1["10"]) for name, own in shipped_tables.common_results(results).items()
    }
    if points:
        figure = figures.quality_against_speed(points, 10, "Processor time a document on one thread, ms")
        chart(figure, key="shipped.speed", file_name="quality-and-cost")
