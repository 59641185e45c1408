"""Adapt a trained model to one labelled corpus, and say on held-out documents whether that helped."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Evaluation, predictions_of
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.statistics import paired_difference
from kpe_core.rankers import methods
from kpe_core.storage.digests import digest
from kpe_core.text.words import words_of
from kpe_core.training.own_models import model_folder
from kpe_core.training.report import Point, TrainingReport
from kpe_core.training.settings import TrainingSettings
from kpe_core.training.split import Split

if TYPE_CHECKING:
    from kpe_core.training.trainer import TrainingStep

_NEWER_SETTINGS = re.compile(r", (?:pipeline|encoder_dropout)=[^)]*")


def adapt(
    documents: Sequence[Document],
    start: str,
    settings: TrainingSettings,
    *,
    name: str,
    corpus: str,
    on_progress: Callable[[Sequence[Point]], None],
) -> Path:
    """Train on from the HyperMatch method `start`, and return the new model's folder, which has its `TrainingReport`.

    A run that was cut short resumes when it is asked for again. `on_progress` is given the steps so far.
    """
    from kpe_core.rankers.hypermatch.checkpoint import CONFIG, Checkpoint
    from kpe_core.training import resume
    from kpe_core.training.starts import starting_point
    from kpe_core.training.trainer import Trainer

    model_folder(name)
    old = Split.shuffled(documents)
    split = old if _unfinished(old, start, settings, name).is_dir() else Split.of(documents)
    unfinished = _unfinished(split, start, settings, name)
    report, history = TrainingReport(start=methods.label(start), corpus=corpus), []
    with suppress(KpeError):
        history = list((TrainingReport.load(unfinished) or report).history)

    def note(step: "TrainingStep") -> None:
        while history and history[-1].step >= step.step:  # Those after the last save are taken again.
            history.pop()
        history.append(Point(step.step, step.steps, step.loss, step.f1))
        if step.f1 is not None:
            replace(report, history=history).save(unfinished)
        on_progress(tuple(history))

    if (unfinished / resume.FILE).exists() or not (unfinished / CONFIG).exists():
        checkpoint = starting_point(start, unfinished)
        trainer = Trainer({"training": split.training}, {"validation": split.validation}, settings, start=checkpoint)
        trainer.fit(unfinished, note)
    before, after = (_held_out_scores(method, split) for method in (start, str(unfinished)))
    replace(
        report,
        history=history,
        held_out=len(after.ids),
        before=before.summary()["f1"],
        after=after.summary()["f1"],
        gain=paired_difference(after.scores[:, 2, 0], before.scores[:, 2, 0]),
        unchanged=not Checkpoint.load(unfinished).record["step"],
    ).save(unfinished)
    methods.models_dir().mkdir(parents=True, exist_ok=True)
    return unfinished.rename(model_folder(name))


def _unfinished(split: Split, start: str, settings: TrainingSettings, name: str) -> Path:
    """A run's folder, away from the models so that no page offers it as a method.

    Its name is as version 0.1 made it, without the settings added since, so that its runs are found again.
    """
    from kpe_core.training.counting import digest_of

    described = _NEWER_SETTINGS.sub("", ascii(settings).removeprefix("Training"))
    run = digest(f"({name!a}, {start!a}, {described}, {digest_of(split.training + split.validation)!a})")[:16]
    return methods.models_dir().with_name("unfinished-models") / run


def _held_out_scores(method: str, split: Split) -> Evaluation:
    ranker = methods.load_ranker(method)
    return evaluate(
        split.held_out, lambda document: predictions_of(ranker.rank(words_of(document)), "present"), "present"
    )
