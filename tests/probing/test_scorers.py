"""Each scorer of a sweep against the method that it comes from, the probe, the heads, and the user's own."""

import json
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.documents.corpora.named import load_named
from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.evaluation.protocols import PROTOCOLS, Gold, predictions_of
from kpe_core.evaluation.run import evaluate
from kpe_core.plotting.sweep import ranks_figure
from kpe_core.probing.curves import curves
from kpe_core.probing.drill import head_attention, model_of, ranks_by_layer
from kpe_core.probing.heads import Heads
from kpe_core.probing.judge import Judge
from kpe_core.probing.methods_text import methods_text
from kpe_core.probing.mixes import Selective
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import COLUMNS, SweepReport
from kpe_core.probing.run import Run
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.scorers import SCORERS
from kpe_core.probing.settings import SweepSettings
from kpe_core.rankers.attention import samrank
from kpe_core.rankers.baselines.sifrank import SifRank
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import words_of

BY_LAYER = tuple(name for name in SCORERS if name != "distance")


@pytest.fixture(scope="module")
def attending(tiny_encoder):
    return shared_encoder(tiny_encoder, attention=True)


@pytest.fixture(scope="module")
def corpus(documents):
    text = "The university studies the universe with neural networks. Children like neural networks and a child."
    repeats = Document(id="repeats", text=text, keyphrases=("universe", "neural network", "absent phrase"))
    return [*documents, repeats, Document(id="bare", text="It is.", keyphrases=("nothing",))]


@pytest.fixture(scope="module")
def run(corpus, attending, tmp_path_factory):
    settings = SweepSettings(
        data="some", encoder=attending.name, scorers=BY_LAYER, heads=True, selective=(Selective(k=2),)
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


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("scorer", BY_LAYER)
def test_the_hits_that_a_document_s_view_shows_give_the_table_s_score(run, corpus, scorer, protocol):
    report, encoder = SweepReport(run, protocol, "standardize", scorer), model_of(run)
    for document in corpus[:-1]:
        ranks = ranks_by_layer(report, document, encoder)
        expected = report.scores[report.ids.index(document.id), : len(ranks.columns)]
        assert np.allclose(ranks.scores, expected)
        assert (len(ranks.columns) < len(report.names) - 3) == bool(ranks.note) == (scorer == "probe")
        figure = ranks_figure(ranks, "f1@10")
        *rows, _, f1 = zip(figure.layout.yaxis.ticktext, figure.data[0].text, strict=True)
        hits = sum(np.array([0 < int(rank or 0) <= 10 for rank in cells]) for name, cells in rows if "★" in name)
        gold = len(Gold.of(document, protocol).keys)
        assert np.allclose(100 * hits / gold, expected[:, COLUMNS.index("recall@10")])
        assert list(f1[1]) == [f"{score:.1f}" for score in expected[:, COLUMNS.index("f1@10")]]


def test_a_repeat_is_a_row_where_it_counts_and_phrases_with_the_same_stems_share_one(run, corpus):
    standard, credited = (
        ranks_by_layer(SweepReport(run, protocol, "none"), corpus[-2], model_of(run))
        for protocol in ("standard", "jointgl")
    )
    assert sorted(np.array(standard.phrases)[standard.gold]) == ["neural networks", "university / universe"]
    assert {"neural networks", "neural networks (repeat 1)"} < set(np.array(credited.phrases)[credited.gold])


def test_a_head_s_attention_has_its_ranks_and_rows_that_are_shares(run, corpus):
    report = SweepReport(run, "standard", "none")
    seen = head_attention(report, corpus[1], model_of(run), 2, 2)
    assert np.allclose(seen.ranks.scores[0], Heads(report).scores[1, 1, 1])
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


def test_one_document_gets_no_interval_no_test_and_no_best_head(corpus, attending):
    run = run_sweep(corpus[:1], SweepSettings(data="one", encoder=attending.name, heads=True))
    report = SweepReport(run, "standard", "none")
    assert "too few documents" in Heads(report).text()
    for text in (report.text(), report.latex(), Pairing(report, report).table().written("text")):
        assert not re.search(r"\d to [+-]?\d|nan", text)
        assert "no interval" in text
    assert curves([report], "f1@10").table()[1][0][-2:] == [None, None]
    json.dumps([report.to_json(), Heads(report).to_json(), Pairing(report, report).records], allow_nan=False)


@pytest.mark.parametrize("scorer", BY_LAYER)
def test_a_scorer_is_described_as_transformed_only_if_its_scores_are(run, scorer):
    plain, report = (SweepReport(run, "jointgl", transform, scorer) for transform in ("none", "standardize"))
    changed = not np.array_equal(plain.scores[:, :4], report.scores[:, :4])
    assert ("standardize" in report.caption) == changed
    assert (SCORERS[scorer].label in re.search("standardized .*? only", methods_text(report, "f1@10"))[0]) == changed


def test_runs_with_the_same_title_have_different_legends(run):
    def with_mixes(id, *mixes):
        header = replace(run.header, id=id, settings=SweepSettings(data="some", mixes=mixes))
        return SweepReport(replace(run, header=header), "standard", "none")

    drawn = curves([with_mixes("a", {1: 1}), with_mixes("b", {2: 1}), with_mixes("c"), with_mixes("d")], "f1@10")
    assert [curve.name.partition("; ")[2] for curve in drawn.runs] == ["mix 1:1)", "mix 2:1)", "run c)", "run d)"]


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
        assert len(set(judge.keys[judge.shuffled().right[0]])) == len(set(judge.keys[judge.right[0]]))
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
