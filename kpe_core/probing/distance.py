"""The ``distance`` scorer: train a `Matcher` in each geometry and dimension, and count its hits on unseen documents.

In each fold, every learning rate is first tried on three quarters of the training documents and judged on the rest,
at four evenly spaced layers. The best is then used on all of them, for every layer and seed and for the control. The
test documents decide nothing.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import torch

from kpe_core.arrays import Floats
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import CUTOFFS, PROTOCOLS, measures
from kpe_core.probing.judge import Judge
from kpe_core.probing.matching import Batch, Matcher, MatchingExample, Trial
from kpe_core.probing.passes import EncodedCorpus
from kpe_core.probing.run import EPOCHS, FOLDS, Counts, DistanceScores, Run
from kpe_core.probing.settings import DistanceSettings
from kpe_core.probing.transforms import rescaling
from kpe_core.probing.view import Mixed
from kpe_core.progress import Progress

LEARNING_RATES = (3e-5, 1e-4, 3e-4, 1e-3, 3e-3)
_DOCUMENTS_A_BATCH = 4
_MOST_BYTES = 4e9
_COUNTS = (len(PROTOCOLS), 2, len(CUTOFFS))


def check_size(corpora: Sequence[EncodedCorpus]) -> None:
    """Refuse corpora whose states, which training holds in memory as float16, would take too much of it."""
    encoder = corpora[0].encoder
    vectors = sum(len(reading.rows) + len(reading.candidates) for corpus in corpora for reading in corpus.readings)
    size = 2 * vectors * (encoder.layers + 1) * encoder.width
    if size > _MOST_BYTES:
        raise KpeError(
            f"The scorer distance would hold {size / 1e9:.1f} GB of states in memory; the limit is "
            f"{_MOST_BYTES / 1e9:g}. Use fewer documents (`limit=`), or read less of each (`first_window=True`)."
        )


def distance_scores(
    run: Run, corpus: EncodedCorpus, training: EncodedCorpus | None, progress: Progress
) -> DistanceScores:
    """Trained on `training`, or else by cross-validation. The states are standardized with the statistics of `run`."""
    settings = run.header.settings.distance
    examples = _examples(corpus, run)
    source, source_examples = (training, _examples(training, run)) if training else (corpus, examples)
    folds = 1 if training else FOLDS
    spaces = list(product(settings.geometries, settings.dimensions))
    counts = np.empty((len(examples), len(spaces), settings.seeds + 1, run.last + 1, *_COUNTS), dtype=np.uint8)
    validation = np.empty((folds, len(spaces), len(LEARNING_RATES)))
    spaced = slice(0, None, max(1, run.last // 3))
    search_examples = [
        MatchingExample(each.phrases[spaced], each.words[spaced], each.labels) for each in source_examples
    ]

    def trained(trials: Sequence[Sequence[Trial]], documents: Sequence[MatchingExample], stage: str) -> list[Matcher]:
        layers, _, width = documents[0].words.shape
        matchers = [
            Matcher(*space, each, layers=layers, width=width) for space, each in zip(spaces, trials, strict=True)
        ]
        _train(matchers, documents, lambda done, total: progress(done, total, stage))
        return matchers

    for fold in range(folds):
        seen = [index for index in range(len(source_examples)) if training or index % FOLDS != fold]
        held_out = seen[::4]
        part = f" (fold {fold + 1} of {folds})" if folds > 1 else ""
        search = [[Trial(0, rate) for rate in LEARNING_RATES]] * len(spaces)
        rest = [search_examples[index] for index in sorted(set(seen) - set(held_out))]
        matchers = trained(search, rest, f"Choosing learning rates{part}")
        f1 = [_f1(matchers, search_examples[index], source.judges[index]) for index in held_out]
        validation[fold] = np.mean(f1, axis=(0, 3))

        rates = [LEARNING_RATES[best] for best in validation[fold].argmax(axis=-1)]
        trials = [_final_trials(settings, rate) for rate in rates]
        matchers = trained(trials, [source_examples[index] for index in seen], f"Training the projections{part}")
        for index in range(fold, len(examples), folds):
            scores, judge = _scores(matchers, examples[index]), corpus.judges[index]
            counts[index, :, :-1] = judge.count(scores[:, :-1], lists_repeats=False)
            counts[index, :, -1] = judge.shuffled().count(scores[:, -1], lists_repeats=False)
    shape = (len(settings.geometries), len(settings.dimensions))
    return DistanceScores(
        distance_counts=counts.reshape(len(counts), *shape, *counts.shape[2:]),
        validation_f1=validation.reshape(folds, *shape, *validation.shape[2:]),
        learning_rates=np.array(LEARNING_RATES),
    )


def _final_trials(settings: DistanceSettings, rate: float) -> list[Trial]:
    """Each seed, and then the control."""
    return [*(Trial(seed, rate) for seed in range(settings.seeds)), Trial(0, rate, control=True)]


def _examples(corpus: EncodedCorpus, run: Run) -> list[MatchingExample]:
    """A document's words are those of its candidates, and its other nouns and adjectives."""
    standardized = rescaling("standardize", torch.tensor(run.mean), torch.tensor(run.deviation))
    examples = {}
    for index, states in corpus.states("Gathering the vectors"):
        reading, judge = corpus.readings[index], corpus.judges[index]
        is_content = (reading.owners < len(reading.candidates)) | (reading.rarity[1] > 0)
        phrases = states.words[:, :0]
        if len(reading.candidates):
            phrases = Mixed(reading, states, torch.eye(run.last + 1)).phrases
        labels = torch.from_numpy(np.stack([judge.right[0], judge.shuffled().right[0]], axis=1)).float()
        examples[index] = MatchingExample(
            standardized(phrases).half(), standardized(states.words[:, is_content]).half(), labels
        )
    return [examples[index] for index in sorted(examples)]


def _train(
    matchers: Sequence[Matcher], examples: Sequence[MatchingExample], report: Callable[[int, int], None]
) -> None:
    """All matchers see the same batches in the same order. The learning rates fall to 0 in a straight line."""
    examples = [example for example in examples if example.labels.any()]
    parameters = [parameter for matcher in matchers for parameter in matcher.parameters()]
    optimizer = torch.optim.Adam(parameters, lr=1.0, eps=1e-12, fused=True)
    random = np.random.default_rng(0)
    order = [index for _ in range(EPOCHS) for index in random.permutation(len(examples))]
    steps = math.ceil(len(order) / _DOCUMENTS_A_BATCH)
    for step in range(steps):
        report(step, steps)
        batch = Batch([examples[index] for index in order[step * _DOCUMENTS_A_BATCH :][:_DOCUMENTS_A_BATCH]])
        optimizer.zero_grad()
        with torch.enable_grad():
            for matcher in matchers:
                matcher.loss(batch).backward()
        optimizer.param_groups[0]["lr"] = 1 - step / steps
        optimizer.step()


def _scores(matchers: Sequence[Matcher], example: MatchingExample) -> Floats:
    """[matchers, trials, layers, occurrences]"""
    if not len(example.labels):
        return np.empty((len(matchers), matchers[0].trials, len(example.phrases), 0))
    batch = Batch([example])
    with torch.no_grad():
        return torch.stack([matcher(batch).permute(2, 0, 1) for matcher in matchers]).double().numpy()


def _f1(matchers: Sequence[Matcher], example: MatchingExample, judge: Judge) -> Floats:
    """[matchers, trials, layers]: one document's F1@10 under the standard protocol."""
    standard = PROTOCOLS.index("standard")
    counts: Counts = judge.count(_scores(matchers, example), lists_repeats=False)[..., standard, :, :]
    return measures(counts, judge.gold[[standard]])[..., 2, CUTOFFS.index(10)]
