"""How well a network in training ranks held-out documents."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from kpe_core.arrays import Floats
from kpe_core.evaluation.protocols import ALL_CUTOFFS, Gold, predictions_of
from kpe_core.rankers.hypermatch.calibration import Calibration, evidence
from kpe_core.rankers.hypermatch.diagnostics import by_distance_alone, rim_share
from kpe_core.rankers.hypermatch.ranker import rank_states
from kpe_core.rankers.selection import Selection, choose, spellings
from kpe_core.training.examples import Example
from kpe_core.training.network import Network

_CALIBRATED = Selection(top=15)
_AT_5 = ALL_CUTOFFS.index(5)


@dataclass(frozen=True, eq=False)
class Validation:
    """Under ``present``, a row a document: `f1` at each of `ALL_CUTOFFS`, F1@5 by distance alone, and the rim share.

    `evidence` has a row for each phrase at the top of a document's list, and `chosen` says which of them are gold.
    """

    f1: Floats
    by_distance: Floats
    rim: Floats
    evidence: Floats
    chosen: NDArray[np.bool_]

    def summary(self) -> dict[str, float]:
        """The means, in percent."""
        return {
            "documents": len(self.f1),
            "f1_at_5": round(float(self.f1[:, _AT_5].mean()), 2),
            "f1_at_10": round(float(self.f1[:, ALL_CUTOFFS.index(10)].mean()), 2),
            "f1_at_5_by_distance": round(float(self.by_distance.mean()), 2),
            "on_rim": round(100 * float(self.rim.mean()), 2),
        }


def calibration_of(results: Collection[Validation]) -> Calibration:
    """The calibration that fits the listed phrases of all the corpora together."""
    rows, chosen = zip(*((result.evidence, result.chosen) for result in results), strict=True)
    return Calibration.fit(np.concatenate(rows), np.concatenate(chosen))


@torch.no_grad()
def validate(network: Network, examples: Sequence[Example]) -> Validation:
    """Score `examples`, each of which has a keyphrase in its text, as extraction would rank them."""
    network.eval()
    head = copy.deepcopy(network.head).cpu()
    f1, by_distance, rim, rows, chosen = [], [], [], [], []
    for example in examples:
        ranking = rank_states(head, example.candidates, example.cues, network.states([example])[0].cpu().numpy())
        gold = Gold.of(example.document, "present")
        f1.append(gold.score(predictions_of(ranking, "present"), ALL_CUTOFFS)[2])
        by_distance.append(gold.score(predictions_of(by_distance_alone(ranking), "present"), (5,))[2, 0])
        rim.append(rim_share(ranking))
        listed = choose(ranking, _CALIBRATED)
        rows.append(evidence(ranking, listed, head.architecture.logit_scale))
        chosen += [gold.key(text) in gold.keys for text in spellings(ranking, listed)]
    network.train()
    return Validation(
        np.array(f1), np.array(by_distance), np.array(rim), np.concatenate(rows), np.array(chosen, dtype=bool)
    )
