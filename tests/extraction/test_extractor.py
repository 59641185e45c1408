"""The public interface, with the shipped models on real text."""

import pytest

import kpe_core
from kpe_core import Extractor, KpeError
from kpe_core.rankers.hypermatch.diagnostics import rim_share
from kpe_core.rankers.methods import load_ranker
from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.words import split_words

TITLE = "Detecting Credit Card Fraud with Graph Neural Networks"
TEXT = (
    "Credit card fraud costs banks billions each year. We model transactions as a graph and train a graph neural "
    "network to flag suspicious payments. To cope with class imbalance, we combine it with anomaly detection. On two "
    "public data sets, the graph neural network finds more credit card fraud than gradient boosting does."
)
METHODS = ["hypermatch", "hypermatch-small", "jointgl"]


@pytest.mark.parametrize("method", METHODS)
def test_the_main_topics_lead_the_list_and_spans_point_at_them(method):
    phrases = Extractor(method).extract(TEXT, top=5, title=TITLE)
    assert {"credit card fraud", "graph neural network"} <= {
        phrase.text.lower().removesuffix("s") for phrase in phrases
    }
    assert [phrase.score for phrase in phrases] == sorted((phrase.score for phrase in phrases), reverse=True)
    full = f"{TITLE}\n\n{TEXT}"
    for phrase in phrases:
        assert phrase.text in [full[start:end] for start, end in phrase.spans]
        assert not is_function_word(phrase.text.split()[0]) and not is_function_word(phrase.text.split()[-1])


@pytest.mark.parametrize("method", METHODS[:2])
def test_a_shipped_model_keeps_its_points_inside_and_its_score_is_the_sum_of_its_terms(method):
    assert rim_share(load_ranker(method).rank(split_words(TEXT))) < 0.05
    best = Extractor(method).extract(TEXT)[0]
    assert best.score == pytest.approx(sum(best.terms.values()))


@pytest.mark.parametrize(("text", "warning"), [("  ", "empty"), ("It is 42, or so.", "no candidate")])
def test_text_without_phrases_gets_a_plain_warning(text, warning):
    result = Extractor("hypermatch-small").extract(text)
    assert not result
    assert warning in result.warnings[0]


def test_a_verb_or_a_bare_adjective_is_not_listed():
    text = "The doctor recommends a magnetic bracelet, which weakens the pain."
    listed = {phrase.text for phrase in Extractor("hypermatch-small").extract(text, top=50)}
    assert {"doctor", "pain"} <= listed
    assert not listed & {"recommends", "magnetic", "weakens", "doctor recommends", "weakens the pain"}


def test_mistakes_name_their_remedy():
    with pytest.raises(KpeError, match="Choose from auto, hypermatch"):
        Extractor("hypermach")
    with pytest.raises(KpeError, match="call extract_many"):
        Extractor("hypermatch-small").extract(["one", "two"])


def test_every_public_name_imports():
    assert all(getattr(kpe_core, name).__name__ == name for name in kpe_core.__all__)
