"""Train a model: the use case under ``kpe train`` and the Train page."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kpe_core.errors import KpeError
from kpe_core.notices import Notice, collecting, inform
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.pipelines import pipeline_of
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.storage.digests import digest
from kpe_core.training import resume
from kpe_core.training.counting import Priors, count_priors, digest_of, holds_labels
from kpe_core.training.report import TrainingReport, TrainingStep
from kpe_core.training.request import TrainingRequest, needs_multilingual
from kpe_core.training.split import Corpora, Split
from kpe_core.training.trainer import Trainer


@dataclass(frozen=True)
class TrainingResult:
    """The `record` of the checkpoint in the output folder, and its `report` if documents were held out."""

    record: Mapping[str, Any]
    report: TrainingReport | None
    notices: tuple[Notice, ...]


def train(
    request: TrainingRequest,
    on_steps: Callable[[Sequence[TrainingStep]], None] = lambda _: None,
    progress: Progress = silent,
) -> TrainingResult:
    """Train, or resume the unfinished run in the output folder. `on_steps` is given the steps so far after each."""
    output = request.output
    with collecting() as notices:
        unfinished = resume.UnfinishedRun.find(output)
        # A run that does not record its sources began on the documents as they were given, and must go on with them.
        split = request.split(as_given=unfinished is not None and "teacher" not in unfinished.run)
        multilingual = needs_multilingual(split.training)
        start = request.starting_model(multilingual)
        if unfinished and not request.start:
            start = unfinished.run.get("starting model") and start
        trainer = _trainer(request, split, start, multilingual, unfinished, progress)
        report = TrainingReport(start=methods.label(start or methods.DEFAULT), corpus=", ".join(request.data))
        reporting = bool(split.held_out) and trainer.is_main
        history = _earlier_steps(output) if unfinished else []

        def note(step: TrainingStep) -> None:
            while history and history[-1].step >= step.step:  # Those after the last save are taken again.
                history.pop()
            history.append(step)
            if reporting and step.f1 is not None:
                replace(report, history=history).save(output)
            on_steps(history)

        record = trainer.fit(output, note, keep_resume_file=True).record
        if not record["step"] and not reporting:  # A report says so itself.
            inform("Training did not beat its start on the validation data, so the model is unchanged.")
        if reporting:
            report = replace(report, history=history, unchanged=not record["step"])
            report = report.compared(start or methods.DEFAULT, str(output), split.held_out, progress)
            report.save(output)
        if trainer.is_main:  # Only now, so that a run which is stopped during the comparison still resumes.
            (output / resume.FILE).unlink()
    return TrainingResult(record, report if reporting else None, tuple(notices))


def checkpoint_of(method: str) -> Checkpoint:
    """The weights of a HyperMatch method, or those in a folder. ``auto`` stands for the English model."""
    return Checkpoint.load(methods.checkpoint_folder(methods.models_of(method)[0]) or Path(method))


def _trainer(
    request: TrainingRequest,
    split: Split,
    start: str | None,
    multilingual: bool,
    unfinished: resume.UnfinishedRun | None,
    progress: Progress,
) -> Trainer:
    settings = request.settings(multilingual, unfinished.settings if unfinished else None)
    names = {"prior": _name(request.prior), "teacher": _name(request.teacher)}
    checkpoint = checkpoint_of(start) if start and not unfinished else None
    best = unfinished.best_checkpoint(names) if unfinished else None
    if best and best.record:
        checkpoint = best
    architecture = checkpoint.architecture if checkpoint else settings.architecture
    if isinstance(request.prior, Mapping):
        documents = [document for corpus in request.prior.values() for document in corpus]
        priors = count_priors(documents, split.set_aside, architecture, progress)
    elif best:
        priors = Priors(best.prior)
    elif request.prior:
        priors = Priors(_prior_of(request.prior, architecture))
    else:
        priors = Priors(checkpoint.prior if checkpoint else Prior())
    if not unfinished:
        _check_fit(split, architecture, priors, multilingual)
        if start and start != request.start:
            inform(f"Training goes on from {start}. To train from scratch, choose a `preset=`.")
    trainer = Trainer(
        split.training,
        split.validation,
        settings,
        start=checkpoint,
        priors=priors,
        teacher=checkpoint_of(request.teacher) if request.teacher else None,
        device=request.device,
        cache_gb=request.cache_gb,
    )
    trainer.record |= {key: name for key, name in names.items() if name}
    sources = {"starting model": start, "prior": request.prior, "teacher": request.teacher}
    trainer.sources = {key: _identity(source) for key, source in sources.items()}
    return trainer


def _check_fit(split: Split, architecture: Architecture, priors: Priors, multilingual: bool) -> None:
    """Refuse a run whose result is known to be wrong."""
    if multilingual and not pipeline_of(architecture).any_language:
        raise KpeError(
            "More than a tenth of the training documents are not in English, and this model reads only English. "
            f'Go on from the multilingual one (`start="{methods.MULTILINGUAL_MODEL}"`).'
        )
    if priors.without:  # It was counted here, in folds and without the documents that are set aside.
        return
    for name, corpus in [*split.training.items(), *split.validation.items()]:
        if holds_labels(priors.whole, corpus, architecture):
            raise KpeError(
                f"The model's phrase prior has counted the labels of {name}, so training would learn to trust it too "
                "much. Train on other documents, or have kpe train count a prior over these (`prior=`)."
            )


def _prior_of(method: str, architecture: Architecture) -> Prior:
    checkpoint = checkpoint_of(method)
    if checkpoint.architecture.pipeline != architecture.pipeline:
        raise KpeError(
            f"The prior of {method} is for another text pipeline. Give `prior=` a model of pipeline "
            f"{architecture.pipeline}, or a corpus to count."
        )
    return checkpoint.prior


def _name(source: str | Corpora | None) -> str | None:
    """What a checkpoint records of a model or of corpora: no folders, since checkpoints get shared."""
    if isinstance(source, str):
        return Path(source).name
    return ", ".join(source) if source else None


def _identity(source: str | Corpora | None) -> str | None:
    """Changes with a corpus's documents or a folder's weights. A shipped model goes by its name, through upgrades."""
    if isinstance(source, Mapping):
        return digest(*map(digest_of, source.values()))
    if source is None or source in methods.METHODS:
        return source
    return digest(*sorted(Path(source).glob("weights*.safetensors")))


def _earlier_steps(output: Path) -> list[TrainingStep]:
    with suppress(KpeError):  # A damaged report only costs the first part of the curves.
        if report := TrainingReport.load(output):
            return list(report.history)
    return []
