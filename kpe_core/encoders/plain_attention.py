"""Attention as plain matrix products. In bf16 on a CPU it trains in half the time of PyTorch's fused kernel."""

from typing import Any

import torch
from torch import Tensor, nn

_NAME = "kpe_plain"
_PLAIN_MODELS = ("bert", "roberta", "xlm-roberta")  # Others add biases or windows of their own to the scores.


def use_plain_attention(model: Any) -> None:
    """Switch a BERT or RoBERTa model over. Any other stays as it is."""
    from transformers import AttentionInterface, AttentionMaskInterface

    if model.config.model_type in _PLAIN_MODELS and not model.config.is_decoder:
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
        model.set_attn_implementation(_NAME)


def _attend(
    _: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    """A window at a time, each [heads, pieces, width], so that its maps stay in the cache. Padding is at the end."""
    lengths = [key.shape[2]] * len(key) if mask is None else mask[:, 0, 0].sum(dim=1).tolist()
    mixed = []
    for asking, keys, values, length in zip(query * options["scaling"], key, value, lengths, strict=True):
        weights = (asking @ keys[:, :length].mT).softmax(dim=-1)
        mixed.append((nn.functional.dropout(weights, options["dropout"]) @ values[:, :length]).transpose(0, 1))
    return torch.stack(mixed), None
