"""The encoder pass on Ray. States come back to be cached and scored here, so the scores are those of one process."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from kpe_core.corpus.on_ray import ray_map
from kpe_core.encoders.encoder import Encoder
from kpe_core.probing.models import open_model
from kpe_core.probing.states import Reading, States, encode


def encode_on_ray(
    address: str, name: str, device: str | None, encoder: Encoder, readings: Sequence[Reading]
) -> Iterator[tuple[int, States]]:
    """Each reading's position and states, from workers that load the model `name` once each."""
    return ray_map(address, partial(_worker, name, device, encoder.attention), enumerate(readings))


def _worker(name: str, device: str | None, attention: bool) -> Callable[[Reading], States]:
    return partial(encode, encoder=open_model(name, device=device, attention=attention))
