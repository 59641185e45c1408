"""The prior never tells a head its own labels."""

from dataclasses import replace

import pytest

from kpe_core.documents.document import Document
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.training.counting import count_priors, fold_of, holds_labels

SHAPE = Architecture(pipeline=2)


def documents(start, count):
    terms = ["".join(chr(98 + int(digit)) * 2 for digit in f"{number:03}") for number in range(start, start + count)]
    return [Document(text=f"The {term} reef and the kelp.", keyphrases=(f"{term} reef", "kelp")) for term in terms]


def test_a_training_document_is_left_out_of_the_prior_that_it_is_given():
    corpus = documents(0, 30)
    priors = count_priors(corpus, corpus[-2:], SHAPE)
    assert priors.whole.look_up(["kelp", "reef", "bbbbbbreef"]).tolist() == [[28, 28], [28, 0], [1, 1]]
    others = sum(fold_of(document) != fold_of(corpus[0]) for document in corpus[:-2])
    assert priors.for_training(corpus[0]).look_up(["kelp", "bbbbbbreef"]).tolist() == [[others, others], [0, 0]]


def test_so_is_every_document_of_its_topic():
    corpus = [replace(document, columns={"topic": "reefs"}) for document in documents(0, 30)]
    assert not count_priors(corpus, [], SHAPE).for_training(corpus[0]).look_up(["kelp"]).any()


@pytest.mark.parametrize(("start", "held"), [(0, True), (100, False)])
def test_a_prior_that_counted_the_documents_is_noticed(start, held):
    assert holds_labels(count_priors(documents(0, 50), [], SHAPE).whole, documents(start, 50), SHAPE) == held


def test_a_damaged_count_is_made_again(kpe_home):
    before = count_priors(documents(200, 20), [], SHAPE).whole
    for path in (kpe_home / "cache" / "priors").iterdir():
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    assert (count_priors(documents(200, 20), [], SHAPE).whole.counts == before.counts).all()
