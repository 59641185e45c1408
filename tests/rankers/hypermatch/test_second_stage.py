"""The second stage: on made-up first-stage scores, and with the shipped models."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.rankers import methods
from kpe_core.rankers.hypermatch.calibration import Calibration
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.second_stage import Rescorer, RescoringStep, SecondStage, change_of
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose, keyphrases
from kpe_core.text.english.terms import whole_terms
from kpe_core.text.spans import spans
from kpe_core.text.words import split_words
from kpe_core.ui.examples import example_text

FORMATS = Path(__file__).parents[2] / "formats"
STAGE = SecondStage(
    whole_document=RescoringStep({"first position": -1.0}, long_calibration=Calibration(intercept=-1)),
    specific_terms=RescoringStep({"one word": -2.0}, Calibration(intercept=2)),
)
FILLER = "It is so, and so it is. "  # Nine words and marks, and no candidate.


def rescored(text, scores):
    candidates = spans(whole_terms(split_words(text)), 6)
    values = np.array([scores.get(candidates.text(index), -20.0) for index in range(len(candidates))], dtype=float)
    first = Ranking(candidates=candidates, scores=values, terms={"model": values}, listing="no repeats")
    return Rescorer(first, STAGE, 1.0, Calibration())("keywords")


def listed(ranking, top, style="keywords"):
    ranking = ranking.in_style(style)
    return [phrase.text for phrase in keyphrases(ranking, choose(ranking, Selection(top=top, style=style)))]


def test_an_abstract_keeps_the_models_scores_and_a_paper_favours_its_opening():
    scores = {"reefs": 0, "kelp": 1}
    abstract, paper = (rescored(f"On reefs. {FILLER * count} On kelp.", scores) for count in (60, 300))
    assert np.array_equal(abstract.scores, abstract.terms["model"])
    assert (listed(abstract, 2), listed(paper, 2)) == (["kelp", "reefs"], ["reefs", "kelp"])
    assert np.allclose(sum(paper.terms.values()), paper.scores)
    assert change_of(abstract, abstract.best[0]) == ""
    assert "number 2. The second stage moves it up to 1, mostly because it first occurs early" in change_of(
        paper, paper.best[0]
    )


def test_neither_scores_nor_confidences_jump_as_a_text_grows():
    rankings = [rescored(f"On reefs. {FILLER * n} On kelp.", {"reefs": 0, "kelp": 1}) for n in range(70, 260, 3)]
    gaps = [ranking.scores[0] - ranking.scores[-1] for ranking in rankings]
    confidences = [ranking.confidence(np.array([0]))[0] for ranking in rankings]
    assert np.ptp(gaps) > 3
    assert np.abs(np.diff(gaps)).max() < 0.15
    assert np.abs(np.diff(confidences)).max() < 0.03


def test_a_style_has_its_own_order_and_confidence_and_leads_back():
    keywords = rescored("On ovens, and on battery life.", {"ovens": 1, "battery life": 0})
    terms = keywords.in_style("terms")
    assert listed(terms, 2, "terms") == listed(keywords, 2)[::-1] == ["battery life", "ovens"]
    assert terms.confidence(terms.best[:1]) > keywords.confidence(keywords.best[:1])
    assert np.array_equal(terms.in_style("keywords").scores, keywords.scores)


@pytest.mark.parametrize("style", ["keywords", "terms"])
@pytest.mark.parametrize(
    ("text", "scores", "first"),
    [
        (
            "Its noise cancelling works. I love noise cancelling.",
            {"noise": 4, "noise cancelling": 2.5},
            "noise cancelling",
        ),
        ("I bought the Sony WH-1000XM5.", {"Sony": 4, "Sony WH-1000XM5": 1}, "Sony WH-1000XM5"),
        (
            "On noise, and noise, and noise cancelling, and noise cancelling.",
            {"noise": 4, "noise cancelling": 1},
            "noise",
        ),
        ("I reinstalled the graphics driver.", {"graphics": 4, "graphics driver": 3}, "graphics driver"),
        ("We train a support vector machine (SVM). The SVM won.", {"SVM": 4}, "support vector machine"),
        ("On the use of online classifiers.", {"use of online classifiers": 4}, "online classifiers"),
        ("On the use of force by police.", {"use of force": 4}, "use of force"),
    ],
)
def test_a_phrase_is_listed_in_its_full_form(text, scores, first, style):
    assert listed(rescored(text, scores), 1, style) == [first]


@pytest.mark.parametrize(
    ("text", "word", "whole"),
    [
        ("On the validation process. The validation process failed.", "validation", "validation process"),
        ("On ATP binding. We measured ATP binding.", "ATP", "ATP binding"),
        ("On coronavirus disease 2019 (COVID-19). COVID-19 spread.", "COVID-19", "coronavirus disease 2019"),
    ],
)
def test_a_word_that_names_its_subject_by_itself_keeps_its_place(text, word, whole):
    assert listed(rescored(text, {word: 4, whole: 3.5}), 1) == [word]


@pytest.mark.parametrize(
    ("opening", "keyword"),
    [
        ("A faster SVM\n\n", "SVM"),
        ("A faster support vector machine (SVM)\n\n", "support vector machine"),
        ("We have a faster SVM. ", "support vector machine"),
    ],
)
def test_an_abbreviation_stays_a_keyword_only_if_the_title_has_it_alone(opening, keyword):
    ranking = rescored(f"{opening}We train a support vector machine (SVM).", {"SVM": 4})
    assert (listed(ranking, 1), listed(ranking, 1, "terms")) == ([keyword], ["support vector machine"])


def test_a_text_without_candidates_has_an_empty_list_in_both_styles():
    assert listed(rescored(FILLER, {}), 5) == listed(rescored(FILLER, {}), 5, "terms") == []


@pytest.mark.parametrize("method", ["tfidf", str(FORMATS / "checkpoint-v2")])
def test_a_method_without_a_second_stage_refuses_terms(method):
    with pytest.raises(KpeError, match="no second stage"):
        choose(methods.load_ranker(method).rank(split_words("Coral reefs bleach.")), Selection(style="terms"))


def test_a_stored_stage_gives_the_phrases_and_confidences_that_it_gave_when_it_was_written(tmp_path):
    folder = shutil.copytree(FORMATS / "checkpoint-v2", tmp_path / "model")
    shutil.copytree(FORMATS / "second-stage-1", folder, dirs_exist_ok=True)
    expected = json.loads((folder / "expected.json").read_text())
    ranking = methods.load_ranker(str(folder), precision="float32").rank(split_words(expected["text"]))
    ranking = ranking.in_style("terms")
    phrases = keyphrases(ranking, choose(ranking, Selection(top=5, style="terms")))
    assert {phrase.text: phrase.confidence for phrase in phrases} == pytest.approx(expected["terms"], abs=1e-3)


def test_a_stage_is_saved_whole_changes_the_fingerprint_and_is_refused_if_damaged(tmp_path):
    checkpoint = Checkpoint.load(FORMATS / "checkpoint-v2")
    fingerprints = set()
    for stage in (None, replace(STAGE, remembered={1: -3.0}), STAGE):
        replace(checkpoint, second_stage=stage).save(tmp_path)
        fingerprints.add(methods.fingerprint(str(tmp_path)))
    assert len(fingerprints) == 3
    assert vars(Checkpoint.load(tmp_path).second_stage) == vars(STAGE)
    file = tmp_path / "second-stage.safetensors"
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    with pytest.raises(KpeError, match=r"damaged \(second-stage"):
        Checkpoint.load(tmp_path)


def test_a_stage_with_an_unknown_cue_is_refused():
    arrays = replace(STAGE, specific_terms=RescoringStep({"rhyme": 1.0})).to_arrays()
    with pytest.raises(KpeError, match="Upgrade"):
        SecondStage.from_arrays(arrays)


@pytest.mark.parametrize("method", ["hypermatch", "hypermatch-small"])
def test_the_shipped_terms_are_longer_than_the_keywords_and_as_orderly(method):
    ranking = methods.load_ranker(method).rank(split_words(example_text("Medicine")))
    words = {style: " ".join(listed(ranking, 10, style)).count(" ") for style in ("keywords", "terms")}
    terms = ranking.in_style("terms")
    assert words["terms"] > words["keywords"]
    assert np.allclose(sum(terms.terms.values()), terms.scores)
    assert (np.diff(terms.confidence(terms.best)) <= 0).all()
