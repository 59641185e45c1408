"""The sweep's fast path against the plain one: a ranker, a selection and a protocol, one ranking at a time."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest
import torch

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import PROTOCOLS, Gold, predictions_of
from kpe_core.evaluation.run import evaluate
from kpe_core.plotting.sweep import curves_figure
from kpe_core.probing.controls import MULTI_WORD, READING_ORDER
from kpe_core.probing.curves import curves
from kpe_core.probing.drill import model_of, ranks_by_layer
from kpe_core.probing.judge import Judge
from kpe_core.probing.mixes import Selective
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import measures
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.settings import TRANSFORMS, SweepSettings
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.jointgl.ranker import JointGL, Rescaling
from kpe_core.rankers.methods import load_ranker
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import words_of

GRAPH = PhraseGraph(alpha=0.8, beta=0.2, lam=0.5)
MIX = {0: -0.5, 2: 2.0, 3: 0.3}


@pytest.fixture(scope="module")
def corpus(documents):
    long = replace(documents[0], id="long", text=" ".join(document.text for document in documents[:4]))
    return [*documents, long, Document(id="bare", text="It is.", keyphrases=("nothing",))]


@pytest.fixture(scope="module")
def run(corpus, encoder):
    return run_sweep(corpus, SweepSettings(data="some", encoder=encoder.name, graph=GRAPH, mixes=(MIX,)))


@pytest.fixture(scope="module")
def all_words(corpus, encoder):
    return torch.cat([states.words for states in encoder.encode(list(map(words_of, corpus)))])


def scores_of(rankings, corpus, protocol):
    ranked = dict(zip(corpus, rankings, strict=True))
    return evaluate(corpus, lambda document: predictions_of(ranked[document], protocol), protocol).scores


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize(("name", "mix"), [("layer 1", {1: 1}), ("mix 0:-0.5,2:2,3:0.3", MIX)])
def test_a_row_scores_as_the_ranker_with_statistics_of_all_words(run, corpus, encoder, all_words, transform, name, mix):
    mixed = sum(weight * all_words[:, layer] for layer, weight in mix.items())
    zeros, ones = torch.zeros(encoder.width), torch.ones(encoder.width)
    rescaling = {
        "none": None,
        "centre": Rescaling(mixed.mean(0), ones),
        "standardize": Rescaling(mixed.mean(0), 1 / mixed.std(0, correction=0)),
        "drop-outliers": Rescaling(zeros, ones.index_fill(0, mixed.square().mean(0).argsort()[-3:], 0)),
    }[transform]
    ranker = JointGL(encoder, layers=mix, graph=GRAPH, rescaling=rescaling)
    rankings = [ranker.rank(words_of(document)) for document in corpus]
    row = SweepReport(run, "standard", transform).names.index(name)
    for protocol in PROTOCOLS:
        assert np.allclose(run.scores(protocol, transform)[:, row], scores_of(rankings, corpus, protocol))
    for term, key in {"jointgl-global": "global relevance", "jointgl-local": "local salience"}.items():
        alone = [replace(ranking, scores=ranking.terms[key]) for ranking in rankings]
        assert np.allclose(run.scores("standard", transform, term)[:, row], scores_of(alone, corpus, "standard"))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_baselines_score_as_their_rankings(run, corpus, encoder, protocol):
    plain = [JointGL(encoder).rank(words_of(document)) for document in corpus]
    word_sums = load_ranker("tfidf").word_sums
    expected = {
        READING_ORDER: [replace(ranking, scores=ranking.terms["position weight"]) for ranking in plain],
        MULTI_WORD: [replace(ranking, scores=1.0 * (ranking.candidates.lengths > 1)) for ranking in plain],
        "TF-IDF": [Ranking(candidates=each.candidates, scores=word_sums(each.candidates)) for each in plain],
    }
    names = SweepReport(run, protocol, "none").names
    for name, rankings in expected.items():
        assert np.allclose(run.scores(protocol, "centre")[:, names.index(name)], scores_of(rankings, corpus, protocol))


def test_the_judge_counts_variants_and_shared_stems_as_the_protocols_do():
    text = (
        "Children see a child. The university studies the universe, the universes and neural networks. A child sleeps."
    )
    document = Document(text=text, keyphrases=("child", "universe", "neural network", "absent phrase"))
    candidates = noun_phrases(words_of(document))
    orderings = np.random.default_rng(0).integers(4, size=(40, len(candidates))).astype(float)
    judge = Judge(document, candidates)
    for scores, counts in zip(orderings, judge.count(orderings), strict=True):
        ranking = Ranking(candidates=candidates, scores=scores, lists_repeats=True)
        for column, protocol in enumerate(PROTOCOLS):
            expected = Gold.of(document, protocol).score(predictions_of(ranking, protocol))
            assert np.allclose(measures(counts[column], judge.gold[column]), expected)


def test_the_diagnostics_are_what_they_say(run, corpus, encoder, all_words):
    found, standardized = run.diagnostics, TRANSFORMS.index("standardize")
    sizes = all_words.square().mean(0).sqrt()
    assert found.dimensions[0, :, 0].tolist() == sizes.argmax(1).tolist()
    assert np.allclose(found.sizes[0, :, 0], sizes.amax(1), atol=1e-4)
    assert np.allclose(found.sizes[standardized], 1, atol=1e-4)
    directions = torch.nn.functional.normalize(all_words[:, -1])
    assert found.anisotropy[0, -1] == pytest.approx(float((directions @ directions.T).mean()), abs=0.15)
    assert abs(found.anisotropy[standardized, -1]) < 0.1 < found.anisotropy[0, -1]
    rankings = [JointGL(encoder, graph=GRAPH).rank(words_of(document)) for document in corpus[:-1]]
    correlations = [np.corrcoef(own.terms["local salience"], own.candidates.lengths)[0, 1] for own in rankings]
    assert found.tracking[0, -1, 2] == pytest.approx(np.mean(correlations), abs=1e-4)


def test_a_documents_ranks_are_the_rankers_with_gold_marked(run, corpus, encoder):
    document = corpus[1]
    ranks = ranks_by_layer(SweepReport(run, "standard", "none"), document, encoder)
    ranking = JointGL(encoder, layers={2: 1}, graph=GRAPH).rank(words_of(document))
    gold = Gold.of(document, "standard")
    keys = [gold.key(phrase.partition(" / ")[0]) for phrase in ranks.phrases]
    expected = dict.fromkeys(gold.key(ranking.candidates.text(occurrence)) for occurrence in ranking.best)
    assert [keys[phrase] for phrase in np.argsort(ranks.ranks[:, 2])] == list(expected)
    assert ranks.gold.tolist() == [key in gold.keys for key in keys]
    assert set(np.flatnonzero(ranks.gold)) < set(ranks.notable(5))


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_the_ranks_under_every_mix_give_the_documents_score(corpus, encoder, transform):
    settings = SweepSettings(data="some", encoder=encoder.name, mixes=(MIX,), selective=(Selective(k=2, gamma=0.6),))
    report = SweepReport(run_sweep(corpus[:4], settings, transformed=True), "standard", transform)
    for place, document in enumerate(corpus[:4]):
        ranks = ranks_by_layer(report, document, encoder)
        assert list(ranks.columns) == report.names[:-3]
        assert np.allclose(ranks.scores, report.scores[place, :-3])
    older = replace(report, run=replace(report.run, products=None))
    assert (len(ranks_by_layer(older, corpus[0], encoder).columns) > 4) == (transform in ("none", "centre"))


def test_the_table_and_the_chart_follow_the_measure_and_have_the_mixes(run):
    report = SweepReport(run, "standard", "none")
    header, rows = report.summary("recall@10")
    assert header[1:5] == ["R@5", "R@10", "R@15", "Δ R@10"]
    recall = report.values("recall@10").mean(axis=0)
    assert [row[2] for row in rows] == pytest.approx(recall)
    assert "F1" not in report.latex("recall@10")
    drawn = curves([report], "recall@10")
    assert {name: mean for name, (mean, _, _) in drawn.mixes.items()} == {
        "sum 1-3": recall[4],
        report.names[5]: recall[5],
    }
    assert [report.names[row] for row, _ in curves_figure(drawn).data[-1].customdata] == list(drawn.mixes)


def test_a_run_of_format_1_knows_its_encoder_s_folder_and_refuses_another(run, corpus, encoder):
    def naming(version):
        return replace(run, header=replace(run.header, versions={"encoder": version}))

    files = (f"{f.name} {f.stat().st_size} {f.stat().st_mtime_ns}" for f in sorted(encoder.folder.iterdir()))
    stamp = hashlib.sha256(f"{encoder.folder.resolve()} None{''.join(files)}".encode()).hexdigest()[:24]
    assert model_of(naming(stamp)) is encoder
    with pytest.raises(KpeError, match="has changed"):
        model_of(naming(stamp[::-1]))
