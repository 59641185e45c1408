import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.lessons.trees import hierarchy_of, mammals, read_pairs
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
    tree = hierarchy_of(read_pairs(text))
    assert (tree.names, tree.edges) == (("food", "fruit", "apple"), ((1, 0), (2, 1)))


def test_a_forest_gets_one_root():
    tree = hierarchy_of([("apple", "fruit"), ("leek", "vegetable")])
    assert len(tree.names) == 5 and [parent for _, parent in tree.edges].count(0) == 2


@pytest.mark.parametrize(
    ("text", "cause"), [("a, b\nb, c\nc, a", "its own ancestor"), ("a, b\nc", "Line 2"), ("", "0 nodes")]
)
def test_what_is_no_hierarchy_is_refused(text, cause):
    with pytest.raises(KpeError, match=cause):
        hierarchy_of(read_pairs(text))


def test_the_mammals_are_one_hierarchy(kpe_data):
    tree = mammals()
    assert tree.names[0] == "mammal" and "sea lion" in tree.names and len(tree.names) > 1_000


def test_training_in_two_dimensions_draws_keyphrases_in_and_keeps_them_off_the_rim():
    samples = samples_of(load_corpus("demo"), shared_encoder(hub.MINILM), lambda *_: None)
    result = train_twins(samples, margin=1.0, curvature=1.0, progress=lambda *_: None, epochs=6)
    gold = np.array(result["documents"][0]["gold"])
    for first, *_, last in result["films"]:
        distances = np.linalg.norm(last["arrows"][0], axis=1)
        assert distances[gold].mean() < 0.7 * distances[~gold].mean()
        assert last["f1"][1] > first["f1"][1] + 5
        assert last["onRim"] < 0.05
