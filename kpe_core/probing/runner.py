"""Run a sweep: one encoder pass that scores the states as they are, then passes over the cache for the rest."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import Encoder
from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.probing import saved, selective
from kpe_core.probing.corpus_sweep import CorpusSweep, head_f1
from kpe_core.probing.custom_scorer import OwnScorer
from kpe_core.probing.mixes import fixed_mixes
from kpe_core.probing.models import identity, open_model
from kpe_core.probing.passes import EncodedCorpus
from kpe_core.probing.remote import encode_on_ray
from kpe_core.probing.report import check_choice
from kpe_core.probing.run import FOLDS, Header, Run
from kpe_core.probing.scorers import JOINTGL, PROBE, SCORERS
from kpe_core.probing.settings import SweepSettings
from kpe_core.probing.states import StateCache
from kpe_core.progress import Progress, silent
from kpe_core.rankers.by_language import without_tagger
from kpe_core.rankers.jointgl.ranker import layer_weights
from kpe_core.storage.digests import digest
from kpe_core.text.detection import language_of
from kpe_core.text.language import ENGLISH
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.version import __version__

_LIBRARIES = ("torch", "transformers", "tokenizers", "onnxruntime", "numpy", "nltk")
_SECONDS_BETWEEN_SHOWINGS = 1.0
_SECONDS_BETWEEN_SAVES = 10.0


def run_sweep(
    documents: Sequence[Document],
    settings: SweepSettings,
    *,
    folder: Path | None = None,
    transformed: bool | None = None,
    device: str | None = None,
    progress: Progress = silent,
    show: Callable[[Run], None] = lambda _: None,
    ray: str | None = None,
    own: Mapping[str, OwnScorer] | None = None,
) -> Run:
    """The complete run, saved in `folder` if one is given. `show` is handed the run so far, about once a second.

    `transformed` says whether to score the transforms, which takes a second pass over the states. By default they are
    scored unless that means encoding again, because the states did not fit in the cache. `ray` is where to encode.
    `own` has the user's functions for those of the settings' scorers that are not ours.
    """
    labelled, own = _labelled(documents, settings.data), own or {}
    for name in settings.scorers:
        check_choice("scorer", name, [*SCORERS, *own])
    if PROBE in settings.scorers and not settings.training and len(labelled) < FOLDS:
        raise KpeError(
            f"Cross-validating a probe needs {FOLDS} labelled documents. Add some, or name a training corpus."
        )
    training = _apart(settings.training, "train a probe for", settings, labelled) if settings.training else []
    encoder = open_model(settings.encoder, device=device, attention=settings.needs_attention)
    header = _header(settings, labelled, len(documents), encoder)
    settings = header.settings
    choices = selective.planned(settings, encoder.layers, len(labelled))
    mixes = fixed_mixes(encoder.layers, settings.mixes, choices)
    for mix in mixes.values():
        layer_weights(mix, encoder.layers)
    validation, held_out = selective.validation_of(settings), []
    if validation and (settings.heads or any(choice.on == "validation" for choice in choices)):
        held_out = _apart(validation, "validate", settings, labelled)
    keeper, cache = _Keeper(folder, labelled, show), StateCache(encoder)
    remote = partial(encode_on_ray, ray, settings.encoder, device) if ray else None

    def encoded(some: Sequence[Document], part: str = "") -> EncodedCorpus:
        staged: Progress = lambda done, total, stage: progress(done, total, stage + part)  # noqa: E731
        return EncodedCorpus(
            some, encoder, settings.first_window, cache, staged, remote, every_word=bool(own and not part)
        )

    try:
        sweep = CorpusSweep(header, encoded(labelled), mixes, own)
        run, chooser = sweep.score(keeper.offer, transformed), None
        if PROBE in settings.scorers:
            run = sweep.with_probes(run, encoded(training, " (training)") if training else None)
        if held_out:
            plain = replace(header, settings=replace(settings, scorers=(JOINTGL,), training=None))
            chooser = CorpusSweep(plain, encoded(held_out, " (validation)"), {}).score(
                None, len(run.header.transforms) > 1
            )
            run = replace(run, head_validation=head_f1(chooser))
        if unchosen := [choice for choice in choices if not choice.layers]:
            run = selective.add_rows(run, unchosen, chooser, partial(sweep.count, run.header))
    except BaseException:
        with suppress(KpeError):
            keeper.save_latest()
        raise
    run = replace(run, header=replace(run.header, complete=True))
    if folder:
        try:
            saved.save(run, labelled, folder)
        except KpeError as error:  # The result is still worth having.
            warn(f"The run is not saved. {error}")
    return run


class _Keeper:
    """Shows and saves a run in the making, no more often than is worth it."""

    def __init__(self, folder: Path | None, documents: Sequence[Document], show: Callable[[Run], None]) -> None:
        self._folder, self._documents, self._show = folder, documents, show
        self._latest: Callable[[], Run] | None = None
        self._shown = self._saved = -np.inf

    def offer(self, latest: Callable[[], Run], urgent: bool) -> None:
        self._latest = latest
        if urgent or time.monotonic() > self._shown + _SECONDS_BETWEEN_SHOWINGS:
            if time.monotonic() > self._saved + _SECONDS_BETWEEN_SAVES:
                with suppress(KpeError):  # The last save says so, if the disk is still full then.
                    self.save_latest()
                self._saved = time.monotonic()
            self._show(latest())
            self._shown = time.monotonic()

    def save_latest(self) -> None:
        if self._folder and self._latest:
            saved.save(self._latest(), self._documents, self._folder)


def _labelled(documents: Sequence[Document], name: str) -> list[Document]:
    labelled = saved.labelled(documents)
    if not labelled:
        raise KpeError(
            f"None of the {len(documents)} documents of {name} has keyphrases. Give a corpus with a keyphrases column."
        )
    return labelled


def _apart(name: str, purpose: str, settings: SweepSettings, test: Sequence[Document]) -> list[Document]:
    """A corpus to choose or train on, which shares no document with the one that is scored."""
    others = _labelled(load_corpus(name, settings.reading), name)
    if shared := len({document.full_text for document in others} & {document.full_text for document in test}):
        raise KpeError(
            f"{name} has {shared} documents in common with {settings.data}, so it cannot {purpose} it. "
            "Name another corpus, or leave it to cross-validation."
        )
    return others


def _header(settings: SweepSettings, labelled: Sequence[Document], given: int, encoder: Encoder) -> Header:
    """The same sweep has the same id, so that running it again takes the place of an interrupted one."""
    corpus = saved.corpus_digest(labelled)
    name, weights = identity(settings.encoder, encoder)
    settings = replace(settings, encoder=name)
    versions = {"keyphrase-lab": __version__, "encoder": weights, "device": encoder.device.partition(":")[0]}
    if (languages := set(map(language_of, labelled))) != {ENGLISH}:
        versions["stemmers"] = ", ".join(sorted({own.stemmer for own in languages}))
        for own in sorted(languages - {ENGLISH}, key=lambda own: own.code):
            warn(without_tagger(own))
        if hub.full_name(encoder.name) in hub.ENGLISH_ONLY:
            warn(f"{encoder.name} is English only. Choose an encoder such as {hub.MULTILINGUAL_BERT}.")
    return Header(
        id=digest([settings.to_json(), corpus, weights, __version__, PIPELINE_VERSION])[:16],
        settings=settings,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions | {library: version(library) for library in _LIBRARIES},
        corpus=corpus,
        total=len(labelled),
        unlabelled=given - len(labelled),
        document_vector=encoder.document_vector,
    )
