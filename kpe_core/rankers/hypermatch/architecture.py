"""The settings that shape a HyperMatch head, and the paper's variants of them."""

import math
from dataclasses import dataclass

from kpe_core.errors import KpeError


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The head's shape. The paper's symbols are in the comments."""

    rank: int = 256  # d_h
    word_width: int = 256  # The output of W_a; 0 keeps the encoder's width, as the paper does.
    longest: int = 5  # N
    curvature: float = 1.0  # c; 0 is EuclideanMatch.
    relevance: float = 0.5  # λ; 0 leaves out the distance.
    mixing: bool = True  # Off, only the last layer is read.
    scaled: bool = True  # Layer norm on the states, and tangent vectors times 2/√d_h.
    relu: bool = True
    cues: bool = True  # Counts, positions and the phrase prior join each n-gram's tangent vector.
    pipeline: int = 1  # The version of the text pipeline, which decides the words, the candidates and the cues.
    edges: bool = False  # One convolution for every length: of the first word, the last word and the mean.
    last_layer_lead: float = 0.0  # If above 0, Eq. 11 has a bias for each layer, and the last one's starts here.
    sharpness: float = 1.0  # Above 1, shorter distances tell phrases apart, so the worst keep off the rim.
    listing_rules: bool = True  # Off, every candidate is listed in the order of the scores.

    def __post_init__(self) -> None:
        if self.rank < 1 or self.longest < 1 or self.word_width < 0:
            raise KpeError("The rank and the longest phrase must be at least 1, and the word width at least 0.")
        if not (self.curvature >= 0 and 0 <= self.relevance <= 1):
            raise KpeError("The curvature must be at least 0, and the relevance weight from 0 to 1.")
        if self.pipeline not in (1, 2, 3):
            raise KpeError(f"This version has no text pipeline {self.pipeline}. Choose 1, 2 or 3, or upgrade.")

    @property
    def logit_scale(self) -> float:
        """What makes logits of scores. Eq. 17 shrinks them by √d_h, which would leave a softmax flat."""
        return self.sharpness * math.sqrt(self.rank)
