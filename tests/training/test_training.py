"""Training learns, resumes exactly, goes on from checkpoints, and gives the same model on two processes."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from kpe_core import Extractor, KpeError
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.ranker import HyperMatch
from kpe_core.text.words import words_of
from kpe_core.training import resume
from kpe_core.training.settings import VARIANTS
from kpe_core.training.trainer import Trainer


def weights(trainer):
    return {name: weight.detach().clone() for name, weight in trainer.network.trainable().items()}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_learns_to_put_the_keyphrase_first(corpora, settings, tmp_path, variant):
    Trainer(*corpora, settings.changed(VARIANTS[variant] | {"epochs": 8, "validate_every": 99})).fit(tmp_path)
    extractor = Extractor(tmp_path)
    held_out = corpora[1]["validation"]
    assert sum(extractor.extract(d.text, top=1)[0].text == d.keyphrases[0] for d in held_out) >= 8


@pytest.mark.parametrize(
    ("first", "second"), [("lora", "lora"), ("full", "lora"), ("lora", "full"), ("full", "frozen")]
)
def test_a_tuned_encoder_is_stored_as_it_was_trained_also_when_going_on(corpora, settings, tmp_path, first, second):
    settings = settings.changed({"epochs": 1, "tuned_layers": 2})
    start = Trainer(*corpora, replace(settings, tuning=first)).fit(tmp_path)
    assert {name.split(".")[2] for name in start.tuned} == {"1", "2"}
    trainer = Trainer(*corpora, replace(settings, tuning=second), start=start)
    for step in range(3):
        trainer.step(step)
    network = trainer.network.eval()
    ranker = HyperMatch(replace(start, tuned={name: own.numpy() for name, own in network.tuned().items()}))
    example = trainer.prepare(corpora[1]["validation"][0])
    stored = ranker.encoder.encode([words_of(example.document)], pooling="first")[0].words[:, 1:]
    assert_close(stored, network.states([example])[0].float(), atol=5e-3, rtol=5e-3)
    untuned = HyperMatch(replace(start, tuned={})).encoder.encode([words_of(example.document)], pooling="first")
    assert not torch.allclose(stored, untuned[0].words[:, 1:], atol=5e-2)


def test_an_interrupted_run_ends_with_the_weights_of_an_uninterrupted_one(corpora, settings, tmp_path):
    whole = Trainer(*corpora, settings)
    whole.fit(tmp_path / "whole")

    def kill(progress):
        if progress.step == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Trainer(*corpora, settings).fit(tmp_path / "cut", kill)
    with pytest.raises(KpeError, match="differs in its seed"):
        Trainer(*corpora, replace(settings, seed=1)).fit(tmp_path / "cut")
    again, steps = Trainer(*corpora, settings), []
    again.fit(tmp_path / "cut", lambda progress: steps.append(progress.step))
    assert steps == list(range(5, 13))
    assert_close(weights(again), weights(whole))
    assert not (tmp_path / "cut" / resume.FILE).exists()
    with pytest.raises(KpeError, match="already holds a finished model"):
        again.fit(tmp_path / "cut")


def test_a_run_that_gains_nothing_stops_early_and_keeps_its_best(corpora, settings, tmp_path):
    steps = []
    stuck = replace(settings, learning_rate=0, epochs=9, patience=2)
    checkpoint = Trainer(*corpora, stuck).fit(tmp_path, lambda progress: steps.append(progress.step))
    assert (steps[-1], checkpoint.record["step"]) == (12, 4)


@pytest.mark.parametrize(
    ("labels", "message"), [((), "has no labels"), (("category",), "None of the 32 labels"), (None, "Too few labels")]
)
def test_unusable_labels_are_explained(corpora, settings, labels, message):
    documents = corpora[0]["training"]
    documents = documents[:3] if labels is None else [replace(d, keyphrases=labels) for d in documents]
    with pytest.raises(KpeError, match=message):
        Trainer({"mine.csv": documents}, corpora[1], settings)


@pytest.fixture
def command(corpus_files, tiny_encoder):
    training, validation = corpus_files
    options = [
        "--encoder",
        tiny_encoder,
        "--rank",
        "16",
        "--epochs",
        "1",
        "--dropout",
        "0",
        "--precision",
        "no",
        "--device",
        "cpu",
    ]
    return ["train", str(training), "--validation", str(validation), *options]


@pytest.mark.slow
def test_two_processes_train_the_model_that_one_does(kpe, command, tmp_path):
    status, output, _ = kpe(*command, "--output", tmp_path / "one")
    assert (status, json.loads(output)["validation"]["validation.jsonl"]["documents"]) == (0, 10)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    two = subprocess.run(
        [sys.executable, "-m", *launch, "-m", "kpe_core", *command, "--output", tmp_path / "two"],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert two.returncode == 0, two.stderr
    assert json.loads(two.stdout)["step"] == 4
    single, shared = (Checkpoint.load(tmp_path / name) for name in ("one", "two"))
    assert shared.record["processes"] == 2
    assert_close(shared.head.state_dict(), single.head.state_dict(), atol=2e-4, rtol=2e-3)


def test_mixed_precision_trains(corpora, settings, tmp_path):
    mixed = settings.changed({"precision": "bf16", "tuning": "lora", "epochs": 4})
    losses = []
    Trainer(*corpora, mixed).fit(tmp_path, lambda progress: losses.append(progress.loss))
    assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--from", "hypermatch"], "Leave out --encoder"),
        (["--margin", "2"], "--loss triplet"),
        (["--epochs", "0"], "1 or more"),
    ],
)
def test_contradictory_flags_are_refused(kpe, command, tmp_path, flags, message):
    status, _, errors = kpe(*command, "--output", tmp_path, *flags)
    assert status == 1
    assert message in errors
