"""Refit a model's second stage from the lists that a user has corrected. It takes seconds, and encodes nothing."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from kpe_core.arrays import Indices
from kpe_core.errors import KpeError
from kpe_core.evaluation.statistics import interval
from kpe_core.notices import warn
from kpe_core.rankers import methods
from kpe_core.rankers.guidance import among
from kpe_core.rankers.hypermatch.calibration import Calibration, evidence
from kpe_core.rankers.hypermatch.checkpoint import CONFIG, Checkpoint
from kpe_core.rankers.hypermatch.phrase_cues import CUES
from kpe_core.rankers.hypermatch.second_stage import LEAD, SHARE, Rescorer, RescoringStep, SecondStage, phrase_hashes
from kpe_core.rankers.ranking import Ranking, Style
from kpe_core.rankers.selection import Selection, choose
from kpe_core.training.rescoring import POOL, PhrasePool, fit_weights

FEWEST_DOCUMENTS = 5
_FOLDS = 5
_PULL = 1.0
_UNSEEN = 0.3  # A phrase that the user never saw may be right, so it is a weaker rival than a rejected one.
_REJECTED, _CHOSEN = -3.0, 0.5  # What one correction adds to the phrase's logit in other documents.


@dataclass(frozen=True, eq=False)
class CorrectedDocument:
    """A document's `ranking`, and the phrases that the user `kept` in its list, `added` to it and `rejected`."""

    ranking: Ranking
    kept: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()


@dataclass(frozen=True)
class CorrectionReport:
    """F1@10 in percent against the corrected lists, by cross-validation, and the 95% interval of the gain.

    F1 counts a phrase that the user never saw as wrong, so it favours the lists that they saw. The counts do not:
    `rejected` and `added` are each the number of such phrases, and how many the cross-validated top tens get right.
    """

    documents: int
    before: float
    after: float
    low: float
    high: float
    rejected: tuple[int, int]
    added: tuple[int, int]

    @property
    def summary(self) -> str:
        """The report in a few sentences."""
        if self.low > 0:
            verdict = "The corrections help."
        elif self.high < 0:
            verdict = "That is worse, although it counts newly listed phrases, which you have not judged, as wrong."
        else:
            verdict = "That is no clear change. More corrected documents may show one."
        return (
            f"Scored on each of your {self.documents} documents without its own corrections, F1@10 goes from "
            f"{self.before:.1f} to {self.after:.1f} (a change of {self.low:+.1f} to {self.high:+.1f}, with 95% "
            f"confidence). {verdict} Those lists drop {self.rejected[1]} of the {self.rejected[0]} phrases that you "
            f"rejected, and find {self.added[1]} of the {self.added[0]} that you added."
        )


class _Judged:
    """A corrected document, with its phrases by their numbers. `labels` counts the absent right ones too."""

    def __init__(self, document: CorrectedDocument, checkpoint: Checkpoint) -> None:
        stage = (checkpoint.second_stage or SecondStage()).inherited()
        scale = checkpoint.architecture.logit_scale
        self.rescorer = Rescorer.of(document.ranking, stage, scale, checkpoint.calibration)
        first = self.rescorer.first
        self.kept, self.added, self.rejected = (
            first.candidates.phrases[among(first, tuple(phrases))[0]]
            for phrases in (document.kept, document.added, document.rejected)
        )
        self.right = np.setdiff1d(np.union1d(self.kept, self.added), self.rejected)
        self.labels = len({*document.kept, *document.added})

    def pool(self, style: Style) -> PhrasePool:
        """The best phrases and the judged ones."""
        logits = sum(self.rescorer.changes(style).values(), self.rescorer.cues.best_logits)
        judged = np.union1d(self.right, self.rejected)
        phrases = np.union1d(np.argsort(-logits)[:POOL], judged)
        rivalry = np.where(np.isin(phrases, judged), 1.0, _UNSEEN)
        right = np.isin(phrases, self.right)
        return PhrasePool(cues=self.rescorer.cues, logits=logits, phrases=phrases, right=right, rivalry=rivalry)

    def hashes(self, phrases: Indices) -> list[int]:
        """What `phrases` are remembered under."""
        keys = self.rescorer.first.candidates.keys
        return list(phrase_hashes(tuple(keys[phrase] for phrase in phrases)).tolist())

    def top_ten(self, stage: SecondStage, style: Style) -> Indices:
        """The phrases that `stage` lists."""
        ranking = self.rescorer.with_stage(stage)(style)
        return ranking.candidates.phrases[choose(ranking, Selection(style=style))]

    def f1(self, listed: Indices) -> float:
        """The F1 of a list, in percent."""
        return 200 * int(np.isin(listed, self.right).sum()) / max(1, len(listed) + self.labels)


def learn_corrections(
    method: str, documents: Sequence[CorrectedDocument], folder: Path, style: Style = "keywords"
) -> CorrectionReport:
    """Save in `folder` the model `method` with the corrections, and say how much they help in `style`.

    Every style is refitted. These corrections replace any that `method` had learned, so give all of them.
    """
    method, documents = _of_one_model(method, documents)
    source = methods.checkpoint_folder(method)
    if source is None:
        raise KpeError(f"{methods.label(method)} cannot learn from corrections. Choose a HyperMatch model.")
    if (folder / CONFIG).exists() and "corrections" not in Checkpoint.load(folder).record:
        raise KpeError(f"There is already a model called {folder.name}. Choose another name.")
    checkpoint = Checkpoint.load(source)
    stage, report = refit(checkpoint, documents, style)
    record = {**checkpoint.record, "corrections": asdict(report)}
    replace(checkpoint, second_stage=stage, record=record).save(folder)
    return report


def _of_one_model(method: str, documents: Sequence[CorrectedDocument]) -> tuple[str, list[CorrectedDocument]]:
    """The model that ranked most of the documents, and those documents."""
    words = [document.ranking.candidates.words for document in documents]
    models = [methods.for_language(method, text.misread or text.language) for text in words]
    model = max(models, key=models.count, default=methods.ENGLISH_MODEL)
    if others := len(models) - models.count(model):
        warn(f"Corrected documents that are left out, because {methods.label(model)} did not rank them: {others}.")
    return model, [document for document, used in zip(documents, models, strict=True) if used == model]


def refit(
    checkpoint: Checkpoint, documents: Sequence[CorrectedDocument], style: Style
) -> tuple[SecondStage, CorrectionReport]:
    """The checkpoint's second stage with the corrections, and their cross-validated effect in `style`."""
    judged = [_Judged(document, checkpoint) for document in documents if len(document.ranking.candidates)]
    judged = [document for document in judged if len(document.right) or len(document.rejected)]
    if len(judged) < FEWEST_DOCUMENTS:
        raise KpeError(
            f"Learning takes {FEWEST_DOCUMENTS} corrected documents, and there are {len(judged)}. "
            "Reject or add phrases in a few more."
        )
    stage = _fitted(judged, judged[0].rescorer.stage.styles)
    calibrated = {
        name: replace(step, calibration=_calibration(judged, stage, name)) for name, step in stage.corrections.items()
    }
    return replace(stage, corrections=calibrated), _cross_validated(judged, style)


def _cross_validated(documents: Sequence[_Judged], style: Style) -> CorrectionReport:
    before, after = [], []
    dropped = recovered = 0
    for fold in range(_FOLDS):
        stage = _fitted([document for index, document in enumerate(documents) if index % _FOLDS != fold], [style])
        for document in documents[fold::_FOLDS]:
            listed = document.top_ten(stage, style)
            before.append(document.f1(document.top_ten(document.rescorer.stage, style)))
            after.append(document.f1(listed))
            dropped += len(np.setdiff1d(document.rejected, listed))
            recovered += len(np.intersect1d(document.added, listed))
    low, high = interval(np.array(after) - np.array(before))
    return CorrectionReport(
        documents=len(documents),
        before=round(float(np.mean(before)), 1),
        after=round(float(np.mean(after)), 1),
        low=round(float(low), 1),
        high=round(float(high), 1),
        rejected=(sum(len(document.rejected) for document in documents), dropped),
        added=(sum(len(document.added) for document in documents), recovered),
    )


def _fitted(documents: Sequence[_Judged], styles: Sequence[Style]) -> SecondStage:
    """A taste for more or less specific terms is the likeliest, so a few documents suffice to learn that one."""
    stage = documents[0].rescorer.stage
    direction = stage.specific_terms.weights if stage.specific_terms else None
    steps = {}
    for style in styles:
        pools = [document.pool(style) for document in documents]
        steps[style] = RescoringStep(fit_weights(pools, [SHARE, LEAD, *CUES], _PULL, direction))
    return replace(stage, corrections=steps, remembered=_remembered(documents))


def _remembered(documents: Sequence[_Judged]) -> dict[int, float]:
    """What to add to each corrected phrase's logit. It grows with the square root of the number of corrections."""
    rejected = Counter(key for document in documents for key in document.hashes(document.rejected))
    right = Counter(key for document in documents for key in document.hashes(document.right))
    added = {key for document in documents for key in document.hashes(document.added)}
    remembered = {key: _CHOSEN * math.sqrt(right[key]) for key in sorted(added)}
    for key, count in rejected.items():
        remembered[key] = _REJECTED * math.sqrt(count) * count / (count + right[key])
    return remembered


def _calibration(documents: Sequence[_Judged], stage: SecondStage, style: Style) -> Calibration:
    """The chance that the user keeps a listed phrase.

    Added phrases are left out, since they were judged only because they are right. So is each phrase's own
    correction, which would tell the answer.
    """
    rows, kept = [], []
    for document in documents:
        ranking = document.rescorer.with_stage(replace(stage, remembered={}))(style)
        phrases = ranking.candidates.phrases[ranking.best]
        shown = np.isin(phrases, np.union1d(document.kept, document.rejected))
        rows.append(evidence(ranking, ranking.best[shown], document.rescorer.logit_scale))
        kept.append(np.isin(phrases[shown], document.right))
    return Calibration.fit(np.concatenate(rows), np.concatenate(kept))
