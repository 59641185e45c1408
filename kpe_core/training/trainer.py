"""The training loop: validation, early stopping, resuming, and several processes through Accelerate."""

import math
import random
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from kpe_core.documents.document import Document
from kpe_core.encoders.devices import pick_device
from kpe_core.errors import KpeError
from kpe_core.notices import inform
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.text.detection import language_of
from kpe_core.training import resume
from kpe_core.training.averaging import Average
from kpe_core.training.counting import Priors, digest_of
from kpe_core.training.examples import Example
from kpe_core.training.labels import LabelCount
from kpe_core.training.network import Network
from kpe_core.training.plan import DOCUMENTS_OF_LIKE_LENGTH, Plan
from kpe_core.training.report import TrainingStep
from kpe_core.training.settings import TrainingSettings
from kpe_core.training.split import Corpora
from kpe_core.training.teacher import Teacher
from kpe_core.training.validation import Validation, calibration_of, validate

FEWEST_DOCUMENTS = 5
_FEWEST_TO_CALIBRATE = 20
_DOCUMENTS_A_PASS = 8  # A larger batch accumulates its gradient over several passes.
_PREPARED_AT_ONCE = 5_000
_SECONDS_BETWEEN_SAVES = (60, 600)
_SHARE_SPENT_SAVING = 0.005
_NO_PRIOR = Prior()


class Trainer:
    """One run. It goes on from `start`, with that checkpoint's encoder, architecture and prior, if there is one."""

    def __init__(
        self,
        training: Corpora,
        validation: Corpora,
        settings: TrainingSettings,
        *,
        start: Checkpoint | None = None,
        priors: Priors | None = None,
        teacher: Checkpoint | None = None,
        device: str | None = None,
        cache_gb: float = 20,
    ) -> None:
        if not settings.teacher_alone:
            fewest = math.ceil(FEWEST_DOCUMENTS / len(training))
            training = {name: LabelCount.of(corpus).require(fewest, name) for name, corpus in training.items()}
        elif teacher is None:
            raise KpeError("Documents without labels can only be learned from a teacher. Name one with `teacher=`.")
        corpora = list(training.values())
        self._documents = [document for corpus in corpora for document in corpus]
        self._validation = {name: LabelCount.of(corpus).require(1, name) for name, corpus in validation.items()}
        if start:
            base = start.base
            settings = replace(settings, encoder=base.name, depth=base.depth or 0, architecture=start.architecture)
        self.settings = settings
        self._priors = priors or Priors(start.prior if start else Prior())
        self._teacher = teacher and Teacher(teacher, settings.architecture, device)
        self._start = start
        self.sources: Mapping[str, str | None] = {}  # What else must be the same for the run to resume.
        self.record: dict[str, Any] = {
            "settings": asdict(settings),
            "training_documents": {name: len(corpus) for name, corpus in training.items()},
            "continued_from": start.record if start else None,
            "stemmers": sorted({language_of(one).stemmer for corpus in self._validation.values() for one in corpus}),
        }
        place = torch.device(pick_device(device))
        if place.type == "cuda" and place.index is not None:  # Accelerate trains on the current one.
            torch.cuda.set_device(place)
        if not device and place.type == "cpu" and torch.cuda.is_available():
            inform('Training on the CPU. To use the GPU, give `device="cuda"` or set KPE_DEVICE=cuda.')
        self._precision = _precision(settings.precision, place)
        self._accelerator = Accelerator(
            cpu=place.type == "cpu",
            # Accelerate allows a process one precision for life, and only fp16 needs its scaling of the loss.
            mixed_precision="fp16" if self._precision == "fp16" else "no",
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        self.is_main: bool = self._accelerator.is_main_process
        self.record["processes"] = self._accelerator.num_processes
        if settings.batch_size % self._accelerator.num_processes:
            raise KpeError(f"Choose a batch size that {self._accelerator.num_processes} processes can share evenly.")
        with self._seeded(settings.seed):
            self.network = Network(settings, start, self._accelerator.device, cache_gb)
        split = partial(self.network.windows, first_only=settings.first_window)
        self._prepared = lru_cache(_PREPARED_AT_ONCE)(
            lambda document, prior: Example.of(document, settings.architecture, prior, split)
        )
        self._model, self._optimizer = self._accelerator.prepare(self.network.train(), self._new_optimizer())
        self.average = Average(self.network.trainable(), settings.averaging)
        self._plan = Plan(
            corpora,
            settings,
            lambda document: max((len(window.ids) for window in self._for_training(document).windows), default=0),
        )
        self.steps = self._plan.steps
        if settings.first_step and not (start and settings.first_step < self.steps):
            raise KpeError(f"To begin at a later step, name the weights with `start=`, and a step below {self.steps}.")

    def prepare(self, document: Document) -> Example:
        """A document as the finished model would see it."""
        return self._prepared(document, self._priors.whole)

    def _for_training(self, document: Document) -> Example:
        without = random.Random(document.text[:80].encode(errors="replace")).random() < self.settings.without_prior
        return self._prepared(document, _NO_PRIOR if without else self._priors.for_training(document))

    def fit(
        self,
        output: Path,
        on_progress: Callable[[TrainingStep], None] = lambda _: None,
        *,
        keep_resume_file: bool = False,
    ) -> Checkpoint:
        """Train, keeping the best weights in `output`. Called again after a kill, it resumes."""
        validation = [document for corpus in self._validation.values() for document in corpus]
        data = {"training data": digest_of(self._documents), "validation data": digest_of(validation)}
        run = {**self.record["settings"], **data, **self.sources}
        kept: resume.Tensors = {"weight": self.network.trainable(), "average": self.average.tensors}
        position = resume.restore(output, run, kept, self._optimizer) or resume.Position(self.settings.first_step)
        self._accelerator.wait_for_everyone()
        if position.step > self.settings.first_step:
            inform(f"Resuming after step {position.step} of {self.steps}.")

        def save() -> float:
            """Returns when the next save is due."""
            began = time.monotonic()
            if self.is_main:
                resume.save(output, run, position, kept, self._optimizer)
            return began + float(np.clip((time.monotonic() - began) / _SHARE_SPENT_SAVING, *_SECONDS_BETWEEN_SAVES))

        next_save = save()
        if self._start and not position.validations:  # The start is the model to beat.
            on_progress(TrainingStep(position.step, self.steps, None, self._validate(position, output)))
        every = self.settings.validate_every or self._plan.steps_an_epoch
        while position.step < self.steps and not self._out_of_patience(position):
            loss = self.step(position.step)
            position.step += 1
            due = position.step % every == 0 or position.step == self.steps
            f1 = self._validate(position, output) if due else None
            if due or time.monotonic() > next_save:
                next_save = save()
            on_progress(TrainingStep(position.step, self.steps, loss, f1))
        self._accelerator.wait_for_everyone()
        if self.is_main and not keep_resume_file:
            (output / resume.FILE).unlink()
        return Checkpoint.load(output)

    def step(self, step: int) -> float:
        """Take the optimizer's `step`-th step, and return this process's mean loss. It depends on no earlier draw."""
        settings, accelerator = self.settings, self._accelerator
        batch = self._plan.batch(step)[accelerator.process_index :: accelerator.num_processes]
        examples = [self._for_training(document) for document in batch]
        if self._teacher:
            examples = [self._teacher.teach(example) for example in examples]
        if settings.one_window:
            draw = random.Random(f"{settings.seed} {step}")
            examples = [
                one.within(draw.choice([*one.windows[:1], *one.windows])) if one.windows else one for one in examples
            ]
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * self._plan.rate(step)
        size, total = DOCUMENTS_OF_LIKE_LENGTH if settings.like_lengths else _DOCUMENTS_A_PASS, 0.0
        with self._seeded(hash((settings.seed, step, accelerator.process_index))):
            for first in range(0, len(examples), size):
                with nullcontext() if first + size >= len(examples) else accelerator.no_sync(self._model):
                    with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=self._precision == "bf16"):
                        loss = self._model(examples[first : first + size]) / len(examples)
                    accelerator.backward(loss)
                total += loss.item()
        if not math.isfinite(total):
            raise KpeError(f"The loss is {total} at step {step + 1}. Train again with a lower learning rate.")
        accelerator.clip_grad_norm_(self.network.trainable().values(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.average.update(step + 1)
        return total

    @contextmanager
    def _seeded(self, seed: int) -> Iterator[None]:
        """The caller's own random numbers go on afterwards as if nothing had been drawn."""
        device = self._accelerator.device
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(seed)
            yield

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
        with self.average.in_place():
            results = {
                name: validate(self.network, [self.prepare(document) for document in corpus])
                for name, corpus in self._validation.items()
            }
            scores = {name: result.summary() for name, result in results.items()}
            mean = torch.tensor(np.mean([summary["f1_at_5"] for summary in scores.values()]), dtype=torch.float32)
            f1 = round(float(self._accelerator.reduce(mean.to(self._accelerator.device), "mean")), 3)
            position.validations.append({"step": position.step, "f1_at_5": f1, "scores": scores})
            if position.best["step"] == position.step and self.is_main:
                record = self.record | {"step": position.step, "steps": self.steps, "validation": scores}
                self._checkpoint(record, results.values()).save(output)
        return f1

    def _checkpoint(self, record: Mapping[str, Any], results: Collection[Validation]) -> Checkpoint:
        """The network as it is now. The start's calibration stays unless there are new weights and enough documents."""
        start, trained = self._start, record["step"] > self.settings.first_step
        calibration = start.calibration if start else None
        if not calibration or (trained and sum(len(result.f1) for result in results) >= _FEWEST_TO_CALIBRATE):
            calibration = calibration_of(results)
        if start and not trained:
            return replace(start, prior=self._priors.whole, calibration=calibration, record=record)
        return Checkpoint(
            base=self.network.base,
            architecture=self.settings.architecture,
            weights={name: weight.cpu().numpy() for name, weight in self.network.head.state_dict().items()},
            prior=self._priors.whole,
            tuned={name: weight.numpy() for name, weight in self.network.tuned().items()},
            calibration=calibration,
            second_stage=start.second_stage.inherited() if start and start.second_stage else None,
            record=record,
        )

    def _out_of_patience(self, position: resume.Position) -> bool:
        patience = self.settings.patience
        return bool(patience and position.validations) and position.best not in position.validations[-patience:]


def _precision(choice: str, device: torch.device) -> str:
    """``auto`` is bf16 where the hardware computes in it. Elsewhere it is emulated, and slower than float32."""
    if choice != "auto":
        return choice
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "no"
    features: Mapping[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # Older torch cannot say.
    return "bf16" if device.type == "cpu" and (features.get("avx512_bf16") or features.get("amx_bf16")) else "no"
