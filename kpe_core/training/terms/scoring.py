"""Edge F1, as in TExEval-2: an edge is right if the gold has the same child and parent, and not a further ancestor."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import torch
from torch import Tensor

from kpe_core.terms.forest import forest
from kpe_core.terms.hierarchy import likely_parents
from kpe_core.terms.model import TermModel
from kpe_core.terms.wording import Wording
from kpe_core.training.terms.lists import TermList


def edge_f1(terms: TermList, parents: Sequence[int]) -> float:
    """In percent. `parents` numbers each term's parent, with -1 for none."""
    edges = {(term, terms.terms[parent]) for term, parent in zip(terms.terms, parents, strict=True) if parent >= 0}
    return 200 * len(edges.intersection(terms.gold.edges)) / (len(edges) + len(terms.gold.edges))


def head_word_f1(lists: Sequence[TermList]) -> float:
    """The mean over `lists` for the rule that gives "coral reef" the parent "reef", if that is a term."""
    return fmean(edge_f1(terms, Wording(terms.terms).heads) for terms in lists)


def model_f1(
    model: TermModel, lists: Sequence[TermList], vectors: Mapping[str, Tensor], cuts: Sequence[float]
) -> list[float]:
    """The mean over `lists` at each least confidence of `cuts`."""
    scores = []
    for terms in lists:
        root = None if terms.root is None else terms.terms.index(terms.root)
        likely = likely_parents(model, terms.terms, torch.stack([vectors[term] for term in terms.terms]), root)
        scores.append([edge_f1(terms, forest(*likely, cut)[0].tolist()) for cut in cuts])
    return [fmean(column) for column in zip(*scores, strict=True)]
