"""HyperMatch models side by side, for docs/results/keyphrases.md.

    KPE_DATA=... python -m benchmarks.models hypermatch hypermatch-small --data journals-en.validation@300 ...

Each is compared with hypermatch-roberta on the same documents, under the ``present`` protocol. Predictions are cached.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.predictions import predict
from kpe_core.evaluation.protocols import Gold
from kpe_core.evaluation.statistics import paired_difference, with_interval
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.output.tables import markdown_table
from kpe_core.plotting.style import GREY, colour
from kpe_core.progress import progress_bar
from kpe_core.training.labels import LabelCount

TO_BEAT = "hypermatch-roberta"
_LISTED, _BINS = 10, 10


@dataclass(frozen=True, eq=False)
class Scores:
    """`f1` is [documents, 3]: at 5, at 10, and at 5 by distance alone. The last two have an entry a listed phrase."""

    f1: Floats
    on_rim: float
    reachable: float
    confidence: Floats
    chosen: NDArray[np.bool_]

    @classmethod
    def of(cls, method: str, documents: Sequence[Document]) -> "Scores":
        """A method's scores on documents that each have a label in their text."""
        with progress_bar() as progress:
            predictions = predict(ExtractionRequest(method=method), documents, progress=progress)
        pairs = [(Gold.of(document, "present"), predictions[document.id]) for document in documents]
        listed = [
            (confidence, gold.key(phrase) in gold.keys)
            for gold, own in pairs
            for phrase, confidence in zip(own.phrases[:_LISTED], own.confidences or (), strict=False)
        ]
        f1 = [
            [*gold.score(own.phrases, (5, 10))[2], gold.score(own.by_distance or (), (5,))[2, 0]] for gold, own in pairs
        ]
        reached = sum(len(gold.keys.intersection(own.reachable or ())) for gold, own in pairs)
        return cls(
            np.array(f1),
            100 * float(np.mean([own.on_rim or 0 for _, own in pairs])),
            100 * reached / sum(len(gold.keys) for gold, _ in pairs),
            np.array([confidence for confidence, _ in listed]),
            np.array([chosen for _, chosen in listed], dtype=bool),
        )

    def bins(self) -> Floats:
        """[bins with a phrase, 3]: the number of phrases, their mean confidence, and the share that authors chose."""
        places = np.minimum(self.confidence * _BINS, _BINS - 1).astype(int)
        masks = [places == place for place in np.unique(places)]
        return np.array([[mask.sum(), self.confidence[mask].mean(), self.chosen[mask].mean()] for mask in masks])

    def calibration_error(self) -> str:
        """The expected calibration error of the top ten, in ten bins of equal width."""
        if not len(self.confidence):
            return ""
        count, said, seen = self.bins().T
        return f"{np.average(abs(said - seen), weights=count):.3f}"


def reliability_plot(scores: dict[str, Scores], path: Path) -> None:
    """One model's confidence against how often it is right, a line a corpus. A bin needs 15 phrases to be drawn."""
    figure = Figure(figsize=(4.6, 4.2), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel="Confidence", ylabel="Share that are labels")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    for index, (corpus, own) in enumerate(scores.items()):
        count, said, seen = own.bins().T
        axes.plot(said[count >= 15], seen[count >= 15], "o-", color=colour(index), markersize=4, label=corpus)
    axes.legend(frameon=False, fontsize=8)
    figure.savefig(path, dpi=130)


def main() -> None:
    """Print a row for each corpus and model."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="+", help="methods or checkpoints")
    parser.add_argument("--data", nargs="+", required=True, help="corpora; DATA@500 is the first 500 documents")
    parser.add_argument("--against", default=TO_BEAT, help=f"the model to compare with (default {TO_BEAT})")
    parser.add_argument("--plot", type=Path, help="write the first model's reliability plot there")
    arguments = parser.parse_args()
    rows, plotted = [], {}
    for name in arguments.data:
        source, _, first = name.partition("@")
        documents = LabelCount.of(load_corpus(source)[: int(first) if first else None]).usable
        corpus = Path(source).name.removesuffix(".jsonl")
        scores = {method: Scores.of(method, documents) for method in (*arguments.methods, arguments.against)}
        plotted[corpus] = scores[arguments.methods[0]]
        for method, own in scores.items():
            gap = paired_difference(own.f1[:, 0], scores[arguments.against].f1[:, 0])
            change = "" if method == arguments.against else with_interval(gap.mean, gap.low, gap.high, signed=True)
            at_5, at_10, by_distance = (f"{f1:.1f}" for f1 in own.f1.mean(axis=0))
            geometry = [by_distance, f"{own.on_rim:.1f}", f"{own.reachable:.1f}", own.calibration_error()]
            rows.append([corpus, len(documents), Path(method).name, at_5, change, at_10, *geometry])
    header = ["Corpus", "Documents", "Model", "F1@5", "Change", "F1@10", "F1@5 by distance", "On the rim, %"]
    print(markdown_table([*header, "Labels that are candidates, %", "Calibration error"], rows))
    if arguments.plot:
        reliability_plot(plotted, arguments.plot)


if __name__ == "__main__":
    main()
