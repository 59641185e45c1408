"""The training loop: validation, early stopping, resuming, and several processes through Accelerate."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import pick_device
from kpe_core.rankers.hypermatch.checkpoint import CONFIG, Checkpoint
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.runtime.errors import KpeError
from kpe_core.training import resume
from kpe_core.training.counting import digest
from kpe_core.training.examples import Example
from kpe_core.training.labels import LabelCount
from kpe_core.training.network import Network
from kpe_core.training.settings import TrainingSettings
from kpe_core.training.validation import validate

FEWEST_DOCUMENTS = 5
_log = logging.getLogger(__name__)
_DOCUMENTS_A_PASS = 8  # A larger batch accumulates its gradient over several passes.
_PREPARED_AT_ONCE = 10_000
_SECONDS_BETWEEN_SAVES = 60

Corpora = Mapping[str, Sequence[Document]]


@dataclass(frozen=True)
class TrainingStep:
    """Sent after each step. `f1` is the mean validation F1@5, if that step ended with a validation."""

    step: int
    steps: int
    loss: float | None
    f1: float | None


class Trainer:
    """One run. It goes on from `start`, with that checkpoint's encoder, architecture and prior, if there is one."""

    def __init__(
        self,
        training: Corpora,
        validation: Corpora,
        settings: TrainingSettings,
        *,
        start: Checkpoint | None = None,
        prior: Prior | None = None,
        device: str | None = None,
        cache_gb: float = 20,
    ) -> None:
        counted = {name: LabelCount.of(corpus) for name, corpus in training.items()}
        fewest = math.ceil(FEWEST_DOCUMENTS / len(counted))
        self._documents = [document for name, count in counted.items() for document in count.require(fewest, name)]
        self._validation = {name: LabelCount.of(corpus).require(1, name) for name, corpus in validation.items()}
        if start:
            base = start.base
            settings = replace(settings, encoder=base.name, depth=base.depth or 0, architecture=start.head.architecture)
        self.settings = settings
        self._prior = prior or (start.prior if start else Prior.count([]))
        self._from_scratch = start is None
        self.record: dict[str, Any] = {
            "settings": asdict(settings),
            "training_documents": {name: len(count.usable) for name, count in counted.items()},
            "continued_from": start.record if start else None,
        }
        self._accelerator = Accelerator(
            cpu=pick_device(device).type == "cpu",
            mixed_precision=settings.precision,
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        self.record["processes"] = self._accelerator.num_processes
        if settings.batch_size % self._accelerator.num_processes:
            raise KpeError(f"Choose a batch size that {self._accelerator.num_processes} processes can share evenly.")
        torch.manual_seed(settings.seed)
        self.network = Network(settings, start, self._accelerator.device, cache_gb)
        split = partial(self.network.windows, first_only=settings.first_window)
        prepare = partial(Example.of, architecture=settings.architecture, prior=self._prior, split=split)
        self.prepare: Callable[[Document], Example] = lru_cache(_PREPARED_AT_ONCE)(prepare)
        self._model, self._optimizer = self._accelerator.prepare(self.network.train(), self._new_optimizer())
        self._steps_an_epoch = math.ceil(len(self._documents) / settings.batch_size)
        self.steps = self._steps_an_epoch * settings.epochs

    def fit(self, output: Path, on_progress: Callable[[TrainingStep], None] = lambda _: None) -> Checkpoint:
        """Train, keeping the best weights in `output`. Called again after a kill, it resumes."""
        if (output / CONFIG).exists() and not (output / resume.FILE).exists():
            raise KpeError(f"{output} already holds a finished model. Choose another output folder, or delete it.")
        validation = [document for corpus in self._validation.values() for document in corpus]
        run = self.record["settings"] | {
            "training data": digest(self._documents),
            "validation data": digest(validation),
        }
        weights = self.network.trainable()
        position = resume.restore(output, run, weights, self._optimizer)
        self._accelerator.wait_for_everyone()
        if position.step:
            _log.info("Resuming after step %d of %d.", position.step, self.steps)

        def save() -> float:
            if self._accelerator.is_main_process:
                resume.save(output, run, position, weights, self._optimizer)
            return time.monotonic()

        saved_at = save()
        if not self._from_scratch and not position.validations:  # The start is the model to beat.
            on_progress(TrainingStep(0, self.steps, None, self._validate(position, output)))
        every = self.settings.validate_every or self._steps_an_epoch
        while position.step < self.steps and not self._out_of_patience(position):
            loss = self.step(position.step)
            position.step += 1
            due = position.step % every == 0 or position.step == self.steps
            f1 = self._validate(position, output) if due else None
            if due or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                saved_at = save()
            on_progress(TrainingStep(position.step, self.steps, loss, f1))
        self._accelerator.wait_for_everyone()
        if self._accelerator.is_main_process:
            (output / resume.FILE).unlink()
        return Checkpoint.load(output)

    def step(self, step: int) -> float:
        """Take the optimizer's `step`-th step, and return this process's mean loss. It depends on no earlier draw."""
        settings, accelerator = self.settings, self._accelerator
        epoch, batch = divmod(step, self._steps_an_epoch)
        order = np.random.default_rng([settings.seed, epoch]).permutation(len(self._documents))
        indices = order.take(range(batch * settings.batch_size, (batch + 1) * settings.batch_size), mode="wrap")
        own = [
            self.prepare(self._documents[index])
            for index in indices[accelerator.process_index :: accelerator.num_processes]
        ]
        torch.manual_seed(hash((settings.seed, step, accelerator.process_index)))
        rising, falling = (
            (step + 1) / max(1, settings.warmup * self.steps),
            (1 - step / self.steps) / max(1e-9, 1 - settings.warmup),
        )
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * min(rising, falling, 1)
        total = 0.0
        for first in range(0, len(own), _DOCUMENTS_A_PASS):
            last = first + _DOCUMENTS_A_PASS >= len(own)
            with nullcontext() if last else accelerator.no_sync(self._model):
                loss = self._model(own[first : first + _DOCUMENTS_A_PASS]) / len(own)
                accelerator.backward(loss)
            total += loss.item()
        if not math.isfinite(total):
            raise KpeError(f"The loss is {total} at step {step + 1}. Train again with a lower learning rate.")
        accelerator.clip_grad_norm_(self.network.trainable().values(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return total

    def _new_optimizer(self) -> torch.optim.Optimizer:
        weights = self.network.to(self._accelerator.device).trainable()
        rates = {"head.": self.settings.learning_rate, "backbone.": self.settings.encoder_learning_rate}
        groups = [
            {"params": [weight for name, weight in weights.items() if name.startswith(part)], "peak": rate}
            for part, rate in rates.items()
        ]
        return torch.optim.AdamW(groups, weight_decay=self.settings.weight_decay, fused=True)

    def _validate(self, position: resume.Position, output: Path) -> float:
        """Every process scores all the documents, so that all agree on when to stop."""
        scores = {
            name: validate(self.network, [self.prepare(document) for document in corpus]).summary()
            for name, corpus in self._validation.items()
        }
        mean = torch.tensor(np.mean([own["f1_at_5"] for own in scores.values()]), dtype=torch.float32)
        f1 = round(float(self._accelerator.reduce(mean.to(self._accelerator.device), "mean")), 3)
        position.validations.append({"step": position.step, "f1_at_5": f1, "scores": scores})
        if position.best["step"] == position.step and self._accelerator.is_main_process:
            record = self.record | {"step": position.step, "steps": self.steps, "validation": scores}
            network = self.network
            Checkpoint(
                base=network.base, head=network.head, prior=self._prior, tuned=network.tuned(), record=record
            ).save(output)
        return f1

    def _out_of_patience(self, position: resume.Position) -> bool:
        patience = self.settings.patience
        return bool(patience and position.validations) and position.best not in position.validations[-patience:]
