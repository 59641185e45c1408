"""A list says each thing once, in the document's usual spelling, and can be cut by confidence."""

from dataclasses import replace

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose, keyphrases
from kpe_core.text.english.terms import whole_terms
from kpe_core.text.spans import spans
from kpe_core.text.words import split_words


def ranking(text, order):
    """A ranking of just the phrases in `order`, whose confidences are 0.9, 0.8 and so on."""
    found = spans(whole_terms(split_words(text)), 6)
    texts = [found.text(index) for index in range(len(found))]
    scores = np.array([0.9 - order.index(text) / 10 if text in order else 0 for text in texts])
    others = ~np.isin(np.arange(len(found.keys)), found.phrases[scores > 0])
    return Ranking(
        candidates=found, scores=scores, fragments=others, listing="no repeats", confidence=scores.__getitem__
    )


def listed(ranked, **options):
    return [phrase.text for phrase in keyphrases(ranked, choose(ranked, Selection(**options)))]


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("A support vector machine (SVM) is fast. The SVM won.", ["support vector machine", "SVM"]),
        (
            "We use a neural network (NN) model: an NN model, or neural network model.",
            ["NN model", "neural network model"],
        ),
        ("It is type 2 diabetes mellitus, or type 2 diabetes.", ["type 2 diabetes mellitus", "type 2 diabetes"]),
        (
            "We sell Data to banks, keep Data safe, hold data and use data. The Big Data fad made big data dear.",
            ["Big Data", "big data"],
        ),
        ("We saw irrigation, and farmers irrigating.", ["irrigation", "irrigating"]),
    ],
)
def test_only_the_better_of_two_ways_to_say_a_thing_is_listed(text, pair):
    assert listed(ranking(text, pair)) == pair[:1]
    assert listed(ranking(text, pair[::-1])) == pair[1:]


@pytest.mark.parametrize("pair", [["sleep", "sleep apnoea"], ["market", "marketing"], ["engine", "engineering"]])
def test_related_things_are_both_listed(pair):
    assert listed(ranking(f"On {pair[0]}, and on {pair[1]}.", pair)) == pair


@pytest.mark.parametrize(
    ("text", "best", "shown"),
    [
        ("FLOOD INSURANCE\n\nFlood insurance costs more.", "FLOOD INSURANCE", "flood insurance"),
        ("Hyperbolic embeddings capture hierarchies well.", "Hyperbolic embeddings", "hyperbolic embeddings"),
        ("Deep Learning\n\nWe study deep nets and their learning.", "Deep Learning", "deep learning"),
        ("Bayesian networks capture causes well.", "Bayesian networks", "Bayesian networks"),
        ("Dutch ovens hold their heat well.", "Dutch ovens", "Dutch ovens"),
        ("New York has opened a new bridge.", "New York", "New York"),
        ("Turkey signed the treaty today.", "Turkey", "Turkey"),
        ("Markov chains forget their past.", "Markov chains", "Markov chains"),
        ("COASTAL TOWNS OF NATO\n\nSmall towns joined NATO today.", "COASTAL TOWNS OF NATO", "coastal towns of NATO"),
        ("We chose Docker, run Docker and said that docker broke.", "docker", "Docker"),
        ("Tumour growth\n\nThe tumor grew, and a tumour or tumor shrank.", "Tumour", "tumor"),
        ("Insulin matters. Insulin rose. We gave insulin daily.", "Insulin", "insulin"),
        ("AIDS spreads slowly.", "AIDS", "AIDS"),
    ],
)
def test_a_phrase_is_shown_as_the_running_text_spells_it(text, best, shown):
    assert listed(ranking(text, [best])) == [shown]


def test_a_list_is_cut_by_confidence_and_by_any_spelling_of_an_excluded_word():
    ranked = ranking("On reefs, on tumour cells, on kelp.", ["reefs", "tumour cells", "kelp"])
    assert [p.confidence for p in keyphrases(ranked, choose(ranked, Selection()))] == pytest.approx([0.9, 0.8, 0.7])
    assert listed(ranked, min_confidence=0.75) == ["reefs", "tumour cells"]
    assert listed(ranked, exclude=("Tumors",)) == ["reefs", "kelp"]
    with pytest.raises(KpeError, match="gives no confidence"):
        listed(replace(ranked, confidence=None), min_confidence=0.1)


@pytest.mark.parametrize("least", [-0.1, 20, float("nan")])
def test_a_confidence_that_is_no_chance_is_refused(least):
    with pytest.raises(KpeError, match="from 0 to 1"):
        Selection(min_confidence=least)
