"""What the second stage adds to a HyperMatch model: F1 against its first stage alone, calibration and time."""

import argparse
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.protocols import PROTOCOLS, Gold, Protocol
from kpe_core.evaluation.statistics import paired_difference, with_interval
from kpe_core.rankers import methods
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.ranker import HyperMatch
from kpe_core.rankers.hypermatch.second_stage import Rescorer, SecondStage
from kpe_core.rankers.ranking import STYLES, Ranking, Style
from kpe_core.rankers.selection import Selection, choose, spellings
from kpe_core.text.words import words_of
from kpe_core.training.corrections import CorrectedDocument, refit

_BINS = 10
Ranked = tuple[Document, Rescorer[Ranking]]


def listed(ranking: Ranking) -> tuple[list[str], Floats]:
    """Enough phrases to fill a top ten, as they are shown, and their confidences."""
    occurrences = choose(ranking, Selection(top=15, style=ranking.style))
    return spellings(ranking, occurrences), ranking.confidence(occurrences) if ranking.confidence else np.zeros(0)


def calibration_error(confidences: Floats, right: Floats) -> float:
    """The expected calibration error, in ten bins of equal width."""
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights=confidences - right)).sum() / len(bins))


def row(documents: Iterable[Ranked], style: Style, protocol: Protocol, cutoff: int) -> str:
    """The documents, F1 before and after, the paired gain, the calibration error, and the stage's CPU time."""
    f1, seconds = [], 0.0
    judged: list[tuple[float, bool]] = []
    for document, rescorer in documents:
        gold = Gold.of(document, protocol)
        if gold.keys:
            start = time.process_time()
            ranking = rescorer(style)
            seconds += time.process_time() - start
            phrases, confidences = listed(ranking)
            f1.append([gold.score(each, (cutoff,))[2, 0] for each in (listed(rescorer.first)[0], phrases)])
            judged += zip(confidences[:10], (gold.key(phrase) in gold.keys for phrase in phrases), strict=False)
    before, after = np.array(f1).T
    gain = paired_difference(after, before)
    error = calibration_error(*np.array(judged).T)
    return (
        f"{len(f1)} documents: {before.mean():.1f} -> {after.mean():.1f}, "
        f"{with_interval(gain.mean, gain.low, gain.high, signed=True)}; calibration error {error:.3f}; "
        f"second stage {1000 * seconds / len(f1):.2f} ms a document"
    )


def corrected_by_labels(checkpoint: Checkpoint, documents: Sequence[Ranked]) -> SecondStage:
    """The stage that results if a user rejects each listed phrase that is no label, and adds the missing labels."""
    corrected = []
    for document, rescorer in documents:
        ranking, gold = rescorer("keywords"), Gold.of(document, "standard")
        shown = listed(ranking)[0][:10]
        kept = tuple(phrase for phrase in shown if gold.key(phrase) in gold.keys)
        added = tuple(label for label in document.keyphrases if gold.key(label) not in map(gold.key, kept))
        corrected.append(CorrectedDocument(ranking, kept, added, tuple(one for one in shown if one not in kept)))
    return refit(checkpoint, corrected, "keywords")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--method", default=methods.ENGLISH_MODEL)
    parser.add_argument("--style", choices=STYLES, default=STYLES[0])
    parser.add_argument("--protocol", choices=PROTOCOLS, default="standard")
    parser.add_argument("--cutoff", type=int, default=10)
    parser.add_argument("--limit", type=int, help="score only the first documents")
    parser.add_argument("--correct", metavar="CORPUS", help="first learn from ten corrected documents of this corpus")
    arguments = parser.parse_args()
    if (folder := methods.checkpoint_folder(arguments.method)) is None:
        parser.error(f"{arguments.method} is no HyperMatch model.")
    checkpoint = Checkpoint.load(folder)
    model = HyperMatch(replace(checkpoint, second_stage=None), precision="int8")
    times: list[float] = []

    def ranked(corpus: str, stage: SecondStage) -> Iterator[Ranked]:
        for document in load_corpus(corpus):
            start = time.process_time()
            first: Ranking = model.rank(words_of(document))
            times.append(time.process_time() - start)
            yield document, Rescorer(first, stage, checkpoint.architecture.logit_scale, checkpoint.calibration)

    stage = checkpoint.second_stage or SecondStage()
    if arguments.correct:
        stage = corrected_by_labels(checkpoint, list(islice(ranked(arguments.correct, stage), 10)))
    for corpus in arguments.corpora:
        times.clear()
        documents = islice(ranked(corpus, stage), arguments.limit)
        print(f"{corpus}: {row(documents, arguments.style, arguments.protocol, arguments.cutoff)}", end="")
        print(f", first stage {1000 * np.mean(times):.0f} ms")


if __name__ == "__main__":
    main()
