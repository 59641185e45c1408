"""Labelled documents, prepared for training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.encoders.pieces import Window
from kpe_core.evaluation.protocols import Gold
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.cues import TRAINING_WORDS, Cues, cues_of
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.text.candidates import Candidates, ngrams
from kpe_core.text.words import Words, words_of


@dataclass(frozen=True, eq=False)
class Example:
    """A document's windows, its candidates with their cues, and a mask of the phrases that are gold."""

    document: Document
    windows: Sequence[Window]
    candidates: Candidates
    cues: Cues | None
    positive: Tensor

    @classmethod
    def of(
        cls,
        document: Document,
        architecture: Architecture,
        prior: Prior,
        split: Callable[[Words], Sequence[Window]] | None = None,
    ) -> "Example":
        """Prepare the first `TRAINING_WORDS` words of a document, or as many of them as `split` puts in windows."""
        words = words_of(document).first(TRAINING_WORDS)
        windows = split(words) if split else ()
        candidates = ngrams(words.first(windows[-1].end) if windows else words, architecture.longest)
        cues = cues_of(candidates, prior) if architecture.cues else None
        return cls(document, windows, candidates, cues, torch.from_numpy(gold_phrases(candidates, document)))

    @property
    def usable(self) -> bool:
        """Whether it has both a positive and a negative phrase."""
        return bool(self.positive.any() and not self.positive.all())


def gold_phrases(candidates: Candidates, document: Document) -> NDArray[np.bool_]:
    """[phrases]: whether each matches one of the document's keyphrases, as the protocols match them."""
    gold = Gold.of(document, "standard")
    spellings = {form: gold.key(form) for form in set(candidates.words.forms)}
    keys = [spellings[form] for form in candidates.words.forms]
    first = np.unique(candidates.phrases, return_index=True)[1]
    ranges = zip(candidates.starts[first].tolist(), candidates.ends[first].tolist(), strict=True)
    return np.array([" ".join(keys[start:end]) in gold.keys for start, end in ranges], dtype=bool)
