"""Everything that decides a training run, its presets, and the paper's variants."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.rankers.hypermatch.architecture import Architecture

CHOICES = {
    "tuning": ("frozen", "lora", "full"),
    "loss": ("softmax", "triplet", "classifier"),
    "precision": ("no", "auto", "bf16", "fp16"),
}


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """A run's settings; ``kpe train --help`` explains each. A run starts from `ADAPTATION` or one of the `PRESETS`.

    The defaults here leave every refinement off, which is how a stored run that does not name one was trained.
    """

    encoder: str = hub.ROBERTA
    depth: int = 8
    tuning: str = "frozen"
    tuned_layers: int = 0
    lora_rank: int = 8
    first_window: bool = False
    architecture: Architecture = field(default_factory=Architecture)
    loss: str = "softmax"
    margin: float = 1.0  # δ
    distance_loss: float = 0.3
    epochs: int = 3
    batch_size: int = 8
    learning_rate: float = 1e-3
    encoder_learning_rate: float = 5e-5
    warmup: float = 0.1
    weight_decay: float = 0.05
    dropout: float = 0.2
    validate_every: int = 0
    patience: int = 3
    seed: int = 0
    precision: str = "no"
    encoder_dropout: bool = True
    like_lengths: bool = False
    joined: float = 0.0
    averaging: int = 0
    grammar_margin: float = 0.0
    distillation: float = 0.5
    first_step: int = 0
    balance: int = 0
    one_window: bool = False
    without_prior: float = 0.0
    teacher_alone: bool = False

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise KpeError(f"There is no {name} {getattr(self, name)!r}. Choose from: {', '.join(choices)}.")
        for name, value in vars(self).items():
            lowest = 1 if name in ("epochs", "batch_size", "lora_rank") else 0
            if isinstance(value, int | float) and not value >= lowest:
                raise KpeError(f"The setting {name} is {value}. Choose {lowest} or more.")
        if max(self.warmup, self.joined, self.distillation, self.without_prior) > 1 or self.dropout >= 1:
            raise KpeError("Warm-up, dropout, joined, distillation and without-prior are shares. Choose them below 1.")

    def changed(self, changes: Mapping[str, Any]) -> "TrainingSettings":
        """A copy with other values for some of its own, or its architecture's, fields."""
        shape = {item.name for item in fields(Architecture)}
        architecture = replace(self.architecture, **{name: changes[name] for name in changes.keys() & shape})
        return replace(self, architecture=architecture, **{name: changes[name] for name in changes.keys() - shape})


_TUNED = TrainingSettings(
    encoder=hub.MINILM,
    depth=0,
    tuning="full",
    architecture=Architecture(longest=6, pipeline=2, edges=True, last_layer_lead=4.0, sharpness=2.0),
    epochs=1,
    learning_rate=1e-3,
    encoder_learning_rate=1e-4,
    warmup=0.01,
    weight_decay=0.01,
    dropout=0.1,
    patience=0,
    precision="auto",
    encoder_dropout=False,
    like_lengths=True,
    joined=0.12,
    averaging=300,
    grammar_margin=2.0,
)
# Going on from a model. The rate is below that for training from scratch, so that the start is not forgotten.
ADAPTATION = TrainingSettings(tuned_layers=2, epochs=4, learning_rate=4e-4)
PRESETS = {
    "tuned": replace(_TUNED, encoder=hub.E5, tuned_layers=9),
    "tuned-small": _TUNED,
    "fast": replace(
        _TUNED,
        depth=1,
        architecture=replace(_TUNED.architecture, rank=128),
        encoder_learning_rate=3e-4,
        teacher_alone=True,
    ),
    "multilingual": replace(
        _TUNED,
        encoder=hub.MULTILINGUAL,
        depth=8,
        tuned_layers=4,
        architecture=replace(_TUNED.architecture, pipeline=3),
        encoder_learning_rate=1.5e-4,
        joined=0.04,
        averaging=150,
        grammar_margin=1.0,
        balance=1_800,
        one_window=True,
        without_prior=0.2,
    ),
    # Table 1, and the model as its equations state it. The paper gives no number of epochs.
    "paper": TrainingSettings(
        depth=0,
        tuning="full",
        first_window=True,
        architecture=Architecture(
            rank=768, word_width=0, longest=5, curvature=1, relevance=0.5, scaled=False, cues=False, listing_rules=False
        ),
        loss="triplet",
        margin=1.0,
        distance_loss=0,
        batch_size=72,
        learning_rate=5e-5,
        encoder_learning_rate=5e-5,
        warmup=0.1,
        weight_decay=0.01,
        dropout=0,
    ),
}

_LINEAR = {"curvature": 0.0, "relevance": 0.0, "mixing": False, "cues": False}
VARIANTS: dict[str, dict[str, Any]] = {
    "hypermatch": {},
    "euclidean": {"curvature": 0.0},
    "no-relevance": {"relevance": 0.0},
    "no-mixing": {"mixing": False},
    "ranking-kpe": _LINEAR | {"loss": "triplet"},
    "chunking-kpe": _LINEAR | {"loss": "classifier"},
}
