"""The recipe of the shipped models, on a tiny encoder: averaging, distilling, calibrating and going on."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from kpe_core import Extractor, KpeError
from kpe_core.documents.document import Document
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.training import resume
from kpe_core.training.settings import PRESETS
from kpe_core.training.trainer import Trainer


@pytest.fixture(scope="module")
def recipe(tiny_encoder):
    changes = {"rank": 16, "word_width": 16, "learning_rate": 0.02, "encoder_learning_rate": 0.003, "precision": "no"}
    return PRESETS["tuned-small"].changed(changes | {"encoder": tiny_encoder, "epochs": 6, "averaging": 3})


@pytest.fixture(scope="module")
def trained(corpora, recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    Trainer(*corpora, replace(recipe, epochs=12, validate_every=99)).fit(folder)
    return folder


def kill_at(step):
    def kill(done):
        if done.step == step:
            raise KeyboardInterrupt

    return kill


def test_it_learns_and_its_confidence_tells_the_keyphrase_from_the_rest(corpora, trained):
    for document in corpora[1]["validation"]:
        (phrase,) = Extractor(trained).extract(document.text, min_confidence=0.5)
        assert phrase.text == document.keyphrases[0]


def test_its_checkpoint_names_what_it_reads_and_stores_the_encoder_in_a_byte_a_weight(trained, tmp_path):
    config = json.loads((trained / "config.json").read_text())
    assert (config["format_version"], config["architecture"]["pipeline"], config["cues"][0]) == (2, 2, "count")
    tuned = Checkpoint.load(trained).tuned
    assert {array.dtype.name for array in tuned.values() if min(array.shape) > 1 and array.ndim == 2} == {"int8"}
    other = shutil.copytree(trained, tmp_path / "other")
    (other / "config.json").write_text(json.dumps(config | {"cues": ["rhyme", *config["cues"][1:]]}))
    with pytest.raises(KpeError, match="other cues"):
        Checkpoint.load(other)


@pytest.mark.slow
def test_the_checkpoint_holds_the_average_and_a_kill_does_not_change_it(corpora, recipe, tmp_path):
    settings = replace(recipe, validate_every=12)
    whole = Trainer(*corpora, settings)
    whole.fit(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        Trainer(*corpora, settings).fit(tmp_path / "cut", kill_at(14))
    stored = Checkpoint.load(tmp_path / "cut").head.mix.weight
    again = Trainer(*corpora, settings)
    with pytest.raises(KeyboardInterrupt):
        (first := Trainer(*corpora, settings)).fit(tmp_path / "first", kill_at(12))
    assert_close(stored, first.average.tensors["head.mix.weight"], atol=1e-3, rtol=1e-3)
    assert not torch.allclose(stored, first.network.head.mix.weight, atol=1e-3, rtol=1e-3)
    again.fit(tmp_path / "cut")
    assert_close(again.average.tensors, whole.average.tensors)


@pytest.mark.slow
def test_a_student_learns_its_teachers_choices_against_the_labels(corpora, recipe, trained, tmp_path):
    misleading = [replace(d, keyphrases=("table", "garden", "river")) for d in corpora[0]["training"]]
    held_out, right = corpora[1]["validation"], []
    for name, teacher in {"alone": None, "taught": Checkpoint.load(trained)}.items():
        settings = replace(recipe, distillation=1, validate_every=99)
        Trainer({"training": misleading}, corpora[1], settings, teacher=teacher).fit(tmp_path / name)
        right.append(sum(Extractor(tmp_path / name).extract(d.text)[0].text == d.keyphrases[0] for d in held_out))
    assert right[0] <= 2 < 8 <= right[1]


@pytest.mark.slow
def test_documents_without_labels_are_learned_from_the_teacher_alone(corpora, recipe, trained, tmp_path):
    unlabelled = {"training": [replace(d, keyphrases=()) for d in corpora[0]["training"]]}
    settings = replace(recipe, teacher_alone=True, validate_every=99)
    with pytest.raises(KpeError, match="teacher"):
        Trainer(unlabelled, corpora[1], settings)
    Trainer(unlabelled, corpora[1], settings, teacher=Checkpoint.load(trained)).fit(tmp_path)
    student = Extractor(tmp_path)
    assert sum(student.extract(d.text)[0].text == d.keyphrases[0] for d in corpora[1]["validation"]) >= 8


def test_a_verb_with_the_labels_stem_is_taught_neither_as_right_nor_as_wrong(corpora, recipe):
    document = Document(text="Irrigation, to irrigate; a neural net.", keyphrases=("irrigation", "Neural nets (NN)"))
    example = Trainer(*corpora, recipe).prepare(document)
    taught = zip(example.candidates.keys, example.positive.tolist(), example.negative.tolist(), strict=True)
    assert {key: right for key, right, wrong in taught if not wrong} == {
        "irrigation": True, "irrigate": False, "neural net": True
    }  # fmt: skip


def test_a_run_goes_on_from_its_checkpoint_when_the_resume_file_is_lost(corpora, recipe, trained, tmp_path):
    steps = []
    later = Trainer(*corpora, replace(recipe, first_step=20), start=Checkpoint.load(trained))
    later.fit(tmp_path, lambda done: steps.append(done.step))
    assert steps == list(range(20, later.steps + 1))
    with pytest.raises(KpeError, match="start="):
        Trainer(*corpora, replace(recipe, first_step=20))


def test_a_damaged_resume_file_is_refused(corpora, recipe, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        Trainer(*corpora, recipe).fit(tmp_path, kill_at(5))
    content = (tmp_path / resume.FILE).read_bytes()
    (tmp_path / resume.FILE).write_bytes(content[:-500] + bytes(500))
    with pytest.raises(KpeError, match="damaged, so the run cannot resume"):
        Trainer(*corpora, recipe).fit(tmp_path)


def test_the_papers_preset_lists_every_candidate(corpora, tiny_encoder, tmp_path):
    settings = PRESETS["paper"].changed({"encoder": tiny_encoder, "rank": 8, "epochs": 1, "batch_size": 32})
    Trainer(*corpora, settings).fit(tmp_path)
    assert len(Extractor(tmp_path).extract("Warm coral reefs bleach quickly.", 99)) == 5 + 4 + 3 + 2 + 1


def test_training_leaves_the_callers_random_numbers_alone(corpora, recipe):
    before = torch.get_rng_state()
    Trainer(*corpora, recipe).step(0)
    assert torch.equal(torch.get_rng_state(), before)
