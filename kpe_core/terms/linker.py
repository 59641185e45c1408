"""From a shortlist to the probability of each parent, and of none.

A pair of terms is not judged alone. After a first round, each pair is judged again in the light of what the other
terms chose: a parent that the neighbours chose gains, and a likely sibling, grandparent or child loses.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from kpe_core.terms.shortlist import CUES, Shortlist

_WIDTH = 48
_ROUNDS = 3
_CONTEXT = 11
_COSINE, _HEAD = CUES.index("cosine"), CUES.index("longest_head")
_SHORT, LONG = 50, 200  # Terms in a list.
_HEAD_BONUS = 1.0  # In a field that the encoder does not know, words are a better guide than training made them seem.
_ROOT_PENALTY = 1.0  # Without it, a named root takes the terms of its own narrower ones, and the tree is flat.


class Linker(nn.Module):
    """`mean` and `spread` bring the cues to one scale."""

    mean: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(len(CUES)))
        self.register_buffer("spread", torch.ones(len(CUES)))
        self.pair = nn.Linear(len(CUES), _WIDTH)
        self.context = nn.Linear(_CONTEXT, _WIDTH, bias=False)
        self.judge = nn.Sequential(nn.ReLU(), nn.Linear(_WIDTH, _WIDTH // 2), nn.ReLU(), nn.Linear(_WIDTH // 2, 1))
        self.direct = nn.Linear(len(CUES), 1)

    def forward(self, shortlist: Shortlist) -> Tensor:
        """Each round's log-probabilities, [rounds, terms, candidates + 1]. The last column is "no parent"."""
        cues = (shortlist.cues - self.mean) / self.spread
        pairs, direct = self.pair(cues), self.direct(cues)
        rounds: list[Tensor] = []
        for _ in range(_ROUNDS):
            hidden = pairs + self.context(_context(shortlist, rounds[-1].detach().exp())) if rounds else pairs
            scores = (self.judge(hidden) + direct).squeeze(2)
            if shortlist.root is not None:
                scores = scores.index_fill(0, torch.tensor(shortlist.root), -1e4)
            rounds.append(functional.pad(scores, (0, 1)).log_softmax(dim=1))
        return torch.stack(rounds)


class Linkers(nn.Module):
    """One linker for `short` lists, in which many terms have no parent, and one for `long`. Between, both count."""

    def __init__(self, short: Linker | None = None, long: Linker | None = None) -> None:
        super().__init__()
        self.short, self.long = short or Linker(), long or Linker()

    def forward(self, shortlist: Shortlist) -> Tensor:
        """[terms, candidates]: the chance of each parent."""
        share = min(1.0, max(0.0, math.log(LONG / len(shortlist.parents)) / math.log(LONG / _SHORT)))
        is_root = shortlist.parents == (-1 if shortlist.root is None else shortlist.root)
        bonus = functional.pad(_HEAD_BONUS * shortlist.cues[:, :, _HEAD] - _ROOT_PENALTY * is_root, (0, 1))
        weighed = ((share, self.short), (1 - share, self.long))
        parts = [weight * (linker(shortlist)[-1] + bonus).softmax(dim=1) for weight, linker in weighed if weight]
        return torch.stack(parts).sum(dim=0)[:, :-1]


def _context(shortlist: Shortlist, beliefs: Tensor) -> Tensor:
    """[terms, candidates, `_CONTEXT`]: what the last round makes of each pair."""
    parents, chances, rootless = shortlist.parents, beliefs[:, :-1], beliefs[:, -1]
    listed = functional.pad(chances.flatten(), (0, 1))
    among = listed[shortlist.among]
    children = torch.zeros(len(parents)).index_add(0, parents.flatten(), chances.flatten())
    likeness = (10 * shortlist.cues[:, :, _COSINE]).softmax(dim=1)
    columns = [
        torch.ones(1),
        (children[parents] - chances).clamp_min(0).log1p(),
        children[:, None].log1p(),
        listed[shortlist.back],
        (chances[:, :, None] * among).sum(dim=1),  # It is the parent of the term's parent.
        (chances[:, None, :] * among).sum(dim=2),  # It shares the term's parent.
        (likeness[:, :, None] * among).sum(dim=1),  # The term's neighbours chose it.
        among.sum(dim=1).log1p(),
        rootless[parents],
        rootless.mean(),
        chances,
    ]
    return 2 * torch.stack([column.expand(parents.shape) for column in columns], dim=2)
