"""Checkpoints open whole or not at all, and every released format keeps opening."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core import Extractor, KpeError
from kpe_core.rankers.hypermatch import checkpoint as module
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint

VERSION_1 = Path(__file__).parents[2] / "formats" / "checkpoint-v1"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(VERSION_1, tmp_path / "my-model"))


def test_version_1_gives_the_phrases_and_scores_that_it_gave_when_it_was_written():
    expected = json.loads((VERSION_1 / "expected.json").read_text())
    phrases = Extractor(VERSION_1).extract(expected["text"], top=len(expected["scores"]))
    assert {phrase.text: phrase.score for phrase in phrases} == pytest.approx(expected["scores"], abs=1e-3)


def test_version_1_has_no_confidence():
    assert Extractor(VERSION_1).extract("Coral reefs bleach.")[0].confidence is None


def test_version_2_gives_the_phrases_scores_and_confidences_that_it_gave_when_it_was_written():
    folder = VERSION_1.with_name("checkpoint-v2")
    expected = json.loads((folder / "expected.json").read_text())
    phrases = Extractor(folder, precision="float32").extract(expected["text"], top=len(expected["scores"]))
    # A phrase is shown without the capital that only the title gives it.
    scores = {text.replace("Tumour", "tumour"): score for text, score in expected["scores"].items()}
    assert {phrase.text: phrase.score for phrase in phrases} == pytest.approx(scores, abs=1e-3)
    assert [phrase.confidence for phrase in phrases] == pytest.approx(expected["confidences"], abs=1e-3)


def test_a_newer_format_is_refused_by_name(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(KpeError, match=r"my-model was written by a newer.*format 99.*Upgrade"):
        Checkpoint.load(folder)


@pytest.mark.parametrize("file", ["config.json", "weights.safetensors"])
@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:-9] + b"\xff" * 9, lambda b: b"{}", lambda b: b"[]"]
)
def test_a_damaged_file_is_refused_by_name(folder, file, damage):
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(KpeError, match="my-model is damaged"):
        Extractor(folder)


@pytest.mark.parametrize("writes_before_the_kill", [1, 2])
def test_a_kill_while_saving_leaves_a_whole_checkpoint(folder, monkeypatch, writes_before_the_kill):
    newer = replace(Checkpoint.load(folder), record={"newer": True})
    newer = replace(newer, weights={**newer.weights, "query": 0 * newer.weights["query"] + 7})
    write, written = module.write_atomically, []

    def dying_write(path, content):
        write(path, content)
        written.append(path)
        if len(written) == writes_before_the_kill:
            raise KeyboardInterrupt

    monkeypatch.setattr(module, "write_atomically", dying_write)
    with pytest.raises(KeyboardInterrupt):
        newer.save(folder)
    found = Checkpoint.load(folder)
    assert ("newer" in found.record) == bool((found.head.query == 7).all()) == (writes_before_the_kill == 2)
