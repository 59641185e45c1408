"""Phrases that a list should give in another form: a part as its whole term, an abbreviation as its long form.

Each rule overrides the model, so each is as narrow as its purpose allows. Validation abstracts set the limits.
"""

import re
from collections.abc import Iterator

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.rankers.hypermatch.phrase_cues import PhraseCues
from kpe_core.rankers.ranking import Ranking, Style
from kpe_core.text.candidates import Candidates
from kpe_core.text.english.abbreviations import definitions

_CONSIDERED = 300  # Of the model's best phrases.
_NEARLY_ALWAYS = 0.9
_WIDEST_GAP = 2.0  # Logits by which the model may prefer a word to a whole term that occurs twice.
_WIDEST_GAP_OFTEN = 3.0  # The same limit for a term that occurs more often.
_CONSIDERED_ONCE, _WIDEST_GAP_ONCE = 40, 1.5  # The limits for a term that occurs once.
_MOSTLY, _WIDEST_GAP_PRODUCT = 0.75, 5.0  # The limits for a product's name.
_DEMOTION = 2.0  # Logits.
_MAKE = re.compile(r"[A-Z][a-z]+")
_MODEL_NUMBER = re.compile(r"[A-Z][A-Z-]*\d{2}[\w-]*")
_EMPTY_HEADS = frozenset(
    {"use", "usage", "application", "role", "case", "kind", "type", "number", "variety", "concept", "notion"}
    | {"importance", "presence", "effect", "impact", "influence", "problem", "study"}
)
# A word before one of these names the subject by itself, as in "validation process".
_GENERAL_NOUNS = _EMPTY_HEADS | frozenset(
    {"process", "system", "method", "technique", "approach", "algorithm", "model", "scheme", "framework", "analysis"}
    | {"level", "device", "material", "data", "activity", "practice", "strategy", "sector", "site", "patient"}
)

Pairs = Iterator[tuple[int, int]]


def full_forms(ranking: Ranking, cues: PhraseCues, style: Style) -> list[tuple[int, int]]:
    """Pairs of a phrase and the phrase to list in its place, both by their numbers."""
    candidates = ranking.candidates
    lengths = candidates.lengths
    is_listed = np.ones(len(candidates.keys), dtype=bool) if ranking.fragments is None else ~ranking.fragments
    best = ranking.best[:_CONSIDERED]
    best = best[is_listed[candidates.phrases[best]] & (lengths[best] > 1)]
    is_word = lengths == 1
    word_phrases = np.full(len(candidates.words), -1)
    word_phrases[candidates.starts[is_word]] = candidates.phrases[is_word]
    return [
        *_parts_of_terms(cues, best[lengths[best] == 2], word_phrases),
        *_makes(cues, best[lengths[best] == 2], word_phrases),
        *_modifiers(cues, best[:_CONSIDERED_ONCE], word_phrases),
        *_padded_terms(cues, best[lengths[best] > 2]),
        *((short, long) for short, long in _abbreviations(candidates, style) if is_listed[long]),
    ]


def _parts_of_terms(cues: PhraseCues, pairs_of_words: Indices, word_phrases: Indices) -> Pairs:
    """A word that nearly always stands in one term of two words. Of several such terms, the model's favourite wins.

    `word_phrases` has the phrase that each word is by itself, or -1. A part of several words is left alone: authors
    choose "neural network" where the text adds "model" to it.
    """
    candidates, counts, logits = cues.candidates, cues.counts, cues.best_logits
    replaced = set()
    for occurrence in pairs_of_words[counts[candidates.phrases[pairs_of_words]] > 1].tolist():
        whole = int(candidates.phrases[occurrence])
        widest_gap = _WIDEST_GAP if counts[whole] == 2 else _WIDEST_GAP_OFTEN
        for position in range(candidates.starts[occurrence], candidates.ends[occurrence]):
            part = int(word_phrases[position])
            if part < 0 or part in replaced or counts[whole] < _NEARLY_ALWAYS * counts[part]:
                continue
            if logits[part] - logits[whole] < widest_gap and _is_incomplete(candidates, position, occurrence):
                replaced.add(part)
                yield part, whole


def _is_incomplete(candidates: Candidates, position: int, occurrence: int) -> bool:
    """Whether the word at `position` needs the rest of an occurrence. An acronym or a coined name does not."""
    form = candidates.words.forms[position]
    head = candidates.keys[candidates.phrases[occurrence]].rpartition(" ")[2]
    return form.isalpha() and form[1:].islower() and head.lower() not in _GENERAL_NOUNS


def _makes(cues: PhraseCues, pairs_of_words: Indices, word_phrases: Indices) -> Pairs:
    """A make that nearly always has one model number after it, as in "Sony WH-1000XM5"."""
    candidates, forms = cues.candidates, cues.candidates.words.forms
    starts, wholes = candidates.starts[pairs_of_words].tolist(), candidates.phrases[pairs_of_words].tolist()
    for start, whole in zip(starts, wholes, strict=True):
        if _MODEL_NUMBER.fullmatch(forms[start + 1]) and _MAKE.fullmatch(forms[start]):
            for part in word_phrases[start : start + 2].tolist():
                if part < 0 or cues.counts[whole] < _MOSTLY * cues.counts[part]:
                    continue
                if cues.best_logits[part] - cues.best_logits[whole] < _WIDEST_GAP_PRODUCT:
                    yield part, whole


def _modifiers(cues: PhraseCues, best: Indices, word_phrases: Indices) -> Pairs:
    """A word whose only mention qualifies a noun, as in "graphics driver", names nothing by itself."""
    candidates, counts, logits = cues.candidates, cues.counts, cues.best_logits
    starts, wholes = candidates.starts[best], candidates.phrases[best]
    parts = word_phrases[starts]
    is_only_mention = (candidates.ends[best] - starts == 2) & (parts >= 0) & (counts[parts] == 1)
    is_plausible = logits[parts] - logits[wholes] < _WIDEST_GAP_ONCE
    is_ahead = logits[parts] > logits[wholes]  # Otherwise the list passes over the word anyway.
    for occurrence in best[is_only_mention & is_plausible & is_ahead].tolist():
        start, whole = int(candidates.starts[occurrence]), int(candidates.phrases[occurrence])
        if not candidates.text(occurrence).islower() or not _is_incomplete(candidates, start, occurrence):
            continue
        if cues["whole noun phrase"][whole]:
            yield int(word_phrases[start]), whole


def _padded_terms(cues: PhraseCues, best: Indices) -> Pairs:
    """A phrase such as "use of online classifiers" is about the classifiers. But "use of force" is one term."""
    candidates = cues.candidates
    for occurrence, padded in zip(best.tolist(), candidates.phrases[best].tolist(), strict=True):
        head, _, rest = candidates.keys[padded].partition(" of ")
        if not rest or head not in _EMPTY_HEADS:
            continue
        start, end = candidates.starts[occurrence] + 2, candidates.ends[occurrence]
        if rest.startswith(("the ", "a ", "an ")):
            start += 1
        for term in candidates.phrases[(candidates.starts == start) & (candidates.ends == end)].tolist():
            if end - start > 1 or cues.counts[term] > 2 * cues.counts[padded]:
                yield padded, term


def _abbreviations(candidates: Candidates, style: Style) -> Pairs:
    """Those that the text defines. A symbol that ends in a number, such as "COVID-19" or a gene's, is a name.

    An author whose title has the abbreviation alone uses it as the name too, and mostly chooses it as the keyword.
    """
    for short, long in definitions(candidates).items():
        is_authors_name = _is_in_title(candidates, short) and not _is_in_title(candidates, long)
        if not candidates.keys[short][-1].isdigit() and not (style == "keywords" and is_authors_name):
            yield short, long


def _is_in_title(candidates: Candidates, phrase: int) -> bool:
    """The title is a first sentence that ends its line."""
    words = candidates.words
    end = words.sentences[0][1]
    if end == len(words) or "\n" not in words.text[words.spans[end - 1][1] : words.spans[end][0]]:
        return False
    return bool((candidates.phrases[: np.searchsorted(candidates.starts, end)] == phrase).any())


def full_form_changes(pairs: list[tuple[int, int]], logits: Floats) -> Floats:
    """[phrases]: what to add to `logits` so that each full form has the better place of its pair."""
    moved = logits.copy()
    for phrase, full_form in pairs:
        better = max(moved[phrase], moved[full_form])
        moved[phrase] = min(moved[phrase], logits[full_form]) - _DEMOTION
        moved[full_form] = better
    return moved - logits
