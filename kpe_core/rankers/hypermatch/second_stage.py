"""The second stage: small linear models that rescore HyperMatch's phrases from cues of the whole document.

It is a chain of steps. Each adds one named term to every phrase's score:

    logit after = logit before + strength × Σ weight × cue

One cue is the phrase's log share of the softmax before the step, so a step also learns how far to trust the model.
"""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats
from kpe_core.errors import KpeError
from kpe_core.rankers.hypermatch.calibration import Calibration, calibrated
from kpe_core.rankers.hypermatch.full_forms import full_form_changes, full_forms
from kpe_core.rankers.hypermatch.phrase_cues import CUES, PhraseCues
from kpe_core.rankers.hypermatch.prior import Hashes, hashes_of
from kpe_core.rankers.ranking import NO_TERMS_STYLE, STYLES, Ranked, Ranking, Style

WHOLE_DOCUMENT, SPECIFIC_TERMS, CORRECTIONS, FULL_FORM = "whole document", "specific terms", "corrections", "full form"
TERM_MEANINGS = {
    WHOLE_DOCUMENT: "What the second stage adds in a long text, for how early it occurs and how often it scores well.",
    SPECIFIC_TERMS: "What the second stage adds for being a whole, specific term rather than a broad word or a part.",
    CORRECTIONS: "What the second stage adds because of the phrases that were kept, added and rejected.",
    FULL_FORM: "A whole term takes the place of its parts, and a long form takes the place of its abbreviation.",
}
SHARE, LEAD = "share", "lead"  # The cues that depend on the steps before.
_RIVALS = 100
_LEADING = -4.0  # The log share above which a phrase has a lead: about 2% of the softmax.
_ABSTRACT, _PAPER = 700, 2_000  # Words and marks. Between them, the step for whole documents fades in.
_STORY = 300  # From here to `_ABSTRACT`, the confidence of terms changes from an abstract's to a long text's.


@dataclass(frozen=True)
class RescoringStep:
    """The weight of each cue, and the calibration of the scores that result, in a short text and in a long one."""

    weights: Mapping[str, float]
    calibration: Calibration | None = None
    long_calibration: Calibration | None = None

    def change(self, cues: PhraseCues, logits: Floats) -> Floats:
        """[phrases]: what it adds to `logits`."""
        return sum((weight * cue(name, cues, logits) for name, weight in self.weights.items()), np.zeros(len(logits)))


@dataclass(frozen=True, eq=False, kw_only=True)
class SecondStage:
    """The steps that a checkpoint has. `corrections` has one for each style that was refitted.

    `remembered` maps the hashes of corrected phrases to what is added to their logits. It holds no text.
    """

    whole_document: RescoringStep | None = None
    specific_terms: RescoringStep | None = None
    corrections: Mapping[Style, RescoringStep] = field(default_factory=dict)
    remembered: Mapping[int, float] = field(default_factory=dict)

    @property
    def styles(self) -> tuple[Style, ...]:
        """The styles that it can list."""
        return STYLES if self.specific_terms else STYLES[:1]

    def inherited(self) -> "SecondStage":
        """For a model that is trained on from this one. Its first stage learns the corrections itself."""
        return replace(self, corrections={}, remembered={})

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """An array for each weight, named ``step/cue``."""
        steps = {WHOLE_DOCUMENT: self.whole_document, SPECIFIC_TERMS: self.specific_terms}
        steps |= {f"{CORRECTIONS} of {style}": step for style, step in self.corrections.items()}
        arrays: dict[str, NDArray[Any]] = {
            "remembered/hashes": np.array(list(self.remembered), np.uint32),
            "remembered/logits": np.array(list(self.remembered.values()), float),
        }
        for name, step in steps.items():
            if step:
                arrays |= {f"{name}/{cue_name}": np.array([weight]) for cue_name, weight in step.weights.items()}
                calibrations = {"calibration": step.calibration, "paper calibration": step.long_calibration}
                arrays |= {f"{kind}/{name}": np.array(astuple(fit)) for kind, fit in calibrations.items() if fit}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "SecondStage":
        """The inverse of `to_arrays`."""

        def step(name: str) -> RescoringStep | None:
            prefix = f"{name}/"
            weights = {
                key.removeprefix(prefix): float(arrays[key][0]) for key in sorted(arrays) if key.startswith(prefix)
            }
            if weights.keys() - {SHARE, LEAD, *CUES}:
                raise KpeError("The model's second stage reads other cues than this program's. Upgrade to open it.")
            stored = arrays.get(f"calibration/{name}"), arrays.get(f"paper calibration/{name}")
            short, long = (None if array is None else Calibration(*array.tolist()) for array in stored)
            return RescoringStep(weights, short, long) if weights else None

        hashes, logits = arrays["remembered/hashes"].tolist(), arrays["remembered/logits"].tolist()
        return cls(
            whole_document=step(WHOLE_DOCUMENT),
            specific_terms=step(SPECIFIC_TERMS),
            corrections={style: refitted for style in STYLES if (refitted := step(f"{CORRECTIONS} of {style}"))},
            remembered=dict(zip(hashes, logits, strict=True)),
        )


def whole_document_strength(words: int) -> float:
    """0 for a text of an abstract's length, rising smoothly to 1 for a paper."""
    return _faded_in(words, _ABSTRACT, _PAPER)


def _faded_in(words: int, start: int, end: int) -> float:
    return min(1.0, math.log(max(words, start) / start) / math.log(end / start))


def cue(name: str, cues: PhraseCues, logits: Floats) -> Floats:
    """[phrases]: a cue, for a step that starts from `logits`."""
    if name not in (SHARE, LEAD):
        return cues[name]
    shares = logits - _log_total(logits)
    return shares if name == SHARE else np.maximum(shares - _LEADING, 0)


def _log_total(logits: Floats) -> float:
    return float(np.logaddexp.reduce(np.sort(logits)[-_RIVALS:]))


def phrase_hashes(keys: tuple[str, ...]) -> Hashes:
    """What corrected phrases are remembered under."""
    return hashes_of(key.replace(" ", "").lower() for key in keys)


class Rescorer(Generic[Ranked]):
    """One document's `first` ranking, which it rescores in any style without encoding the text again."""

    def __init__(self, first: Ranked, stage: SecondStage, logit_scale: float, calibration: Calibration | None) -> None:
        self.first, self.stage, self.logit_scale, self.calibration = first, stage, logit_scale, calibration
        self._full_forms: dict[Style, list[tuple[int, int]]] = {}

    @cached_property
    def cues(self) -> PhraseCues:
        """The document's cues, which all steps share."""
        return PhraseCues(self.first, self.logit_scale)

    @classmethod
    def of(
        cls, ranking: Ranked, stage: SecondStage, logit_scale: float, calibration: Calibration | None
    ) -> "Rescorer[Ranked]":
        """The first stage of `ranking`, which may have been rescored already, under `stage`."""
        first = ranking.restyle.first if isinstance(ranking.restyle, Rescorer) else ranking
        return cls(first, stage, logit_scale, calibration)

    def with_stage(self, stage: SecondStage) -> "Rescorer[Ranked]":
        """The same document under another second stage."""
        other = Rescorer(self.first, stage, self.logit_scale, self.calibration)
        vars(other).update(cues=self.cues, _full_forms=self._full_forms)
        return other

    def steps(self, style: Style) -> list[tuple[str, RescoringStep, float]]:
        """The name, the weights and the strength of each step that acts on this document."""
        stage = self.stage
        steps = [
            (WHOLE_DOCUMENT, stage.whole_document, whole_document_strength(len(self.first.candidates.words))),
            (SPECIFIC_TERMS, stage.specific_terms, float(style == "terms")),
            (CORRECTIONS, stage.corrections.get(style), 1.0),
        ]
        return [(name, step, strength) for name, step, strength in steps if step and strength]

    def changes(self, style: Style) -> dict[str, Floats]:
        """[phrases] for each step: what it adds to the logits. A phrase that gains share gets more than 0."""
        if style not in self._full_forms:
            self._full_forms[style] = full_forms(self.first, self.cues, style)
        logits, changes = self.cues.best_logits, {}
        steps = {name: (step, strength) for name, step, strength in self.steps(style)}
        for name in (WHOLE_DOCUMENT, SPECIFIC_TERMS, FULL_FORM, CORRECTIONS):  # The user has the last word.
            if name in steps:
                step, strength = steps[name]
                change = strength * step.change(self.cues, logits)
                if name == CORRECTIONS:
                    change += self._remembered()
                changes[name] = change + _log_total(logits) - _log_total(logits + change)
            elif name == FULL_FORM and self._full_forms[style]:
                changes[name] = full_form_changes(self._full_forms[style], logits)
            logits = logits + changes.get(name, 0)
        return changes

    def _remembered(self) -> Floats:
        hashes = phrase_hashes(self.first.candidates.keys).tolist()
        return np.array([self.stage.remembered.get(phrase, 0.0) for phrase in hashes])

    def __call__(self, style: Style) -> Ranked:
        """The ranking in `style`. Its terms still sum to its scores."""
        if style not in self.stage.styles:
            raise KpeError(NO_TERMS_STYLE)
        first = self.first
        changes = self.changes(style) if len(first.candidates) else {}
        terms = {name: change[first.candidates.phrases] / self.logit_scale for name, change in changes.items()}
        scores = sum(terms.values(), first.scores)
        listing = first.listing
        is_paper = WHOLE_DOCUMENT in changes and len(first.candidates.words) >= _PAPER
        if listing == "no repeats" and (is_paper or changes.keys() & {SPECIFIC_TERMS, CORRECTIONS}):
            listing = "no variants"  # Indexers, and the authors of whole papers, list a term beside a narrower one.
        ranking = replace(first, scores=scores, terms={**first.terms, **terms}, listing=listing)
        ranking = replace(ranking, style=style, restyle=self)
        return calibrated(ranking, self._calibration(style), self.logit_scale)

    def _calibration(self, style: Style) -> Calibration | None:
        calibration, words = self.calibration, len(self.first.candidates.words)
        for name, step, strength in self.steps(style):
            calibration = step.calibration or calibration
            if calibration and step.long_calibration:
                share = strength if name == WHOLE_DOCUMENT else _faded_in(words, _STORY, _ABSTRACT)
                calibration = calibration.mixed_with(step.long_calibration, share)
        return calibration


def change_of(ranking: Ranking, occurrence: int) -> str:
    """What the second stage did to a phrase's place among all candidates, and why; empty if it did not move."""
    rescorer = ranking.restyle
    if not isinstance(rescorer, Rescorer):
        return ""
    phrases = ranking.candidates.phrases
    phrase = int(phrases[occurrence])
    before, after = (1 + int(np.argmax(phrases[order] == phrase)) for order in (rescorer.first.best, ranking.best))
    if before == after:
        return ""
    direction = "up" if after < before else "down"
    sentence = f"HyperMatch alone ranks it number {before:,}. The second stage moves it {direction} to {after:,}"
    reasons = _reasons(rescorer, ranking, occurrence, 1 if after < before else -1)
    return f"{sentence}, mostly because {' and '.join(reasons)}." if reasons else f"{sentence}, as other phrases move."


def _reasons(rescorer: Rescorer[Any], ranking: Ranking, occurrence: int, sign: int) -> list[str]:
    """The two cues that push a phrase furthest in the direction of `sign`, beside the phrases at the top."""
    phrases = ranking.candidates.phrases
    phrase, rivals = phrases[occurrence], phrases[np.union1d(rescorer.first.best[:15], ranking.best[:15])]
    pushes: dict[str, float] = {}
    if FULL_FORM in ranking.terms:
        reason = "it is the full form of another phrase" if sign > 0 else "its full form takes its place"
        pushes[reason] = ranking.terms[FULL_FORM][occurrence] * rescorer.logit_scale
    if rescorer.stage.remembered:
        remembered = rescorer.stage.remembered.get(int(phrase_hashes((ranking.candidates.keys[phrase],))[0]), 0.0)
        pushes["it was chosen in a correction" if sign > 0 else "it was rejected in a correction"] = remembered
    for _, step, strength in rescorer.steps(ranking.style):
        for name in sorted(step.weights.keys() & CUES.keys()):
            excess = rescorer.cues[name][phrase] - rescorer.cues[name][rivals].mean()
            if reason := CUES[name].high if excess > 0 else CUES[name].low:
                pushes[reason] = pushes.get(reason, 0) + strength * step.weights[name] * excess
    strongest = sorted(pushes, key=lambda reason: -sign * pushes[reason])[:2]
    return [reason for reason in strongest if sign * pushes[reason] > 0.1]
