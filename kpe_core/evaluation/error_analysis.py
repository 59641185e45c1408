"""Where a method loses its points: by document length, by phrase length, and before any ranking."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from kpe_core.evaluation.comparison import Comparison
from kpe_core.evaluation.predictions import Prediction
from kpe_core.evaluation.protocols import Gold, Protocol
from kpe_core.output.tables import Cell, Table

_LENGTH_GROUPS = 4
_LONGEST = 4
LABEL_OUTCOMES = ("Found", "Ranked too low", "Not a candidate", "Absent from the text")


def analysis(comparison: Comparison, k: int) -> list[Table]:
    """The three tables of the error analysis of the top `k`."""
    return [by_document_length(comparison, k), by_phrase_length(comparison, k), ceilings(comparison, k)]


def by_document_length(comparison: Comparison, k: int) -> Table:
    """F1@k in quarters of the documents, from the shortest to the longest."""
    lengths = np.array([len(document.full_text.split()) for document in comparison.documents])
    groups = np.searchsorted(np.quantile(lengths, np.arange(1, _LENGTH_GROUPS) / _LENGTH_GROUPS), lengths)
    rows: list[list[Cell]] = []
    for members in (groups == group for group in np.unique(groups)):
        scores = [float(own.f1(k)[members].mean()) for own in comparison.systems.values()]
        ends = sorted({lengths[members].min(), lengths[members].max()})
        rows.append([" to ".join(f"{end:,}" for end in ends), int(members.sum()), *scores])
    return Table(f"F1@{k} by document length", comparison.caption, ["Words", "Documents", *comparison.systems], rows)


def by_phrase_length(comparison: Comparison, k: int) -> Table:
    """F1 among the top `k` predictions and the gold of each length, pooled over the documents."""
    golds = {document.id: Gold.of(document, comparison.protocol) for document in comparison.documents}
    wanted = Counter(_length(key) for gold in golds.values() for key in gold.keys)
    lengths = sorted(wanted)
    columns = []
    for predictions in comparison.outputs.systems.values():
        keys = [
            (key, gold)
            for id, gold in golds.items()
            for _, key in gold.counted(predictions[id].under(gold.protocol), k)
        ]
        listed = Counter(_length(key) for key, _ in keys)
        hits = Counter(_length(key) for key, gold in keys if key in gold.keys)
        columns.append([200 * hits[length] / (listed[length] + wanted[length]) for length in lengths])
    rows: list[list[Cell]] = [
        [f"{length} or more" if length == _LONGEST else str(length), wanted[length], *scores]
        for length, *scores in zip(lengths, *columns, strict=True)
    ]
    caption = f"{comparison.caption} Pooled over documents; a hyphen parts words wherever it does in matching."
    return Table(f"F1@{k} by phrase length", caption, ["Words", "Gold phrases", *comparison.systems], rows)


def _length(key: str) -> int:
    return min(key.count(" ") + 1, _LONGEST)


def ceilings(comparison: Comparison, k: int) -> Table:
    """What becomes of the gold, and the F1@k of a perfect order of the candidates or of any phrases in the text.

    Where a system's candidates are not known, all that it misses in the text counts as ranked too low.
    """
    protocol: Protocol = "present" if comparison.protocol == "present" else "standard"
    golds = [(item.id, Gold.of(item, protocol), Gold.of(item, "present").keys) for item in comparison.documents]
    rows: list[list[Cell]] = []
    for name, predictions in comparison.outputs.systems.items():
        means: list[Cell] = np.mean(
            [_label_outcomes(gold, here, predictions[id], k) for id, gold, here in golds], 0
        ).tolist()
        if any(prediction.reachable is None for prediction in predictions.values()):
            means[2] = means[5] = None
        rows.append([name, *means])
    header = ["Method", *LABEL_OUTCOMES, f"F1@{k}", "Ceiling of the candidates", "Ceiling of the text"]
    note = " Repeats are not credited here." if comparison.protocol == "jointgl" else ""
    caption = f"{comparison.caption} The first four columns are percent of a document's gold, averaged.{note}"
    return Table(f"Ceilings at {k}", caption, header, rows)


def _label_outcomes(gold: Gold, in_text: frozenset[str], prediction: Prediction, k: int) -> list[float]:
    judged = gold.counted(prediction.phrases, k)
    found = {key for _, key in judged} & gold.keys
    reachable = found | (in_text if prediction.reachable is None else gold.keys.intersection(prediction.reachable))
    nested = [found, reachable, reachable | in_text]
    counts = np.diff([0, *map(len, nested), len(gold.keys)])
    listed = k if gold.protocol == "present" else max(1, len(judged))
    f1 = [2 * hits / (max(hits, listed) + len(gold.keys)) for hits in (min(k, len(keys)) for keys in nested)]
    return [100 * float(share) for share in (*(counts / len(gold.keys)), *f1)]


def gold_spans(text: str, gold: Gold) -> Iterator[tuple[int, int]]:
    """The characters of every occurrence of a gold phrase, matched as the protocol matches."""
    runs = list(re.finditer(r"\S+" if gold.stemmed else r"[^\W_]+", text))
    stems = [gold.key(run.group()) for run in runs]
    sizes = {key.count(" ") + 1 for key in gold.keys}
    for first in range(len(runs)):
        for size in sizes:
            if first + size <= len(runs) and " ".join(stems[first : first + size]) in gold.keys:
                yield runs[first].start(), runs[first + size - 1].end()
