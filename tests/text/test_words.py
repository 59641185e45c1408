"""The word splitter: what stays whole, what is no word, and spans that are always true."""

import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from kpe_core.documents.document import Document
from kpe_core.text.detection import language_of
from kpe_core.text.english.stems import variant_key
from kpe_core.text.words import split_words

NAMES = "C++ C# .NET ASP.NET Node.js Amazon.com COVID-19 B2B R&D state-of-the-art Navier–Stokes C++11 O'Neill null"
NO_WORDS = [
    *("https://a.example/b?c=d", "www.example.org", "example.net", "bit.ly/3xYz", "s3://bucket/key"),
    *("j.doe+x@example.co.uk", "mailto:a@example.org", "+1 (555) 123-4567", "020 7946 0958", "555-1234"),
    *("5551234567", "1-800-FLOWERS", "1e-5", "12:30pm", "😀", "👩‍🔬", "1️⃣", "\x1b[32m"),
]
SCRAPS = [
    *"aZ9é .,-'’\n\r\t+#@/\u00ad\u0301\u200bﬁ😀\0–",
    "-\n",
    "- ",
    "learn",
    "ing",
    "http://",
    ".NET",
    "[CLS]",
    "Dr.",
]


def terms(text):
    words = split_words(text)
    return [surface for surface, usable in zip(words.surfaces, words.in_phrase, strict=True) if usable]


def sentences(text):
    words = split_words(text)
    return [words.phrase(*sentence) for sentence in words.sentences]


@pytest.mark.parametrize("name", NAMES.split())
def test_a_name_stays_whole(name):
    assert terms(f"We like {name}, and ({name}) and {name}.") == ["We", "like", name, "and", name, "and", name]


@pytest.mark.parametrize("thing", NO_WORDS)
def test_addresses_figures_and_pictures_are_no_words(thing):
    assert terms(f"see {thing} today") == ["see", "today"]


def test_variants_merge_and_names_stay_distinct():
    assert variant_key("Networks") == variant_key("network")
    distinct = ["C", "C++", "C#", ".NET", "net", "AIDS", "aid", "universe", "university", "COVID-19", "COVID"]
    assert len(set(map(variant_key, distinct))) == len(distinct)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("learn-\ning", "learning"),
        ("trans-\r\n  former", "transformer"),
        ("nephro-\npathy", "nephropathy"),
        ("net\u00ad\nwork", "network"),
        ("classi- fication", "classification"),
        ("eﬃ-\ncient", "efficient"),
        ("self-\nattention", "self-attention"),
        ("real-\ntime", "real-time"),
        ("day-to-\nday", "day-to-day"),
        ("COVID-\n19", "COVID-19"),
        ("pre-\nand post-war", "pre and post-war"),
        ("short- to long-term", "short to long-term"),
        ("key-\nphrase, keyphrase", "keyphrase keyphrase"),
        ("data-\nbase, data-base", "data-base data-base"),
    ],
)
def test_a_hyphen_at_a_lines_end_is_kept_only_in_a_compound(broken, whole):
    assert terms(broken) == whole.split()


def test_sentences_end_at_stops_headings_and_list_items_but_not_at_abbreviations():
    assert sentences("Results\nDr. Lee took vitamin D. It helped in the U.S. trial.\n- first item\n- second item") == [
        *("Results", "Dr. Lee took vitamin D.", "It helped in the U.S. trial.", "- first item", "- second item")
    ]


def test_narrow_columns_under_a_wide_abstract_are_wrapped_lines():
    wide = (
        "an abstract runs across the whole width of the page and so its lines are far longer than those of a column\n"
    )
    narrow = (
        "and the body of the paper is set in two columns\n" * 4
        + "where we then embed each of the words in the\nPoincaré ball."
    )
    assert len(sentences(wide * 2 + narrow)) == 1


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Der schnelle braune Fuchs springt über den faulen Hund.", False),
        ("La inteligencia artificial es una disciplina de la informática.", False),
        ("Sieci neuronowe to modele do analizy danych i obrazów.", False),
        ("Ministeren siger, at planen er vigtig for industrien, og at kommunerne skal have mere tid.", False),
        ("Statsråden sier at planen er viktig for industrien, og at kommunene trenger mer tid.", False),
        ("We hebben over het plan gesproken, of we dat nu wilden of niet.", False),
        ("Pharmacokinetics of vancomycin and gentamicin in neonates with sepsis", True),
        ("机器学习是人工智能的一个分支。", False),
        ("Deep convolutional neural networks for image classification", True),
        ("The café's crème brûlée is famous in São Paulo.", True),
    ],
)
def test_other_languages_are_noticed(text, english):
    assert (language_of(Document(text=text)).code == "en") is english


def letters(text):
    return regex.sub(r"[\s\-‐\p{Cf}]", "", unicodedata.normalize("NFKD", text))


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(SCRAPS) | st.characters(exclude_categories=()), max_size=30).map("".join))
def test_spans_point_at_their_words_in_any_text(text):
    words = split_words(text)
    bounds = [bound for span in words.spans for bound in span]
    assert bounds == sorted(bounds)
    for (start, end), surface, form in zip(words.spans, words.surfaces, words.forms, strict=True):
        assert form.encode()
        assert letters(text[start:end]) == letters(surface)
    for index in range(1, len(words)):
        if words.continues[index]:
            assert letters(text[slice(*words.span(index - 1, index + 1))]) == letters(
                words.phrase(index - 1, index + 1)
            )
    assert sum(end - start for start, end in words.sentences) == len(words)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Fatigue is common in MS. Exercise eased it.", 2),
        ("We screened eyes for DR. Lasers helped.", 2),
        ("It took 20 ms. Caching helped.", 2),
        ("We met Ms. Lund and Dr. Ortiz.", 1),
        ("FLOODS HIT ST. LOUIS", 1),
    ],
)
def test_an_acronym_that_is_spelt_like_a_title_ends_its_sentence(text, sentences):
    assert len(split_words(text).sentences) == sentences
