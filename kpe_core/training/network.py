"""The head and its encoder as one module that maps examples to a loss."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from kpe_core.encoders import changes, hub
from kpe_core.encoders.backbone import Backbone
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.encoders.pieces import PieceSplitter
from kpe_core.encoders.plain_attention import use_plain_attention
from kpe_core.errors import KpeError
from kpe_core.rankers.hypermatch.checkpoint import BaseModel, Checkpoint
from kpe_core.rankers.hypermatch.listing import unlike_terms
from kpe_core.rankers.hypermatch.model import Head, HeadOutput
from kpe_core.training import losses
from kpe_core.training.examples import Example
from kpe_core.training.settings import TrainingSettings
from kpe_core.training.state_cache import FrozenStateCache

_LORA_SCALE = 2


class Network(nn.Module):
    """A frozen encoder is read through the state cache; a tuned one is a part of this module."""

    def __init__(
        self, settings: TrainingSettings, start: Checkpoint | None, device: torch.device, cache_gb: float
    ) -> None:
        super().__init__()
        self.settings = settings
        name, revision, depth = settings.encoder, None, settings.depth or None
        if start:
            name, revision, depth = start.base.name, start.base.revision, start.base.depth
        earlier = start.tuned if start else {}
        self._earlier = {name: torch.tensor(array) for name, array in earlier.items()}
        self.backbone: Backbone | None = None
        if settings.tuning == "frozen":
            encoder = shared_encoder(name, revision=revision, depth=depth, tuned=earlier, device=str(device))
            self._cache = FrozenStateCache(encoder, cache_gb)
            self.windows, layers, width = encoder.windows, encoder.layers, encoder.width
        else:
            self.backbone = Backbone(hub.fetch(name, revision), depth=depth)
            model = self.backbone.model
            if device.type == "cpu" and settings.precision != "no":
                use_plain_attention(model)
            untuned = {name: weight.detach().clone() for name, weight in model.named_parameters()}
            model.load_state_dict(changes.applied(self._earlier, model.get_parameter), strict=False)
            notes = self.backbone.notes
            self.windows = PieceSplitter(notes["tokenizer"], notes["positions"], notes["start"]).windows
            layers, width = notes["layers"], notes["width"]
            _unfreeze(self.backbone, settings)
            tunable = (name for name, weight in model.named_parameters() if weight.requires_grad and weight.ndim == 2)
            self._untuned = {name: untuned[name] for name in tunable if name in untuned}
        self.base = BaseModel(*hub.identity(name, revision), depth=depth, layers=layers, width=width)
        self.head = Head(settings.architecture, layers=layers, width=width, dropout=settings.dropout)
        if start:
            self.head.load_state_dict(start.head.state_dict())

    def train(self, mode: bool = True) -> "Network":
        """On a CPU, drawing the encoder's dropout takes much of a step, and one epoch has no need of it."""
        super().train(mode)
        if self.backbone and not self.settings.encoder_dropout:
            self.backbone.eval()
        return self

    def trainable(self) -> dict[str, nn.Parameter]:
        """The parameters that training changes, by name."""
        return {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}

    def states(self, examples: Sequence[Example]) -> list[Tensor]:
        """Each example's words in layers 1 and up, [words, layers, width]."""
        if self.backbone is None:
            return [self._cache.states(example.windows).to(self.head.query.device) for example in examples]
        words = iter(self.backbone.first_pieces([window for example in examples for window in example.windows]))
        return [torch.cat([next(words) for _ in example.windows]) for example in examples]

    def forward(self, examples: Sequence[Example]) -> Tensor:
        """The sum of the examples' losses."""
        total = 0 * self.head.implicit.bias.sum()  # A process with no usable example still joins the backward pass.
        usable = [example for example in examples if example.usable]
        for example, states in zip(usable, self.states(usable), strict=True):
            candidates, device = example.candidates, states.device
            cues = (example.cues.values, example.cues.tags) if example.cues else ()
            arrays = candidates.phrases, candidates.starts - example.windows[0].start, candidates.lengths, *cues
            phrases, *inputs = (torch.from_numpy(array).to(device) for array in arrays)
            with torch.autocast(device.type, enabled=False):  # Each new shape in bf16 costs more than it saves here.
                match = self.head(states, *inputs)
            total = total + self._loss(match, phrases, example)
        return total

    def _loss(self, match: HeadOutput, phrases: Tensor, example: Example) -> Tensor:
        settings, device = self.settings, phrases.device
        root = math.sqrt(settings.architecture.rank)
        judged = (example.positive | example.negative).to(device)
        positive = example.positive.to(device)[judged]
        handicap: Tensor | float = 0.0
        if settings.grammar_margin:
            wrong = torch.from_numpy(unlike_terms(example.candidates, settings.architecture)) & example.negative
            handicap = settings.grammar_margin * wrong.to(device)

        def from_labels(scores: Tensor, logits: Tensor) -> Tensor:
            if settings.loss == "triplet":
                return losses.triplet_loss(scores[judged], positive, settings.margin / root)
            loss = losses.softmax_loss if settings.loss == "softmax" else losses.classifier_loss
            return loss((logits + handicap)[judged], positive)

        def of(occurrences: Tensor) -> Tensor:
            scores = losses.phrase_scores(occurrences, phrases, len(judged))
            logits = scores * settings.architecture.logit_scale
            if example.taught is None:
                return from_labels(scores, logits)
            seen = phrases.unique()
            from_teacher = losses.distillation_loss(logits[seen], example.taught.to(device)[seen])
            if not example.labelled:
                return from_teacher
            return from_labels(scores, logits).lerp(from_teacher, settings.distillation)

        if settings.distance_loss and settings.architecture.relevance:
            return of(match.score) + settings.distance_loss * of(match.relevance)
        return of(match.score)

    def tuned(self) -> dict[str, Tensor]:
        """All that differs from the base encoder, in the form that `Backbone` reads."""
        prefix = "backbone.model."
        changed = {
            name.removeprefix(prefix): parameter.detach().cpu()
            for name, parameter in self.trainable().items()
            if name.startswith(prefix)
        }
        if self.settings.tuning == "lora":
            return _stack_lora(self._earlier, changed)
        # A fully tuned layer already has any earlier change folded in.
        tuned = {name: tensor for name, tensor in self._earlier.items() if f"{_layer(name)}.weight" not in changed}
        for name, weight in changed.items():
            matrix = name in self._untuned
            tuned |= changes.as_steps(_layer(name), weight - self._untuned[name]) if matrix else {name: weight}
        return tuned


def _layer(name: str) -> str:
    return name.rpartition(".")[0]


def _unfreeze(backbone: Backbone, settings: TrainingSettings) -> None:
    """Make the top `tuned_layers` layers trainable. The embeddings stay frozen: they would fill the checkpoint."""
    model, count = backbone.model, backbone.notes["layers"]
    model.requires_grad_(False)
    stacks = [
        (name, part) for name, part in model.named_modules() if isinstance(part, nn.ModuleList) and len(part) == count
    ]
    if not stacks:
        raise KpeError(f"The layers of {settings.encoder} share their weights and cannot be tuned. Keep it frozen.")
    path, stack = stacks[0]
    top = range(max(0, count - (settings.tuned_layers or count)), count)
    if settings.tuning == "full":
        for index in top:
            stack[index].requires_grad_(True)
        return
    from peft import LoraConfig, inject_adapter_in_model

    targets = [
        f"{path}.{index}.{name}"
        for index in top
        for name, part in stack[index].named_modules()
        if isinstance(part, nn.Linear)
    ]
    rank = settings.lora_rank
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=_LORA_SCALE * rank, target_modules=targets), model)


def _stack_lora(earlier: Mapping[str, Tensor], adapters: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The sum of two low-rank updates is one update, with their factors side by side."""
    tuned = dict(earlier)
    for long_name, factor in adapters.items():
        name = long_name.removesuffix(".default.weight")
        axis, scale = (0, 1) if name.endswith("lora_A") else (1, _LORA_SCALE)
        tuned[name] = torch.cat([earlier[name].float(), factor * scale], axis) if name in earlier else factor * scale
    return tuned
