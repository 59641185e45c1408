"""Fit a checkpoint's second stage on labelled documents that its first stage has ranked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import Gold
from kpe_core.rankers.hypermatch.calibration import Calibration, evidence
from kpe_core.rankers.hypermatch.second_stage import LEAD, SHARE, Rescorer, RescoringStep, SecondStage
from kpe_core.rankers.ranking import Ranking, Style
from kpe_core.rankers.selection import Selection, choose
from kpe_core.training.rescoring import POOL, PhrasePool, fit_weights

WHOLE_DOCUMENT_CUES = (SHARE, "pooled score", "first position")
SPECIFIC_TERMS_CUES = (
    *(SHARE, LEAD, "count", "count in a long text", "one word", "three words", "one-word name"),
    *("whole noun phrase", "cut start", "cut end", "free edges", "function word"),
)
_PULL = 0.003
_CALIBRATED = 15  # The length of the lists that a confidence is fitted on.


@dataclass(frozen=True, eq=False)
class LabelledRanking:
    """A labelled document, and its first-stage ranking as a `rescorer`."""

    document: Document
    rescorer: Rescorer[Ranking]

    def right(self, occurrences: Indices) -> NDArray[np.bool_]:
        """Which of `occurrences` are labels."""
        gold, candidates = Gold.of(self.document, "standard"), self.rescorer.first.candidates
        return np.array([gold.key(candidates.text(one)) in gold.keys for one in occurrences], dtype=bool)


Corpora = Sequence[Sequence[LabelledRanking]]


def fit_step(corpora: Corpora, cue_names: Sequence[str]) -> RescoringStep:
    """A step that starts from the first stage's scores. Each corpus counts the same, and twice if given twice."""
    pools = []
    for corpus in corpora:
        for example in corpus:
            first, cues = example.rescorer.first, example.rescorer.cues
            best = first.best[:POOL]
            pools.append(
                PhrasePool(
                    cues=cues,
                    logits=cues.best_logits,
                    phrases=first.candidates.phrases[best],
                    right=example.right(best),
                    weight=1 / len(corpus) / len(corpora),
                )
            )
    return RescoringStep(fit_weights(pools, cue_names, _PULL))


def with_whole_documents(stage: SecondStage, training: Corpora, papers: Corpora) -> SecondStage:
    """`stage`, with a step for whole documents, which is calibrated on `papers`."""
    step = fit_step(training, WHOLE_DOCUMENT_CUES)
    calibration = Calibration.fit(*_listed(replace(stage, whole_document=step), "keywords", papers))
    return replace(stage, whole_document=replace(step, long_calibration=calibration))


def with_specific_terms(stage: SecondStage, training: Corpora, abstracts: Corpora, stories: Corpora) -> SecondStage:
    """`stage`, with a step for the style ``terms``, which is calibrated on `abstracts`.

    Longer `stories` set only the level of a long text's confidences. The first stage has learned from whoever
    labelled them, so they would overstate how much a better score says.
    """
    step = fit_step(training, SPECIFIC_TERMS_CUES)
    stage = replace(stage, specific_terms=step)
    short = Calibration.fit(*_listed(stage, "terms", abstracts))
    long = short.shifted_to(*_listed(stage, "terms", stories))
    return replace(stage, specific_terms=replace(step, calibration=short, long_calibration=long))


def _listed(stage: SecondStage, style: Style, corpora: Corpora) -> tuple[Floats, NDArray[np.bool_]]:
    """The evidence for each phrase that `stage` lists, and which of them are labels."""
    rows, right = [], []
    for example in chain.from_iterable(corpora):
        ranking = example.rescorer.with_stage(stage)(style)
        listed = choose(ranking, Selection(top=_CALIBRATED, style=style))
        rows.append(evidence(ranking, listed, example.rescorer.logit_scale))
        right.append(example.right(listed))
    return np.concatenate(rows), np.concatenate(right)
