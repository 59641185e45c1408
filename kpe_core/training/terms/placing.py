"""The first stage: fine-tune the encoder, so that a term lies near its parent and further from the centre."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from kpe_core.encoders.changes import as_steps
from kpe_core.encoders.phrases import PhraseEncoder
from kpe_core.progress import Progress
from kpe_core.terms.placement import Placement
from kpe_core.training.terms.thesauri import Thesaurus

TERMS_A_BATCH = 160
TERMS_A_WALK = 32
ENCODER_RATE, HEAD_RATE, SCALAR_RATE = 1.5e-4, 1e-3, 1e-2
FROZEN_SHARE = 1 / 3  # Of the layers, from the bottom.
SETTINGS = {"terms_a_batch": TERMS_A_BATCH, "encoder_rate": ENCODER_RATE, "frozen_share": round(FROZEN_SHARE, 2)}
_WARM_UP = 0.04
_RADIUS_MARGIN = 0.25


def fine_tune(
    encoder: PhraseEncoder,
    placement: Placement,
    thesauri: Sequence[Thesaurus],
    *,
    steps: int,
    bfloat16: bool,
    chance: random.Random,
    progress: Progress,
) -> dict[str, Tensor]:
    """Train `encoder` and `placement` in place. Returns the encoder's changes as they are stored."""
    before = {
        name: tensor
        for name, tensor in encoder.weights.items()
        if name.startswith("encoder.layer.") and int(name.split(".")[2]) >= round(FROZEN_SHARE * encoder.layers)
    }
    tuned = {name: tensor.clone().requires_grad_() for name, tensor in before.items()}
    encoder.weights |= tuned
    groups = [
        {"params": list(tuned.values()), "lr": ENCODER_RATE},
        {"params": [tensor for part in placement.children() for tensor in part.parameters()], "lr": HEAD_RATE},
        {"params": list(placement.parameters(recurse=False)), "lr": SCALAR_RATE},
    ]
    optimizer = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps)
    )
    shares = [len(thesaurus.edges) ** 0.45 for thesaurus in thesauri]
    for step in range(steps):
        progress(step, steps, "Placing terms")
        terms, gold = _batch(chance.choices(thesauri, shares)[0], chance)
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            vectors = encoder(terms)
        loss = _loss(placement, vectors.float(), gold)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    changes: dict[str, Tensor] = {}
    for name, tensor in tuned.items():
        after = tensor.detach()
        changes |= as_steps(name.removesuffix(".weight"), after - before[name]) if after.ndim == 2 else {name: after}
    return changes


def _batch(thesaurus: Thesaurus, chance: random.Random) -> tuple[list[str], Tensor]:
    """Terms, and [terms, terms]: whether the column's is a parent of the row's."""
    numbers: dict[str, int] = {}
    for _ in range(TERMS_A_BATCH // 2):
        for term in thesaurus.walk(min(TERMS_A_WALK, TERMS_A_BATCH - len(numbers)), chance):
            numbers.setdefault(term, len(numbers))
        if len(numbers) >= TERMS_A_BATCH - 4:
            break
    gold = torch.zeros(len(numbers), len(numbers), dtype=torch.bool)
    for term, row in numbers.items():
        gold[row, [numbers[parent] for parent in thesaurus.parents[term] if parent in numbers]] = True
    return list(numbers), gold


def _loss(placement: Placement, vectors: Tensor, gold: Tensor) -> Tensor:
    """A softmax over the batch for each of the two scores, and a hinge that keeps a parent inside its child."""
    own, expected = placement(vectors)
    scores = placement.scores(own, expected, own).masked_fill(torch.eye(len(gold), dtype=torch.bool), -1e4)
    finding = -scores.log_softmax(dim=2).masked_fill(~gold, -1e4).logsumexp(dim=2)[:, gold.any(dim=1)].mean()
    outward = (own.radii[:, None] - own.radii[None, :])[gold]
    return finding + 0.5 * functional.softplus(4 * (_RADIUS_MARGIN - outward)).mean()
