"""Every layer, and the mixes whose weights are known beforehand, by every scorer on one corpus."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.evaluation.protocols import CUTOFFS, measures
from kpe_core.probing.controls import BASELINES, baseline_counts
from kpe_core.probing.custom_scorer import CustomScorer, custom_scores
from kpe_core.probing.diagnostics import gathered
from kpe_core.probing.mixes import Weights
from kpe_core.probing.moments import Moments
from kpe_core.probing.passes import EncodedCorpus, Tally
from kpe_core.probing.probe import Probes
from kpe_core.probing.run import Counts, Header, Run, SweepRow
from kpe_core.probing.scorers import ALWAYS, CONTROL, DISTANCE, PROBE
from kpe_core.probing.scoring import FUNCTIONS, Score
from kpe_core.probing.settings import TRANSFORMS, Transform
from kpe_core.rankers.jointgl.ranker import layer_weights

Offer = Callable[[Callable[[], Run], bool], None]  # Takes a way to the run so far, and whether it has every document.


class CorpusSweep:
    """`score` comes first: the other methods need the statistics that it gathers."""

    def __init__(
        self,
        header: Header,
        corpus: EncodedCorpus,
        mixes: dict[str, Weights],
        functions: Mapping[str, CustomScorer] | None = None,
    ) -> None:
        last, functions = corpus.encoder.layers, functions or {}
        rows = [SweepRow(f"layer {layer}", "layer") for layer in range(last + 1)]
        rows += [*(SweepRow(name, "mix") for name in mixes), *(SweepRow(name, "baseline") for name in BASELINES)]
        self._more: dict[str, Score] = {
            name: partial(custom_scores, name, functions[name]) if name in functions else FUNCTIONS[name]
            for name in header.settings.scorers
            if name not in (*ALWAYS, PROBE, DISTANCE)
        }
        self._header = replace(header, rows=tuple(rows), scorers=(*ALWAYS, *self._more))
        self._corpus = corpus
        self._training: EncodedCorpus | None = None
        self._layers = torch.eye(last + 1)
        self._weights = torch.stack([*self._layers, *(layer_weights(mix, last) for mix in mixes.values())])
        self._baselines: dict[int, Counts] = {}
        self._heads: dict[int, Counts] = {}
        self._moments = Moments.of(torch.empty(0, last + 1, corpus.encoder.width))

    def score(self, offer: Offer | None, transformed: bool | None) -> Run:
        """By all scorers that need no training: one pass, and a second for the transforms."""
        corpus, plain = self._corpus, self._tally(self._weights, TRANSFORMS[:1], diagnose=True)
        for index, states in corpus.states("Scoring cached states"):
            reading, judge = corpus.readings[index], corpus.judges[index]
            plain.add(index, states)
            self._moments += states.moments
            if self._header.settings.heads and states.attention is not None:
                self._heads[index] = judge.count(reading.attended(states.attention[1:].numpy()), lists_repeats=False)
            self._baselines[index] = baseline_counts(reading.candidates, judge)
            if offer:
                offer(lambda: self._run([plain]), len(self._baselines) == len(corpus.documents))
        if not (corpus.cached if transformed is None else transformed):
            return self._run([plain])
        others = self._tally(self._weights, TRANSFORMS[1:], diagnose=True)
        others.fill("Scoring the transforms")
        return self._run([plain, others])

    def with_probes(self, run: Run, training: EncodedCorpus | None) -> Run:
        """`run` with the probe and its control, trained on `training` or else by cross-validation."""
        self._training = training
        probes = self._probes(self._weights)
        counts = self._with_baselines(_under_each(probes.counts(self._corpus), len(run.header.transforms)))
        return replace(
            run,
            header=replace(run.header, scorers=(*run.header.scorers, PROBE, CONTROL)),
            counts=np.concatenate([run.counts, counts], axis=2),
            probes=probes.vectors[..., 0].numpy(),
        )

    def count(self, header: Header, weights: Tensor) -> Counts:
        """Further mixes, under the transforms and scorers of a finished run's `header`."""
        counts = self._tally(weights, header.transforms).fill("Scoring the selective mixes")
        if PROBE not in header.scorers:
            return counts
        probed = _under_each(self._probes(weights).counts(self._corpus), len(header.transforms))
        return np.concatenate([counts, probed], axis=2)

    def _probes(self, weights: Tensor) -> Probes:
        return Probes.trained(weights, self._training or self._corpus, cross_validated=self._training is None)

    def _tally(self, weights: Tensor, transforms: Sequence[Transform], *, diagnose: bool = False) -> Tally:
        graph = self._header.settings.graph
        return Tally(self._corpus, weights, graph, transforms, self._moments, diagnose=diagnose, more=self._more)

    def _with_baselines(self, counts: Counts) -> Counts:
        baselines = np.stack([self._baselines[index] for index in sorted(self._baselines)])[:, None, None]
        return np.concatenate([counts, np.broadcast_to(baselines, (*counts.shape[:3], *baselines.shape[3:]))], axis=3)

    def _run(self, tallies: Sequence[Tally]) -> Run:
        done, moments = sorted(self._baselines), self._moments
        counts = np.concatenate([np.stack([tally.counts[index] for index in done]) for tally in tallies], axis=1)
        mean, deviation = moments.mixed(self._layers)
        ids = tuple(self._corpus.documents[index].id for index in done)
        return Run(
            header=replace(self._header, ids=ids, transforms=TRANSFORMS[: counts.shape[1]]),
            counts=self._with_baselines(counts),
            gold=self._corpus.gold[done],
            mean=mean.numpy(),
            deviation=deviation.numpy(),
            products=(moments.products / max(1, moments.count)).float().numpy(),
            heads=np.stack([self._heads[index] for index in done]) if self._heads else None,
            diagnostics=gathered([observer for tally in tallies for observer in tally.observers], mean, deviation),
        )


def head_f1(run: Run) -> Floats | None:
    """[layers, heads, protocols]: each head's mean F1@10, if the run has heads."""
    if run.heads is None:
        return None
    f1 = measures(run.heads, run.gold[:, None, None, :, None])[..., 2, CUTOFFS.index(10)]
    return np.asarray(f1.sum(axis=0) / (run.gold > 0).sum(axis=0).clip(min=1))


def _under_each(counts: Counts, transforms: int) -> Counts:
    return counts[:, None].repeat(transforms, axis=1)
