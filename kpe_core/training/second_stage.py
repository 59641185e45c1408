"""Fit a checkpoint's second stage on labelled documents that its first stage has ranked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Indices
from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import Gold
from kpe_core.rankers.hypermatch.calibration import Calibration, evidence
from kpe_core.rankers.hypermatch.second_stage import LEAD, SHARE, Rescorer, RescoringStep, SecondStage
from kpe_core.rankers.ranking import Ranking, Style
from kpe_core.rankers.selection import Selection, choose
from kpe_core.training.rescoring import POOL, PhrasePool, fit_weights

WHOLE_DOCUMENT_CUES = (SHARE, "pooled score", "first position", "count in opening", "spread", "one word")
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
    """A step that starts from the first stage's scores. Each corpus counts the same, whatever its size."""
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


def calibrated_step(step: RescoringStep, stage: SecondStage, style: Style, corpora: Corpora) -> RescoringStep:
    """`step`, with the calibration that fits the lists which `stage` gives in `style`."""
    rows, right = [], []
    for example in (example for corpus in corpora for example in corpus):
        ranking = example.rescorer.with_stage(stage)(style)
        listed = choose(ranking, Selection(top=_CALIBRATED, style=style))
        rows.append(evidence(ranking, listed, example.rescorer.logit_scale))
        right.append(example.right(listed))
    return replace(step, calibration=Calibration.fit(np.concatenate(rows), np.concatenate(right)))
