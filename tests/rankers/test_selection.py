"""From scores to the list that a person sees."""

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.rankers import selection
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose, keyphrases
from kpe_core.text.candidates import ngrams
from kpe_core.text.words import split_words

TEXT = "Deep Neural Networks\n\nA deep neural network learns fast. Each network needs data. Sensor networks need power."
ORDER = ["deep neural network", "neural network", "network learn", "network", "sensor network", "data", "power"]


def listed(**options):
    candidates = ngrams(split_words(TEXT), 5)
    scores = [-ORDER.index(key) if key in ORDER else -99 for key in np.array(candidates.keys)[candidates.phrases]]
    ranking = Ranking(candidates=candidates, scores=np.array(scores, dtype=float))
    return keyphrases(ranking, choose(ranking, Selection(**options)))


def texts(**options):
    return [phrase.text for phrase in listed(**options)]


def test_fragments_of_a_better_phrase_go_but_a_part_that_also_stands_alone_stays():
    assert texts(top=4) == ["deep neural network", "network", "sensor networks", "data"]


def test_variants_merge_and_keep_all_their_spans():
    assert [TEXT[start:end] for start, end in listed()[0].spans] == ["Deep Neural Networks", "deep neural network"]


def test_length_is_applied_before_fragments_are_dropped():
    assert texts(top=2, min_words=2, max_words=2) == ["neural network", "sensor networks"]


def test_an_excluded_phrase_goes_in_any_form_and_with_all_that_contain_it():
    assert texts(top=2, exclude=("NETWORKS", " ")) == ["data", "power"]


def test_diversity_keeps_the_best_and_then_avoids_its_words():
    assert texts(top=3, diversity=0.7) == ["deep neural network", "data", "power"]


@pytest.mark.parametrize(
    "options", [{"top": 0}, {"min_words": 3, "max_words": 2}, {"diversity": float("nan")}, {"style": "tags"}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(KpeError):
        Selection(**options)


def test_diversity_lists_every_phrase_of_a_huge_list_and_compares_only_its_top(monkeypatch):
    monkeypatch.setattr(selection, "_MOST_DIVERSIFIED", 4)
    plain, diverse = texts(top=10**9), texts(top=10**9, diversity=0.7)
    assert diverse[:4] != plain[:4]
    assert sorted(diverse[:4]) == sorted(plain[:4])
    assert diverse[4:] == plain[4:] != []
