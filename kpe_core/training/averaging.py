"""A running average of the weights, which is less noisy than those of any one step."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import nn

_RECENT_SHARE = 0.15  # Early in a run the average reaches back no further, or it would be mostly of bad weights.


class Average:
    """An exponential average of `weights` over about `horizon` steps. With a horizon of 0 it is the weights."""

    def __init__(self, weights: Mapping[str, nn.Parameter], horizon: int) -> None:
        self._weights, self._horizon = weights, horizon
        self.tensors = {name: weight.detach().clone() for name, weight in weights.items() if horizon}

    @torch.no_grad()
    def update(self, steps_done: int) -> None:
        """Take in the weights as they are now."""
        for name, mean in self.tensors.items():
            mean.lerp_(self._weights[name], 1 / max(1, min(self._horizon, _RECENT_SHARE * steps_done)))

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Within the block, the network has the average for its weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for name, mean in self.tensors.items():
            weight = self._weights[name]
            weight.data, mean.data = mean.data, weight.data
