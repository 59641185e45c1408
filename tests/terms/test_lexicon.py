"""The shipped edges of WordNet and MeSH."""

import random

from kpe_core.terms.lexicon import Ancestor, Lexicon, shipped_lexicons
from kpe_core.text.keys import term_key
from kpe_core.training.terms.thesauri import read_pairs


def test_walks_are_shared_among_a_word_s_senses_and_end_in_a_cycle(tmp_path):
    edges = [("bat", "mammal"), ("bat", "club"), ("mammal", "animal"), ("animal", "bat"), ("café", "shop")]
    Lexicon.of(edges).save(tmp_path / "edges.npz")
    lexicon = Lexicon.load(tmp_path / "edges.npz")
    assert lexicon.ancestors("bat") == {"mammal": (0.5, 1), "club": (0.5, 1), "animal": Ancestor(share=0.5, steps=2)}
    assert lexicon.ancestors("café") == {"shop": (1, 1)}
    assert lexicon.ancestors("shop") == lexicon.ancestors("zebra") == {}


def test_the_shipped_keys_are_those_that_terms_are_looked_up_by(kpe_data):
    """If this fails, `term_key` has changed: run ``scripts/build_lexicons.py``."""
    for pair in random.Random(0).sample(read_pairs(kpe_data / "hierarchies/train/mesh.tsv.gz"), 2_000):
        child, parent = (term_key(term.lower()) for term in pair)
        assert child == parent or parent in shipped_lexicons()["MeSH"].ancestors(child)
