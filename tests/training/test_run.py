"""The training use case: its defaults, its refusals, and resuming."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.rankers import methods
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.training import resume
from kpe_core.training.adaptation import adapt
from kpe_core.training.counting import count_priors
from kpe_core.training.report import TrainingReport
from kpe_core.training.request import TrainingRequest
from kpe_core.training.run import train
from kpe_core.training.settings import PRESETS

FORMATS = Path(__file__).parents[1] / "formats"
FRENCH = "Les récifs coralliens blanchissent lorsque la température de la mer reste élevée pendant {} semaines."


@pytest.fixture(scope="module")
def tiny(tiny_encoder):
    return {"encoder": tiny_encoder, "rank": 16, "word_width": 16, "precision": "no", "tuning": "frozen", "epochs": 2}


@pytest.fixture(scope="module")
def start(corpora, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("start") / "first"
    train(TrainingRequest(data=corpora[0], validation=corpora[1], output=folder, changes=tiny | {"epochs": 1}))
    return str(folder)


@pytest.fixture
def asked(corpora, tmp_path):
    return TrainingRequest(data=corpora[0], validation=corpora[1], output=tmp_path / "run")


def kill_at(step):
    def kill(history):
        if history[-1].step == step:
            raise KeyboardInterrupt

    return kill


def stop(request, step=5):
    with pytest.raises(KeyboardInterrupt):
        train(request, kill_at(step))


def steps_of(request):
    steps = []
    train(request, lambda history: steps.append(history[-1].step))
    return steps


def test_by_default_a_run_goes_on_from_the_model_for_its_language_and_from_scratch_has_todays_recipe(asked):
    assert (asked.starting_model(False), asked.starting_model(True)) == ("hypermatch", "hypermatch-multilingual")
    assert (
        asked.settings(False).learning_rate == replace(asked, start="hypermatch").settings(False).learning_rate == 4e-4
    )
    scratch = replace(asked, variant="hypermatch")
    assert scratch.starting_model(False) is None
    assert (scratch.settings(False), scratch.settings(True)) == (PRESETS["tuned"], PRESETS["multilingual"])


def test_an_english_model_is_not_trained_on_french(asked, start):
    french = [Document(text=FRENCH.format(number), keyphrases=("récifs coralliens",)) for number in range(8)]
    with pytest.raises(KpeError, match="reads only English"):
        train(replace(asked, data={"french.csv": french}, start=start))


def test_a_prior_that_has_counted_the_labels_is_refused_unless_it_is_counted_again(asked, start, tmp_path):
    terms = [f"{a}{b}{a}{b}x" for a in "bcd" for b in "aeiou"]
    mine = [Document(text=f"The {term} and the reef.", keyphrases=(term,), language="en") for term in terms]
    first = Checkpoint.load(Path(start))
    replace(first, prior=count_priors(mine, [], first.architecture).whole).save(tmp_path / "counted")
    asked = replace(asked, data={"mine.csv": mine}, start=str(tmp_path / "counted"), changes={"epochs": 1})
    with pytest.raises(KpeError, match="counted the labels of mine"):
        train(asked)
    assert train(replace(asked, prior=asked.data)).record["prior"] == "mine.csv"


def test_labels_that_are_merely_common_are_no_sign_of_a_counted_prior(asked, corpora, start, tmp_path):
    first = Checkpoint.load(Path(start))
    replace(first, prior=count_priors(corpora[0]["training"], [], first.architecture).whole).save(tmp_path / "common")
    assert steps_of(replace(asked, start=str(tmp_path / "common"), changes={"epochs": 1}))[-1] == 4


def test_a_prior_is_never_read_through_another_pipeline(asked, start):
    with pytest.raises(KpeError, match="another text pipeline"):
        train(replace(asked, start=start, prior="hypermatch-roberta"))


def test_a_run_does_not_resume_with_another_prior_teacher_or_start(asked, corpora, start, tmp_path):
    namesake = tmp_path / "other" / "first"
    first = Checkpoint.load(Path(start))
    replace(first, weights={name: 2 * weight for name, weight in first.weights.items()}).save(namesake)
    asked = replace(asked, start=start, teacher=start, prior=corpora[0], changes={"epochs": 2})
    stop(asked)
    for changes, differing in [
        ({"prior": None}, "prior"),
        ({"prior": {"training": corpora[0]["training"][:9]}}, "prior"),
        ({"teacher": None}, "teacher"),
        ({"teacher": str(namesake)}, "teacher"),
        ({"start": str(namesake)}, "starting model"),
    ]:
        with pytest.raises(KpeError, match=f"differs in its {differing}\\."):
            train(replace(asked, **changes))
    assert steps_of(asked) == [5, 6, 7, 8]


@pytest.mark.parametrize("version", [1, 2])
def test_the_command_that_began_a_run_of_each_format_finishes_it(kpe, corpus_files, tmp_path, version):
    folder = shutil.copytree(FORMATS / f"unfinished-run-v{version}", tmp_path / "run")
    flags = ["--encoder", hub.MINILM, "--depth", "1", "--rank", "4", "--no-cues", "--epochs", "2"]
    status, _, errors = kpe("train", corpus_files[0], "--validation", corpus_files[1], "--output", folder, *flags)
    assert (status, "Resuming after step 4 of 8" in errors, "Step 8 of 8" in errors) == (0, True, True)
    assert not (folder / resume.FILE).exists()


def test_a_run_outlives_the_shipped_model_that_it_began_from(asked, start, monkeypatch):
    monkeypatch.setitem(methods.METHODS, "hypermatch", methods.Method("", checkpoint=FORMATS / "checkpoint-v1"))
    asked = replace(asked, changes={"epochs": 2})
    stop(asked)
    monkeypatch.setitem(methods.METHODS, "hypermatch", methods.Method("", checkpoint=Path(start)))
    assert steps_of(asked) == [5, 6, 7, 8]
    assert Checkpoint.load(asked.output).base == Checkpoint.load(FORMATS / "checkpoint-v1").base


@pytest.mark.slow
def test_a_resumed_lora_run_keeps_the_factors_of_its_start_and_ends_as_an_uninterrupted_one(asked, tiny, tmp_path):
    lora = {"tuning": "lora", "learning_rate": 0.02, "encoder_learning_rate": 0.003}
    train(replace(asked, output=tmp_path / "first", changes=tiny | lora | {"epochs": 1, "learning_rate": 1e-4}))
    asked = replace(asked, start=str(tmp_path / "first"), changes=lora | {"epochs": 6, "patience": 0})
    train(replace(asked, output=tmp_path / "whole"))
    stop(asked, 17)
    assert Checkpoint.load(asked.output).record["step"] > 0
    train(asked)
    whole, resumed = Checkpoint.load(tmp_path / "whole"), Checkpoint.load(asked.output)
    assert whole.tuned.keys() == resumed.tuned.keys()
    for name, factor in whole.tuned.items():
        np.testing.assert_allclose(resumed.tuned[name], factor, atol=1e-3)


@pytest.mark.parametrize("rate", [0, 0.02])
def test_the_confidences_are_not_fitted_again_to_a_few_documents(asked, start, rate):
    result = train(replace(asked, start=start, changes={"learning_rate": rate}))
    assert bool(result.record["step"]) == bool(rate)
    assert Checkpoint.load(asked.output).calibration == Checkpoint.load(Path(start)).calibration


@pytest.fixture
def on_the_page(corpora, start, tmp_path, monkeypatch):
    monkeypatch.setattr("kpe_core.rankers.model_entries.data_dir", lambda: tmp_path)
    data = {"training.jsonl": corpora[0]["training"]}
    changes = {"epochs": 2, "learning_rate": 0.02}
    return TrainingRequest(data=data, output=tmp_path / "unfinished-models", start=start, changes=changes)


def test_the_page_resumes_with_its_curves_and_gives_what_the_command_gives(kpe, on_the_page, corpus_files, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        adapt(on_the_page, "Mine", kill_at(4))
    assert methods.trained_models() == []
    folder, _ = adapt(on_the_page, "Mine", lambda _: None)
    assert (methods.trained_models(), methods.label(str(folder))) == ([str(folder)], "Mine")
    report = TrainingReport.load(folder)
    assert [point.step for point in report.history] == list(range(7))
    assert (report.start, report.held_out) == ("first", 5)
    assert report.gain.mean == pytest.approx(report.after["5"] - report.before["5"], abs=0.02)
    flags = ["--from", on_the_page.start, "--epochs", "2", "--learning-rate", "0.02"]
    status, output, _ = kpe("train", corpus_files[0], *flags, "--output", tmp_path / "cli")
    assert (status, json.loads(output)["validation"]["validation"]["documents"]) == (0, 5)
    assert TrainingReport.load(tmp_path / "cli") == report


def test_the_page_makes_no_model_of_a_run_that_gained_nothing(on_the_page):
    folder, _ = adapt(replace(on_the_page, changes={"epochs": 1, "learning_rate": 0}), "Mine", lambda _: None)
    assert (folder, methods.trained_models(), list(on_the_page.output.iterdir())) == (None, [], [])


def test_a_run_that_the_released_page_began_goes_on_with_its_own_split(on_the_page):
    begun = shutil.copytree(FORMATS / "unfinished-page-run-v2", on_the_page.output / "4c56f51df15d1a92")
    request = replace(on_the_page, start=str(FORMATS / "checkpoint-v1"), changes={"tuning": "frozen", "epochs": 2})
    _, notices = adapt(request, "Mine", lambda _: None)
    assert any("Resuming after step" in notice.message for notice in notices)
    assert not begun.exists()
