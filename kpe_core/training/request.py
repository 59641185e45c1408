"""What a training run is asked to do. All its defaults and checks are here, for the command and the Train page."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.text.detection import language_of, with_languages
from kpe_core.text.language import ENGLISH
from kpe_core.training.settings import ADAPTATION, PRESETS, VARIANTS, TrainingSettings
from kpe_core.training.split import Corpora, Split

_FIXED_BY_CHECKPOINT = ("encoder", "depth", "rank", "curvature", "cues")
_MOST_FOREIGN = 0.1
_LORA_RATE = 3e-4


@dataclass(frozen=True, kw_only=True)
class TrainingRequest:
    """Labelled corpora by name, and how to learn from them. The best weights are kept in `output`.

    Without `validation`, documents of `data` are set aside to choose the weights, and others as `held_out` documents,
    on which the result is compared with its start. The `unlabelled` corpora are learned from the `teacher` alone.

    A `preset`, a `variant` or another encoder or shape in `changes` trains from scratch. Otherwise the run goes on from
    the model `start`, which by default is the shipped one for the documents' language. `changes` overrides single
    settings. `prior` is a model whose phrase prior to take, or corpora to count one over.

    Records of one work are merged, as the `decisions` say, unless `keep_duplicates` is set. The corpora that
    `published` names are benchmarks, and stay as they are.
    """

    data: Corpora
    output: Path
    validation: Corpora = field(default_factory=dict)
    held_out: Sequence[Document] = ()
    unlabelled: Corpora = field(default_factory=dict)
    start: str | None = None
    preset: str | None = None
    variant: str | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    prior: str | Corpora | None = None
    teacher: str | None = None
    keep_duplicates: bool = False
    decisions: DuplicateDecisions = NO_DECISIONS
    published: Collection[str] = ()
    device: str | None = None
    cache_gb: float = 20

    def __post_init__(self) -> None:
        if self.start and self._reshaped:
            raise KpeError(
                f"`start=` keeps the checkpoint's encoder and shape. Leave out `{self._reshaped[0]}=`, or train from "
                "scratch."
            )
        for method in filter(None, (self.start, self.teacher, self.prior)):
            if isinstance(method, str) and not methods.is_hypermatch(method):
                raise KpeError(f"{method} has no trained weights. Name a HyperMatch model or a checkpoint's folder.")

    @property
    def _reshaped(self) -> list[str]:
        fixed = [name for name in _FIXED_BY_CHECKPOINT if name in self.changes]
        return [*fixed, "variant"] if self.variant else fixed

    def split(self, *, as_given: bool = False) -> Split:
        """The documents in their roles. Unless they are to stay `as_given`, copies and overlaps are removed."""
        data, validation, unlabelled = (
            {name: list(with_languages(corpus)) for name, corpus in corpora.items()}
            for corpora in (self.data, self.validation, self.unlabelled)
        )
        split = Split(data, validation, self.held_out)
        if not as_given:
            split = split.without_overlap()
            if not self.keep_duplicates:
                split = split.merged(self.decisions, self.published)
        if not validation:
            split = Split.of(split.training)
        texts = {
            f"{name}, unlabelled": [replace(document, keyphrases=(), columns={}) for document in corpus]
            for name, corpus in unlabelled.items()
        }
        kept = replace(split, training=texts).without_overlap().training
        return replace(split, training={**split.training, **kept})

    def starting_model(self, multilingual: bool) -> str | None:
        """The method that a new run goes on from, or None if it trains from scratch."""
        if self.start and self.start != methods.DEFAULT:
            return self.start
        if not self.start and (self.preset or self._reshaped):
            return None
        return methods.MULTILINGUAL_MODEL if multilingual else methods.ENGLISH_MODEL

    def settings(self, multilingual: bool, begun_with: TrainingSettings | None = None) -> TrainingSettings:
        """The recipe with the `changes`. With no preset, an unfinished run keeps the one it was `begun_with`."""
        changes = VARIANTS[self.variant or "hypermatch"] | dict(self.changes)
        if self.unlabelled:
            changes["teacher_alone"] = True
        if "encoder" in changes and not (begun_with and not self.preset):
            changes.setdefault("depth", 0)  # A preset's depth suits its own encoder only.
        if self.preset:
            recipe = PRESETS[self.preset]
        elif begun_with:
            recipe = begun_with
        elif self.starting_model(multilingual) is None:
            recipe = PRESETS["multilingual" if multilingual else "tuned"]
        else:
            recipe = ADAPTATION
            if changes.get("tuning") == "lora":
                changes.setdefault("encoder_learning_rate", _LORA_RATE)
        settings = recipe.changed(changes)
        if "margin" in changes and settings.loss != "triplet":
            raise KpeError('Only the triplet loss has a margin. Add `loss="triplet"`, or leave out `margin=`.')
        return settings


def needs_multilingual(corpora: Corpora) -> bool:
    """Whether too many of the documents are in other languages for an English model."""
    foreign = [language_of(document) is not ENGLISH for corpus in corpora.values() for document in corpus]
    return sum(foreign) > _MOST_FOREIGN * len(foreign)
