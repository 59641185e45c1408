"""What holds of awkward text whichever method ranks it."""

import textwrap
import unicodedata

import pytest

from kpe_core import Extractor
from kpe_core.documents.sources import load_corpus
from kpe_core.rankers import methods

# The base-size encoders would add only time: the others run the same code.
LEFT_OUT = ("auto", "keybert", "yake", "hypermatch-roberta", "jointgl-tuned")
METHODS = [name for name in methods.METHODS if name not in LEFT_OUT]
ALL = 10_000
CLEAN = (
    "Efficient classification of traffic flows depends on the network's configuration. The Poincaré model of the "
    'Zürich office learns a "hierarchical representation" from traffic flows, and the self-attention layer finds '
    "artificial features. Classification errors fall when the hierarchical representation is refined."
)
LATE_TOPIC = (
    "Coral bleaching is spreading across tropical reefs. Coral bleaching is what happens when warm water drives the "
    "algae out of the coral. Marine biologists have found that coral bleaching can kill a reef within weeks, and that "
    "coral bleaching is now five times as frequent as it was. Satellites give a warning of coral bleaching, and divers "
    "then map the coral bleaching on each reef. Only cooler oceans can put an end to coral bleaching."
)
COPIES = {
    "wrapped": textwrap.fill(CLEAN, 45).replace("\n", "\r\n"),
    "hyphenated": textwrap.fill(
        CLEAN.replace("configuration", "configu- ration").replace("features", "fea- tures"), 70
    ),
    "ligatures": CLEAN.replace("ffi", "ﬃ").replace("fi", "ﬁ").replace("fl", "ﬂ"),
    "soft hyphens": CLEAN.replace("ation", "a\u00adtion"),
    "curly quotes": CLEAN.replace("'", "’").replace(' "', " “").replace('"', "”"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "emoji": "🚀 " + CLEAN.replace(". ", ". 👩‍🔬 ") + " ✅",
    "hard spaces": CLEAN.replace(" flows", "\u00a0flows"),
}


@pytest.fixture(scope="module", params=METHODS)
def extract(request):
    tiny = {"promptrank": "tiny_t5", "attention-seeker": "tiny_decoder"}.get(request.param, "tiny_encoder")
    any_encoder = "encoder" in methods.METHODS[request.param].takes
    return Extractor(request.param, encoder=request.getfixturevalue(tiny) if any_encoder else None).extract


def plain(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).lower()


def test_a_copy_from_a_pdf_ranks_like_the_clean_text(extract):
    clean = extract(CLEAN, 15)
    assert len(clean) >= 8
    for name, text in COPIES.items():
        phrases = extract(text, 15)
        assert [(plain(p.text), p.score) for p in phrases] == [(plain(p.text), p.score) for p in clean], name
        for phrase, expected in zip(phrases, clean, strict=True):
            assert phrase.text.replace("’", "'") == expected.text, name
            spelt = [plain(text[start:end]) for start, end in phrase.spans]
            assert spelt == [plain(CLEAN[start:end]) for start, end in expected.spans], name


def test_names_stay_whole_and_distinct(extract):
    names = ["C++", "C#", ".NET", "COVID-19", "B2B", "AI", "T cell", "vitamin D", "WHO", "self-attention", "NA", "null"]
    text = " ".join(f"We wrote about the {name}." for name in names)
    spans = {p.text: {text[start:end] for start, end in p.spans} for p in extract(text, ALL, max_words=2)}
    assert {name: spans.get(name) for name in names} == {name: {name} for name in names}


def test_numbers_and_addresses_are_no_phrases(extract):
    text = "The help desk (+1 555-123-4567, 12345, 3.14) reads desk@example.org and https://example.org/faq, 2019."
    phrases = [phrase.text for phrase in extract(text, ALL)]
    assert any("desk" in phrase for phrase in phrases)
    assert [phrase for phrase in phrases if not phrase.replace(" ", "").isalpha() or "example" in phrase] == []


def test_special_tokens_are_text(extract):
    text = "The [CLS] token and the <s> token precede [SEP] in a language model."
    phrases = extract(text, ALL)
    assert all(text[start:end].lower() == phrase.text.lower() for phrase in phrases for start, end in phrase.spans)
    assert any(phrase.spans[-1][1] == len(text) - 1 for phrase in phrases)


@pytest.mark.parametrize(
    ("text", "expected"), [("Of the, 42.", []), ("The dog.", ["dog"]), ("A cat, a dog.", ["cat", "dog"])]
)
def test_few_candidates_are_all_returned(extract, text, expected):
    phrases = extract(text, 50)
    assert sorted(phrase.text for phrase in phrases) == expected
    assert all(abs(phrase.score) < float("inf") for phrase in phrases)
    assert bool(phrases.warnings) == (not expected)


def test_another_language_gets_a_warning_from_all_but_its_own_model(extract):
    found = extract("Der schnelle braune Fuchs springt über den faulen Hund.")
    assert any("German" in warning for warning in found.warnings) != (found.method == "hypermatch-multilingual")


def test_the_end_of_a_long_document_is_read(extract):
    text = f"{CLEAN} " * 12 + "We also studied coral reefs."
    assert any(phrase.spans[-1][1] == len(text) - 1 for phrase in extract(text, ALL))


@pytest.mark.parametrize(
    ("method", "top"),
    [
        ("hypermatch", 5),
        ("hypermatch-roberta", 5),
        ("hypermatch-small", 15),
        *((method, 15) for method in ("tfidf", "singlerank", "topicrank", "multipartiterank")),
    ],
)
def test_a_topic_that_appears_only_at_the_end_is_listed(method, top):
    opening = [document.text for document in load_corpus("demo") if document.id.startswith("economics")][:6]
    assert sum(len(text.split()) for text in opening) > 600  # More than one window.
    phrases = Extractor(method).extract("\n\n".join([*opening, LATE_TOPIC]), top)
    assert any("coral bleaching" in phrase.text.lower() for phrase in phrases)


def test_what_was_ranked_before_changes_nothing(extract):
    first = extract(CLEAN)
    extract("Traffic lights and traffic flows fill a longer text about a city network. " * 5)
    assert extract(CLEAN) == first
