"""All the shipped tables, for the page and the command."""

from collections.abc import Iterator, Mapping
from typing import Any

from kpe_core.evaluation.results import paper_figures, shipped
from kpe_core.evaluation.statistics import p_value, with_interval
from kpe_core.output.tables import Cell, Table
from kpe_core.plotting import paper_tables
from kpe_core.plotting.paper_tables import NOT_MEASURED, Results, corpus_label
from kpe_core.rankers import methods

_OPENKP_CUTOFFS = (1, 3, 5)


def shipped_tables() -> dict[str, list[Table]]:
    """The tables, by the name of their section."""
    results = shipped.read_results()
    return {
        "common": [common_table(results)],
        "authors": [authors_table(results)],
        "geometry": [geometry_table(results)],
        "hypermatch-paper": [
            paper_tables.hypermatch_paper(name, results).table() for name in paper_figures.HYPERMATCH_CORPORA
        ],
        "openkp": [openkp_table()],
        "ablations": [ablations_table(shipped.read_ablations())],
        "layer-paper": [paper_tables.layer_paper(name, results).table() for name in paper_figures.LAYER_PAPER_CORPORA],
    }


def common_results(results: Results) -> dict[str, shipped.ShippedResult]:
    """Every method's result on the documents that all of them read, best first."""
    common = {
        methods.label(setting.method): result
        for setting, result in results.items()
        if setting == shipped.Condition(setting.method, shipped.COMMON_CORPUS, "present", shipped.COMMON_FIRST)
    }
    return dict(sorted(common.items(), key=lambda item: -item[1].f1["10"][0]))


def common_table(results: Results) -> Table:
    """Quality and cost on the same documents."""
    rows: list[list[Cell]] = [
        [name, *(with_interval(*own.f1[k]) for k in ("5", "10")), round(1000 * (own.cpu_seconds or 0)), own.documents]
        for name, own in common_results(results).items()
    ]
    caption = (
        f"The first {shipped.COMMON_FIRST} test documents of Inspec, present protocol, with 95% intervals. "
        "The HyperMatch models are trained on other corpora; the rest use no labels. "
        "Times are processor time on one thread, from the text to the list."
    )
    return Table("Quality and cost", caption, ["Method", "F1@5", "F1@10", "CPU ms a document", "Documents"], rows)


def _whole_corpora(results: Results) -> Iterator[tuple[str, str, shipped.ShippedResult]]:
    for method in shipped.HYPERMATCH:
        for corpus in (*paper_figures.HYPERMATCH_CORPORA, "duc2001"):
            if result := results.get(shipped.Condition(method, corpus, "present")):
                yield methods.label(method), corpus, result


def authors_table(results: Results) -> Table:
    """The shipped models against the predictions that HyperMatch's authors released."""
    rows: list[list[Cell]] = []
    for model, corpus, result in _whole_corpora(results):
        if standing := result.authors:
            rows.append([model, corpus_label(corpus), standing["documents"]])
            for at in (standing["5"], standing["10"]):
                gap = with_interval(at["mean"], at["low"], at["high"], signed=True)
                rows[-1] += [at["ours"], at["theirs"], gap, p_value(at["p"])]
    sides = [f"{side} @{k}" for k in (5, 10) for side in ("Ours", "Theirs", "Difference", "p")]
    caption = (
        "F1 under the present protocol, on the documents that their predictions cover, without those of their "
        "predictions that are not in our copy of the text. Paired 95% intervals and uncorrected sign-flip tests. "
        "Our models saw no labels of these corpora, but did see other abstracts of their field, and the tagger was "
        "trained on the texts of Inspec's training split."
    )
    return _table("Against the authors' predictions", caption, ["Model", "Corpus", "Documents", *sides], rows)


def geometry_table(results: Results) -> Table:
    """How much of the shipped models' score the distance gives alone."""
    rows: list[list[Cell]] = [
        [model, corpus_label(corpus), own.documents, with_interval(*own.f1["5"]), own.by_distance, own.on_rim]
        for model, corpus, own in _whole_corpora(results)
    ]
    header = ["Model", "Corpus", "Documents", "F1@5", "F1@5 by distance alone", "Top 50 phrases on the rim, %"]
    caption = "Present protocol, with 95% intervals. KP20k is a sample of 1,000 test documents."
    return _table("What the geometry does", caption, header, rows)


def _table(title: str, caption: str, header: list[str], rows: list[list[Cell]]) -> Table:
    return Table(title, caption, header, rows or [[NOT_MEASURED, *[None] * (len(header) - 1)]])


def openkp_table() -> Table:
    """The HyperMatch paper's Table 2, of which nothing is measured here."""
    header = ["Method", *(f"{measure}@{k}" for measure in ("P", "R", "F1") for k in _OPENKP_CUTOFFS)]
    rows: list[list[Cell]] = [[name, *(f"{f:.1f}" for f in figures)] for name, figures in paper_figures.OPENKP.items()]
    caption = "Published figures only: OpenKP was not run here. The paper estimates F1 in its first two rows."
    return Table("HyperMatch paper, Table 2: OpenKP", caption, header, rows)


def ablations_table(ablations: Mapping[str, Any] | None) -> Table:
    """The paper's Table 4 beside our runs at a small budget. The corpora differ, so only the gaps compare."""
    measured = {row["name"]: row for row in ablations["rows"]} if ablations else {}
    rows: list[list[Cell]] = []
    for name in dict.fromkeys([*paper_figures.ABLATIONS, *measured]):
        printed: list[Cell] = [f"{figure:.1f}" for figure in paper_figures.ABLATIONS.get(name, ())]
        here: list[Cell] = [None, None, NOT_MEASURED, None, None]
        if row := measured.get(name):
            here = [row["f1"]["1"]["mean"], row["f1"]["3"]["mean"], with_interval(**row["f1"]["5"]), None, None]
            if gap := row["difference_at_5"]:
                change = with_interval(gap["mean"], gap["low"], gap["high"], signed=True)
                here[3:] = [
                    change + ("" if row["against"] == "HyperMatch" else f" from {row['against']}"),
                    p_value(gap["p"]),
                ]
        rows.append([name, *(printed or [None] * 3), *here])
    sides = [f"{side} @{k}" for side in ("Published", "Measured") for k in _OPENKP_CUTOFFS]
    caption = "F1, published on OpenKP, which was not run here."
    if ablations:
        caption += (
            f" Measured on {ablations['data']}, {ablations['protocol']} protocol, {ablations['documents']:,} "
            f"documents: compare the gaps between rows, not the two sides. {ablations['method']}"
        )
    return Table("HyperMatch paper, Table 4: ablations", caption, ["Variant", *sides, "From HyperMatch @5", "p"], rows)


def margin_rows(ablations: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The runs of the paper's Figure 3."""
    return [row for row in ablations["rows"] if row["margin"] is not None]
