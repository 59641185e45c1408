"""What a phrase is called in a controlled vocabulary."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class TermMatch:
    """The preferred `term`, the vocabulary's `label` that was matched, and the concept's `id` if it has one.

    A `match` by label or by variant has the `confidence` 1. One by meaning has the chance that it is right.
    """

    term: str
    match: Literal["label", "variant", "meaning"]
    confidence: float
    label: str
    id: str | None = None
