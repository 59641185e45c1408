import random

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.extraction.explanation import WHOLE_TEXT, Stretch, Term, layer_mix, stretches, terms_of
from kpe_core.rankers.hypermatch.ranker import BallRanking
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Keyphrase
from kpe_core.text.candidates import Candidates
from kpe_core.text.words import words_of


def phrase(*spans):
    return Keyphrase("", 0.0, spans)


def test_nested_phrases_share_a_stretch():
    assert stretches("a deep neural network.", [phrase((7, 21)), phrase((2, 21))]) == [
        Stretch("a ", ()),
        Stretch("deep ", (1,)),
        Stretch("neural network", (0, 1)),
        Stretch(".", ()),
    ]


def test_every_character_is_kept_and_marked_by_just_the_phrases_that_cover_it():
    rng = random.Random(0)
    text = "".join(rng.choices("ab 🙂\n", k=40))
    for _ in range(200):
        spans = [[(start, start + rng.randint(1, 8)) for start in rng.sample(range(33), 3)] for _ in range(3)]
        cut = stretches(text, [phrase(*own) for own in spans])
        assert "".join(stretch.text for stretch in cut) == text
        assert [stretch.phrases for stretch in cut for _ in stretch.text] == [
            tuple(position for position, own in enumerate(spans) if any(start <= at < end for start, end in own))
            for at in range(len(text))
        ]


def test_a_long_text_is_cut_to_passages_that_include_one_at_its_end():
    text = "filler " * WHOLE_TEXT + "black start"
    gap, found = stretches(text, [phrase((len(text) - 11, len(text)))])
    assert found == Stretch("black start", (0,))
    assert set(gap.text.split()) == {"filler", "[…]"}
    assert len(gap.text) < 300


def candidates():
    return Candidates.at(words_of(Document(text="cats dogs cat birds")), [(0, 1), (1, 2), (2, 3), (3, 4)])


def test_a_term_s_place_counts_phrases_and_not_occurrences():
    terms = {"a": np.array([5.0, 1.0, 4.0, 0.0]), "b": np.array([0.0, 9.0, 1.0, 2.0])}
    ranking = Ranking(candidates=candidates(), scores=sum(terms.values()), terms=terms)
    assert terms_of(ranking, 1) == [Term("a", 1.0, 2), Term("b", 9.0, 1)]
    assert layer_mix(ranking, 1) is None


def test_layer_weights_are_averaged_over_the_phrase_and_over_the_document():
    weights, unused = np.array([[1, 0], [0.5, 0.5], [1, 0], [0.5, 0.5]]), dict.fromkeys(["document", "points", "mixed"])
    ranking = BallRanking(candidates=candidates(), scores=np.zeros(4), layer_weights=weights, curvature=1, **unused)
    mix = layer_mix(ranking, 1)
    assert (mix.phrase.tolist(), mix.document.tolist()) == ([0.5, 0.5], [0.75, 0.25])


def test_what_was_left_out_is_marked_outside_the_phrases():
    assert stretches("AIM: <i>kelp</i> beds", [phrase((8, 21))], [(0, 8), (12, 16)]) == [
        Stretch("AIM: <i>", (), left_out=True),
        Stretch("kelp</i> beds", (0,)),
    ]
    text = "(Lee) " + "word " * WHOLE_TEXT + "(Kim) kelp"
    cut = stretches(
        text, [phrase((len(text) - 4, len(text)))], [(1, 4), (1_000, 1_004), (len(text) - 9, len(text) - 6)]
    )
    assert [stretch.text for stretch in cut if stretch.left_out] == ["Lee", "Kim"]
    assert sum(len(stretch.text) for stretch in cut) < 300
