"""Sums over words from which the mean and deviation of any mix of layers follow."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Moments:
    """Over `count` words: `sums` is [layers, width], and `products` is [pairs of layers a <= b, width]."""

    count: int
    sums: Tensor
    products: Tensor

    @classmethod
    def of(cls, words: Tensor) -> "Moments":
        """The moments of [words, layers, width]."""
        by_dimension = words.permute(2, 1, 0).contiguous()
        first, second = torch.triu_indices(words.shape[1], words.shape[1])
        products = (by_dimension @ by_dimension.mT)[:, first, second].T.contiguous()
        return cls(len(words), words.sum(dim=0), products)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.count + other.count, self.sums.double() + other.sums, self.products.double() + other.products
        )

    def mixed(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """Each dimension's mean and deviation, [mixes, width], under `weights` [mixes, layers]."""
        weights = weights.double()
        first, second = torch.triu_indices(weights.shape[1], weights.shape[1])
        pairs = weights[:, first] * weights[:, second] * torch.where(first == second, 1, 2)
        mean = weights @ self.sums.double() / max(self.count, 1)
        variance = pairs @ self.products.double() / max(self.count, 1) - mean**2
        return mean.float(), variance.clamp_min(0).sqrt().float()
