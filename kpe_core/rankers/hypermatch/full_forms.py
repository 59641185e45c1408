"""Phrases that a list should give in another form: a part as its whole term, an abbreviation as its long form."""

import re

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.rankers.hypermatch.phrase_cues import PhraseCues
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates
from kpe_core.text.english.abbreviations import definitions

_CONSIDERED = 300  # Of the model's best phrases.
_NEARLY_ALWAYS = 0.75
_WIDEST_GAP = 2.5  # Logits by which the model may prefer a word to a whole term that occurs twice.
_CONSIDERED_ONCE, _WIDEST_GAP_ONCE = 40, 1.5  # The same limits for a term that occurs once.
_DEMOTION = 2.0  # Logits.
_PRODUCT = re.compile(r"[A-Z][a-z]+ [A-Z][A-Z-]*\d{2}[\w-]*")  # A make and a model number.
_EMPTY_HEADS = frozenset(
    {"use", "usage", "application", "role", "case", "kind", "type", "number", "variety", "concept", "notion"}
    | {"importance", "presence", "effect", "impact", "influence", "problem", "study"}
)


def full_forms(ranking: Ranking, cues: PhraseCues) -> list[tuple[int, int]]:
    """Pairs of a phrase and the phrase to list in its place, both by their numbers."""
    candidates = ranking.candidates
    top = ranking.best[:_CONSIDERED]
    if ranking.fragments is not None:
        top = top[~ranking.fragments[candidates.phrases[top]]]
    top = top[candidates.lengths[top] > 1]
    pairs = [
        pair for find in (_parts_of_terms, _modifiers, _padded_terms) for pair in find(candidates, cues, top.tolist())
    ]
    abbreviations = definitions(candidates).items()
    return pairs + [(a, b) for a, b in abbreviations if ranking.fragments is None or not ranking.fragments[b]]


def _phrases_within(candidates: Candidates, occurrence: int) -> dict[tuple[int, int], int]:
    """The shorter phrases inside an occurrence, by their (start, end)."""
    start, end = candidates.starts[occurrence], candidates.ends[occurrence]
    nearby = range(*np.searchsorted(candidates.starts, [start, end]))
    return {
        (int(candidates.starts[other]), int(candidates.ends[other])): int(candidates.phrases[other])
        for other in nearby
        if other != occurrence and candidates.ends[other] <= end
    }


def _parts_of_terms(candidates: Candidates, cues: PhraseCues, best: list[int]) -> list[tuple[int, int]]:
    """A word that nearly always stands in one longer term. Of several such terms, the model's favourite wins.

    A part of several words is left alone: authors choose "neural network" where the text adds "model" to it.
    """
    wholes: dict[int, int] = {}
    for occurrence in best:
        whole = int(candidates.phrases[occurrence])
        is_product = bool(_PRODUCT.fullmatch(candidates.text(occurrence)))
        if (cues.counts[whole] < 2 and not is_product) or cues["function word"][whole]:
            continue
        widest_gap = 2 * _WIDEST_GAP if is_product or cues.counts[whole] > 2 else _WIDEST_GAP
        for (start, end), part in _phrases_within(candidates, occurrence).items():
            inseparable = cues.counts[whole] >= _NEARLY_ALWAYS * cues.counts[part]
            plausible = cues.best_logits[whole] > cues.best_logits[part] - widest_gap
            if inseparable and plausible and end - start == 1:
                wholes.setdefault(part, whole)
    return list(wholes.items())


def _modifiers(candidates: Candidates, cues: PhraseCues, best: list[int]) -> list[tuple[int, int]]:
    """A word whose only mention qualifies a noun, as in "graphics driver", names nothing by itself."""
    pairs = []
    for occurrence in best[:_CONSIDERED_ONCE]:
        whole, start = int(candidates.phrases[occurrence]), int(candidates.starts[occurrence])
        if cues.counts[whole] > 1 or candidates.lengths[occurrence] != 2 or not cues["whole noun phrase"][whole]:
            continue
        word = _phrases_within(candidates, occurrence).get((start, start + 1))
        if word is None or cues.counts[word] > 1 or not candidates.text(occurrence).islower():
            continue
        if cues.best_logits[whole] > cues.best_logits[word] - _WIDEST_GAP_ONCE:
            pairs.append((word, whole))
    return pairs


def _padded_terms(candidates: Candidates, cues: PhraseCues, best: list[int]) -> list[tuple[int, int]]:
    """A phrase such as "use of online classifiers" is about the classifiers. But "use of force" is one term."""
    pairs = []
    for occurrence in best:
        padded = int(candidates.phrases[occurrence])
        head, link, *rest = [*candidates.keys[padded].split(" "), ""]
        if head in _EMPTY_HEADS and link == "of":
            start, end = int(candidates.starts[occurrence]), int(candidates.ends[occurrence])
            start += 3 if rest[0] in ("the", "a", "an") else 2
            term = _phrases_within(candidates, occurrence).get((start, end))
            if term is not None and (end - start > 1 or cues.counts[term] > 2 * cues.counts[padded]):
                pairs.append((padded, term))
    return pairs


def full_form_changes(pairs: list[tuple[int, int]], logits: Floats) -> Floats:
    """[phrases]: what to add to `logits` so that each full form has the better place of its pair."""
    moved = logits.copy()
    for phrase, full_form in pairs:
        better = max(moved[phrase], moved[full_form])
        moved[phrase] = min(moved[phrase], logits[full_form]) - _DEMOTION
        moved[full_form] = better
    return moved - logits
