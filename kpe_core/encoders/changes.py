"""What fine-tuning changed in an encoder, in the small forms that a checkpoint stores.

Under a layer's name there may be its new ``weight`` or ``bias``; ``steps`` (int8) and ``step_size`` (one a row), whose
product is the weight's difference from the base model's; and ``lora_A`` and ``lora_B``, whose product is added last.
"""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

_STORED_FORMS = ("steps", "step_size", "lora_A", "lora_B")
_MOST_STEPS = 127


def as_steps(layer: str, difference: Tensor) -> dict[str, Tensor]:
    """A matrix's difference in a byte a number. It is small, so this is more exact than the weight in two bytes."""
    size = difference.abs().amax(dim=1, keepdim=True).clamp_min(1e-12) / _MOST_STEPS
    return {f"{layer}.steps": (difference / size).round().to(torch.int8), f"{layer}.step_size": size}


def applied(stored: Mapping[str, Tensor | NDArray[Any]], base: Callable[[str], Tensor]) -> dict[str, Tensor]:
    """The parameters that the `stored` changes replace, given the base model's by name."""
    changes = {name: torch.as_tensor(array) for name, array in stored.items()}
    weights = {name: tensor.float() for name, tensor in changes.items() if not name.endswith(_STORED_FORMS)}
    for layer, _, form in (name.rpartition(".") for name in changes):
        if form == "steps":
            update = changes[f"{layer}.steps"] * changes[f"{layer}.step_size"].float()
        elif form == "lora_A":
            update = changes[f"{layer}.lora_B"].float() @ changes[f"{layer}.lora_A"].float()
        else:
            continue
        weights[f"{layer}.weight"] = weights.get(f"{layer}.weight", base(f"{layer}.weight").detach()) + update
    return weights
