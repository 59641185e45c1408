"""Run a sweep: one encoder pass that scores the states as they are, then passes over the cache for the rest."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from kpe_core.corpus.on_ray import ray_map
from kpe_core.documents.corpora.named import find_named
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import merge_duplicates
from kpe_core.documents.duplicates.normalization import letters
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import Encoder
from kpe_core.errors import KpeError
from kpe_core.notices import Notice, collecting, warn
from kpe_core.probing import distance, saved, selective
from kpe_core.probing.corpus_sweep import CorpusSweep, Offer, head_f1
from kpe_core.probing.custom_scorer import CustomScorer
from kpe_core.probing.mixes import fixed_mixes
from kpe_core.probing.models import identity, open_model
from kpe_core.probing.passes import EncodedCorpus
from kpe_core.probing.run import FOLDS, Header, Run
from kpe_core.probing.scorers import DISTANCE, PROBE
from kpe_core.probing.settings import SweepSettings
from kpe_core.probing.states import Reading, StateCache, States, encode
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
    functions: Mapping[str, CustomScorer] | None = None,
    notices: Sequence[Notice] = (),
) -> Run:
    """The complete run, saved in `folder` if one is given. `show` is handed the run so far, about once a second.

    `transformed` says whether to score the transforms, which takes a second pass over the states. By default they are
    scored unless that means encoding again, because the states did not fit in the cache. `ray` is where to encode.
    `functions` has the user's scorers. The run keeps its notices, after the `notices` from reading the documents.
    """
    labelled = _labelled(documents, settings.data)
    with collecting() as collected:

        def annotated(run: Run, complete: bool = False) -> Run:
            told = tuple(dict.fromkeys([*notices, *collected]))
            unlabelled = len(documents) - len(labelled)
            return replace(run, header=replace(run.header, complete=complete, notices=told, unlabelled=unlabelled))

        def save(run: Run, complete: bool = False) -> None:
            if folder:
                saved.save(annotated(run, complete), labelled, folder)

        saver = _ProgressSaver(save, show)
        try:
            run = _scored(labelled, settings, saver.offer, transformed, device, progress, ray, functions or {})
        except BaseException:
            saver.save_latest()
            raise
        try:
            save(run, complete=True)
        except KpeError as error:  # The result is still worth having.
            warn(f"The run is not saved. {error}")
        return annotated(run, complete=True)


def _scored(
    labelled: Sequence[Document],
    settings: SweepSettings,
    offer: Offer,
    transformed: bool | None,
    device: str | None,
    progress: Progress,
    ray: str | None,
    functions: Mapping[str, CustomScorer],
) -> Run:
    """Every check comes before the first document is encoded."""
    training = _separate_corpus(settings.training, "train a scorer for", settings, labelled)
    if settings.is_trained and not training and len(labelled) < FOLDS:
        raise KpeError(f"Cross-validation needs {FOLDS} labelled documents. Add some, or name a training corpus.")
    if DISTANCE in settings.scorers and 0 < len(training) < FOLDS:
        raise KpeError(f"The scorer distance needs {FOLDS} training documents, to choose its learning rate. Add some.")
    device = device or os.environ.get("KPE_DEVICE") or "cpu"
    # With Ray, this process only cuts text into pieces and scores states, so it needs no GPU.
    encoder = open_model(settings.encoder, device="cpu" if ray else device, attention=settings.needs_attention)
    header = _header(settings, labelled, encoder, device)
    settings = header.settings
    choices = selective.planned(settings, encoder.layers, len(labelled))
    mixes = fixed_mixes(encoder.layers, settings.mixes, choices)
    for mix in mixes.values():
        layer_weights(mix, encoder.layers)
    validation = []
    if settings.heads or any(choice.on == "validation" for choice in choices):
        validation = _separate_corpus(settings.validation_corpus, "validate", settings, labelled)
    header = replace(header, training_documents=len(training), validation_documents=len(validation))
    cache = StateCache(encoder)
    remote = None
    if ray:
        kind = device.partition(":")[0]  # Ray hands each worker one GPU, whatever its number.
        remote = partial(ray_map, ray, partial(_encoding_function, settings, kind), device=device)

    def encoded(documents: Sequence[Document], part: str = "") -> EncodedCorpus:
        def report(done: int, total: int, stage: str) -> None:
            progress(done, total, stage + part)

        every_word = bool(functions) and not part
        return EncodedCorpus(documents, encoder, settings.first_window, cache, report, remote, every_word=every_word)

    corpus = encoded(labelled)
    training_corpus = encoded(training, " (training)") if training else None
    if DISTANCE in settings.scorers:
        distance.check_size([corpus, training_corpus] if training_corpus else [corpus])
    sweep = CorpusSweep(header, corpus, mixes, functions)
    run, validation_run = sweep.score(offer, transformed), None
    if PROBE in settings.scorers:
        run = sweep.with_probes(run, training_corpus)
    if DISTANCE in settings.scorers:
        run = replace(run, distance=distance.distance_scores(run, corpus, training_corpus, progress))
    if validation:
        plain = replace(header, settings=SweepSettings(data=settings.data, graph=settings.graph, heads=settings.heads))
        validation_sweep = CorpusSweep(plain, encoded(validation, " (validation)"), {})
        validation_run = validation_sweep.score(None, len(run.header.transforms) > 1)
        run = replace(run, head_validation=head_f1(validation_run))
    if unchosen := [choice for choice in choices if not choice.layers]:
        run = selective.add_rows(run, unchosen, validation_run, partial(sweep.count, run.header))
    return run


def _encoding_function(settings: SweepSettings, device: str) -> Callable[[Reading], States]:
    """What a Ray worker runs. The states come back to be scored here, so the scores are those of one process."""
    return partial(encode, encoder=open_model(settings.encoder, device=device, attention=settings.needs_attention))


class _ProgressSaver:
    """Shows and saves an unfinished run, no more often than is worth it."""

    def __init__(self, save: Callable[[Run], None], show: Callable[[Run], None]) -> None:
        self._save, self._show = save, show
        self._latest: Callable[[], Run] | None = None
        self._shown = self._saved = -np.inf

    def offer(self, latest: Callable[[], Run], urgent: bool) -> None:
        self._latest = latest
        if urgent or time.monotonic() > self._shown + _SECONDS_BETWEEN_SHOWINGS:
            if time.monotonic() > self._saved + _SECONDS_BETWEEN_SAVES:
                self.save_latest()
                self._saved = time.monotonic()
            self._show(latest())
            self._shown = time.monotonic()

    def save_latest(self) -> None:
        with suppress(KpeError):  # The last save says so, if the disk is still full then.
            if self._latest:
                self._save(self._latest())


def _labelled(documents: Sequence[Document], name: str) -> list[Document]:
    labelled = saved.labelled(documents)
    if not labelled:
        raise KpeError(
            f"None of the {len(documents)} documents of {name} has keyphrases. Give a corpus with a keyphrases column."
        )
    return labelled


def _separate_corpus(
    name: str | None, purpose: str, settings: SweepSettings, test: Sequence[Document]
) -> list[Document]:
    """The whole of a corpus to choose or train on, which must share no document with the one that is scored."""
    if not name:
        return []
    others = _labelled(load_corpus(name, replace(settings.reading, limit=None)), name)
    test_texts = {letters(document.full_text) for document in test}  # Databases differ in case and punctuation.
    if shared := sum(letters(document.full_text) in test_texts for document in others):
        raise KpeError(
            f"{name} has {shared} documents in common with {settings.data}, so it cannot {purpose} it. "
            "Name another corpus, or leave it to cross-validation."
        )
    return others if settings.keep_duplicates or find_named(name) else merge_duplicates(others).documents


def _header(settings: SweepSettings, labelled: Sequence[Document], encoder: Encoder, device: str) -> Header:
    """The same sweep has the same id, so that running it again takes the place of an interrupted one."""
    corpus = saved.corpus_digest(labelled)
    name, weights = identity(settings.encoder, encoder)
    settings = replace(settings, encoder=name)
    versions = {"keyphrase-lab": __version__, "encoder": weights, "device": device.partition(":")[0]}
    if (languages := set(map(language_of, labelled))) != {ENGLISH}:
        versions["stemmers"] = ", ".join(sorted({language.stemmer for language in languages}))
        for language in sorted(languages - {ENGLISH}, key=lambda language: language.code):
            warn(without_tagger(language))
        if hub.full_name(encoder.name) in hub.ENGLISH_ONLY:
            warn(f"{encoder.name} is English only. Choose an encoder such as {hub.MULTILINGUAL_BERT}.")
    return Header(
        id=digest([settings.to_json(), corpus, weights, __version__, PIPELINE_VERSION])[:16],
        settings=settings,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions | {library: version(library) for library in _LIBRARIES},
        corpus=corpus,
        total=len(labelled),
        document_vector=encoder.document_vector,
    )
