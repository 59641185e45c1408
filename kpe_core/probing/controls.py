"""The baselines on a sweep's chart: two controls with no model, and TF-IDF, all on JointGL's own candidates.

TF-IDF here is the plain sum of a phrase's word weights, so that all saved runs share one baseline.
"""

from typing import cast

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.probing.judge import Judge
from kpe_core.probing.run import Counts
from kpe_core.rankers.baselines.tfidf import TfIdf
from kpe_core.rankers.methods import load_ranker
from kpe_core.text.candidates import Candidates

READING_ORDER = "control: document order"
MULTI_WORD = "control: multi-word first"
BASELINES = (READING_ORDER, MULTI_WORD, "TF-IDF")


def reading_order(candidates: Candidates) -> Floats:
    """Earlier is better. This is also JointGL's position weight alone."""
    return -np.arange(len(candidates), dtype=np.float64)


def multi_word_first(candidates: Candidates) -> Floats:
    """Phrases of two words or more in reading order, and then the single words."""
    return reading_order(candidates) + len(candidates) * (candidates.lengths > 1)


def baseline_counts(candidates: Candidates, judge: Judge) -> Counts:
    """[baselines, protocols, 2, cutoffs]. The controls list every occurrence, as JointGL does; TF-IDF does not."""
    controls = judge.count(np.stack([reading_order(candidates), multi_word_first(candidates)]))
    tf_idf = cast(TfIdf, load_ranker("tfidf")).word_sums(candidates)
    return np.concatenate([controls, judge.count(tf_idf[None], lists_repeats=False)])
