import networkx as nx
import numpy as np
import pytest

from kpe_core import KpeError, hierarchy
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.geometry.fidelity import disk_distances
from kpe_core.lessons.course import EXAMPLE_TERMS
from kpe_core.lessons.own_tree import check_size, drawings_of
from kpe_core.lessons.pairs import read_pairs
from kpe_core.lessons.trees import BUILT_IN, described, hierarchy_of, mammals
from kpe_core.lessons.twins import samples_of, train_twins


@pytest.mark.parametrize(
    "text",
    [
        "apple, fruit\nfruit, food",
        "\ufeffChild;Parent\r\n\r\napple;fruit\r\nfruit;food\r\n",
        "parent,child\nfruit,apple\n,\nfood,fruit",
        "apple fruit\napple food\nfruit food\nfood food",
    ],
)
def test_parents_and_ancestors_give_the_same_tree(text):
    tree = hierarchy_of(read_pairs(text).pairs)
    assert (tree.names, tree.edges) == (("food", "fruit", "apple"), ((1, 0), (2, 1)))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("food, fruit\nfruit, apple\nfruit, pear", "parent"),
        ("apple, fruit\npear, Fruit\nFRUIT, food", "child"),
        ("food,\nfruit, food\napple, fruit\npear, fruit", "child"),
        ("food, none\nfruit, food\napple, fruit\npear, fruit", "child"),
        ("name,parent\nfood,NULL\nfruit,food\napple,fruit\npear,fruit", None),
        ("My foods\nid,name,parent\n1,fruit,food\n2,apple,fruit\n3,pear,fruit", None),
        ("Parent ID\tName\n\tfood\nfood\tfruit\nfruit\tapple\nfruit\tpear", None),
    ],
)
def test_pairs_give_the_tree_that_was_meant_and_a_guess_is_owned_up_to(text, first):
    tree = hierarchy_of((given := read_pairs(text)).pairs)
    assert (tree.names, tree.edges) == (("food", "fruit", "apple", "pear"), ((1, 0), (2, 1), (3, 1)))
    assert given.first == first
    assert described(tree, given).startswith(
        "The root is “food”." + f" Each line was read with the {first}" * bool(first)
    )


def test_a_forest_gets_one_root():
    tree = hierarchy_of((given := read_pairs("apple, fruit\nleek, vegetable")).pairs)
    assert "2 names have no parent (fruit, vegetable)" in described(tree, given)
    assert len(tree.names) == 5 and [parent for _, parent in tree.edges].count(0) == 2


@pytest.mark.parametrize(
    ("text", "cause"), [("a, b\nb, c\nc, a", "its own ancestor"), ("a, b\nc", "Line 2"), ("", "0 nodes")]
)
def test_what_is_no_hierarchy_is_refused(text, cause):
    with pytest.raises(KpeError, match=cause):
        hierarchy_of(read_pairs(text).pairs)


def test_the_mammals_are_one_hierarchy(kpe_data):
    tree = mammals()
    assert tree.names[0] == "mammal" and "sea lion" in tree.names and len(tree.names) > 1_000


def test_a_tree_s_distortions_are_those_of_its_points_and_the_disk_s_is_the_lower():
    tree = BUILT_IN["Musical instruments"]()
    drawn = drawings_of(tree.names, [-1, *(parent for _, parent in tree.edges)])
    assert {(drawn["names"][a], drawn["names"][b]) for a, b in drawn["edges"]} == {
        (tree.names[a], tree.names[b]) for a, b in tree.edges
    }
    hops = nx.floyd_warshall_numpy(nx.Graph(drawn["edges"]), range(len(tree.names)))
    pairs, flat = hops > 0, np.array(drawn["plane"]["points"])
    fits = [(drawn["plane"], np.linalg.norm(flat[:, None] - flat, axis=2))]
    fits += [(disk, disk_distances(np.array(disk["points"]), c=1.0) / disk["edge"]) for disk in drawn["disks"]]
    for fit, distances in fits:
        assert fit["distortion"] == pytest.approx(np.abs(distances[pairs] / hops[pairs] - 1).mean(), abs=1e-4)
    assert 3 * drawn["disks"][-1]["distortion"] < drawn["plane"]["distortion"] < 1.2 * drawn["disks"][0]["distortion"]


def test_the_plane_gets_its_due_on_a_chain_and_several_roots_get_one():
    chain = drawings_of(list(map(str, range(30))), range(-1, 29))
    assert chain["plane"]["distortion"] < 1e-3 and np.linalg.norm(chain["disks"][-1]["points"], axis=1).max() < 1
    assert drawings_of("bac", [-1, -1, -1])["names"] == ["(roots)", "a", "b", "c"]
    lopsided = drawings_of("bac", [-1, -1, 0])
    assert (lopsided["names"], lopsided["edges"]) == (["b", "c", "(roots)", "a"], [(1, 0), (2, 0), (3, 2)])
    for count in (2, 301):
        with pytest.raises(KpeError, match="3 to 300 terms"):
            check_size(count)


def test_training_in_two_dimensions_draws_keyphrases_in_and_keeps_them_off_the_rim():
    samples = samples_of(load_corpus("demo"), shared_encoder(hub.MINILM), lambda *_: None)
    result = train_twins(samples, margin=1.0, curvature=1.0, progress=lambda *_: None, epochs=6)
    gold = np.array(result["documents"][0]["gold"])
    for first, *_, last in result["films"]:
        distances = np.linalg.norm(last["arrows"][0], axis=1)
        assert distances[gold].mean() < 0.7 * distances[~gold].mean()
        assert last["f1"][1] > first["f1"][1] + 5
        assert last["onRim"] < 0.05


def test_every_term_of_the_example_hangs_from_a_class_that_it_belongs_to():
    classes = {
        "fruit": "citrus fruit, lemon, orange, grapefruit, lime, berry, strawberry, raspberry, blueberry, apple, pear",
        "vegetable": "root vegetable, carrot, turnip, parsnip, cabbage, spinach",
        "root vegetable": "carrot, turnip, parsnip",
        "citrus fruit": "lemon, orange, grapefruit, lime",
        "berry": "strawberry, raspberry, blueberry",
        "dairy product": "cheese, milk, yoghurt, butter",
        "cheese": "cheddar, mozzarella",
        "meat": "beef, pork, sausage, salami, poultry",
        "sausage": "salami",
        "poultry": "chicken, turkey",
        "seafood": "shellfish, salmon",
        "shellfish": "oyster, mussel, lobster",
        "bread": "baguette, flatbread, pita",
        "flatbread": "pita",
        "beverage": "tea, coffee, wine, fruit juice",
        "coffee": "espresso",
        "wine": "champagne",
        "fruit juice": "orange juice",
    }
    forest = hierarchy(EXAMPLE_TERMS.splitlines())
    assert forest.roots == ["food"]
    for child, parent, _ in forest.edges:
        assert parent == "food" or child.endswith(f" {parent}") or child in classes[parent].split(", "), child
