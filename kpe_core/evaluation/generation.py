"""The protocol of the keyphrase-generation papers, as One2Set's scorer has it (Ye et al. 2021).

Labels and predictions are each split into those whose stems occur in the text and those that do not. Precision and
recall are averaged over the documents, and F1 is the harmonic mean of the two averages. A list shorter than k counts
as padded with wrong phrases. @M scores the whole list that the system chose to give.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import MEASURES, Gold

CUTOFFS = ("5", "10", "M")


class GeneratedLists(NamedTuple):
    """A system's `ranked` phrases for a document, and those that it has `chosen` to give when it is not asked for k."""

    document: Document
    ranked: Sequence[str]
    chosen: Sequence[str]


def generation_scores(lists: Iterable[GeneratedLists]) -> dict[str, Any]:
    """For ``present`` and ``absent`` labels, the scores over ``all`` documents and over those ``with_labels``.

    The papers average over all, so a document without a label of the kind counts as 0.
    """
    rows: dict[str, list[Any]] = {"present": [], "absent": []}
    for document, ranked, chosen in lists:
        gold = Gold.of(document, "standard")
        text = f" {gold.key(document.full_text)} "
        for kind, scores in rows.items() if gold.keys else ():
            wanted = kind == "present"
            labels, best, given = (
                [key for key in dict.fromkeys(keys) if key and (f" {key} " in text) == wanted]
                for keys in (gold.keys, map(gold.key, ranked), map(gold.key, chosen))
            )
            hits = np.array([len(set(labels).intersection(keys)) for keys in (best[:5], best[:10], given)])
            scores.append((hits / [5, 10, max(1, len(given))], hits / max(1, len(labels)), bool(labels)))
    if not rows["present"]:
        raise KpeError("No document has keyphrases. Give a corpus with a keyphrases column.")
    return {
        kind: {"all": _averages(scores), "with_labels": _averages([row for row in scores if row[2]])}
        for kind, scores in rows.items()
    }


def _averages(rows: Sequence[Any]) -> dict[str, Any]:
    precision, recall = (sum((row[part] for row in rows), np.zeros(3)) / max(1, len(rows)) for part in (0, 1))
    f1 = 2 * precision * recall / (precision + recall).clip(1e-12)
    percents = (dict(zip(CUTOFFS, (100 * values).round(2).tolist(), strict=True)) for values in (precision, recall, f1))
    return {"documents": len(rows), **dict(zip(MEASURES, percents, strict=True))}
