"""Many short phrases through a BERT encoder at once.

A phrase is some six pieces long. One at a time, the time goes into reading the weights; in a padded batch, into the
padding. Here the pieces of all phrases lie end to end, and only attention sets the phrases apart.

The forward pass is written out here for two reasons. On one thread, transformers' own takes 45 ms for ten phrases,
where this takes 20. Importing it also adds about 7 seconds to every start.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from kpe_core.encoders import changes, hub
from kpe_core.encoders.devices import limit_torch_threads
from kpe_core.errors import KpeError
from kpe_core.progress import Progress, silent

_MOST_PIECES = 32
_PHRASES_A_BATCH = 192


class PhraseEncoder:
    """A BERT model on the CPU that any number of threads may share. `tuned` is a checkpoint's fine-tuned tensors."""

    def __init__(
        self, name: str = hub.MINILM, *, revision: str | None = None, tuned: Mapping[str, Tensor] | None = None
    ) -> None:
        limit_torch_threads()
        folder = hub.fetch(name, revision)
        self._config = json.loads((folder / "config.json").read_bytes())
        if self._config.get("model_type") != "bert" or not (folder / "tokenizer.json").is_file():
            raise KpeError(f"{name} is no BERT model with a tokenizer.json. Choose one such as {hub.MINILM}.")
        stored = safetensors.torch.load_file(folder / "model.safetensors")
        self.weights = {key.removeprefix("bert."): tensor.float() for key, tensor in stored.items()}
        self.weights |= changes.applied(tuned or {}, self.weights.__getitem__)
        self.width: int = self._config["hidden_size"]
        self.layers: int = self._config["num_hidden_layers"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)
        self._tokenizer.encode_special_tokens = True  # A phrase that spells "[SEP]" is only text.

    @property
    def piece_vectors(self) -> NDArray[np.float32]:
        """[pieces of the vocabulary, width]: what the first layer is given, before positions are added."""
        return self.weights["embeddings.word_embeddings.weight"].numpy()

    def pieces(self, phrases: Sequence[str]) -> list[list[int]]:
        """Each phrase's pieces, between the two special ones."""
        texts = [phrase.encode(errors="replace").decode() for phrase in phrases]
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]

    def vectors(self, phrases: Sequence[str], *, progress: Progress = silent) -> Tensor:
        """[phrases, width]: the mean of each phrase's pieces in the last layer."""
        parts = [torch.empty(0, self.width)]
        with torch.no_grad():
            for done in range(0, len(phrases), _PHRASES_A_BATCH):
                progress(done, len(phrases), "Reading the terms")
                parts.append(self(phrases[done : done + _PHRASES_A_BATCH]))
        return torch.cat(parts)

    def __call__(self, phrases: Sequence[str]) -> Tensor:
        """The `vectors` of one batch, with gradients for whichever `weights` ask for them."""
        rows = self.pieces(phrases)
        order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
        runs = [(len(list(run)), length) for length, run in groupby(len(rows[index]) for index in order)]
        ids = torch.tensor([piece for index in order for piece in rows[index]])
        positions = torch.cat([torch.arange(length).repeat(count) for count, length in runs])
        states = (
            self.weights["embeddings.word_embeddings.weight"][ids]
            + self.weights["embeddings.position_embeddings.weight"][positions]
            + self.weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalized(states, "embeddings")
        for layer in range(self.layers):
            states = self._layer(states, runs, f"encoder.layer.{layer}")
        means = torch.cat([run.mean(dim=1) for run in _by_length(states, runs)])
        return means[torch.tensor(order).argsort()]

    def _layer(self, states: Tensor, runs: list[tuple[int, int]], name: str) -> Tensor:
        heads = self._config["num_attention_heads"]
        roles = [
            _by_length(self._linear(states, f"{name}.attention.self.{role}").unflatten(1, (heads, -1)), runs)
            for role in ("query", "key", "value")
        ]
        with torch.autocast("cpu", enabled=False):  # Over so few pieces, bfloat16 is the slower.
            attended = [
                functional.scaled_dot_product_attention(*(role.float().transpose(1, 2) for role in run))
                for run in zip(*roles, strict=True)
            ]
        mixed = torch.cat([run.transpose(1, 2).reshape(-1, self.width) for run in attended])
        states = states + self._linear(mixed, f"{name}.attention.output.dense")
        states = self._normalized(states, f"{name}.attention.output")
        wide = functional.gelu(self._linear(states, f"{name}.intermediate.dense"))
        return self._normalized(states + self._linear(wide, f"{name}.output.dense"), f"{name}.output")

    def _linear(self, states: Tensor, name: str) -> Tensor:
        return functional.linear(states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _normalized(self, states: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(states, [self.width], weight, bias, self._config["layer_norm_eps"])


@cache
def plain_encoder() -> PhraseEncoder:
    """The one copy in this process of MiniLM as it was published."""
    return PhraseEncoder()


def _by_length(states: Tensor, runs: list[tuple[int, int]]) -> list[Tensor]:
    """[pieces, ...] -> for each run of phrases of one length, [phrases, length, ...]"""
    parts = torch.split(states, [count * length for count, length in runs])
    return [torch.unflatten(part, 0, run) for part, run in zip(parts, runs, strict=True)]
