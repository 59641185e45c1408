"""The one scorer: lists of phrases against the labels of a corpus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import CUTOFFS, Evaluation, Gold, Protocol
from kpe_core.text.language import Language


def evaluate(
    documents: Iterable[Document],
    predict: Callable[[Document], Iterable[str]],
    protocol: Protocol,
    cutoffs: Sequence[int] = CUTOFFS,
    *,
    matched_as: Language | None = None,
) -> Evaluation:
    """Score ``predict(document)`` on each document that has gold under `protocol`, in its own language by default."""
    ids, scores, skipped = [], [], 0
    for document in documents:
        gold = Gold.of(replace(document, language=matched_as.code) if matched_as else document, protocol)
        if gold.keys:
            ids.append(document.id)
            scores.append(gold.score(predict(document), cutoffs))
        else:
            skipped += 1
    if not scores:
        lacking = "a keyphrase that occurs in its text" if protocol == "present" else "keyphrases"
        raise KpeError(f"None of the {skipped} documents has {lacking}. Give a corpus with a keyphrases column.")
    return Evaluation(
        protocol=protocol, cutoffs=tuple(cutoffs), ids=tuple(ids), scores=np.stack(scores), skipped=skipped
    )
