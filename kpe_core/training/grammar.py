"""What the tagger teaches a model that will run without it."""

import numpy as np
from numpy.typing import NDArray

from kpe_core.text.candidates import Candidates


def ill_formed(candidates: Candidates) -> NDArray[np.bool_]:
    """[phrases]: those that at every occurrence hold a verb of the sentence, or do not close on a noun.

    Authors choose few phrases, so the labels alone say little of the end of a list, where these would turn up. A wrong
    tag does no harm: a label is never marked down.
    """
    tags, starts, ends = candidates.words.tags, candidates.starts, candidates.ends
    verbs_before = np.cumsum([0, *(tag in ("VB", "VBD", "VBP", "VBZ", "MD") for tag in tags)])
    closes = np.array([tag == "VBG" or not tag.startswith(("VB", "JJ", "RB", "RP", "IN")) for tag in tags], dtype=bool)
    marked = np.ones(len(candidates.keys), dtype=bool)
    marked[candidates.phrases[(verbs_before[ends] == verbs_before[starts]) & closes[ends - 1]]] = False
    return marked
