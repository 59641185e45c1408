"""Each term's few likely parents in a list, with what the ball and the words say of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from kpe_core.terms import wording
from kpe_core.terms.placement import Placement

LENGTH = 20
CUES = (
    "near", "expected", "near_among_all", "expected_among_all", "cosine", "expected_cosine", "cosine_below_best",
    "child_radius", "parent_radius", "outward", "parent_fame", "child_fame", "is_root", "has_root",
    *wording.CUES,
)  # fmt: skip
_ROWS_AT_ONCE = 256
_FAME_WEIGHT, _INSIDE_BONUS, _ROOT_BONUS = 0.7, 6.0, 100.0
_NEVER = -1e4


@dataclass(frozen=True, eq=False)
class Shortlist:
    """`parents` is [terms, candidates], and `cues` is [terms, candidates, `CUES`]."""

    parents: Tensor
    cues: Tensor
    root: int | None

    @cached_property
    def among(self) -> Tensor:
        """[terms, k, j]: where a term's candidate j stands on the list of its candidate k."""
        return self._places(self.parents[:, :, None], self.parents[:, None, :])

    @cached_property
    def back(self) -> Tensor:
        """[terms, k]: where a term stands on the list of its own candidate k."""
        return self._places(self.parents, torch.arange(len(self.parents))[:, None])

    def _places(self, child: Tensor, parent: Tensor) -> Tensor:
        """Places in the flattened `parents`; one past the last for a pair that is on no list."""
        count = len(self.parents)
        pairs, order = (torch.arange(count)[:, None] * count + self.parents).flatten().sort()
        wanted = child * count + parent
        at = torch.searchsorted(pairs, wanted).clamp_max(len(pairs) - 1)
        return torch.where(pairs[at] == wanted, order[at], len(pairs))


@torch.no_grad()
def shortlist(terms: Sequence[str], vectors: Tensor, placement: Placement, root: int | None) -> Shortlist:
    """The candidates of two or more terms. The `root`, and terms that are part of a term, are sure of a place."""
    own, expected = placement(vectors)
    words = wording.Wording(terms)
    blocks = torch.arange(len(terms)).split(_ROWS_AT_ONCE)

    def scores_of(rows: Tensor) -> Tensor:
        scores = placement.scores(own[rows], expected[rows], own)
        scores[:, torch.arange(len(rows)), rows] = _NEVER
        return scores

    # A term that many others lean to is a likelier parent of the next.
    fame = torch.stack([scores_of(rows).softmax(dim=2).mean(dim=0).sum(dim=0) for rows in blocks]).sum(dim=0).log1p()
    chosen, placed = [], []
    for rows in blocks:
        scores = scores_of(rows)
        shares = scores.log_softmax(dim=2)
        merit = shares.mean(dim=0) + _FAME_WEIGHT * fame
        for row, child in enumerate(rows.tolist()):
            merit[row, words.inside(child)] += _INSIDE_BONUS
        if root is not None:
            merit[:, root] += _ROOT_BONUS
        best = merit.topk(min(LENGTH, len(terms) - 1)).indices
        cosines = torch.stack([points.directions[rows] @ own.directions.T for points in (own, expected)])
        chosen.append(best)
        placed.append(torch.cat([scores, shares, cosines]).take_along_dim(best[None], dim=2))
    parents, in_ball = torch.cat(chosen), torch.cat(placed, dim=1)
    columns = [
        *in_ball,
        in_ball[4] - in_ball[4].amax(dim=1, keepdim=True),
        own.radii[:, None],
        own.radii[parents],
        own.radii[:, None] - own.radii[parents],
        fame[parents],
        fame[:, None],
        parents == (-1 if root is None else root),
        torch.tensor(root is not None),
    ]
    cues = torch.stack([column.float().expand(parents.shape) for column in columns], dim=2)
    return Shortlist(parents, torch.cat([cues, words.cues(parents)], dim=2), root)
