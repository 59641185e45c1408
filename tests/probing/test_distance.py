"""The scorer distance: its geometry, its training, its intervals, and its way through the command."""

import csv
import io
import json
import random
import shlex
from dataclasses import replace

import numpy as np
import pytest
import torch

import kpe_core
from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.geometry import ball
from kpe_core.probing import distance
from kpe_core.probing.distance_report import DistanceReport
from kpe_core.probing.matching import CURVATURES, Batch, Matcher, MatchingExample, Trial
from kpe_core.probing.report import SweepReport
from kpe_core.probing.request import SweepRequest
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.uncertainty import interval, interval_over_seeds


def example(phrases, words, seed):
    generator = torch.Generator().manual_seed(seed)
    vectors = (torch.randn(2, count, 16, generator=generator) for count in (phrases, words))
    return MatchingExample(*vectors, torch.eye(phrases)[:, :2])


@pytest.mark.parametrize("geometry", CURVATURES)
def test_a_batch_scores_as_equations_14_to_17_do_for_one_document_and_one_model(geometry):
    examples, c = [example(3, 5, 0), example(4, 9, 1)], CURVATURES[geometry]
    matcher = Matcher(geometry, 3, [Trial(0, 0.1), Trial(1, 0.01)], layers=2, width=16)
    with torch.no_grad():
        matcher.word_projection.mul_(-12)
        matcher.phrase_projection.mul_(12)
        scores = matcher(Batch(examples))[1, 3:, 1]
        phrases = ball.expmap0(examples[1].phrases[1] @ matcher.phrase_projection[1, :, 3:] * 0.01, c=c)
        words = ball.expmap0(examples[1].words[1] @ matcher.word_projection[1, :, 3:] * 0.01, c=c)
    expected = -(ball.distance(phrases, ball.einstein_midpoint(words, c=c), c=c) ** 2)
    assert torch.allclose(scores, expected, rtol=1e-3)


def test_a_trial_learns_the_same_alone_as_among_others_and_steps_at_its_own_rate(monkeypatch):
    examples = [example(4, 6, seed) for seed in range(2)]
    trials = [Trial(0, 0.001), Trial(1, 0.01, control=True)]
    together, alone, untrained = (Matcher("ball", 2, some, layers=2, width=16) for some in (trials, trials[1:], trials))
    monkeypatch.setattr(distance, "EPOCHS", 1)
    distance._train([together, alone], examples, lambda *_: None)  # So few examples are one step.
    assert torch.allclose(together(Batch(examples))[..., 1:], alone(Batch(examples)), atol=1e-5)
    steps = (together.phrase_projection - untrained.phrase_projection).abs() * torch.tensor([0.001, 0.001, 0.01, 0.01])
    assert steps.median(dim=1).values[0].tolist() == pytest.approx([0.001, 0.001, 0.01, 0.01], rel=0.01)


def fruit_documents(count, seed, *, learnable=True):
    """Their keyphrases are the fruit among other nouns, or else any two nouns."""
    draw, fruit = random.Random(seed), ["apple", "banana", "lemon", "melon", "peach"]
    others = [
        "table",
        "window",
        "engine",
        "river",
        "doctor",
        "garden",
        "pencil",
        "mountain",
        "kitchen",
        "bicycle",
        "letter",
        "hammer",
    ]
    documents = []
    for number in range(count):
        nouns = draw.sample((gold := draw.sample(fruit, 2)) + others, 14)
        keyphrases = tuple(gold if learnable else draw.sample(nouns, 2))
        documents.append(
            Document(id=str(number), text=" ".join(f"We saw the {n}." for n in nouns), keyphrases=keyphrases)
        )
    return documents


def swept(documents, encoder, **options):
    settings = SweepRequest.of(
        "fruit", encoder=encoder.name, scorer="distance", dimensions=8, seeds=2, **options
    ).settings
    return DistanceReport(SweepReport(run_sweep(documents, settings, transformed=False), "standard", "none"))


def test_both_geometries_find_what_is_there_and_nothing_that_is_not(encoder, monkeypatch):
    monkeypatch.setattr(distance, "LEARNING_RATES", (1e-6, 1e-2))  # The tiny encoder is narrow, and needs a high rate.
    learnable = swept(fruit_documents(40, 0), encoder)
    assert (learnable.values("recall@5")[..., 1].mean(axis=0) > 85).all()
    assert (learnable.learning_rates == 1e-2).all()
    assert (swept(fruit_documents(40, 0, learnable=False), encoder).values("recall@5").mean(axis=(0, 1)) < 52).all()


def test_a_fold_s_own_labels_choose_neither_its_rate_nor_its_weights(encoder):
    documents = fruit_documents(10, 0)
    changed = [replace(documents[0], keyphrases=("table", "river")), *documents[1:]]
    before, after = (swept(each, encoder).report.run.distance for each in (documents, changed))
    assert np.array_equal(before.validation_f1[0], after.validation_f1[0])
    assert np.array_equal(before.distance_counts[5], after.distance_counts[5])
    assert not np.array_equal(before.validation_f1[1:], after.validation_f1[1:])


def test_a_training_corpus_takes_the_place_of_the_folds(encoder, tmp_path):
    (path := tmp_path / "training.jsonl").write_text("\n".join(json.dumps(d.to_json()) for d in fruit_documents(8, 1)))
    bare = Document(id="bare", text="It is.", keyphrases=("nothing",))
    report = swept([*fruit_documents(1, 0), bare], encoder, training=path, geometry="ball")
    assert (report.learning_rates.shape, report.values("f1@10").shape) == ((1, 1, 1), (2, 2, 1, 1, 4))
    assert report.tables("f1@10")[0].header == ["Layer", "Dimension", "Poincaré ball"]


def test_an_interval_widens_with_the_spread_over_seeds():
    documents = np.random.default_rng(0).normal(40, 10, (200, 1))
    alike, apart = (interval_over_seeds(documents + np.array(seeds)) for seeds in ([0, 0, 0], [-5, 0, 5]))
    assert alike == pytest.approx([end[0] for end in interval(documents)], abs=0.15)
    assert apart[1] - apart[0] > 2 * (alike[1] - alike[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"geometry": "sphere"}, "ball, flat or both"),
        ({"dimensions": "2,x"}, "whole numbers"),
        ({"dimensions": [0]}, "whole numbers"),
        ({"seeds": 0}, "whole number"),
        ({"dimensions": 768}, "limit is 1,024"),
        ({"seeds": 2, "scorer": "probe"}, "belong to one scorer"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(KpeError, match=message):
        SweepRequest.of("demo", **{"scorer": "distance"} | options)


def test_too_many_states_are_refused_before_any_encoding(documents, encoder, encoded, monkeypatch):
    monkeypatch.setattr(distance, "_MOST_BYTES", 1_000)
    with pytest.raises(KpeError, match="in memory"):
        swept(documents, encoder)
    assert not encoded


def test_the_command_the_function_and_the_study_agree(kpe, encoder, tmp_path):
    flags = ["--scorer", "distance", "--geometry", "flat,ball", "--dimensions", "4,2", "--seeds", 2, "--limit", 6]
    status, output, errors = kpe(
        "sweep", "demo", "--encoder", encoder.name, *flags, "--format", "json", "--export", tmp_path
    )
    assert status == 0, errors
    result = json.loads(output)
    rows = {(row["geometry"], row["dimension"], row["layer"]): row for row in result["layers"]}
    assert list(rows) == [(name, size, layer) for name in ("ball", "flat") for size in (2, 4) for layer in range(4)]
    row = rows["flat", 2, 3]

    documents = csv.DictReader(io.StringIO((tmp_path / "documents.csv").read_text("utf-8-sig")))
    wanted = {"scorer": "distance", "geometry": "flat", "dimension": "2", "embedding": "layer 3"}
    by_seed = np.array([float(line["f1@10"]) for line in documents if wanted.items() <= line.items()]).reshape(6, 2)
    assert by_seed.mean() == pytest.approx(row["f1"]["10"], abs=0.006)
    assert by_seed.mean(axis=0).std(ddof=1) == pytest.approx(row["f1_at_10"]["seed_sd"], abs=0.001)
    assert (tmp_path / "distance.pdf").read_bytes().startswith(b"%PDF")
    assert "Geometry by dimension" in (tmp_path / "table.tex").read_text("utf-8")
    assert "random starts: 2" in (tmp_path / "methods.txt").read_text("utf-8")
    assert "Geometry by layer, in dimension 4" in kpe(*shlex.split(result["command"])[1:])[1]

    run = kpe_core.sweep("demo", encoder=encoder.name, scorer="distance", dimensions=[2, 4], seeds=2, limit=6)
    assert run.table().loc[("flat", 2, 3), "f1@10"] == pytest.approx(row["f1"]["10"], abs=0.006)
    assert "layer 3" in run.under(scorer="jointgl").table().index
