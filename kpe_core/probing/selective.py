"""Choose the layers of a selective aggregation, never on the documents that it is scored on unless asked to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import PROTOCOLS, Protocol
from kpe_core.probing.layer_paper import paper_corpus
from kpe_core.probing.mixes import PAPERS_DEPTH, PRESETS, Selective
from kpe_core.probing.run import FOLDS, Counts, Run, SweepRow
from kpe_core.probing.settings import SweepSettings, Transform
from kpe_core.rankers.jointgl.ranker import layer_weights

# Mixes [mixes, layers] -> their counts, [documents, transforms, scorers, mixes, protocols, 2, cutoffs].
Count = Callable[[Tensor], Counts]


def planned(settings: SweepSettings, last: int, documents: int) -> list[Selective]:
    """The selective mixes of a sweep, a named corpus's published one among them, each knowing where it is chosen.

    What could not be chosen is refused here, before any encoding.
    """
    published = PRESETS.get(paper_corpus(settings.data) or "") if last == PAPERS_DEPTH else None
    choices = []
    for asked in filter(None, (published, *settings.selective)):
        choice = replace(asked, on=asked.on or ("validation" if settings.validation_corpus else "cross-validation"))
        if max(choice.k, *choice.layers, 0) > last:
            raise KpeError(f"The encoder has {last} layers, too few for {choice.name}. Choose a K of at most {last}.")
        if choice.on == "validation" and not settings.validation_corpus:
            raise KpeError(f"{settings.data} has no validation split. Name one, or choose by cross-validation.")
        if choice.on == "cross-validation" and documents < 2:
            raise KpeError(
                "Cross-validation needs at least 2 labelled documents. Add some, or name a validation corpus."
            )
        choices.append(choice)
    if settings.validation and not settings.heads and not any(choice.on == "validation" for choice in choices):
        raise KpeError(
            "Nothing is chosen on the validation corpus. Ask for the heads or a selective mix (4:0.9), or omit it."
        )
    return list({choice.name: choice for choice in choices}.values())


def choose(
    choice: Selective, test: Run, validation: Run | None, protocol: Protocol, transform: Transform
) -> list[list[int]]:
    """The layers for each fold, best first. Document i is in fold ``i % folds``; there may be just one."""
    run = validation if choice.on == "validation" and validation else test
    f1_at_5 = run.scores(protocol, transform)[:, 1 : run.last + 1, 2, 0]
    if choice.on != "cross-validation":
        return [_best(f1_at_5, choice.k)]
    folds = min(FOLDS, len(run.gold))
    return [_best(f1_at_5[run.scored(protocol) % folds != fold], choice.k) for fold in range(folds)]


def _best(f1: Floats, k: int) -> list[int]:
    """The paper's rule, over [documents, layers 1 to L]. A tie goes to the later layer."""
    totals = f1.sum(axis=0).round(6)
    return sorted(range(1, len(totals) + 1), key=lambda layer: (-totals[layer - 1], -layer))[:k]


def add_rows(run: Run, choices: Sequence[Selective], validation: Run | None, count: Count) -> Run:
    """`run` with a row for each of `choices`, chosen anew by JointGL under each transform and protocol."""
    transforms = run.header.transforms
    chosen = [
        {
            name: {protocol: choose(choice, run, validation, protocol, name) for protocol in PROTOCOLS}
            for name in transforms
        }
        for choice in choices
    ]
    added = np.empty((*run.counts.shape[:3], len(choices), *run.counts.shape[4:]), dtype=np.uint8)
    mixes: dict[tuple[float, ...], int] = {}
    sources = []  # Which transform, row, protocol, fold and distinct mix each count comes from.
    cases = product(enumerate(transforms), enumerate(choices), enumerate(PROTOCOLS))
    for (place, transform), (row, choice), (column, protocol) in cases:
        folds = chosen[row][transform][protocol]
        for fold, layers in enumerate(folds):
            mix = mixes.setdefault(tuple(layer_weights(choice.weights(layers), run.last).tolist()), len(mixes))
            sources.append((place, row, column, slice(fold, None, len(folds)), mix))
    counts = count(torch.tensor(list(mixes)))
    for place, row, column, documents, mix in sources:
        added[documents, place, :, row, column] = counts[documents, place, :, mix, column]
    end = sum(row.kind != "baseline" for row in run.header.rows)
    new = (SweepRow(choice.name, "mix", layers) for choice, layers in zip(choices, chosen, strict=True))
    return replace(
        run,
        header=replace(run.header, rows=(*run.header.rows[:end], *new, *run.header.rows[end:])),
        counts=np.concatenate([run.counts[:, :, :, :end], added, run.counts[:, :, :, end:]], axis=3),
    )
