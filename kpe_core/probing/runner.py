"""Run a sweep: one encoder pass that scores the states as they are, then passes over the cache for the rest."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from kpe_core import __version__
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.probing import saved, selective
from kpe_core.probing.controls import BASELINES, baseline_counts
from kpe_core.probing.diagnostics import gathered
from kpe_core.probing.mixes import Weights, fixed_mixes
from kpe_core.probing.moments import Moments
from kpe_core.probing.passes import EncodedCorpus, Tally
from kpe_core.probing.remote import encode_on_ray
from kpe_core.probing.run import Counts, Header, Run, SweepRow
from kpe_core.probing.settings import TRANSFORMS, SweepSettings
from kpe_core.probing.states import StateCache
from kpe_core.rankers.jointgl.ranker import layer_weights
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.progress import Progress, silent
from kpe_core.text.version import PIPELINE_VERSION

_log = logging.getLogger(__name__)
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
) -> Run:
    """The complete run, saved in `folder` if one is given. `show` is handed the run so far, about once a second.

    `transformed` says whether to score the transforms, which takes a second pass over the states. By default they are
    scored unless that means encoding again, because the states did not fit in the cache. `ray` is where to encode.
    """
    labelled = _labelled(documents, settings.data)
    encoder = shared_encoder(settings.encoder, device=device)
    settings = replace(settings, encoder=encoder.name)
    choices = selective.planned(settings, encoder.layers, len(labelled))
    mixes = fixed_mixes(encoder.layers, settings.mixes, choices)
    for mix in mixes.values():
        layer_weights(mix, encoder.layers)
    held_out = _validation(settings, labelled) if any(choice.on == "validation" for choice in choices) else []
    header = _header(settings, labelled, len(documents), encoder)
    keeper = _Keeper(folder, labelled, show)
    cache, remote = StateCache(encoder), partial(encode_on_ray, ray, device) if ray else None
    try:
        sweep = _Sweep(header, EncodedCorpus(labelled, encoder, settings.first_window, cache, progress, remote), mixes)
        run = sweep.score(keeper, transformed)
        if unchosen := [choice for choice in choices if not choice.layers]:
            validation = None
            if held_out:
                staged: Progress = lambda done, total, stage: progress(done, total, f"{stage} (validation)")  # noqa: E731
                corpus = EncodedCorpus(held_out, encoder, settings.first_window, cache, staged, remote)
                validation = _Sweep(header, corpus, {}).score(None, len(run.header.transforms) > 1)
            run = selective.add_rows(run, unchosen, validation, sweep.corpus, sweep.moments)
    except BaseException:
        with suppress(KpeError):
            keeper.save_latest()
        raise
    run = replace(run, header=replace(run.header, complete=True))
    if folder:
        try:
            saved.save(run, labelled, folder)
        except KpeError as error:  # The result is still worth having.
            _log.warning("The run is not saved. %s", error)
    return run


class _Keeper:
    """Shows and saves a run in the making, no more often than is worth it."""

    def __init__(self, folder: Path | None, documents: Sequence[Document], show: Callable[[Run], None]) -> None:
        self._folder, self._documents, self._show = folder, documents, show
        self._latest: Callable[[], Run] | None = None
        self._shown = self._saved = -np.inf

    def offer(self, latest: Callable[[], Run], *, urgent: bool = False) -> None:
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


class _Sweep:
    """Every layer, and the `mixes` whose weights are known beforehand, on one corpus."""

    def __init__(self, header: Header, corpus: EncodedCorpus, mixes: dict[str, Weights]) -> None:
        last = corpus.encoder.layers
        rows = [SweepRow(f"layer {layer}", "layer") for layer in range(last + 1)]
        rows += [*(SweepRow(name, "mix") for name in mixes), *(SweepRow(name, "baseline") for name in BASELINES)]
        self._header, self.corpus = replace(header, rows=tuple(rows)), corpus
        self._layers = torch.eye(last + 1)
        self._weights = torch.stack([*self._layers, *(layer_weights(mix, last) for mix in mixes.values())])
        self._plain = Tally(corpus, self._weights, header.settings.graph, diagnose=True)
        self._baselines: dict[int, Counts] = {}
        self.moments = Moments.of(torch.empty(0, last + 1, corpus.encoder.width))

    def score(self, keeper: _Keeper | None, transformed: bool | None) -> Run:
        corpus = self.corpus
        for index, states in corpus.states("Scoring cached states"):
            self._plain.add(index, states)
            self.moments += states.moments
            self._baselines[index] = baseline_counts(corpus.readings[index].candidates, corpus.judges[index])
            if keeper:
                keeper.offer(lambda: self._run([self._plain]), urgent=len(self._baselines) == len(corpus.documents))
        if not (corpus.cached if transformed is None else transformed):
            return self._run([self._plain])
        others = Tally(corpus, self._weights, self._header.settings.graph, TRANSFORMS[1:], self.moments, diagnose=True)
        others.fill("Scoring the transforms")
        return self._run([self._plain, others])

    def _run(self, tallies: Sequence[Tally]) -> Run:
        done = sorted(self._baselines)
        counts = np.concatenate([np.stack([tally.counts[index] for index in done]) for tally in tallies], axis=1)
        baselines = np.stack([self._baselines[index] for index in done])[:, None, None]
        baselines = np.broadcast_to(baselines, (*counts.shape[:3], *baselines.shape[3:]))
        mean, deviation = self.moments.mixed(self._layers)
        ids = tuple(self.corpus.documents[index].id for index in done)
        return Run(
            header=replace(self._header, ids=ids, transforms=TRANSFORMS[: counts.shape[1]]),
            counts=np.concatenate([counts, baselines], axis=3),
            gold=self.corpus.gold[done],
            mean=mean.numpy(),
            deviation=deviation.numpy(),
            products=(self.moments.products / max(1, self.moments.count)).float().numpy(),
            diagnostics=gathered([observer for tally in tallies for observer in tally.observers], mean, deviation),
        )


def _labelled(documents: Sequence[Document], name: str) -> list[Document]:
    labelled = saved.labelled(documents)
    if not labelled:
        raise KpeError(
            f"None of the {len(documents)} documents of {name} has keyphrases. Give a corpus with a keyphrases column."
        )
    return labelled


def _validation(settings: SweepSettings, test: Sequence[Document]) -> list[Document]:
    name = selective.validation_of(settings) or ""
    held_out = _labelled(load_corpus(name, settings.reading), name)
    if shared := len({document.full_text for document in held_out} & {document.full_text for document in test}):
        raise KpeError(
            f"{name} has {shared} documents in common with {settings.data}, so it cannot validate it. "
            "Name another corpus, or choose by cross-validation."
        )
    return held_out


def _header(settings: SweepSettings, labelled: Sequence[Document], given: int, encoder: Encoder) -> Header:
    """The same sweep has the same id, so that running it again takes the place of an interrupted one."""
    corpus = saved.corpus_digest(labelled)
    weights = encoder.revision or encoder.fingerprint
    versions = {"keyphrase-lab": __version__, "encoder": weights, "device": encoder.device.type}
    return Header(
        id=digest([settings.to_json(), corpus, weights, __version__, PIPELINE_VERSION])[:16],
        settings=settings,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions | {library: version(library) for library in _LIBRARIES},
        corpus=corpus,
        total=len(labelled),
        unlabelled=given - len(labelled),
    )
