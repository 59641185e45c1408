import pytest

from kpe_core import KpeError
from kpe_core.encoders import hub
from kpe_core.rankers import methods


def test_a_peer_that_is_not_installed_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(methods.LABELS, "yake", raising=False)
    with pytest.raises(KpeError, match="pip install yake"):
        methods.load_ranker("yake")


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(KpeError, match=r"no method 'rake'.*textrank"):
        methods.load_ranker("rake")


@pytest.mark.parametrize(("method", "option"), [("tfidf", {"encoder": "bert"}), ("embedrank", {"layers": {1: 1.0}})])
def test_an_option_that_a_method_would_ignore_is_refused(method, option):
    with pytest.raises(KpeError, match="Choose jointgl"):
        methods.load_ranker(method, **option)


def test_only_methods_with_an_encoder_download_one():
    assert methods.encoder_of("textrank") is None
    assert methods.encoder_of("embedrank") == (hub.MINILM, None)
    assert methods.encoder_of("jointgl-tuned") == (hub.BERT, None)


def test_variants_do_not_push_a_named_method_out(tiny_encoder):
    named = methods.load_ranker("tfidf")
    for weight in range(1, 40):
        methods.load_ranker("jointgl", encoder=tiny_encoder, layers={1: weight})
    assert methods.load_ranker("tfidf") is named
