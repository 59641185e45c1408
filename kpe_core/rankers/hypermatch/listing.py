"""Which of a HyperMatch model's scored phrases a list passes over."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Indices
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.calibration import log_shares
from kpe_core.rankers.hypermatch.pipelines import pipeline_of
from kpe_core.rankers.ranking import Ranked, Ranking
from kpe_core.text.candidates import Candidates, fragments
from kpe_core.text.english.grammar import dated, ill_formed

_COMPARED = 40
_SURE = 0.05  # With this share of the softmax, a phrase is listed whatever the tagger makes of it.


def with_listing_rules(ranking: Ranked, architecture: Architecture) -> Ranked:
    """Labels say little of the end of a list, where verbs would turn up. So there, the tagger has the last word."""
    candidates, best = ranking.candidates, ranking.best
    if not architecture.listing_rules:
        return replace(ranking, listing="all")
    if pipeline_of(architecture).tagged_ngrams or not len(candidates):
        return replace(ranking, fragments=fragments(candidates))
    passed_over = unlike_terms(candidates, architecture)
    sure = best[log_shares(ranking, best, architecture.logit_scale) >= math.log(_SURE)]
    passed_over[candidates.phrases[sure]] = False
    passed_over |= dated(candidates)
    if pipeline_of(architecture).any_language:
        passed_over[_mere_parts(ranking, passed_over, architecture.logit_scale)] = True
    return replace(ranking, fragments=passed_over, listing="no repeats")


def _mere_parts(ranking: Ranking, passed_over: NDArray[np.bool_], logit_scale: float) -> Indices:
    """Phrases that only occur inside one that is at least half as likely, as "intelligenza" may in its phrase."""
    candidates, top = ranking.candidates, ranking.best[:_COMPARED]
    phrases, logits = candidates.phrases[top], ranking.scores[top] * logit_scale
    firsts = np.array([candidates.occurrences(phrase)[0] for phrase in phrases])
    starts, ends, counts = candidates.starts[firsts], candidates.ends[firsts], np.bincount(candidates.phrases)[phrases]
    inside = (starts[:, None] >= starts) & (ends[:, None] <= ends) & (phrases[:, None] != phrases)
    rival = (counts[:, None] == counts) & (logits > logits[:, None] - math.log(2)) & ~passed_over[phrases]
    parts: Indices = phrases[(inside & rival).any(axis=1)]
    return parts


def unlike_terms(candidates: Candidates, architecture: Architecture) -> NDArray[np.bool_]:
    """[phrases]: those that are nowhere a noun phrase; or, with no tagger, that always have a stop word at an edge."""
    if not pipeline_of(architecture).any_language:
        return ill_formed(candidates)
    words = candidates.words
    content = ~np.array(list(map(words.language.is_function_word, words.forms)), dtype=bool)
    marked = np.ones(len(candidates.keys), dtype=bool)
    marked[candidates.phrases[content[candidates.starts] & content[candidates.ends - 1]]] = False
    return marked
