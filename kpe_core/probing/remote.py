"""The encoder pass on Ray. States come back to be cached and scored here, so the scores are those of one process."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.probing.states import Reading, States, encode
from kpe_core.runtime.distributed import ray_map


def encode_on_ray(
    address: str, device: str | None, encoder: Encoder, readings: Sequence[Reading]
) -> Iterator[tuple[int, States]]:
    """Each reading's position and states, from workers that load `encoder` once each."""
    return ray_map(address, partial(_worker, encoder.name, encoder.revision, device), enumerate(readings))


def _worker(name: str, revision: str | None, device: str | None) -> Callable[[Reading], States]:
    return partial(encode, encoder=shared_encoder(name, revision=revision, device=device))
