"""Search layers, heads and mixes of scorers for the method ``unsupervised``, on validation corpora only.

Terms are added one at a time: each time the one, with a positive weight, that most improves a logistic regression on
whether a candidate is a keyphrase. It prints F1@5, 10 and 15 under the standard protocol as it goes.
"""

import argparse
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.evaluation.protocols import CUTOFFS
from kpe_core.probing.judge import Judge
from kpe_core.probing.saved import labelled
from kpe_core.rankers.baselines.phrases import first_occurrences
from kpe_core.rankers.unsupervised.ranker import RECIPE
from kpe_core.rankers.unsupervised.terms import PLAIN, Terms, every_term
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.storage.files import write_atomically
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.text.words import words_of


@dataclass(frozen=True, eq=False)
class Scored:
    """A corpus: `terms` [terms, documents, phrases], padded where `real` is false; `right`; and `gold` [documents]."""

    terms: Floats
    real: NDArray[np.bool_]
    right: NDArray[np.bool_]
    gold: Floats

    @classmethod
    def of(cls, documents: Sequence[Document], encoder: Encoder) -> "Scored":
        """Every term of every document that has a candidate."""
        names, own = every_term(encoder), []
        cache = Cache("states", "terms", encoder.fingerprint, names, PIPELINE_VERSION)
        for document in documents:
            words, windows = encoder.read(words_of(document), False)
            if len(candidates := noun_phrases(words)):
                if not (content := cache.get(key := digest(document.full_text))):
                    cache.put(key, content := Terms(encoder, windows, candidates, names).standardized().tobytes())
                judge = Judge(document, candidates)
                terms = np.frombuffer(content).reshape(len(names), -1)
                own.append((terms, judge.right[0, first_occurrences(candidates)], judge.gold[0]))
        sizes = np.array([len(right) for _, right, _ in own])
        real = np.arange(max(sizes.max(), CUTOFFS[-1])) < sizes[:, None]
        scored = cls(np.zeros((len(names), *real.shape)), real, real.copy(), np.array([gold for *_, gold in own]))
        scored.terms[:, real] = np.concatenate([terms for terms, *_ in own], axis=1)
        scored.right[real] = np.concatenate([right for _, right, _ in own])
        return scored

    def f1(self, weights: dict[int, float]) -> Floats:
        """[cutoffs]. Two phrases with the same stems both count here, which is rare."""
        scores = np.where(self.real, sum(weight * self.terms[term] for term, weight in weights.items()), -np.inf)
        hits = np.take_along_axis(self.right, np.argsort(-scores, axis=1)[:, : CUTOFFS[-1]], axis=1).cumsum(axis=1)
        listed = np.minimum(self.real.sum(axis=1, keepdims=True), CUTOFFS)
        return np.asarray((200 * hits[:, np.array(CUTOFFS) - 1] / (listed + self.gold[:, None])).mean(axis=0))


def search(corpora: Sequence[Scored], names: Sequence[str], offered: Collection[str], most: int) -> dict[int, float]:
    """The weight of each chosen term. A document's share of keyphrases is given, since only the order in it counts."""
    terms = np.concatenate([own.terms[:, own.real] for own in corpora], axis=1)
    right = np.concatenate([own.right[own.real] for own in corpora])
    sizes = np.concatenate([own.real.sum(axis=1) for own in corpora])
    hits = np.concatenate([own.right.sum(axis=1) for own in corpora])
    odds = np.log((hits + 0.5) / (sizes - hits + 0.5)).repeat(sizes)

    def fitted(chosen: list[int]) -> tuple[float, dict[int, float]]:
        rows = np.column_stack([*terms[chosen], odds])
        model = LogisticRegression(solver="newton-cholesky").fit(rows, right)
        logits, weights = model.decision_function(rows), model.coef_[0, :-1].round(2).tolist()
        loss = (np.logaddexp(0, logits) - right * logits).sum() if min(weights) > 0 else np.inf
        return loss, dict(zip(chosen, weights, strict=True))

    best: dict[int, float] = {}
    for _ in range(most):
        others = (term for term, name in enumerate(names) if name in offered and term not in best)
        loss, grown = min((fitted([*best, term]) for term in others), key=itemgetter(0), default=(np.inf, best))
        if loss == np.inf:
            break
        best = grown
        print({names[term]: weight for term, weight in best.items()}, *(own.f1(best).round(2) for own in corpora))
    return best


def main() -> None:
    """Print the search, and with ``--write`` ship its result."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", metavar="DATA", help="validation corpora")
    parser.add_argument("--encoder", default=hub.MINILM)
    parser.add_argument("--terms", type=int, default=7, help="the most that are mixed")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    encoder = shared_encoder(arguments.encoder, attention=True)
    corpora = {PurePath(name).name: Scored.of(labelled(load_corpus(name)), encoder) for name in arguments.data}
    names = every_term(encoder)
    search(list(corpora.values()), names, PLAIN, arguments.terms)  # A control: how far the terms without a model go.
    weights = search(list(corpora.values()), names, names, arguments.terms)
    recipe = {
        "encoder": encoder.name,
        "revision": encoder.revision,
        "weights": {names[term]: weight for term, weight in weights.items()},
        "chosen_on": {name: len(corpus.gold) for name, corpus in corpora.items()},
        "terms_tried": len(names),
    }
    if arguments.write:
        write_atomically(RECIPE, json.dumps(recipe, indent=2) + "\n")


if __name__ == "__main__":
    main()
