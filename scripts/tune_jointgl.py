"""Choose the recipe of ``jointgl-tuned`` on Inspec's validation split, or with --test report it on the test split.

First the mix and the transform are chosen under the paper's α, β and λ; then those three, for the best few mixes.
The criterion is F1@10 under the standard protocol.
"""

import argparse
import json
from dataclasses import asdict
from itertools import product

import numpy as np
import torch

from kpe_core.arrays import Floats
from kpe_core.documents.corpora.named import load_named
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.evaluation.protocols import CUTOFFS, PROTOCOLS, measures
from kpe_core.evaluation.statistics import paired_differences
from kpe_core.probing.controls import MULTI_WORD, multi_word_first
from kpe_core.probing.mixes import Weights, sums, written
from kpe_core.probing.moments import Moments
from kpe_core.probing.passes import EncodedCorpus, Tally
from kpe_core.probing.run import Counts
from kpe_core.probing.saved import labelled
from kpe_core.probing.scoring import scores_of
from kpe_core.probing.settings import TRANSFORMS
from kpe_core.probing.states import StateCache
from kpe_core.probing.transforms import rescaling
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.jointgl.ranker import TUNED_RECIPE, Rescaling, layer_weights, tuned_jointgl
from kpe_core.storage.files import write_atomically

STANDARD = PROTOCOLS.index("standard")
AT_10 = CUTOFFS.index(10)
FINALISTS = 3
GRAPHS = [
    PhraseGraph(alpha=alpha, beta=beta, lam=lam)
    for alpha, beta, lam in product((0.5, 1.2, 5.0), (0.0, 0.1, 0.2, 0.3), (0.3, 0.6, 0.9))
]


def open_corpus(name: str, encoder: Encoder) -> EncodedCorpus:
    """A benchmark, read whole."""
    return EncodedCorpus(labelled(load_named(name)), encoder, False, StateCache(encoder))


def f1(corpus: EncodedCorpus, counts: Counts) -> Floats:
    """[documents, ..., protocols, 2, cutoffs] -> [documents, ..., cutoffs], under the standard protocol."""
    gold = corpus.gold[:, STANDARD].reshape(-1, *[1] * (counts.ndim - 3))
    return measures(counts[..., STANDARD, :, :], gold)[..., 2, :]


def choose() -> None:
    """Write the recipe. The test split is not opened."""
    encoder = shared_encoder(hub.BERT)
    corpus, last = open_corpus("inspec.validation", encoder), encoder.layers
    moments = Moments.of(torch.empty(0, last + 1, encoder.width))
    for _, states in corpus.states(""):
        moments += states.moments
    mixes: list[Weights] = [*({layer: 1.0} for layer in range(last + 1)), *sums(last).values()]
    mixes += [{layer: 1.0, last: 1.0} for layer in range(0, last, 2)]
    weights = torch.stack([layer_weights(mix, last) for mix in mixes])
    first = f1(corpus, Tally(corpus, weights, PhraseGraph(), TRANSFORMS, moments).fill("")[:, :, 0]).mean(axis=0)[
        ..., AT_10
    ]
    best = int(first.max(axis=1).argmax())
    transform, finalists = TRANSFORMS[best], np.argsort(-first[best], kind="stable")[:FINALISTS].tolist()
    tallies = (Tally(corpus, weights[finalists], graph, [transform], moments) for graph in GRAPHS)
    second = np.stack([f1(corpus, tally.fill("")[:, 0, 0]).mean(axis=0) for tally in tallies])
    graph, finalist = map(int, np.unravel_index(second[..., AT_10].argmax(), second.shape[:2]))
    mix = finalists[finalist]
    frozen = rescaling(transform, *moments.mixed(weights[mix : mix + 1]))
    recipe = {
        "encoder": encoder.name,
        "revision": encoder.revision,
        "layers": mixes[mix],
        "transform": transform,
        "graph": asdict(GRAPHS[graph]),
        "chosen_on": f"inspec.validation, {len(corpus.documents)} documents, {first.size + second[..., 0].size} trials",
        "validation_f1": dict(zip(CUTOFFS, second[graph, finalist].round(2).tolist(), strict=True)),
        "shift": [float(f"{value:.6g}") for value in frozen.shift[0]],
        "scale": [float(f"{value:.6g}") for value in frozen.scale[0]],
    }
    entries = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in recipe.items())
    write_atomically(TUNED_RECIPE, f"{{\n{entries}\n}}\n")
    print(
        f"Mix {written(mixes[mix])}, {transform}, {GRAPHS[graph]}: {recipe['validation_f1']} on {recipe['chosen_on']}"
    )


def test() -> None:
    """Score the frozen recipe, and test it against the multi-word control and the paper's JointGL."""
    ranker = tuned_jointgl()
    corpus = open_corpus("inspec", ranker.encoder)
    frozen = ranker.rescaling and Rescaling(ranker.rescaling.shift[None], ranker.rescaling.scale[None])
    last = layer_weights(None, ranker.encoder.layers)[None]
    counts = {}
    for index, states in corpus.states(""):
        reading = corpus.readings[index]
        tuned = scores_of(reading, states, ranker.weights[None], [frozen], ranker.graph)[0, 0, 0]
        plain = scores_of(reading, states, last, [None], PhraseGraph())[0, 0, 0]
        counts[index] = corpus.judges[index].count(np.stack([tuned, multi_word_first(reading.candidates), plain]))
    scores = f1(corpus, np.stack([counts[index] for index in sorted(counts)]))
    print(f"inspec, {len(scores)} documents, standard protocol, F1 at {CUTOFFS}")
    print("jointgl-tuned", scores[:, 0].mean(axis=0).round(2))
    tests = paired_differences((scores[:, 0, AT_10], scores[:, other, AT_10]) for other in (1, 2))
    for other, (name, gain) in enumerate(zip((MULTI_WORD, "jointgl"), tests, strict=True), 1):
        outcome = f"{gain.mean:+.2f} ({gain.low:+.2f} to {gain.high:+.2f}), p = {gain.p:.4f} after Holm's correction"
        print(name, scores[:, other].mean(axis=0).round(2), f"the recipe's gain at 10: {outcome}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="report the recipe on the test split, changing nothing")
    test() if parser.parse_args().test else choose()
