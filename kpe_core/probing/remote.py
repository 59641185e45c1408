"""The encoder pass on Ray. States come back to be cached and scored here, so the scores are those of one process."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray

from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.probing.moments import Moments
from kpe_core.probing.states import Reading, States, encode
from kpe_core.runtime.distributed import ray_map


def _worker(name: str, revision: str | None, device: str | None) -> Callable[[Reading], list[NDArray[Any]]]:
    return partial(_arrays, shared_encoder(name, revision=revision, device=device))


def _arrays(encoder: Encoder, reading: Reading) -> list[NDArray[Any]]:
    states = encode(reading, encoder)
    return [part.numpy() for part in (states.words, states.document, states.moments.sums, states.moments.products)]


def encode_on_ray(
    address: str, device: str | None, encoder: Encoder, readings: Sequence[Reading]
) -> Iterator[tuple[int, States]]:
    """Each reading's position and states, from workers that load `encoder` once each."""
    make_worker = partial(_worker, encoder.name, encoder.revision, device)
    for place, arrays in ray_map(address, make_worker, enumerate(readings)):
        words, document, sums, products = map(torch.tensor, arrays)
        yield place, States(words, document, Moments(len(readings[place].candidates.words), sums, products))
