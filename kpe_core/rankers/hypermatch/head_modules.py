"""The head's functions in PyTorch: the reference, and what the graphs are exported from."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kpe_core.encoders import graph_cache
from kpe_core.encoders.export import export
from kpe_core.geometry import ball
from kpe_core.rankers.hypermatch.cues import CUE_NAMES, TAG_PLACES
from kpe_core.rankers.hypermatch.model import Head

_TOLERANCE = 2e-3


class _HeadModule(nn.Module):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head, self.c = head, head.architecture.curvature
        self.training = head.training  # The exporter leaves every part in the mode that the whole had.


class _Mix(_HeadModule):
    def forward(self, states: Tensor) -> tuple[Tensor, ...]:
        """A window's words, [words, layers, width] -> their vectors, their α, and their sums for Eq. 16."""
        words, weights = self.head.mix_layers(states)
        return words, weights, ball.klein_sums(self.head.word_points(words), c=self.c)


class _Match(_HeadModule):
    def forward(
        self, words: Tensor, starts: Tensor, lengths: Tensor, sums: Tensor, values: Tensor, tags: Tensor
    ) -> tuple[Tensor, ...]:
        """Occurrences among `words`, with their cues -> Eq. 17's two terms, their points, and the document's."""
        document = ball.midpoint_of_sums(sums, torch.float32, c=self.c)
        match = self.head.match(self.head.phrase_points(words, starts, lengths, values, tags), document)
        return match.relevance, match.linear, match.phrases, document


class _Directions(_HeadModule):
    def forward(self, document: Tensor, points: Tensor) -> tuple[Tensor, ...]:
        """The tangent vectors at the document that lead to `points`."""
        return (ball.logmap(document, points, c=self.c),)


def array_functions(head: Head) -> list[Callable[..., list[NDArray[Any]]]]:
    """The three modules, as functions of NumPy arrays."""
    return [partial(_called, kind(head)) for kind in (_Mix, _Match, _Directions)]


@torch.no_grad()
def _called(module: nn.Module, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
    return [output.numpy() for output in module(*map(torch.from_numpy, arrays))]


def export_graphs(head: Head, keys: list[str]) -> None:
    """Cache each module's graph under its key."""
    modules = _Mix(head), _Match(head), _Directions(head)
    for key, module, *inputs in zip(keys, modules, _inputs(head, 9), _inputs(head, 40), strict=True):
        with graph_cache.caching(key, {}) as path:
            export(module, inputs[0], inputs[1], path, _TOLERANCE)


@torch.no_grad()
def _inputs(head: Head, size: int) -> list[tuple[Tensor, ...]]:
    """Something for each module to read, with `size` occurrences."""
    shape, random = head.architecture, torch.Generator().manual_seed(size)
    states = torch.randn(size + shape.longest, head.layers, head.width, generator=random)
    words, _, sums = _Mix(head)(states)
    values = torch.rand(size, len(CUE_NAMES[shape.pipeline]), generator=random)
    tags = torch.randint(9, (size, TAG_PLACES), generator=random)
    occurrences = words, torch.arange(size), torch.arange(size) % shape.longest + 1, sums, values, tags
    *_, points, document = _Match(head)(*occurrences)
    return [(states,), occurrences, (document, points)]
