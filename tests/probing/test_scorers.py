"""Each scorer of a sweep against the method that it comes from, the probe, the heads, and the user's own."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.documents.corpora.named import load_named
from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.evaluation.protocols import Gold, predictions_of
from kpe_core.evaluation.run import evaluate
from kpe_core.probing.drill import head_attention, model_of, ranks_by_layer
from kpe_core.probing.heads import Heads
from kpe_core.probing.judge import Judge
from kpe_core.probing.mixes import Selective
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.scorers import SCORERS
from kpe_core.probing.settings import SweepSettings
from kpe_core.rankers.attention import samrank
from kpe_core.rankers.baselines.sifrank import SifRank
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import words_of


@pytest.fixture(scope="module")
def attending(tiny_encoder):
    return shared_encoder(tiny_encoder, attention=True)


@pytest.fixture(scope="module")
def corpus(documents):
    return [*documents, Document(id="bare", text="It is.", keyphrases=("nothing",))]


@pytest.fixture(scope="module")
def run(corpus, attending, tmp_path_factory):
    settings = SweepSettings(
        data="some", encoder=attending.name, scorers=tuple(SCORERS), heads=True, selective=(Selective(k=2),)
    )
    run_sweep(corpus, settings, transformed=True).save(path := tmp_path_factory.mktemp("run") / "run.npz")
    return Run.load(path)


def scores_of(ranker, corpus):
    scores = evaluate(corpus, lambda document: predictions_of(ranker.rank(words_of(document)), "standard"), "standard")
    return scores.scores.reshape(len(corpus), -1)


def test_sifrank_and_a_head_score_as_their_methods(run, corpus, attending, monkeypatch):
    assert np.allclose(
        SweepReport(run, "standard", "none", "sifrank").scores[:, 3], scores_of(SifRank(attending), corpus)
    )
    monkeypatch.setitem(samrank.HEADS, attending.name, (3, 1))
    assert np.allclose(
        Heads(SweepReport(run, "standard", "none")).scores[:, 2, 0], scores_of(samrank.SamRank(attending), corpus)
    )


def test_position_alone_is_the_order_of_the_text(run):
    report = SweepReport(run, "jointgl", "none", "jointgl-position")
    assert np.array_equal(report.scores[:, 2], report.scores[:, report.names.index("control: document order")])


@pytest.mark.parametrize("scorer", SCORERS)
def test_a_document_s_ranks_give_its_scores(run, corpus, scorer):
    report = SweepReport(run, "standard", "standardize", scorer)
    ranks = ranks_by_layer(report, corpus[2], model_of(run))
    lists = [[ranks.phrases[phrase] for phrase in np.argsort(column)] for column in ranks.ranks.T]
    scores = [Gold.of(corpus[2], "standard").score(phrases).ravel() for phrases in lists]
    assert np.allclose(scores, report.scores[2, : len(lists)])


def test_a_head_s_attention_has_its_ranks_and_rows_that_are_shares(run, corpus):
    seen = head_attention(run, corpus[1], model_of(run), 2, 2)
    phrases = [seen.ranks.phrases[phrase] for phrase in np.argsort(seen.ranks.ranks[:, 0])]
    assert np.allclose(
        Gold.of(corpus[1], "standard").score(phrases).ravel(),
        Heads(SweepReport(run, "standard", "none")).scores[1, 1, 1],
    )
    assert seen.attention.shape == (len(seen.words),) * 2
    assert np.all((seen.attention.sum(axis=1) > 0.9) & (seen.attention.sum(axis=1) < 1))


def test_the_best_head_is_never_chosen_on_the_document_that_it_scores(run):
    heads = np.zeros_like(run.heads)
    heads[..., 1, :] = 10
    heads[0, 2, 1, :, 0] = 6  # One document loves one head, and the others like another a little.
    heads[1:3, 0, 0, :, 0] = 1
    found = Heads(SweepReport(replace(run, heads=heads), "standard", "none"))
    assert (found.chosen[0], found.chosen[1], found.chosen_on) == ((1, 1), (3, 2), "cross-validation")
    assert not found.best[0].any()
    validated = replace(run, heads=heads, head_validation=np.array([[1, 2], [9, 3], [4, 5]])[..., None].repeat(3, 2))
    assert Heads(SweepReport(validated, "standard", "none")).chosen == [(2, 1)]


def planted(count, seed):
    """Documents whose keyphrases are the fruit among other nouns, which any layer's states give away."""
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
    for number in range(count):
        nouns = draw.sample((gold := draw.sample(fruit, 2)) + others, 14)
        yield Document(id=str(number), text=" ".join(f"We saw the {noun}." for noun in nouns), keyphrases=tuple(gold))


@pytest.mark.parametrize("split", [False, True])
def test_the_probe_finds_what_is_there_and_nothing_that_is_not(encoder, tmp_path, split):
    def f1_at_5(change):
        training = tmp_path / "training.jsonl"
        training.write_text("\n".join(json.dumps(change(own).to_json()) for own in planted(40, 1)))
        settings = SweepSettings(
            data="fruit", encoder=encoder.name, scorers=("probe",), training=str(training) if split else None
        )
        run = run_sweep(list(map(change, planted(40, 0))), settings, transformed=False)
        return SweepReport(run, "standard", "none").values("recall@5")[:, 1].mean()

    draw = random.Random(0)
    assert f1_at_5(lambda own: own) > 85
    assert (
        f1_at_5(
            lambda own: replace(
                own, keyphrases=tuple(draw.sample(own.text[:-1].replace("We saw the ", "").split(". "), 2))
            )
        )
        < 52
    )


def test_the_control_has_as_many_labels_but_others():
    judges = [Judge(document, noun_phrases(words_of(document))) for document in load_named("demo")[:8]]
    for judge in judges:
        assert len(set(judge._keys[judge.shuffled().right[0]])) == len(set(judge._keys[judge.right[0]]))
    shared = sum((judge.shuffled().right[0] & judge.right[0]).sum() for judge in judges)
    assert shared < sum(judge.right[0].sum() for judge in judges) / 2


def test_selectivity_is_the_probe_less_its_control(run):
    report = SweepReport(run, "standard", "none", "probe")
    gaps = (report.values("f1@10") - report.values("f1@10", "probe-control")).mean(axis=0)
    assert [record["selectivity"] for record in report.records()[:4]] == pytest.approx(gaps[:4])
    assert report.summary()[0][-1] == "Selectivity"


def test_runs_are_paired_by_layer_or_by_depth_and_only_on_the_same_documents(run, corpus, tiny_decoder):
    first = SweepReport(run, "standard", "none")
    second = SweepReport(run_sweep(corpus, SweepSettings(data="some", encoder=tiny_decoder)), "standard", "none")
    assert "the document as the mean" in second.caption
    assert Pairing(first, second).layers == [(0, 0), (1, 1), (2, 2)]
    *_, last = Pairing(first, second, relative=True).records
    assert (last["layer"], last["other_layer"]) == (3, 2)
    assert last["gain"] == pytest.approx((first.values("f1@10")[:, 3] - second.values("f1@10")[:, 2]).mean())
    with pytest.raises(KpeError, match="same documents"):
        Pairing(
            first,
            SweepReport(run_sweep(corpus[:3], SweepSettings(data="some", encoder=tiny_decoder)), "standard", "none"),
        )
