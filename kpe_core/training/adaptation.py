"""Adapt a trained model to one labelled corpus, and say on held-out documents whether that helped."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import Evaluation, predictions_of
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.statistics import Difference, paired_difference
from kpe_core.rankers import methods
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.text.words import words_of
from kpe_core.training.settings import TrainingSettings

if TYPE_CHECKING:
    from kpe_core.training.trainer import TrainingStep

FEWEST_DOCUMENTS = 20
_SHARE_SET_ASIDE = 0.15
_MOST_SET_ASIDE = 300
_NEWER_SETTINGS = re.compile(r", (?:pipeline|encoder_dropout)=[^)]*")
_NAME = re.compile(r"\w[\w .-]{0,58}\w|\w")


@dataclass(frozen=True)
class Split:
    """Documents to learn from, to choose the weights on, and to report on."""

    training: tuple[Document, ...]
    validation: tuple[Document, ...]
    held_out: tuple[Document, ...]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Split":
        """Shuffle, always the same way, and set 15% aside twice. A repeated text is used once, so it cannot leak."""
        distinct = list({document.full_text: document for document in documents}.values())
        if len(distinct) < FEWEST_DOCUMENTS:
            raise KpeError(
                f"Only {len(distinct)} of the texts differ. Give at least {FEWEST_DOCUMENTS} different ones."
            )
        random.Random(0).shuffle(distinct)
        size = min(_MOST_SET_ASIDE, round(_SHARE_SET_ASIDE * len(distinct)))
        return cls(tuple(distinct[2 * size :]), tuple(distinct[:size]), tuple(distinct[size : 2 * size]))


@dataclass(frozen=True, kw_only=True)
class Adapted:
    """The model in `folder`, and it and its `start` on the held-out documents. It is `unchanged` if no step won."""

    folder: Path
    start: str
    before: Evaluation
    after: Evaluation
    unchanged: bool

    @property
    def gain(self) -> Difference:
        """F1@5 after, less F1@5 before."""
        return paired_difference(self.after.scores[:, 2, 0], self.before.scores[:, 2, 0])


def model_folder(name: str) -> Path:
    """Where a new model called `name` will live."""
    if not _NAME.fullmatch(name):
        raise KpeError("Name the model with 1 to 60 letters and digits, and spaces, dots or hyphens between them.")
    if (folder := methods.models_dir() / name).exists():
        raise KpeError(f"There is already a model called {name}. Choose another name.")
    return folder


def adapt(
    split: Split, start: str, settings: TrainingSettings, name: str, on_progress: Callable[["TrainingStep"], None]
) -> Adapted:
    """Train on from the HyperMatch method `start`. A run that was cut short resumes when it is asked for again."""
    from kpe_core.training.starts import starting_point
    from kpe_core.training.trainer import Trainer

    folder = model_folder(name)
    # Unfinished, it stays out of the models' folder, so that no page offers it as a method.
    unfinished = methods.models_dir().with_name("unfinished-models") / _run_name(split, start, settings, name)
    checkpoint = starting_point(start, unfinished)
    trainer = Trainer({"training": split.training}, {"validation": split.validation}, settings, start=checkpoint)
    trained = trainer.fit(unfinished, on_progress)
    folder.parent.mkdir(parents=True, exist_ok=True)
    unfinished.rename(model_folder(name))
    before, after = (_held_out_scores(method, split) for method in (start, str(folder)))
    return Adapted(folder=folder, start=start, before=before, after=after, unchanged=not trained.record["step"])


def _run_name(split: Split, start: str, settings: TrainingSettings, name: str) -> str:
    """As version 0.1 made it, without the settings added since, so that its runs are found again."""
    from kpe_core.training.counting import digest_of

    described = _NEWER_SETTINGS.sub("", ascii(settings).removeprefix("Training"))
    return digest(f"({name!a}, {start!a}, {described}, {digest_of(split.training + split.validation)!a})")[:16]


def _held_out_scores(method: str, split: Split) -> Evaluation:
    ranker = methods.load_ranker(method)
    return evaluate(
        split.held_out, lambda document: predictions_of(ranker.rank(words_of(document)), "present"), "present"
    )
