"""The second stage: with the encoder fixed, teach the linker on lists of terms that the encoder has not seen."""

import random
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from kpe_core.progress import Progress
from kpe_core.terms.linker import Linker
from kpe_core.terms.placement import Placement
from kpe_core.terms.shortlist import Shortlist, shortlist
from kpe_core.training.terms.lists import TermList

EPOCHS, RATE, DECAY = 6, 4e-3, 0.05
SETTINGS = {"linker_epochs": EPOCHS, "linker_rate": RATE}
Example = tuple[Shortlist, Tensor]


def example(terms: TermList, vectors: Mapping[str, Tensor], placement: Placement) -> Example:
    """The shortlist, and [terms, candidates + 1]: which candidates are right, or that none is."""
    root = None if terms.root is None else terms.terms.index(terms.root)
    listed = shortlist(terms.terms, torch.stack([vectors[term] for term in terms.terms]), placement, root)
    right = torch.tensor(
        [
            [term != terms.root and terms.terms[parent] in terms.gold.parents[term] for parent in row]
            for term, row in zip(terms.terms, listed.parents.tolist(), strict=True)
        ]
    )
    return listed, torch.cat([right, ~right.any(dim=1, keepdim=True)], dim=1)


def fit(examples: Sequence[Example], *, chance: random.Random, progress: Progress) -> Linker:
    """A step a list. Every round is to give the right parents together as much probability as it can."""
    linker = Linker()
    spread, linker.mean = torch.std_mean(torch.cat([listed.cues.flatten(0, 1) for listed, _ in examples]), dim=0)
    linker.spread = spread.clamp_min(0.2)
    order = [each for _ in range(EPOCHS) for each in chance.sample(examples, len(examples))]
    optimizer = torch.optim.AdamW(linker.parameters(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(order))
    for step, (listed, right) in enumerate(order):
        progress(step, len(order), "Linking terms")
        losses = -linker(listed).masked_fill(~right, -1e5).logsumexp(dim=2)
        optimizer.zero_grad()
        (losses.mean() * len(right) ** 0.5).backward()
        optimizer.step()
        schedule.step()
    return linker.eval()
