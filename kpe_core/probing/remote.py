"""The encoder pass on Ray. States come back to be cached and scored here, so the scores are those of one process."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray

from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.probing.moments import Moments
from kpe_core.probing.states import Reading, States, encode
from kpe_core.runtime.distributed import ray_map


class _Worker:
    def __init__(self, name: str, revision: str | None, device: str | None) -> None:
        self._encoder = shared_encoder(name, revision=revision, device=device)

    def __call__(self, reading: Reading) -> list[NDArray[Any]]:
        states = encode(reading, self._encoder)
        return [part.numpy() for part in (states.words, states.document, states.moments.sums, states.moments.products)]


def encode_on_ray(
    address: str, device: str | None, encoder: Encoder, readings: Sequence[Reading]
) -> Iterator[tuple[int, States]]:
    """Each reading's position and states, from workers that load `encoder` once each."""
    make_worker = partial(_Worker, encoder.name, encoder.revision, device)
    for place, arrays in ray_map(address, make_worker, enumerate(readings)):
        words, document, sums, products = map(torch.tensor, arrays)
        yield place, States(words, document, Moments(len(readings[place].candidates.words), sums, products))
