"""Labelled documents, prepared for training."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import Gold
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.cues import TRAINING_WORDS, Cues, cues_of
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.text.candidates import Candidates, ngrams
from kpe_core.text.words import words_of


@dataclass(frozen=True, eq=False)
class Example:
    """A document's candidates, their cues, and a mask of the phrases that are gold."""

    document: Document
    candidates: Candidates
    cues: Cues | None
    positive: Tensor

    @classmethod
    def of(cls, document: Document, architecture: Architecture, prior: Prior) -> "Example":
        """Prepare the first `TRAINING_WORDS` words of a document."""
        candidates = training_candidates(document, architecture.longest)
        cues = cues_of(candidates, prior) if architecture.cues else None
        return cls(document, candidates, cues, torch.from_numpy(gold_phrases(candidates, document)))

    @property
    def usable(self) -> bool:
        """Whether it has both a positive and a negative phrase."""
        return bool(self.positive.any() and not self.positive.all())


def training_candidates(document: Document, longest: int) -> Candidates:
    """The n-grams of the part of a document that training reads."""
    return ngrams(words_of(document).first(TRAINING_WORDS), longest)


def gold_phrases(candidates: Candidates, document: Document) -> NDArray[np.bool_]:
    """[phrases]: whether each matches one of the document's keyphrases, as the protocols match them."""
    gold = Gold.of(document, "standard")
    spellings = {form: gold.key(form) for form in set(candidates.words.forms)}
    keys = [spellings[form] for form in candidates.words.forms]
    first = np.unique(candidates.phrases, return_index=True)[1]
    ranges = zip(candidates.starts[first].tolist(), candidates.ends[first].tolist(), strict=True)
    return np.array([" ".join(keys[start:end]) in gold.keys for start, end in ranges], dtype=bool)
