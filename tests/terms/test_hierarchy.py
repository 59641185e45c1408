"""Forests of terms, by the shipped model."""

import csv
import io
import json
import random

import networkx as nx
import numpy as np
import pytest

from kpe_core import KpeError, hierarchy
from kpe_core.terms.forest import forest
from kpe_core.terms.hierarchy import MAX_TERMS
from kpe_core.training.terms.lists import whole
from kpe_core.training.terms.scoring import edge_f1, head_word_f1
from kpe_core.training.terms.thesauri import Thesaurus, read_pairs

EDGES = {
    "Bird": "animal", "sparrow": "Bird", "eagle": "Bird", "Golden Eagles": "eagle", "fish": "animal", "trout": "fish",
    "salmon": "fish", "insect": "animal", "beetle": "insect",
}  # fmt: skip
TERMS = [*EDGES, "animal"]


def test_terms_find_their_broader_terms_in_any_order_and_lie_further_out():
    found = hierarchy(TERMS)
    assert ({edge.child: edge.parent for edge in found.edges}, found.roots) == (EDGES, ["animal"])
    assert all(0 < edge.confidence <= 1 for edge in found.edges)
    radii = dict(zip(found.terms, found.radii, strict=True))
    assert radii["animal"] < radii["Bird"] < radii["Golden Eagles"]
    assert sorted(hierarchy(random.Random(0).sample(TERMS, len(TERMS))).edges) == sorted(found.edges)


def test_a_known_term_is_looked_up_and_the_result_says_where():
    result = hierarchy(["animal", "fish", "Whales", "trout", "jellyfish", "bird", "tagged trout"])
    parents = {edge.child: edge.parent for edge in result.edges}
    sources = dict(zip(result.terms, result.sources, strict=True))
    assert [parents[term] for term in ("Whales", "jellyfish", "trout")] == ["animal", "animal", "fish"]
    assert [sources[term] for term in ("Whales", "jellyfish", "tagged trout", "animal")] == [
        "MeSH", "WordNet", "model", "",
    ]  # fmt: skip
    assert set(hierarchy(result.terms, lookup=False).sources) <= {"model", ""}


def test_a_term_does_not_hang_from_a_relative_when_its_own_class_is_missing():
    assert sorted(hierarchy(["fish", "trout", "shark", "whale"]).roots) == ["fish", "whale"]


def test_the_nearest_listed_ancestor_is_the_parent():
    terms = ["drug", "analgesic", "morphine", "vehicle", "car", "taxi"]
    parents = {edge.child: edge.parent for edge in hierarchy(terms).edges}
    assert parents == {"analgesic": "drug", "morphine": "analgesic", "car": "vehicle", "taxi": "car"}


def test_a_term_with_no_likely_parent_stays_a_root():
    assert "inflation" in hierarchy([*TERMS, "inflation"]).roots
    assert hierarchy(["inflation", "violin", "glacier"]).edges == []
    assert hierarchy(TERMS, min_confidence=1).edges == []


def test_a_named_root_is_added_and_gets_no_parent():
    assert hierarchy(EDGES, root="animal").roots == ["animal"]
    assert "eagle" in hierarchy(TERMS, root="Eagle").roots


def test_the_result_and_the_command_give_the_same_notices(kpe, tmp_path):
    terms = ["pêche en mer", "élevage des poissons", "forêt tropicale", "économie de la santé"]
    foreign, added = (notice.message for notice in hierarchy(terms, root="monde").notices)
    assert "French" in foreign and "has been added" in added
    (path := tmp_path / "terms.txt").write_text("\n".join(terms), "utf-8")
    assert kpe("hierarchy", path, "--root", "monde")[2].splitlines() == [foreign, added]
    assert hierarchy(TERMS, root="Animals").notices == ()


def test_naming_the_root_does_not_flatten_the_tree():
    parents = {"physics": "science", "optics": "physics", "biology": "science", "botany": "biology"}
    parents |= {"genetics": "biology", "mathematics": "science", "algebra": "mathematics", "chemistry": "science"}
    assert {edge.child: edge.parent for edge in hierarchy(parents, root="science").edges} == parents


def test_spellings_of_one_term_are_siblings_and_few_terms_are_no_error():
    parents = {edge.child: edge.parent for edge in hierarchy([*TERMS, "Eagles", "eagle", " "]).edges}
    assert parents["Eagles"] == parents["eagle"] == "Bird"
    assert (hierarchy([]).terms, hierarchy(["☃"]).roots) == ((), ["☃"])


def test_an_edge_that_would_close_a_cycle_gives_way_to_the_next_best():
    candidates = np.array([[1, 2], [2, 0], [0, 3], [0, 1]])
    parents, confidences = forest(candidates, np.array([[0.9, 0.1], [0.8, 0.1], [0.6, 0.3], [0.1, 0.1]]), 0.2)
    assert (parents.tolist(), confidences.tolist()) == ([1, 2, 3, -1], [0.9, 0.8, 0.3, 0])


@pytest.mark.parametrize(
    ("terms", "options", "cause"),
    [
        ("reef", {}, "as a list"),
        (["reef", 3], {}, "must be a str"),
        (["reef " * 100], {}, "one term a line"),
        (map(str, range(10**9)), {}, f"{MAX_TERMS:,} terms"),
        (["reef"], {"root": " "}, "root is empty"),
        (["reef"], {"min_confidence": 30}, "from 0 to 1"),
        (["reef"], {"model": "nowhere"}, "no whole model"),
    ],
    ids=range(7),
)
def test_a_mistake_is_refused_with_its_remedy(terms, options, cause):
    with pytest.raises(KpeError, match=cause):
        hierarchy(terms, **options)


def test_the_command_s_formats(kpe, tmp_path):
    (path := tmp_path / "terms.txt").write_text("\n".join([*EDGES, "=inflation"]))
    result = json.loads(kpe("hierarchy", path, "--root", "animal", "--format", "json")[1])
    assert {edge["child"]: edge["parent"] for edge in result["edges"]}.items() >= EDGES.items()
    places = {point["text"]: complex(point["x"], point["y"]) for point in result["points"]}
    assert list(places) == [*EDGES, "=inflation", "animal"]
    assert 0 == abs(places["animal"]) < abs(places["Bird"]) < abs(places["eagle"]) < 1
    assert abs(places["trout"] - places["salmon"]) < abs(places["trout"] - places["beetle"])
    assert {edge["child"]: edge["source"] for edge in result["edges"]}["beetle"] == "WordNet"
    assert "WordNet" not in kpe("hierarchy", path, "--no-lookup")[1]
    assert "% (WordNet)\n" in kpe("hierarchy", path)[1]
    assert "\n      Golden Eagles  " in kpe("hierarchy", path, "--root", "animal")[1]
    table = tmp_path / "tree.csv"
    assert kpe("hierarchy", path, "--output", table)[0] == 0
    rows = {row["child"]: row["parent"] for row in csv.DictReader(io.StringIO(table.read_text("utf-8-sig")))}
    assert (rows["trout"], rows["'=inflation"]) == ("fish", "")
    assert kpe("hierarchy", path, "--output", path)[0] == 1


def test_a_real_taxonomy_is_a_forest_and_better_than_by_the_head_word_rule(kpe_data):
    terms = whole(Thesaurus(read_pairs(kpe_data / "hierarchies/test/texeval-environment-eurovoc.tsv.gz")))
    found = hierarchy(terms.terms, root=terms.root)
    assert nx.is_branching(nx.DiGraph((edge.parent, edge.child) for edge in found.edges))
    assert edge_f1(terms, found.parents.tolist()) > head_word_f1([terms]) + 3
