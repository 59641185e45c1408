"""The papers' main tables, a corpus at a time, with what is measured here beside each row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from kpe_core.documents.corpora.named import NAMED_CORPORA
from kpe_core.encoders import hub
from kpe_core.evaluation.protocols import CUTOFFS
from kpe_core.evaluation.results import paper_figures
from kpe_core.evaluation.results.paper_figures import Figures
from kpe_core.evaluation.results.shipped import (
    AUTHORS,
    FIRST,
    HYPERMATCH,
    MODEL_FREE,
    YARDSTICK,
    Condition,
    ShippedResult,
)
from kpe_core.evaluation.statistics import interval
from kpe_core.output.tables import Cell, Table
from kpe_core.probing import layer_paper as jointgl
from kpe_core.probing import saved
from kpe_core.probing.run import Run, read_header
from kpe_core.probing.settings import SweepSettings
from kpe_core.rankers import methods

Results = Mapping[Condition, ShippedResult]
NOT_MEASURED = "Not measured"
_NOT_IMPLEMENTED = "Not run: not implemented here"


@dataclass(frozen=True)
class PaperRow:
    """A method's F1 at each cutoff, as published and as measured here. Either may be missing."""

    name: str
    published: Figures | None
    measured: ShippedResult | None
    note: str = ""


@dataclass(frozen=True)
class PaperTable:
    """One corpus of a paper's table, which prints so many `decimals`."""

    paper: str
    corpus: str
    caption: str
    cutoffs: tuple[int, ...]
    rows: list[PaperRow]
    decimals: int = 2

    def table(self) -> Table:
        """Published and measured side by side."""
        nothing = [None] * len(self.cutoffs)
        rows: list[list[Cell]] = []
        for row in self.rows:
            here: list[Cell] = [*nothing, None, None]
            if result := row.measured:
                here = [*_f1(result, self.cutoffs), "{:.1f} to {:.1f}".format(*result.f1["5"][1:]), result.documents]
            printed = [f"{figure:.{self.decimals}f}" for figure in row.published or ()]
            rows.append([row.name, *(printed or nothing), *here, row.note])
        sides = [f"{side} @{k}" for side in ("Published", "Measured") for k in self.cutoffs]
        header = ["Method", *sides, "95% interval @5", "Documents", "Note"]
        return Table(f"{self.paper}: F1 on {corpus_label(self.corpus)}", self.caption, header, rows)


def corpus_label(corpus: str) -> str:
    """A corpus's name for people."""
    return "KP20k" if corpus == "kp20k-1k" else NAMED_CORPORA[corpus].label


def _f1(result: ShippedResult, cutoffs: tuple[int, ...]) -> list[float]:
    return [result.f1[str(k)][0] for k in cutoffs]


def _joined(figures: list[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def layer_paper(corpus: str, results: Results, sweeps: Path = saved.SHIPPED) -> PaperTable:
    """Its Table 1. JointGL's rows come from the shipped layer sweeps."""
    column = paper_figures.LAYER_PAPER_CORPORA.index(corpus)
    rows = [
        _baseline_row(method, figures[column], corpus, results)
        for method, figures in paper_figures.LAYER_PAPER.items()
        if figures[column] or (method.islower() and any(c.method == method and c.corpus == corpus for c in results))
    ]
    rows += [
        _baseline_row(method, figures[column], corpus, results, f"Published in {source}" if figures[column] else "")
        for method, (source, figures) in paper_figures.SINCE.items()
    ]
    caption = (
        "Baselines are measured under the standard protocol. JointGL is measured under the jointgl protocol, which "
        "credits repeats as its published rows do; its note gives the standard figures, to compare with the baselines."
    )
    if corpus == "duc2001":
        caption += " Its rows are at the default β = 0.1; at β = 0.2 they come within 1.5 of the published ones."
    return PaperTable("Layer paper, Table 1", corpus, caption, CUTOFFS, [*rows, *_jointgl_rows(corpus, sweeps)])


def _baseline_row(method: str, figures: Figures | None, corpus: str, results: Results, source: str = "") -> PaperRow:
    if not method.islower():
        return PaperRow(method, figures, None, _NOT_IMPLEMENTED)
    first = FIRST.get((method, corpus))
    result = results.get(Condition(method, corpus, "standard", first))
    record = methods.METHODS[method]
    notes = [record.stand_in, "Its own package" if record.package else "", source]
    notes += ["Ours. Validation labels chose its recipe"] if method == "unsupervised" else []
    if result is None:
        notes = [
            NOT_MEASURED + (": an encoder pass for every phrase costs too much" if method == "mderank" else ""),
            source,
        ]
    elif first and (yardstick := results.get(Condition(YARDSTICK, corpus, "standard", first))):
        notes += [f"First {first} documents, where {methods.label(YARDSTICK)} has {_joined(_f1(yardstick, CUTOFFS))}"]
    return PaperRow(record.label, figures, result, ". ".join(filter(None, notes)))


def _jointgl_rows(corpus: str, sweeps: Path) -> Iterator[PaperRow]:
    run = next((Run.load(path) for path in sorted(sweeps.glob("*.npz")) if _repeats_paper(path, corpus)), None)
    names = [row.name for row in run.header.rows] if run else []
    for name, figures in jointgl.published(SweepSettings(data=corpus), "jointgl", "none").items():
        if name == methods.label("tfidf"):
            continue
        label = f"JointGL, {name.partition(' (')[0]}"
        if run is None or name not in names:
            yield PaperRow(label, figures, None, NOT_MEASURED)
            continue
        credited, standard = (run.scores(p, "none")[:, names.index(name), 2] for p in ("jointgl", "standard"))
        estimates = zip(CUTOFFS, credited.mean(axis=0), *interval(credited), strict=True)
        result = ShippedResult(documents=len(credited), f1={str(k): list(map(float, rest)) for k, *rest in estimates})
        notes = [f"Standard: {_joined(standard.mean(axis=0).tolist())}"]
        notes += ["Layers chosen on this test set"] if name.startswith("selective") else []
        yield PaperRow(label, figures, result, ". ".join(notes))


def _repeats_paper(path: Path, corpus: str) -> bool:
    settings = read_header(path).settings
    return (jointgl.paper_corpus(settings.data), settings.encoder, settings.first_window) == (corpus, hub.BERT, True)


def hypermatch_paper(corpus: str, results: Results) -> PaperTable:
    """Its Table 3, and the other methods that are measured on that corpus."""
    column = paper_figures.HYPERMATCH_CORPORA.index(corpus)
    printed = {method: figures[column] for method, figures in paper_figures.HYPERMATCH_PAPER.items()}
    ours = "Our model, " + ("trained on other KP20k documents" if corpus == "kp20k-1k" else "no labels of this corpus")

    def row(method: str, note: str = "") -> PaperRow:
        result = results.get(Condition(method, corpus, "present"))
        return PaperRow(methods.label(method), printed.get(method), result, note if result else NOT_MEASURED)

    rows = [row(m) for m in MODEL_FREE]
    rows.append(
        PaperRow("RoBERTa-Ranking-KPE", printed["RoBERTa-Ranking-KPE"], None, "Not run at full size: see the ablations")
    )
    if released := results.get(Condition(AUTHORS, corpus, "present")):
        rows.append(
            PaperRow("HyperMatch, as released", printed["hypermatch"], released, "The authors' own predictions")
        )
    caption = "Measured under the present protocol."
    if corpus == "kp20k-1k":
        caption += " Published on the test split less the documents that the authors' code drops: those of under 20 "
        caption += "or over 300 tokens, or with no label in the text. Measured on a sample of 1,000 of any length."
    rows += [row(method, ours) for method in HYPERMATCH]
    return PaperTable("HyperMatch paper, Table 3", corpus, caption, (5, 10), rows, decimals=1)
