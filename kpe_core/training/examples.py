"""Labelled documents, prepared for training."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kpe_core.arrays import first_places
from kpe_core.documents.document import Document
from kpe_core.encoders.pieces import Window
from kpe_core.evaluation.protocols import Gold
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.cues import Cues, cues_of
from kpe_core.rankers.hypermatch.pipelines import PIPELINES, as_read, candidates_of, pipeline_of
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.text.candidates import Candidates
from kpe_core.text.keys import phrase_key
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import Words, words_of

_GLOSS = re.compile(r"\s\([^()]*\)$")


@dataclass(frozen=True, eq=False)
class Example:
    """A document's windows, its candidates with their cues, and masks of the phrases that are right and wrong.

    `taught` is a teacher's logit for each phrase, if there is a teacher.
    """

    document: Document
    windows: Sequence[Window]
    candidates: Candidates
    cues: Cues | None
    positive: Tensor
    negative: Tensor
    taught: Tensor | None = None

    @classmethod
    def of(
        cls, document: Document, architecture: Architecture, prior: Prior, split: Callable[[Words], Sequence[Window]]
    ) -> "Example":
        """Prepare as much of a document as training reads, or as much of that as `split` puts in windows."""
        words = as_read(words_of(document).first(pipeline_of(architecture).training_words), architecture)
        windows = split(words)
        candidates = candidates_of(words.first(windows[-1].end) if windows else words, architecture)
        cues = cues_of(candidates, prior, architecture.pipeline) if architecture.cues else None
        positive = labelled_phrases(candidates, document, architecture.pipeline)
        negative = ~positive & ~gold_phrases(candidates, document)
        return cls(document, windows, candidates, cues, torch.from_numpy(positive), torch.from_numpy(negative))

    def within(self, window: Window) -> "Example":
        """Only the occurrences in one of its windows, with the cues that the whole document gives them."""
        whole = self.candidates
        kept = np.flatnonzero((whole.starts >= window.start) & (whole.ends <= window.end))
        present = torch.from_numpy(np.bincount(whole.phrases[kept], minlength=len(whole.keys)) > 0)
        return replace(
            self,
            windows=[window],
            candidates=replace(whole, starts=whole.starts[kept], ends=whole.ends[kept], phrases=whole.phrases[kept]),
            cues=self.cues and self.cues.take(kept),
            positive=self.positive & present,
            negative=self.negative & present,
        )

    @property
    def labelled(self) -> bool:
        """Whether it has both a positive and a negative phrase."""
        return bool(self.positive.any() and self.negative.any())

    @property
    def usable(self) -> bool:
        """Whether its labels or a teacher's scores have anything to teach."""
        return self.labelled or (self.taught is not None and bool(self.negative.any()))


def gold_phrases(candidates: Candidates, document: Document) -> NDArray[np.bool_]:
    """[phrases]: whether each matches one of the document's keyphrases, as the protocols match them."""
    gold = Gold.of(document, "standard")
    spellings = {form: gold.key(form) for form in set(candidates.words.forms)}
    keys = [spellings[form] for form in candidates.words.forms]
    first = first_places(candidates.phrases)
    ranges = zip(candidates.starts[first].tolist(), candidates.ends[first].tolist(), strict=True)
    return np.array([" ".join(filter(None, keys[start:end])) in gold.keys for start, end in ranges], dtype=bool)


def labelled_phrases(candidates: Candidates, document: Document, pipeline: int) -> NDArray[np.bool_]:
    """[phrases]: those to teach as right. "Support vector machine (SVM)" counts without its brackets.

    With no tagger to veto verbs, the label "irrigation" must not teach "irrigate", although their stems match.
    """
    if PIPELINES[pipeline].tagged_ngrams or document.tagged is not None:  # Pretagged labels are only stems.
        return gold_phrases(candidates, document)
    language, labels = candidates.words.language, [_GLOSS.sub("", label) for label in document.keyphrases]
    keys = {phrase_key(label, language).replace(" ", "").lower() for label in labels}
    right = np.array([key.replace(" ", "").lower() in keys for key in candidates.keys], dtype=bool)
    if language is not ENGLISH:  # A label in small letters, or cut by itself, can get other lemmas than in the text.
        written = {language.fold(label).replace(" ", "").replace("’", "'") for label in labels}
        forms = list(map(language.fold, candidates.words.forms))
        ranges = zip(candidates.starts.tolist(), candidates.ends.tolist(), strict=True)
        right[candidates.phrases[["".join(forms[start:end]) in written for start, end in ranges]]] = True
    return right
